//! What is told of one session: its recap or an outline, its moments and its clues.

use super::{ALL, FEW, Section, Statement, Story, sections};
use crate::share::chronicle::{Chapter, Entry, Fight, Kind, Part, Place};
use stages::dnd::records::{
    Fact, FactKind, Interaction, InteractionKind, Moment, Occurrence, OccurrenceKind, Scene, SceneKind, Sentence,
};
use stages::dnd::reference::coins::coin;
use std::collections::HashSet;

pub struct Recap<'a> {
    pub title: Option<&'a str>,
    /// Each is a list of sentences.
    pub paragraphs: Vec<Vec<Statement>>,
    /// Only where there is no paragraph.
    pub outline: Vec<Section>,
}

const LONGEST_OUTLINE: usize = 8;
const CLUES_SHOWN: usize = 2;

impl<'a> Story<'a> {
    /// The last session in which anything was recorded.
    pub fn latest_session(&self) -> Option<usize> {
        let sessions = &self.chronicle.sessions;
        sessions.iter().rposition(|session| !session.entries.is_empty()).or(sessions.len().checked_sub(1))
    }

    pub fn recap(&self, session: usize) -> Recap<'a> {
        let of = &self.chronicle.sessions[session];
        let mut sentences = self.records::<Sentence>(self.places_in(session));
        sentences.sort_by_key(|&(place, sentence)| (sentence.paragraph, self.entry(place).position));
        let named = of.entries.iter().flat_map(Entry::named);
        let mut linker = self.linker(named.collect::<HashSet<_>>().into_iter(), None);
        let paragraphs = sentences.chunk_by(|a, b| a.1.paragraph == b.1.paragraph).map(|paragraph| {
            paragraph.iter().map(|(place, sentence)| self.statement(*place, linker.link(&sentence.text))).collect()
        });
        let paragraphs: Vec<_> = paragraphs.collect();
        let outline = if paragraphs.is_empty() { self.outline(session) } else { Vec::new() };
        Recap { title: of.title.as_deref(), paragraphs, outline }
    }

    /// In order, but that those which the recap tells come first.
    pub fn moments(&self, session: usize) -> Vec<Section> {
        let told: HashSet<_> = self.chronicle.sessions[session].entries.iter().flat_map(Entry::notes).collect();
        let mut moments = self.records::<Moment>(self.places_in(session));
        moments.sort_by_key(|&(place, _)| !told.contains(&*self.entry(place).id));
        sections([("Moments", FEW, moments.into_iter().map(|(place, _)| self.in_full(place)).collect())])
    }

    /// What the party finds out in a scene, and then what it is told.
    pub fn clues(&self, session: usize, chapter: &Chapter) -> Option<Section> {
        let facts = self.records::<Fact>(chapter.events.iter().map(|&at| (session, at)));
        let of_kind = |kind| facts.iter().filter(move |(_, fact)| fact.kind == kind);
        let clues = of_kind(FactKind::Clue).chain(of_kind(FactKind::Claim)).map(|&clue| self.fact(clue, None));
        sections([("Clues", CLUES_SHOWN, clues.collect())]).pop()
    }

    /// The scenes that are neither table talk nor a retelling.
    pub(super) fn scenes_of_play(&self, session: usize) -> Vec<Place> {
        let scenes = self.records::<Scene>(self.places_in(session)).into_iter();
        let play = scenes.filter(|(_, scene)| matches!(scene.kind, SceneKind::Narrative | SceneKind::Combat));
        play.map(|(place, _)| place).collect()
    }

    /// Who was met, the fights and what changed hands. Failing those, the scenes.
    fn outline(&self, session: usize) -> Vec<Section> {
        let of = &self.chronicle.sessions[session];
        let mut seen = HashSet::new();
        let met = self.meetings(self.places_in(session)).into_iter().filter(|(_, npc)| seen.insert(*npc));
        let met = met.map(|(place, npc)| self.statement(place, vec![self.name(npc)]));
        let chapters = of.chapters();
        let fights = of.fights().into_iter().filter_map(|fight| self.fight(session, &fight, &chapters));
        let mut moved = self.records::<Occurrence>(self.places_in(session));
        moved.retain(|(_, it)| it.kind != OccurrenceKind::Discovered);
        // Small payments would push the things that matter out of sight.
        moved.sort_by_key(|(_, it)| coin(&it.name).is_some());
        let moved = moved.into_iter().map(|(place, _)| self.headline(place));
        let outline = sections([
            ("Who was met", LONGEST_OUTLINE, met.collect()),
            ("Fights", LONGEST_OUTLINE, fights.collect()),
            ("What changed hands", LONGEST_OUTLINE, moved.collect()),
        ]);
        if !outline.is_empty() {
            return outline;
        }
        sections([(
            "What happened",
            ALL,
            self.scenes_of_play(session).into_iter().map(|it| self.in_full(it)).collect(),
        )])
    }

    /// It is named after the party's opponents, or else after its first scene.
    fn fight(&self, session: usize, fight: &Fight, chapters: &[Chapter]) -> Option<Statement> {
        let events = chapters[fight.chapters.clone()].iter().flat_map(|it| &it.events).map(|&at| (session, at));
        let opposed = self.confirmed::<Interaction>(events).into_iter();
        let opposed = opposed.filter(|(_, meeting)| meeting.kind == InteractionKind::CombatOpponent);
        let mut seen = HashSet::new();
        let foes = opposed.filter_map(|(place, _)| self.entry(place).subject);
        let foes = foes.filter(|&at| self.chronicle.subjects[at].kind == Kind::NPC && seen.insert(at));
        let leads = ["Against "].into_iter().chain(std::iter::repeat(", "));
        let against: Vec<_> = leads.zip(foes).flat_map(|(lead, foe)| [Part::plain(lead), self.name(foe)]).collect();
        let place = (session, *fight.scenes.first().or(fight.turns.first())?);
        Some(if against.is_empty() { self.headline(place) } else { self.statement(place, against) })
    }
}

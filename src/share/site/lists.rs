//! The pages that span sessions: the first page, the subjects and the lists of them.

use super::{Page, Site, is_doubt, section_of};
use crate::share::chronicle::{Chapter, Entry, Kind, Place, Subject, heading, shortened};
use minijinja::{Value, context, value::Serde};
use stages::dnd::{
    lane::LaneRecord,
    records::{CombatTurn, Occurrence, SpellCast},
};
use std::{cmp::Reverse, collections::BTreeMap};

/// How many names a short list holds.
const FEW: usize = 8;
const FEWEST_TURNS: usize = 3;
const MOST_DESCRIBED: usize = 160;

impl Site<'_> {
    pub(super) fn overviews(&self) -> Vec<Page> {
        let lanes = self.lanes.iter().map(|(lane, path)| {
            let content = context! { sessions => self.by_session(&self.chronicle.places(lane)) };
            Page { path: path.clone(), ..Page::overview(&heading(lane), "lane.html", content) }
        });
        let indexes = [Kind::NPC, Kind::SPELL, Kind::ITEM].map(|kind| self.index(kind));
        let review = (!self.chronicle.is_for_players).then(|| self.review());
        [self.home(), self.fights(), self.search()].into_iter().chain(indexes).chain(lanes).chain(review).collect()
    }

    pub(super) fn subject(&self, at: usize) -> Page {
        let subject = &self.chronicle.subjects[at];
        let related = |kind| self.most_named(subject.entries.iter().map(|&place| self.chronicle.entry(place)), kind);
        let tallies = match subject.kind {
            Kind::CHARACTER | Kind::NPC => vec![("Spells", related(Kind::SPELL)), ("Items", related(Kind::ITEM))],
            Kind::SPELL => vec![("Cast by", related(Kind::CHARACTER)), ("And by", related(Kind::NPC))],
            Kind::ITEM => vec![("Handled by", related(Kind::CHARACTER))],
            _ => Vec::new(),
        };
        let content =
            context! { subject => self.summary(at, subject), tallies, sessions => self.by_session(&subject.entries) };
        let (path, title) = (self.subjects[at].clone(), subject.name.clone());
        Page { path, template: "subject.html", title, section: section_of(subject.kind), content }
    }

    fn home(&self) -> Page {
        let chronicle = self.chronicle;
        let sessions = chronicle.sessions.iter().enumerate();
        let sessions =
            sessions.map(|(at, session)| (self.glance(at), self.most_named(session.entries.iter(), Kind::NPC)));
        let all = || chronicle.sessions.iter().flat_map(|session| &session.entries);
        let party = chronicle.subjects_of(Kind::CHARACTER).map(|(at, subject)| self.summary(at, subject));
        let content = context! {
            sessions => sessions.map(Value::from).collect::<Value>(),
            party => party.collect::<Value>(),
            npcs => chronicle.subjects_of(Kind::NPC).count(),
            items => chronicle.subjects_of(Kind::ITEM).count(),
            casts => all().filter(|entry| entry.is::<SpellCast>()).count(),
            fights => (0..chronicle.sessions.len()).map(|at| self.fights_in(at).len()).sum::<usize>(),
            tallies => [("Familiar faces", Kind::NPC), ("Favourite spells", Kind::SPELL), ("Coins and things", Kind::ITEM)]
                .map(|(title, kind)| (title, self.most_named(all(), kind))),
        };
        Page { path: "index.html".to_owned(), ..Page::overview("Journal", "home.html", content) }
    }

    fn index(&self, kind: Kind) -> Page {
        let subjects = self.chronicle.subjects_of(kind).map(|(at, subject)| self.summary(at, subject));
        let history = (kind == Kind::ITEM).then(|| self.by_session(&self.chronicle.places(Occurrence::LANE)));
        Page::overview(&kind.plural(), "index.html", context! { subjects => subjects.collect::<Value>(), history })
    }

    fn fights(&self) -> Page {
        let sessions = (0..self.sessions.len()).map(|at| (self.session_link(at), self.fights_in(at)));
        let sessions: Vec<_> = sessions.filter(|(_, fights)| !fights.is_empty()).collect();
        Page::overview("Fights", "fights.html", context! { sessions })
    }

    /// A fight is a run of scenes that are combat, or hold several turns all the same.
    fn fights_in(&self, number: usize) -> Vec<Value> {
        let session = &self.chronicle.sessions[number];
        let mut chapters = session.chapters();
        chapters.iter_mut().for_each(|chapter| chapter.events.retain(|&at| session.entries[at].is::<CombatTurn>()));
        let is_fight = |chapter: &Chapter| {
            chapter.events.len() >= FEWEST_TURNS
                || chapter.scene.is_some_and(|at| session.entries[at].scene_kind() == "combat")
        };
        let fights = chapters.chunk_by(|a, b| is_fight(a) == is_fight(b)).filter(|run| is_fight(&run[0])).map(|run| {
            let turns = || run.iter().flat_map(|chapter| chapter.events.iter().copied());
            let named = |kind| self.most_named(turns().map(|at| &session.entries[at]), kind);
            context! {
                scenes => run.iter().filter_map(|chapter| Some(self.card((number, chapter.scene?)))).collect::<Value>(),
                fighters => [named(Kind::CHARACTER), named(Kind::NPC)].concat(),
                turns => turns().map(|at| self.card((number, at))).collect::<Value>(),
            }
        });
        fights.collect()
    }

    fn review(&self) -> Page {
        let sessions = self.chronicle.sessions.iter().enumerate();
        let entries = sessions.flat_map(|(number, session)| {
            session.all_entries().enumerate().map(move |(at, entry)| ((number, at), entry))
        });
        let those = |is_wanted: fn(&Entry) -> bool| {
            let places: Vec<_> =
                entries.clone().filter(|(_, entry)| is_wanted(entry)).map(|(place, _)| place).collect();
            context! { count => places.len(), sessions => self.by_session(&places) }
        };
        let duplicates = self.chronicle.duplicates.iter().map(|pair| {
            let command = format!("notarius fix merge {}", pair.ids.join(" "));
            context! { names => &pair.names, reason => &pair.reason, command }
        });
        let content = context! {
                    rejected => those(|entry| entry.is_rejected),
                    doubted => those(|entry| !entry.is_rejected && entry.warnings.iter().any(is_doubt)),
                    hidden => those(|entry| entry.hidden),
                    duplicates => duplicates.collect::<Value>(),
        unapplied => Serde(&self.chronicle.unapplied),
                };
        Page::overview("Review", "review.html", content)
    }

    fn summary(&self, at: usize, subject: &Subject) -> Value {
        let mut sessions = subject.by_session().map(|places| places[0].0);
        let first = sessions.next();
        context! {
            link => self.subject_link(at),
            kind => subject.kind.singular(),
            aliases => &subject.aliases,
            players => &subject.players,
            description => shortened(self.chronicle.description(at), MOST_DESCRIBED),
            records => subject.entries.len(),
            sessions => subject.by_session().count(),
            first => first.map(|at| &self.chronicle.sessions[at].id),
            last => sessions.last().map(|at| &self.chronicle.sessions[at].id),
            hidden => subject.entries.iter().map(|&place| self.chronicle.entry(place)).any(|entry| {
                entry.hidden && entry.subject == Some(at) && entry.is_listing()
            }),
        }
    }

    fn by_session(&self, places: &[Place]) -> Value {
        let sessions = places.chunk_by(|a, b| a.0 == b.0).map(|places| {
            let cards: Value = places.iter().map(|&place| self.card(place)).collect();
            context! { link => self.session_link(places[0].0), cards }
        });
        sessions.collect()
    }

    /// The subjects of one kind that the headlines of `entries` name most, each with how often.
    fn most_named<'e>(&self, entries: impl Iterator<Item = &'e Entry>, kind: Kind) -> Vec<Value> {
        let mut counts = BTreeMap::<usize, usize>::new();
        let named = entries.flat_map(|entry| &entry.headline).filter_map(|part| part.subject);
        named.filter(|&at| self.chronicle.subjects[at].kind == kind).for_each(|at| *counts.entry(at).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.into_iter().take(FEW).map(|(at, count)| context! { link => self.subject_link(at), count }).collect()
    }
}

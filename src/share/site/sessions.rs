//! A session's page, and its transcript.

use super::{Page, Site, cards::record_key, href};
use crate::share::chronicle::{Entry, Kind, Session, clock, shortened};
use minijinja::{Value, context};
use std::collections::{BTreeSet, HashMap};

/// The style sheet has so many colours for speakers.
const VOICES: usize = 8;
const MOST_OF_A_SUMMARY: usize = 140;

impl Site<'_> {
    pub(super) fn session(&self, number: usize) -> Page {
        let session = &self.chronicle.sessions[number];
        let cards =
            |places: &mut dyn Iterator<Item = usize>| places.map(|at| self.card((number, at))).collect::<Value>();
        let is_listed = |entry: &Entry, kind: Kind| entry.is_listing() && entry.lane.name == kind.lane;
        let fights = session.fights();
        let chapters = session.chapters().into_iter().enumerate().map(|(at, chapter)| {
            let scene = chapter.scene.map(|scene| &session.entries[scene]);
            context! {
                number => at + 1,
                fight => fights.iter().position(|it| it.chapters.contains(&at)).map(|it| self.fight_link(number, it)),
                kind => scene.map_or("narrative", Entry::scene_kind),
                title => scene.map(Entry::title),
                gist => scene.map(|scene| shortened(&scene.details_text(), MOST_OF_A_SUMMARY)),
                hidden => scene.is_some_and(|scene| scene.hidden),
                scene => chapter.scene.map(|scene| self.card((number, scene))),
                clues => self.story.clues(number, &chapter).map(|clues| self.section(&clues)),
                events => cards(&mut chapter.events.iter().copied()),
            }
        });
        let lists = Kind::all().map(|kind| {
            let places = (0..session.entries.len()).filter(|&at| is_listed(&session.entries[at], kind));
            let subjects = BTreeSet::from_iter(places.clone().filter_map(|at| session.entries[at].subject));
            let links: Value = subjects.into_iter().map(|at| context! { link => self.subject_link(at) }).collect();
            Value::from((kind.plural(), links, cards(&mut places.into_iter())))
        });
        let mut sentences: Vec<_> = (0..session.entries.len()).filter(|&at| session.entries[at].is_recap()).collect();
        sentences.sort_by_key(|&at| session.entries[at].position);
        let content = context! {
            session => self.glance(number),
            recap => self.recap(number),
            sentences => cards(&mut sentences.into_iter().filter(|_| !self.chronicle.is_for_players)),
            moments => self.sections(&self.story.moments(number)),
            chapters => chapters.collect::<Value>(),
            lists => lists.collect::<Value>(),
            rejected => cards(&mut (session.entries.len()..self.cards[number].len())),
            previous => number.checked_sub(1).map(|at| self.session_link(at)),
            next => (number + 1 < self.sessions.len()).then(|| self.session_link(number + 1)),
        };
        let (title, section) = (session.id.clone(), "Journal".to_owned());
        Page { template: "session.html", title, section, content }
    }

    /// What heads a session, and stands for it on the first page.
    pub(super) fn glance(&self, number: usize) -> Value {
        let session = &self.chronicle.sessions[number];
        let chapters = session.chapters();
        let scenes = chapters.iter().zip(1..).filter_map(|(chapter, number)| {
            let scene = &session.entries[chapter.scene?];
            Some(
                context! { number, kind => scene.scene_kind(), title => scene.title(), lines => scene.cited().count() },
            )
        });
        context! {
            number => self.titles[number].number.as_deref(),
            date => self.titles[number].date_in_words(),
            link => self.session_link(number),
            title => session.title.as_deref(),
            transcript => href(self.transcript_path(number)),
            scenes => scenes.collect::<Value>(),
            lines => session.lines.len(),
            length => session.lines.length.map(clock),
            stale => &session.stale,
            gaps => session.gap_notes(),
        }
    }

    pub(super) fn transcript(&self, number: usize) -> Page {
        let session = &self.chronicle.sessions[number];
        let mut voices = HashMap::new();
        let lines = session.lines.iter().map(|line| {
            let next = voices.len() % VOICES;
            let speaker = line.speaker.unwrap_or_default();
            let voice = *voices.entry(speaker).or_insert(next);
            Value::from((line.id, line.start.map(clock).unwrap_or_default(), speaker, voice, line.text))
        });
        let content = context! {
            session => self.glance(number),
            is_timed => session.lines.iter().any(|line| line.start.is_some()),
            has_speakers => session.lines.iter().any(|line| line.speaker.is_some()),
            lines => lines.collect::<Value>(),
            records => session.all_entries().map(|entry| citing(session, entry)).collect::<Value>(),
        };
        let (title, section) = (format!("Transcript of {}", session.id), "Journal".to_owned());
        Page { template: "transcript.html", title, section, content }
    }
}

/// What the script needs to highlight a record's lines.
fn citing(session: &Session, entry: &Entry) -> Value {
    let spans: Vec<_> = entry.spans.iter().map(|span| format!("{}-{}", span.start(), span.end())).collect();
    Value::from((record_key(entry), spans.join(" "), entry.title(), entry.citation(session)))
}

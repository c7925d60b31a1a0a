//! A session's timeline, and its transcript.

use super::{Page, Site, cards::record_key, href};
use crate::share::chronicle::{Chapter, Entry, Kind, Session, clock};
use minijinja::{Value, context};
use std::collections::HashMap;

/// The style sheet has so many colours for speakers.
const VOICES: usize = 8;

impl Site<'_> {
    pub(super) fn session(&self, number: usize) -> Page {
        let session = &self.chronicle.sessions[number];
        let cards =
            |places: &mut dyn Iterator<Item = usize>| places.map(|at| self.card((number, at))).collect::<Value>();
        let listed = |lane| cards(&mut (0..session.entries.len()).filter(|&at| session.entries[at].lane.name == lane));
        let fights = self.fights_in(number);
        let chapters = session.chapters().into_iter().enumerate().map(|(at, Chapter { scene, events })| {
            context! {
                number => at + 1,
                fight => fights.iter().position(|it| it.chapters.contains(&at)).map(|it| self.fight_link(number, it)),
                kind => scene.map_or("narrative", |scene| session.entries[scene].scene_kind()),
                scene => scene.map(|scene| self.card((number, scene))),
                events => cards(&mut events.into_iter()),
            }
        });
        let content = context! {
            session => self.glance(number),
            chapters => chapters.collect::<Value>(),
            npcs => listed(Kind::NPC.lane),
            items => listed(Kind::ITEM.lane),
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

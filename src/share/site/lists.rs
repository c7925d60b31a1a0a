//! The pages that span sessions: the first page, the subjects and the lists of them.

use super::{Page, Site, section_of};
use crate::share::chronicle::{Entry, Kind, Place, Subject, heading, shortened};
use minijinja::{Value, context};
use stages::dnd::{
    lane::LaneRecord,
    records::{Occurrence, SpellCast},
};
use std::{cmp::Reverse, collections::BTreeMap};

/// How many names a short list holds.
const FEW: usize = 8;
const MOST_DESCRIBED: usize = 160;

impl Site<'_> {
    pub(super) fn subject(&self, at: usize) -> Page {
        let subject = &self.chronicle.subjects[at];
        let related = |kind| self.most_named(subject.entries.iter().map(|&place| self.chronicle.entry(place)), kind);
        let tallies = match subject.kind {
            Kind::CHARACTER | Kind::NPC => vec![("Spells", related(Kind::SPELL)), ("Items", related(Kind::ITEM))],
            Kind::SPELL => vec![("Cast by", related(Kind::CHARACTER)), ("And by", related(Kind::NPC))],
            Kind::ITEM => vec![("Handled by", related(Kind::CHARACTER))],
            _ => Vec::new(),
        };
        let content = context! { subject => self.summary(at, subject), tallies, sessions => self.by_session(&self.history(subject)) };
        let (title, section) = (subject.name.clone(), section_of(subject.kind));
        Page { template: "subject.html", title, section, content }
    }

    pub(super) fn home(&self) -> Page {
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
        Page::overview("Journal", "home.html", content)
    }

    pub(super) fn index(&self, kind: Kind) -> Page {
        let subjects = self.chronicle.subjects_of(kind).map(|(at, subject)| self.summary(at, subject));
        let history = (kind == Kind::ITEM).then(|| self.by_session(&self.chronicle.places(Occurrence::LANE)));
        Page::overview(&kind.plural(), "index.html", context! { subjects => subjects.collect::<Value>(), history })
    }

    pub(super) fn lane(&self, lane: &str) -> Page {
        let content = context! { sessions => self.by_session(&self.chronicle.places(lane)) };
        Page::overview(&heading(lane), "lane.html", content)
    }

    /// A subject's entries, without those that only list it in a session whose events tell of it anyway.
    fn history(&self, subject: &Subject) -> Vec<Place> {
        let sessions = subject.by_session().flat_map(|places| {
            let entries = places.iter().map(|&place| (place, self.chronicle.entry(place)));
            let is_told = |listing: &Entry| {
                entries.clone().any(|(_, event)| !event.is_listing() && event.subject == listing.subject)
            };
            let adds_nothing = |entry: &Entry| entry.is_listing() && entry.details.is_empty() && is_told(entry);
            entries.clone().filter(|(_, entry)| !adds_nothing(entry)).map(|(place, _)| place).collect::<Vec<_>>()
        });
        sessions.collect()
    }

    pub(super) fn summary(&self, at: usize, subject: &Subject) -> Value {
        let mut sessions = subject.by_session().map(|places| places[0].0);
        let first = sessions.next();
        let own = || subject.entries.iter().map(|&place| self.chronicle.entry(place)).filter(|it| it.subject == Some(at));
        context! {
            link => self.subject_link(at),
            // A spell belongs to the catalog, so only its casts can be corrected.
            id => subject.id.as_deref().filter(|_| subject.kind != Kind::SPELL),
            kind => subject.kind.singular(),
            aliases => &subject.aliases,
            players => &subject.players,
            description => shortened(self.chronicle.description(at), MOST_DESCRIBED),
            records => self.history(subject).len(),
            sessions => subject.by_session().count(),
            first => first.map(|at| &self.chronicle.sessions[at].id),
            last => sessions.last().map(|at| &self.chronicle.sessions[at].id),
            hidden => own().next().is_some() && own().all(|entry| entry.hidden),
            partly_hidden => own().any(|entry| entry.hidden && entry.is_listing()),
        }
    }

    pub(super) fn by_session(&self, places: &[Place]) -> Value {
        let sessions = places.chunk_by(|a, b| a.0 == b.0).map(|places| {
            let cards: Value = places.iter().map(|&place| self.card(place)).collect();
            context! { link => self.session_link(places[0].0), cards }
        });
        sessions.collect()
    }

    /// The subjects of one kind that the headlines of `entries` name most, each with how often.
    pub(super) fn most_named<'e>(&self, entries: impl Iterator<Item = &'e Entry>, kind: Kind) -> Vec<Value> {
        let mut counts = BTreeMap::<usize, usize>::new();
        let named = entries.flat_map(|entry| &entry.headline).filter_map(|part| part.subject);
        named.filter(|&at| self.chronicle.subjects[at].kind == kind).for_each(|at| *counts.entry(at).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.into_iter().take(FEW).map(|(at, count)| context! { link => self.subject_link(at), count }).collect()
    }
}

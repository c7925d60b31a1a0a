//! The pages that span sessions: the first page, the subjects and the lists of them.

use super::{Page, Site, section_of};
use crate::share::chronicle::{Entry, Kind, Place, Subject, heading, shortened};
use minijinja::{Value, context};
use stages::dnd::{
    lane::LaneRecord,
    records::{Fact, Occurrence, SpellCast},
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// How many names a short list holds.
const FEW: usize = 8;
const MOST_DESCRIBED: usize = 160;

impl Site<'_> {
    pub(super) fn subject(&self, at: usize) -> Page {
        let subject = &self.chronicle.subjects[at];
        let related = |kind| self.most_named(subject.entries.iter().map(|&place| self.chronicle.entry(place)), kind);
        let mut tallies = match subject.kind {
            Kind::CHARACTER | Kind::NPC => vec![("Spells", related(Kind::SPELL)), ("Items", related(Kind::ITEM))],
            Kind::SPELL => vec![("Cast by", related(Kind::CHARACTER)), ("And by", related(Kind::NPC))],
            Kind::ITEM => vec![("Handled by", related(Kind::CHARACTER))],
            _ => Vec::new(),
        };
        tallies.push(("Comes up with", self.named_with(at)));
        let dossier = self.story.dossier(at);
        let content = context! {
            subject => self.summary(at, subject),
            description => dossier.description.map(|it| self.statement(&it)),
            dossier => self.sections(&dossier.sections),
            has_facts => dossier.has_facts,
            tallies,
            sessions => self.by_session(&self.history(subject)),
        };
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
            latest => self.story.latest_session().map(|at| context! { session => self.glance(at), recap => self.recap(at) }),
            next_time => self.sections(&self.story.next_time()),
            sessions => sessions.map(Value::from).collect::<Value>(),
            party => party.collect::<Value>(),
            npcs => chronicle.subjects_of(Kind::NPC).count(),
            items => chronicle.subjects_of(Kind::ITEM).count(),
            casts => all().filter(|entry| entry.is::<SpellCast>()).count(),
            fights => chronicle.sessions.iter().map(|session| session.fights().len()).sum::<usize>(),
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
        let own =
            || subject.entries.iter().map(|&place| self.chronicle.entry(place)).filter(|it| it.subject == Some(at));
        context! {
            link => self.subject_link(at),
            // A spell belongs to the catalog, so only its casts can be corrected.
            id => subject.id.as_deref().filter(|_| subject.kind != Kind::SPELL),
            kind => subject.kind.singular(),
            aliases => &subject.aliases,
            players => &subject.players,
            is_guest => subject.is_guest,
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
        let named = entries.flat_map(|entry| &entry.headline).filter_map(|part| part.subject);
        self.tally(named.filter(|&at| self.chronicle.subjects[at].kind == kind))
    }

    /// The subjects beyond the party that share most facts with this one.
    fn named_with(&self, subject: usize) -> Vec<Value> {
        let entries = self.chronicle.subjects[subject].entries.iter().map(|&place| self.chronicle.entry(place));
        let named = entries.filter(|entry| entry.is::<Fact>()).flat_map(|entry| BTreeSet::from_iter(entry.named()));
        self.tally(named.filter(|&at| at != subject && self.chronicle.subjects[at].kind != Kind::CHARACTER))
    }

    fn tally(&self, subjects: impl Iterator<Item = usize>) -> Vec<Value> {
        let mut counts = BTreeMap::<usize, usize>::new();
        subjects.for_each(|at| *counts.entry(at).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.into_iter().take(FEW).map(|(at, count)| context! { link => self.subject_link(at), count }).collect()
    }
}

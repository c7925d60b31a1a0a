//! Which sessions' NPCs or items are the same. Where in doubt they stay apart.

use super::{Linked, Merge, Session, Subject, duplicates, is_named};
use crate::{
    dnd::lane::Namesakes,
    names::{Names, bare_key, singular},
};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    People,
    Things,
}

pub(super) fn link(lane: &str, are_people: bool, sessions: &[Session], glossary: &Names, merges: &[Merge]) -> Linked {
    let (kind, chosen) = (if are_people { Kind::People } else { Kind::Things }, Chosen::new(glossary, merges));
    let mut names = AllNames { lane, kind, chosen, namesakes: Namesakes::default(), seen: HashMap::new() };
    for session in sessions {
        session.entities.iter().for_each(|entity| names.add(&entity.name, &entity.aliases));
        session.events.iter().for_each(|event| names.add(&event.name, &[]));
    }
    names.join();

    let mut subjects: HashMap<Who, Subject> = HashMap::new();
    for session in sessions {
        for entity in session.entities {
            let subject = names.subject(&mut subjects, session.id, &entity.name);
            let appearance = subject.appearance(session.id);
            appearance.hidden = entity.hidden && (appearance.hidden || appearance.records.is_empty());
            appearance.records.push(entity.id.clone());
            subject.aliases.extend(entity.aliases.iter().chain([&entity.name]).cloned());
        }
        for event in session.events {
            names.subject(&mut subjects, session.id, &event.name).appearance(session.id).events.push(event.event());
        }
    }

    let mut records: Vec<_> = subjects.into_values().collect();
    for subject in &mut records {
        subject.aliases.sort_unstable();
        subject.aliases.dedup();
        let mut seen = HashSet::from([bare_key(&subject.name)]);
        subject.aliases.retain(|alias| seen.insert(bare_key(alias)));
    }
    let order: HashMap<&str, usize> = sessions.iter().map(|session| session.id).zip(0..).collect();
    records.sort_by_cached_key(|subject| {
        (bare_key(&subject.name), order[subject.appearances[0].session.as_str()], subject.id.clone())
    });
    Linked { likely_duplicates: duplicates::among(kind, &records, glossary), records }
}

/// Every name that the sessions use.
struct AllNames<'a> {
    lane: &'a str,
    kind: Kind,
    chosen: Chosen<'a>,
    namesakes: Namesakes,
    /// Each spelling's place among the namesakes. A mere description of a person has none.
    seen: HashMap<&'a str, Option<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Who<'a> {
    Named(usize),
    Nameless { session: &'a str, key: String },
}

impl<'a> AllNames<'a> {
    fn add(&mut self, name: &'a str, aliases: &[String]) {
        if aliases.is_empty() && self.seen.contains_key(name) {
            return;
        }
        let chosen = self.chosen.name_for(name);
        let place = (chosen.is_some() || self.kind == Kind::Things || is_named(name)).then(|| {
            // Next week, "the captain" is someone else.
            let telling: Vec<_> = aliases.iter().filter(|alias| is_named(alias)).map(String::as_str).collect();
            self.namesakes.add(chosen.unwrap_or(name), &telling, chosen.is_some())
        });
        self.seen.insert(name, place);
    }

    fn join(&mut self) {
        match self.kind {
            Kind::People => {
                self.namesakes.forget_family_names();
                self.namesakes.join_by_shared_alias();
            }
            Kind::Things => self.namesakes.join_alike(|name| Some(singular(name))),
        }
        self.namesakes.join_by_claimed_name();
    }

    fn subject<'s>(
        &mut self,
        subjects: &'s mut HashMap<Who<'a>, Subject>,
        session: &'a str,
        name: &str,
    ) -> &'s mut Subject {
        let lane = self.lane;
        match self.seen[name] {
            Some(place) => {
                let entity = self.namesakes.entity_of(place);
                let first = || bare_key(self.namesakes.spelling(place));
                let new = || Subject::new(&[lane, &first()], self.namesakes.spelling(entity));
                subjects.entry(Who::Named(entity)).or_insert_with(new)
            }
            None => {
                let new = || Subject::new(&[lane, &bare_key(name), session], name);
                subjects.entry(Who::Nameless { session, key: bare_key(name) }).or_insert_with(new)
            }
        }
    }
}

/// The names that the user chose, in the glossary or by merging.
struct Chosen<'a> {
    glossary: &'a Names,
    merged: HashMap<String, &'a str>,
}

impl<'a> Chosen<'a> {
    fn new(glossary: &'a Names, merges: &'a [Merge]) -> Self {
        let names = merges.iter().flat_map(|Merge { name, into }| [name, into].map(|it| (bare_key(it), into.as_str())));
        Self { glossary, merged: names.collect() }
    }

    fn name_for(&self, name: &str) -> Option<&'a str> {
        let merged = |name: &str| self.merged.get(&bare_key(name)).copied();
        merged(name).or_else(|| self.glossary.exact(name).map(|entry| merged(&entry.name).unwrap_or(&entry.name)))
    }
}

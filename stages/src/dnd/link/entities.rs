//! Which sessions' subjects are the same. Where in doubt they stay apart.
//!
//! They are first joined by the names that the extractor gave them. The user's corrections then rename and join
//! what they name, and cannot change anything else.

use super::{Mention, Session, Subject, is_named, titles};
use crate::{
    dnd::lane::{Namesakes, is_kind_of},
    names::{Names, bare_key, singular},
};
use std::collections::{HashMap, HashSet};

pub(super) fn link(lane: &str, are_people: bool, sessions: &[Session], glossary: &Names) -> Vec<Subject> {
    let mut names = AllNames::new(are_people, sessions, glossary);
    let mut subjects: HashMap<Who, Draft> = HashMap::new();
    for session in sessions {
        let mut listed = HashMap::new();
        for entity in session.entities {
            let found = names.of_entity(session, entity);
            listed.insert(&*entity.name, found.who.clone());
            let subject = Draft::admit(&mut subjects, lane, found);
            let appearance = subject.appearance(session.id);
            appearance.hidden = entity.hidden && (appearance.hidden || appearance.records.is_empty());
            appearance.records.push(entity.id.clone());
            subject.aliases.extend(entity.aliases.iter().chain([&entity.name]).cloned());
        }
        for event in session.events {
            let subject = match listed.get(&*event.name).and_then(|who| subjects.get_mut(who)) {
                Some(draft) => &mut draft.subject,
                None => Draft::admit(&mut subjects, lane, names.of_corrected(session.id, &event.name)),
            };
            subject.appearance(session.id).events.push(event.event());
        }
    }

    let mut records: Vec<_> = subjects.into_values().map(|draft| draft.subject).collect();
    for Subject { name, aliases, .. } in &mut records {
        aliases.sort_unstable();
        aliases.dedup();
        let mut seen = HashSet::from([bare_key(name)]);
        aliases.retain(|alias| seen.insert(bare_key(alias)));
    }
    let order: HashMap<&str, usize> = sessions.iter().map(|session| session.id).zip(0..).collect();
    records.sort_by_cached_key(|subject| {
        (bare_key(&subject.name), order[subject.appearances[0].session.as_str()], subject.id.clone())
    });
    records
}

/// Every name that the sessions use.
struct AllNames<'a> {
    are_people: bool,
    glossary: &'a Names,
    /// The keys of the titles that are names.
    titles: HashSet<String>,
    namesakes: Namesakes,
    /// Each extracted spelling's place among the namesakes. A mere description of a person has none.
    seen: HashMap<&'a str, Option<usize>>,
    /// The keys of the names that corrections give in all sessions.
    chosen: HashSet<String>,
    /// The name that a subject was given, and whether by a merge. Its records from later sessions may have names
    /// that the correction does not list, and go with the others.
    moved: HashMap<Who<'a>, (&'a str, bool)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Who<'a> {
    Named(usize),
    Nameless {
        session: &'a str,
        key: String,
    },
    /// By the key of the name that the user gave.
    Chosen(String),
}

/// The subject of one record.
struct Found<'a> {
    who: Who<'a>,
    name: String,
    /// What the subject's id is made of. `None` for a record that was merged into it.
    identity: Option<Vec<String>>,
}

struct Draft {
    subject: Subject,
    has_own_id: bool,
}

impl<'a> AllNames<'a> {
    fn new(are_people: bool, sessions: &[Session<'a>], glossary: &'a Names) -> Self {
        let (titles, namesakes) = (titles::across(sessions), Namesakes::default());
        let (seen, chosen, moved) = Default::default();
        let mut names = Self { are_people, glossary, titles, namesakes, seen, chosen, moved };
        let corrected = sessions.iter().flat_map(|session| {
            let origins =
                session.entities.iter().flat_map(|entity| session.origins_of(entity).map(move |it| (entity, it)));
            origins.filter(|(_, origin)| origin.everywhere).map(|(entity, origin)| (session.id, entity, origin))
        });
        let corrected: Vec<_> = corrected.collect();
        names.chosen = corrected.iter().map(|(_, entity, _)| bare_key(&entity.name)).collect();
        for session in sessions {
            // In an order that corrections do not change.
            let mut extracted: Vec<_> = session.extracted().collect();
            extracted.sort_unstable();
            extracted.into_iter().for_each(|(name, aliases)| names.add(name, aliases));
            let listed: HashSet<_> = session.entities.iter().map(|entity| &entity.name).collect();
            let unlisted = session.events.iter().filter(|event| !listed.contains(&event.name));
            unlisted.for_each(|event| names.add(&event.name, &[]));
        }
        if are_people {
            names.namesakes.forget_family_names();
            names.namesakes.join_by_shared_alias();
        } else {
            names.namesakes.join_alike(|name| Some(singular(name)));
        }
        names.namesakes.join_by_claimed_name();
        for (session, entity, origin) in corrected {
            let who = names.as_extracted(session, &origin.name).who;
            names.moved.entry(who).or_insert((&entity.name, origin.merged));
        }
        names
    }

    fn add(&mut self, name: &'a str, aliases: &[String]) {
        if aliases.is_empty() && self.seen.contains_key(name) {
            return;
        }
        let listed = self.glossary.exact(name).map(|entry| entry.name.as_str());
        let place = self.is_one_subjects(name).then(|| {
            // Next week, "the captain" is someone else.
            let telling: Vec<_> = aliases
                .iter()
                .map(String::as_str)
                .filter(|alias| self.is_name(alias) && (self.are_people || !is_kind_of(name, alias)))
                .collect();
            self.namesakes.add(listed.unwrap_or(name), &telling, listed.is_some())
        });
        self.seen.insert(name, place);
    }

    /// Whether `name` means the same in every session.
    fn is_one_subjects(&self, name: &str) -> bool {
        !self.are_people || self.is_name(name) || self.glossary.exact(name).is_some()
    }

    fn is_name(&self, name: &str) -> bool {
        is_named(name) || (!self.titles.is_empty() && self.titles.contains(&bare_key(name)))
    }

    fn of_entity(&mut self, session: &Session<'a>, entity: &'a Mention) -> Found<'a> {
        let origins: Vec<_> = session.origins_of(entity).collect();
        if origins.is_empty() {
            return self.of_untouched(session.id, &entity.name);
        }
        let own = origins.into_iter().find(|origin| !origin.merged);
        let identity = own.and_then(|origin| self.as_extracted(session.id, &origin.name).identity);
        Found { identity, ..self.of_corrected(session.id, &entity.name) }
    }

    fn of_untouched(&mut self, session: &'a str, name: &str) -> Found<'a> {
        let found = self.as_extracted(session, name);
        match self.moved.get(&found.who) {
            Some(&(name, merged)) => Found { identity: found.identity.filter(|_| !merged), ..Found::chosen(name) },
            None => found,
        }
    }

    /// For a name that a correction may have given.
    fn of_corrected(&mut self, session: &'a str, name: &str) -> Found<'a> {
        if self.chosen.contains(&bare_key(name)) {
            Found::chosen(name)
        } else if self.seen.contains_key(name) || !self.is_one_subjects(name) {
            self.of_untouched(session, name)
        } else {
            Found::chosen(name)
        }
    }

    fn as_extracted(&mut self, session: &'a str, name: &str) -> Found<'a> {
        match self.seen.get(name).copied().flatten() {
            Some(place) => {
                let entity = self.namesakes.entity_of(place);
                let identity = Some(vec![bare_key(self.namesakes.spelling(place))]);
                Found { who: Who::Named(entity), name: self.namesakes.spelling(entity).to_owned(), identity }
            }
            None => {
                let identity = Some(vec![bare_key(name), session.to_owned()]);
                Found { who: Who::Nameless { session, key: bare_key(name) }, name: name.to_owned(), identity }
            }
        }
    }
}

impl Found<'_> {
    fn chosen(name: &str) -> Self {
        Self { who: Who::Chosen(bare_key(name)), name: name.to_owned(), identity: None }
    }
}

impl Draft {
    /// The subject that was found. It takes its id from its first record that was not merged into it.
    fn admit<'s, 'a>(subjects: &'s mut HashMap<Who<'a>, Self>, lane: &str, found: Found<'a>) -> &'s mut Subject {
        let Found { who, name, identity } = found;
        let with = |identity: &[String]| {
            Subject::new(&Vec::from_iter([lane].into_iter().chain(identity.iter().map(String::as_str))), &name)
        };
        let unproven = || Self { subject: with(&[bare_key(&name), "merged".to_owned()]), has_own_id: false };
        let draft = subjects.entry(who).or_insert_with(unproven);
        if let Some(identity) = identity.filter(|_| !draft.has_own_id) {
            (draft.subject.id, draft.has_own_id) = (with(&identity).id, true);
        }
        &mut draft.subject
    }
}

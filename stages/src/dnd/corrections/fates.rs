//! What the renames, merges and rejections of one lane's subjects come to, for each name that a record can have.
//!
//! A correction lists its subject by the names that the extractor gave it. So no correction depends on what an
//! earlier one called things, and a session can be corrected without a look at the others.

use crate::{
    dnd::{lane::Subjects, link::is_named},
    names::{Folded, is_proper, subject_key},
};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A correction of a whole subject.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ByName {
    pub subject: Called,
    pub becomes: Becomes,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Becomes {
    Renamed(String),
    Merged(Called),
    Rejected,
}

/// A subject, as a correction refers to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Called {
    /// Its name when the correction was made.
    pub name: String,
    /// The names of its records as they were extracted. A correction that is written by hand has none.
    pub extracted: Vec<String>,
}

/// By the key of a name as it is extracted.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Fates {
    pub by_key: BTreeMap<String, Fate>,
    are_people: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Fate {
    /// `None` if it is rejected.
    pub name: Option<String>,
    /// It became part of another subject.
    pub merged: bool,
    /// A correction for all sessions decided it.
    pub everywhere: bool,
    /// The name was written by hand, and so may be only an alias of the record that is meant.
    pub may_be_alias: bool,
    /// The keys of the corrections that decided it.
    pub corrections: BTreeSet<String>,
}

/// One correction for [`Fates::settle`].
pub(super) struct Given<'a> {
    pub key: &'a str,
    pub everywhere: bool,
    pub by_name: ByName,
}

/// Names that are one subject have the same group.
struct Settling {
    fates: Fates,
    groups: HashMap<String, usize>,
    /// The keys of each group's names.
    members: Vec<Vec<String>>,
}

impl Fates {
    pub fn settle<'a>(subjects: &Subjects, corrections: impl Iterator<Item = Given<'a>>) -> Self {
        let fates = Self { by_key: BTreeMap::new(), are_people: subjects.are_people };
        let mut settling = Settling { fates, groups: HashMap::new(), members: Vec::new() };
        corrections.for_each(|given| settling.apply(&given));
        settling.fates
    }

    pub fn key(&self, name: &str) -> String {
        subject_key(name, self.are_people)
    }

    /// For a name as the extractor gave it.
    pub fn of_extracted(&self, name: &str) -> Option<&Fate> {
        self.by_key.get(&self.key(name))
    }

    /// For a name that the user typed, who means whichever subject has it now.
    pub fn of_typed(&self, name: &str) -> Option<&Fate> {
        let key = self.key(name);
        let has_it = |fate: &&Fate| !fate.merged && fate.name.as_ref().is_some_and(|now| self.key(now) == key);
        self.by_key.values().find(has_it).or_else(|| self.by_key.get(&key))
    }

    /// For the only record that has `alias`, where none has it as its own name.
    pub fn of_alias(&self, alias: &str, own: &str) -> Option<&Fate> {
        let fate = self.of_extracted(alias).filter(|fate| fate.may_be_alias && is_proper(alias))?;
        // "Oda" made one with "Oda Fenwright" leaves "Oda Quill" alone.
        let holds = |name: &str| Folded::new(name).holds(alias);
        (!(fate.merged && holds(own) && fate.name.as_deref().is_some_and(holds))).then_some(fate)
    }
}

impl Settling {
    fn apply(&mut self, given: &Given) {
        let ByName { subject, becomes } = &given.by_name;
        let Some(group) = self.gather(subject, given) else { return };
        match becomes {
            Becomes::Rejected => self.each_of(group, given, |fate| fate.name = None),
            Becomes::Renamed(name) => self.rename(group, name, given),
            Becomes::Merged(into) => match self.gather(into, given).or_else(|| self.group_of(&into.name)) {
                Some(other) if other != group => {
                    let name = self.members[other].first().and_then(|key| self.fates.by_key[key].name.clone());
                    self.each_of(group, given, |fate| (fate.name, fate.merged) = (name.clone(), true));
                    self.join(group, other);
                }
                // A merge the other way round only changes which name stays.
                _ => self.rename(group, &into.name, given),
            },
        }
    }

    /// Makes one group of the subject's names. `None` if an earlier correction has left nothing of it.
    fn gather(&mut self, called: &Called, given: &Given) -> Option<usize> {
        let Called { name, extracted } = called;
        let wanted = self.fates.key(name);
        let has_it = |fate: &Fate| fate.name.as_ref().is_some_and(|now| self.fates.key(now) == wanted);
        if extracted.is_empty()
            && let Some((key, _)) = self.fates.by_key.iter().find(|(_, fate)| has_it(fate))
        {
            return Some(self.groups[key]);
        }
        let names = if extracted.is_empty() { std::slice::from_ref(name) } else { extracted };
        let is_free = |name: &&String| {
            // One session's "guard" who was given a name is no longer among every session's guards.
            let is_bound = given.everywhere && self.fates.are_people && !is_named(name);
            let has_left =
                |fate: &Fate| fate.merged || fate.name.is_none() || (is_bound && !fate.everywhere && !has_it(fate));
            !self.fates.of_extracted(name).is_some_and(has_left)
        };
        let keys: Vec<_> = names.iter().filter(is_free).map(|name| self.fates.key(name)).collect();
        keys.first()?;
        let now = keys.iter().find_map(|key| self.fates.by_key.get(key)?.name.clone()).unwrap_or(names[0].clone());
        let group = self.members.len();
        self.members.push(Vec::new());
        for key in keys {
            match self.groups.get(&key) {
                Some(&earlier) => self.join(earlier, group),
                None => _ = self.admit(key.clone(), group, extracted.is_empty()),
            }
            self.fates.by_key.entry(key).and_modify(|fate| fate.everywhere |= given.everywhere);
        }
        for key in &self.members[group] {
            self.fates.by_key.entry(key.clone()).and_modify(|fate| fate.name = Some(now.clone()));
        }
        Some(group)
    }

    fn rename(&mut self, group: usize, name: &str, given: &Given) {
        // A later session may have the new name by itself. Next week's "guard" is someone else, though.
        if given.everywhere || !self.fates.are_people || is_named(name) {
            let key = self.fates.key(name);
            let is_new = self.admit(key.clone(), group, false);
            self.fates.by_key.entry(key).and_modify(|fate| fate.everywhere |= is_new && given.everywhere);
        }
        self.each_of(group, given, |fate| fate.name = Some(name.to_owned()));
    }

    /// Puts a name into `group`, unless it is in one already.
    fn admit(&mut self, key: String, group: usize, may_be_alias: bool) -> bool {
        if self.groups.contains_key(&key) {
            return false;
        }
        let fate = Fate { name: None, merged: false, everywhere: false, may_be_alias, corrections: BTreeSet::new() };
        self.groups.insert(key.clone(), group);
        self.members[group].push(key.clone());
        self.fates.by_key.insert(key, fate);
        true
    }

    /// Moves the names of `group` into `other`.
    fn join(&mut self, group: usize, other: usize) {
        let moved = std::mem::take(&mut self.members[group]);
        self.groups.extend(moved.iter().map(|key| (key.clone(), other)));
        self.members[other].extend(moved);
    }

    fn each_of(&mut self, group: usize, given: &Given, change: impl Fn(&mut Fate)) {
        for key in &self.members[group] {
            self.fates.by_key.entry(key.clone()).and_modify(|fate| {
                change(fate);
                // A merge in one session must not draw the subject's other sessions after it.
                fate.everywhere &= given.everywhere;
                fate.corrections.insert(given.key.to_owned());
            });
        }
    }

    fn group_of(&self, name: &str) -> Option<usize> {
        let key = self.fates.key(name);
        self.fates.by_key.get(&key).filter(|fate| fate.name.is_some()).map(|_| self.groups[&key])
    }
}

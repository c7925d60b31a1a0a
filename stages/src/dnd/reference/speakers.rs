//! From a transcript's speaker labels to people.

use crate::{
    document::Unit,
    names::{key, one_line},
};
use foldhash::HashMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// One session's labels, compared without case, spaces or punctuation.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Speakers {
    /// A person's name, or `None` for a label whose lines are ignored.
    people: BTreeMap<String, Option<String>>,
}

impl Speakers {
    /// A later call for the same label wins.
    pub fn name(&mut self, label: &str, person: &str) {
        self.people.insert(key(label), Some(one_line(person)));
    }

    /// Gives the person behind `label`, if there is one, a further label and name that nobody has yet.
    pub fn rename(&mut self, label: &str, name: &str) {
        let Some(old) = self.person(label).filter(|_| self.person(name).is_none()).map(str::to_owned) else { return };
        self.people.values_mut().flatten().filter(|person| **person == old).for_each(|person| *person = one_line(name));
        self.name(name, name);
    }

    pub fn ignore(&mut self, label: &str) {
        self.people.insert(key(label), None);
    }

    /// The person behind `label`, if it is mapped to one.
    pub fn person(&self, label: &str) -> Option<&str> {
        self.people.get(&key(label))?.as_deref()
    }

    /// Gives each unit its person and drops the ignored ones. An unknown label stays as it is.
    pub fn apply(&self, units: &mut Vec<Unit>) {
        let mut known: HashMap<String, Option<&Option<String>>> = HashMap::default();
        units.retain_mut(|unit| {
            let Some(label) = &mut unit.speaker else { return true };
            let found = known.get(label.as_str()).copied();
            match found.unwrap_or_else(|| *known.entry(label.clone()).or_insert(self.people.get(&key(label)))) {
                Some(Some(person)) => label.clone_from(person),
                Some(None) => return false,
                None => {}
            }
            true
        });
    }
}

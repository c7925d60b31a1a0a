//! A list of canonical names with their other spellings: a glossary, a registry or a slice of one.

use super::{bare_key, near_miss};
use serde::{Deserialize, Serialize};
use std::{collections::HashMap, sync::OnceLock};

/// Entries in an order that does not depend on the order in which they were given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Names {
    entries: Vec<Entry>,
    #[serde(skip)]
    by_key: OnceLock<HashMap<String, Option<usize>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Entry {
    pub fn new(name: impl Into<String>, aliases: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), aliases: aliases.into_iter().map(Into::into).collect(), note: None }
    }

    /// As a prompt lists it.
    pub fn described(&self) -> String {
        let aliases = Some(self.aliases.join(", ")).filter(|list| !list.is_empty());
        let aliases = aliases.map(|list| format!(" (also: {list})")).unwrap_or_default();
        format!("{}{aliases}{}", self.name, self.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default())
    }

    /// The name, then the aliases.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }
}

impl Names {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entry with this name, or else the only one with this alias.
    pub fn exact(&self, name: &str) -> Option<&Entry> {
        self.index().get(&bare_key(name)).copied().flatten().map(|at| &self.entries[at])
    }

    /// As [`Self::exact`], or else the only entry that `name` could be a misspelling of.
    pub fn nearest(&self, name: &str) -> Option<&Entry> {
        if self.index().contains_key(&bare_key(name)) {
            return self.exact(name);
        }
        self.only(|entry| entry.spellings().any(|spelling| near_miss(name, spelling)))
    }

    /// The entry that fits, if exactly one does.
    pub fn only(&self, fits: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        let mut fitting = self.entries.iter().filter(|entry| fits(entry));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    fn index(&self) -> &HashMap<String, Option<usize>> {
        self.by_key.get_or_init(|| {
            let mut index = HashMap::new();
            for (at, entry) in self.entries.iter().enumerate() {
                for alias in &entry.aliases {
                    let owner = index.entry(bare_key(alias)).or_insert(Some(at));
                    *owner = owner.filter(|&owner| owner == at);
                }
            }
            index.extend(self.entries.iter().enumerate().map(|(at, entry)| (bare_key(&entry.name), Some(at))));
            index
        })
    }
}

impl FromIterator<Entry> for Names {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut entries: Vec<Entry> = entries.into_iter().collect();
        entries.iter_mut().for_each(|entry| entry.aliases.sort());
        entries.sort();
        // A name given twice is one entry, and so no rival to itself.
        entries.dedup_by(|again, entry| {
            let same = again.name == entry.name;
            if same {
                entry.aliases.append(&mut again.aliases);
                entry.note = entry.note.take().or(again.note.take());
            }
            same
        });
        for entry in &mut entries {
            entry.aliases.retain(|alias| *alias != entry.name);
            entry.aliases.sort();
            entry.aliases.dedup();
        }
        Self { entries, by_key: OnceLock::new() }
    }
}

//! A list of canonical names with their other spellings: a glossary, a registry or a slice of one.

use super::{
    Folded, bare_key,
    mentions::Mentions,
    spelling::{Ends, Spoken},
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// Entries in an order that does not depend on the order in which they were given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Names {
    entries: Vec<Entry>,
    #[serde(skip)]
    by_key: OnceLock<HashMap<String, Option<usize>>>,
    /// Every spelling, with its entry.
    #[serde(skip)]
    by_ends: OnceLock<HashMap<Ends, Vec<(Spoken, usize)>>>,
    #[serde(skip)]
    mentions: OnceLock<Mentions>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// It is no part of a prompt, so that giving it costs no model call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
}

/// What a glossary entry names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Npc,
    Item,
    Place,
    Faction,
    /// Such as a festival, a language or a brand, of which no lane keeps a list.
    Other,
}

impl Kind {
    /// As the settings spell it, which is also what a lane calls one of its subjects.
    pub fn word(self) -> &'static str {
        ["npc", "item", "place", "faction", "other"][self as usize]
    }
}

impl Entry {
    pub fn new(name: impl Into<String>, aliases: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), aliases: aliases.into_iter().map(Into::into).collect(), ..Self::default() }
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
        let (heard, by_ends) = (Spoken::new(name), self.by_ends());
        let spellings = heard.ends().filter_map(|ends| by_ends.get(&ends)).flatten();
        let mut near = spellings.filter(|(spelling, _)| heard.is_near(spelling)).map(|&(_, at)| at);
        near.next().filter(|&first| near.all(|other| other == first)).map(|at| &self.entries[at])
    }

    /// The entries that some speech mentions: by name or alias, misspelt, or by the first of several names.
    /// `folded` is the speech that is `written` so.
    pub fn mentioned_in(&self, written: &str, folded: &Folded) -> Self {
        let mentioned = self.mentions.get_or_init(|| Mentions::new(&self.entries)).find(written, folded);
        mentioned.into_iter().map(|at| self.entries[at].clone()).collect()
    }

    /// The entry that fits, if exactly one does.
    pub fn only(&self, fits: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        let mut fitting = self.entries.iter().filter(|entry| fits(entry));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    fn by_ends(&self) -> &HashMap<Ends, Vec<(Spoken, usize)>> {
        self.by_ends.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for (at, entry) in self.entries.iter().enumerate() {
                for spoken in entry.spellings().map(Spoken::new) {
                    let mut ends: Vec<_> = spoken.ends().collect();
                    ends.dedup();
                    ends.into_iter().for_each(|ends| index.entry(ends).or_default().push((spoken.clone(), at)));
                }
            }
            index
        })
    }

    fn index(&self) -> &HashMap<String, Option<usize>> {
        self.by_key.get_or_init(|| {
            let mut index = HashMap::default();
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
                entry.kind = entry.kind.or(again.kind);
            }
            same
        });
        for entry in &mut entries {
            entry.aliases.retain(|alias| *alias != entry.name);
            entry.aliases.sort();
            entry.aliases.dedup();
        }
        Self { entries, ..Self::default() }
    }
}

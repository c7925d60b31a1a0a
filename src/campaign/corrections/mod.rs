//! `corrections.toml`: reading it, adding to it, and telling which of its entries a run could not apply.

mod entry;
mod standing;

pub use entry::Entry;
pub use standing::Standing;

use super::{Campaign, TomlFile};
use crate::{Error, Result};
use serde::Deserialize;
use stages::{
    dnd::{
        corrections::{Act, Correction, hide_new_names},
        spellings::{Respeller, Spelling},
    },
    names::key,
};
use std::{collections::HashSet, sync::OnceLock};
use store::Digest;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

pub const CORRECTIONS_FILE: &str = "corrections.toml";
const FIX: &str = "fix";

/// A campaign's corrections, in the order of the file.
#[derive(Clone, Debug, Default)]
pub struct Corrections {
    pub entries: Vec<Entry>,
    pub spellings: Vec<Spelling>,
    pub dismissed: Vec<Spelling>,
    /// What the entries do to records.
    acts: Vec<Correction>,
    respeller: OnceLock<Respeller>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    fix: Vec<Entry>,
}

impl Campaign {
    /// Reads and checks `corrections.toml`.
    pub(crate) fn corrections(&self) -> Result<Corrections> {
        let file = self.corrections_file()?;
        let entries = file.parse::<Written>()?.fix;
        for (at, entry) in entries.iter().enumerate() {
            let fault = |(key, message, remedy)| file.error_at(&[FIX, &at.to_string(), key], message).hinting(remedy);
            entry.check().map_err(fault)?;
        }
        let pairs = |name: fn(&Entry) -> Option<String>| {
            entries.iter().filter_map(|it| Some(Spelling { name: name(it)?, heard: it.heard.clone()? })).collect()
        };
        let mut acts: Vec<_> = entries.iter().flat_map(|entry| entry.corrections(false)).collect();
        hide_new_names(&mut acts);
        Ok(Corrections {
            spellings: pairs(|entry| entry.spelling.as_deref().map(stages::names::one_line)),
            dismissed: pairs(|entry| entry.dismiss.clone()),
            acts,
            respeller: OnceLock::new(),
            entries,
        })
    }

    /// Writes `entries` at the end of the file.
    pub(crate) fn append_corrections(&self, entries: &[Entry]) -> Result<()> {
        self.corrections_file()?.edit(|document| {
            for entry in entries {
                // Comments at the end of the file stay above the new entry.
                let before = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
                let gap = match (before.is_empty(), document.is_empty()) {
                    (true, true) => "",
                    (true, false) => "\n",
                    (false, _) => "\n\n",
                };
                document.set_trailing("");
                let mut table = table_of(entry)?;
                table.decor_mut().set_prefix(before + gap);
                tables(document)?.push(table);
            }
            Ok(())
        })
    }

    /// Removes the entries at `places`, which are in order. The comments above them stay.
    pub(crate) fn remove_corrections(&self, places: &[usize]) -> Result<()> {
        self.corrections_file()?.edit(|document| {
            let above =
                |table: &Table| table.decor().prefix().and_then(|it| it.as_str()).unwrap_or_default().to_owned();
            for &at in places.iter().rev() {
                let tables = tables(document)?;
                let comments = Some(above(&tables.remove(at))).filter(|above| above.contains('#')).unwrap_or_default();
                match tables.get_mut(at) {
                    Some(next) => {
                        let prefix = comments + &above(next);
                        next.decor_mut().set_prefix(prefix);
                    }
                    None => document.set_trailing(comments + document.trailing().as_str().unwrap_or_default()),
                }
            }
            Ok(())
        })
    }

    fn corrections_file(&self) -> Result<TomlFile> {
        TomlFile::read(self.dir(), CORRECTIONS_FILE)
    }
}

impl Corrections {
    /// With one more on trial, which is not written.
    pub fn with_trial(mut self, entry: &Entry) -> Self {
        self.acts.extend(entry.corrections(true));
        self.entries.push(entry.clone());
        self
    }

    /// Notes which sessions there are. The corrections of any other may be those of one that was renamed.
    pub fn among<'a>(mut self, sessions: impl Iterator<Item = &'a str>) -> Self {
        let ids: HashSet<_> = sessions.collect();
        self.acts.iter_mut().for_each(|it| it.is_orphan = it.session.as_deref().is_some_and(|id| !ids.contains(id)));
        self
    }

    /// Those of this session, of every session, and of the sessions that are gone.
    pub fn of_session(&self, id: &str) -> Vec<Correction> {
        let is_tried = |it: &&Correction| it.is_orphan || it.session.as_deref().is_none_or(|only| only == id);
        self.acts.iter().filter(is_tried).cloned().collect()
    }

    /// Equal for files that differ only in their comments and layout.
    pub fn digest(&self) -> Digest {
        Digest::of(self.entries.iter().map(Entry::key).collect::<String>().as_bytes())
    }

    pub fn respeller(&self) -> &Respeller {
        self.respeller.get_or_init(|| self.spellings.iter().collect())
    }

    /// The keys of the hides that give an id and no session.
    pub fn hides_by_id_alone(&self) -> Vec<&String> {
        let hides =
            self.acts.iter().filter(|it| matches!(it.act, Act::Hide(_)) && it.session.is_none() && !it.is_trial);
        hides.map(|it| &it.key).collect()
    }

    /// Takes out of an entry about words what these corrections say already. False if that is all of it.
    pub fn keep_news(&self, Entry { spelling, dismiss, names, heard, .. }: &mut Entry) -> bool {
        if let Some(names) = names {
            let listed: HashSet<_> = self.entries.iter().flat_map(|entry| &entry.names).flatten().collect();
            names.retain(|name| !listed.contains(name));
        }
        let dismissed = self.dismissed.iter().filter(|it| Some(key(&it.name)) == dismiss.as_deref().map(key));
        let is_said = |words: &String| match &*spelling {
            Some(name) => self.respeller().name(words) == **name,
            None => dismissed.clone().flat_map(|it| &it.heard).any(|other| key(other) == key(words)),
        };
        heard.iter_mut().for_each(|heard| heard.retain(|words| !is_said(words)));
        names.iter().chain(&*heard).any(|left| !left.is_empty())
    }
}

fn table_of(entry: &Entry) -> Result<Table> {
    let written: DocumentMut = toml::to_string(entry).map_err(Error::failed)?.parse().map_err(Error::failed)?;
    let mut table = Table::new();
    for (key, mut item) in written.into_table() {
        // Dotted keys keep a fix in one block, which is easy to move or delete.
        if let Item::Table(part) = &mut item {
            *part = std::mem::take(part).into_iter().collect();
            part.set_dotted(true);
        }
        table.insert(&key, item);
    }
    Ok(table)
}

fn tables(document: &mut DocumentMut) -> Result<&mut ArrayOfTables> {
    document[FIX].or_insert(toml_edit::array()).as_array_of_tables_mut().ok_or_else(|| {
        Error::usage(format!("{CORRECTIONS_FILE} holds its fixes as one list"))
            .hinting("start each with a line `[[fix]]`")
    })
}

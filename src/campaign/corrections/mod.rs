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
        corrections::{Act, Correction, settle_names},
        link::Merge,
    },
    names::Names,
};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

pub const CORRECTIONS_FILE: &str = "corrections.toml";
const FIX: &str = "fix";

/// A campaign's corrections, in the order of the file.
#[derive(Clone, Debug, Default)]
pub struct Corrections {
    pub entries: Vec<Entry>,
    settled: Vec<Correction>,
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
        self.corrections_with(None)
    }

    /// The corrections with one more on trial, which is not written.
    pub(crate) fn corrections_with(&self, trial: Option<&Entry>) -> Result<Corrections> {
        let file = self.corrections_file()?;
        let mut entries = file.parse::<Written>()?.fix;
        for (at, entry) in entries.iter().enumerate() {
            let fault = |(key, message, remedy)| file.error_at(&[FIX, &at.to_string(), key], message).hinting(remedy);
            entry.check().map_err(fault)?;
        }
        let tried = trial.into_iter().flat_map(|entry| entry.corrections(true));
        let mut settled: Vec<_> = entries.iter().flat_map(|entry| entry.corrections(false)).chain(tried).collect();
        entries.extend(trial.cloned());
        settle_names(&mut settled, &self.settings.glossary.iter().cloned().collect::<Names>());
        Ok(Corrections { entries, settled })
    }

    /// Writes `entry` at the end of the file.
    pub(crate) fn append_correction(&self, entry: &Entry) -> Result<()> {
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
        self.corrections_file()?.edit(|document| {
            // Comments at the end of the file stay above the new entry.
            let before = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
            let gap = match (before.is_empty(), document.is_empty()) {
                (true, true) => "",
                (true, false) => "\n",
                (false, _) => "\n\n",
            };
            document.set_trailing("");
            table.decor_mut().set_prefix(before + gap);
            tables(document)?.push(table);
            Ok(())
        })
    }

    /// Removes the entry at `at`. The comments above it stay.
    pub(crate) fn remove_correction(&self, at: usize) -> Result<()> {
        self.corrections_file()?.edit(|document| {
            let above =
                |table: &Table| table.decor().prefix().and_then(|it| it.as_str()).unwrap_or_default().to_owned();
            let tables = tables(document)?;
            let comments = tables.get(at).map(above).filter(|above| above.contains('#')).unwrap_or_default();
            tables.remove(at);
            match tables.get_mut(at) {
                Some(next) => {
                    let prefix = comments + &above(next);
                    next.decor_mut().set_prefix(prefix);
                }
                None => document.set_trailing(comments + document.trailing().as_str().unwrap_or_default()),
            }
            Ok(())
        })
    }

    fn corrections_file(&self) -> Result<TomlFile> {
        TomlFile::read(self.dir(), CORRECTIONS_FILE)
    }
}

impl Corrections {
    /// Those of this session, and those of every session.
    pub fn of_session(&self, id: &str) -> Vec<Correction> {
        self.settled.iter().filter(|it| it.session.as_deref().is_none_or(|only| only == id)).cloned().collect()
    }

    /// The keys of the hides that give an id and no session.
    pub fn hides_by_id_alone(&self) -> Vec<&String> {
        let hides =
            self.settled.iter().filter(|it| matches!(it.act, Act::Hide(_)) && it.session.is_none() && !it.is_trial);
        hides.map(|it| &it.key).collect()
    }

    /// For linking `lane`, which is `npcs` or `items`.
    pub fn merges(&self, lane: &str) -> Vec<Merge> {
        let of_lane = self.settled.iter().filter(|it| it.lane.as_deref().is_none_or(|only| only == lane));
        let merges = of_lane.filter_map(|correction| match (&correction.act, &correction.session) {
            (Act::Merge(merge), None) => Some(merge.clone()),
            // In other sessions, the merged name is someone else's.
            (Act::Merge(Merge { into, .. }), Some(_)) => Some(Merge { name: into.clone(), into: into.clone() }),
            _ => None,
        });
        merges.collect()
    }
}

fn tables(document: &mut DocumentMut) -> Result<&mut ArrayOfTables> {
    document[FIX].or_insert(toml_edit::array()).as_array_of_tables_mut().ok_or_else(|| {
        Error::usage(format!("{CORRECTIONS_FILE} holds its fixes as one list"))
            .hinting("start each with a line `[[fix]]`")
    })
}

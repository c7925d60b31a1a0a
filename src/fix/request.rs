//! What `fix` can be asked to do, and what it reports.

use super::Changes;
use crate::{RunReport, campaign::Entry};
use serde::{Deserialize, Serialize};
use stages::{
    dnd::{lane::JsonFields, spellings::Spelling},
    document::UnitId,
};

/// A correction to make, or to take back.
///
/// A subject is given by its name, by its id in `out/campaign/`, or by the id of one of its records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Fix {
    /// Says that some words, as heard, mean a name. A name with nothing heard is one to listen for.
    Spellings(Vec<Spelling>),
    /// Says that they do not, so that the pair is not proposed again, as a spelling or as a duplicate.
    Dismiss(Vec<Spelling>),
    /// Gives the subject `name` the name `to`.
    Rename {
        name: String,
        to: String,
        #[serde(default)]
        within: Within,
    },
    /// Makes the subjects `names` part of `into`, which may also be a player character or a new name.
    Merge {
        names: Vec<String>,
        into: String,
        #[serde(default)]
        within: Within,
    },
    /// Makes the first of each pair of subjects part of the second, or of whatever an earlier pair made of that.
    MergePairs(Vec<[String; 2]>),
    /// Rejects subjects. A record's id stands for that record alone.
    Reject {
        what: Vec<String>,
        #[serde(default)]
        within: Within,
    },
    /// Changes the `fields` of the record `id`, and with `units` its evidence. A text stands for any type.
    Set {
        id: String,
        #[serde(default)]
        fields: JsonFields,
        #[serde(default)]
        units: Vec<[UnitId; 2]>,
    },
    /// Adds a record that cites the `units`, each range by its first and last id.
    Add { session: String, lane: String, fields: JsonFields, units: Vec<[UnitId; 2]> },
    /// Keeps a record from the players, and a subject in every session unless `only_here`.
    Hide {
        what: String,
        #[serde(default)]
        only_here: bool,
    },
    /// Removes every hide of a record, or of the subject with this name or id.
    Unhide(String),
    /// Removes corrections: a number or a range such as `3-7`, else the last about an id or name, else the last.
    Undo(Option<String>),
}

/// The sessions in which a name is meant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Within {
    /// Those of the one subject that it names, later ones too.
    #[default]
    ItsOwn,
    /// This one.
    Session(String),
    /// All of them, even for a description such as "the ferryman", which is otherwise someone else in each.
    EverySession,
}

/// What a [`Fix`] did.
#[derive(Debug)]
pub struct Fixed {
    /// The corrections that were saved or removed, in words, each after its number in the file.
    pub corrections: Vec<(usize, String)>,
    /// The record that it applies to, if it is about one.
    pub record: Option<String>,
    /// What is now different in `out/`.
    pub changes: Changes,
    /// The run that brought `out/` up to date. `None` if that needs a model, or the campaign has never been run.
    pub report: Option<RunReport>,
    pub(crate) entries: Vec<Entry>,
}

impl Fixed {
    /// From the entries, each after its place in the file, before `out/` has been brought up to date.
    pub(super) fn of(placed: impl Iterator<Item = (usize, Entry)>, record: Option<String>) -> Self {
        let (corrections, entries) = placed.map(|(at, entry)| ((at + 1, entry.to_string()), entry)).unzip();
        Self { corrections, record, changes: Changes::default(), report: None, entries }
    }

    /// Whether it is about an NPC, an item or the like, and not about an event.
    pub(crate) fn is_about_subject(&self) -> bool {
        let mut listing = stages::dnd::lanes().iter().filter(|lane| lane.subjects().is_some());
        listing.any(|lane| self.entries.iter().any(|entry| entry.lane.as_ref() == Some(&lane.name)))
    }
}

/// The first and the last id of a range such as `12-14`, or of one line.
pub fn unit_range(text: &str) -> Result<[UnitId; 2], &'static str> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let id = |id: &str| id.trim().parse().ok().filter(|id| *id >= 0).ok_or("give ids such as 12-14,20");
    Ok([id(first)?, id(last)?])
}

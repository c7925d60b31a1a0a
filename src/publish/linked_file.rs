//! `out/campaign/NAME.json`.

use super::{manifest::FORMAT, pretty};
use crate::engine::Bytes;
use serde::{Deserialize, Serialize};
use stages::dnd::{
    link::{LikelyDuplicate, Linked, Subject},
    threads::link::Thread,
};

/// One lane's subjects or spells, across all sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct LinkedFile {
    /// The version of this layout.
    pub format: u32,
    /// In the order of their names.
    pub records: Vec<Subject>,
    /// Pairs that were kept apart, but may be one.
    pub likely_duplicates: Vec<LikelyDuplicate>,
}

impl LinkedFile {
    pub(crate) fn new(Linked { records, likely_duplicates }: Linked) -> Self {
        Self { format: FORMAT, records, likely_duplicates }
    }

    pub(crate) fn to_bytes(&self) -> anyhow::Result<Bytes> {
        pretty(self).map(Bytes)
    }
}

/// The threads of all sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ThreadsFile {
    /// The version of this layout.
    pub format: u32,
    /// In the order in which they began.
    pub records: Vec<Thread>,
}

impl ThreadsFile {
    pub(crate) fn bytes(records: Vec<Thread>) -> anyhow::Result<Bytes> {
        pretty(&Self { format: FORMAT, records }).map(Bytes)
    }
}

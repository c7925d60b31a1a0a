//! `out/campaign/NAME.json`.

use super::{manifest::FORMAT, pretty};
use crate::engine::Bytes;
use serde::{Deserialize, Serialize};
use stages::dnd::link::{LikelyDuplicate, Linked, Subject};

/// The NPCs, items or spells of all sessions. `E` is an interaction, an occurrence or a cast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkedFile<E> {
    /// The version of this layout.
    pub format: u32,
    /// In the order of their names.
    pub records: Vec<Subject<E>>,
    /// Pairs that were kept apart, but may be one.
    pub likely_duplicates: Vec<LikelyDuplicate>,
}

impl<E: Serialize> LinkedFile<E> {
    pub(crate) fn new(Linked { records, likely_duplicates }: Linked<E>) -> Self {
        Self { format: FORMAT, records, likely_duplicates }
    }

    pub(crate) fn to_bytes(&self) -> anyhow::Result<Bytes> {
        pretty(self).map(Bytes)
    }
}

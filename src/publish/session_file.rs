//! `out/sessions/ID/LANE.json`.

use super::{manifest::FORMAT, pretty};
use crate::engine::Bytes;
use serde::{Deserialize, Serialize};
use stages::dnd::lane::{Record, Records, Rejected};

/// One lane's findings in one session. `F` is the lane's fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionFile<F> {
    /// The version of this layout.
    pub format: u32,
    /// The session's id.
    pub session: String,
    /// The lane's name.
    pub lane: String,
    /// `builtin`, or the model's name.
    pub extractor: String,
    /// In the order of their evidence.
    pub records: Vec<Record<F>>,
    /// What was reported and not kept, each with its reason.
    pub rejected: Vec<Rejected<F>>,
}

impl<F: Serialize> SessionFile<F> {
    pub(crate) fn new(session: &str, lane: &str, extractor: &str, Records { records, rejected }: Records<F>) -> Self {
        Self {
            format: FORMAT,
            session: session.into(),
            lane: lane.into(),
            extractor: extractor.into(),
            records,
            rejected,
        }
    }

    pub(crate) fn to_bytes(&self) -> anyhow::Result<Bytes> {
        pretty(self).map(Bytes)
    }
}

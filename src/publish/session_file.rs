//! `out/sessions/ID/LANE.json`.

use super::{manifest::FORMAT, pretty};
use crate::engine::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stages::dnd::lane::{Fields, Gap, Record, Records, Rejected};

/// One lane's findings in one session. `F` is the lane's fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionFile<F> {
    /// The version of this layout.
    pub format: u32,
    /// The session's id.
    pub session: String,
    /// The lane's name.
    pub lane: String,
    /// `builtin`, or the model's name.
    pub extractor: String,
    /// The session's title. Only a recap has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// In the order of their evidence, or in a recap of their telling.
    pub records: Vec<Record<F>>,
    /// What was reported and not kept, each with its reason.
    pub rejected: Vec<Rejected<F>>,
    /// The lines whose records are missing, because the model's replies about them were of no use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

impl SessionFile<Fields> {
    pub(crate) fn bytes(session: &str, lane: &str, extractor: &str, records: &Records) -> anyhow::Result<Bytes> {
        let (session, lane, extractor) = (session.into(), lane.into(), extractor.into());
        let Records { title, records, rejected, gaps } = records.clone();
        pretty(&Self { format: FORMAT, session, lane, extractor, title, records, rejected, gaps }).map(Bytes)
    }
}

//! A published record of any lane, beside the lines that it cites.

use crate::{Result, runs::PublishedRun};
use serde::Serialize;
use stages::{
    dnd::lane::{Fields, JsonFields, Lane, Record, Records, Rejected},
    document::{Document, Unit},
    evidence::Positions,
    names::bare_key,
};
use std::{collections::BTreeSet, sync::Arc};

/// A record, kept or rejected.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// With its fields as JSON, since it may belong to any lane.
    pub record: Record<JsonFields>,
    /// `None` if it was kept.
    pub rejection: Option<Rejection>,
    #[serde(skip)]
    pub(super) identity: Vec<String>,
    /// The keys of its aliases, if it lists a subject.
    #[serde(skip)]
    pub(super) aliases: Option<Vec<String>>,
}

/// Why a record was not kept.
#[derive(Clone, Debug, Serialize)]
pub struct Rejection {
    /// A stable code.
    pub reason: String,
    /// The reason in words.
    pub message: String,
}

/// A session as a run read it.
#[derive(Clone)]
pub struct Text {
    pub document: Arc<Document>,
    pub positions: Positions,
}

impl Finding {
    /// All of one file.
    pub(super) fn all(run: &PublishedRun, session: &str, lane: &str) -> Result<Vec<Self>> {
        let Some((lane, Records { records, rejected, .. })) = run.records(session, lane)? else {
            return Ok(Vec::new());
        };
        let kept = records.into_iter().map(|record| Self::new(&lane, record, None));
        let rejected = rejected.into_iter().map(|Rejected { record, reason, message, .. }| {
            Self::new(&lane, record, Some(Rejection { reason, message }))
        });
        Ok(kept.chain(rejected).collect())
    }

    /// What the user has done to it.
    pub(crate) fn marks(&self) -> impl Iterator<Item = &'static str> + use<> {
        let marks = [(self.record.corrected, "corrected"), (self.record.hidden, "hidden")];
        marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark))
    }

    fn new(lane: &Lane, record: Record<Fields>, rejection: Option<Rejection>) -> Self {
        let Record { id, fields, source_refs, warnings, corrected, hidden } = record;
        Self {
            identity: lane.identity(&fields),
            aliases: lane.subjects().map(|_| fields.aliases().into_iter().map(bare_key).collect()),
            record: Record { id, fields: fields.to_json(), source_refs, warnings, corrected, hidden },
            rejection,
        }
    }
}

impl Text {
    /// Empty if the run did not have the session.
    pub fn of(run: &PublishedRun, session: &str) -> Result<Self> {
        let document = run.document(session)?.unwrap_or_default();
        Ok(Self { positions: Positions::of_units(session, &document.units), document })
    }

    /// The lines that the record's valid references cover, once each and in order.
    pub fn cited(&self, record: &Record<JsonFields>) -> impl Iterator<Item = &Unit> {
        let covered: BTreeSet<_> = self.positions.spans(&record.source_refs).flatten().collect();
        covered.into_iter().map(|at| &self.document.units[at])
    }
}

//! The records that one run published, whatever their lane, beside the lines that they cite.

use crate::{
    Campaign, Result, RunReport,
    pipeline::Fields,
    publish::{LaneEntry, SessionFile},
    runs::Snapshot,
};
use serde::Serialize;
use stages::{
    dnd::lane::{Record, Rejected},
    document::{Document, Unit},
    evidence::Positions,
};
use std::{collections::BTreeSet, sync::Arc};
use store::{Digest, Store};

pub struct Edition<'a> {
    campaign: &'a Campaign,
    store: &'a Store,
    pub report: RunReport,
    pub snapshot: Snapshot<'a>,
}

/// A record, kept or rejected.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub record: Record<Fields>,
    pub rejection: Option<Rejection>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rejection {
    pub reason: String,
    pub message: String,
}

/// A session as a run read it.
#[derive(Clone)]
pub struct Text {
    pub document: Arc<Document>,
    pub positions: Positions,
}

impl Campaign {
    /// The report of `run`, or by default of the last run that published.
    pub(super) fn published_report(&self, run: Option<u64>) -> Result<RunReport> {
        let report = self.report(run)?;
        let earlier = (run.is_none() && report.manifest.is_none()).then(|| self.published_before(report.run).next());
        Ok(earlier.flatten().unwrap_or(report))
    }

    pub(super) fn published_before(&self, run: u64) -> impl Iterator<Item = RunReport> {
        self.reports_before(run).filter(|report| report.manifest.is_some())
    }
}

impl<'a> Edition<'a> {
    pub fn of(campaign: &'a Campaign, store: &'a Store, report: RunReport) -> Result<Self> {
        Ok(Self { campaign, store, snapshot: Snapshot::of(store, &report)?, report })
    }

    /// Those that the store still has, the latest first.
    pub fn earlier(&self) -> impl Iterator<Item = Self> {
        let reports = self.campaign.published_before(self.report.run);
        reports.map_while(|report| Self::of(self.campaign, self.store, report).ok())
    }

    pub fn entry(&self, session: &str, lane: &str) -> Option<&LaneEntry> {
        self.snapshot.manifest.session(session)?.lanes.get(lane)
    }

    /// For a stale file, the run that made it, whose transcript and policies are the ones that it rests on.
    pub fn maker(&self, session: &str, lane: &str) -> Option<Self> {
        let stale = self.entry(session, lane).filter(|entry| entry.stale)?;
        self.earlier()
            .find(|run| run.entry(session, lane).is_some_and(|made| made.digest == stale.digest && !made.stale))
    }

    pub fn findings(&self, session: &str, lane: &str) -> Result<Vec<Finding>> {
        let Some(SessionFile { records, rejected, .. }) = self.snapshot.lane(session, lane)? else {
            return Ok(Vec::new());
        };
        let kept = records.into_iter().map(|record| Finding { record, rejection: None });
        let rejected = rejected.into_iter().map(|Rejected { record, reason, message, .. }| Finding {
            record,
            rejection: Some(Rejection { reason, message }),
        });
        Ok(kept.chain(rejected).collect())
    }

    /// Equal in two runs that read the same lines.
    pub fn text_digest(&self, session: &str) -> Result<Option<Digest>> {
        Ok(self.snapshot.trace.group(session)?.and_then(|group| group.nodes("read").next().map(|node| node.output)))
    }

    /// Empty if the run did not have the session.
    pub fn text(&self, session: &str) -> Result<Text> {
        let document = self.snapshot.document(session)?.unwrap_or_default();
        Ok(Text { positions: Positions::of_units(session, &document.units), document })
    }
}

impl Finding {
    /// What the user has done to it.
    pub fn marks(&self) -> impl Iterator<Item = &'static str> + use<> {
        let marks = [(self.record.corrected, "corrected"), (self.record.hidden, "hidden")];
        marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark))
    }
}

impl Text {
    /// The lines that the record's valid references cover, once each and in order.
    pub fn cited(&self, record: &Record<Fields>) -> impl Iterator<Item = &Unit> {
        let covered: BTreeSet<_> = self.positions.spans(&record.source_refs).flatten().collect();
        covered.into_iter().map(|at| &self.document.units[at])
    }
}

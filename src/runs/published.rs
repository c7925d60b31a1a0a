//! The one reader of a finished run: what it published, and the transcripts as it read them.

use super::RunReport;
use crate::{
    Error, Result,
    campaign::Campaign,
    engine::{self, Traced, TracedNode},
    pipeline::Transcript,
    publish::{LaneEntry, LinkedFile, Manifest, ThreadsFile},
};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;
use stages::{
    dnd::{
        declared,
        lane::{JsonFields, Lane, LaneRecord, Records},
        threads::{ThreadStep, link::Thread},
    },
    document::Document,
};
use std::sync::Arc;
use store::{Digest, Store};

/// Read from the store, so that it is the same whatever has since been done to the files.
pub struct PublishedRun<'a> {
    campaign: &'a Campaign,
    store: &'a Store,
    /// Those of today's settings.
    lanes: Vec<Arc<Lane>>,
    pub report: RunReport,
    pub manifest: Manifest,
    pub trace: Traced<'a>,
}

/// A campaign with no spelling has no step that respells.
const RESPELT: [&str; 2] = ["respell", "read"];

impl Campaign {
    /// The report of `run`, or by default of the last run that published.
    pub(crate) fn published_report(&self, run: Option<u64>) -> Result<RunReport> {
        let report = self.report(run)?;
        let earlier = (run.is_none() && report.manifest.is_none()).then(|| self.published_before(report.run).next());
        Ok(earlier.flatten().unwrap_or(report))
    }

    pub(crate) fn published_before(&self, run: u64) -> impl Iterator<Item = RunReport> {
        self.reports_before(run).filter(|report| report.manifest.is_some())
    }
}

impl<'a> PublishedRun<'a> {
    pub fn of(campaign: &'a Campaign, store: &'a Store, report: RunReport) -> Result<Self> {
        let run = report.run;
        let Some((manifest, trace)) = report.manifest.zip(report.trace) else {
            return Err(Error::usage(format!("run {run} did not finish, so it published nothing")).hinting("run again"));
        };
        let trace = Traced::at(store, trace)?.ok_or_else(|| gone(run))?;
        let manifest = serde_json::from_str(&load(store, run, manifest)?).map_err(|_| gone(run))?;
        Ok(Self { campaign, store, lanes: campaign.lanes()?, report, manifest, trace })
    }

    /// Those that the store still has, the latest first.
    pub fn earlier(&self) -> impl Iterator<Item = Self> {
        let reports = self.campaign.published_before(self.report.run);
        reports.map_while(|report| Self::of(self.campaign, self.store, report).ok())
    }

    /// For a stale file, the run that made it, whose transcript and policies are the ones that it rests on.
    pub fn maker(&self, session: &str, lane: &str) -> Option<Self> {
        let stale = self.entry(session, lane).filter(|entry| entry.stale)?;
        self.earlier()
            .find(|run| run.entry(session, lane).is_some_and(|made| made.digest == stale.digest && !made.stale))
    }

    pub fn lanes(&self) -> &[Arc<Lane>] {
        &self.lanes
    }

    pub fn entry(&self, session: &str, lane: &str) -> Option<&LaneEntry> {
        self.manifest.session(session)?.lanes.get(lane)
    }

    /// A session's file as it was published.
    pub fn text(&self, entry: &LaneEntry) -> Result<String> {
        load(self.store, self.report.run, entry.digest)
    }

    /// The session and lane of each of the `wanted` files that may hold a record whose id begins with `prefix`.
    /// This parses none of them.
    pub fn files_with_id(&self, prefix: &str, mut wanted: impl FnMut(Digest) -> bool) -> Result<Vec<(&str, &str)>> {
        let sessions = self.manifest.sessions.iter();
        let files = sessions.flat_map(|it| it.lanes.iter().map(|(lane, file)| (&*it.id, &**lane, file.digest)));
        let files: Vec<_> = files.filter(|(.., digest)| wanted(*digest)).collect();
        let (store, needle) = (self.store, format!("\"id\": \"{prefix}"));
        let found = files.into_par_iter().map(|(session, lane, digest)| {
            let holds =
                store.has_blob(digest)? && str::from_utf8(&store.blob(digest)?).is_ok_and(|it| it.contains(&needle));
            Ok(holds.then_some((session, lane)))
        });
        engine::in_parallel(|| found.filter_map(Result::transpose).collect())
    }

    /// A file's records, and the lane that they belong to. `None` if the run has no such file.
    pub fn records(&self, session: &str, name: &str) -> Result<Option<(Arc<Lane>, Records)>> {
        let Some(entry) = self.entry(session, name) else { return Ok(None) };
        let (json, known) = (self.text(entry)?, self.lanes.iter().find(|lane| lane.name == name));
        let read = |lane: &Arc<Lane>| Records::read(lane, &json).map(|records| (lane.clone(), records));
        if let Some(Ok(typed)) = known.filter(|lane| !lane.is_declared).map(read) {
            return Ok(Some(typed));
        }
        // The settings may have declared the lane with other fields then, or may no longer declare it.
        let as_written = first_record(&json).map(|record| Arc::new(declared::lane_like(name, &record)));
        let names = |lane: &Lane| Vec::from_iter(lane.fields.iter().map(|field| field.name.clone()));
        let is_alike = |lane: &&Arc<Lane>| as_written.as_ref().is_none_or(|written| names(written) == names(lane));
        let lane = known.filter(|lane| lane.is_declared).filter(is_alike).or(as_written.as_ref());
        let lane = lane.cloned().unwrap_or_else(|| declared::lane_like(name, &JsonFields::new()).into());
        read(&lane).map(Some).map_err(|_| gone(self.report.run))
    }

    /// `None` if the run linked no such lane.
    pub fn linked(&self, lane: &str) -> Result<Option<LinkedFile>> {
        let (run, Some(entry)) = (self.report.run, self.manifest.campaign.get(lane)) else { return Ok(None) };
        serde_json::from_str(&load(self.store, run, entry.digest)?).map(Some).map_err(|_| gone(run))
    }

    /// The campaign's threads, if the run joined any.
    pub fn threads(&self) -> Result<Vec<Thread>> {
        let (run, Some(entry)) = (self.report.run, self.manifest.campaign.get(ThreadStep::LANE)) else {
            return Ok(Vec::new());
        };
        serde_json::from_str(&load(self.store, run, entry.digest)?)
            .map(|it: ThreadsFile| it.records)
            .map_err(|_| gone(run))
    }

    /// The respelt transcript; `None` if the session could not be read. The records of a stale lane may cite an
    /// older one.
    pub fn document(&self, session: &str) -> Result<Option<Arc<Document>>> {
        self.output_of(&RESPELT, session)
    }

    /// As [`Self::document`], before any spelling.
    pub fn document_as_heard(&self, session: &str) -> Result<Option<Arc<Document>>> {
        self.output_of(&["read"], session)
    }

    /// Equal in two runs that read the same lines.
    pub fn document_digest(&self, session: &str) -> Result<Option<Digest>> {
        self.of_step(&["read"], session, |node| node.output)
    }

    /// Equal in two runs that have the same [`Self::document`].
    pub fn respelt_digest(&self, session: &str) -> Result<Option<Digest>> {
        self.of_step(&RESPELT, session, |node| node.output)
    }

    fn output_of(&self, steps: &[&str], session: &str) -> Result<Option<Arc<Document>>> {
        let transcript = self.of_step(steps, session, |node| node.load::<Transcript>())?.transpose()?;
        Ok(transcript.flatten().map(|transcript| transcript.document))
    }

    /// Looks at the first of the `steps` that the session has.
    fn of_step<T>(&self, steps: &[&str], session: &str, look: impl FnOnce(TracedNode) -> T) -> Result<Option<T>> {
        Ok(self
            .trace
            .group(session)?
            .and_then(|group| steps.iter().find_map(|step| group.nodes(step).next()).map(look)))
    }
}

/// Kept or rejected.
fn first_record(file: &str) -> Option<JsonFields> {
    #[derive(Deserialize)]
    struct File<'a> {
        #[serde(borrow)]
        records: Vec<&'a RawValue>,
        rejected: Vec<Rejected>,
    }
    #[derive(Deserialize)]
    struct Rejected {
        record: JsonFields,
    }
    let File { records, rejected } = serde_json::from_str(file).ok()?;
    let kept = records.first().and_then(|record| serde_json::from_str(record.get()).ok());
    kept.or_else(|| rejected.into_iter().next().map(|rejected| rejected.record))
}

fn load(store: &Store, run: u64, digest: Digest) -> Result<String> {
    if !store.has_blob(digest)? {
        return Err(gone(run));
    }
    String::from_utf8(store.blob(digest)?).map_err(|_| gone(run))
}

fn gone(run: u64) -> Error {
    Error::failed(format!("the store no longer has the outputs of run {run}"))
        .hinting("choose a later run, or run again")
}

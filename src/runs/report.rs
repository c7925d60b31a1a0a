//! What a run did. It is printed at the end, and kept in the history.

use super::reasons::Reasons;
use crate::{
    Campaign, Standing,
    engine::{Bill, Cause, Cells, Counts, Graph, Step, Tally},
    pipeline::Job,
    publish::{FileSummary, Manifest, Policy},
};
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};
use store::Digest;

/// The report of one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunReport {
    /// Counts the campaign's runs from 1.
    pub run: u64,
    /// How it ended.
    pub status: Status,
    /// When it began.
    pub started: jiff::Timestamp,
    /// How long it took.
    pub seconds: f64,
    /// Requests sent to a model, retries and repairs included.
    pub model_calls: u64,
    /// What they cost.
    pub spent: Bill,
    /// What the replies that were reused had cost.
    pub saved: Bill,
    /// One row for each stage and lane.
    pub stages: Vec<StageRow>,
    /// What is now in `out/`, by lane.
    pub records: Vec<LaneTotal>,
    /// What failed, and why.
    pub failures: Vec<FailedWork>,
    /// The corrections that `out/` does not show, each with the reason.
    pub unapplied_corrections: Vec<Standing>,
    /// What else the user should know.
    pub notices: Vec<String>,
    /// One row for each session that was worked on.
    pub sessions: Vec<SessionRow>,
    /// The nodes that ran, by their root causes, the costliest first.
    pub reruns: Vec<Rerun>,
    /// The changes that led back to results which the store had, in words.
    pub undone: Vec<String>,
    /// The nodes and the hits, by step of the graph.
    pub steps: BTreeMap<String, [u64; 2]>,
    /// The fingerprints in force.
    pub policies: Vec<Policy>,
    /// The digest of the settings that it ran with.
    pub settings: Option<Digest>,
    /// The digest of the corrections that it applied.
    pub corrections: Option<Digest>,
    /// The digest of the manifest that it published.
    pub manifest: Option<Digest>,
    /// The digest of its trace in the store.
    pub trace: Option<Digest>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It has not yet.
    #[default]
    Running,
    /// All that was asked for is done.
    Complete,
    /// Some work failed; the rest is done and kept.
    Failed,
    /// A cap, an interrupt or a fault of the service stopped it; what was done is kept.
    Stopped,
    /// Its process ended before it could say.
    Killed,
}

/// The nodes of one stage in one lane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageRow {
    /// Such as `extract` or `normalize`.
    pub stage: String,
    /// `None` for shared stages and for publishing.
    pub lane: Option<String>,
    /// What became of them.
    #[serde(flatten)]
    pub counts: Counts,
}

/// The nodes of one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionRow {
    /// Its id.
    pub session: String,
    /// What became of them.
    #[serde(flatten)]
    pub counts: Counts,
    /// The hits, the computed and the failed, by stage.
    pub stages: BTreeMap<String, [u64; 3]>,
}

/// The nodes that ran for one set of root causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rerun {
    /// The causes, in words.
    #[serde(default)]
    pub why: Vec<String>,
    /// The same as data. Like causes in several sessions or lanes are all listed.
    pub causes: Vec<Cause>,
    /// The sessions that they belong to.
    pub sessions: Vec<String>,
    /// The nodes, by stage and lane.
    pub stages: Vec<StageRow>,
}

/// One lane's records in all sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneTotal {
    /// Its name.
    pub lane: String,
    /// Kept.
    pub found: usize,
    /// Those of the kept that their lines do not bear out.
    #[serde(default)]
    pub unconfirmed: usize,
    /// Not kept.
    pub rejected: usize,
}

/// The nodes that failed in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedWork {
    /// What happened.
    pub message: String,
    /// What to try next.
    pub hint: Option<String>,
    /// How many nodes it happened to.
    pub nodes: usize,
    /// Where: `SESSION` or `SESSION/LANE`.
    pub places: Vec<String>,
}

impl RunReport {
    /// Fills in all that the engine counted in a walk of `job`. `self.run` says which runs are earlier.
    pub(crate) fn count(&mut self, campaign: &Campaign, job: &Job, tally: &Tally) {
        let (graph, total): (_, Counts) = (&job.steps.graph, tally.counts.values().copied().sum());
        (self.model_calls, self.spent, self.saved) = (total.spent.calls, total.spent, total.saved);
        self.stages = stage_rows(graph, &tally.counts);
        self.sessions =
            job.sessions.iter().filter_map(|job| session_row(graph, &tally.counts, &job.session.id)).collect();
        let steps = by_step(&tally.counts).into_iter();
        self.steps =
            steps.map(|(step, counts)| (graph.info(step).name.to_string(), [counts.nodes, counts.hits])).collect();

        let reasons = Reasons::new(campaign, self.run, job, tally);
        let mut alike = BTreeMap::<_, (BTreeSet<_>, Cells)>::new();
        for (causes, cells) in &tally.reruns {
            let (all_causes, all_cells) = alike.entry(reasons.why(causes)).or_default();
            all_causes.extend(causes.iter().cloned());
            cells.iter().for_each(|(place, counts)| *all_cells.entry(place.clone()).or_default() += *counts);
        }
        let reruns = alike.into_iter().map(|(why, (causes, cells))| {
            let touched: BTreeSet<_> = cells.keys().filter_map(|(session, _)| session.as_deref()).collect();
            let sessions = job.sessions.iter().map(|job| &job.session.id).filter(|id| touched.contains(id.as_str()));
            let (causes, sessions) = (causes.into_iter().collect(), sessions.cloned().collect());
            Rerun { why, causes, sessions, stages: stage_rows(graph, &cells) }
        });
        self.reruns = reruns.collect();
        self.reruns.sort_by_cached_key(|rerun| Reverse((rerun.total().spent.calls, rerun.total().nodes)));
        self.undone = reasons.undone();

        let mut failures = BTreeMap::<_, Vec<_>>::new();
        for failure in &tally.failures {
            let place = failure.group.iter().take(2).map(|name| &**name).collect::<Vec<_>>().join("/");
            failures.entry((&failure.message, &failure.hint)).or_default().push(place);
        }
        let failures = failures.into_iter().map(|((message, hint), mut places)| {
            let nodes = places.len();
            places.sort_by_cached_key(|place| {
                let (session, lane) = place.split_once('/').unwrap_or((place, ""));
                (job.order().key(session), lane.to_owned())
            });
            places.dedup();
            FailedWork { message: message.clone(), hint: hint.clone(), nodes, places }
        });
        self.failures = failures.collect();
    }

    pub(crate) fn count_records(&mut self, graph: &Graph, manifest: &Manifest) {
        let mut lanes: Vec<_> = graph.steps().filter_map(|step| graph.info(step).lane.as_ref()).collect();
        lanes.dedup();
        let totals = lanes.into_iter().filter_map(|lane| {
            let files = || manifest.sessions.iter().filter_map(|session| Some(&session.lanes.get(lane)?.summary));
            let sum = |count: fn(&FileSummary) -> usize| files().map(count).sum();
            let (found, unconfirmed, rejected) =
                (sum(|it| it.records), sum(|it| it.unconfirmed), sum(|it| it.rejected));
            files().next().map(|_| LaneTotal { lane: lane.clone(), found, unconfirmed, rejected })
        });
        self.records = totals.collect();
    }
}

impl Rerun {
    /// The sum over its stages.
    pub fn total(&self) -> Counts {
        self.stages.iter().map(|row| row.counts).sum()
    }
}

fn by_step(cells: &Cells) -> BTreeMap<Step, Counts> {
    let mut sums = BTreeMap::<Step, Counts>::new();
    cells.iter().for_each(|((_, step), counts)| *sums.entry(*step).or_default() += *counts);
    sums
}

/// In the order of the graph.
fn stage_rows(graph: &Graph, cells: &Cells) -> Vec<StageRow> {
    let mut rows: Vec<StageRow> = Vec::new();
    for (info, counts) in by_step(cells).into_iter().map(|(step, counts)| (graph.info(step), counts)) {
        match rows.iter_mut().find(|row| row.stage == info.stage && row.lane == info.lane) {
            Some(row) => row.counts += counts,
            None => rows.push(StageRow { stage: info.stage.clone(), lane: info.lane.clone(), counts }),
        }
    }
    rows
}

fn session_row(graph: &Graph, cells: &Cells, id: &str) -> Option<SessionRow> {
    let (session, mut steps) = (Some(Arc::from(id)), graph.steps());
    let first = steps.next()?;
    let mut row = SessionRow { session: id.to_owned(), counts: Counts::default(), stages: BTreeMap::new() };
    for ((_, step), counts) in cells.range((session.clone(), first)..=(session, steps.last().unwrap_or(first))) {
        row.counts += *counts;
        let [hits, computed, failed] = row.stages.entry(graph.info(*step).stage.clone()).or_default();
        (*hits, *computed, *failed) = (*hits + counts.hits, *computed + counts.computed, *failed + counts.failed);
    }
    (row.counts.nodes > 0).then_some(row)
}

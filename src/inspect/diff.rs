//! The records that two runs disagree on.

use super::{Finding, finding::Text, matching::Texts};
use crate::{
    Error, Result,
    campaign::{Campaign, natural_key},
    engine::{self, Cause},
    pipeline::Root,
    runs::{PublishedRun, policy_changes},
};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use stages::document::Unit;
use std::collections::BTreeSet;
use store::Store;

/// The records that two runs disagree on.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// The earlier run.
    pub from: u64,
    /// The later run.
    pub to: u64,
    /// The policies that differ, in words.
    pub policies: Vec<String>,
    /// The other reasons for which the runs in between recomputed something.
    pub causes: Vec<String>,
    /// By session, then by lane.
    pub changes: Vec<Change>,
}

/// One record that differs.
#[derive(Debug, Serialize)]
pub struct Change {
    /// How it differs.
    pub change: ChangeKind,
    /// Its session's id.
    pub session: String,
    /// Its lane's name.
    pub lane: String,
    /// As the later run has it, unless it was removed.
    #[serde(flatten)]
    pub finding: Finding,
    /// The first few lines that it cites.
    pub evidence: Vec<Unit>,
    /// For a changed record, what the earlier run had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Finding>,
    /// For a changed record, what differs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
}

/// How a record differs between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// Only the later run has it.
    Added,
    /// Only the earlier run has it.
    Removed,
    /// Both have it, but not alike.
    Changed,
}

/// One field of a changed record.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// Its name, or one of the two constants.
    pub field: String,
    /// Its value in the earlier run.
    pub was: Value,
    /// Its value in the later run.
    pub now: Value,
}

impl Difference {
    /// Stands for whether the record was kept, and with what doubts.
    pub const VERDICT: &str = "(verdict)";
    /// Stands for the words at which its references start and end.
    pub const EVIDENCE: &str = "(evidence)";
}

const MOST_LINES_CITED: usize = 5;

impl Campaign {
    /// How the records of two runs differ. By default `to` is the last run that published, and `from` the one
    /// before it.
    pub fn diff(&self, from: Option<u64>, to: Option<u64>) -> Result<Diff> {
        Diff::of(self, (from, to), (&[], &[]), |_| {})
    }
}

impl Diff {
    /// Empty `lanes` or `sessions` mean all.
    pub(crate) fn of(
        campaign: &Campaign,
        (from, to): (Option<u64>, Option<u64>),
        (lanes, sessions): (&[String], &[String]),
        waiting: impl FnOnce(&str),
    ) -> Result<Self> {
        let to = campaign.published_report(to)?;
        let from = match from {
            Some(_) => campaign.report(from)?,
            None => campaign.published_before(to.run).next().ok_or_else(|| {
                Error::usage(format!("there is no finished run before run {} to compare it with", to.run))
                    .hinting("change something and run again")
            })?,
        };
        let store = Store::open(&campaign.store_dir(), waiting)?;
        let (was, now) = (PublishedRun::of(campaign, &store, from)?, PublishedRun::of(campaign, &store, to)?);

        let entries = || [&was, &now].into_iter().flat_map(|run| &run.manifest.sessions);
        let lanes = chosen("lane", lanes, entries().flat_map(|session| session.lanes.keys()))?;
        let mut sessions = chosen("session", sessions, entries().map(|session| &session.id))?;
        sessions.sort_by_cached_key(|id| natural_key(id));
        let changes = sessions.par_iter().map(|session| compare([&was, &now], session, &lanes));
        let changes = engine::in_parallel(|| changes.collect::<Result<Vec<_>>>())?.into_iter().flatten().collect();

        let (from, to) = (was.report.run, now.report.run);
        let between = campaign.reports_before(to.max(from) + 1).take_while(|report| report.run > from && from < to);
        let is_listed = |cause: &Cause| match cause {
            Cause::Changed { input, .. } => {
                **input == *Root::Model.name() || now.report.policies.iter().any(|it| *it.name == **input)
            }
            _ => false,
        };
        let reruns = between.flat_map(|report| report.reruns).filter(|rerun| !rerun.causes.iter().all(is_listed));
        let policies = policy_changes(&was.report.policies, &now.report.policies);
        let is_news = |why: &String| !policies.iter().any(|policy| why.starts_with(policy));
        let causes: BTreeSet<_> = reruns.flat_map(|rerun| rerun.why).filter(is_news).collect();
        Ok(Self { from, to, policies, causes: causes.into_iter().collect(), changes })
    }
}

/// Those of `known` that are `wanted`, or all if none is.
fn chosen<'a>(what: &str, wanted: &[String], known: impl Iterator<Item = &'a String>) -> Result<Vec<&'a str>> {
    let known: BTreeSet<_> = known.map(String::as_str).collect();
    match wanted.iter().find(|name| !known.contains(name.as_str())) {
        Some(unknown) => Err(Error::unknown(what, unknown, known)),
        None => Ok(known.into_iter().filter(|name| wanted.is_empty() || wanted.iter().any(|it| it == name)).collect()),
    }
}

fn compare(runs: [&PublishedRun; 2], session: &str, lanes: &[&str]) -> Result<Vec<Change>> {
    let [sources_before, sources] = runs.map(|run| run.manifest.session(session).map(|entry| &entry.sources));
    let (mut changes, mut current) = (Vec::new(), None);
    for &lane in lanes {
        let entries = runs.map(|run| run.entry(session, lane));
        let [digest_before, digest] = entries.map(|entry| entry.map(|entry| entry.digest));
        let is_stale = entries.iter().flatten().any(|entry| entry.stale);
        if digest_before == digest && (sources_before == sources || is_stale) {
            continue;
        }
        let texts = || {
            let makers = runs.map(|run| run.maker(session, lane));
            let [was, now] = [0, 1].map(|at| makers[at].as_ref().unwrap_or(runs[at]));
            let (later, is_same) =
                (Text::of(now, session)?, was.document_digest(session)? == now.document_digest(session)?);
            Ok::<_, Error>(Texts::new(if is_same { later.clone() } else { Text::of(was, session)? }, later))
        };
        let texts = match (is_stale, &mut current) {
            (true, _) => &texts()?,
            (false, Some(texts)) => &*texts,
            (false, unread) => &*unread.insert(texts()?),
        };
        let [was, now] = runs.map(|run| Finding::all(run, session, lane));
        let (was, now) = (was?, now?);
        let matched = texts.compare(&was, &now);
        let change = |change, finding: &Finding, text: &Text| Change {
            change,
            session: session.into(),
            lane: lane.into(),
            evidence: text.cited(&finding.record).take(MOST_LINES_CITED).cloned().collect(),
            finding: finding.clone(),
            was: None,
            differences: Vec::new(),
        };
        changes.extend(matched.added.into_iter().map(|finding| change(ChangeKind::Added, finding, &texts.now)));
        changes.extend(matched.removed.into_iter().map(|finding| change(ChangeKind::Removed, finding, &texts.was)));
        changes.extend(matched.changed.into_iter().map(|(was, now, differences)| Change {
            was: Some(was.clone()),
            differences,
            ..change(ChangeKind::Changed, now, &texts.now)
        }));
    }
    Ok(changes)
}

//! Where one record came from: its lines, its validators, its policies and its model calls.

use super::{Finding, finding::Text};
use crate::{
    Error, Result,
    campaign::Campaign,
    engine::{Bytes, TracedNode},
    pipeline::Findings,
    publish::Policy,
    runs::PublishedRun,
};
use serde::Serialize;
use stages::{
    dnd::lane::validate::{CHAIN, validator_of},
    document::Unit,
};
use std::collections::HashSet;
use store::{Digest, Reply, Store};

#[derive(Debug, Serialize)]
pub struct Provenance {
    /// The run that made it. That is not the last if the record is gone, or its file is stale.
    pub run: u64,
    pub session: String,
    pub lane: String,
    /// `builtin`, or the model's name.
    pub extractor: String,
    #[serde(flatten)]
    pub finding: Finding,
    pub evidence: Vec<Unit>,
    pub validators: Vec<Verdict>,
    pub policies: Vec<Policy>,
    /// One for each chunk that reported it, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exchanges: Option<Vec<Exchange>>,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub validator: &'static str,
    /// `passed`, `warned`, `rejected` or `not reached`.
    pub verdict: &'static str,
    pub message: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Exchange {
    /// Every attempt in order, so that a repair follows what it repaired.
    Attempts(Vec<Attempt>),
    /// The response of the built-in rules, which have no prompt.
    Builtin(String),
}

#[derive(Debug, Serialize)]
pub struct Attempt {
    /// Empty if damage to the journal lost it.
    pub prompt: Vec<Message>,
    pub reply: Reply,
}

#[derive(Debug, Serialize)]
pub struct Message {
    pub role: String,
    pub text: String,
}

/// How many earlier runs are searched for a record that the last one no longer has.
const RUNS_SEARCHED: usize = 10;
const MOST_CANDIDATES_NAMED: usize = 4;

impl Provenance {
    /// For the record whose id begins with `prefix`, in `run` or else in the latest run that has one.
    pub fn of(
        campaign: &Campaign,
        prefix: &str,
        run: Option<u64>,
        with_exchanges: bool,
        waiting: impl FnOnce(&str),
    ) -> Result<Self> {
        let report = campaign.published_report(run)?;
        let store = Store::open(&campaign.store_dir(), waiting)?;
        let (published, session, lane, finding) = locate(PublishedRun::of(campaign, &store, report)?, prefix, run)?;
        let published = published.maker(&session, &lane).unwrap_or(published);

        let own = published.manifest.session(&session).map(|entry| &entry.fingerprints);
        // The run's list does not describe what a session with a model of its own has in its place.
        let applies =
            |policy: &&Policy| policy.lane() == lane && own.is_none_or(|own| !own.contains_key(&policy.scoped_name));
        let exchanges = || exchanges(&store, &published, (&session, &lane), &finding);
        Ok(Self {
            run: published.report.run,
            extractor: published
                .entry(&session, &lane)
                .map(|entry| entry.summary.extractor.clone())
                .unwrap_or_default(),
            evidence: Text::of(&published, &session)?.cited(&finding.record).cloned().collect(),
            validators: verdicts(&finding),
            policies: published.report.policies.iter().filter(applies).cloned().collect(),
            exchanges: with_exchanges.then(exchanges).transpose()?,
            session,
            lane,
            finding,
        })
    }
}

/// With the record's session and lane.
fn locate<'a>(
    latest: PublishedRun<'a>,
    prefix: &str,
    run: Option<u64>,
) -> Result<(PublishedRun<'a>, String, String, Finding)> {
    let (prefix, mut searched) = (prefix.trim().to_lowercase(), HashSet::new());
    let mut found = search(&latest, &prefix, &mut searched)?;
    let mut holder = None;
    for earlier in latest.earlier().take(if found.is_empty() && run.is_none() { RUNS_SEARCHED } else { 0 }) {
        found = search(&earlier, &prefix, &mut searched)?;
        if !found.is_empty() {
            holder = Some(earlier);
            break;
        }
    }
    if found.len() > 1 {
        let named = found.iter().take(MOST_CANDIDATES_NAMED).map(|(.., finding)| finding.record.id.as_str());
        return Err(Error::usage(format!("{} records have an id that begins with `{prefix}`", found.len()))
            .hinting(format!("give more of it, as in {}", named.collect::<Vec<_>>().join(", "))));
    }
    let (session, lane, finding) = found.pop().ok_or_else(|| {
        Error::usage(format!("run {} has no record `{prefix}`", latest.report.run))
            .hinting("ids are in out/sessions/ and in `notarius diff`; a run's number goes after `--run`")
    })?;
    Ok((holder.unwrap_or(latest), session, lane, finding))
}

/// It skips the files already `searched`.
fn search(
    published: &PublishedRun,
    prefix: &str,
    searched: &mut HashSet<Digest>,
) -> Result<Vec<(String, String, Finding)>> {
    let mut found = Vec::new();
    for (session, lane) in published.files_with_id(prefix, |digest| searched.insert(digest))? {
        let wanted = Finding::all(published, session, lane)?.into_iter().filter(|it| it.record.id.starts_with(prefix));
        found.extend(wanted.map(|finding| (session.to_owned(), lane.to_owned(), finding)));
    }
    Ok(found)
}

/// A validator is silent on a record that an earlier one rejected.
fn verdicts(Finding { record, rejection, .. }: &Finding) -> Vec<Verdict> {
    let mut is_reached = true;
    let verdict = |validator| {
        let rejected = rejection.iter().find(|rejection| validator_of(&rejection.reason) == Some(validator));
        let warned = record.warnings.iter().find(|warning| validator_of(&warning.code) == Some(validator));
        let (verdict, message) = match (rejected, warned) {
            _ if !is_reached => ("not reached", None),
            (Some(rejection), _) => ("rejected", Some(rejection.message.clone())),
            (None, Some(warning)) => ("warned", Some(warning.message.clone())),
            (None, None) => ("passed", None),
        };
        is_reached &= rejected.is_none();
        Verdict { validator, verdict, message }
    };
    CHAIN.map(verdict).into()
}

/// Merging keeps every reference, so a chunk reported the record if it has one of them.
fn exchanges(
    store: &Store,
    published: &PublishedRun,
    (session, lane): (&str, &str),
    Finding { record, identity, .. }: &Finding,
) -> Result<Vec<Exchange>> {
    let (step, mut reporters) = (format!("{lane}.extract"), Vec::new());
    let chunks = published.trace.group(session)?.map(|session| session.with_step(&step)).transpose()?.flatten();
    let Some((chunks, (definition, _))) = chunks.zip(published.records(session, lane)?) else { return Ok(Vec::new()) };
    // A recap is not validated by the chunk.
    let stage = if definition.written_from().is_empty() { "validate" } else { "map" };
    for node in chunks.nodes(&format!("{lane}.{stage}")) {
        let Some(findings) = node.load::<Findings>()? else { continue };
        for report in findings.records(&definition)?.all() {
            let shared = record.source_refs.iter().position(|own| report.source_refs.contains(own));
            let shared = shared.or((report.source_refs == record.source_refs).then_some(0));
            let is_alike = definition.identity(&report.fields) == *identity;
            reporters.extend(shared.map(|reference| (reference, is_alike, node.label)));
        }
    }
    // Other records may cite the same lines. But where no report is alike, a name was changed later.
    let confirmed: HashSet<_> = reporters.iter().filter(|(_, is_alike, _)| *is_alike).map(|(at, ..)| *at).collect();
    reporters.retain(|(reference, is_alike, _)| *is_alike || !confirmed.contains(reference));
    reporters.sort();

    let mut seen = HashSet::new();
    let labels = reporters.into_iter().map(|(.., label)| label).filter(|label| seen.insert(*label));
    labels
        .filter_map(|label| chunks.nodes(&step).find(|node| node.label == label))
        .map(|node| exchange(store, node))
        .collect()
}

fn exchange(store: &Store, extract: TracedNode) -> Result<Exchange> {
    if let Some(Bytes(response)) = extract.load()? {
        return Ok(Exchange::Builtin(String::from_utf8_lossy(&response).into_owned()));
    }
    let attempts = store.journal().replies(extract.key)?.into_iter().map(|reply| {
        let messages = store.journal().asked(extract.key, reply.attempt)?.into_iter().flat_map(|asked| asked.messages);
        Ok(Attempt { prompt: messages.map(|(role, text)| Message { role, text: text.to_string() }).collect(), reply })
    });
    Ok(Exchange::Attempts(attempts.collect::<Result<_>>()?))
}

//! A session's records, corrected and made into files. It comes after everything that feeds a prompt.

use super::{
    Findings, Root, Transcript,
    extractor::Model,
    references::References,
    setup::LaneChecks,
    steps::{SessionSteps, is_threads},
};
use crate::{
    engine::{Blocked, Bytes, Input, Scope, Step},
    inputs,
    publish::{FileSummary, SessionFile},
};
use futures::FutureExt;
use serde::{Deserialize, Serialize};
use stages::{
    dnd::{
        corrections::{self, Correction, Effects, Outcomes, Settled},
        lane::{Lane, Records, validate::Chain},
        link::{Mention, Origin},
        recap,
        reference::Table,
        spellings::Respeller,
        threads::link::SessionThreads,
    },
    names::{Entry, Names},
};
use std::cell::OnceCell;

/// No lane can have this name.
const GROUP: &str = "all files";

/// A lane's file, what the manifest says of it, and what the link needs of it.
pub type LaneFile = (Input<Bytes>, Input<FileSummary>, Input<Mentions>);

#[derive(Serialize, Deserialize)]
pub struct Mentions {
    pub session: String,
    pub mentions: Vec<Mention>,
    pub origins: Vec<Origin>,
    pub titles: Vec<String>,
}

inputs! {
    pub struct ToPublish<'a> {
        pub session: Input<String>,
        /// `None` for a lane that failed.
        pub lanes: Vec<Option<LaneRecords<'a>>>,
        /// `None` if the session has no corrections.
        pub correcting: Option<Correcting<'a>>,
        pub steps: SessionSteps,
        /// Some of the session's lanes are left out.
        pub is_partial: bool,
    }
}

inputs! {
    pub struct LaneRecords<'a> {
        pub checks: &'a LaneChecks,
        pub model: &'a Input<Model>,
        pub records: Input<Findings>,
        pub titles: Option<Input<Vec<String>>>,
    }
}

inputs! {
    pub struct Correcting<'a> {
        pub corrections: Option<&'a Input<Vec<Correction>>>,
        pub respeller: Option<&'a Input<Respeller>>,
        pub transcript: &'a Input<Transcript>,
        pub respelt: &'a Input<Transcript>,
        pub table: &'a Input<Table>,
        pub glossary: &'a Input<Names>,
    }
}

/// The output of a `correct` node.
#[derive(Serialize, Deserialize)]
struct Corrected {
    records: Findings,
    outcomes: Outcomes,
    effects: Effects,
    origins: Vec<Origin>,
}

/// A lane's records, and the node that corrected them if one did.
struct Final<'a> {
    given: &'a LaneRecords<'a>,
    corrected: Option<Input<Corrected>>,
}

/// A file for each lane that did not fail, and what the session gives the campaign's threads.
type Files = (Vec<Option<LaneFile>>, Option<Input<SessionThreads>>);

pub async fn run(scope: &Scope, given: ToPublish<'_>) -> Result<Files, Blocked> {
    scope.group(GROUP, given, |scope, given| std::future::ready(all_files(&scope, &given))).boxed().await
}

fn all_files(scope: &Scope, given: &ToPublish) -> anyhow::Result<Files> {
    if given.is_partial || given.lanes.iter().any(Option::is_none) {
        scope.leave_partial();
    }
    let (mut done, mut files, settled) = (Vec::new(), Vec::new(), OnceCell::new());
    for lane in &given.lanes {
        let file = lane.as_ref().and_then(|lane| {
            let mut make = || {
                let corrected = correct(scope, given, lane, &done, &settled)?;
                done.push(Final { given: lane, corrected });
                publish(scope, given, &done[done.len() - 1])
            };
            make().map_err(|error| scope.fail(&lane.checks.lane.given().name, error)).ok()
        });
        files.push(file);
    }
    Ok((files, threads(scope, &given.session, &done)?))
}

fn threads(scope: &Scope, session: &Input<String>, done: &[Final]) -> anyhow::Result<Option<Input<SessionThreads>>> {
    let Some(steps) = done.iter().find(|other| is_threads(other.lane())) else { return Ok(None) };
    let recap = done.iter().find(|other| other.lane().is_written_from(steps.lane()));
    let endings = recap.map(Final::records).transpose()?.map(recap::endings).unwrap_or_default();
    let extracted = steps.given.records.get()?.records(steps.lane())?;
    let threads = SessionThreads::new(session.get()?, extracted, steps.records()?, endings);
    scope.keep(threads, &(steps.inputs(), recap.map(Final::inputs))).map(Some)
}

/// `None` where no correction bears on the lane, which then costs no node.
fn correct(
    scope: &Scope,
    given: &ToPublish,
    LaneRecords { checks, records, .. }: &LaneRecords,
    done: &[Final],
    settled: &OnceCell<Settled>,
) -> anyhow::Result<Option<Input<Corrected>>> {
    let Some(correcting) = &given.correcting else { return Ok(None) };
    let lane = checks.lane.get()?;
    let followed = follow_notes(scope, given.steps.correct, checks, records, done)?;
    let own = followed.as_ref().map(|node| {
        let records = node.get()?.records.records(lane)?.clone();
        scope.keep(Findings::from(records), node)
    });
    let own = own.transpose()?;
    let records = own.as_ref().unwrap_or(records);
    let source = lane.grounded_by().map(|name| done.iter().find(|other| other.lane().name == name).ok_or(Blocked));
    let source = source.transpose()?;
    let node = source.and_then(|source| source.corrected.as_ref());
    let effects = node.map(Input::get).transpose()?.map(|node| node.effects.clone()).unwrap_or_default();
    let (found, none) = (records.get()?.records(lane)?, Respeller::default());
    let respeller = correcting.respeller.map_or(&none, Input::given);
    let (all, document) =
        (correcting.corrections.map_or(&[][..], |it| it.given()), &correcting.transcript.get()?.document);
    let settled = settled.get_or_init(|| Settled::new(all, respeller, correcting.glossary.given(), document));
    let chosen = settled.concerning(lane, found, &effects, respeller);
    let respeller = correcting.respeller.filter(|_| corrections::respells(respeller, found));
    if chosen.is_empty() && respeller.is_none() && !effects.bear_on(found) {
        return Ok(followed);
    }
    let registry = source.map(|source| anyhow::Ok(Input::part("registry", source.names()?, &source.inputs())));
    let (table, glossary) = (correcting.table.clone(), correcting.glossary.clone());
    let references = References { table, glossary, registry: registry.transpose()? };
    let chosen = Root::Corrections(Some(given.session.get()?.clone())).input(chosen);
    let (effects, transcripts) = (Input::part("effects", effects, &node), (correcting.transcript, correcting.respelt));
    let inputs = (*checks, records, chosen, respeller, effects, transcripts, references);
    let corrected = scope.node(given.steps.correct, &lane.name, inputs, |inputs| {
        let (checks, records, chosen, respeller, effects, (heard, respelt), references) = inputs;
        let (lane, settings) = (checks.lane.get()?, &checks.validate.get()?.settings);
        let (respelt, known, none) = (&respelt.get()?.document, references.known(checks)?, Respeller::default());
        let with = corrections::Correcting {
            validators: &Chain::new(lane, settings, &respelt.source_id, &respelt.units, &known),
            document: &heard.get()?.document,
            settled: chosen.get()?,
            respeller: respeller.map_or(&none, Input::given),
            effects: effects.get()?,
        };
        let corrections::Corrected { records, outcomes, effects, origins } =
            corrections::correct(records.get()?.records(lane)?.clone(), with);
        Ok(Corrected { records: records.into(), outcomes, effects, origins })
    });
    Ok(Some(corrected?))
}

/// A recap's sentences fall, and hide, with the notes that they rest on. `None` if no such note is rejected or hidden.
fn follow_notes(
    scope: &Scope,
    step: Step,
    checks: &LaneChecks,
    records: &Input<Findings>,
    done: &[Final],
) -> anyhow::Result<Option<Input<Corrected>>> {
    let (lane, mut rejected, mut hidden, mut nodes) = (checks.lane.get()?, Vec::new(), Vec::new(), Vec::new());
    for source in done.iter().filter(|other| lane.is_written_from(other.lane()) && other.corrected.is_some()) {
        let (was, now) = (source.given.records.get()?.records(source.lane())?, source.records()?);
        let is_gone = |id: &&String| now.records.iter().all(|record| record.id != **id);
        rejected.extend(was.records.iter().map(|record| &record.id).filter(is_gone).cloned());
        hidden.extend(now.records.iter().filter(|record| record.hidden).map(|record| record.id.clone()));
        nodes.push(source.corrected.as_ref());
    }
    if rejected.is_empty() && hidden.is_empty() {
        return Ok(None);
    }
    let inputs = (&checks.lane, records, Input::part("notes", (rejected, hidden), &nodes));
    let followed = scope.node(step, &format!("{} notes", lane.name), inputs, |(lane, records, notes)| {
        let (rejected, hidden) = notes.get()?;
        let records = recap::follow_notes(records.get()?.records(lane.get()?)?.clone(), rejected, hidden);
        Ok(Corrected {
            records: records.into(),
            outcomes: Outcomes::new(),
            effects: Effects::default(),
            origins: Vec::new(),
        })
    });
    Ok(Some(followed?))
}

fn publish(scope: &Scope, given: &ToPublish, done: &Final) -> anyhow::Result<LaneFile> {
    let (lane, model, (records, corrected)) = (&done.given.checks.lane, done.given.model, done.inputs());
    let inputs = (&given.session, lane, model, records, corrected);
    let file =
        scope.node(given.steps.publish, &lane.get()?.name, inputs, |(session, lane, model, records, corrected)| {
            let (lane, extractor) = (lane.get()?, &model.get()?.name);
            SessionFile::bytes(session.get()?, &lane.name, extractor, final_records(lane, records, corrected)?)
        })?;
    let (node, titles) = (corrected.map(Input::get).transpose()?, &done.given.titles);
    let (outcomes, origins) = node.map(|node| (node.outcomes.clone(), node.origins.clone())).unwrap_or_default();
    let summary = FileSummary {
        origins,
        titles: titles.as_ref().map(Input::get).transpose()?.cloned().unwrap_or_default(),
        ..FileSummary::new(&model.get()?.name, done.records()?, outcomes)
    };
    let (mentions, inputs) =
        (Mentions::of(given.session.get()?, lane.get()?, done.records()?, &summary), (inputs, titles));
    Ok((file, scope.keep(summary, &inputs)?, scope.keep(mentions, &inputs)?))
}

fn final_records<'a>(
    lane: &Lane,
    records: &'a Input<Findings>,
    corrected: Option<&'a Input<Corrected>>,
) -> anyhow::Result<&'a Records> {
    corrected.map_or_else(|| records.get(), |node| Ok(&node.get()?.records))?.records(lane)
}

impl Final<'_> {
    fn lane(&self) -> &Lane {
        self.given.checks.lane.given()
    }

    fn inputs(&self) -> (&Input<Findings>, Option<&Input<Corrected>>) {
        (&self.given.records, self.corrected.as_ref())
    }

    fn records(&self) -> anyhow::Result<&Records> {
        final_records(self.lane(), &self.given.records, self.corrected.as_ref())
    }

    /// The subjects that it lists, against which the other lanes' corrections are checked.
    fn names(&self) -> anyhow::Result<Names> {
        let fields = self.records()?.records.iter().map(|record| &record.fields);
        Ok(fields.filter_map(|fields| Some(Entry::new(fields.subject()?, fields.aliases()))).collect())
    }
}

impl Mentions {
    pub fn of(session: &str, lane: &Lane, records: &Records, summary: &FileSummary) -> Self {
        let FileSummary { origins, titles, .. } = summary.clone();
        let mentions = records.records.iter().filter_map(|record| Mention::of(lane, record));
        Self { session: session.to_owned(), mentions: mentions.collect(), origins, titles }
    }
}

//! One session: read it, cut it, run its lanes, and put their files in `out/`.

use super::{
    Job, Root, Services, Transcript,
    correcting::{self, Lines, Tried},
    edits, entries,
    files::{self, LaneFile, LaneRecords, Mentions, ToPublish},
    job::SessionJob,
    lanes,
    setup::SessionSetup,
};
use crate::{
    Error,
    campaign::SessionFiles,
    engine::{Input, Refusal, Scope},
    inputs,
    publish::{LaneEntry, SessionEntry, session_path},
};
use foldhash::HashSet;
use futures::FutureExt;
use stages::{
    dnd::{
        corrections::Correction,
        lane::Records,
        reference::{Speakers, Table},
        spellings::Respeller,
        threads::link::SessionThreads,
    },
    document::Document,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, atomic::Ordering},
};
use store::{Digest, Hasher, lock};

/// A session as it now stands in `out/`.
pub struct Published {
    pub entry: SessionEntry,
    /// By lane.
    pub mentions: BTreeMap<String, Input<Mentions>>,
    /// `None` unless this run made them.
    pub threads: Option<Input<SessionThreads>>,
}

inputs! {
    struct SessionInputs {
        files: Input<SessionFiles>,
        speakers: Input<Speakers>,
        table: Input<Table>,
        corrections: Option<Input<Vec<Correction>>>,
        respeller: Option<Input<Respeller>>,
        has_model: bool,
        setup: Arc<SessionSetup>,
        /// Some of the session's lanes are left out.
        is_partial: bool,
    }
}

/// The transcript; for each lane of the setup its file, unless the lane failed; and the threads.
type SessionOutputs = (Input<Transcript>, Vec<Option<LaneFile>>, Option<Input<SessionThreads>>);

pub async fn run(scope: &Scope, job: &Job, at: usize, services: &Services) -> Published {
    let SessionJob { session, is_selected, speakers, table, work } = &job.sessions[at];
    let (id, setup) = (&session.id, &work.setup);
    let corrections = Some(job.corrections.of_session(id)).filter(|corrections| !corrections.is_empty());
    let corrections = corrections.map(|corrections| Root::Corrections(Some(id.clone())).input(corrections));
    let (mut sources, mut made, mut threads) = (None, Vec::new(), None);
    if *is_selected && let Ok(files) = session.load().map_err(|error| scope.fail(id, Refusal::from(error).into())) {
        let inputs = SessionInputs {
            files: digested(files, sources.insert(BTreeMap::new())),
            speakers: Root::Speakers(id.clone()).input(speakers.clone()),
            table: Root::Party(id.clone()).input(table.clone()),
            corrections: corrections.clone(),
            respeller: job.respeller.clone(),
            has_model: work.has_model,
            setup: setup.clone(),
            is_partial: setup.lanes.len() < work.lanes.len(),
        };
        let outputs = scope.group(id, &inputs, |scope, inputs| whole_session(scope, inputs).boxed()).boxed().await;
        if let Ok((transcript, files, of_session)) = outputs {
            // Once is enough, so only a transcript that was just read is remarked on.
            transcript.loaded().inspect(|transcript| remark_on(transcript, table, services));
            (made, threads) = (files, of_session);
        }
        services.lanes_done.fetch_add(setup.lanes.len(), Ordering::Relaxed);
    }

    let publisher = &services.publisher;
    let mut entry = publisher.session_entry(id, sources, &job.policies, &work.policies);
    entry.corrections = corrections.map(|corrections| corrections.digest());
    if let Some(respeller) = &job.respeller {
        let both = [entry.corrections, Some(respeller.digest())].map(|digest| digest.map(|it| it.to_string()));
        entry.corrections = Some(Digest::of(both.into_iter().flatten().collect::<String>().as_bytes()));
    }
    let mut mentions = BTreeMap::new();
    for lane in work.lanes.iter() {
        let tried = setup.position(&lane.name).filter(|_| *is_selected);
        let fresh = tried.and_then(|at| made.get_mut(at)?.take()).and_then(|(file, summary, mentions)| {
            let placed = publisher.place(&session_path(id, &lane.name), &file).and_then(|()| summary.get());
            let summary = placed.map_err(|error| scope.fail(id, error)).ok()?.clone();
            Some((LaneEntry::fresh(file.digest(), summary), mentions))
        });
        let kept = || {
            let (listed, bytes) = publisher.keep_lane(&entry, &lane.name, tried.is_some(), &work.policies)?;
            let records = str::from_utf8(&bytes).ok().and_then(|json| Records::read(lane, json).ok());
            let mentions = Mentions::of(id, lane, &records.unwrap_or_default(), &listed.summary);
            Some((listed, Root::Session(id.clone()).input(mentions)))
        };
        if let Some((listed, mut mentioned)) = fresh.or_else(kept) {
            mentioned.unload();
            entry.lanes.insert(lane.name.clone(), listed);
            mentions.insert(lane.name.clone(), mentioned);
        }
    }
    Published { entry, mentions, threads }
}

/// `sources` gets the digest of each file.
fn digested(files: SessionFiles, sources: &mut BTreeMap<String, Digest>) -> Input<SessionFiles> {
    sources.extend(files.digests());
    let mut digest = Hasher::default();
    digest.field(&files.id).field([u8::from(files.are_tracks)]);
    // The settings decide the order of recordings that are joined.
    files.files.iter().for_each(|(name, _)| _ = digest.field(name).field(sources[name]));
    Input::root_with_digest(&Root::Transcript(files.id.clone()).name(), digest.finish(), files)
}

async fn whole_session(scope: Scope, inputs: &SessionInputs) -> anyhow::Result<SessionOutputs> {
    let (scope, setup, table, steps) = (&scope, &*inputs.setup, &inputs.table, inputs.setup.steps);
    if inputs.is_partial {
        scope.leave_partial();
    }
    scope.describe_values(table, entries::of_table)?;
    scope.describe_values(&setup.glossary, entries::of_glossary)?;
    let mut catalogs = setup.lanes.iter().filter_map(|lane| lane.checks.catalog.as_ref());
    catalogs.try_for_each(|catalog| scope.describe_values(catalog, entries::of_catalog))?;
    let transcript = scope.node(steps.read, "", (&inputs.files, &inputs.speakers), read)?;
    scope.describe_change(&inputs.files, |_| {
        let before: Transcript = scope.output_before(steps.read, "")?;
        Some(edits::describe(&before.document.units, &transcript.get().ok()?.document.units))
    });
    let was_just_read = transcript.loaded().is_some();

    let respeller = inputs.respeller.as_ref();
    let respelt = correcting::respell(scope, steps.respell, &transcript, respeller).boxed().await?;

    // Where any lane has a model, even the built-in rules read what was heard, since their records can reach its
    // prompts.
    let text = if inputs.has_model { &transcript } else { &respelt };
    let merged = lanes::run(scope, setup, table, text).await?;
    let lanes = setup.lanes.iter().zip(merged).map(|(lane, merged)| {
        let (records, _, titles) = merged?;
        Some(LaneRecords { checks: &lane.checks, model: &lane.extractor.model, records, titles })
    });
    let (lanes, id) = (Vec::from_iter(lanes), &inputs.files.get()?.id);
    let extracted = lanes.iter().map(|lane| lane.as_ref().map(|lane| (&lane.checks.lane, &lane.records))).collect();
    let lines = Lines { heard: &transcript, respelt: &respelt, table, glossary: &setup.glossary };
    let tried = Tried { session: id, corrections: inputs.corrections.as_ref(), respeller, lines };
    let correcting = correcting::narrow(scope, &extracted, tried).boxed().await?;
    let session = Input::part("session", id.clone(), &transcript);
    let given = ToPublish { session, lanes, correcting, steps, is_partial: inputs.is_partial };
    let (files, threads) = files::run(scope, given).await?;
    let mut transcript = transcript.clone();
    if !was_just_read {
        transcript.unload();
    }
    Ok((transcript, files, threads))
}

fn read((files, speakers): (&Input<SessionFiles>, &Input<Speakers>)) -> anyhow::Result<Transcript> {
    transcript_of(files.get()?, speakers.get()?)
}

fn transcript_of(files: &SessionFiles, speakers: &Speakers) -> anyhow::Result<Transcript> {
    let reading = files.transcript(speakers).map_err(|error| Refusal::from(Error::from(error)))?;
    let document = Document { source_id: files.id.clone(), units: reading.units };
    Ok(Transcript { document: Arc::new(document), warnings: reading.warnings })
}

/// Tells the user what is odd about a transcript.
fn remark_on(Transcript { document, warnings }: &Transcript, table: &Table, services: &Services) {
    let id = &document.source_id;
    lock(&services.notices).extend(warnings.iter().map(|warning| format!("{id}: {warning}")));
    lock(&services.strangers).extend(strangers(document, table));
}

/// The labels that map to no one, each with the session's id. None if it cannot be read, which the walk reports.
pub fn strangers_in(SessionJob { session, speakers, table, .. }: &SessionJob) -> Vec<(String, String)> {
    let transcript = session.load().ok().and_then(|files| transcript_of(&files, speakers).ok());
    transcript.map(|transcript| strangers(&transcript.document, table)).unwrap_or_default()
}

fn strangers(document: &Document, table: &Table) -> Vec<(String, String)> {
    let labels: HashSet<_> = document.units.iter().filter_map(|unit| unit.speaker.as_deref()).collect();
    let strangers = table.strangers(Vec::from_iter(BTreeSet::from_iter(labels))).into_iter();
    strangers.map(|label| (label.to_owned(), document.source_id.clone())).collect()
}

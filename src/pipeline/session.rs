//! One session: read it, cut it, run its lanes side by side, and publish their files.

use super::{
    Job, Services, Transcript,
    correct::{Corrector, LaneFile},
    entries,
    extraction::Material,
    job::SessionJob,
    lane::LaneOutputs,
    pieces::Pieces,
    recipe::{Recipe, SceneChunker},
    slices::Slicer,
    steps::Steps,
};
use crate::{
    Error,
    campaign::{Chunker, SessionFiles},
    engine::{Ambient, Blocked, Bytes, Input, Refusal, Scope, inputs},
    publish::{LaneEntry, SessionEntry, session_path},
    sync::lock,
};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared, join_all},
};
use stages::{
    chunk::{Cuts, Sizes},
    dnd::{
        corrections::Correction,
        reference::{Speakers, Table},
        scene_chunker,
    },
    document::{Document, UnitId},
    names::one_line,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};
use store::{Digest, Hasher};

/// A session as it now stands in `out/`.
pub struct Published {
    pub entry: SessionEntry,
    /// By lane.
    pub files: BTreeMap<String, Input<Bytes>>,
}

inputs! {
    struct SessionInputs {
        files: Input<SessionFiles>,
        speakers: Input<Speakers>,
        table: Input<Table>,
        corrections: Option<Input<Vec<Correction>>>,
        recipe: Arc<Recipe>,
        services: Ambient<(Arc<Services>, usize)>,
        is_partial: Ambient<bool>,
        lanes_done: Ambient<AtomicUsize>,
    }
}

/// For each lane of the recipe, its file and what is in it, unless the lane failed.
type SessionOutputs = Vec<Option<LaneFile>>;

pub async fn run(scope: &Scope, job: &Job, at: usize, services: &Arc<Services>) -> Published {
    let SessionJob { session, is_selected, speakers, table, menu } = &job.sessions[at];
    let fail = |error: Error| scope.fail(&session.id, Refusal::from(error).into());
    let corrections = Some(job.corrections.of_session(&session.id)).filter(|corrections| !corrections.is_empty());
    let corrections = corrections.map(|corrections| Input::root(&format!("corrections:{}", session.id), corrections));
    let (mut sources, mut made) = (None, Vec::new());
    if *is_selected && let Ok(files) = session.load().map_err(fail) {
        let digests: BTreeMap<_, _> =
            files.files.iter().map(|(name, bytes)| (name.clone(), Digest::of(bytes))).collect();
        let mut digest = Hasher::default();
        digest.field(&files.id).field([u8::from(files.are_tracks)]);
        digests.iter().for_each(|(name, bytes)| _ = digest.field(name).field(bytes));
        let inputs = SessionInputs {
            files: Input::root_with_digest(&format!("transcript:{}", session.id), digest.finish(), files),
            speakers: Input::root(&format!("speakers:{}", session.id), speakers.clone()),
            table: Input::root(&format!("party:{}", session.id), table.clone()),
            corrections: corrections.clone(),
            recipe: menu.recipe.clone(),
            services: Ambient((services.clone(), at)),
            is_partial: Ambient(menu.recipe.lanes.len() < menu.lanes.len()),
            lanes_done: Ambient(AtomicUsize::new(0)),
        };
        made = scope
            .group(&session.id, &inputs, |scope, inputs| all_lanes(scope, inputs).boxed())
            .boxed()
            .await
            .unwrap_or_default();
        services.finish_lanes(menu.recipe.lanes.len() - inputs.lanes_done.load(Ordering::Relaxed));
        sources = Some(digests);
    }

    let publisher = &services.publisher;
    let mut entry = publisher.session_entry(&session.id, sources, &job.policies, &menu.policies);
    entry.corrections = corrections.map(|corrections| corrections.digest());
    let mut files = BTreeMap::new();
    for lane in menu.lanes.iter() {
        let path = session_path(&session.id, lane);
        let tried = menu.recipe.lanes.iter().position(|tried| tried.wiring().lane == *lane).filter(|_| *is_selected);
        let fresh = tried.and_then(|at| made.get_mut(at)?.take()).and_then(|(file, found)| {
            let placed =
                publisher.place(&path, &file).and_then(|()| Ok(LaneEntry::fresh(file.digest(), found.get()?.clone())));
            Some((placed.map_err(|error| scope.fail(&session.id, error)).ok()?, file))
        });
        let kept = || publisher.keep_lane(&entry, lane, tried.is_some(), &menu.policies);
        if let Some((listed, mut file)) = fresh.or_else(kept) {
            file.unload();
            entry.lanes.insert(lane.clone(), listed);
            files.insert(lane.clone(), file);
        }
    }
    Published { entry, files }
}

async fn all_lanes(scope: Scope, inputs: &SessionInputs) -> anyhow::Result<SessionOutputs> {
    let (scope, recipe, steps) = (&scope, &*inputs.recipe, *inputs.recipe.steps);
    if *inputs.is_partial {
        scope.leave_partial();
    }
    scope.describe_values(&inputs.table, entries::of_table)?;
    scope.describe_values(&recipe.glossary, entries::of_glossary)?;
    let mut catalogs = recipe.lanes.iter().filter_map(|lane| lane.catalog());
    catalogs.try_for_each(|catalog| scope.describe_values(catalog, entries::of_catalog))?;
    let transcript = scope.node(steps.read, "", (&inputs.files, &inputs.speakers), read)?;
    scope.describe_change(&inputs.files, |_| {
        let before: Transcript = scope.output_before(steps.read, "")?;
        Some(super::edits::describe(&before.document.units, &transcript.get().ok()?.document.units))
    });
    if transcript.is_loaded() {
        remark_on(transcript.get()?, inputs.table.get()?, &inputs.services.0.0);
    }
    let cuts = scope.node(steps.chunk, "", (&transcript, &recipe.sizes), |(transcript, sizes)| {
        Ok(Cuts::by_content(&transcript.get()?.document, sizes.get()?))
    })?;
    let (content, slicer) = (&Pieces::new(transcript, cuts), &Slicer::new(scope));
    let material = &|chunker, pieces: Pieces| {
        let glossary = slicer.glossary(steps.glossary, chunker, &pieces, &recipe.glossary)?;
        let (table, services) = (inputs.table.clone(), inputs.services.clone());
        Ok::<_, Blocked>(Material { pieces, table, glossary, registry: None, catalog: None, services })
    };
    let scenes = async move {
        let (chunker, material) =
            (recipe.scene_chunker.as_ref().ok_or(Blocked)?, material(Chunker::Content, content.clone())?);
        let inputs = (chunker, &recipe.sizes, &material, &recipe.steps);
        let cuts =
            scope.group(scene_chunker::NAME, inputs, |scope, inputs| cut_scenes(scope, inputs).boxed()).boxed().await?;
        Ok::<_, Blocked>(Pieces::new(content.transcript.clone(), cuts))
    };
    let scenes = scenes.boxed().shared();

    let mut running: Vec<Shared<BoxFuture<Result<LaneOutputs, Blocked>>>> = Vec::new();
    for lane in &recipe.lanes {
        let (wiring, scenes) = (lane.wiring(), scenes.clone());
        let source = recipe
            .lanes
            .iter()
            .zip(&running)
            .find(|(source, _)| Some(source.wiring().lane.as_str()) == wiring.grounded_by);
        let source = source.and_then(|(source, outputs)| Some((source.steps().registry?.1, outputs.clone())));
        let work = async move {
            let pieces = if wiring.chunker == Chunker::Scenes { scenes.await? } else { content.clone() };
            let mut material = material(wiring.chunker, pieces)?;
            let mut registry = None;
            if let Some((step, outputs)) = source {
                let whole = registry.insert(outputs.await?.2.ok_or(Blocked)?);
                material.registry = Some(slicer.registry(step, wiring.chunker, &material.pieces, whole)?);
            }
            if let Some((step, catalog)) = lane.steps().catalog.zip(lane.catalog()) {
                material.catalog = Some(slicer.catalog(step, wiring.chunker, &material.pieces, catalog)?);
            }
            lane.run(scope, material, registry).await
        };
        let count = |_: &_| {
            inputs.lanes_done.fetch_add(1, Ordering::Relaxed);
            inputs.services.0.0.finish_lanes(1);
        };
        running.push(work.boxed().inspect(count).boxed().shared());
    }
    let made = join_all(running).await.into_iter();
    let files = made.map(|outputs| outputs.ok().map(|(file, found, _)| (file, found))).collect();
    let Some(corrections) = &inputs.corrections else { return Ok(files) };
    Ok(Corrector { scope, recipe, corrections, transcript: &content.transcript, table: &inputs.table }.run(files))
}

fn read((files, speakers): (&Input<SessionFiles>, &Input<Speakers>)) -> anyhow::Result<Transcript> {
    let files = files.get()?;
    let mut reading = files.read().map_err(|error| Refusal::from(Error::from(error)))?;
    speakers.get()?.apply(&mut reading.units);
    // Wrapping a line, as converting a file may, must not cost a call.
    reading.units.iter_mut().filter(|unit| unit.text.contains("  ")).for_each(|unit| unit.text = one_line(&unit.text));
    let document = Document { source_id: files.id.clone(), units: reading.units };
    Ok(Transcript { document: Arc::new(document), warnings: reading.warnings })
}

/// Tells the user what is odd about a transcript, which happens only when it has just been read.
fn remark_on(Transcript { document, warnings }: &Transcript, table: &Table, services: &Services) {
    let id = &document.source_id;
    lock(&services.notices).extend(warnings.iter().map(|warning| format!("{id}: {warning}")));
    let labels: BTreeSet<_> = document.units.iter().filter_map(|unit| unit.speaker.as_deref()).collect();
    let strangers = table.strangers(Vec::from_iter(labels)).into_iter().map(|label| (label.to_owned(), id.clone()));
    lock(&services.strangers).extend(strangers);
}

async fn cut_scenes(
    scope: Scope,
    (chunker, sizes, material, steps): (&SceneChunker, &Input<Sizes>, &Material, &Ambient<Steps>),
) -> anyhow::Result<Input<Cuts>> {
    let (scope, mut starts) = (&scope, Vec::new());
    for (piece, brief) in material.briefs(&chunker.extractor)? {
        starts.push(async move {
            let response =
                material.extract(scope, steps.scene_extract, &piece.label, &chunker.extractor, &brief).await?;
            scope.node(
                steps.scene_map,
                &piece.label,
                (&chunker.mapping, &response, &piece.chunk),
                |(_, response, chunk)| Ok(scene_chunker::map(str::from_utf8(&response.get()?.0)?, chunk.get()?)?),
            )
        });
    }
    let starts: Vec<Input<Vec<UnitId>>> = join_all(starts).await.into_iter().collect::<Result<_, _>>()?;
    let inputs = (&chunker.normalize, sizes, &material.pieces.transcript, &starts);
    Ok(scope.node(steps.scene_cut, "", inputs, |(policy, sizes, transcript, starts)| {
        let starts = starts.iter().map(Input::get).collect::<anyhow::Result<Vec<_>>>()?;
        Ok(scene_chunker::cut(&transcript.get()?.document, starts, policy.get()?.settings.merge_within, sizes.get()?))
    })?)
}

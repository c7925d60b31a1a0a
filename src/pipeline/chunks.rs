//! The work that is done on each chunk: a lane's `extract`, `map` and `validate`, and the scene chunker.

use super::{
    Findings,
    extractor::Extractor,
    fingerprints::Versioned,
    material::Material,
    references::{References, names_in},
    roots::LaneGroup,
    setup::{LaneChecks, LaneSetup, SceneChunkerSetup},
    steps::LaneSteps,
};
use crate::{
    campaign::Chunker,
    engine::{Blocked, Input, Scope},
    inputs,
};
use futures::{FutureExt, future::join_all};
use stages::{
    chunk::{Chunk, Cuts, Sizes},
    dnd::{
        lane::{self, Gap, Records, validate},
        reference::Registry,
        scene_chunker,
    },
};

/// Each chunk's validated records, in the order of the chunks.
pub type Reports = Vec<Input<Findings>>;

inputs! {
    /// It lacks the lane's `normalize` policy, so that a change to that does not look at the chunks.
    struct LaneOnChunks<'a> {
        checks: &'a LaneChecks,
        chunker: &'a Input<Chunker>,
        extractor: &'a Extractor,
        mapping: &'a Input<Versioned<()>>,
        material: Material,
        registry: Option<&'a Input<Registry>>,
        steps: LaneSteps,
    }
}

/// `registry` is that of the lane that grounds this one.
pub async fn report(
    scope: &Scope,
    LaneSetup { checks, chunker, extractor, mapping, steps, .. }: &LaneSetup,
    material: Material,
    registry: Option<&Input<Registry>>,
) -> Result<Reports, Blocked> {
    let inputs = LaneOnChunks { checks, chunker, extractor, mapping, material, registry, steps: *steps };
    let name = LaneGroup::Reports.name(&checks.lane.given().name);
    scope.group(&name, inputs, |scope, inputs| each_chunk(scope, inputs).boxed()).boxed().await
}

/// The cuts between a session's scenes, and the chunks about which the replies were of no use.
pub async fn cut_scenes(
    scope: &Scope,
    setup: &SceneChunkerSetup,
    sizes: &Input<Sizes>,
    material: Material,
) -> Result<(Input<Cuts>, Reports), Blocked> {
    let inputs = (setup, sizes, material);
    scope.group(scene_chunker::NAME, inputs, |scope, inputs| find_scenes(scope, inputs).boxed()).boxed().await
}

async fn each_chunk(scope: Scope, inputs: LaneOnChunks<'_>) -> anyhow::Result<Reports> {
    let LaneOnChunks { checks, extractor, mapping, ref material, registry, steps, .. } = inputs;
    let (scope, lane, registry, mut chunks) = (&scope, &checks.lane, &names_in(registry)?, Vec::new());
    for (piece, material) in material.by_chunk(extractor)? {
        // Where none of the names that its records are about comes up, a chunk can hold none.
        if lane.get()?.is_about().is_some() && material.registry.as_ref().is_some_and(|names| names.given().is_empty())
        {
            continue;
        }
        chunks.push(async move {
            let response = match material.extract(scope, steps.extract, piece, extractor, Some(lane)).await? {
                Ok(response) => response,
                Err(refusal) => return gap(scope, &piece.chunk, refusal.message),
            };
            let inputs = (lane, mapping, &response, &piece.chunk);
            let mapped = scope.node(steps.map, &piece.label, inputs, |(lane, _, response, chunk)| {
                Ok(Findings::from(lane::map(lane.get()?, str::from_utf8(&response.get()?.0)?, chunk.get()?)?))
            })?;
            let references =
                References { table: material.table, glossary: material.glossary, registry: registry.clone() };
            let inputs = (checks, &mapped, &piece.chunk, &references);
            Ok(scope.node(
                steps.validate.ok_or(Blocked)?,
                &piece.label,
                inputs,
                |(checks, mapped, chunk, references)| {
                    let (lane, settings) = (checks.lane.get()?, &checks.validate.get()?.settings);
                    let (mapped, known) = (mapped.get()?.records(lane)?.clone(), references.known(checks)?);
                    Ok(validate::mapped(lane, settings, mapped, chunk.get()?, &known, references.registry.is_some())
                        .into())
                },
            )?)
        });
    }
    // Every chunk is tried, so that one failure does not leave paid work undone.
    join_all(chunks).await.into_iter().collect()
}

async fn find_scenes(
    scope: Scope,
    (setup, sizes, material): (&SceneChunkerSetup, &Input<Sizes>, Material),
) -> anyhow::Result<(Input<Cuts>, Reports)> {
    let (scope, steps) = (&scope, setup.steps);
    let chunks = material.by_chunk(&setup.extractor)?.into_iter().map(async |(piece, material)| {
        let response = match material.extract(scope, steps.extract, piece, &setup.extractor, None).await? {
            Ok(response) => response,
            Err(refusal) => return gap(scope, &piece.chunk, refusal.message).map(Err),
        };
        let inputs = (&setup.mapping, &response, &piece.chunk);
        Ok(Ok(scope.node(steps.map, &piece.label, inputs, |(_, response, chunk)| {
            Ok(scene_chunker::map(str::from_utf8(&response.get()?.0)?, chunk.get()?)?)
        })?))
    });
    let (mut starts, mut gaps) = (Vec::new(), Vec::new());
    for outcome in join_all(chunks.collect::<Vec<_>>()).await {
        outcome?.map_or_else(|gap| gaps.push(gap), |found| starts.push(found));
    }
    let inputs = (&setup.normalize, sizes, &material.pieces.transcript, &starts);
    let cuts = scope.node(steps.cut, "", inputs, |(policy, sizes, transcript, starts)| {
        let starts = starts.iter().map(Input::get).collect::<anyhow::Result<Vec<_>>>()?;
        Ok(scene_chunker::cut(&transcript.get()?.document, starts, policy.get()?.settings.merge_within, sizes.get()?))
    });
    Ok((cuts?, gaps))
}

/// Stands in for the records of a chunk about which the replies were of no use.
fn gap(scope: &Scope, chunk: &Input<Chunk>, message: String) -> anyhow::Result<Input<Findings>> {
    let core = chunk.get()?.core();
    let gaps = Vec::from_iter(Gap::between(core.first().zip(core.last()).map(|(a, b)| (a.id, b.id)), message));
    scope.keep(Records { gaps, ..Records::default() }.into(), chunk)
}

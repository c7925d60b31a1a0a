//! One lane in one session: extract, map and validate each chunk, then normalize and validate the whole.

use super::{
    correct::Draft,
    extraction::{Extractor, Material, or_no_names},
    policy::Tuned,
    steps::{LaneSteps, Wiring},
};
use crate::{
    campaign::Chunker,
    engine::{Ambient, Blocked, Bytes, Input, Inputs, Scope, Step, inputs},
    publish::{Found, SessionFile},
};
use futures::{
    FutureExt,
    future::{BoxFuture, join_all},
};
use stages::{
    dnd::{
        corrections::Corrected,
        lane::{
            self, Known, Lane, NormalizeSettings, Record, Records,
            validate::{self, ValidateSettings},
        },
        reference::{Registry, Table},
        spells::Catalog,
    },
    names::Names,
};
use std::collections::BTreeMap;

/// A lane whose record type its session need not know.
pub trait AnyLane: Inputs + Send + Sync {
    fn wiring(&self) -> &Wiring;
    fn steps(&self) -> &LaneSteps;
    fn catalog(&self) -> Option<&Input<Catalog>>;
    fn run<'a>(
        &'a self,
        scope: &'a Scope,
        material: Material,
        registry: Option<Input<Registry>>,
    ) -> BoxFuture<'a, Result<LaneOutputs, Blocked>>;
    fn correct(&self, scope: &Scope, step: Step, draft: &Draft) -> Result<Input<Corrected>, Blocked>;
}

pub type MakeRegistry<F> = fn(&[Record<F>]) -> Registry;

/// The lane's file, what is in it, and the registry that it gives other lanes.
pub type LaneOutputs = (Input<Bytes>, Input<Found>, Option<Input<Registry>>);

inputs! {
    pub struct TypedLane<L: Lane> {
        pub lane: Input<L>,
        pub chunker: Input<Chunker>,
        pub extractor: Extractor,
        pub catalog: Option<Input<Catalog>>,
        pub mapping: Input<Tuned<()>>,
        pub normalize: Input<Tuned<NormalizeSettings>>,
        pub validate: Input<Tuned<ValidateSettings>>,
        pub wiring: Ambient<Wiring>,
        /// With the step that publishes.
        pub steps: Ambient<(LaneSteps, Step)>,
        pub registry: Ambient<Option<MakeRegistry<L::Fields>>>,
    }
}

inputs! {
    /// What makes a [`Known`].
    struct References {
        table: Input<Table>,
        glossary: Input<Names>,
        registry: Option<Input<Names>>,
        catalog: Option<Input<Catalog>>,
    }
}

inputs! {
    /// All of a [`TypedLane`] that its chunks need, so that a change to `normalize` does not look at them.
    struct PerChunk<L: Lane> {
        lane: Input<L>,
        mapping: Input<Tuned<()>>,
        validate: Input<Tuned<ValidateSettings>>,
        registry: Option<Input<Names>>,
        catalog: Option<Input<Catalog>>,
        steps: Ambient<LaneSteps>,
    }
}

impl<L: Lane> AnyLane for TypedLane<L> {
    fn wiring(&self) -> &Wiring {
        &self.wiring
    }

    fn steps(&self) -> &LaneSteps {
        &self.steps.0.0
    }

    fn catalog(&self) -> Option<&Input<Catalog>> {
        self.catalog.as_ref()
    }

    fn run<'a>(
        &'a self,
        scope: &'a Scope,
        material: Material,
        registry: Option<Input<Registry>>,
    ) -> BoxFuture<'a, Result<LaneOutputs, Blocked>> {
        scope
            .group(&self.wiring.lane, (self, material, registry), |scope, inputs| whole_lane(scope, inputs).boxed())
            .boxed()
    }

    fn correct(&self, scope: &Scope, step: Step, draft: &Draft) -> Result<Input<Corrected>, Blocked> {
        scope.node(step, &self.wiring.lane, (&self.lane, &self.validate, draft), |(lane, policy, draft)| {
            draft.corrected(lane.get()?, &policy.get()?.settings)
        })
    }
}

async fn whole_lane<L: Lane>(
    scope: Scope,
    (this, material, registry): (&TypedLane<L>, Material, Option<Input<Registry>>),
) -> anyhow::Result<LaneOutputs> {
    let (lane, (steps, publish), pieces) = (&this.lane, *this.steps, &material.pieces);
    let registry =
        registry.map(|registry| anyhow::Ok(Input::part("registry", registry.get()?.names(), &registry))).transpose()?;
    let per_chunk = PerChunk {
        lane: lane.clone(),
        mapping: this.mapping.clone(),
        validate: this.validate.clone(),
        registry: registry.clone(),
        catalog: this.catalog.clone(),
        steps: Ambient(steps),
    };
    let chunks = scope
        .group("chunks", (&per_chunk, &this.extractor, &material), |scope, inputs| each_chunk(scope, inputs).boxed())
        .boxed()
        .await?;

    let glossary = Input::part("glossary slice", material.glossary.get()?.union(), &material.glossary);
    let references = &References { table: material.table.clone(), glossary, registry, catalog: this.catalog.clone() };
    let merged = scope.node(
        steps.normalize,
        "",
        (lane, &this.normalize, &chunks, &pieces.cuts, references),
        |(lane, policy, chunks, cuts, references)| {
            let chunks = chunks.iter().map(Input::get).collect::<anyhow::Result<Vec<_>>>()?;
            Ok(lane::normalize(
                lane.get()?,
                &policy.get()?.settings,
                chunks,
                &cuts.get()?.positions(),
                &references.known()?,
            ))
        },
    )?;
    let records = scope.node(
        steps.validate_merged,
        "",
        (lane, &this.validate, &merged, &pieces.transcript, references),
        |(lane, policy, merged, transcript, references)| {
            let (settings, document) = (&policy.get()?.settings, &transcript.get()?.document);
            Ok(validate::normalized(lane.get()?, settings, merged.get()?.clone(), document, &references.known()?)?)
        },
    )?;

    let registry = steps.registry.zip(*this.registry).map(|((step, _), make)| {
        scope.node(step, "", (&records, Ambient(make)), |(records, make)| Ok(make(&records.get()?.records)))
    });
    let session = Input::part("session", pieces.cuts.get()?.source_id().to_owned(), &pieces.cuts);
    let file = scope.node(
        publish,
        "",
        (lane, &session, &this.extractor.model, &records),
        |(lane, session, model, records)| {
            SessionFile::new(session.get()?, lane.get()?.name(), &model.get()?.0, records.get()?.clone()).to_bytes()
        },
    )?;
    let found = Found {
        extractor: this.extractor.model.get()?.0.clone(),
        records: records.get()?.records.len(),
        rejected: records.get()?.rejected.len(),
        corrections: BTreeMap::new(),
    };
    Ok((file, scope.keep(found, &records)?, registry.transpose()?))
}

async fn each_chunk<L: Lane>(
    scope: Scope,
    (this, extractor, material): (&PerChunk<L>, &Extractor, &Material),
) -> anyhow::Result<Vec<Input<Records<L::Fields>>>> {
    let (scope, lane, steps) = (&scope, &this.lane, *this.steps);
    let mut chunks = Vec::new();
    for (piece, brief) in material.briefs(extractor)? {
        if lane.get()?.needs_registry_names() && or_no_names(brief.registry.as_ref())?.is_empty() {
            continue;
        }
        chunks.push(async move {
            let response = material.extract(scope, steps.extract, &piece.label, extractor, &brief).await?;
            let mapped = scope.node(
                steps.map,
                &piece.label,
                (lane, &this.mapping, &response, &piece.chunk),
                |(lane, _, response, chunk)| {
                    Ok(lane::map(lane.get()?, str::from_utf8(&response.get()?.0)?, chunk.get()?)?)
                },
            )?;
            let references = References {
                table: brief.table,
                glossary: brief.glossary,
                registry: this.registry.clone(),
                catalog: this.catalog.clone(),
            };
            scope.node(
                steps.validate,
                &piece.label,
                (lane, &this.validate, &mapped, &piece.chunk, &references),
                |(lane, policy, mapped, chunk, references)| {
                    Ok(validate::mapped(
                        lane.get()?,
                        &policy.get()?.settings,
                        mapped.get()?.clone(),
                        chunk.get()?,
                        &references.known()?,
                    ))
                },
            )
        });
    }
    // Every chunk is tried, so that one failure does not leave paid work undone.
    Ok(join_all(chunks).await.into_iter().collect::<Result<_, _>>()?)
}

impl References {
    fn known(&self) -> anyhow::Result<Known<'_>> {
        Ok(Known {
            table: self.table.get()?,
            glossary: self.glossary.get()?,
            registry: or_no_names(self.registry.as_ref())?,
            catalog: self.catalog.as_ref().map(Input::get).transpose()?,
        })
    }
}

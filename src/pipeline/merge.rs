//! One lane's chunks, made into the session's records: `normalize`, `validate` and the registry.

use super::{
    Findings, Transcript,
    chunks::Reports,
    fingerprints::Versioned,
    references::{References, names_in},
    roots::LaneGroup,
    setup::{LaneChecks, LaneSetup},
    slices::Slices,
    steps::LaneSteps,
};
use crate::{
    engine::{Blocked, Input, Scope},
    inputs,
};
use futures::FutureExt;
use stages::{
    chunk::Cuts,
    dnd::{
        lane::{self, Merging, NormalizeSettings, reconcile::SameNames, validate},
        link::titles_used_as_names,
        reference::{Registry, Table},
    },
};

/// The lane's records, the registry that it gives other lanes and, if it lists people, the titles that are used as names.
pub type Merged = (Input<Findings>, Option<Input<Registry>>, Option<Input<Vec<String>>>);

inputs! {
    /// What the session gives a lane to merge.
    pub struct ToMerge<'a> {
        pub reports: &'a Reports,
        pub transcript: &'a Input<Transcript>,
        pub cuts: &'a Input<Cuts>,
        pub table: &'a Input<Table>,
        pub glossary: &'a Input<Slices>,
        /// That of the lane which grounds this one.
        pub registry: Option<&'a Input<Registry>>,
        /// Which of its names a model takes for one.
        pub same: Option<&'a Input<Vec<SameNames>>>,
    }
}

pub async fn run(scope: &Scope, setup: &LaneSetup, given: ToMerge<'_>) -> Result<Merged, Blocked> {
    let inputs = (&setup.checks, &setup.normalize, setup.steps, given);
    let name = LaneGroup::Merged.name(&setup.lane().name);
    scope.group(&name, inputs, |scope, inputs| std::future::ready(merge(&scope, inputs))).boxed().await
}

fn merge(
    scope: &Scope,
    (checks, policy, steps, given): (&LaneChecks, &Input<Versioned<NormalizeSettings>>, LaneSteps, ToMerge),
) -> anyhow::Result<Merged> {
    let glossary = Input::part("glossary slice", given.glossary.get()?.union(), given.glossary);
    let references = &References { table: given.table.clone(), glossary, registry: names_in(given.registry)? };

    let inputs = (&checks.lane, &checks.catalog, policy, given.reports, given.cuts, references, given.same);
    let merged =
        scope.node(steps.normalize, "", inputs, |(lane, catalog, policy, reports, cuts, references, same)| {
            let (lane, settings, positions) = (lane.get()?, &policy.get()?.settings, &cuts.get()?.positions());
            let reports =
                reports.iter().map(|report| report.get()?.records(lane)).collect::<anyhow::Result<Vec<_>>>()?;
            let known = &references.known_with(catalog.as_ref())?;
            let same = same.map(Input::get).transpose()?.map(Vec::as_slice);
            Ok(Findings::from(lane::normalize(&Merging { lane, settings, positions, known, same }, reports)))
        })?;
    let inputs = (checks, &merged, given.transcript, references);
    let records = scope.node(steps.validate_merged, "", inputs, |(checks, merged, transcript, references)| {
        let (lane, settings) = (checks.lane.get()?, &checks.validate.get()?.settings);
        let (merged, document) = (merged.get()?.records(lane)?.clone(), &transcript.get()?.document);
        Ok(Findings::from(validate::normalized(lane, settings, merged, document, &references.known(checks)?)?))
    })?;
    let registry = steps.registry.map(|step| {
        scope.node(step, "", (&checks.lane, &records), |(lane, records)| {
            Ok(lane.get()?.registry(&records.get()?.records(lane.get()?)?.records))
        })
    });
    let lane = checks.lane.get()?;
    let titles = lane.subjects().filter(|subjects| subjects.are_people).map(|_| {
        let document = || given.transcript.get().map(|it| &*it.document);
        let titles = titles_used_as_names(&records.get()?.records(lane)?.records, document)?;
        scope.keep(titles, &(&records, given.transcript))
    });
    let (registry, titles) = (registry.transpose()?, titles.transpose()?);
    Ok((records, registry, titles))
}

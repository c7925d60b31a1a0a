//! The two questions about a session that read its records and not its transcript: which names are one, and the recap.

use super::{
    Findings,
    chunks::Reports,
    extractor::{Asking, Extractor},
    roots::LaneGroup,
    setup::LaneSetup,
};
use crate::engine::{Blocked, Input, Scope, Step};
use futures::FutureExt;
use stages::{
    chunk::Cuts,
    dnd::{
        lane::{
            Gap, Lane, Records,
            reconcile::{self, SameNames},
        },
        recap::Notes,
    },
};
use std::sync::Arc;

/// A lane that a recap is written from, and its records.
pub type Source<'a> = (&'a Input<Arc<Lane>>, &'a Input<Findings>);

/// `None` if there was nothing to ask, or the replies were of no use. The lane's rules then join names by themselves.
pub async fn reconcile(
    scope: &Scope,
    setup: &LaneSetup,
    (extractor, step): (&Extractor, Step),
    reports: &Reports,
) -> Result<Option<Input<Vec<SameNames>>>, Blocked> {
    let (name, inputs) = (LaneGroup::Names.name(&setup.lane().name), (&setup.checks.lane, extractor, step, reports));
    scope.group(&name, inputs, |scope, inputs| ask_about_names(scope, inputs).boxed()).boxed().await
}

/// `sources` are uncorrected, so that no correction reaches a prompt.
pub async fn recap(
    scope: &Scope,
    setup: &LaneSetup,
    sources: Vec<Source<'_>>,
    cuts: &Input<Cuts>,
) -> Result<Reports, Blocked> {
    let lane = (&setup.checks.lane, &setup.extractor, &setup.mapping, setup.steps);
    let name = &LaneGroup::Reports.name(&setup.lane().name);
    let recap =
        scope.group(name, (lane, sources, cuts), |scope, ((lane, extractor, mapping, steps), sources, cuts)| {
            let work = async move {
                let text = notes(&sources, cuts).map(|notes| (!notes.is_empty()).then(|| notes.text()))?;
                let Some(text) = text else { return Ok(Vec::new()) };
                let asking = Asking {
                    step: steps.extract,
                    label: "",
                    place: usize::MAX,
                    render: &|prompt, schema| Ok(prompt.render_notes(schema, &text)),
                    guess: &|| "{}".to_owned(),
                };
                let reply = match extractor.ask(&scope, &sources, asking).await? {
                    Ok(reply) => reply,
                    Err(refusal) => {
                        let gaps = Vec::from_iter(Gap::between(cuts.get()?.ends(), refusal.message));
                        return Ok(vec![scope.keep(Records { gaps, ..Records::default() }.into(), cuts)?]);
                    }
                };
                let inputs = (lane, mapping, &reply, &sources, cuts);
                Ok(vec![scope.node(steps.map, "", inputs, |(lane, _, reply, sources, cuts)| {
                    Ok(Findings::from(notes(sources, cuts)?.map(lane.get()?, str::from_utf8(&reply.get()?.0)?)?))
                })?])
            };
            work.boxed()
        });
    recap.boxed().await
}

async fn ask_about_names(
    scope: Scope,
    (lane, extractor, step, reports): (&Input<Arc<Lane>>, &Extractor, Step, &Reports),
) -> anyhow::Result<Option<Input<Vec<SameNames>>>> {
    let lane = lane.get()?;
    let chunks = reports.iter().map(|report| report.get()?.records(lane)).collect::<anyhow::Result<Vec<_>>>()?;
    let Some(text) = reconcile::notes(lane, chunks) else { return Ok(None) };
    let asking = Asking {
        step,
        label: "",
        place: usize::MAX,
        render: &|prompt, schema| Ok(prompt.render_notes(schema, &text)),
        guess: &|| reconcile::empty_response(lane),
    };
    let Ok(reply) = extractor.ask(&scope, reports, asking).await? else { return Ok(None) };
    scope.keep(reconcile::read(str::from_utf8(&reply.get()?.0)?)?, &reply).map(Some)
}

fn notes<'a>(sources: &[Source<'a>], cuts: &Input<Cuts>) -> anyhow::Result<Notes<'a>> {
    let records = sources.iter().map(|&(lane, records)| records.get()?.records(lane.get()?));
    Ok(Notes::new(records.collect::<anyhow::Result<Vec<_>>>()?, &cuts.get()?.positions()))
}

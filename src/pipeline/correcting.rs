//! Which corrections bear on a session. Every correction is tried on every session, and most concern only a few, so
//! this is worked out from stored summaries, without loading a session's records.

use super::{Findings, Root, Transcript};
use crate::{
    engine::{Input, Scope, Step},
    inputs,
};
use stages::{
    dnd::{
        corrections::{Correction, NamesUsed, Respelt, Settled},
        lane::Lane,
        reference::Table,
        spellings::Respeller,
    },
    document::Document,
    names::Names,
};
use std::sync::Arc;

/// A lane and its records, or `None` if it failed.
pub type Extracted<'a> = Option<(&'a Input<Arc<Lane>>, &'a Input<Findings>)>;

/// A session, and all that is tried on it.
pub struct Tried<'a> {
    pub session: &'a str,
    pub corrections: Option<&'a Input<Vec<Correction>>>,
    pub respeller: Option<&'a Input<Respeller>>,
    pub lines: Lines<'a>,
}

inputs! {
    /// What corrected records are checked against.
    pub struct Lines<'a> {
        pub heard: &'a Input<Transcript>,
        pub respelt: &'a Input<Transcript>,
        pub table: &'a Input<Table>,
        pub glossary: &'a Input<Names>,
    }
}

inputs! {
    /// The corrections that bear on one session.
    pub struct Correcting<'a> {
        pub settled: Input<Settled>,
        /// These go with the lanes.
        pub respelt: Input<Vec<Respelt>>,
        pub lines: Lines<'a>,
    }
}

/// The transcript with its spellings. Where they change no line, that is `heard` itself and costs no node.
pub async fn respell(
    scope: &Scope,
    step: Step,
    heard: &Input<Transcript>,
    respeller: Option<&Input<Respeller>>,
) -> anyhow::Result<Input<Transcript>> {
    let Some(respeller) = respeller else { return Ok(heard.clone()) };
    let lines = scope.group("respelt lines", (heard, respeller), async |scope, inputs @ (heard, respeller)| {
        let lines = respeller.get()?.lines(&heard.get()?.document);
        (!lines.is_empty()).then(|| scope.keep(lines, &inputs)).transpose()
    });
    let Some(lines) = lines.await? else { return Ok(heard.clone()) };
    Ok(scope.node(step, "", (heard, &lines), |(heard, lines)| {
        let Transcript { document, warnings } = heard.get()?;
        Ok(Transcript { document: Arc::new(document.with_lines(lines.get()?)), warnings: warnings.clone() })
    })?)
}

/// `None` if nothing that is `tried` bears on these `lanes`.
pub async fn narrow<'a>(
    scope: &Scope,
    lanes: &Vec<Extracted<'_>>,
    Tried { session, corrections, respeller, lines }: Tried<'a>,
) -> anyhow::Result<Option<Correcting<'a>>> {
    // This is stored before there is any correction, while the records are at hand.
    let used = scope.group("names used", lanes, async |scope, lanes| {
        let mut used = NamesUsed::default();
        for (lane, records) in lanes.iter().flatten() {
            used.add(lane.get()?, records.get()?.records(lane.get()?)?);
        }
        scope.keep(used, lanes)
    });
    let used = used.await?;
    let respelt = match respeller {
        Some(respeller) => respell_records(scope, lanes, respeller).await?,
        None => Vec::from_iter(lanes.iter().map(|_| Respelt::default())),
    };
    let mut settled = Settled::default();
    if let Some(corrections) = corrections.map(Input::given) {
        // Only the correction of a session that was renamed has to be looked for in the lines.
        let is_lost = corrections.iter().any(|correction| correction.is_orphan);
        let document = if is_lost { &*lines.heard.get()?.document } else { &Document::default() };
        let none = Respeller::default();
        let all = Settled::new(corrections, respeller.map_or(&none, Input::given), lines.glossary.given(), document);
        settled = all.within_session(used.get()?, &respelt);
    }
    Ok((!settled.is_empty() || !respelt.iter().all(Respelt::is_empty)).then(|| Correcting {
        settled: Root::Corrections(Some(session.to_owned())).input(settled),
        respelt: Input::part("spellings", respelt, &lanes),
        lines,
    }))
}

async fn respell_records(
    scope: &Scope,
    lanes: &Vec<Extracted<'_>>,
    respeller: &Input<Respeller>,
) -> anyhow::Result<Vec<Respelt>> {
    let respelt = scope.group("respelt records", (lanes, respeller), async |scope, inputs @ (lanes, respeller)| {
        let of_lane = |lane: &Extracted| match lane {
            Some((lane, records)) => Ok(Respelt::of(records.get()?.records(lane.get()?)?, respeller.get()?)),
            None => Ok(Respelt::default()),
        };
        scope.keep(lanes.iter().map(of_lane).collect::<anyhow::Result<Vec<_>>>()?, &inputs)
    });
    Ok(respelt.await?.get()?.clone())
}

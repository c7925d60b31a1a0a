//! The `slice` stage: each chunk's share of the people at the table, the glossary, a registry or the catalog.

use super::pieces::Pieces;
use crate::engine::{Blocked, Input, Scope, Step};
use serde::{Deserialize, Serialize};
use stages::{
    dnd::reference::{Catalog, People, Registry, Table, glossary},
    names::{Entry, Names},
    prompt::Layout,
};
use std::collections::BTreeMap;

/// One for each chunk.
#[derive(Debug, Serialize, Deserialize)]
pub struct Slices(Vec<Names>);

/// Who appears, in a prompt's words.
#[derive(Debug, Serialize, Deserialize)]
pub struct PeopleSlices {
    pub by_chunk: Vec<String>,
    pub in_all: String,
}

type Sliced = Result<Input<Slices>, Blocked>;

pub fn of_glossary(scope: &Scope, step: Step, label: &str, pieces: &Pieces, whole: &Input<Names>) -> Sliced {
    scope.node(step, label, (pieces, whole), |(pieces, whole)| {
        let slices = pieces.get()?.iter().map(|piece| Ok(glossary::mentioned(whole.get()?, piece.excerpt.get()?)));
        slices.collect::<anyhow::Result<_>>().map(Slices)
    })
}

pub fn of_table(
    scope: &Scope,
    step: Step,
    label: &str,
    pieces: &Pieces,
    table: &Input<Table>,
) -> Result<Input<PeopleSlices>, Blocked> {
    scope.node(step, &format!("{label} people"), (pieces, table), |(pieces, table)| {
        let (mut by_chunk, mut all) = (Vec::new(), People::default());
        for piece in pieces.get()? {
            let people = People::of(piece.excerpt.get()?, table.get()?);
            by_chunk.push(people.listed());
            all.add(&people);
        }
        Ok(PeopleSlices { by_chunk, in_all: all.listed() })
    })
}

pub fn of_catalog(scope: &Scope, step: Step, pieces: &Pieces, whole: &Input<Catalog>) -> Sliced {
    scope.node(step, "", (pieces, whole), |(pieces, whole)| {
        let slices = pieces.get()?.iter().map(|piece| Ok(whole.get()?.named_in(piece.excerpt.get()?.folded())));
        slices.collect::<anyhow::Result<_>>().map(Slices)
    })
}

/// `label` tells the session's ways of cutting apart.
pub fn of_registry(scope: &Scope, step: Step, label: &str, pieces: &Pieces, whole: &Input<Registry>) -> Sliced {
    scope.node(step, label, (pieces, whole), |(pieces, whole)| {
        let (cuts, excerpts) = (pieces.cuts.get()?, pieces.get()?.iter().map(|piece| piece.excerpt.get()));
        let excerpts = excerpts.collect::<anyhow::Result<Vec<_>>>()?;
        let chunks = excerpts.into_iter().zip(cuts.spans.iter().map(|span| span.shown.clone()));
        Ok(Slices(whole.get()?.slices(&cuts.positions(), chunks)))
    })
}

impl Slices {
    /// All that any chunk has.
    pub fn union(&self) -> Names {
        let mut merged = BTreeMap::<_, Entry>::new();
        for entry in self.0.iter().flat_map(Names::entries) {
            merged
                .entry((&entry.name, &entry.note))
                .or_insert_with(|| entry.clone())
                .aliases
                .extend(entry.aliases.iter().cloned());
        }
        merged.into_values().collect()
    }

    /// The slice that each chunk's prompt gets. Where the lane's instructions come first, all share one.
    pub fn for_prompts(slices: &Input<Self>, name: &str, layout: Option<Layout>) -> anyhow::Result<Vec<Input<Names>>> {
        let all = slices.get()?;
        Ok(match layout {
            Some(Layout::LaneFirst) => vec![Input::part(name, all.union(), slices); all.0.len()],
            _ => all.0.iter().map(|names| Input::part(name, names.clone(), slices)).collect(),
        })
    }
}

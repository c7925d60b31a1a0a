//! The `slice` stage: each chunk's share of the glossary, a registry or the catalog.

use super::pieces::Pieces;
use crate::{
    campaign::Chunker,
    engine::{Blocked, Input, Inputs, Scope, Step},
};
use serde::{Deserialize, Serialize};
use stages::{
    dnd::{
        reference::{Registry, glossary},
        spells::Catalog,
    },
    names::{Entry, Names},
    prompt::Layout,
};
use std::{
    collections::{BTreeMap, HashMap},
    sync::Mutex,
};

/// One for each chunk.
#[derive(Debug, Serialize, Deserialize)]
pub struct Slices(Vec<Names>);

/// Slices a session's references, each once however many lanes ask.
pub struct Slicer<'a> {
    scope: &'a Scope,
    made: Mutex<HashMap<(Step, Chunker), Sliced>>,
}

type Sliced = Result<Input<Slices>, Blocked>;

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
    pub fn for_prompts(slices: &Input<Self>, name: &str, layout: Layout) -> anyhow::Result<Vec<Input<Names>>> {
        let all = slices.get()?;
        Ok(match layout {
            Layout::TranscriptFirst | Layout::OnePass => {
                all.0.iter().map(|names| Input::part(name, names.clone(), slices)).collect()
            }
            Layout::LaneFirst => vec![Input::part(name, all.union(), slices); all.0.len()],
        })
    }
}

impl<'a> Slicer<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        Self { scope, made: Mutex::default() }
    }

    pub fn glossary(&self, step: Step, chunker: Chunker, pieces: &Pieces, whole: &Input<Names>) -> Sliced {
        self.once(step, chunker, (pieces, whole), |(pieces, whole)| {
            let slices = pieces.get()?.iter().map(|piece| Ok(glossary::mentioned(whole.get()?, piece.excerpt.get()?)));
            slices.collect::<anyhow::Result<_>>().map(Slices)
        })
    }

    pub fn catalog(&self, step: Step, chunker: Chunker, pieces: &Pieces, whole: &Input<Catalog>) -> Sliced {
        self.once(step, chunker, (pieces, whole), |(pieces, whole)| {
            let slices = pieces.get()?.iter().map(|piece| Ok(whole.get()?.named_in(piece.excerpt.get()?.folded())));
            slices.collect::<anyhow::Result<_>>().map(Slices)
        })
    }

    pub fn registry(&self, step: Step, chunker: Chunker, pieces: &Pieces, whole: &Input<Registry>) -> Sliced {
        self.once(step, chunker, (pieces, whole), |(pieces, whole)| {
            let (cuts, excerpts) = (pieces.cuts.get()?, pieces.get()?.iter().map(|piece| piece.excerpt.get()));
            let chunks = excerpts
                .collect::<anyhow::Result<Vec<_>>>()?
                .into_iter()
                .zip(cuts.spans.iter().map(|span| span.shown.clone()));
            Ok(Slices(whole.get()?.slices(&cuts.positions(), chunks)))
        })
    }

    fn once<I: Inputs>(
        &self,
        step: Step,
        chunker: Chunker,
        inputs: I,
        slice: fn(I) -> anyhow::Result<Slices>,
    ) -> Sliced {
        let label = if chunker == Chunker::Scenes { "scenes" } else { "content" };
        let mut made = self.made.lock().expect("a node does not unwind");
        made.entry((step, chunker)).or_insert_with(|| self.scope.node(step, label, inputs, slice)).clone()
    }
}

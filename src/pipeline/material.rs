//! What a session gives an extractor to read, and the `extract` node of each chunk.

use super::{
    extractor::{Asking, Extractor, Reply},
    pieces::{Piece, Pieces},
    references::or_no_names,
    slices::{PeopleSlices, Slices},
};
use crate::{
    engine::{Blocked, Bytes, Input, Scope, Step},
    inputs,
};
use anyhow::Context;
use stages::{
    chunk::Excerpt,
    dnd::{
        lane::{Lane, respond},
        reference::{Briefing, Table},
        scene_chunker,
    },
    names::Names,
    prompt::Layout,
};
use std::sync::Arc;

inputs! {
    pub struct Material {
        pub pieces: Pieces,
        pub table: Input<Table>,
        pub glossary: Input<Slices>,
        pub registry: Option<Input<Slices>>,
        pub catalog: Option<Input<Slices>>,
        /// `None` for the built-in rules.
        pub people: Option<Input<PeopleSlices>>,
    }
}

inputs! {
    /// One chunk's share of the [`Material`].
    pub struct ChunkMaterial {
        excerpt: Input<Excerpt>,
        pub table: Input<Table>,
        pub glossary: Input<Names>,
        pub registry: Option<Input<Names>>,
        catalog: Option<Input<Names>>,
        people: Option<Input<String>>,
    }
}

impl Material {
    pub fn by_chunk(&self, extractor: &Extractor) -> anyhow::Result<Vec<(&Piece, ChunkMaterial)>> {
        let layout = extractor.layout();
        let sliced = |slices: Option<&Input<Slices>>, name| {
            slices.map(|slices| Slices::for_prompts(slices, name, layout)).transpose()
        };
        let glossary = Slices::for_prompts(&self.glossary, "glossary slice", layout)?;
        let (registry, catalog) =
            (sliced(self.registry.as_ref(), "registry slice")?, sliced(self.catalog.as_ref(), "catalog slice")?);
        let people = self.people.as_ref().map(|slices| anyhow::Ok((slices, slices.get()?))).transpose()?;
        let chunks = self.pieces.get()?.iter().zip(glossary).map(|(piece, glossary)| {
            let [registry, catalog] = [&registry, &catalog].map(|all| Some(all.as_ref()?[piece.place].clone()));
            let people = people.map(|(slices, PeopleSlices { by_chunk, in_all })| {
                let own = if layout == Some(Layout::LaneFirst) { in_all } else { &by_chunk[piece.place] };
                Input::part("people", own.clone(), slices)
            });
            let (excerpt, table) = (piece.excerpt.clone(), self.table.clone());
            (piece, ChunkMaterial { excerpt, table, glossary, registry, catalog, people })
        });
        Ok(chunks.collect())
    }
}

impl ChunkMaterial {
    /// The response of a model or of the built-in rules, for `lane` or with none for the scene chunker.
    pub async fn extract(
        &self,
        scope: &Scope,
        step: Step,
        piece: &Piece,
        extractor: &Extractor,
        lane: Option<&Input<Arc<Lane>>>,
    ) -> Result<Reply, Blocked> {
        if extractor.prompt.is_none() {
            let response = scope.node(step, &piece.label, (extractor, self, lane), |(_, material, lane)| {
                Ok(Bytes(material.by_rules(lane)?.into_bytes()))
            });
            return response.map(Ok);
        }
        let asking = Asking {
            step,
            label: &piece.label,
            place: piece.place,
            render: &|prompt, schema| {
                let people = self.people.as_ref().context("the chunk was cut for the built-in rules")?;
                Ok(self.briefing()?.request(piece.script(self.table.get()?), people.get()?, prompt, schema))
            },
            guess: &|| {
                self.by_rules(lane)
                    .unwrap_or_else(|_| respond::<()>(lane.map_or("", |it| &it.given().response_key), &[]))
            },
        };
        extractor.ask(scope, self, asking).await
    }

    fn by_rules(&self, lane: Option<&Input<Arc<Lane>>>) -> anyhow::Result<String> {
        let briefing = self.briefing()?;
        let Some(lane) = lane.map(Input::given) else { return Ok(scene_chunker::builtin(&briefing)) };
        Ok(lane.builtin.as_ref().with_context(|| format!("{} needs a model", lane.name))?(&briefing))
    }

    fn briefing(&self) -> anyhow::Result<Briefing<'_>> {
        Ok(Briefing {
            excerpt: self.excerpt.get()?,
            table: self.table.get()?,
            glossary: self.glossary.get()?,
            registry: or_no_names(self.registry.as_ref())?,
            catalog: or_no_names(self.catalog.as_ref())?,
        })
    }
}

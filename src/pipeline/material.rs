//! What a session gives an extractor to read, and the `extract` node of each chunk.

use super::{
    extractor::{Asking, Extractor, Reply},
    pieces::{Piece, Pieces, SharedOutline},
    references::or_no_names,
    slices::Slices,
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
        reference::{Briefing, People, Table},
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
    }
}

inputs! {
    /// One chunk's share of the [`Material`].
    pub struct ChunkMaterial {
        excerpt: Input<Excerpt>,
        outline: SharedOutline,
        pub table: Input<Table>,
        pub glossary: Input<Names>,
        pub registry: Option<Input<Names>>,
        catalog: Option<Input<Names>>,
        /// Those of the whole session, where the layout shares them between its chunks.
        people: Option<Input<People>>,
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
        let people = (layout == Some(Layout::LaneFirst)).then(|| {
            let (table, mut people) = (self.table.get()?, People::default());
            self.pieces.get()?.iter().for_each(|piece| people.add(&piece.script(table).people));
            anyhow::Ok(Input::part("people", people, &(&self.pieces, &self.table)))
        });
        let people = people.transpose()?;
        let chunks = self.pieces.get()?.iter().zip(glossary).map(|(piece, glossary)| {
            let own = |slices: &Option<Vec<Input<Names>>>| slices.as_ref().map(|slices| slices[piece.place].clone());
            let (excerpt, table) = (piece.excerpt.clone(), self.table.clone());
            (
                piece,
                ChunkMaterial {
                    excerpt,
                    outline: piece.outline.clone(),
                    table,
                    glossary,
                    registry: own(&registry),
                    catalog: own(&catalog),
                    people: people.clone(),
                },
            )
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
                let script = piece.script(self.table.get()?);
                let people = self.people.as_ref().map_or(&script.people, Input::given);
                Ok(self.briefing()?.request(script, people, prompt, schema))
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
            outline: &self.outline.0,
        })
    }
}

//! A session's chunks as inputs of their own, so that a chunk's nodes depend on that chunk alone.

use super::Transcript;
use crate::engine::{Input, InputList, Inputs};
use stages::{
    chunk::{Chunk, Cuts, Excerpt},
    dnd::reference::{Outline, Table, script},
};
use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};
use store::Digest;

/// A transcript and its cuts. The chunks are made only if some group has to look at them.
#[derive(Clone)]
pub struct Pieces {
    pub transcript: Input<Transcript>,
    pub cuts: Input<Cuts>,
    made: Arc<OnceLock<Vec<Piece>>>,
}

pub struct Piece {
    /// Counts the session's chunks from 0.
    pub place: usize,
    /// From the text that the chunk begins with, which stays when lines are inserted elsewhere, so
    /// that a chunk's predecessor is the one that began at the same line.
    pub label: String,
    pub excerpt: Input<Excerpt>,
    pub chunk: Input<Chunk>,
    pub outline: SharedOutline,
    script: OnceLock<String>,
}

/// What the built-in rules have worked out from a chunk's excerpt and table. Those are inputs already, so it adds
/// nothing to a key.
#[derive(Clone, Default)]
pub struct SharedOutline(pub Arc<Outline>);

impl Inputs for SharedOutline {
    fn add_to<'a>(&'a self, _: &mut InputList<'a>) {}
}

impl Piece {
    /// It is made once for all lanes. Pieces belong to one session, so `table` is always the same.
    pub fn script(&self, table: &Table) -> &str {
        self.script.get_or_init(|| script(self.excerpt.given(), table))
    }
}

impl Pieces {
    pub fn new(transcript: Input<Transcript>, cuts: Input<Cuts>) -> Self {
        Self { transcript, cuts, made: Arc::default() }
    }

    /// The same transcript, cut elsewhere.
    pub fn cut_at(&self, cuts: Input<Cuts>) -> Self {
        Self::new(self.transcript.clone(), cuts)
    }

    pub fn get(&self) -> anyhow::Result<&[Piece]> {
        if let Some(made) = self.made.get() {
            return Ok(made);
        }
        let (document, mut seen) = (&self.transcript.get()?.document, HashMap::new());
        let made = self.cuts.get()?.spans.iter().enumerate().map(|(place, span)| {
            let opening = Digest::of(document.units[span.core.start].text.as_bytes());
            let ordinal: &mut usize = seen.entry(opening).and_modify(|ordinal| *ordinal += 1).or_default();
            let chunk = Chunk::new(document.clone(), span.clone());
            let excerpt = chunk.excerpt();
            let shown = Digest(excerpt.digest());
            // The chunk's digest builds on the excerpt's, so that the campaign's words are hashed only once.
            let digest = Digest::of(&postcard::to_stdvec(&(shown, chunk.beyond_excerpt()))?);
            Ok(Piece {
                place,
                outline: SharedOutline::default(),
                script: OnceLock::new(),
                label: format!("{opening:.8}-{ordinal}"),
                excerpt: Input::part_with_digest("excerpt", shown, excerpt, self),
                chunk: Input::part_with_digest("chunk", digest, chunk, self),
            })
        });
        let made = made.collect::<anyhow::Result<_>>()?;
        Ok(self.made.get_or_init(|| made))
    }
}

impl Inputs for Pieces {
    fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
        self.transcript.add_to(list);
        self.cuts.add_to(list);
    }
}

//! The scene chunker: asks of each content chunk where scenes begin, then cuts the session there.

mod builtin;

use super::{
    lane::{respond, schema, whole_number},
    reference::Briefing,
};
use crate::{
    chunk::{Chunk, Cuts, Sizes, lines},
    document::{Document, UnitId},
    prompt::Schema,
};
use serde::Deserialize;
use std::collections::HashMap;

pub const NAME: &str = "scene_chunker";

/// Two chunks may put the scene at their common edge this many lines apart.
const EDGE_LINES: i64 = 3;

pub fn response_schema() -> Schema {
    Schema::new(NAME, schema::object([("scene_starts", schema::list(schema::of_type("integer")))]))
}

/// The response that the built-in rules give.
pub fn builtin(briefing: &Briefing) -> String {
    respond("scene_starts", &builtin::find(briefing))
}

/// The units at which a response starts scenes. The chunk's context is its neighbours' to judge,
/// since they see more around it.
pub fn map(response: &str, chunk: &Chunk) -> serde_json::Result<Vec<UnitId>> {
    #[derive(Deserialize)]
    struct Response {
        scene_starts: Vec<Line>,
    }
    #[derive(Deserialize)]
    struct Line(#[serde(deserialize_with = "whole_number")] Option<i64>);

    let core = chunk.core_lines();
    let lines = serde_json::from_str::<Response>(response)?.scene_starts.into_iter().filter_map(|line| line.0);
    let own = lines.filter(|line| (core.start - EDGE_LINES..core.end + EDGE_LINES).contains(line));
    Ok(own.map(|line| chunk.reference(line, line).start_unit_id).filter(|&id| id >= 0).collect())
}

/// Cuts at the starts that each chunk gave. A start within `merge_within` units of the one before
/// it is the same start, as is one that a neighbouring chunk put a few lines away.
pub fn cut<'a>(
    document: &Document,
    starts: impl IntoIterator<Item = &'a Vec<UnitId>>,
    merge_within: usize,
    sizes: &Sizes,
) -> Cuts {
    let mut chunks_of: HashMap<UnitId, Vec<usize>> = HashMap::new();
    for (chunk, ids) in starts.into_iter().enumerate() {
        ids.iter().for_each(|&id| chunks_of.entry(id).or_default().push(chunk));
    }
    let lines = lines::group(&document.units, 0..document.units.len());
    let units = lines.into_iter().zip(0..).flat_map(|(units, line)| units.map(move |at| (at, line)));
    let (mut kept, mut last) = (Vec::new(), None::<(usize, i64, &Vec<usize>)>);
    for (at, line) in units {
        let id = document.units[at].id;
        let Some(chunks) = chunks_of.get(&id) else { continue };
        let is_new = last.is_none_or(|(last_at, last_line, last_chunks)| {
            let one_chunk_gave_both = chunks.iter().any(|chunk| last_chunks.contains(chunk));
            at - last_at > merge_within && (one_chunk_gave_both || line - last_line > 2 * EDGE_LINES)
        });
        if is_new {
            kept.push(id);
            last = Some((at, line, chunks));
        }
    }
    Cuts::by_scenes(document, &kept, sizes)
}

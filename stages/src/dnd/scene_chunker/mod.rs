//! The scene chunker: asks of each content chunk where scenes begin, then cuts the session there.

mod builtin;

use super::{
    lane::{respond, whole_number},
    reference::Briefing,
};
use crate::{
    chunk::{Chunk, Cuts, Sizes},
    document::{Document, UnitId},
};
use serde::Deserialize;
use std::collections::HashMap;

pub const NAME: &str = "scene_chunker";

/// Two chunks may put the scene at their common edge this many lines apart.
const EDGE_LINES: i64 = 3;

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
/// it is the same start, as is one that a neighbouring chunk put a line or two away.
pub fn cut<'a>(
    document: &Document,
    starts: impl IntoIterator<Item = &'a Vec<UnitId>>,
    merge_within: usize,
    sizes: &Sizes,
) -> Cuts {
    let chunk_of: HashMap<_, _> =
        starts.into_iter().enumerate().flat_map(|(chunk, ids)| ids.iter().map(move |&id| (id, chunk))).collect();
    let (mut kept, mut last) = (Vec::new(), None);
    for (at, unit) in document.units.iter().enumerate() {
        let Some(&chunk) = chunk_of.get(&unit.id) else { continue };
        let is_new = last.is_none_or(|(last_at, last_chunk)| {
            at - last_at > merge_within.max(if chunk == last_chunk { 0 } else { 2 * EDGE_LINES as usize })
        });
        if is_new {
            kept.push(unit.id);
            last = Some((at, chunk));
        }
    }
    Cuts::by_scenes(document, &kept, sizes)
}

//! Scenes in one pass: each chunk's reply lists its stretches, and those are joined across the chunks' edges.

use super::Scene;
use crate::{
    chunk::Chunk,
    dnd::lane::{Fields, Lane, Merging, Record, Records, Reported, schema},
};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

/// These two mark a chunk's first stretch from `map` until `join`: it goes on from the chunk before, or begins here.
const GOES_ON: &str = "goes_on";
const BEGINS: &str = "begins";
/// Two chunks may put the scene at their common edge this many units apart.
const EDGE_UNITS: usize = 6;
/// The summary of a smaller part is mostly about the context lines, which its neighbour tells too.
const SHORTEST_TOLD: usize = 12;

#[derive(Deserialize)]
pub(super) struct Response<'a> {
    #[serde(borrow)]
    pub scenes: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Start {
    start: i64,
    continues: bool,
}

pub(super) fn response_schema(lane: &Lane) -> Value {
    let own = [("start", schema::of_type("integer")), ("continues", schema::of_type("boolean"))];
    schema::object([("scenes", schema::list(schema::object(own.into_iter().chain(schema::properties(&lane.fields)))))])
}

/// Each stretch is cut down to the chunk's core, since its neighbours see more around the context.
pub(super) fn map(lane: &Lane, stretches: Vec<&RawValue>, chunk: &Chunk) -> serde_json::Result<Records> {
    let read =
        stretches.into_iter().map(|it| Ok((serde_json::from_str::<Start>(it.get())?, lane.read_fields(it.get())?)));
    let (mut stretches, core) = (read.collect::<serde_json::Result<Vec<_>>>()?, chunk.core_lines());
    stretches.sort_by_key(|(start, _)| start.start);
    let ends: Vec<_> = stretches.iter().skip(1).map(|(next, _)| next.start.min(core.end)).chain([core.end]).collect();
    let (mut scenes, mut first) = (Records::default(), core.start);
    for ((Start { start, continues }, fields), end) in stretches.into_iter().zip(ends) {
        if end > first {
            let mut scene = Record::new(fields, vec![chunk.reference(first, end - 1)]);
            if first == core.start {
                scene.warn(if continues || start < core.start { GOES_ON } else { BEGINS }, "it opens its chunk");
            }
            scenes.records.push(scene);
            first = end;
        }
    }
    Ok(scenes)
}

/// Scenes never overlap, so only parts that meet at a chunk's edge can be one.
pub(super) fn join(merging: &Merging, reports: Vec<Reported>) -> Vec<Record<Fields>> {
    let parts: Vec<_> = reports.into_iter().filter_map(|report| Part::new(report, merging)).collect();
    let mut scenes: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        match scenes.last_mut().filter(|scene| part.carries_on(scene)) {
            Some(scene) => scene.push(part),
            None => scenes.push(vec![part]),
        }
    }
    scenes.iter().filter_map(|parts| one_scene(parts)).collect()
}

struct Part {
    record: Record<Fields>,
    scene: Scene,
    reply: usize,
    first: usize,
    units: usize,
    /// It is the first stretch of its chunk. In a staged layout no scene is, since each has a reply of its own.
    opens_chunk: bool,
    goes_on: bool,
}

impl Part {
    fn new(Reported { reply, mut record }: Reported, merging: &Merging) -> Option<Self> {
        let mark = record.warnings.extract_if(.., |warning| [GOES_ON, BEGINS].contains(&&*warning.code)).last();
        let (opens_chunk, goes_on) = (mark.is_some(), mark.is_some_and(|mark| mark.code == GOES_ON));
        let (first, last) = merging.positions.spans(&record.source_refs).next()?.into_inner();
        Some(Self {
            scene: record.fields.get().cloned()?,
            record,
            reply,
            first,
            units: last + 1 - first,
            opens_chunk,
            goes_on,
        })
    }

    fn carries_on(&self, scene: &[Self]) -> bool {
        let Some(before) = scene.last().filter(|it| it.reply != self.reply && it.first + it.units == self.first) else {
            return false;
        };
        let is_alike = longest(scene).is_some_and(|longest| longest.scene.kind == self.scene.kind);
        // The earlier chunk may have opened a scene in its last lines, which this one opens a little later.
        let is_same_start = self.opens_chunk && scene.len() == 1 && before.units <= EDGE_UNITS && is_alike;
        is_same_start || (self.goes_on && (is_alike || self.units <= EDGE_UNITS))
    }
}

fn longest(parts: &[Part]) -> Option<&Part> {
    parts.iter().rev().max_by_key(|part| part.units)
}

/// It has the kind and title of its longest part, and the summaries of all in turn.
fn one_scene(parts: &[Part]) -> Option<Record<Fields>> {
    let (main, mut reference) = (longest(parts)?, parts.first()?.record.source_refs.first()?.clone());
    reference.end_unit_id = parts.last()?.record.source_refs.first()?.end_unit_id;
    let told = parts.iter().filter(|part| part.units >= SHORTEST_TOLD.min(main.units));
    let mut summaries: Vec<_> = told.map(|part| part.scene.summary.as_str()).collect();
    summaries.dedup();
    let fields = Fields::new(Scene { summary: summaries.join(" "), ..main.scene.clone() });
    Some(Record { fields, source_refs: vec![reference], ..main.record.clone() })
}

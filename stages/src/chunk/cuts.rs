//! The two chunkers: by content, and by scene.

use super::lines;
use crate::{
    document::{Document, Unit, UnitId},
    evidence::Positions,
};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, ops::Range};

/// Where a document is cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cuts {
    /// Their cores cover the document, in order, with no gap or overlap.
    pub spans: Vec<Span>,
    source_id: String,
    ids: Vec<UnitId>,
}

/// One chunk, as positions of units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub core: Range<usize>,
    /// The core and its context.
    pub shown: Range<usize>,
}

/// The chunkers' settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sizes {
    /// The largest core of a chunk, and the largest part of a scene.
    pub max_bytes: usize,
    /// The smallest core; a quarter of the largest unless given.
    pub min_bytes: Option<usize>,
    /// Lines of context on each side of a content chunk.
    pub context_lines: usize,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { max_bytes: 20_000, min_bytes: None, context_lines: 12 }
    }
}

/// "Yeah." recurs too often for its hash to mark a place.
const SHORTEST_MARKER: usize = 40;
/// Context goes on until its lines average this size, or a dozen scraps of crosstalk would be all of it.
const CONTEXT_LINE_BYTES: usize = 40;

impl Cuts {
    /// Cuts where a line's hash is the lowest within the allowed sizes, so that an edit moves few cuts.
    pub fn by_content(document: &Document, sizes: &Sizes) -> Self {
        let lines = Lines::of(&document.units, 0..document.units.len());
        let spans = lines.split(sizes).into_iter().map(|core| {
            let before = lines.context((0..core.start).rev(), sizes);
            let after = lines.context(core.end..lines.ranges.len(), sizes);
            Span { shown: lines.units(core.start - before..core.end + after), core: lines.units(core) }
        });
        Self::new(document, spans.collect())
    }

    /// One chunk that is the whole document.
    pub fn none(document: &Document) -> Self {
        let all = Some(0..document.units.len()).filter(|all| !all.is_empty());
        Self::new(document, Vec::from_iter(all.map(|all| Span { core: all.clone(), shown: all })))
    }

    /// Cuts before each unit of `starts`, and by content within a scene that is too long.
    pub fn by_scenes(document: &Document, starts: &[UnitId], sizes: &Sizes) -> Self {
        let (units, starts) = (&document.units, starts.iter().collect::<HashSet<_>>());
        let mut edges: Vec<_> = (0..units.len()).filter(|&at| at == 0 || starts.contains(&units[at].id)).collect();
        edges.push(units.len());
        let parts = edges.windows(2).flat_map(|scene| {
            let lines = Lines::of(units, scene[0]..scene[1]);
            lines.split(sizes).into_iter().map(move |part| lines.units(part))
        });
        Self::new(document, parts.map(|core| Span { shown: core.clone(), core }).collect())
    }

    pub fn source_id(&self) -> &str {
        &self.source_id
    }

    /// The ids of the document's first and last unit.
    pub fn ends(&self) -> Option<(UnitId, UnitId)> {
        self.ids.first().copied().zip(self.ids.last().copied())
    }

    /// The order of the document's units, for stages that need nothing else of it.
    pub fn positions(&self) -> Positions {
        Positions::new(&self.source_id, self.ids.iter().copied())
    }

    fn new(document: &Document, spans: Vec<Span>) -> Self {
        Self { spans, source_id: document.source_id.clone(), ids: document.units.iter().map(|unit| unit.id).collect() }
    }
}

struct Lines<'a> {
    all_units: &'a [Unit],
    ranges: Vec<Range<usize>>,
    /// The bytes before each line, and then the total.
    offsets: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn of(all_units: &'a [Unit], range: Range<usize>) -> Self {
        let ranges = lines::group(all_units, range);
        let mut offsets = vec![0];
        for line in &ranges {
            offsets.push(offsets[offsets.len() - 1] + lines::bytes(&all_units[line.clone()]));
        }
        Self { all_units, ranges, offsets }
    }

    fn split(&self, sizes: &Sizes) -> Vec<Range<usize>> {
        let (count, min_bytes) = (self.ranges.len(), sizes.min_bytes.unwrap_or(sizes.max_bytes / 4));
        let (mut parts, mut start) = (Vec::new(), 0);
        while start < count {
            let fits =
                self.offsets.partition_point(|&offset| offset - self.offsets[start].min(offset) <= sizes.max_bytes);
            let last = (fits - 1).max(start + 1);
            let end = if last == count {
                count
            } else {
                let allowed = (start + 1..=last).filter(|&at| self.bytes(start..at) >= min_bytes);
                // Leave the last part no smaller than the others, where that is possible.
                let drawbacks = |at| (self.bytes(at..count) < min_bytes, self.bytes(at..at + 1) < SHORTEST_MARKER);
                let fewest = allowed.clone().map(drawbacks).min();
                let best = allowed.filter(|&at| Some(drawbacks(at)) == fewest);
                best.min_by_key(|&at| lines::lot(&self.all_units[self.ranges[at].clone()])).unwrap_or(last)
            };
            parts.push(start..end);
            start = end;
        }
        parts
    }

    /// How many of the `outward` lines to show. Monologues count for more, so that a prompt stays bounded.
    fn context(&self, outward: impl Iterator<Item = usize>, sizes: &Sizes) -> usize {
        let (mut bytes, wanted_bytes) = (0, sizes.context_lines.saturating_mul(CONTEXT_LINE_BYTES));
        let fitting = outward.enumerate().take_while(|&(taken, line)| {
            let wanted = taken < sizes.context_lines || bytes < wanted_bytes;
            bytes += self.bytes(line..line + 1);
            wanted && bytes <= sizes.max_bytes / 4
        });
        fitting.count()
    }

    fn bytes(&self, lines: Range<usize>) -> usize {
        self.offsets[lines.end] - self.offsets[lines.start]
    }

    fn units(&self, lines: Range<usize>) -> Range<usize> {
        self.ranges[lines.start].start..self.ranges[lines.end - 1].end
    }
}

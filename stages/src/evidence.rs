//! References into a document: their order, their validity and the text that they cite.

use crate::{
    document::{Unit, UnitId},
    names::Folded,
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};

/// A run of units, both ends included.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "source_ref")]
pub struct SourceRef {
    pub source_id: String,
    pub start_unit_id: UnitId,
    pub end_unit_id: UnitId,
}

/// Where each unit of one source stands. The default knows no source, and so orders ids by value.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    source_id: String,
    /// The ids of the first units, as long as they count up by one. Most documents need no more.
    counting: Range<UnitId>,
    others: HashMap<UnitId, usize>,
}

/// Why a reference is invalid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Invalid {
    #[error("cites the source `{0}`")]
    OtherSource(String),
    #[error("cites a line before the first of its excerpt")]
    BeforeExcerpt,
    #[error("cites line {}, which its excerpt does not have", .0.unsigned_abs() - 1)]
    OutsideExcerpt(UnitId),
    #[error("cites unit {0}, which does not exist")]
    UnknownUnit(UnitId),
    #[error("starts at unit {0}, after its end at unit {1}")]
    Reversed(UnitId, UnitId),
}

/// What [`Positions::canonicalize`] had to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repairs {
    pub reordered: bool,
    pub duplicates: usize,
}

/// The units that a record cites, once each and in document order.
#[derive(Debug)]
pub struct Cited<'a> {
    pub units: Vec<&'a Unit>,
}

/// The id that stands for a line number outside an excerpt. It is negative, so it is no unit's.
pub fn outside_excerpt(line: i64) -> UnitId {
    -1 - line.max(0)
}

impl Positions {
    pub fn new(source_id: &str, ids: impl IntoIterator<Item = UnitId>) -> Self {
        let mut ids = ids.into_iter().zip(0..).peekable();
        let mut counting = ids.peek().map_or(0..0, |&(first, _)| first..first);
        while ids.next_if(|&(id, _)| id == counting.end && id < UnitId::MAX).is_some() {
            counting.end += 1;
        }
        Self { source_id: source_id.to_owned(), counting, others: ids.collect() }
    }

    pub fn of_units(source_id: &str, units: &[Unit]) -> Self {
        Self::new(source_id, units.iter().map(|unit| unit.id))
    }

    /// The positions that `reference` covers, or all that is wrong with it.
    pub fn span(&self, reference: &SourceRef) -> Result<RangeInclusive<usize>, Vec<Invalid>> {
        let &SourceRef { ref source_id, start_unit_id, end_unit_id } = reference;
        if *source_id != self.source_id {
            return Err(vec![Invalid::OtherSource(source_id.clone())]);
        }
        match (self.of(start_unit_id), self.of(end_unit_id)) {
            (Some(start), Some(end)) if start <= end => Ok(start..=end),
            (Some(_), Some(_)) => Err(vec![Invalid::Reversed(start_unit_id, end_unit_id)]),
            _ => {
                let missing = [start_unit_id, end_unit_id].into_iter().filter(|&id| self.of(id).is_none());
                let mut problems: Vec<_> = missing
                    .map(|id| match id {
                        0.. => Invalid::UnknownUnit(id),
                        -1 => Invalid::BeforeExcerpt,
                        _ => Invalid::OutsideExcerpt(id),
                    })
                    .collect();
                problems.dedup();
                Err(problems)
            }
        }
    }

    /// The positions that the valid references cover.
    pub fn spans<'a>(&'a self, references: &'a [SourceRef]) -> impl Iterator<Item = RangeInclusive<usize>> + 'a {
        references.iter().filter_map(|reference| self.span(reference).ok())
    }

    /// Sorts by source, start and end; known ids by position, before unknown ones, which go by value.
    pub fn rank<'a>(&self, reference: &'a SourceRef) -> impl Ord + use<'a> {
        let place = |id| self.of(id).filter(|_| reference.source_id == self.source_id).ok_or(id);
        (reference.source_id.as_str(), place(reference.start_unit_id), place(reference.end_unit_id))
    }

    /// Sorts, and removes exact duplicates. Invalid references stay, for the validators to see.
    pub fn canonicalize(&self, references: &mut Vec<SourceRef>) -> Repairs {
        let (reordered, before) = (!references.is_sorted_by(|a, b| self.rank(a) <= self.rank(b)), references.len());
        references.sort_by(|a, b| self.rank(a).cmp(&self.rank(b)));
        references.dedup();
        Repairs { reordered, duplicates: before - references.len() }
    }

    /// The smallest position at which a valid reference starts.
    pub fn earliest(&self, references: &[SourceRef]) -> Option<usize> {
        self.spans(references).map(|span| *span.start()).min()
    }

    /// What `references` cite among `units`, the units that these positions were made from.
    pub fn cited<'a>(&self, units: &'a [Unit], references: &[SourceRef]) -> Result<Cited<'a>, Vec<Invalid>> {
        let (mut spans, mut problems) = (Vec::new(), Vec::new());
        for reference in references {
            match self.span(reference) {
                Ok(span) => spans.push(span),
                Err(found) => problems.extend(found),
            }
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        spans.sort_by_key(|span| *span.start());
        let (mut cited, mut next) = (Vec::new(), 0);
        for span in spans {
            cited.extend(units.get(next.max(*span.start())..=*span.end()).unwrap_or_default());
            next = next.max(span.end() + 1);
        }
        Ok(Cited { units: cited })
    }

    fn of(&self, id: UnitId) -> Option<usize> {
        if self.counting.contains(&id) {
            Some((id - self.counting.start) as usize)
        } else {
            self.others.get(&id).copied()
        }
    }
}

impl Cited<'_> {
    pub fn text(&self) -> String {
        self.units.iter().map(|unit| unit.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// As one passage, since a caption may end in the middle of a name.
    pub fn folded(&self) -> Folded {
        Folded::new(&self.text())
    }

    pub fn speakers(&self) -> impl Iterator<Item = &str> {
        self.units.iter().filter_map(|unit| unit.speaker.as_deref())
    }
}

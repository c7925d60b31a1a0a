//! The `normalize` stage: one session's records, canonical, merged and in order.

use super::{Fields, Known, Lane, Record, Records, Renamer, Role, reconcile::SameNames};
use crate::evidence::Positions;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NormalizeSettings {
    /// The same event reported again within this many units is one event. At 0, evidence must overlap.
    pub merge_within: usize,
    /// Whether a misspelt name resolves to the only known name that it is close to.
    pub near_misses: bool,
}

impl Default for NormalizeSettings {
    fn default() -> Self {
        Self { merge_within: 0, near_misses: true }
    }
}

/// A record, and which chunk's reply it came from.
#[derive(Clone, Debug)]
pub struct Reported {
    pub reply: usize,
    pub record: Record<Fields>,
}

/// All that merging a session's reports may look at.
#[derive(Clone, Copy)]
pub struct Merging<'a> {
    pub lane: &'a Lane,
    pub settings: &'a NormalizeSettings,
    pub positions: &'a Positions,
    pub known: &'a Known<'a>,
    /// Which names a model takes for one, if one was asked.
    pub same: Option<&'a [SameNames]>,
}

/// `chunks` are each chunk's validated records, in the order of the chunks.
pub fn normalize<'a>(merging: &Merging, chunks: impl IntoIterator<Item = &'a Records>) -> Records {
    let Merging { lane, settings, positions, known, .. } = *merging;
    let (mut reports, mut rejected, mut gaps, mut title) = (Vec::new(), Vec::new(), Vec::new(), None);
    for (reply, checked) in chunks.into_iter().enumerate() {
        reports.extend(checked.records.iter().map(|record| Reported {
            reply,
            record: canonical(lane, record.clone(), Renamer::new(*known, settings.near_misses), positions),
        }));
        rejected.extend(checked.rejected.iter().cloned());
        title = title.or_else(|| checked.title.clone());
        gaps.extend(checked.gaps.iter().cloned());
    }

    let mut records = (lane.merge)(merging, reports);
    for record in &mut records {
        positions.canonicalize(&mut record.source_refs);
    }
    records.sort_by_cached_key(|record| place(lane, record, positions));
    // Merging can leave two events with the very same evidence.
    records.dedup_by(|later, kept| {
        let same = later.source_refs == kept.source_refs && are_same(lane, &later.fields, &kept.fields);
        if same {
            join(lane, kept, Record { source_refs: Vec::new(), ..later.clone() });
        }
        same
    });

    // Both neighbours may have made the same mistake.
    let mut seen = HashSet::new();
    rejected.retain(|rejected| seen.insert(serde_json::to_string(rejected).expect("records have string keys")));
    rejected.sort_by_cached_key(|rejected| place(lane, &rejected.record, positions));
    Records { title, records, rejected, gaps }
}

/// Folds `other` into `kept`.
pub(super) fn join(lane: &Lane, kept: &mut Record<Fields>, other: Record<Fields>) {
    lane.absorb(&mut kept.fields, other.fields);
    kept.source_refs.extend(other.source_refs);
    other.warnings.iter().for_each(|warning| kept.warn(&warning.code, &warning.message));
    kept.warn("merged_records", "several reports were merged into this record");
}

/// The promise of [`normalize`] that `records` break, if any.
pub(super) fn broken_invariant(lane: &Lane, records: &[Record<Fields>], positions: &Positions) -> Option<&'static str> {
    let canonical = |record: &Record<_>| record.source_refs.is_sorted_by(|a, b| positions.rank(a) < positions.rank(b));
    let mut seen = HashSet::new();
    let mut distinct = records.iter().map(|record| {
        seen.insert((lane.identity(&record.fields), Some(&record.source_refs).filter(|_| lane.subjects().is_none())))
    });
    if !records.iter().all(canonical) {
        Some("have references that are repeated or out of order")
    } else if !records.iter().map(|record| place(lane, record, positions)).is_sorted() {
        Some("are out of order")
    } else if !matches!(lane.role, Role::Notes | Role::Recap(_)) && !distinct.all(|new| new) {
        Some("hold a duplicate")
    } else {
        None
    }
}

fn canonical(lane: &Lane, mut record: Record<Fields>, mut renamer: Renamer, positions: &Positions) -> Record<Fields> {
    let repairs = positions.canonicalize(&mut record.source_refs);
    if repairs.reordered {
        record.warn("reordered_source_refs", "its references were put in document order");
    }
    if repairs.duplicates > 0 {
        record.warn("duplicate_source_refs", "repeated references were removed");
    }
    record.fields.rename(&mut renamer);
    lane.tidy(&mut record.fields);
    for (was, now) in renamer.renamed {
        record.warn("canonicalized_name", &format!("{was:?} was read as {now:?}"));
    }
    record
}

/// Earliest valid evidence first, those with none last; then the identity; then the references. A recap keeps its own order.
fn place(lane: &Lane, record: &Record<Fields>, positions: &Positions) -> Option<impl Ord + use<>> {
    let spans: Vec<_> = positions.spans(&record.source_refs).map(|span| span.into_inner()).collect();
    let earliest = positions.earliest(&record.source_refs).unwrap_or(usize::MAX);
    (!matches!(lane.role, Role::Recap(_))).then(|| (earliest, lane.identity(&record.fields), spans))
}

/// Whether two records with the very same evidence are one.
fn are_same(lane: &Lane, a: &Fields, b: &Fields) -> bool {
    if matches!(lane.role, Role::Notes) { a == b } else { lane.identity(a) == lane.identity(b) }
}

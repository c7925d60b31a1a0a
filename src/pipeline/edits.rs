//! How two readings of a transcript differ. Only speakers and words count as lines' content.

use similar::{Algorithm, DiffOp, DiffTag};
use stages::document::Unit;
use std::time::{Duration, Instant};

/// After this, two transcripts that have little in common get a coarser answer.
const PATIENCE: Duration = Duration::from_millis(250);
const MOST_PLACES_NAMED: usize = 3;

/// The stretches that are equal, replaced, inserted and deleted, by position.
pub fn align(was: &[Unit], now: &[Unit]) -> Vec<DiffOp> {
    let [was, now] = [was, now].map(|units| units.iter().map(|unit| (&unit.text, &unit.speaker)).collect::<Vec<_>>());
    similar::capture_diff_slices_deadline(Algorithm::Myers, &was, &now, Some(Instant::now() + PATIENCE))
}

/// Such as `lines 412-413 changed`. Lines go by their ids, and deleted ones by the ids that they had.
pub fn describe(was: &[Unit], now: &[Unit]) -> String {
    let places = align(was, now).into_iter().filter_map(|op| match op.tag() {
        DiffTag::Equal => None,
        DiffTag::Replace => Some((&now[op.new_range()], "changed")),
        DiffTag::Insert => Some((&now[op.new_range()], "inserted")),
        DiffTag::Delete => Some((&was[op.old_range()], "deleted")),
    });
    let places: Vec<_> = places.collect();
    if places.is_empty() {
        let new_ids = was.iter().zip(now).any(|(was, now)| was.id != now.id);
        let new_times = was.iter().zip(now).any(|(was, now)| (was.start, was.end) != (now.start, now.end));
        return match (new_times, new_ids) {
            (true, true) => "new times and line ids for the same words",
            (true, false) => "new times for the same words",
            (false, true) => "new line ids for the same words",
            (false, false) => "saved again with the same words",
        }
        .to_owned();
    }
    if places.len() > MOST_PLACES_NAMED {
        let lines: usize = places.iter().map(|(units, _)| units.len()).sum();
        return format!("{lines} lines changed in {} places", places.len());
    }
    let places = places.into_iter().filter_map(|(units, verb)| match units {
        [] => None,
        [only] => Some(format!("line {} {verb}", only.id)),
        [first, .., last] => Some(format!("lines {}-{} {verb}", first.id, last.id)),
    });
    places.collect::<Vec<_>>().join(", ")
}

//! Which units share a line of a prompt.

use crate::document::Unit;
use std::ops::Range;

/// A unit longer than this is a whole utterance, however it ends.
const FRAGMENT_BYTES: usize = 100;
const LINE_BYTES: usize = 400;
/// What a line's number and speaker add to a prompt, roughly.
const LINE_OVERHEAD: usize = 12;

/// Groups `range` into lines: one unit each, except that a speaker's run of caption fragments
/// shares one. A line depends on its own units alone, so an edit regroups only its neighbourhood.
pub fn group(units: &[Unit], range: Range<usize>) -> Vec<Range<usize>> {
    let mut lines = Vec::with_capacity(range.len());
    let (mut start, mut bytes) = (range.start, 0);
    for at in range.clone() {
        bytes += units[at].text.len();
        if at + 1 == range.end || bytes >= LINE_BYTES || !runs_on(&units[at], &units[at + 1]) {
            lines.push(start..at + 1);
            (start, bytes) = (at + 1, 0);
        }
    }
    lines
}

/// The size of a line. Speakers do not count, so that renaming one moves no cut.
pub fn bytes(line: &[Unit]) -> usize {
    LINE_OVERHEAD + line.iter().map(|unit| unit.text.len()).sum::<usize>()
}

/// A number that the text alone decides, evenly spread.
pub fn lot(units: &[Unit]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for unit in units {
        hasher.update(unit.text.as_bytes());
    }
    u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

fn runs_on(unit: &Unit, next: &Unit) -> bool {
    unit.speaker == next.speaker
        && unit.text.len().max(next.text.len()) <= FRAGMENT_BYTES
        && unit.text.ends_with(|c: char| c.is_alphabetic() || c == ',')
        // Captions without punctuation need some place to end a line.
        && !lot(std::slice::from_ref(unit)).is_multiple_of(8)
}

//! Telling whether two transcripts hold the same talk, whatever their formats and line breaks.

use crate::document::Unit;
use serde::{Deserialize, Serialize};

/// Two evenings share few runs of this many words. Two transcriptions of one evening share many.
pub(super) const RUN: usize = 5;

/// The share of a long text's runs that another transcription of the same talk has too.
pub(super) const LOW_SHARE: f64 = 0.15;

/// A short text can share that many by chance.
pub(super) const HIGH_SHARE: f64 = 0.5;
pub(super) const LONG: usize = 1000;

/// A hash of each run of words in a transcript, sorted. A campaign's store keeps them, so the hash must not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs(Vec<u64>);

impl Runs {
    pub fn of(units: &[Unit]) -> Self {
        Self::of_words(&hashed_words(units))
    }

    /// Whether either holds a good part of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (short, long) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        short.share_in(long) >= if short.0.len() >= LONG { LOW_SHARE } else { HIGH_SHARE }
    }

    /// Whether `other` is this with a few changes or additions.
    pub fn is_mostly_in(&self, other: &Self) -> bool {
        self.share_in(other) >= 0.9
    }

    pub(super) fn of_words(words: &[u64]) -> Self {
        let mut runs = hashed_runs(words);
        runs.sort_unstable();
        runs.dedup();
        Self(runs)
    }

    pub(super) fn holds(&self, run: &u64) -> bool {
        self.0.binary_search(run).is_ok()
    }

    pub(super) fn share_in(&self, other: &Self) -> f64 {
        // The hashes are in no order of the text, so the first are a fair sample.
        let sample = &self.0[..self.0.len().min(LONG)];
        sample.iter().filter(|run| other.holds(run)).count() as f64 / sample.len().max(1) as f64
    }
}

pub(super) fn hashed_words(units: &[Unit]) -> Vec<u64> {
    let words = units.iter().flat_map(|unit| unit.text.split(' ')).filter_map(|word| {
        let letters = word.bytes().filter(|byte| !byte.is_ascii_punctuation());
        letters.map(|byte| u64::from(byte.to_ascii_lowercase())).reduce(|word, byte| hash(word << 8, byte))
    });
    words.collect()
}

/// The runs that come only once, in the order of the text. Stock phrases and a recognizer's loops are not among them.
pub(super) fn single_runs(words: &[u64]) -> Vec<u64> {
    let mut runs = hashed_runs(words);
    let mut sorted = runs.clone();
    sorted.sort_unstable();
    let repeated: Vec<_> = sorted.chunk_by(u64::eq).filter_map(|same| same.get(1).copied()).collect();
    runs.retain(|run| repeated.binary_search(run).is_err());
    runs
}

fn hashed_runs(words: &[u64]) -> Vec<u64> {
    let runs = words.windows(RUN.min(words.len()).max(1));
    runs.map(|run| run.iter().fold(1, |all, word| hash(all, *word))).collect()
}

fn hash(hash: u64, next: u64) -> u64 {
    (hash ^ next).wrapping_mul(0x0100_0000_01b3).rotate_left(23)
}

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

/// Two transcriptions of the same talk never go on for this many words without a phrase in common.
pub(super) const STRETCH: usize = 200;

/// A hash of each run of words in a transcript, sorted. A campaign's store keeps them, so the hash must not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs(Vec<u64>);

impl Runs {
    pub fn of(units: &[Unit]) -> Self {
        Talk::of(units).runs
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

    pub(super) fn share_in(&self, other: &Self) -> f64 {
        // The hashes are in no order of the text, so the first are a fair sample.
        self.places_in(other).take(LONG).flatten().count() as f64 / self.0.len().clamp(1, LONG) as f64
    }

    /// For each run, its place among the other's.
    fn places_in(&self, other: &Self) -> impl Iterator<Item = Option<usize>> {
        self.0.iter().scan(0, |at, run| {
            *at += other.0[*at..].iter().take_while(|other| *other < run).count();
            Some((other.0.get(*at) == Some(run)).then_some(*at))
        })
    }
}

/// A transcript's runs, and where they stand in it.
#[derive(Default)]
pub(super) struct Talk {
    pub words: usize,
    pub runs: Runs,
    /// For each run that comes only once, the number of its first word. Stock phrases and a recognizer's loops have none.
    starts: Vec<Option<u32>>,
}

/// What other transcripts have of a run.
#[derive(Clone, Copy)]
enum Held {
    Not,
    At(usize),
    /// It is repeated on either side, and so says nothing about any one place.
    Untelling,
}

impl Talk {
    pub fn of<'a>(units: impl IntoIterator<Item = &'a Unit>) -> Self {
        let words = hashed_words(units);
        let runs = words.windows(words.len().clamp(1, RUN)).map(|run| run.iter().fold(1, |all, word| hash(all, *word)));
        let mut runs: Vec<(u64, u32)> = runs.zip(0..).collect();
        runs.sort_unstable_by_key(|(run, _)| *run);
        let distinct = runs.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, (same.len() == 1).then_some(same[0].1)));
        let (runs, starts) = distinct.unzip();
        Self { words: words.len(), runs: Runs(runs), starts }
    }

    /// About how many words there are in the longest stretch that the `others`, read in turn, lack. Words that they
    /// heard differently or that somebody corrected are not lacking, unless there is a whole [`STRETCH`] of them.
    pub fn lacking_in(&self, others: &[&Self]) -> usize {
        let mut held = vec![Held::Untelling; self.words];
        self.starts.iter().flatten().for_each(|start| held[*start as usize] = Held::Not);
        let mut words_before = 0;
        for other in others {
            for (start, found) in self.starts.iter().zip(self.runs.places_in(&other.runs)) {
                if let Some((start, found)) = start.zip(found) {
                    let at = other.starts[found].map(|at| words_before + at as usize);
                    held[start as usize] = at.map_or(Held::Untelling, Held::At);
                }
            }
            words_before += other.words;
        }
        let (mut longest, mut gap, mut last) = (0, 0_usize, 0);
        for held in held.into_iter().chain([Held::At(words_before)]) {
            match held {
                Held::Not => gap += 1,
                Held::At(at) => {
                    longest = longest.max(if gap >= STRETCH { gap } else { gap.saturating_sub(at.abs_diff(last)) });
                    (gap, last) = (0, at);
                }
                Held::Untelling => {}
            }
        }
        longest
    }
}

fn hashed_words<'a>(units: impl IntoIterator<Item = &'a Unit>) -> Vec<u64> {
    let words = units.into_iter().flat_map(|unit| unit.text.split(' ')).filter_map(|word| {
        let letters = word.bytes().filter(|byte| !byte.is_ascii_punctuation());
        letters.map(|byte| u64::from(byte.to_ascii_lowercase())).reduce(|word, byte| hash(word << 8, byte))
    });
    words.collect()
}

fn hash(hash: u64, next: u64) -> u64 {
    (hash ^ next).wrapping_mul(0x0100_0000_01b3).rotate_left(23)
}

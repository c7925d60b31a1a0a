//! Finding quotations of the lines that are left out.

use super::words::ids;
use foldhash::HashSet;
use stages::chunk::WordId;
use std::ops::RangeInclusive;

/// Runs of words. None spans a colon or a quotation mark, so that a speaker's label or a neighbouring cell never
/// makes one of words that are shown.
pub struct Quotes {
    runs: HashSet<u64>,
    /// The first words of each run, as many as the shortest has.
    starts: HashSet<u64>,
    /// A run has the most words, unless its line has fewer.
    lengths: RangeInclusive<usize>,
}

impl Quotes {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>, lengths: RangeInclusive<usize>) -> Self {
        let (mut runs, mut starts) = (HashSet::default(), HashSet::default());
        for words in lines.flat_map(pieces).filter(|words| words.len() >= *lengths.start()) {
            for run in words.windows(words.len().min(*lengths.end())) {
                runs.insert(hash(run));
                starts.insert(hash(&run[..*lengths.start()]));
            }
        }
        Self { runs, starts, lengths }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.is_empty() && pieces(text).any(|words| self.found_among(&words).next().is_some())
    }

    pub fn found_among(&self, words: &[WordId]) -> impl Iterator<Item = u64> {
        let starts = words.windows(*self.lengths.start()).enumerate();
        let starts = starts.filter(|(_, start)| self.starts.contains(&hash(start)));
        let runs =
            starts.flat_map(move |(at, _)| self.lengths.clone().filter_map(move |length| words.get(at..at + length)));
        runs.map(hash).filter(|run| self.runs.contains(run))
    }

    /// What is also said in lines that are shown gives nothing away.
    pub fn forget(&mut self, found: impl IntoIterator<Item = u64>) {
        found.into_iter().for_each(|run| _ = self.runs.remove(&run));
    }
}

pub fn hash(words: &[WordId]) -> u64 {
    words.iter().fold(0, |run: u64, word| (run.rotate_left(23) ^ word.0).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn pieces(text: &str) -> impl Iterator<Item = Vec<WordId>> {
    text.split([':', '"', '“', '”', '`', '\n']).map(ids)
}

//! Finding quotations of the lines that are left out.

use super::words::ids;
use foldhash::HashSet;
use stages::chunk::WordId;
use std::ops::RangeInclusive;

/// Runs of words. None spans a colon or a quotation mark, so that a speaker's label or a neighbouring cell never
/// makes one of words that are shown.
#[derive(Clone)]
pub struct Quotes {
    runs: HashSet<u64>,
    /// A run has the most words, unless its line has fewer.
    lengths: RangeInclusive<usize>,
}

impl Quotes {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>, lengths: RangeInclusive<usize>) -> Self {
        let mut runs = HashSet::default();
        for words in lines.flat_map(pieces).filter(|words| words.len() >= *lengths.start()) {
            runs.extend(words.windows(words.len().min(*lengths.end())).map(hash));
        }
        Self { runs, lengths }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.found_in(text).is_empty()
    }

    pub fn found_in(&self, text: &str) -> Vec<u64> {
        let mut found = Vec::new();
        for words in pieces(text).take_while(|_| !self.is_empty()) {
            for start in 0..words.len() {
                let runs = words[start..].iter().take(*self.lengths.end()).scan(0, |run, word| {
                    *run = then(*run, *word);
                    Some(*run)
                });
                found.extend(runs.skip(self.lengths.start() - 1).filter(|run| self.runs.contains(run)));
            }
        }
        found
    }

    /// What is also said in lines that are shown gives nothing away.
    pub fn forget(&mut self, found: impl IntoIterator<Item = u64>) {
        found.into_iter().for_each(|run| _ = self.runs.remove(&run));
    }
}

pub fn hash(words: &[WordId]) -> u64 {
    words.iter().fold(0, |run, word| then(run, *word))
}

fn then(run: u64, word: WordId) -> u64 {
    (run.rotate_left(23) ^ word.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn pieces(text: &str) -> impl Iterator<Item = Vec<WordId>> {
    text.split([':', '"', '“', '”', '`', '\n']).map(ids)
}

//! Judging titles and summaries that were written partly from lines which are left out.

use super::words::words;
use foldhash::HashSet;
use stages::{
    chunk::WordId,
    dnd::vocabulary::{is_everyday, is_grammar},
};

/// The words of some lines, by whether they are shown.
#[derive(Default)]
pub struct Sources {
    shown: HashSet<WordId>,
    left_out: HashSet<WordId>,
}

/// How much of a text the lines that are shown must bear out.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// It only has no word that comes from the others.
    None,
    Most,
    All,
}

const STEM_LETTERS: usize = 5;

impl Sources {
    pub fn show(&mut self, stems: impl Iterator<Item = WordId>) {
        self.shown.extend(stems);
    }

    pub fn leave_out(&mut self, stems: impl Iterator<Item = WordId>) {
        self.left_out.extend(stems);
    }

    /// Whether `text` could have been written from the lines that are shown.
    pub fn bear_out(&self, text: &str, proof: Proof) -> bool {
        let stems: Vec<_> = words(text).iter().filter_map(|word| Some((stem(word.text)?, word.text))).collect();
        let others: Vec<_> = stems.iter().filter(|(stem, _)| !self.shown.contains(stem)).collect();
        let is_enough = match proof {
            Proof::None => true,
            Proof::Most => 3 * others.len() <= stems.len(),
            Proof::All => others.is_empty(),
        };
        is_enough && others.iter().all(|(stem, word)| !self.left_out.contains(stem) && is_everyday(word))
    }
}

/// The sentences of `text` that `stays` lets stay.
pub fn sentences_of(text: &str, stays: impl Fn(&str) -> bool) -> String {
    let (mut sentences, mut start, mut last) = (Vec::new(), 0, "");
    for (at, _) in text.match_indices(' ').chain([(text.len(), "")]) {
        last = text[..at].rsplit(' ').next().unwrap_or(last);
        let ends = last.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?', '…']);
        if at == text.len() || (ends && !["Mr.", "Mrs.", "Ms.", "Dr.", "St."].contains(&last)) {
            sentences.push(text[start..at].trim());
            start = at;
        }
    }
    sentences.retain(|sentence| stays(sentence));
    sentences.join(" ")
}

pub fn stems(text: &str) -> impl Iterator<Item = WordId> {
    words(text).into_iter().filter_map(|word| stem(word.text))
}

/// What a word shares with its other forms, if it carries meaning.
pub fn stem(word: &str) -> Option<WordId> {
    if word.len() <= 2 || is_grammar(word) {
        return None;
    }
    let lower = word.to_lowercase();
    let shorter =
        ["ing", "ed", "es", "s", "e"].iter().find_map(|end| lower.strip_suffix(end).filter(|it| it.len() > 2));
    let stem = shorter.unwrap_or(&lower);
    let length = if is_everyday(word) { stem.floor_char_boundary(STEM_LETTERS) } else { stem.len() };
    Some(WordId::of(&stem[..length]))
}

//! Finding known names in speech.

use super::{Said, sieve::Sieve};
use crate::{
    chunk::WordId,
    names::{Entry, Names, key, without_article},
};
use std::ops::Range;

/// Finds the entries of a list by any spelling. Spaces within a name do not matter, nor does a final "s".
pub struct Finder<'a> {
    spellings: Vec<(WordId, &'a Entry)>,
    beginnings: Sieve,
}

const MOST_WORDS: usize = 7;

impl<'a> Finder<'a> {
    pub fn new(names: &'a Names) -> Self {
        let (mut spellings, mut beginnings) = (Vec::new(), Vec::new());
        for spelling in names.entries().iter().flat_map(Entry::spellings) {
            // An alias that two entries share names neither.
            let Some(entry) = names.exact(spelling) else { continue };
            let mut id = WordId::EMPTY;
            for letter in key(without_article(spelling)).chars() {
                id = id.then(letter.encode_utf8(&mut [0; 4]));
                beginnings.push(id);
            }
            // "Misty Stepping" is a name, but "Lighting" is not.
            let endings: &[_] = if spelling.contains(' ') { &["", "s", "ing", "ping"] } else { &["", "s"] };
            beginnings.extend(endings.iter().map(|ending| id.then(ending)));
            spellings.extend(endings.iter().map(|ending| (id.then(ending), !ending.is_empty(), entry)));
        }
        spellings.sort();
        let spellings = spellings.into_iter().map(|(id, _, entry)| (id, entry)).collect();
        Self { spellings, beginnings: beginnings.into_iter().collect() }
    }

    /// The longest name that starts at word `start`.
    pub fn at(&self, said: &Said, start: usize) -> Option<(Range<usize>, &'a Entry)> {
        let (mut id, mut longest) = (said.words.get(start)?.id, None);
        for end in start + 1..=start + MOST_WORDS {
            if !self.beginnings.may_hold(id) {
                break;
            }
            let found = self.spellings.get(self.spellings.partition_point(|(spelling, _)| *spelling < id));
            longest = found.filter(|(spelling, _)| *spelling == id).map(|(_, entry)| (start..end, *entry)).or(longest);
            match said.words.get(end) {
                Some(next) if !next.after_pause => id = id.then(said.word(end)),
                _ => break,
            }
        }
        longest
    }

    /// The names in a line, from the left and without overlap.
    pub fn all<'s>(&'s self, said: &'s Said) -> impl Iterator<Item = (Range<usize>, &'a Entry)> + 's {
        let mut from = 0;
        std::iter::from_fn(move || {
            let mut starts = (from..said.words.len()).filter(|&at| self.beginnings.may_hold(said.words[at].id));
            let found = starts.find_map(|at| self.at(said, at))?;
            from = found.0.end;
            Some(found)
        })
    }
}

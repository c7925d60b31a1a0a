//! Finding many names or quotations in text at once.

use crate::{Error, Result};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use stages::names::Folded;
use std::collections::HashSet;

/// Finds whole words, blind to case and accents, in the singular or the plural.
pub struct Phrases(Option<AhoCorasick>);

/// So many words in a row are a quotation.
const QUOTED_WORDS: usize = 5;
/// A whole line of fewer letters, such as "Okay, go.", tells nothing.
const SHORTEST_QUOTE: usize = 14;

impl Phrases {
    /// Finds any few words in a row from one of `lines`.
    pub fn quoting<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut runs = Vec::new();
        for line in lines.map(Folded::new) {
            let words: Vec<_> = line.tokens().collect();
            runs.extend(words.windows(words.len().clamp(1, QUOTED_WORDS)).map(|run| run.join(" ")));
        }
        runs.retain(|run| run.len() >= SHORTEST_QUOTE);
        Self::new(&runs)
    }

    pub fn new(phrases: &[String]) -> Result<Self> {
        let folded = phrases.iter().map(|phrase| Folded::new(phrase)).filter(|phrase| phrase.tokens().next().is_some());
        let patterns = folded.flat_map(|phrase| {
            let word = phrase.as_str().trim_end();
            // Some scripts put no space around a name.
            let is_unspaced = word.chars().all(|c| c == ' ' || (c.is_alphabetic() && !c.is_lowercase()));
            [if is_unspaced { word.trim().to_owned() } else { format!("{word} ") }, format!("{word}s ")]
        });
        let patterns: HashSet<_> = patterns.collect();
        // Every session has its own, and the default kind can take a megabyte for a hundred phrases.
        let finder = || AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&patterns);
        (!patterns.is_empty()).then(finder).transpose().map(Self).map_err(Error::failed)
    }

    pub fn any_in<'a>(all: impl IntoIterator<Item = &'a Self>, text: &str) -> bool {
        let mut folded = None;
        let mut finders = all.into_iter().filter_map(|phrases| phrases.0.as_ref());
        finders.any(|finder| finder.is_match(folded.get_or_insert_with(|| Folded::new(text)).as_str()))
    }
}

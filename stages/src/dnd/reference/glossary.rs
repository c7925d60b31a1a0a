//! The part of the glossary that some speech mentions.

use crate::{
    chunk::Excerpt,
    names::{Entry, Folded, Names, is_title, near_miss, sound, without_article},
};
use std::{cell::LazyCell, collections::HashMap};

/// Shorter words are too often an everyday word by chance.
const SHORTEST_TELLING_WORD: usize = 5;

/// The entries that `excerpt` mentions: by name or alias, misspelt, or by the first of several names.
pub fn mentioned(glossary: &Names, excerpt: &Excerpt) -> Names {
    let speech = LazyCell::new(|| Speech::new(excerpt));
    glossary.entries().iter().filter(|entry| speech.mentions(entry)).cloned().collect()
}

struct Speech<'a> {
    excerpt: &'a Excerpt,
    tokens: Vec<&'a str>,
    /// Where each distinct token stands, grouped by the first letter of its sound.
    by_initial: HashMap<char, Vec<(String, Vec<usize>)>>,
}

impl<'a> Speech<'a> {
    fn new(excerpt: &'a Excerpt) -> Self {
        let tokens: Vec<_> = excerpt.folded().tokens().collect();
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        tokens.iter().zip(0..).for_each(|(token, at)| places.entry(token).or_default().push(at));
        let mut by_initial: HashMap<_, Vec<_>> = HashMap::new();
        for (token, places) in places {
            let sound = sound(token);
            by_initial.entry(sound.chars().next().unwrap_or(' ')).or_default().push((sound, places));
        }
        Self { excerpt, tokens, by_initial }
    }

    fn mentions(&self, entry: &Entry) -> bool {
        let first_name = entry.name.split_whitespace().find(|word| !is_title(word));
        let first_name =
            first_name.filter(|word| word.len() >= SHORTEST_TELLING_WORD && word.starts_with(char::is_uppercase));
        entry
            .spellings()
            .any(|spelling| self.excerpt.folded().holds(without_article(spelling)) || self.mishears(spelling))
            || first_name
                .is_some_and(|word| self.excerpt.numbered().contains(word) && self.excerpt.folded().holds(word))
    }

    fn mishears(&self, spelling: &str) -> bool {
        let (folded, whole) = (Folded::new(spelling), sound(spelling));
        let words: Vec<_> = folded.tokens().collect();
        let (Some(first), Some(initial)) = (words.first().map(|word| sound(word)), whole.chars().next()) else {
            return false;
        };
        if whole.len() < SHORTEST_TELLING_WORD {
            return false;
        }
        let starts = self.by_initial.get(&initial).into_iter().flatten().filter(|(heard, _)| {
            let close =
                |wanted: &str| heard.len().abs_diff(wanted.len()) <= 1 && strsim::osa_distance(heard, wanted) <= 1;
            close(&first) || close(&whole) || (heard.len() >= 3 && whole.starts_with(heard.as_str()))
        });
        starts.flat_map(|(_, places)| places).any(|&at| {
            let lengths = words.len().saturating_sub(1).max(1)..=words.len() + 1;
            let mut windows = lengths.filter_map(|length| self.tokens.get(at..at + length));
            windows.any(|heard| near_miss(&heard.join(" "), spelling))
        })
    }
}

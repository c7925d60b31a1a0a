//! Finding names that no list gives: by their capitals, or else as words that English lacks.

use super::{
    Finder, Said, Talk,
    personhood::{self, Form, Signs},
    vocabulary::{DETERMINER, GRAMMAR, RANK, ROLE, is_everyday, is_rank, is_role},
};
use crate::names::{capitalized, is_title};
use std::ops::Range;

/// A name, which may be anyone's or anything's.
pub struct Mention {
    pub line: usize,
    /// With its titles.
    pub words: Range<usize>,
    /// Without them.
    pub name: String,
    pub signs: Signs,
}

const LONGEST_NAME: usize = 4;
const MOST_TITLES: usize = 2;
/// Without capitals, a long unknown word that ends so is taken for a rare word rather than a name.
const SUFFIXES: [&str; 6] = ["ed", "ing", "ly", "ish", "ous", "tion"];
const LONG_WORD: usize = 6;

impl Mention {
    pub fn place(&self) -> (usize, usize) {
        (self.line, self.words.start)
    }
}

impl Talk<'_> {
    pub(super) fn mentions(&self, line: usize, glossary: &Finder) -> Vec<Mention> {
        let (said, mut mentions, mut at) = (&self.lines[line], Vec::new(), 0);
        while at < said.words.len() {
            let in_glossary = glossary.at(said, at).map(|(words, entry)| (words, entry.name.clone()));
            let listed = in_glossary.is_some();
            let Some((bare, name)) = in_glossary.or_else(|| self.name_at(said, at)) else {
                at += 1;
                continue;
            };
            let titles = (0..bare.start).rev().take(MOST_TITLES);
            let first =
                titles.take_while(|&title| is_rank(said.word(title)) && !said.words[title + 1].after_pause).last();
            let is_epithet = self.is_epithet(said, bare.start);
            let plain = !listed && !is_epithet && name.split(' ').all(is_everyday);
            let full = name.contains(' ') && !name.split(' ').any(is_everyday);
            let words = first.unwrap_or(bare.start)..bare.end;
            let signs = self.personhood(line, words.clone(), Form { titled: first.is_some(), listed, plain, full });
            mentions.push(Mention { line, words, name, signs });
            at = bare.end;
        }
        mentions
    }

    fn name_at(&self, said: &Said, start: usize) -> Option<(Range<usize>, String)> {
        let words = said.words;
        if self.is_epithet(said, start) {
            return Some((start..start + 2, format!("The {}", said.stem(start + 1))));
        } else if !self.is_name_word(said, start) || is_role(&words[start]) || is_rank(said.word(start)) {
            return None;
        }
        let goes_on = |&at: &usize| {
            let breaks = words[at].after_pause
                || words[at - 1].possessive
                || words[start..at].iter().any(|word| word.id == words[at].id);
            !breaks && self.is_name_word(said, at) && !self.briefing.table.seats(said.stem(at))
        };
        let last = (start + 1..words.len().min(start + LONGEST_NAME)).take_while(goes_on).last().unwrap_or(start);
        // "Hey Oswin" is no full name, though "I'm Hope Oswin" gives one.
        let is_prefixed = last > start && is_everyday(said.word(start)) && !is_everyday(said.word(start + 1));
        if is_prefixed && !personhood::leads_a_name(said.before(start, 4)) {
            return None;
        }
        let parts: Vec<_> = (start..=last).map(|at| capitalized(said.stem(at))).collect();
        Some((start..last + 1, parts.join(if said.phrase(start..last + 1).contains(' ') { " " } else { "-" })))
    }

    /// "The Ferryman", where capitals show that a trade stands for a name.
    fn is_epithet(&self, said: &Said, the: usize) -> bool {
        if !self.cased || !said.words.get(the + 1).is_some_and(|role| role.capital) {
            return false;
        }
        let [role, next @ ..] = said.after(the + 1, 2) else { return false };
        let ends = next.first().is_none_or(|word| !word.capital || word.after_pause);
        let is_one = role.possessive || !said.word(the + 1).ends_with('s');
        let is_trade = || ROLE.has(role) || (is_title(said.stem(the + 1)) && !is_role(role));
        ends && is_one && said.word(the).eq_ignore_ascii_case("the") && !RANK.has(role) && is_trade()
    }

    fn is_name_word(&self, said: &Said, at: usize) -> bool {
        let word = &said.words[at];
        if (self.cased && !word.capital) || GRAMMAR.has(word) || DETERMINER.has(word) {
            return false;
        }
        let text = said.word(at);
        // A sentence or a quotation starts with a capital anyway.
        let opens = word.opens || (at > 0 && word.quoted != said.words[at - 1].quoted);
        match self.cased {
            true if !opens => text.contains(char::is_lowercase),
            true => !is_everyday(text),
            false => !is_everyday(text) && (text.len() < LONG_WORD || !SUFFIXES.iter().any(|end| text.ends_with(end))),
        }
    }
}

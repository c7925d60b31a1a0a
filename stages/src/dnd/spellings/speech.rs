//! A campaign's speech as one row of words, and the forms in it that may be names.

use super::words::{Key, Token, Words, tokens};
use crate::{
    dnd::talk::vocabulary::is_everyday,
    document::{Document, Unit},
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::ops::Range;

pub(super) struct Speech<'a> {
    pub lines: Vec<Line<'a>>,
    tokens: Vec<Token>,
}

pub(super) struct Line<'a> {
    pub session: usize,
    pub unit: &'a Unit,
    tokens: Range<usize>,
}

/// One word or a few, with every place where they may be a name.
pub(super) struct Form<'a> {
    pub key: Key,
    /// As it was first written, with a capital if it ever has one.
    pub text: &'a str,
    /// The key of each word.
    pub words: Vec<Key>,
    pub places: Vec<Place>,
    /// Whether it is everyday English, so that only its uses as a name are among the places.
    pub is_ordinary: bool,
    /// Whether it starts or ends with a word such as "and", which stands beside any name.
    pub has_loose_end: bool,
    /// How often it has a capital inside a sentence, or is called as a name is.
    pub as_name: usize,
    /// How often it is in lower case otherwise.
    pub plain: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// How many words of the campaign come before it.
    pub word: usize,
    pub line: usize,
}

/// Names and spells of more words are found by their parts.
const MOST_WORDS: usize = 3;
/// An odd word is heard together with an everyday one if they meet at least once in this many times.
const MEETS_EVERY: usize = 3;
const OFTEN_CALLED: usize = 3;

#[derive(Clone, Copy, Default)]
struct Tally {
    is_everyday: bool,
    as_name: usize,
    plain: usize,
    all: usize,
}

impl<'a> Speech<'a> {
    pub fn new(sessions: &[&'a Document]) -> Self {
        let units = sessions.iter().zip(0..).flat_map(|(it, session)| it.units.iter().map(move |unit| (session, unit)));
        let units: Vec<_> = units.collect();
        let split: Vec<_> = units.par_iter().map(|(_, unit)| tokens(&unit.text)).collect();
        let mut speech = Self { lines: Vec::new(), tokens: Vec::with_capacity(split.iter().map(Vec::len).sum()) };
        for ((session, unit), tokens) in units.into_iter().zip(split) {
            let start = speech.tokens.len();
            speech.tokens.extend(tokens);
            speech.lines.push(Line { session, unit, tokens: start..speech.tokens.len() });
        }
        speech
    }

    /// In words.
    pub fn length(&self) -> usize {
        self.tokens.len()
    }

    /// Every form that may be a name, and those of the `known` names that are said, in the order of first use.
    pub fn forms(&self, known: &HashSet<Key>) -> Vec<Form<'a>> {
        let tallies = self.tallies();
        let mut forms: HashMap<Key, Form> = HashMap::default();
        let mut line_tallies = Vec::new();
        for (line, Line { tokens: Range { start, .. }, .. }) in self.lines.iter().enumerate() {
            let words = self.words(line);
            line_tallies.clear();
            line_tallies.extend(words.tokens.iter().map(|token| tallies[&token.key]));
            let is_odd = |at: usize| {
                let (token, tally) = (words.tokens[at], line_tallies[at]);
                !tally.is_everyday || (token.capital && !token.opens && !words.is_grammar(at))
            };
            let mut note = |range: Range<usize>| {
                let (tokens, text) = (&words.tokens[range.clone()], self.written(line, range.clone()));
                let form = forms.entry(Key::of_tokens(tokens)).or_insert_with_key(|&key| Form {
                    key,
                    text,
                    words: tokens.iter().map(|token| token.key).collect(),
                    places: Vec::new(),
                    is_ordinary: words.are_ordinary(range.clone()),
                    has_loose_end: [range.start, range.end - 1]
                        .iter()
                        .any(|&at| words.is_grammar(at) || is_casting(words.word(at))),
                    as_name: 0,
                    plain: 0,
                });
                let is_called = words.are_called(range.clone());
                if !form.is_ordinary || words.are_used_as_name(range.clone()) {
                    form.places.push(Place { word: start + range.start, line });
                    form.as_name += usize::from(is_called || tokens.iter().any(|token| token.capital && !token.opens));
                    if tokens[0].capital && !form.text.starts_with(char::is_uppercase) {
                        form.text = text;
                    }
                }
                form.plain += usize::from(!is_called && !tokens.iter().any(|token| token.capital));
            };
            for (at, token) in words.tokens.iter().enumerate() {
                let tally = line_tallies[at];
                let may_be_name = tally.as_name > 0 && (token.capital || !token.joined || token.has_ending());
                if !tally.is_everyday || known.contains(&token.key) || (may_be_name && !words.is_grammar(at)) {
                    note(at..at + 1);
                }
                let is_cast = token.joined && is_casting(words.word(at - 1));
                let phrases = (2..=MOST_WORDS)
                    .map(|length| at..at + length)
                    .take_while(|it| words.run_on(it.clone()) && !words.tokens[it.end - 2].has_ending());
                for phrase in phrases {
                    let ends = [phrase.start, phrase.end - 1].map(is_odd);
                    let is_odd = ends == [true; 2] || (phrase.len() == 2 && ends.contains(&true));
                    if is_odd || is_cast || words.are_called(phrase.clone()) {
                        note(phrase);
                    }
                }
            }
        }
        let mut forms: Vec<_> = forms.into_values().filter(|form| !form.places.is_empty()).collect();
        forms.retain_mut(|form| {
            if let [word] = form.words[..] {
                form.plain = tallies[&word].plain;
            }
            let rarest = form.words.iter().map(|word| tallies[word].all).min().unwrap_or_default();
            let is_capitalized = || form.text.split([' ', '-']).all(|word| word.starts_with(char::is_uppercase));
            form.words.len() == 1
                || form.places.len() * MEETS_EVERY >= rarest
                || form.as_name >= OFTEN_CALLED
                || is_capitalized()
                || form.places.iter().any(|&place| self.is_cast(place))
        });
        forms.sort_by_key(|form| (form.places[0], form.words.len()));
        forms
    }

    /// Whether what stands at `place` is being cast, as a spell is.
    pub fn is_cast(&self, Place { word, line }: Place) -> bool {
        self.tokens[word].joined && is_casting(self.words(line).word(word - self.lines[line].tokens.start - 1))
    }

    /// Where some `words` that start at `place` stand in their line.
    pub fn bytes(&self, Place { word, line }: Place, words: usize) -> Range<usize> {
        let first = word - self.lines[line].tokens.start;
        self.words(line).bytes(first..first + words)
    }

    fn words(&self, line: usize) -> Words<'_> {
        let Line { unit, tokens, .. } = &self.lines[line];
        Words { text: &unit.text, tokens: &self.tokens[tokens.clone()] }
    }

    fn written(&self, line: usize, words: Range<usize>) -> &'a str {
        &self.lines[line].unit.text[self.words(line).bytes(words)]
    }

    fn tallies(&self) -> HashMap<Key, Tally> {
        let mut tallies: HashMap<Key, Tally> = HashMap::default();
        for words in (0..self.lines.len()).map(|line| self.words(line)) {
            for (at, token) in words.tokens.iter().enumerate() {
                let new = || Tally { is_everyday: is_everyday(words.word(at)), ..Tally::default() };
                let tally = tallies.entry(token.key).or_insert_with(new);
                let is_name = (token.capital && !token.opens) || words.are_called(at..at + 1);
                tally.as_name += usize::from(is_name);
                tally.plain += usize::from(!is_name && !token.capital);
                tally.all += 1;
            }
        }
        tallies
    }
}

fn is_casting(word: &str) -> bool {
    matches!(word, "cast" | "casts" | "casting")
}

//! A campaign's speech as one row of words, and the forms in it that may be names.

use super::words::{Key, Words, tokens};
use crate::{
    dnd::talk::vocabulary::is_everyday,
    document::{Document, Unit},
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::{collections::hash_map::Entry, ops::Range};

/// It keeps no words but the forms, since a long campaign has tens of millions.
pub(super) struct Speech<'a> {
    pub lines: Vec<Line<'a>>,
    /// Every form that may be a name, and those of the known names that are said, in the order of first use.
    pub forms: Vec<Form<'a>>,
    /// In words.
    pub length: usize,
}

pub(super) struct Line<'a> {
    pub session: &'a Document,
    pub unit: &'a Unit,
    /// How many words of the campaign come before it.
    start: usize,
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
    /// How often it is being cast, as a spell is.
    pub cast: usize,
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
/// So many parts of the campaign are listened to side by side. It is fixed, so that no result depends on the machine.
const PARTS: usize = 4;

/// What a run of lines holds. Its places count words from its own beginning.
#[derive(Default)]
struct Part<'a> {
    tallies: HashMap<Key, Tally>,
    forms: HashMap<Key, Form<'a>>,
    /// For each line, how many words come before it.
    starts: Vec<usize>,
    length: usize,
}

/// How one word is used.
#[derive(Clone, Copy, Default)]
struct Tally {
    sort: Sort,
    as_name: usize,
    /// Those of its uses as a name that have a capital inside a sentence.
    capitalized: usize,
    plain: usize,
    all: usize,
}

/// What a word is, wherever it is said.
#[derive(Clone, Copy, Default)]
struct Sort {
    is_everyday: bool,
    is_grammar: bool,
    /// It is one of the known names.
    is_known: bool,
}

impl<'a> Speech<'a> {
    /// The `known` names are forms wherever they are said.
    pub fn new(sessions: &[&'a Document], known: &HashSet<Key>) -> Self {
        let mut lines = Vec::with_capacity(sessions.iter().map(|session| session.units.len()).sum());
        lines.extend(
            sessions.iter().flat_map(|&session| session.units.iter().map(move |unit| Line { session, unit, start: 0 })),
        );
        let parts = lines.par_chunks(lines.len().div_ceil(PARTS).max(1)).map(|lines: &[Line<'a>]| {
            let mut part = Part::default();
            lines.iter().for_each(|line| part.hear(&line.unit.text, known));
            part
        });
        let whole = parts.collect::<Vec<_>>().into_iter().reduce(Part::followed_by).unwrap_or_default();
        let Part { tallies, forms, starts, length } = whole;

        let mut forms: Vec<_> = forms.into_values().filter(|form| !form.places.is_empty()).collect();
        forms.retain_mut(|form| {
            if let [word] = form.words[..] {
                let Tally { sort, as_name, capitalized, plain, .. } = tallies[&word];
                form.plain = plain;
                // Any word may stand alone once, as "Crack." does.
                return !sort.is_everyday || capitalized > 0 || as_name > 1 || sort.is_known;
            }
            let rarest = form.words.iter().map(|word| tallies[word].all).min().unwrap_or_default();
            form.places.len() * MEETS_EVERY >= rarest
                || form.as_name >= OFTEN_CALLED
                || form.cast > 0
                || form.text.split([' ', '-']).all(|word| word.starts_with(char::is_uppercase))
        });
        forms.sort_by_key(|form| (form.places[0], form.words.len()));
        lines.iter_mut().zip(starts).for_each(|(line, start)| line.start = start);
        Self { lines, forms, length }
    }

    /// Where some `words` that start at `place` stand in their line.
    pub fn bytes(&self, Place { word, line }: Place, words: usize) -> Range<usize> {
        let Line { unit: Unit { text, .. }, start, .. } = self.lines[line];
        Words { text, tokens: &tokens(text) }.bytes(word - start..word - start + words)
    }
}

impl<'a> Part<'a> {
    /// Takes in the next line.
    fn hear(&mut self, text: &'a str, known: &HashSet<Key>) {
        let tokens = tokens(text);
        let words = Words { text, tokens: &tokens };
        let sorts: Vec<_> = (0..tokens.len()).map(|at| self.count(words, at, known)).collect();
        let is_odd =
            |at: usize| !sorts[at].is_everyday || (tokens[at].capital && !tokens[at].opens && !sorts[at].is_grammar);
        for (at, (token, sort)) in tokens.iter().zip(&sorts).enumerate() {
            let may_be_name = (token.capital || !token.joined || token.has_ending()) && !sort.is_grammar;
            if !sort.is_everyday || may_be_name || sort.is_known {
                self.note(text, words, at..at + 1);
            }
            let is_near_a_name = is_odd(at) || (at + 1 < tokens.len() && is_odd(at + 1));
            if token.joined && !is_near_a_name && !words.is_cast(at) {
                continue;
            }
            let phrases = (2..=MOST_WORDS)
                .map(|length| at..at + length)
                .take_while(|it| words.run_on(it.clone()) && !tokens[it.end - 2].has_ending());
            for phrase in phrases {
                let ends = [is_odd(at), is_odd(phrase.end - 1)];
                let is_odd = ends == [true; 2] || (phrase.len() == 2 && ends.contains(&true));
                if is_odd || words.is_cast(at) || words.are_called(phrase.clone()) {
                    self.note(text, words, phrase);
                }
            }
        }
        self.starts.push(self.length);
        self.length += tokens.len();
    }

    /// Counts the word at `at`, and tells what it is.
    fn count(&mut self, words: Words, at: usize, known: &HashSet<Key>) -> Sort {
        let token = words.tokens[at];
        let tally = self.tallies.entry(token.key).or_insert_with(|| {
            let (is_everyday, is_known) = (is_everyday(words.word(at)), known.contains(&token.key));
            Tally { sort: Sort { is_everyday, is_grammar: words.is_grammar(at), is_known }, ..Tally::default() }
        });
        let is_capitalized = token.capital && !token.opens;
        let is_name = is_capitalized || words.are_called(at..at + 1);
        tally.capitalized += usize::from(is_capitalized);
        tally.as_name += usize::from(is_name);
        tally.plain += usize::from(!is_name && !token.capital);
        tally.all += 1;
        tally.sort
    }

    /// Notes a use of the form that stands at `range` of the `words` of the `line` that is being heard.
    fn note(&mut self, line: &'a str, words: Words, range: Range<usize>) {
        let (tokens, text) = (&words.tokens[range.clone()], &line[words.bytes(range.clone())]);
        let form = self.forms.entry(Key::of_tokens(tokens)).or_insert_with_key(|&key| Form {
            key,
            text,
            words: tokens.iter().map(|token| token.key).collect(),
            places: Vec::new(),
            is_ordinary: words.are_ordinary(range.clone()),
            has_loose_end: [range.start, range.end - 1].iter().any(|&at| words.is_grammar(at) || words.is_casting(at)),
            as_name: 0,
            plain: 0,
            cast: 0,
        });
        let is_called = words.are_called(range.clone());
        if !form.is_ordinary || words.are_used_as_name(range.clone()) {
            form.prefer(text);
            form.places.push(Place { word: self.length + range.start, line: self.starts.len() });
            form.as_name += usize::from(is_called || tokens.iter().any(|token| token.capital && !token.opens));
            form.cast += usize::from(words.is_cast(range.start));
        }
        form.plain += usize::from(!is_called && !tokens.iter().any(|token| token.capital));
    }

    fn followed_by(mut self, next: Self) -> Self {
        for (key, more) in next.tallies {
            let tally = self.tallies.entry(key).or_insert(Tally { sort: more.sort, ..Tally::default() });
            tally.as_name += more.as_name;
            tally.capitalized += more.capitalized;
            tally.plain += more.plain;
            tally.all += more.all;
        }
        for (key, mut more) in next.forms {
            for place in &mut more.places {
                *place = Place { word: self.length + place.word, line: self.starts.len() + place.line };
            }
            match self.forms.entry(key) {
                Entry::Vacant(vacant) => _ = vacant.insert(more),
                Entry::Occupied(form) => form.into_mut().absorb(more),
            }
        }
        self.starts.extend(next.starts.iter().map(|start| self.length + start));
        self.length += next.length;
        self
    }
}

impl<'a> Form<'a> {
    /// Takes on `text` if it is the first with a capital.
    fn prefer(&mut self, text: &'a str) {
        if text.starts_with(char::is_uppercase) && !self.text.starts_with(char::is_uppercase) {
            self.text = text;
        }
    }

    /// Takes in the uses of the same form that come later.
    fn absorb(&mut self, later: Self) {
        if !later.places.is_empty() {
            self.prefer(later.text);
        }
        self.places.extend(later.places);
        self.as_name += later.as_name;
        self.plain += later.plain;
        self.cast += later.cast;
    }
}

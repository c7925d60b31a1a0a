//! Putting the right names in place of what was heard.

use super::{
    Spelling,
    words::{Key, Token, Words, tokens},
};
use crate::{
    document::Document,
    names::{Folded, bare_key},
};
use aho_corasick::{AhoCorasick, Match};
use foldhash::HashMap;
use serde::{Serialize, Serializer};
use std::{borrow::Cow, ops::Range};
use unicode_normalization::char::is_combining_mark;

/// A campaign's spellings, ready to be applied. Collect it from [`Spelling`]s, of which a later one overrules an earlier.
#[derive(Clone, Debug, Default)]
pub struct Respeller {
    /// By the key of the first word heard, the longest first.
    rules: HashMap<Key, Vec<Rule>>,
    /// All that the rules are made from.
    spellings: Vec<Spelling>,
    /// Finds a word of each mishearing, so that most lines need not be split into words.
    telltales: Option<AhoCorasick>,
}

#[derive(Clone, Debug)]
struct Rule {
    heard: Vec<Token>,
    /// `None` for a right name, which is listed so that no word within it is respelt.
    name: Option<String>,
    is_ordinary: bool,
}

impl Respeller {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Speech or prose, respelt. An everyday word is respelt only where it is used as a name.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut respelt, mut done) = (String::new(), 0);
        for (bytes, name) in self.changes(text) {
            respelt.extend([&text[done..bytes.start], name]);
            done = bytes.end;
        }
        if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(respelt + &text[done..]) }
    }

    /// The lines of a transcript that change, each after its position.
    pub fn lines(&self, document: &Document) -> Vec<(usize, String)> {
        let lines = document.units.iter().map(|unit| self.text(&unit.text)).enumerate();
        lines.filter_map(|(at, text)| if let Cow::Owned(text) = text { Some((at, text)) } else { None }).collect()
    }

    /// The [`bare_key`] of the name that is meant by the words which have this one.
    pub fn key(&self, heard: &str) -> Option<String> {
        let spelling = self.spellings.iter().rfind(|it| it.heard.iter().any(|words| bare_key(words) == heard));
        spelling.map(|spelling| bare_key(&spelling.name))
    }

    /// A field that holds a name, respelt. Words that are the whole of it are a name, whatever their case.
    pub fn name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let tokens = if self.may_change(name) { tokens(name) } else { Vec::new() };
        let is_whole = |rule: &&Rule| rule.heard.len() == tokens.len() && is_same(&rule.heard, &tokens);
        match tokens.first().and_then(|first| self.rules.get(&first.key)?.iter().find(is_whole)?.name.clone()) {
            Some(right) => Cow::Owned(right),
            None => self.text(name),
        }
    }

    /// The bytes of `text` that are to be replaced, in order, each with the name that they mean.
    pub fn changes(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let tokens = if self.may_change(text) { tokens(text) } else { Vec::new() };
        let (words, mut changes, mut at) = (Words { text, tokens: &tokens }, Vec::new(), 0);
        while at < tokens.len() {
            let rule = self.rules.get(&tokens[at].key).and_then(|rules| rules.iter().find(|rule| rule.fits(words, at)));
            let end = at + rule.map_or(1, |rule| rule.heard.len());
            if let Some(Rule { heard, name: Some(name), .. }) = rule {
                let mut bytes = words.bytes(at..end);
                if heard.last().is_some_and(Token::has_ending) {
                    bytes.end = tokens[end - 1].end();
                }
                changes.extend((text[bytes.clone()] != *name).then_some((bytes, name.as_str())));
            }
            at = end;
        }
        changes
    }

    fn may_change(&self, text: &str) -> bool {
        let has_accents = || {
            !text.is_ascii() && text.contains(|c: char| !c.is_ascii() && (c.is_alphabetic() || is_combining_mark(c)))
        };
        let is_letter = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic);
        let is_word = |found: Match| !is_letter(found.end()) && !found.start().checked_sub(1).is_some_and(is_letter);
        let has_telltale = |words: &AhoCorasick| words.find_overlapping_iter(text).any(is_word);
        !self.is_empty() && (has_accents() || self.telltales.as_ref().is_none_or(has_telltale))
    }

    fn insert(&mut self, heard: &str, name: Option<&str>) {
        let tokens = tokens(heard);
        let Some(first) = tokens.first() else { return };
        let is_ordinary = Words { text: heard, tokens: &tokens }.are_ordinary(0..tokens.len());
        let rules = self.rules.entry(first.key).or_default();
        // A spelling that only mends a name's case or accents outlasts the name's being listed again.
        if name.is_none()
            && rules.iter().any(|rule| is_same(&rule.heard, &tokens) && rule.name.as_deref() == Some(heard))
        {
            return;
        }
        rules.retain(|rule| !is_same(&rule.heard, &tokens));
        rules.push(Rule { heard: tokens, name: name.map(str::to_owned), is_ordinary });
        rules.sort_by_key(|rule| std::cmp::Reverse((rule.heard.len(), rule.heard.last().map(Token::has_ending))));
    }
}

impl<'a> FromIterator<&'a Spelling> for Respeller {
    fn from_iter<I: IntoIterator<Item = &'a Spelling>>(spellings: I) -> Self {
        let mut respeller = Self::default();
        let spellings = settled(spellings);
        for Spelling { name, heard } in &spellings {
            respeller.insert(name, None);
            heard.iter().for_each(|heard| respeller.insert(heard, Some(name)));
        }
        let longest_word = |heard: &String| {
            Folded::new(heard).as_str().split([' ', '\'']).max_by_key(|word| word.len()).unwrap_or_default().to_owned()
        };
        let words = spellings.iter().flat_map(|spelling| &spelling.heard).map(longest_word);
        let telltales = AhoCorasick::builder().ascii_case_insensitive(true).build(words).ok();
        Self { spellings, telltales, ..respeller }
    }
}

impl Serialize for Respeller {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.spellings.serialize(serializer)
    }
}

/// Where one spelling's name is later said to be misheard itself, its words follow it to the new name.
pub(super) fn settled<'a>(spellings: impl IntoIterator<Item = &'a Spelling>) -> Vec<Spelling> {
    let mut settled: Vec<Spelling> = Vec::new();
    let mut by_name = HashMap::<Key, Vec<usize>>::default();
    for spelling in spellings {
        let earlier = spelling.heard.iter().filter_map(|heard| by_name.remove(&Key::of(heard)));
        let following: Vec<_> = earlier.flatten().collect();
        following.iter().for_each(|&at| settled[at].name.clone_from(&spelling.name));
        by_name.entry(Key::of(&spelling.name)).or_default().extend(following.into_iter().chain([settled.len()]));
        settled.push(spelling.clone());
    }
    settled
}

impl Rule {
    fn fits(&self, words: Words, at: usize) -> bool {
        let (range, last) = (at..at + self.heard.len(), self.heard.len() - 1);
        let is_said = |(nth, (heard, said)): (usize, (&Token, &Token))| {
            heard.key == said.key
                && (nth == 0 || said.joined || !heard.joined)
                && (heard.has_ending() == said.has_ending() || (nth == last && said.has_ending()))
        };
        words.tokens.get(range.clone()).is_some_and(|said| self.heard.iter().zip(said).enumerate().all(is_said))
            && (!self.is_ordinary || words.are_used_as_name(range))
    }
}

fn is_same(a: &[Token], b: &[Token]) -> bool {
    let parts = |token: &Token| (token.key, token.has_ending());
    a.iter().map(parts).eq(b.iter().map(parts))
}

//! The words of a text, and finding many names among them at once.
//!
//! It errs towards finding: a word ends at every apostrophe, and an invisible character does not end one.

use foldhash::HashMap;
use stages::{
    chunk::WordId,
    dnd::vocabulary::{DETERMINER, is_everyday, is_grammar},
    names::{is_title, turns_text},
};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// Blind to case and accents.
    pub id: WordId,
    pub text: &'a str,
    start: usize,
}

/// Names, each with a `T` that says what it stands for.
pub struct NameIndex<T> {
    /// By the first word, the longest first.
    names: HashMap<WordId, Vec<(Vec<WordId>, T)>>,
}

/// One place where a text has a name's words.
pub struct Use<'a> {
    text: &'a str,
    words: &'a [Word<'a>],
    at: Range<usize>,
}

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const DEFINITE: [&str; 9] = ["the", "this", "that", "my", "your", "his", "her", "our", "their"];
/// What follows a verb, as in "Will you" and "Mark it", and hardly a name.
const AFTER_A_VERB: [&str; 9] = ["i", "you", "he", "she", "it", "we", "they", "me", "them"];

/// What stands before someone who is spoken to.
const BEFORE_A_PERSON: [&str; 12] =
    ["thanks", "hey", "hi", "hello", "bye", "sorry", "ask", "asks", "asked", "tell", "tells", "told"];
/// What follows a name that opens a sentence, besides a verb that ends in "s" or "ed".
const AFTER_A_NAME: [&str; 20] = [
    "and", "or", "just", "will", "would", "can", "could", "should", "did", "had", "said", "told", "went", "took",
    "made", "got", "gave", "left", "came", "knew",
];

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::with_capacity(text.len() / 4);
    let mut push = |bytes: Range<usize>| {
        words.push(Word { id: WordId::of(&text[bytes.clone()]), start: bytes.start, text: &text[bytes] })
    };
    let mut start = None;
    for (at, c) in text.char_indices() {
        // Some scripts put no space between words, so there each character counts as one.
        let stands_alone = c >= '\u{e00}' && c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
        if c.is_alphanumeric() && !stands_alone && c != 'ʼ' {
            start.get_or_insert(at);
        } else if !is_unseen(c) {
            start.take().into_iter().for_each(|start| push(start..at));
            stands_alone.then(|| push(at..at + c.len_utf8()));
        }
    }
    start.into_iter().for_each(|start| push(start..text.len()));
    words
}

/// Accents that follow their letter, and characters that only steer the display.
fn is_unseen(c: char) -> bool {
    !c.is_ascii()
        && (turns_text(c)
            || matches!(c, '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'))
}

/// What stands between the word at `at` and the one before it. `words` are those of `text`.
pub fn gap_before<'a>(text: &'a str, words: &[Word], at: usize) -> Option<&'a str> {
    Some(&text[words[at.checked_sub(1)?].end()..words.get(at)?.start])
}

/// Whether two words with this gap between them can be one name.
pub fn joins(gap: &str) -> bool {
    matches!(gap, " " | "-")
}

/// Whether a sentence starts after this gap.
pub fn opens_after(gap: &str) -> bool {
    gap.contains(['.', '!', '?', '…', '"', '“', ':', ')', ']', '\n'])
}

pub fn ids(text: &str) -> Vec<WordId> {
    words(text).iter().map(|word| word.id).collect()
}

/// Whether all of `name` is everyday English.
pub fn is_plain(name: &str) -> bool {
    name.split(|c: char| c.is_whitespace() || c == '-' || c == '_')
        .all(|word| is_everyday(word.trim_matches(|c: char| !c.is_alphanumeric())))
}

/// Whether `name` could well be said in its everyday sense. Two words that carry meaning hardly meet by chance.
pub fn is_ordinary(name: &str) -> bool {
    is_plain(name) && words(name).iter().filter(|word| word.text.len() > 1 && !is_grammar(word.text)).count() < 2
}

impl Word<'_> {
    pub fn is_capital(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn is_among(&self, list: &[&str]) -> bool {
        list.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }
}

impl<T> Default for NameIndex<T> {
    fn default() -> Self {
        Self { names: HashMap::default() }
    }
}

impl<T> NameIndex<T> {
    pub fn insert(&mut self, name: Vec<WordId>, meaning: T) {
        let Some(&first) = name.first() else { return };
        let names = self.names.entry(first).or_default();
        names.insert(names.partition_point(|(other, _)| other.len() >= name.len()), (name, meaning));
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether some name starts with this word.
    pub fn has_start(&self, word: WordId) -> bool {
        self.names.contains_key(&word)
    }

    /// In the order of the text, and at one place the longest first. `words` are those of `text`.
    pub fn find<'a>(&'a self, text: &'a str, words: &'a [Word<'a>]) -> impl Iterator<Item = (Use<'a>, &'a T)> {
        let starts = words.iter().enumerate().filter_map(|(at, word)| Some((at, self.names.get(&word.id)?)));
        starts.flat_map(move |(at, names)| {
            names.iter().filter_map(move |(name, meaning)| {
                let said = words.get(at..at + name.len())?.iter().map(|word| word.id);
                let found = Use { text, words, at: at..at + name.len() };
                (said.eq(name.iter().copied()) && !found.is_negation()).then_some((found, meaning))
            })
        })
    }
}

impl<'a> Use<'a> {
    pub fn bytes(&self) -> Range<usize> {
        self.words[self.at.start].start..self.words[self.at.end - 1].end()
    }

    /// Whether everyday words stand here as a name does: "ask Rose", but not "a rose" or "Rose petals fall".
    pub fn is_name(&self) -> bool {
        self.has_capital_of_name() && !self.is_in_another_name()
    }

    /// As [`Self::is_name`], though it may be part of a longer one.
    pub fn has_capital_of_name(&self) -> bool {
        let is_mid_sentence = |at: usize| self.words[at].is_capital() && !self.opens(at);
        let opens_as_subject = || {
            let acts = |next: Word| {
                let is_verb = next.text.ends_with("ed") || (next.text.ends_with('s') && !next.text.ends_with("ss"));
                is_verb || next.is_capital() || next.is_among(&AFTER_A_NAME)
            };
            self.words[self.at.start].is_capital() && self.is_bare() && self.after().is_none_or(acts)
        };
        !self.follows(&ARTICLES)
            && self.text.contains(char::is_lowercase)
            && (self.at.clone().any(is_mid_sentence) || opens_as_subject())
    }

    /// As [`Self::is_name`], or else where the text has no capitals to tell by.
    pub fn may_be_name(&self) -> bool {
        self.is_name() || (self.is_caseless() && self.is_bare())
    }

    /// Whether it stands where only a person would, whatever its case: "thanks mark", or "MARK" among other words.
    pub fn is_person_spoken_to(&self) -> bool {
        let is_in_capitals = !self.text[self.bytes()].contains(char::is_lowercase) && !self.is_caseless();
        is_in_capitals || (self.is_bare() && (self.follows(&BEFORE_A_PERSON) || self.is_alone()))
    }

    /// Whether it is written as "the Widow" is.
    pub fn is_title(&self) -> bool {
        self.follows(&ARTICLES)
            && self.words[self.at.end - 1].is_capital()
            && !self.is_in_another_name()
            && !self.is_caseless()
    }

    /// Whether it follows "the", "his" or the like, and so means one that is known already.
    pub fn is_definite(&self) -> bool {
        self.follows(&DEFINITE)
    }

    pub fn is_caseless(&self) -> bool {
        let has_capitals = self.words.iter().any(|word| word.is_capital() && word.text != "I");
        !has_capitals || !self.text.contains(char::is_lowercase)
    }

    /// The next word, unless punctuation comes first.
    pub fn after(&self) -> Option<Word<'a>> {
        self.words.get(self.at.end).copied().filter(|_| self.is_joined(self.at.end))
    }

    fn follows(&self, list: &[&str]) -> bool {
        self.before().is_some_and(|word| word.is_among(list))
    }

    fn before(&self) -> Option<Word<'a>> {
        self.is_joined(self.at.start).then(|| self.words[self.at.start - 1])
    }

    fn is_alone(&self) -> bool {
        self.before().is_none() && self.after().is_none()
    }

    /// Nothing around it marks it as a noun or a verb.
    pub fn is_bare(&self) -> bool {
        !self.before().is_some_and(|word| DETERMINER.has_spelling(word.text))
            && !self.after().is_some_and(|word| DETERMINER.has_spelling(word.text) || word.is_among(&AFTER_A_VERB))
            && (self.is_alone() || !self.words[self.at.clone()].iter().all(|word| is_grammar(word.text)))
    }

    /// "Rose Tower" is no one, unlike "Captain Rose".
    fn is_in_another_name(&self) -> bool {
        let sides = [self.before().map(|_| self.at.start - 1), self.after().map(|_| self.at.end)];
        sides.into_iter().flatten().any(|at| {
            let word = self.words[at];
            word.is_capital()
                && !self.opens(at)
                && is_everyday(word.text)
                && !is_title(word.text)
                && !is_grammar(word.text)
        })
    }

    /// "Don't" does not hold "Don".
    fn is_negation(&self) -> bool {
        let next = self.words.get(self.at.end);
        next.is_some_and(|next| next.is_among(&["t"]) && matches!(self.gap_before(self.at.end), Some("'" | "’")))
    }

    fn is_joined(&self, at: usize) -> bool {
        self.gap_before(at).is_some_and(joins)
    }

    fn opens(&self, at: usize) -> bool {
        self.gap_before(at).is_none_or(opens_after)
    }

    fn gap_before(&self, at: usize) -> Option<&str> {
        gap_before(self.text, self.words, at)
    }
}

//! The words of a text, and whether a run of them is used as a name.

use crate::{
    chunk::{Word, WordId},
    dnd::talk::{
        Cue,
        vocabulary::{is_everyday, is_grammar},
    },
    names::is_title,
};
use std::ops::Range;

/// Names a run of words whatever its case and accents. "Isa" is not "is a", and "Shell" is not "she'll".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(u64);

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    /// Without an ending such as `'s`.
    pub key: Key,
    pub capital: bool,
    /// First in its sentence.
    pub opens: bool,
    /// Only a space or a hyphen parts it from the word before.
    pub joined: bool,
    start: u32,
    /// Before an ending such as `'s`.
    stem_end: u32,
    end: u32,
}

/// One text with its words.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
}

const ENDINGS: [&str; 3] = ["s", "ll", "d"];

/// Words that open a remark or are all of an answer, so that a capital and a pause do not make them a name.
static OPENS_A_REMARK: Cue = Cue::new(
    "sure/well/right/fine/good/great/cool/nice/okay/alright/perfect/true/sorry/please/thanks/maybe/now/anyway/done/\
     hope/guess/wait/look/listen/see/say/hey/hi/hello/yes/yeah/no/oh/so",
);

/// Words that follow a name at the start of a sentence, and hardly follow an adjective there.
static AFTER_A_NAME: Cue = Cue::new(
    "is/was/has/had/does/did/will/would/can/could/isn't/wasn't/doesn't/didn't/can't/won't/and/you/you're/your/what/just/\
     says/said/goes/went/takes/took/gets/got/looks/turns/walks/casts/rolls/makes/needs",
);
static YOU: Cue = Cue::new("you/your/you're/you'll");
const CASTING: [Key; 3] =
    [Key(WordId::plain("cast").0), Key(WordId::plain("casts").0), Key(WordId::plain("casting").0)];
/// How far from a name the "you" may be that shows it to be a call.
const CALL_REACH: usize = 4;

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 4 + 1);
    let mut offset = 0;
    // What stands in brackets is no speech, but its names are spelt like any others.
    for part_end in memchr::memchr2_iter(b'(', b'[', text.as_bytes()).map(|at| at + 1).chain([text.len()]) {
        for word in Word::split(&text[offset..part_end]) {
            let (start, end) = (offset + word.bytes().start, offset + word.bytes().end);
            let written = &text[start..end];
            // "Gonna" is read as two words, but a spelling goes by what is written.
            if let Some(last) = tokens.last_mut().filter(|last| last.end() == end) {
                last.key = Key::of_word(written);
                continue;
            }
            let is_plain = written.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let (stem, key) = match (!is_plain).then(|| written.rsplit_once(['\'', '’'])).flatten() {
                None => (written, Key(word.id.0)),
                Some((stem, ending)) if ENDINGS.contains(&ending) => (stem, Key::of_word(stem)),
                Some(_) => (written, Key::of_word(written)),
            };
            let follows = |last: &Token| matches!(&text[last.end as usize..start], " " | "-" | ". ");
            let joined = !word.after_pause && tokens.last().is_some_and(follows);
            let [start, stem_end, end] = [start, start + stem.len(), end].map(|at| at as u32);
            tokens.push(Token { key, capital: word.capital, opens: word.opens, joined, start, stem_end, end });
        }
        offset = part_end;
    }
    tokens
}

impl Key {
    pub fn of(name: &str) -> Self {
        Self::of_tokens(&tokens(name))
    }

    pub fn of_tokens(tokens: &[Token]) -> Self {
        Self::of_words(tokens.iter().map(|token| token.key))
    }

    pub fn of_words(words: impl Iterator<Item = Self>) -> Self {
        words.fold(Self(0), |key, word| Self(key.0.rotate_left(17).wrapping_mul(31) ^ word.0))
    }

    fn of_word(word: &str) -> Self {
        Self(WordId::of(word).0 ^ u64::from(word.contains(['\'', '’'])))
    }
}

impl Token {
    /// Whether it ends in `'s` or the like.
    pub fn has_ending(&self) -> bool {
        self.stem_end < self.end
    }

    pub fn end(&self) -> usize {
        self.end as usize
    }
}

impl<'a> Words<'a> {
    /// Where the words stand in the text, without the last one's ending.
    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        self.tokens[words.start].start as usize..self.tokens[words.end - 1].stem_end as usize
    }

    pub fn written(&self, words: Range<usize>) -> &'a str {
        &self.text[self.bytes(words)]
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.written(at..at + 1)
    }

    /// Whether these words exist, with no punctuation between them.
    pub fn run_on(&self, words: Range<usize>) -> bool {
        words.end <= self.tokens.len() && self.tokens[words.start + 1..words.end].iter().all(|token| token.joined)
    }

    /// Whether the words could well be said in their everyday sense. Two or more that each carry meaning
    /// hardly meet by chance.
    pub fn are_ordinary(&self, words: Range<usize>) -> bool {
        words.clone().all(|at| is_everyday(self.word(at)))
            && (words.len() == 1 || words.into_iter().any(|at| self.is_grammar(at)))
    }

    /// Whether everyday words stand here as a name does.
    pub fn are_used_as_name(&self, words: Range<usize>) -> bool {
        let (first, last) = (self.tokens[words.start], self.tokens[words.end - 1]);
        let before = first.joined.then(|| words.start - 1);
        let after = self.tokens.get(words.end).filter(|next| next.joined && !last.has_ending()).map(|_| words.end);
        // "The Ruby Tower" and "a Ruby" are about no one, unlike "Captain Ruby".
        let is_in_a_title = |at: usize| {
            let (token, word) = (self.tokens[at], self.word(at));
            token.capital && !token.opens && is_everyday(word) && !is_title(word) && !self.is_grammar(at)
        };
        let is_article = |at: usize| ["a", "an", "the"].iter().any(|it| self.word(at).eq_ignore_ascii_case(it));
        if before.is_some_and(is_article) || before.into_iter().chain(after).any(is_in_a_title) {
            return false;
        }
        if self.tokens[words.clone()].iter().any(|token| token.capital && !token.opens) {
            return true;
        }
        let is_grammar = words.clone().all(|at| self.is_grammar(at));
        let is_called = || self.are_called(words.clone());
        let acts = |next: usize| {
            self.is_among(&AFTER_A_NAME, next) || (self.tokens[next].capital && !is_everyday(self.word(next)))
        };
        match first.capital {
            _ if words.len() == 1 && self.is_among(&OPENS_A_REMARK, words.start) => false,
            _ if is_grammar => first.capital && is_called(),
            true => after.is_none_or(acts),
            false => is_called() || (last.has_ending() && self.is_before("turn", words.end)),
        }
    }

    /// Whether the words stand between two pauses and near a "you", as the name of someone spoken to does.
    pub fn are_called(&self, words: Range<usize>) -> bool {
        let is_joined = |at: usize| self.tokens.get(at).is_some_and(|token| token.joined);
        let is_you = |at: usize| {
            self.word(at).starts_with(['y', 'Y']) && self.is_among(&YOU, at) && !self.is_before("know", at + 1)
        };
        let near = words.start.saturating_sub(CALL_REACH)..self.tokens.len().min(words.end + CALL_REACH);
        !is_joined(words.start)
            && !is_joined(words.end)
            && !self.tokens[words.end - 1].has_ending()
            && near.filter(|at| !words.contains(at)).any(is_you)
    }

    pub fn is_grammar(&self, at: usize) -> bool {
        is_grammar(self.word(at))
    }

    /// Whether the word at `at` is "cast" or the like.
    pub fn is_casting(&self, at: usize) -> bool {
        CASTING.contains(&self.tokens[at].key)
    }

    /// Whether what starts at word `at` is being cast, as a spell is.
    pub fn is_cast(&self, at: usize) -> bool {
        self.tokens[at].joined && self.is_casting(at - 1)
    }

    fn is_among(&self, words: &Cue, at: usize) -> bool {
        words.has_spelling(self.whole(at))
    }

    fn is_before(&self, word: &str, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.joined) && self.whole(at).eq_ignore_ascii_case(word)
    }

    /// With its ending.
    fn whole(&self, at: usize) -> &'a str {
        &self.text[self.tokens[at].start as usize..self.tokens[at].end()]
    }
}

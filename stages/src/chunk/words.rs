//! A line of speech as words, with what its punctuation and case tell where it has any.

use crate::names::key;
use std::{cell::LazyCell, ops::Range};

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub id: WordId,
    /// Its value, if it is written in digits.
    pub digits: Option<u32>,
    pub capital: bool,
    pub possessive: bool,
    /// First in its sentence.
    pub opens: bool,
    /// First in its sentence, or after a comma or a dash.
    pub after_pause: bool,
    /// In a sentence that ends with a question mark.
    pub asked: bool,
    /// Between quotation marks.
    pub quoted: bool,
    start: u32,
    end: u32,
}

/// A hash of a word's letters and digits: "I'm" and "im" are one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordId(pub u64);

/// What stands between two words, the slightest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Filler,
    Comma,
    /// An ellipsis, or the end of a cue.
    Hesitation,
    Dash,
    Stop,
}

impl Word {
    /// The words of `text`, without fillers, stutters and a transcriber's notes such as "(laughter)".
    /// A line break in it is the end of a cue.
    pub fn split(text: &str) -> Vec<Self> {
        let mut words: Vec<Self> = Vec::with_capacity(text.len() / 4 + 1);
        let (mut gap, mut quoted, mut at) = (Gap::Stop, false, 0);
        // A speaker who breaks off, or starts to quote, starts afresh.
        let mut restart = 0;
        let mut last_close = memchr::memrchr2(b')', b']', text.as_bytes());
        let punctuated = LazyCell::new(|| text.contains(['.', '?', '!', ',', '…']));
        while let Some(c) = text[at..].chars().next() {
            if c.is_alphanumeric() {
                let word = Self { quoted, ..Self::starting(text, at) };
                if let Some(end) = word.end_as_filler(text, gap) {
                    (gap, at) = (if gap <= Gap::Comma { Gap::Filler } else { gap }, end);
                } else {
                    word.follow(&mut words, gap);
                    (gap, at) = (Gap::None, word.bytes().end);
                    at += usize::from(text.as_bytes().get(at) == Some(&b' '));
                }
                continue;
            }
            at += c.len_utf8();
            gap = gap.max(match c {
                '(' | '[' if last_close.is_some_and(|close| close >= at) => {
                    at += text[at..].find([')', ']']).unwrap_or(0);
                    last_close = last_close.filter(|&close| close > at);
                    Gap::None
                }
                '.' if words.last().is_some_and(|word| ABBREVIATIONS.contains(&&text[word.bytes()])) => Gap::None,
                '.' if text[at..].starts_with('.') || text[..at].ends_with("..") => Gap::Hesitation,
                '\n' if !*punctuated && !words.last().is_some_and(Self::dangles) => Gap::Stop,
                '…' | '\n' => Gap::Hesitation,
                '.' | '!' => Gap::Stop,
                '?' if gap != Gap::Stop => {
                    let sentence = words.iter().rposition(|word| word.opens).unwrap_or(0);
                    words.iter_mut().skip(sentence.max(restart)).for_each(|word| word.asked = true);
                    Gap::Stop
                }
                '"' | '“' | '”' => {
                    quoted = c == '“' || (c == '"' && !quoted);
                    restart = if quoted { words.len() } else { restart };
                    Gap::Dash
                }
                ',' => Gap::Comma,
                ';' | ':' | '–' => Gap::Dash,
                '—' | '-' if c == '—' || text[at..].starts_with(['-', ' ']) => {
                    restart = words.len();
                    Gap::Dash
                }
                _ => Gap::None,
            });
        }
        words
    }

    /// Whether a sentence that has got to this word must go on.
    pub fn dangles(&self) -> bool {
        DANGLING.contains(&self.id)
    }

    /// Where it stands in its line.
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Where this ends with its comma, if it is an "um", or a "like" or "you know" that is set apart.
    fn end_as_filler(&self, text: &str, gap: Gap) -> Option<usize> {
        let rest = &text[self.bytes().end..];
        let rest = match self.id {
            id if HESITATIONS.contains(&id) => rest.trim_start_matches([',', '…']),
            _ if gap == Gap::None => return None,
            LIKE => rest.strip_prefix([',', '…'])?,
            YOU => rest.strip_prefix(" know,")?,
            _ => return None,
        };
        Some(text.len() - rest.len())
    }

    /// Adds this to `words`. Speech-to-text marks every hesitation, so the words decide whether a clause ends there.
    fn follow(mut self, words: &mut Vec<Self>, gap: Gap) {
        let last = words.last().copied();
        if last.is_some_and(|last| last.id == self.id && gap != Gap::Stop && last.dangles()) {
            return;
        }
        let goes_on = || last.is_some_and(|last| last.dangles()) && !SECOND_THOUGHTS.contains(&self.id);
        let is_clause = || SECOND_THOUGHTS.contains(&self.id) || CLAUSE_OPENERS.contains(&self.id);
        (self.opens, self.after_pause) = match gap {
            Gap::None => (false, false),
            Gap::Stop => (true, true),
            Gap::Dash => (false, true),
            _ if goes_on() => (false, false),
            Gap::Comma => (false, true),
            Gap::Hesitation if self.capital => (true, true),
            Gap::Hesitation | Gap::Filler => (false, is_clause()),
        };
        words.push(self);
        if let Some(&(_, whole)) = SLURRED.iter().find(|(slurred, _)| *slurred == self.id) {
            words.last_mut().into_iter().for_each(|word| word.id = whole);
            words.push(Self { id: TO, opens: false, after_pause: false, capital: false, ..self });
        }
    }

    /// The word that starts at byte `start` of `line`.
    fn starting(line: &str, start: usize) -> Self {
        let rest = &line[start..];
        let (id, length) = plain_word(rest).unwrap_or_else(|| {
            let length = word_length(rest);
            (WordId::of(&rest[..length]), length)
        });
        let text = &rest[..length];
        let numeric = text.as_bytes()[0].is_ascii_digit();
        Self {
            id,
            digits: numeric.then(|| text.replace(',', "").parse().ok()).flatten(),
            capital: text.starts_with(char::is_uppercase),
            possessive: text.ends_with("'s") || text.ends_with("’s"),
            opens: false,
            after_pause: false,
            asked: false,
            quoted: false,
            start: start as u32,
            end: (start + length) as u32,
        }
    }
}

impl WordId {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn of(word: &str) -> Self {
        Self::EMPTY.then(word)
    }

    /// As [`Self::of`], for a constant that has only English letters.
    pub const fn plain(word: &str) -> Self {
        Self::EMPTY.hash(word)
    }

    /// The id of this word and `next` written as one.
    pub fn then(self, next: &str) -> Self {
        if next.is_ascii() { self.hash(next) } else { self.hash(&key(next)) }
    }

    /// FNV-1a.
    const fn hash(mut self, text: &str) -> Self {
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
                self = self.with(byte.to_ascii_lowercase());
            }
            rest = tail;
        }
        self
    }

    const fn with(self, byte: u8) -> Self {
        Self((self.0 ^ byte as u64).wrapping_mul(0x0100_0000_01b3))
    }
}

macro_rules! ids {
    ($($word:literal)*) => { &[$(WordId::plain($word)),*] };
}

const HESITATIONS: &[WordId] = ids!("um" "umm" "uh" "uhh" "er" "erm");
const DANGLING: &[WordId] = ids!(
    "a" "an" "the" "my" "your" "his" "its" "our" "their" "to" "of" "with" "at" "for" "from" "into" "and" "or" "but"
    "if" "as" "i" "i'm" "i'll" "we" "he" "she" "they" "will" "would" "going" "cast" "casts" "do" "use" "take" "give"
);
const SECOND_THOUGHTS: &[WordId] = ids!("no" "wait" "oh" "okay" "actually" "sorry" "well" "yeah");
const CLAUSE_OPENERS: &[WordId] = ids!("i" "i'm" "i'll" "we" "you're" "he" "she" "they" "it's" "that's" "so" "but");
/// Words that are read as two, the second being "to".
const SLURRED: [(WordId, WordId); 2] =
    [(WordId::plain("gonna"), WordId::plain("going")), (WordId::plain("wanna"), WordId::plain("want"))];
const LIKE: WordId = WordId::plain("like");
const YOU: WordId = WordId::plain("you");
const TO: WordId = WordId::plain("to");

const ABBREVIATIONS: [&str; 5] = ["Mr", "Mrs", "Ms", "Dr", "St"];

/// The id and the length of the word that `text` starts with, if it is just English letters. Most words are, and
/// this reads them in one pass.
fn plain_word(text: &str) -> Option<(WordId, usize)> {
    let mut id = WordId::EMPTY;
    for (at, byte) in text.bytes().enumerate() {
        if !byte.is_ascii_alphabetic() {
            return (at > 0 && matches!(byte, b' ' | b'.' | b',' | b'?' | b'!')).then_some((id, at));
        }
        id = id.with(byte | 0x20);
    }
    Some((id, text.len()))
}

/// An apostrophe between letters is part of a word, as is the comma of "1,500". "20gp" is two words.
fn word_length(text: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    let numeric = text.starts_with(|c: char| c.is_ascii_digit());
    while let Some((at, c)) = chars.next() {
        let joins = match c {
            '\'' | '’' => chars.peek().is_some_and(|(_, next)| next.is_alphabetic()),
            ',' => numeric && text[at + 1..].bytes().take_while(u8::is_ascii_digit).count() == 3,
            'c' | 'e' | 'g' | 'p' | 's' if numeric => !text[at + 1..].starts_with('p'),
            _ => c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c),
        };
        if !joins {
            return at;
        }
    }
    text.len()
}

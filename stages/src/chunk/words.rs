//! A line of speech as words, with what its punctuation and case tell where it has any.

use crate::names::key;
use std::ops::Range;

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

impl Word {
    /// The words of `text`, without a transcriber's notes such as "(laughter)".
    pub fn split(text: &str) -> Vec<Self> {
        let mut words: Vec<Self> = Vec::with_capacity(text.len() / 4);
        let (mut opens, mut after_pause, mut quoted, mut at) = (true, true, false, 0);
        // A speaker who breaks off, or starts to quote, starts afresh.
        let mut restart = 0;
        let mut last_close = text.rfind([')', ']']);
        while let Some(c) = text[at..].chars().next() {
            if c.is_alphanumeric() {
                let end = at + word_length(&text[at..]);
                words.push(Self { opens, after_pause: opens || after_pause, quoted, ..Self::new(text, at..end) });
                (opens, after_pause, at) = (false, false, end);
                continue;
            }
            at += c.len_utf8();
            match c {
                '(' | '[' if last_close.is_some_and(|close| close >= at) => {
                    at += text[at..].find([')', ']']).unwrap_or(0);
                    last_close = last_close.filter(|&close| close > at);
                }
                '.' if words.last().is_some_and(|word| ABBREVIATIONS.contains(&&text[word.bytes()])) => {}
                '.' | '!' | '…' => opens = true,
                '?' if !opens => {
                    let sentence = words.iter().rposition(|word| word.opens).unwrap_or(0);
                    words[sentence.max(restart)..].iter_mut().for_each(|word| word.asked = true);
                    opens = true;
                }
                '"' | '“' | '”' => {
                    quoted = c == '“' || (c == '"' && !quoted);
                    (after_pause, restart) = (true, if quoted { words.len() } else { restart });
                }
                ',' | ';' | ':' | '–' => after_pause = true,
                '—' => (after_pause, restart) = (true, words.len()),
                '-' if text[at..].starts_with(['-', ' ']) => (after_pause, restart) = (true, words.len()),
                _ => {}
            }
        }
        words
    }

    /// Where it stands in its line.
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    fn new(line: &str, bytes: Range<usize>) -> Self {
        let text = &line[bytes.clone()];
        let (id, numeric) = (WordId::of(text), text.starts_with(|c: char| c.is_ascii_digit()));
        Self {
            id,
            digits: numeric.then(|| text.replace(',', "").parse().ok()).flatten(),
            capital: text.starts_with(char::is_uppercase),
            possessive: text.ends_with("'s") || text.ends_with("’s"),
            opens: false,
            after_pause: false,
            asked: false,
            quoted: false,
            start: bytes.start as u32,
            end: bytes.end as u32,
        }
    }
}

impl WordId {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn of(word: &str) -> Self {
        Self::EMPTY.then(word)
    }

    /// The id of this word and `next` written as one.
    pub fn then(self, next: &str) -> Self {
        // FNV-1a.
        let hash = |next: &str| {
            let letters = next.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
            letters
                .fold(self.0, |hash, byte| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0000_01b3))
        };
        Self(if next.is_ascii() { hash(next) } else { hash(&key(next)) })
    }
}

const ABBREVIATIONS: [&str; 5] = ["Mr", "Mrs", "Ms", "Dr", "St"];

/// An apostrophe between letters is part of a word, as is the comma of "1,500". "20gp" is two words.
fn word_length(text: &str) -> usize {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    if letters > 0 && text.as_bytes().get(letters).is_none_or(|next| b" .,?!".contains(next)) {
        return letters;
    }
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

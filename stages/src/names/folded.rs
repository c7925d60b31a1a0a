//! Text reduced to what name matching looks at.

use std::sync::LazyLock;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Lower-case tokens without accents, with one space on either side of each.
///
/// An apostrophe of any style inside a word becomes `'`, and a final `'s` is a token of its own, so
/// that "Oda's" holds "Oda" while "don't" does not hold "Don".
#[derive(Clone, Debug, PartialEq)]
pub struct Folded(String);

impl Folded {
    pub fn new(text: &str) -> Self {
        let mut folded = Self(String::with_capacity(text.len() + 2));
        folded.0.push(' ');
        folded.push(&words(text, String::new()));
        folded
    }

    /// No name spans two passages.
    pub fn passages<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut folded = Self(String::with_capacity(texts.clone().map(|text| text.len() + 4).sum()));
        folded.0.push(' ');
        let mut passage = String::new();
        for text in texts {
            passage = words(text, passage);
            folded.0.push_str("\n ");
            folded.push(&passage);
        }
        folded
    }

    /// Whether the tokens of `name` stand here whole and in a row.
    pub fn holds(&self, name: &str) -> bool {
        let name = Self::new(name);
        name.0.len() > 1 && self.holds_folded(&name)
    }

    pub fn holds_folded(&self, name: &Self) -> bool {
        // `str::contains` looks for a needle's first and last byte, which here are the commonest.
        memchr::memmem::find(self.0.as_bytes(), name.0.as_bytes()).is_some()
    }

    /// The tokens, with a `"\n"` between passages.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ').filter(|token| !token.is_empty())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn push(&mut self, words: &str) {
        let mut parts = words.split('\'').peekable();
        self.0.push_str(parts.next().unwrap_or_default());
        while let Some(part) = parts.next() {
            let starts_word = |part: &str| part.starts_with(|c| c != ' ');
            let after_word = !self.0.ends_with(' ');
            if after_word && starts_word(part) {
                let is_final_s =
                    part.starts_with("s ") || (part == "s" && !parts.peek().is_some_and(|next| starts_word(next)));
                self.0.push_str(if is_final_s { " '" } else { "'" });
            } else if after_word {
                self.0.push(' ');
            }
            self.0.push_str(part.trim_start_matches(' '));
        }
    }
}

/// Lower-case letters and `'`, with one space after each run of them. They replace what `plain` holds.
fn words(text: &str, mut plain: String) -> String {
    const fn simplest(c: char, is_letter: bool) -> char {
        if is_letter {
            c
        } else if is_apostrophe(c) {
            '\''
        } else {
            ' '
        }
    }
    static ASCII: LazyLock<[u8; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| byte as u8).map(|byte| {
            if byte.is_ascii() {
                simplest(byte.to_ascii_lowercase() as char, byte.is_ascii_alphanumeric()) as u8
            } else {
                byte
            }
        })
    });
    plain.clear();
    plain.reserve(text.len() + 1);
    match text.is_ascii() {
        true => plain.push_str(text),
        false => plain_chars(text, |c| plain.push(simplest(c, is_letter(c)))),
    }
    let mut bytes = (plain + " ").into_bytes();
    // Every word of a campaign passes here, so the loop has no branch to mispredict.
    let (simple, mut length, mut last) = (&*ASCII, 0, b' ');
    for at in 0..bytes.len() {
        let byte = simple[usize::from(bytes[at])];
        bytes[length] = byte;
        length += usize::from((byte != b' ') | (last != b' '));
        last = byte;
    }
    bytes.truncate(length);
    String::from_utf8(bytes).expect("only ASCII was changed")
}

/// The letters and digits of `name`, without case or accents: equal keys are one name.
pub fn key(name: &str) -> String {
    let mut key = String::with_capacity(name.len());
    if name.is_ascii() {
        name.bytes().filter(u8::is_ascii_alphanumeric).for_each(|byte| key.push(byte.to_ascii_lowercase().into()));
    } else {
        plain_chars(name, |c| key.extend(is_letter(c).then_some(c)));
    }
    // A name of symbols alone, as chat nicknames can be, is still a name.
    if key.is_empty() { name.trim().to_owned() } else { key }
}

fn plain_chars(text: &str, each: impl FnMut(char)) {
    // An acute accent typed for an apostrophe would decompose into a space.
    let chars = text.chars().map(|c| if c == '´' { '\'' } else { c });
    // Through upper case, so that "ß" meets "ss" and the two sigmas meet.
    chars.nfkd().filter(|&c| !is_ornament(c)).flat_map(char::to_uppercase).flat_map(char::to_lowercase).for_each(each);
}

fn is_letter(c: char) -> bool {
    (c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))) && !is_apostrophe(c)
}

/// Accents and variation selectors. Other marks, such as the vowels of Indic scripts, tell names apart.
fn is_ornament(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}')
}

const fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '`' | '’' | '‘' | 'ʼ' | 'ʻ' | '′')
}

//! Comparing names, and finding them in speech.

mod folded;
mod list;
mod mentions;
mod sound;
mod sound_index;
mod spelling;
mod titles;

pub use folded::{Folded, key};
pub use list::{Entry, Kind, Names};
pub use sound::{Sound, likeness};
pub use sound_index::SoundIndex;
pub use spelling::{near_miss, singular, sound};
pub use titles::{is_proper, is_title, without_article};

/// The [`key`] of `name` without its article: "the ferryman" is "Ferryman".
pub fn bare_key(name: &str) -> String {
    key(without_article(name))
}

/// Names with one such key are one subject's. A thing is the same in the plural, but a person is not.
pub fn subject_key(name: &str, is_person: bool) -> String {
    if is_person { bare_key(name) } else { singular(name) }
}

/// `text` on one line, with single spaces between its words and no control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `text` with its first letter in upper case.
pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Whether `c` overrides the direction of the text after it, which can make that text read as something else.
pub fn turns_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether some reader of text would start a new line after `c`.
pub(crate) fn breaks_line(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

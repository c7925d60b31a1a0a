//! The ways in which speech-to-text misspells an invented name.

use super::{Folded, key, without_article};

/// A key that the spellings of one sound share: "Kathryn" and "Cathrin", but not "Mara" and "Mira".
pub fn sound(name: &str) -> String {
    // Doubled letters sound as one, but "Osric II" is not "Osric III".
    let last_word = name.rsplit(' ').next().unwrap_or(name);
    let numeral = if last_word.chars().all(|c| "IVXivx".contains(c)) { last_word } else { "" };
    let key = key(&name[..name.len() - numeral.len()]);
    let mut sound = String::with_capacity(key.len());
    let mut letters = key.chars().peekable();
    while let Some(letter) = letters.next() {
        let heard = match (letter, letters.peek()) {
            ('p', Some('h')) => letters.next().map_or('p', |_| 'f'),
            ('c', Some('h')) => 'c',
            ('c', Some('e' | 'i' | 'y')) | ('z', _) => 's',
            ('c' | 'q', _) => 'k',
            ('y', _) => 'i',
            ('e', _) if sound.ends_with('a') => 'i',
            _ => letter,
        };
        if heard.is_numeric() || !sound.ends_with(heard) {
            sound.push(heard);
        }
    }
    sound.extend(numeral.chars().map(|c| c.to_ascii_lowercase()));
    sound
}

/// A key that "Potions of Healing" shares with "a potion of healing". Not for people: Andreas is not Andrea.
pub fn singular(name: &str) -> String {
    let words = Folded::new(without_article(name));
    let stems: String = words.tokens().map(|word| word.strip_suffix('s').unwrap_or(word)).collect();
    if stems.is_empty() { key(name) } else { stems }
}

/// Whether `heard` is plausibly `name` misspelt. Short words must sound the same, and no word may
/// differ at either end, where related names do: "Marcella" is not "Marcello".
pub fn near_miss(heard: &str, name: &str) -> bool {
    Spoken::new(heard).is_near(&Spoken::new(name))
}

/// The [`sound`] of a name and of each of its words, for comparing it many times.
#[derive(Clone, Debug)]
pub(super) struct Spoken {
    pub words: Vec<String>,
    pub whole: String,
}

impl Spoken {
    pub fn new(name: &str) -> Self {
        Self { words: Folded::new(name).tokens().map(sound).collect(), whole: sound(name) }
    }

    /// Whether this is a [`near_miss`] of `name`.
    pub fn is_near(&self, name: &Self) -> bool {
        name.is_heard_as(&self.words, || &self.whole)
    }

    /// Whether the sounds of some `words` are a [`near_miss`] of this. `whole` is their sound as one.
    pub fn is_heard_as<'a>(&self, words: &[impl AsRef<str>], whole: impl FnOnce() -> &'a str) -> bool {
        if words.is_empty() {
            false
        } else if words.len() == self.words.len() {
            words.iter().zip(&self.words).all(|(a, b)| sounds_close(a.as_ref(), b))
        } else {
            // A name heard as two words, or two as one.
            let whole = whole();
            whole.len() >= SHORTEST_INEXACT && sounds_close(whole, &self.whole)
        }
    }

    /// A near miss has one of these in common with its name.
    pub fn ends(&self) -> impl Iterator<Item = Ends> {
        self.words.first().into_iter().chain([&self.whole]).map(|sound| ends(sound))
    }
}

pub(super) type Ends = (Option<char>, Option<char>);

fn ends(sound: &str) -> Ends {
    (sound.chars().next(), sound.chars().next_back())
}

const SHORTEST_INEXACT: usize = 7;

/// Whether two [`sound`]s are the same, or are long and differ by one edit between their ends.
pub(super) fn sounds_close(a: &str, b: &str) -> bool {
    a == b
        || (a.len().max(b.len()) >= SHORTEST_INEXACT
            && a.len().abs_diff(b.len()) <= 1
            && ends(a) == ends(b)
            && !a.contains(char::is_numeric)
            && strsim::osa_distance(a, b) <= 1)
}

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
    let (heard_words, name_words) = (Folded::new(heard), Folded::new(name));
    if heard_words.tokens().next().is_none() {
        false
    } else if heard_words.tokens().count() == name_words.tokens().count() {
        heard_words.tokens().zip(name_words.tokens()).all(|(a, b)| sounds_close(&sound(a), &sound(b)))
    } else {
        // A name heard as two words, or two as one.
        let (a, b) = (sound(heard), sound(name));
        a.len() >= SHORTEST_INEXACT && sounds_close(&a, &b)
    }
}

const SHORTEST_INEXACT: usize = 7;

fn sounds_close(a: &str, b: &str) -> bool {
    let ends = |word: &str| (word.chars().next(), word.chars().next_back());
    a == b
        || (a.len().max(b.len()) >= SHORTEST_INEXACT
            && a.len().abs_diff(b.len()) <= 1
            && ends(a) == ends(b)
            && !a.contains(char::is_numeric)
            && strsim::osa_distance(a, b) <= 1)
}

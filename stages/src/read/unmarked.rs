//! Names that no colon marks. `[laughs] No` and `[Noor] No` look alike, so nearly every turn must have one.

use super::label::{Label, Shape};
use super::split::ends_sentence;
use crate::document::Unit;
use std::collections::HashSet;

const BRACKETS: [(char, char); 3] = [('[', ']'), ('<', '>'), ('(', ')')];

/// Takes each turn's would-be name. Names come back, and there is more than one.
pub fn are_names<'a>(candidates: impl Iterator<Item = Option<&'a str>>) -> bool {
    let (mut turns, mut named, mut names) = (0, 0, HashSet::new());
    for candidate in candidates {
        turns += 1;
        if let Some(name) = candidate.filter(|name| is_name(name)) {
            named += 1;
            names.insert(name);
        }
    }
    named * 10 >= turns * 9 && names.len() > 1 && names.len() * 2 <= named
}

pub fn is_name(text: &str) -> bool {
    let has_shape = || Label::plain(text, "").is_some_and(|label| label.shape > Shape::Phrase);
    let ends_in_initial = text.strip_suffix('.').is_some_and(|rest| rest.ends_with(char::is_uppercase));
    text.contains(char::is_alphabetic) && (ends_in_initial || !ends_sentence(text)) && has_shape()
}

/// Finds the speakers of `[Noor] text`, `<Noor> text` and `(speaker 0) text`.
pub fn take_bracketed_names(units: &mut [Unit]) {
    if are_names(units.iter().map(|unit| Some(bracketed(unit)?.0))) {
        for unit in units {
            if let Some((name, speech)) = bracketed(unit) {
                (unit.speaker, unit.text) = (Some(name.into()), speech.into());
            }
        }
    }
}

fn bracketed(unit: &Unit) -> Option<(&str, &str)> {
    let split = |&(open, close): &(char, char)| unit.text.trim().strip_prefix(open)?.split_once(close);
    BRACKETS
        .iter()
        .find_map(split)
        .filter(|(name, speech)| unit.speaker.is_none() && is_name(name) && !speech.is_empty())
}

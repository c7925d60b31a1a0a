//! Names that no colon marks. `[laughs] No` and `[Noor] No` look alike, so nearly every turn must have one.

use super::label::{self, Label, Shape};
use super::split::ends_sentence;
use crate::document::Unit;
use std::collections::HashSet;

const BRACKETS: [(char, char); 3] = [('[', ']'), ('<', '>'), ('(', ')')];
const SEPARATORS: [&str; 6] = ["\t", " - ", " – ", " — ", " | ", "> "];
const GLANCE: usize = 40;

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
    text.contains(char::is_alphabetic)
        && (ends_in_initial || !ends_sentence(text))
        && has_shape()
        && !label::is_note(text)
}

/// Finds the speakers of `[Noor] text`, `Noor - text` and `Noor: text` among units that have none.
pub fn take_names(units: &mut [Unit]) {
    type Form = fn(&str) -> Option<(&str, &str)>;
    fn named(form: Form, unit: &Unit) -> Option<(&str, &str)> {
        let text = unit.speaker.is_none().then(|| unit.text.trim())?;
        form(text).filter(|(name, speech)| is_name(name) && !speech.is_empty())
    }
    let forms: [Form; 3] = [bracketed, separated, |text| Label::split(text).map(|label| (label.name, label.speech))];
    let holds = |form, units: &[Unit]| are_names(units.iter().map(|unit| Some(named(form, unit)?.0)));
    // Most files have no such names, which a glance at them shows.
    let is_possible = |form| units.iter().take(GLANCE).any(|unit| named(form, unit).is_some());
    let Some(form) = forms.into_iter().find(|&form| is_possible(form) && holds(form, units)) else { return };
    for unit in units {
        if let Some((name, speech)) = named(form, unit) {
            (unit.speaker, unit.text) = (Some(name.into()), speech.into());
        }
    }
}

/// Splits `[Noor] text`, `<Noor> text` and `(speaker 0) text`.
pub fn bracketed(text: &str) -> Option<(&str, &str)> {
    BRACKETS.iter().find_map(|&(open, close)| text.strip_prefix(open)?.split_once(close))
}

fn separated(text: &str) -> Option<(&str, &str)> {
    let splits = SEPARATORS.iter().filter_map(|separator| text.split_once(separator));
    splits.min_by_key(|(name, _)| name.len()).map(|(name, speech)| (name.trim_matches(['*', ' ']), speech))
}

//! The lines above the speech: a title, a date, a list of players.

use super::Line;
use crate::read::split::ends_sentence;

const MAX_LINES: usize = 12;
const MAX_LINE_BYTES: usize = 240;

/// Words that open a title or name one of its fields.
const TITLE_WORDS: &str = "title session episode chapter part campaign transcript transcription date time recorded \
                           recording exported generated created source duration language location players party \
                           attendees participants speakers summary subject topic note notes";

/// Splits off the block of settings between two rules that may open a Markdown file.
pub fn front_matter<'p, 'a>(page: &'p [&'a str]) -> (&'p [&'a str], &'p [&'a str]) {
    let is_fence = |line: &&str| line.trim() == "---";
    let is_setting =
        |line: &&str| line.split_once(':').is_some_and(|(key, _)| opens_like_a_title(key) || key == "tags");
    let closing = page.iter().skip(1).take(4 * MAX_LINES).position(is_fence).map(|at| at + 1);
    match closing {
        Some(closing) if is_fence(&page[0]) && page[1..closing].iter().any(is_setting) => page.split_at(closing + 1),
        _ => (&[], page),
    }
}

/// How many of the opening lines are not speech. When in doubt, a line is speech.
pub fn length(lines: &[Line<'_>]) -> usize {
    let is_structured = lines.iter().any(|line| !line.is_bare());
    let first_time = lines.iter().take(MAX_LINES).position(|line| line.start.is_some());
    let is_title = |at: usize| {
        let (line, below) = (&lines[at], &lines[at + 1..]);
        let Some(next) = below.first() else { return false };
        let speaks_again = |name| below.iter().filter_map(|line| line.label).any(|label| label.name == name);
        if line.start.is_some()
            || line.text.len() > MAX_LINE_BYTES
            || line.label.is_some_and(|label| speaks_again(label.name))
        {
            return false;
        }
        let is_sentence = ends_sentence(line.text);
        let says_so = opens_like_a_title(line.text) || line.text.ends_with("Transcript");
        let stands_apart = || {
            next.after_blank
                && below.len() > 2
                && below[1..].iter().filter(|line| line.after_blank).count() * 4 < below.len() - 1
        };
        match line.label {
            Some(label) => {
                says_so || !is_sentence && !label.speech.is_empty() && (first_time.is_some() || stands_apart())
            }
            None if is_structured => {
                let runs_on = next.is_bare() && !next.after_blank && next.text.starts_with(char::is_lowercase);
                says_so || stands_apart() && line.text.len() < 60 || !is_sentence && (first_time.is_some() || !runs_on)
            }
            None => !is_sentence && (stands_apart() || says_so && next.after_blank),
        }
    };
    let length = (0..lines.len().min(MAX_LINES)).take_while(|&at| is_title(at)).count();
    if length == MAX_LINES { 0 } else { length }
}

fn opens_like_a_title(text: &str) -> bool {
    let first = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    TITLE_WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(first))
}

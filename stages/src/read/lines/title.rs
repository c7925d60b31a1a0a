//! The lines above the speech: a title, a date, a list of players.

use super::{frame::is_note, line::Line};
use crate::read::label::{Label, Shape};
use crate::read::limits::MAX_TITLE_LINES;
use crate::read::split::ends_sentence;
use crate::read::{listed, words};

const MAX_LINE_BYTES: usize = 240;

/// Words that give a title away wherever they stand in it.
const TITLE_WORDS: &str = "session episode chapter campaign transcript transcription";

/// Words that open a line of facts about a recording.
const FIELDS: &str = "title part date time recorded recording exported generated created source duration language \
                      location players party attendees participants speakers summary subject topic note notes tags";

/// How many of the opening lines are not speech. When in doubt, a line is speech.
pub fn length(lines: &[Line<'_>]) -> usize {
    let is_structured = lines.iter().any(|line| !line.is_bare());
    let times_follow = lines.iter().take(MAX_TITLE_LINES + 1).any(Line::is_timed);
    let is_title = |at: usize| {
        let (line, below) = (&lines[at], &lines[at + 1..]);
        let Some(next) = below.first() else { return false };
        let speaks_again =
            |label: Label<'_>| below.iter().any(|line| line.label.is_some_and(|other| other.name == label.name));
        if line.is_timed() || line.text.len() > MAX_LINE_BYTES || line.label.is_some_and(speaks_again) {
            return false;
        }
        let gaps_below = below[1..].iter().filter(|line| line.after_blank).count();
        let stands_apart = next.after_blank
            && (gaps_below * 4 + 1 < below.len() || !is_structured && next.text.len() > 4 * MAX_LINE_BYTES);
        if ends_sentence(line.text) {
            let states_a_fact =
                next.after_blank || line.label.is_some() || is_note(line) || line.text.contains(char::is_numeric);
            let is_short = line.label.is_none() && line.text.len() < MAX_LINE_BYTES / 4;
            return is_structured && (opens_like_a_title(line.text) && states_a_fact || stands_apart && is_short);
        }
        let says_so = opens_like_a_title(line.text) || words(line.text).any(|word| listed(TITLE_WORDS, &word));
        let wraps = next.is_bare() && !next.after_blank;
        match line.label {
            _ if times_follow || is_note(line) => true,
            Some(label) if label.speech.is_empty() => false,
            Some(_) if opens_like_a_title(line.text) || line.text.ends_with("Transcript") => true,
            // Speech can look like this too, so the lines below have to show that it would be out of place.
            Some(label) => {
                let is_punctuated =
                    below.iter().filter(|line| ends_sentence(line.text)).count() * 2 > below.len().max(4);
                let looks_it = says_so || stands_apart || label.name.contains(' ') && is_title_case(label.speech);
                is_punctuated && looks_it && !wraps && label.speech.contains(char::is_alphabetic)
            }
            None if is_structured => says_so || !(wraps && next.text.starts_with(char::is_lowercase)),
            None => stands_apart || says_so && next.after_blank,
        }
    };
    let length = (0..lines.len()).take(MAX_TITLE_LINES + 1).take_while(|&at| is_title(at)).count();
    if length > MAX_TITLE_LINES { 0 } else { length }
}

fn opens_like_a_title(text: &str) -> bool {
    words(text).next().is_some_and(|first| listed(TITLE_WORDS, &first) || listed(FIELDS, &first))
}

fn is_title_case(text: &str) -> bool {
    let has_lower_case = text.contains(' ') && text.contains(char::is_lowercase);
    has_lower_case && Label::plain(text, "").is_some_and(|label| label.shape == Shape::Name)
}

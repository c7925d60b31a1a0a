//! What comes along when a transcript is copied out of a web page or cut down from captions.

use super::line::Line;
use crate::read::time;

/// Leaves out the lines that only count the turns, from 1.
pub fn without_counters(mut lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let counts_on = |next: &mut usize, line: &Line<'_>| {
        let counts_on = line.text.parse() == Ok(*next);
        *next += usize::from(counts_on);
        counts_on
    };
    let (mut end, mut next) = (1, 1);
    lines.iter().for_each(|line| _ = counts_on(&mut end, line));
    if end > 3 && end * 5 > lines.len() {
        lines.retain(|line| !counts_on(&mut next, line));
    }
    lines
}

/// A page has each time twice: as a clock, and in words for a screen reader. This leaves one of each pair, and one of
/// the two names that Teams puts beside them.
pub fn without_echoes(lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let mut kept: Vec<Line<'_>> = Vec::with_capacity(lines.len());
    for (at, line) in lines.iter().enumerate() {
        let above = kept.last().map_or("", |above| above.text);
        if !line.text.starts_with(|c: char| c.is_ascii_digit()) {
            kept.push(*line);
        } else if after_words(line.text, above) == Some("") {
            // YouTube puts the words on a line below the clock.
        } else if let Some((clock, speech)) = clock_then_words(line.text) {
            kept.push(Line { text: clock, ..*line });
            kept.extend((!speech.is_empty()).then(|| Line { text: speech, ..Line::default() }));
        } else if let Some(clock) = words_then_clock(line.text) {
            let again = lines.get(at + 1).and_then(|next| next.text.strip_prefix(above));
            if again.is_some_and(|rest| after_words(rest, clock) == Some("")) {
                kept.pop();
                kept.pop_if(|avatar| are_initials(avatar.text, above));
            } else {
                kept.push(Line { text: clock, ..*line });
            }
        } else {
            kept.push(*line);
        }
    }
    kept
}

/// Splits `1:061 minute, 6 secondsText`.
fn clock_then_words(text: &str) -> Option<(&str, &str)> {
    let digits = text.find(|c: char| !c.is_ascii_digit() && c != ':')?;
    let (clock, rest) = text.split_at_checked(text[..digits].rfind(':')? + 3)?;
    Some((clock, after_words(rest, clock).filter(|_| !rest.starts_with(' '))?.trim()))
}

/// The clock of `1 minute 6 seconds1:06`.
fn words_then_clock(text: &str) -> Option<&str> {
    let words = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    Some(&text[words.len()..]).filter(|clock| after_words(words, clock).is_some_and(|rest| rest.trim().is_empty()))
}

/// What follows, if `text` opens with the time of `clock` in words.
fn after_words<'a>(text: &'a str, clock: &str) -> Option<&'a str> {
    let total = time::seconds(Some(clock).filter(|clock| clock.len() < 10 && clock.contains(':'))?)? as u64;
    let mut rest = text;
    for (count, unit) in [(total / 3600, "hour"), (total / 60 % 60, "minute"), (total % 60, "second")] {
        let words = format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        rest = rest.trim_start_matches([',', ' ']).strip_prefix(&words).or((count == 0).then_some(rest))?;
    }
    Some(rest).filter(|rest| rest.len() < text.len())
}

fn are_initials(text: &str, name: &str) -> bool {
    let initials = || name.split(' ').filter_map(|word| word.chars().next());
    text.chars().count() <= 3
        && text.chars().next() == initials().next()
        && text.chars().all(|c| initials().any(|i| i == c))
}

//! Evidence as line numbers and a few quoted words, and the check that the words are really there.

use super::{Fault, Fields, Record};
use crate::{chunk::Chunk, names::Folded};
use regex::Regex;
use std::sync::LazyLock;

/// The warning on a record whose quotation stands in several places, none of which it cites.
pub const MISPLACED: &str = "misplaced_quote";
/// The reason for rejecting a record whose quotation is nowhere.
pub const NOT_FOUND: &str = "quote_not_found";

/// Sounds that a model leaves out when it quotes.
const FILLERS: [&str; 9] = ["um", "umm", "uh", "uhm", "er", "erm", "ah", "hmm", "like"];
const MOST_RANGES: usize = 64;

/// The first and last numbers of each range in a text such as `12-15, 20`.
pub(super) fn ranges(lines: &str) -> Vec<(i64, i64)> {
    static RANGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([0-9]+)(?:[\] ]*(?:-+|–|—|to|\.\.)[\[ ]*([0-9]+))?").expect("it is valid"));
    let number = |digits: regex::Match| digits.as_str().parse().unwrap_or(i64::MAX);
    let found = RANGE.captures_iter(lines).take(MOST_RANGES);
    found.filter_map(|range| range.get(1).map(|first| (number(first), number(range.get(2).unwrap_or(first))))).collect()
}

/// Whether `text` holds `quote`, allowing for case, punctuation, fillers, stutters and words left out at an ellipsis.
pub fn is_quoted_in(quote: &str, text: &str) -> bool {
    let text = letters(text);
    quote.split(['…', '.', '!', '?']).all(|part| text.contains(&letters(part)))
}

/// Makes `record` cite the place where its `quote` stands, or gives the fault if there is none.
pub(super) fn check(
    record: &mut Record<Fields>,
    quote: &str,
    cited: &[(i64, i64)],
    chunk: &Chunk,
) -> Result<(), Fault> {
    // A model may copy a line's number and speaker with its words.
    let forms = || [Some(quote), quote.split_once(": ").map(|(_, words)| words)].into_iter().flatten();
    let holds = |text: &str| forms().any(|quote| is_quoted_in(quote, text));
    if holds(&cited.iter().map(|&(first, last)| chunk.text_of_lines(first, last)).collect::<Vec<_>>().join(" ")) {
        return Ok(());
    }
    let last = chunk.line_count() as i64;
    let places_of = |length: i64| -> Vec<_> {
        (1..=last - length).filter(|&first| holds(&chunk.text_of_lines(first, first + length))).collect()
    };
    // Captions may break the words across two lines.
    let (length, places) = [0, 1]
        .into_iter()
        .map(|length| (length, places_of(length)))
        .find(|(_, it)| !it.is_empty())
        .ok_or_else(|| Fault::new(NOT_FOUND, format!("its quotation {quote:?} is not in the transcript")))?;
    match places[..] {
        [first] => {
            record.source_refs.push(chunk.reference(first, first + length));
            record.warn(
                "added_source_ref",
                "its quotation stands outside the lines that it cited, so it cites those too",
            );
        }
        _ => record.warn(MISPLACED, &format!("the cited lines do not hold its quotation {quote:?}")),
    }
    Ok(())
}

fn letters(text: &str) -> String {
    let folded = Folded::new(text);
    let mut words: Vec<_> = folded.tokens().filter(|word| !FILLERS.contains(word)).collect();
    words.dedup();
    words.concat().replace('\'', "").replace("youknow", "")
}

//! The sections that scripts and services put above and below the turns: instructions, a summary, statistics.

use super::line::{Line, heading};
use crate::read::label::{self, Label};
use crate::read::split::ends_sentence;
use crate::read::{listed, words};
use std::collections::HashMap;
use std::ops::Range;

/// Without a heading to say so, a longer section is not taken for a preamble or a footer.
const MAX_LINES: usize = 60;

/// The words of a heading such as `Full transcript`.
const ANNOUNCING: &str = "transcript transcription the full raw complete detailed timestamped";

/// How many lines there are down to the heading that announces the transcript, or to the end of the block of settings
/// between two rules that may open a Markdown file.
pub fn announced_start(lines: &[Line<'_>]) -> usize {
    let announces = |&(at, line): &(usize, &Line<'_>)| {
        let is_set_off = line.text.starts_with(['#', '*'])
            || at < MAX_LINES && line.text.trim_end_matches(':').ends_with("Transcript");
        is_set_off
            && words(line.text).all(|word| listed(ANNOUNCING, &word))
            && words(line.text).any(|word| word.starts_with("transcript"))
    };
    let headings: Vec<_> = lines.iter().enumerate().filter(announces).collect();
    // The same heading comes again where files were joined.
    let is_single = |line: &Line<'_>| headings.iter().filter(|(_, other)| other.text == line.text).count() == 1;
    let last = headings.last().filter(|(at, line)| is_single(line) && (lines.len() - at - 1) * 4 > *at);
    let settings = || {
        let end = (1..lines.len()).take(MAX_LINES).find(|&at| lines[at].after_rule)?;
        (lines[0].after_rule && lines[..end].iter().any(is_note)).then_some(end)
    };
    last.map(|(at, _)| at + 1).or_else(settings).unwrap_or(0)
}

/// The lines from the section with the first turn to the section with the last. Headings and rules divide sections.
pub fn body(lines: &[Line<'_>]) -> Range<usize> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    lines.iter().filter_map(|line| line.label).for_each(|label| *counts.entry(label.name).or_default() += 1);
    let is_regular = |line: &&Line<'_>| line.label.is_some_and(|label| counts[label.name] > 1);
    let mostly = |holds: &dyn Fn(&Line<'_>) -> bool| {
        lines.iter().filter(is_regular).map(|line| if holds(line) { 1 } else { -1 }).sum::<isize>() > 0
    };
    let (are_listed, are_punctuated) = (mostly(&is_listed), mostly(&|line| ends_sentence(line.text)));
    let are_timed = mostly(&|line| line.is_timed());
    let is_turn = |line: &Line<'_>| line.is_timed() || !are_timed && is_regular(&line) && is_listed(line) == are_listed;
    let (Some(first), Some(last)) = (lines.iter().position(is_turn), lines.iter().rposition(is_turn)) else {
        return 0..lines.len();
    };

    // Somebody who speaks only once may do so in a section of their own.
    let may_be_turn = |line: &Line<'_>| {
        let is_whole = !are_punctuated || line.awaits_speech() || ends_sentence(line.text);
        line.label.is_some() && is_listed(line) == are_listed && is_whole && !lines[first].is_timed()
    };
    let is_frame = |section: &[Line<'_>]| section.len() <= MAX_LINES && !section.iter().any(may_be_turn);
    let divides = |at: usize| lines[at].after_rule || lines[at].is_heading();
    let start = (0..=first).rfind(|&at| divides(at)).filter(|&at| is_frame(&lines[..at]));

    // Where most speech has no label and no time, so may the speech of a last section.
    let is_dense = lines[first..=last].iter().filter(|line| is_turn(line)).count() * 4 > (last - first) * 3;
    let end = (last + 1..lines.len()).find(|&at| {
        let says_so = is_note(&lines[at]) && (divides(at) || lines[at].after_blank && !ends_sentence(lines[at].text));
        says_so && lines[at].is_heading() || (says_so || divides(at) && is_dense) && is_frame(&lines[at..])
    });
    start.unwrap_or(0)..end.unwrap_or(lines.len())
}

/// Whether a line is a heading such as `## Summary`, or a fact such as `Duration: 2:16`.
pub fn is_note(line: &Line<'_>) -> bool {
    let name = heading(line.text).map(|(_, text)| text).or_else(|| Some(Label::split(line.text)?.name));
    let is_section = |name: &str| words(name).any(|word| listed("scene round chapter part", &word));
    line.is_bare() && name.is_some_and(|name| label::is_note(name) && !is_section(name))
}

fn is_listed(line: &Line<'_>) -> bool {
    crate::read::is_listed(line.text)
}

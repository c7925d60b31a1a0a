//! Finds the cues among a caption file's lines. Timing lines anchor them, since blank lines come and go.

use super::Cue;
use crate::document::UnitId;
use crate::read::fault::{Fault, quoted};
use crate::read::limits::MAX_TITLE_LINES;
use crate::read::split;
use crate::read::time::{self, CLOCK};
use regex::Regex;
use std::sync::LazyLock;

/// WebVTT lets any line name a cue, but a longer one is more likely stray speech.
const MAX_IDENTIFIER_WORDS: usize = 6;

/// It has no groups, since capturing them is slow.
static TIMING: LazyLock<Regex> = LazyLock::new(|| {
    let setting = r"[ \t]+(?:align|position|line|size|vertical|region|[XY][12]):[^ \t]+";
    let subviewer = r"[0-9]+:[0-9]{2}:[0-9]{2}\.[0-9]{3}";
    let pattern =
        format!(r"^(?:{CLOCK}[ \t]*(?:--|[–—])>[ \t]*{CLOCK}(?:{setting})*(?:[ \t]|$)|{subviewer},{subviewer}$)");
    Regex::new(&pattern).expect("the pattern is valid")
});

pub struct Captions<'a> {
    pub format: &'static str,
    pub title: Vec<&'a str>,
    pub cues: Vec<Cue<'a>>,
}

pub fn recognizes(lines: &[&str]) -> bool {
    let is_timed = || lines.iter().any(|line| is_broken_timing(line) || Timing::of(line.trim()).is_some());
    opening(lines).any(|line| Timing::of(line).is_some()) || opening(lines).any(is_signature) && is_timed()
}

/// People cut the times out of WebVTT to shorten it, which leaves text under its header.
pub fn without_header(lines: Vec<&str>) -> Vec<&str> {
    if opening(&lines).any(is_signature) { spoken(&lines, true).collect() } else { lines }
}

pub fn parse<'a>(lines: &[&'a str]) -> Result<Captions<'a>, Fault> {
    let is_webvtt = opening(lines).any(is_signature);
    let timings: Vec<_> =
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, Timing::of(line.trim())?))).collect();
    let unpadded = timings.iter().any(|(_, timing)| is_unpadded(timing.start) || is_unpadded(timing.end));
    let mut title = Vec::new();
    let mut cues: Vec<Cue<'a>> = Vec::with_capacity(timings.len());
    let mut from = 0;
    for (at, timing) in timings.iter().map(|(at, timing)| (*at, Some(timing))).chain([(lines.len(), None)]) {
        let between = &lines[from..at];
        if let Some(broken) = between.iter().position(|line| is_broken_timing(line)) {
            let cause = format!("the cue's times {} cannot be read", quoted(between[broken]));
            return Err(Fault::new(cause, "write them like `00:01:02.500 --> 00:01:04.000`").at(from + broken + 1));
        }
        let identifier = timing.and_then(|_| identifier(between, cues.last(), is_webvtt));
        let body = spoken(&between[..identifier.unwrap_or(between.len())], is_webvtt);
        match cues.last_mut() {
            Some(cue) => cue.lines.extend(body),
            None => title.extend(body.filter(|line| !line.trim().is_empty())),
        }
        if let Some(Timing { start, end, speech }) = timing {
            let number = identifier.and_then(|at| number(between[at]));
            let lines = Vec::from_iter(Some(*speech).filter(|speech| !speech.is_empty()));
            cues.push(Cue { number, start: seconds(start, unpadded), end: seconds(end, unpadded), lines });
        }
        from = at + 1;
    }
    check_ending(lines, cues.last())?;
    Ok(Captions { format: if is_webvtt { "WebVTT captions" } else { "SubRip captions" }, title, cues })
}

struct Timing<'a> {
    start: &'a str,
    end: &'a str,
    /// Some scripts put the text on the same line.
    speech: &'a str,
}

impl<'a> Timing<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let whole = TIMING.find(line)?.as_str();
        let (start, rest) = whole.split_once('>').or_else(|| whole.split_once(','))?;
        let start = start.trim_end_matches(|c: char| !c.is_ascii_digit());
        Some(Self { start, end: rest.split_whitespace().next()?, speech: line[whole.len()..].trim() })
    }
}

fn opening<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).take(MAX_TITLE_LINES + 2)
}

fn is_signature(line: &str) -> bool {
    line.split_whitespace().next() == Some("WEBVTT")
}

/// A line of the header such as `Kind: captions`.
fn is_setting(line: &str) -> bool {
    line.contains([':', '=']) && line.split_whitespace().count() <= 2
}

fn number(line: &str) -> Option<UnitId> {
    line.trim().parse().ok().filter(|number| *number >= 0)
}

/// Which of the lines between two timing lines, if any, names the second cue. It may just as well be speech: `17`.
fn identifier(between: &[&str], previous: Option<&Cue<'_>>, is_webvtt: bool) -> Option<usize> {
    let at = between.iter().rposition(|line| !line.trim().is_empty())?;
    let (above, line) = (&between[..at], between[at].trim());
    let adjacent = at + 1 == between.len();
    let follows_text = above.iter().any(|line| !line.trim().is_empty());
    let opens_block =
        above.last().map_or(previous.is_none(), |gap| gap.is_empty() || follows_text && gap.trim().is_empty());
    let is_identifier = match (number(line), previous) {
        (Some(_), None) => true,
        (Some(number), Some(Cue { number: Some(last), .. })) => {
            number - 1 == *last && (adjacent || opens_block) || adjacent && (opens_block || follows_text)
        }
        (Some(_), Some(_)) => adjacent && opens_block,
        (None, _) => {
            let is_guid =
                line.len() >= 32 && line.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-/".contains(&byte));
            let is_speech = split::ends_sentence(line)
                || line.starts_with("<v ")
                || line.split_whitespace().count() > MAX_IDENTIFIER_WORDS;
            is_guid || is_webvtt && adjacent && opens_block && !is_speech
        }
    };
    is_identifier.then_some(at)
}

/// Leaves out WebVTT's header, comments, styles and regions.
fn spoken<'a>(lines: &[&'a str], is_webvtt: bool) -> impl Iterator<Item = &'a str> {
    let (mut opens_block, mut aside, mut in_header) = (false, false, false);
    lines.iter().copied().filter(move |line| {
        let keyword = line.split_whitespace().next();
        let is_aside = opens_block && (keyword == Some("NOTE") || matches!(line.trim(), "STYLE" | "REGION"));
        aside = keyword.is_some() && (aside || is_webvtt && is_aside);
        opens_block = keyword.is_none();
        in_header = is_signature(line) || in_header && is_setting(line);
        !aside && !in_header
    })
}

fn is_broken_timing(line: &str) -> bool {
    let before_arrow = line.split_once("->").map(|(before, _)| before.trim());
    before_arrow.is_some_and(|time| {
        time.starts_with(|c: char| c.is_ascii_digit()) && time.matches([':', ',', '.']).count() > 1 && time.len() < 20
    })
}

/// A last block with nothing but a cue's number or half of its times means that the rest of the file is missing.
fn check_ending(lines: &[&str], last: Option<&Cue<'_>>) -> Result<(), Fault> {
    let Some(cue) = last else { return Ok(()) };
    let mut blocks = cue.lines.split(|line| line.trim().is_empty()).filter(|block| !block.is_empty());
    let is_timing = |line: &&str| line.bytes().all(|byte| b"0123456789:.,- ".contains(&byte));
    if blocks.next_back().is_some_and(|block| block.iter().all(is_timing)) && blocks.next().is_some() {
        return Err(Fault::new("the file is cut off inside a cue", "export or copy it again").at(lines.len()));
    }
    Ok(())
}

/// Older Teams files write each field as a bare number: `0:1:2.80`.
fn is_unpadded(time: &str) -> bool {
    let mut widths = time.as_bytes().split(|byte| !byte.is_ascii_digit()).map(<[u8]>::len);
    let [hours, minutes, seconds, fraction] = [(); 4].map(|()| widths.next() == Some(1));
    (minutes || seconds || hours && fraction) && time.matches(':').count() == 2
}

fn seconds(time: &str, unpadded: bool) -> f64 {
    let read = |time| time::seconds(time).unwrap_or_default();
    match time.split_once('.') {
        Some((clock, milliseconds)) if unpadded && milliseconds.len() <= 3 => read(clock) + read(milliseconds) / 1000.0,
        _ => read(time),
    }
}

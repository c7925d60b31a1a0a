//! Finds the time that a line of text carries, however it is written and wherever it stands.

use super::time::{self, CLOCK};
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// A time lies within this many bytes of its line's start.
const HEAD_BYTES: usize = 200;

/// `0:01:02`, `[62.5s -> 64.0s]`, `{1m2s}`, `1 minute, 2 seconds`, `(2031-05-17 20:15)` or `Today at 8:15 PM`.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let with_units = r"(?:(?:,? )??[0-9]+(?:\.[0-9]+)? ?(?:hours?|minutes?|seconds?|hrs?|mins?|secs?|ms|[hms]))+";
    let time = format!("{CLOCK}|{with_units}|[0-9]+(?:[.,][0-9]+)?");
    let date = "[0-9]{1,4}[-./] ?[0-9A-Za-z]{1,3}[-./] ?[0-9]{1,4}|Today at|Yesterday at";
    let parts = [
        r"(?:(?<open>[\[({<] *)|^|[ \t*`])",
        &format!(r"(?:(?<date>{date})\.?(?:,? |T))?"),
        &format!(r"(?<start>{time})(?: ?(?<half>[AP]M|[ap]m)|Z|\+[0-9:]{{4,5}})?"),
        &format!("(?: *(?:-->|->|[-–—→]) *(?<end>{time}))?"),
        r"(?:(?<close> *[\])}>])[*_`]*:?\**|[*`]*:?\**(?:[ \t]|$))",
    ];
    Regex::new(&parts.concat()).expect("the pattern is valid")
});

/// A time or a span, and the text on either side of it.
#[derive(Clone, Copy)]
pub struct Stamp<'a> {
    /// Both are without the marks that only set the time off.
    pub before: &'a str,
    pub after: &'a str,
    pub start: f64,
    pub end: Option<f64>,
    /// As it is written, since the other lines decide which number is the month.
    pub date: Option<&'a str>,
    /// It is a clock's reading, and not an offset into a recording.
    pub is_time_of_day: bool,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Nobody says a time this way: `[12:03]`, `0:12:03`.
    Written,
    /// Speech may hold it too: `10:30`, `(10 minutes)`.
    Either,
    /// It ends its line, and is just as people say it: `10 minutes`.
    Spoken,
}

impl<'a> Stamp<'a> {
    /// The first in a trimmed line.
    pub fn find(line: &'a str) -> Option<Self> {
        let head = &line[..line.floor_char_boundary(HEAD_BYTES)];
        // Most lines of untimed speech have no digit, and need no pattern.
        head.bytes().find(u8::is_ascii_digit)?;
        let mut from = 0;
        loop {
            let found = STAMP.captures_at(head, from)?;
            if let Some(stamp) = Self::of(line, &found) {
                return Some(stamp);
            }
            // The number in `Speaker 1 - 0:05` is no time, but what seemed to be the end of its span is one.
            from = found.name("start")?.end();
        }
    }

    /// The one in brackets that ends a line. What stands before it is left as it is.
    pub fn closing(line: &'a str) -> Option<Self> {
        let (before, last) = line.split_at(line.strip_suffix([']', ')', '}'])?.rfind(['[', '(', '{'])?);
        let stamp = Self::find(last).filter(|stamp| stamp.before.is_empty() && stamp.after.is_empty())?;
        Some(Self { before, ..stamp })
    }

    fn of(line: &'a str, found: &Captures<'a>) -> Option<Self> {
        let group = |name| found.name(name).map(|group| group.as_str().trim());
        let (start, end, date, half) = (group("start")?, group("end"), group("date"), group("half"));
        let (before, after) = (&line[..found.get_match().start()], line[found.get_match().end()..].trim());
        let is_bracketed = group("open").is_some();
        // In `0:20 - 17`, somebody says a number.
        let said = found.name("end").filter(|end| !is_bracketed && start.contains(':') && !end.as_str().contains(':'));
        let (end, after) = said.map_or((end, after), |number| (None, &line[number.start()..]));
        let letters = start.matches(char::is_alphabetic).count();
        let has_fraction_or_end = start.contains('.') || end.is_some();
        let is_compact =
            !start.contains(' ') && start.ends_with('s') && (has_fraction_or_end || letters > 1 && start.contains('m'));
        // A bare number is a time only in brackets, and with a fraction or an end: `[62.5]`, but not `[3]`.
        let manner = match start.matches(':').count() {
            _ if is_bracketed != group("close").is_some() => return None,
            2 => Manner::Written,
            0 if is_bracketed && letters == 0 && !has_fraction_or_end => return None,
            _ if is_bracketed && letters < 2 => Manner::Written,
            0 if !is_bracketed && !is_compact => (letters > 1 && line.ends_with(start)).then_some(Manner::Spoken)?,
            _ => Manner::Either,
        };
        let is_time_of_day = date.or(half).is_some();
        let read = |text| if is_time_of_day { time::on_clock(text, half) } else { time::seconds(text) };
        let bare = before.strip_suffix(" _").unwrap_or(before).trim_matches(|c| " \t-–—|@,#*`>+•".contains(c));
        // After `Noor 0:05`, a dash belongs to the speech. After `0:05` or `Noor - 0:05`, it does not.
        let undashed = after.split_once(' ').filter(|(mark, _)| {
            ["-", "–", "—", "|"].contains(mark) && (bare.is_empty() || before.trim_end().ends_with(mark))
        });
        Some(Self {
            before: bare,
            after: undashed.map_or(after, |(_, rest)| rest.trim()),
            start: read(start)?,
            end: end.and_then(read),
            date,
            is_time_of_day,
            manner,
        })
    }
}

//! Where a text puts its times and speakers. The whole file chooses one layout, so no stray line can.

use super::Line;
use crate::read::label::{self, Cast, Label};
use crate::read::time::{self, CLOCK};
use crate::read::unmarked;
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;

/// A time and a label lie within this many bytes of a line's start.
const HEAD_BYTES: usize = 200;

/// The layouts in which a name's place beside the time marks it, the strictest first.
static NAME_AND_TIME: LazyLock<[Layout; 6]> = LazyLock::new(|| {
    let time = format!("(?<start>{CLOCK})(?: ?(?<half>[AP]M))?");
    let span = format!("{time}(?: ?[-–] ?(?<end>{CLOCK}))?");
    let name = r"^[#* ]*(?<name>[^:]+?)\**";
    let zoom = r"^(?<name>\[.+\]) +(?<start>[0-9]{1,2}:[0-9]{2}:[0-9]{2})(?: ?(?<half>[AP]M))?$";
    let otter = format!(r"{name}(?:  |\t)[ \t]*{time}$");
    let inline = format!(r"{name}[ \t]+(?:[-–—|] )?[\[(]?{span}[\])]?\**:?\**(?:[ \t]+|$)");
    let after_colon = format!(r"{name}:\** +[\[(]{span}[\])]");
    let time_above = format!(r"^[#* ]*[\[(]?{span}[\])]?\**[ \t]+(?:[-–—|] )?\**(?<name>[^:]+?)\**$");
    let zoom_chat = format!(r"^{time}[ \t]+From +(?<name>[^:]+?)(?: +[Tt]o +[^:]+?)? ?:");
    [
        Layout::new("Zoom saved chat", &zoom_chat, true),
        Layout { stands_above: true, ..Layout::new("time and speaker above each turn", &time_above, false) },
        Layout::new("Zoom saved captions", zoom, true),
        Layout::new("speaker and time above each turn", &otter, false),
        Layout::new("`Name time text` lines", &inline, false),
        Layout::new("`Name: [time] text` lines", &after_colon, false),
    ]
});

/// A time or a span that opens a line: `[0:01:02]`, `1:02:`, `**[62.5s -> 64.0s]`, `[2031-05-17 20:15]`.
static TIME_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    let time = format!(r"(?:{CLOCK}|[0-9]+(?:[.,][0-9]+)?s?)");
    let date = "(?:(?<date>[0-9]{4}-[0-9]{2}-[0-9]{2})[ T])?";
    let span = format!(r"{date}(?<start>{time})(?: ?(?<half>[AP]M))?(?: *(?:-->|->|[-–—→]) *(?<end>{time}))?");
    let closing = r"(?:(?<close> *[\])])(?:\*\*|`)?:?(?: +[-–—|] )?|(?:\*\*|`)?(?::? +[-–—|] |:?(?:[ \t]|$)))";
    Regex::new(&format!(r"^(?:[-*] )?(?:\*\*|`)?(?<open>[\[(] *)?{span}{closing}")).expect("the pattern is valid")
});

pub struct Parsed<'a> {
    /// Set where the layout itself shows who speaks. Otherwise the labels are only candidates.
    pub format: Option<&'static str>,
    pub lines: Vec<Line<'a>>,
    /// The times are a clock's, not offsets into a recording.
    pub time_of_day: bool,
}

pub fn parse<'a>(lines: &[Line<'a>]) -> Parsed<'a> {
    let usual = time_first(lines);
    let cast = Cast::of(usual.lines.iter().filter(|line| !line.is_marker()).map(|line| line.label));
    let opens_unit = |line: &Line<'_>| line.start.is_some() || line.label.is_some_and(|label| cast.has(&label));
    let is_awaited = |at: usize| at > 0 && usual.lines[at - 1].awaits_speech() && !usual.lines[at].awaits_speech();
    let usual_turns = usual.lines.iter().enumerate().filter(|(at, line)| opens_unit(line) && !is_awaited(*at)).count();
    if let Some(parsed) = names_beside_times(lines, &usual) {
        return parsed;
    }
    let mut others: Vec<_> = NAME_AND_TIME.iter().filter_map(|layout| layout.parse(lines)).collect();
    others.extend(speaker_headings(lines));
    let turns = |parsed: &Parsed<'_>| parsed.lines.iter().filter(|line| line.label.is_some()).count();
    let most = others.iter().map(turns).max().unwrap_or(0);
    let best = others.into_iter().find(|parsed| turns(parsed) * 2 >= most);
    best.filter(|parsed| turns(parsed) >= usual_turns).unwrap_or(usual)
}

/// The level and text of a Markdown heading.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    ((1..=6).contains(&level) && text.starts_with(' ')).then(|| (level, text.trim_matches([' ', '#', '*', ':'])))
}

struct Layout {
    format: &'static str,
    /// Matches a line up to its speech, with the groups `name` and `start`.
    head: Regex,
    time_of_day: bool,
    /// A short line of speech has this form too, so most matches must have speech below them.
    stands_above: bool,
}

impl Layout {
    fn new(format: &'static str, head: &str, time_of_day: bool) -> Self {
        Self { format, head: Regex::new(head).expect("the pattern is valid"), time_of_day, stands_above: false }
    }

    fn parse<'a>(&self, lines: &[Line<'a>]) -> Option<Parsed<'a>> {
        let mut with_half_of_day = 0;
        let mut turn = |line: &Line<'a>| {
            let head = self.head.captures(head(line.text))?;
            let (name, speech) = (head.name("name")?.as_str(), &line.text[head.get_match().end()..]);
            let label = match name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
                _ if !name.contains(char::is_alphabetic) => None,
                Some(name) => Label::marked(name, speech),
                None => Label::plain(name, speech),
            }?;
            with_half_of_day += usize::from(head.name("half").is_some());
            Some(Line { label: Some(label), ..timed(line, &head) })
        };
        let turns: Vec<_> = lines.iter().map(&mut turn).collect();
        // "We meet at 10:30" has the form of a turn, but not the name.
        let cast = Cast::of(turns.iter().flatten().map(|turn| turn.label));
        let confirmed = |turn: &Line<'_>| turn.label.is_some_and(|label| cast.has(&label));
        let count = turns.iter().flatten().filter(|turn| confirmed(turn)).count();
        let opens_file = turns.first()?.as_ref().is_some_and(confirmed);
        if count * 20 < lines.len() && count < 20 || count < 2 && !(opens_file && lines.len() <= 2) {
            return None;
        }
        let above_speech = turns.windows(2).filter(|pair| pair[0].as_ref().is_some_and(confirmed) && pair[1].is_none());
        if self.stands_above && above_speech.count() * 4 < turns.iter().flatten().count() * 3 {
            return None;
        }
        // Otter leaves the name out above a turn whose speaker it does not know.
        let or_marker = |line: &Line<'a>| {
            with_time(line).map(|(timed, _)| timed).filter(|line| line.is_marker() && line.after_blank).unwrap_or(*line)
        };
        let lines =
            turns.into_iter().zip(lines).map(|(turn, line)| turn.filter(confirmed).unwrap_or_else(|| or_marker(line)));
        let time_of_day = self.time_of_day || with_half_of_day * 2 > count;
        Some(Parsed { format: Some(self.format), lines: lines.collect(), time_of_day })
    }
}

/// Lines of the form `time Name: text`, where any part may be missing.
fn time_first<'a>(lines: &[Line<'a>]) -> Parsed<'a> {
    let timed: Vec<_> = lines.iter().map(with_time).collect();
    let labelled =
        |line: Line<'a>| Line { label: Label::split(line.text).filter(|_| heading(line.text).is_none()), ..line };
    let untimed = || timed.iter().zip(lines).filter(|(timed, _)| timed.is_none()).map(|(_, line)| labelled(*line));
    let count = timed.iter().flatten().count();
    // Speech too may open with "10:30", but not on one line after another.
    let is_usual = count * 2 >= lines.len()
        || count > 1 && count * 20 >= lines.len() && count >= untimed().filter(|line| line.label.is_some()).count();
    // One date among offsets, or with no other time at all, belongs to the title.
    let clocks = timed.iter().flatten().filter(|(_, stamp)| stamp.time_of_day).count();
    let time_of_day = clocks * 2 > count && (clocks > 1 || lines.len() == 1);
    let lines = timed.iter().zip(lines).map(|(timed, line)| match timed {
        Some((timed, stamp)) if (is_usual || stamp.is_plain) && stamp.time_of_day == time_of_day => labelled(*timed),
        _ => labelled(*line),
    });
    Parsed { format: None, lines: lines.collect(), time_of_day }
}

struct Stamp {
    /// Nobody says a time this way, so it counts even in a file with few of them.
    is_plain: bool,
    time_of_day: bool,
}

fn with_time<'a>(line: &Line<'a>) -> Option<(Line<'a>, Stamp)> {
    let head = TIME_FIRST.captures(head(line.text))?;
    let has = |group| head.name(group).is_some();
    let (start, bracketed) = (&head["start"], has("open") && has("close"));
    let is_seconds = bracketed && (has("end") || start.contains(['.', 's'])) || has("end") && start.ends_with('s');
    if has("open") != has("close") || !start.contains(':') && !is_seconds {
        return None;
    }
    let line = Line { text: line.text[head.get_match().end()..].trim(), ..timed(line, &head) };
    let is_plain = bracketed || start.matches(':').count() == 2;
    Some((line, Stamp { is_plain, time_of_day: has("date") || has("half") }))
}

fn timed<'a>(line: &Line<'a>, head: &Captures<'_>) -> Line<'a> {
    let group = |name| head.name(name).map(|found| found.as_str());
    let read = |text: &str| match (group("date"), group("half")) {
        (None, None) => time::seconds(text),
        (date, half) => Some(time::on_clock(text, half)? + date.and_then(time::instant).unwrap_or_default()),
    };
    Line { start: group("start").and_then(read), end: group("end").and_then(read), ..*line }
}

fn head(line: &str) -> &str {
    &line[..line.floor_char_boundary(HEAD_BYTES)]
}

/// A name and a time on two lines of their own, in either order, above each turn.
fn names_beside_times<'a>(lines: &[Line<'a>], usual: &Parsed<'a>) -> Option<Parsed<'a>> {
    let times = || (0..lines.len()).filter(|&at| usual.lines[at].is_marker());
    let name = |at: usize, side: isize| {
        let text = usual.lines.get(at.checked_add_signed(side)?).filter(|line| line.is_bare())?.text;
        let speech = usual.lines.get(at + 1 + usize::from(side > 0));
        (speech.is_some_and(|line| line.start.is_none()) && unmarked::is_name(text)).then_some(text)
    };
    let side = [-1, 1].into_iter().find(|&side| unmarked::are_names(times().map(|at| name(at, side))))?;
    let mut turns: Vec<_> = lines.iter().copied().map(Some).collect();
    for at in times() {
        let label = name(at, side).and_then(|name| Label::marked(name, ""));
        turns[at] = Some(Line { label, ..usual.lines[at] });
        if label.is_some() {
            turns[at.wrapping_add_signed(side)] = None;
        }
    }
    let lines = turns.into_iter().flatten().collect();
    Some(Parsed { format: Some("speaker and time above each turn"), lines, time_of_day: usual.time_of_day })
}

/// Headings, or lines all in bold, that name the speaker. They repeat, which section titles do not.
fn speaker_headings<'a>(lines: &[Line<'a>]) -> Option<Parsed<'a>> {
    let named = |line: &Line<'a>| {
        let bold =
            || Some((0, line.text.strip_prefix("**")?.strip_suffix("**").filter(|name| !name.contains(['*', ':']))?));
        let (level, text) = heading(line.text).or_else(bold)?;
        let line = Line { text, ..*line };
        let line = with_time(&line).map_or(line, |(timed, _)| timed);
        Some((level, Line { label: Some(Label::plain(line.text, "")?), ..line }))
    };
    let headings: Vec<_> = lines.iter().map(named).collect();
    let mut counts: HashMap<_, usize> = HashMap::new();
    for (level, line) in headings.iter().flatten() {
        *counts.entry((*level, line.text)).or_default() += 1;
    }
    let (mut all, mut repeated) = ([0; 7], [0; 7]);
    for (&(level, name), &count) in &counts {
        all[level] += count;
        repeated[level] += if count > 1 || label::is_generated(name) { count } else { 0 };
    }
    let level =
        (0..7).filter(|&level| repeated[level] * 5 >= all[level].max(1) * 2).max_by_key(|&level| repeated[level])?;
    let lines = headings.into_iter().zip(lines).map(|(heading, line)| match heading {
        Some((found, turn)) if found == level => turn,
        _ => *line,
    });
    Some(Parsed { format: Some("a heading for each speaker's turn"), lines: lines.collect(), time_of_day: false })
}

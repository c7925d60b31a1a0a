//! Where a text puts its times and speakers. The whole file chooses one layout, so no stray line can.

use super::Line;
use crate::read::label::{self, Cast, Label, Shape};
use crate::read::limits::MAX_TITLE_LINES;
use crate::read::time::{self, CLOCK, DATE, WITH_UNITS};
use crate::read::unmarked;
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;

/// A time and a label lie within this many bytes of a line's start.
const HEAD_BYTES: usize = 200;

/// The layouts in which a name's place beside the time marks it, the strictest first.
static NAME_AND_TIME: LazyLock<[Layout; 9]> = LazyLock::new(|| {
    let clock = format!("{CLOCK}|(?:[0-9]+h)?[0-9]+m ?[0-9.]+s|[0-9]+\\.[0-9]+s");
    let time = format!("(?<start>{clock})(?: ?(?<half>[AP]M))?");
    let span = format!("{time}(?: ?(?:-->|->|[-–]) ?(?<end>{clock}))?");
    let name = r"^[#* ]*(?<name>[^:]+?)\**";
    let zoom = r"^(?<name>\[.+\]) +(?<start>[0-9]{1,2}:[0-9]{2}:[0-9]{2})(?: ?(?<half>[AP]M))?$";
    let otter = format!(r"{name}(?:  |\t)[ \t]*{time}$");
    let inline = format!(r"{name}[ \t]+(?:[-–—|@] )?[\[({{]?{span}[\])}}]?\**:?\**(?:[ \t]+|$)");
    let after_colon = format!(r"{name}:\** +(?:[\[({{<]|\b){span}(?:[\])}}>]|[ \t]|$)");
    let in_words = format!(r"{name},? (?<start>{WITH_UNITS})$");
    let any = format!(r"{CLOCK}|{WITH_UNITS}|[0-9]+\.[0-9]+");
    let in_brackets = format!(r"{name} [*_]*[\[({{](?<start>{any})(?: ?[-–] ?(?<end>{any}))?[\])}}][*_]*:?\**(?: +|$)");
    let at_the_end = format!(r"{name}:\** +(?<speech>.*?) *[\[({{]{span}[\])}}]$");
    let time_above = format!(r"^[#* ]*[\[(]?{span}[\])]?\**[ \t]+(?:[-–—|] )?\**(?<name>[^:]+?)\**$");
    let zoom_chat = format!(r"^{time}[ \t]+From +(?<name>[^:]+?)(?: +[Tt]o +[^:]+?)? ?:");
    [
        Layout::new("Zoom saved chat", &zoom_chat, true),
        Layout { stands_above: true, ..Layout::new("time and speaker above each turn", &time_above, false) },
        Layout::new("Zoom saved captions", zoom, true),
        Layout::new("speaker and time above each turn", &otter, false),
        Layout::new("`Name time text` lines", &inline, false),
        Layout::new("`Name: [time] text` lines", &after_colon, false),
        Layout::new("`Name time text` lines", &in_brackets, false),
        Layout { stands_above: true, ..Layout::new("speaker and time above each turn", &in_words, false) },
        Layout { takes_whole_line: true, ..Layout::new("`Name: text [time]` lines", &at_the_end, false) },
    ]
});

/// A time or a span that opens a line: `[0:01:02]`, `1:02:`, `**[62.5s -> 64.0s]`, `{1m2s}`, `[2031-05-17 20:15]`.
static TIME_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    let time = format!(r"(?:{CLOCK}|{WITH_UNITS}|[0-9]+(?:[.,][0-9]+)?s?)");
    let start = format!(r"(?:(?<date>{DATE})(?:,? |T))?(?<start>{time})(?: ?(?<half>[AP]M|[ap]m)|Z|\+[0-9:]{{4,5}})?");
    let span = format!(r"{start}(?: *(?:-->|->|[-–—→]) *(?<end>{time}))?");
    let closing = r"(?:(?<close> *[\])}>])(?:\*\*?|`)?:?(?: +[-–—|] )?|(?:\*\*?|`)?(?::? +[-–—|] |:?(?:[ \t]|$)))";
    Regex::new(&format!(r"^(?:[-*>] |#+ )?(?:\*\*?|`)?(?<open>[\[({{<] *)?{span}{closing}"))
        .expect("the pattern is valid")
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
    if let Some(parsed) = names_beside_times(lines, &usual).or_else(|| names_above_turns(lines, &usual)) {
        return parsed;
    }
    let mut others: Vec<_> = NAME_AND_TIME.iter().filter_map(|layout| layout.parse(lines)).collect();
    others.extend(speaker_headings(lines, &usual));
    let turns = |parsed: &Parsed<'_>| parsed.lines.iter().filter(|line| !line.is_bare()).count();
    let named = |parsed: &Parsed<'_>| parsed.lines.iter().filter(|line| line.label.is_some()).count();
    let most = others.iter().map(named).max().unwrap_or(0);
    let best = others.into_iter().find(|parsed| named(parsed) * 2 >= most).filter(|parsed| {
        // The labels of a title say nothing about the layout below it.
        let first = parsed.lines.iter().position(|line| line.label.is_some()).filter(|at| *at <= MAX_TITLE_LINES);
        let in_title = |at: usize, line: &Line<'_>| {
            Some(at) < first && line.start.is_none() && !line.label.is_some_and(|label| cast.recurs(&label))
        };
        let usual = usual.lines.iter().enumerate();
        turns(parsed) >= usual.filter(|&(at, line)| opens_unit(line) && !is_awaited(at) && !in_title(at, line)).count()
    });
    best.unwrap_or(usual)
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
    /// The pattern runs past the speech, which it has in the group `speech`.
    takes_whole_line: bool,
}

impl Layout {
    fn new(format: &'static str, head: &str, time_of_day: bool) -> Self {
        let head = Regex::new(head).expect("the pattern is valid");
        Self { format, head, time_of_day, stands_above: false, takes_whole_line: false }
    }

    fn parse<'a>(&self, lines: &[Line<'a>]) -> Option<Parsed<'a>> {
        let mut with_half_of_day = 0;
        let mut turn = |line: &Line<'a>| {
            let head = self.head.captures(if self.takes_whole_line { line.text } else { head(line.text) })?;
            let speech = head.name("speech").map_or(&line.text[head.get_match().end()..], |speech| speech.as_str());
            let name = head.name("name")?.as_str();
            let label = match name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
                _ if !name.contains(char::is_alphabetic) || time::seconds(name).is_some() => None,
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
            let marker =
                with_time(line).filter(|(line, stamp)| line.is_marker() && line.after_blank && !stamp.is_in_words);
            marker.map_or(*line, |(marker, _)| marker)
        };
        let lines =
            turns.into_iter().zip(lines).map(|(turn, line)| turn.filter(confirmed).unwrap_or_else(|| or_marker(line)));
        let time_of_day = self.time_of_day || with_half_of_day * 2 > count;
        Some(Parsed { format: Some(self.format), lines: lines.collect(), time_of_day })
    }
}

/// Lines of the form `time Name: text`, where any part may be missing.
fn time_first<'a>(lines: &[Line<'a>]) -> Parsed<'a> {
    let mut timed: Vec<_> = lines.iter().map(with_time).collect();
    // "10 minutes" is speech, unless that is how the file writes its times.
    let in_words = timed.iter().flatten().filter(|(_, stamp)| stamp.is_in_words).count();
    if in_words < 3 || in_words * 2 <= timed.iter().flatten().count() {
        timed.iter_mut().for_each(|timed| _ = timed.take_if(|(_, stamp)| stamp.is_in_words));
    }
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
    let mut lines: Vec<_> = lines.collect();
    take_nicknames(&mut lines);
    Parsed { format: None, lines, time_of_day }
}

/// In `<noor> kit: your turn`, the brackets hold who speaks, and the label is who is spoken to.
fn take_nicknames(lines: &mut [Line<'_>]) {
    fn nickname<'a>(line: &Line<'a>) -> Option<Label<'a>> {
        let (name, speech) = unmarked::bracketed(line.text).filter(|(name, _)| unmarked::is_name(name))?;
        Label::marked(name, speech).filter(|_| !speech.starts_with(':'))
    }
    // A channel's own notices open with `*` or `-`.
    let turns = || lines.iter().filter(|line| !line.text.starts_with(['*', '-', '=', '#']) && !line.is_marker());
    let are_tags = || {
        let labelled = turns().filter_map(nickname).filter(|label| Label::split(label.speech).is_some());
        labelled.count() * 2 > turns().count()
    };
    if unmarked::are_names(turns().map(|line| Some(nickname(line)?.name))) && !are_tags() {
        lines.iter_mut().for_each(|line| line.label = nickname(line));
    }
}

struct Stamp {
    /// Nobody says a time this way, so it counts even in a file with few of them.
    is_plain: bool,
    /// It is all of its line, and written as people say it.
    is_in_words: bool,
    time_of_day: bool,
}

fn with_time<'a>(line: &Line<'a>) -> Option<(Line<'a>, Stamp)> {
    let head = TIME_FIRST.captures(head(line.text))?;
    let has = |group| head.name(group).is_some();
    let (start, bracketed) = (&head["start"], has("open") && has("close"));
    let units = start.matches(char::is_alphabetic).count();
    let is_seconds = bracketed && (has("end") || units > 0 || start.contains('.'))
        || !start.contains(' ')
            && (has("end") && start.ends_with('s') || units > 1 && start.contains('m') && start.ends_with('s'));
    let is_in_words = units > 1 && start == line.text && !is_seconds;
    if has("open") != has("close") || !start.contains(':') && !is_seconds && !is_in_words {
        return None;
    }
    let is_heading = line.text.starts_with('#');
    let line = Line { text: line.text[head.get_match().end()..].trim(), ..timed(line, &head) };
    // `(10 minutes)` may be a remark, and `## 1:30 The gate` is a chapter's title.
    let is_plain = bracketed && units < 2 || start.matches(':').count() == 2;
    (!is_heading || line.is_marker())
        .then_some((line, Stamp { is_plain, is_in_words, time_of_day: has("date") || has("half") }))
}

fn timed<'a>(line: &Line<'a>, head: &Captures<'a>) -> Line<'a> {
    let group = |name| head.name(name).map(|found| found.as_str());
    let read = |text: &str| match (group("date"), group("half")) {
        (None, None) => time::seconds(text),
        (_, half) => time::on_clock(text, half),
    };
    Line { start: group("start").and_then(read), end: group("end").and_then(read), date: group("date"), ..*line }
}

fn head(line: &str) -> &str {
    &line[..line.floor_char_boundary(HEAD_BYTES)]
}

/// A name and a time on two lines of their own, in either order, above each turn.
fn names_beside_times<'a>(lines: &[Line<'a>], usual: &Parsed<'a>) -> Option<Parsed<'a>> {
    let times = || (0..lines.len()).filter(|&at| usual.lines[at].is_marker());
    let name = |at: usize, side: isize| {
        let text = usual
            .lines
            .get(at.checked_add_signed(side)?)
            .filter(|line| line.is_bare())?
            .text
            .trim_matches(['#', '*', ' ']);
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

/// A name on a line of its own, with no time and no colon: above timed lines, or at the top of each paragraph.
fn names_above_turns<'a>(lines: &[Line<'a>], usual: &Parsed<'a>) -> Option<Parsed<'a>> {
    let is_timed =
        usual.lines.iter().filter(|line| line.start.is_some() && !line.is_marker()).count() * 3 > lines.len();
    let opens = |at: usize| if is_timed { usual.lines[at].start.is_none() } else { at == 0 || lines[at].after_blank };
    let name = |at: usize| {
        let text = unmarked::bracketed(lines[at].text)
            .filter(|(_, rest)| rest.is_empty())
            .map_or(lines[at].text, |(name, _)| name);
        let is_above_speech = at + 1 < lines.len() && opens(at) && !opens(at + 1);
        Some(text).filter(|text| is_above_speech && !text.contains([':', '#', '*']) && unmarked::is_name(text))
    };
    let first = (0..lines.len()).take(MAX_TITLE_LINES).find(|&at| name(at).is_some())?;
    // A name above a time, or above labelled lines, belongs to another layout.
    let is_marked = |at: usize| {
        usual.lines[at].label.is_some_and(|label| label.shape > Shape::Loose) || usual.lines[at].is_marker()
    };
    let openings = || (first..lines.len()).filter(|&at| opens(at));
    let marked = openings().filter(|&at| at + 1 < lines.len() && is_marked(at + 1)).count();
    if marked * 2 > openings().count() || !unmarked::are_names(openings().map(name)) {
        return None;
    }
    let labelled = |at: usize| Line {
        label: name(at).and_then(|name| Label::marked(name, "")),
        ..if is_timed { usual.lines[at] } else { lines[at] }
    };
    let lines = (0..lines.len()).map(labelled).collect();
    Some(Parsed { format: Some("a speaker above each turn"), lines, time_of_day: is_timed && usual.time_of_day })
}

/// Headings, or lines all in bold, that name the speaker. They repeat, which section titles do not.
fn speaker_headings<'a>(lines: &[Line<'a>], usual: &Parsed<'a>) -> Option<Parsed<'a>> {
    let named = |line: &Line<'a>| {
        let bold =
            || Some((0, line.text.strip_prefix("**")?.strip_suffix("**").filter(|name| !name.contains(['*', ':']))?));
        let (level, text) = heading(line.text).or_else(bold)?;
        let line = Line { text, ..*line };
        let line = with_time(&line).map_or(line, |(timed, _)| timed);
        Some((level, Line { label: Some(Label::plain(line.text, "").filter(|_| !label::is_note(line.text))?), ..line }))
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
    // Timed lines that name their own speakers show the headings to be titles after all.
    let timed = || usual.lines.iter().filter(|line| line.start.is_some());
    let keeps_times =
        timed().count() * 2 >= all[level] && timed().filter(|line| line.label.is_some()).count() * 2 < timed().count();
    let lines = headings.into_iter().zip(lines).zip(&usual.lines).map(|((heading, line), timed)| match heading {
        Some((found, turn)) if found == level => turn,
        _ if keeps_times && timed.start.is_some() => Line { label: None, ..*timed },
        _ => *line,
    });
    let time_of_day = keeps_times && usual.time_of_day;
    Some(Parsed { format: Some("a heading for each speaker's turn"), lines: lines.collect(), time_of_day })
}

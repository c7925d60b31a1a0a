//! Where a text puts its times and speakers. The whole file chooses one layout, so no stray line can.
//!
//! The usual layout is `time Name: text`, where any part may be missing. In the others a name's place marks it: it
//! stands beside the time, alone on a line, or in a heading.

use super::line::{Line, heading};
use crate::read::label::{self, Cast, Label, Shape};
use crate::read::limits::MAX_TITLE_LINES;
use crate::read::stamp::{Manner, Stamp};
use crate::read::unmarked;
use std::collections::HashMap;

const ABOVE: &str = "speaker and time above each turn";

pub struct Parsed<'a> {
    /// Set where the layout itself shows who speaks. Otherwise the labels are only candidates.
    pub format: Option<&'static str>,
    pub lines: Vec<Line<'a>>,
}

pub fn parse<'a>(lines: &[Line<'a>]) -> Parsed<'a> {
    let stamps: Vec<_> = lines.iter().map(|line| Stamp::find(line.text)).collect();
    let usual = usual(lines, &stamps);
    let by_time = || Side::ALL.into_iter().filter_map(|side| side.parse(lines, &stamps));
    let named = |parsed: &Parsed<'_>| parsed.lines.iter().filter(|line| line.label.is_some()).count();
    let best = || by_time().chain(speaker_headings(lines, &usual)).rev().max_by_key(named);
    let other = names_alone(lines, &usual).or_else(|| best().filter(|best| finds_more(&best.lines, &usual)));
    other.unwrap_or(Parsed { format: None, lines: usual })
}

fn usual<'a>(lines: &[Line<'a>], stamps: &[Option<Stamp<'a>>]) -> Vec<Line<'a>> {
    let mut timed: Vec<_> = lines.iter().zip(stamps).map(|(line, stamp)| opened_by(line, *stamp)).collect();
    let count = |timed: &[Option<Line<'_>>], holds: fn(Stamp<'_>) -> bool| {
        timed.iter().flatten().filter(|line| line.stamp.is_some_and(holds)).count()
    };
    // "10 minutes" is speech, unless that is how the file writes its times.
    let is_spoken = |stamp: Stamp<'_>| stamp.manner == Manner::Spoken;
    if count(&timed, is_spoken) <= (count(&timed, |_| true) / 2).max(2) {
        timed.iter_mut().for_each(|line| _ = line.take_if(|line| line.stamp.is_some_and(is_spoken)));
    }
    let labelled =
        |line: Line<'a>| Line { label: Label::split(line.text).filter(|_| heading(line.text).is_none()), ..line };
    let untimed = || timed.iter().zip(lines).filter(|(timed, _)| timed.is_none()).map(|(_, line)| labelled(*line));
    let (all, clocks) = (count(&timed, |_| true), count(&timed, |stamp| stamp.is_time_of_day));
    // Speech too may open with "10:30", but not on one line after another.
    let are_usual = all * 2 >= lines.len()
        || all > 1 && all * 20 >= lines.len() && all >= untimed().filter(|line| line.label.is_some()).count();
    // One date among offsets, or with no other time at all, belongs to the title.
    let are_of_day = clocks * 2 > all && (clocks > 1 || lines.len() == 1);
    let counts =
        |stamp: Stamp<'_>| (are_usual || stamp.manner == Manner::Written) && stamp.is_time_of_day == are_of_day;
    let line = |(timed, line): (&Option<Line<'a>>, &Line<'a>)| {
        labelled(timed.filter(|timed| timed.stamp.is_some_and(counts)).unwrap_or(*line))
    };
    let mut lines: Vec<_> = timed.iter().zip(lines).map(line).collect();
    take_nicknames(&mut lines);
    lines
}

/// The line with its time taken off, if that opens it. `## 1:30 The gate` is a chapter's title.
fn opened_by<'a>(line: &Line<'a>, stamp: Option<Stamp<'a>>) -> Option<Line<'a>> {
    let stamp =
        stamp.filter(|stamp| stamp.before.is_empty() && (stamp.after.is_empty() || !line.text.starts_with('#')))?;
    Some(Line { text: stamp.after, stamp: Some(stamp), ..*line })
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

/// Whether another layout has as many turns as the usual one.
fn finds_more(other: &[Line<'_>], usual: &[Line<'_>]) -> bool {
    let cast = Cast::of(usual.iter().filter(|line| !line.is_marker()).map(|line| line.label));
    let first = other.iter().position(|line| line.label.is_some()).filter(|at| *at <= MAX_TITLE_LINES);
    let is_turn = |&(at, line): &(usize, &Line<'_>)| match line.label.filter(|label| cast.has(label)) {
        _ if at > 0 && usual[at - 1].awaits_speech() && !line.awaits_speech() => false,
        _ if line.is_timed() => !other[at].awaits_speech(),
        // The labels of a title say nothing about the layout below it.
        label => label.is_some_and(|label| Some(at) >= first || cast.recurs(&label)),
    };
    other.iter().filter(|line| !line.is_bare()).count() >= usual.iter().enumerate().filter(is_turn).count()
}

/// Where a name stands in a line that has a time.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// `19:02:05 From Noor to Everyone: text`
    ZoomChat,
    /// `12:03 Noor`
    After,
    /// `Noor 12:03 text`
    Before,
    /// `Noor: [12:03] text`
    BeforeColon,
    /// `Noor: text [12:03]`
    BeforeSpeech,
}

impl Side {
    const ALL: [Self; 5] = [Self::ZoomChat, Self::After, Self::Before, Self::BeforeColon, Self::BeforeSpeech];

    fn parse<'a>(self, lines: &[Line<'a>], stamps: &[Option<Stamp<'a>>]) -> Option<Parsed<'a>> {
        let mut turns: Vec<_> = lines.iter().zip(stamps).map(|(line, stamp)| self.turn(line, *stamp)).collect();
        let places: Vec<_> = (0..turns.len()).filter(|&at| turns[at].is_some()).collect();
        let most =
            |holds: fn(Line<'_>) -> bool| turns.iter().flatten().filter(|it| holds(**it)).count() * 2 > places.len();
        let stand_alone = most(|turn| turn.awaits_speech());
        let are_dated = most(|turn| turn.stamp.is_some_and(|stamp| stamp.date.is_some()));
        let are_spoken = most(|turn| turn.stamp.is_some_and(|stamp| stamp.manner == Manner::Spoken));
        let is_above_speech = |at: usize| at + 1 < lines.len() && places.binary_search(&(at + 1)).is_err();
        // A short line of speech can look like `12:03 Noor` or `Noor 10 minutes`, but has no speech below it.
        let above_speech = places.iter().filter(|&&at| is_above_speech(at)).count();
        if (self == Self::After || are_spoken) && above_speech * 4 < places.len() * 3 {
            return None;
        }
        // Where names stand above their speech, the line right below one is speech, unless it has speech of its own.
        for &at in places.iter().filter(|_| stand_alone) {
            let is_awaited = at > 0 && turns[at - 1].is_some() && !lines[at].after_blank;
            let has_speech = is_above_speech(at) && !lines[at + 1].after_blank;
            turns[at].take_if(|turn| !turn.awaits_speech() || is_awaited && !has_speech);
        }
        // "We meet at 10:30" has the form of a turn, but not the name.
        let cast = Cast::of(turns.iter().flatten().map(|turn| turn.label));
        let confirmed = |at: usize| turns[at].filter(|turn| turn.label.is_some_and(|label| cast.has(&label)));
        let count = (0..lines.len()).filter_map(confirmed).count();
        let is_only_turn = count == 1 && lines.len() <= 2 && confirmed(0).is_some();
        if count * 20 < lines.len() && count < 20 || count < 2 && !is_only_turn {
            return None;
        }
        // Otter leaves the name out above a turn whose speaker it does not know.
        let marker = |at: usize| {
            let stamp = stamps[at].filter(|stamp| lines[at].after_blank && stamp.manner != Manner::Spoken);
            opened_by(&lines[at], stamp).filter(Line::is_marker)
        };
        let format = match self {
            Self::ZoomChat => "Zoom saved chat",
            Self::BeforeSpeech => "`Name: text [time]` lines",
            Self::BeforeColon => "`Name: [time] text` lines",
            _ if !stand_alone => "`Name time text` lines",
            _ if are_dated => "a chat log",
            _ => ABOVE,
        };
        let lines = (0..lines.len()).map(|at| confirmed(at).or_else(|| marker(at)).unwrap_or(lines[at]));
        Some(Parsed { format: Some(format), lines: lines.collect() })
    }

    fn turn<'a>(self, line: &Line<'a>, stamp: Option<Stamp<'a>>) -> Option<Line<'a>> {
        let mut stamp = if self == Self::BeforeSpeech { Stamp::closing(line.text) } else { stamp }?;
        let (name, speech) = match (self, stamp.before) {
            (Self::ZoomChat, "") => {
                let (route, speech) = stamp.after.strip_prefix("From ")?.split_once(':')?;
                ([" to ", " To "].iter().find_map(|to| route.split_once(to)).map_or(route, |(from, _)| from), speech)
            }
            (Self::After, "") => (stamp.after.trim_matches('*'), ""),
            (Self::Before, name) => (name, stamp.after),
            (Self::BeforeColon, label) => (label.strip_suffix(':')?.trim_end_matches('*'), stamp.after),
            (Self::BeforeSpeech, turn) => Label::split(turn).map(|label| (label.name, label.speech))?,
            _ => return None,
        };
        let in_brackets = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        // Zoom writes the time of day, in its chat and in the `[Noor] 09:42:03` of its captions.
        let is_zoom_caption = self == Self::Before && in_brackets.is_some() && speech.is_empty();
        stamp.is_time_of_day |= self == Self::ZoomChat || is_zoom_caption && line.text.matches(':').count() == 2;
        let label = match in_brackets {
            _ if name.contains(':') || !name.contains(char::is_alphabetic) => None,
            Some(name) => Label::marked(name, speech),
            None => Label::plain(name, speech),
        };
        Some(Line { label: Some(label?), stamp: Some(stamp), ..*line })
    }
}

/// A name on a line of its own: above or below a lone time, above timed lines, or at the top of each paragraph.
fn names_alone<'a>(lines: &[Line<'a>], usual: &[Line<'a>]) -> Option<Parsed<'a>> {
    let is_timed = usual.iter().filter(|line| line.is_timed() && !line.is_marker()).count() * 3 > lines.len();
    let is_marker = |at: usize| usual[at].is_marker();
    let opens_block = |at: usize| if is_timed { !usual[at].is_timed() } else { at == 0 || lines[at].after_blank };
    // Each is a test for the line that opens a turn, and the distance from that line to the name.
    let forms: [(&dyn Fn(usize) -> bool, isize); 3] = [(&is_marker, -1), (&is_marker, 1), (&opens_block, 0)];
    forms.into_iter().find_map(|(opens, distance)| {
        let name = |at: usize| {
            let own = at.checked_add_signed(distance)?;
            let below =
                Some(at.max(own) + 1).filter(|&below| below < lines.len() && !opens(below) && !is_marker(below));
            let text = below.and(usual.get(own)).filter(|line| line.is_bare() && !line.text.contains(':'))?.text;
            let in_brackets = unmarked::bracketed(text).filter(|(_, rest)| rest.is_empty());
            let name = in_brackets.map_or(text, |(name, _)| name).trim_matches(['#', '*', ' ']);
            // A heading with no time beside it is judged among the other headings.
            (unmarked::is_name(name) && (distance != 0 || !text.starts_with(['#', '*']))).then_some(name)
        };
        let first = (0..lines.len()).filter(|&at| opens(at)).take(MAX_TITLE_LINES).find(|&at| name(at).is_some())?;
        let openings = || (first..lines.len()).filter(|&at| opens(at));
        // Above labelled lines, such a line is a section's title.
        let labelled = usual.iter().filter(|line| line.label.is_some_and(|label| label.shape > Shape::Loose));
        // A short file's names need not come back, if every time has one.
        let is_proper = |name| Label::plain(name, "").is_some_and(|label| label.shape == Shape::Name);
        let are_all_named =
            || distance != 0 && openings().count() > 1 && openings().all(|at| name(at).is_some_and(is_proper));
        if labelled.count() > openings().count() || !unmarked::are_names(openings().map(name)) && !are_all_named() {
            return None;
        }
        let base = |at: usize| if is_timed || distance != 0 && opens(at) { usual[at] } else { lines[at] };
        let mut turns: Vec<_> = (0..lines.len()).map(|at| Some(Line { label: None, ..base(at) })).collect();
        for (at, name) in openings().filter_map(|at| Some((at, name(at)?))) {
            turns[at.wrapping_add_signed(distance)] = None;
            turns[at] = Some(Line { label: Label::marked(name, ""), ..base(at) });
        }
        let format = if distance == 0 { "a speaker above each turn" } else { ABOVE };
        Some(Parsed { format: Some(format), lines: turns.into_iter().flatten().collect() })
    })
}

/// Headings, or lines all in bold, that name the speaker. They repeat, which section titles do not.
fn speaker_headings<'a>(lines: &[Line<'a>], usual: &[Line<'a>]) -> Option<Parsed<'a>> {
    let named = |line: &Line<'a>| {
        let bold =
            || Some((0, line.text.strip_prefix("**")?.strip_suffix("**").filter(|name| !name.contains(['*', ':']))?));
        let (level, text) = heading(line.text).or_else(bold)?;
        let line = Line { text, ..*line };
        let line = opened_by(&line, Stamp::find(text)).unwrap_or(line);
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
    let timed = || usual.iter().filter(|line| line.is_timed());
    let keeps_times =
        timed().count() * 2 >= all[level] && timed().filter(|line| line.label.is_some()).count() * 2 < timed().count();
    let lines = headings.into_iter().zip(lines).zip(usual).map(|((heading, line), timed)| match heading {
        Some((found, turn)) if found == level => turn,
        _ if keeps_times && timed.is_timed() => Line { label: None, ..*timed },
        _ => *line,
    });
    Some(Parsed { format: Some("a heading for each speaker's turn"), lines: lines.collect() })
}

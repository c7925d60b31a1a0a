//! Text and Markdown: lines that may carry a time and a speaker's label.

mod frame;
mod layout;
mod line;
mod pasted;
mod title;

use super::draft::{self, Draft};
use super::label::{self, Cast, Label, Shape};
use super::{
    fault::{Fault, quoted},
    is_rule, limits, residue, split, time, unmarked,
};
use crate::document::Unit;
use line::Line;

/// The format of a text with neither times nor speakers.
pub const PLAIN_TEXT: &str = "plain text";

/// What services add to their exports, and how many bytes of their own may follow it.
const BOILERPLATE: [(&str, usize); 8] = [
    ("Transcribed by https://otter.ai", 0),
    ("Transcription ended after ", 16),
    ("Meeting ended after ", 16),
    ("--- Log opened ", 30),
    ("--- Log closed ", 30),
    ("END OF TRANSCRIPT", 3),
    ("End of transcript", 3),
    ("This editable transcript was computer generated", 100),
];

/// A longer line is speech, even if it opens like a heading.
const LONGEST_HEADING: usize = 120;

/// No program wraps a line that is shorter than this.
const SHORTEST_WRAP: usize = 24;

/// Nobody starts to talk this many seconds into a recording, so a later first time is a clock's.
const LATEST_START: f64 = 9.0 * 3600.0;

pub fn read(page: &[&str]) -> Result<Draft, Fault> {
    let mut lines = significant(page);
    limits::TEXT_LINES.check(lines.len())?;
    let mut above: Vec<_> = lines.drain(..frame::announced_start(&lines)).collect();
    let layout::Parsed { format, mut lines } = layout::parse(&pasted::without_echoes(pasted::without_counters(lines)));
    if format.is_none() {
        confirm_labels(&mut lines);
    }
    let body = frame::body(&lines);
    let footer = lines.split_off(body.end);
    above.extend(lines.drain(..body.start));
    let headings: Vec<_> = lines.extract_if(.., |line| line.is_heading()).collect();
    above.extend(lines.drain(..title::length(&lines)));
    let title: Vec<_> = above.iter().filter(|line| !line.is_heading()).map(|line| line.text).collect();
    add_days(&mut lines);

    let is_labelled = lines.iter().any(|line| line.label.is_some());
    let is_timed = lines.iter().any(Line::is_timed);
    for run in lines.split(|line| !line.is_bare()).filter(|_| is_labelled || is_timed) {
        residue::check_continuation(run.iter().map(|line| line.text))?;
    }
    let mut units = units(&lines, is_labelled || is_timed);
    unmarked::take_names(&mut units);
    let is_labelled = is_labelled || units.iter().any(|unit| unit.speaker.is_some());
    unquote(&mut units);
    let stamps = || lines.iter().filter_map(|line| line.stamp);
    let are_times_of_day = stamps().filter(|stamp| stamp.is_time_of_day).count() * 2 > stamps().count();
    if are_times_of_day || units.iter().find_map(|unit| unit.start) > Some(LATEST_START) {
        time::count_from_first(&mut units);
    }
    let format = format.unwrap_or(match (is_labelled, is_timed) {
        (true, true) => "timed `Name: text` lines",
        (true, false) => "`Name: text` lines",
        (false, true) => "timed lines",
        (false, false) => PLAIN_TEXT,
    });
    let mut draft = Draft { undivided: format == PLAIN_TEXT && units.len() == 1, ..Draft::new(format, units) };
    draft.note_title(&title);
    if let Some(first) = footer.first() {
        draft.warnings.push(format!("the lines from {} on were taken for a footer, not speech", quoted(first.text)));
    }
    if let Some(heading) = headings.iter().find(|heading| split::ends_sentence(heading.text)) {
        draft.warnings.push(format!("lines such as {} were taken for headings, not speech", quoted(heading.text)));
    }
    Ok(draft)
}

fn significant<'a>(page: &[&'a str]) -> Vec<Line<'a>> {
    let (mut after_blank, mut after_rule) = (false, false);
    let lines = page.iter().map(|line| line.trim()).filter_map(|text| {
        let text = spoken_heading(text).unwrap_or(text);
        let is_boilerplate = BOILERPLATE
            .iter()
            .any(|(opening, room)| text.strip_prefix(opening).is_some_and(|rest| rest.len() <= *room));
        let is_markup =
            text.starts_with("<!--") && text.ends_with("-->") || text.starts_with("```") && !text.contains(' ');
        let is_blank = text.is_empty() || is_rule(text) || is_markup || is_boilerplate || is_announcement(text);
        let is_after_rule = after_rule;
        after_rule = is_blank && (after_rule || is_rule(text));
        let after_blank = std::mem::replace(&mut after_blank, is_blank);
        (!is_blank).then(|| Line { text, after_blank, after_rule: is_after_rule, ..Line::default() })
    });
    lines.collect()
}

/// A turn that was typed as a heading: `## Noor: The door opens.`
fn spoken_heading(line: &str) -> Option<&str> {
    line::heading(line)?;
    let text = line.trim_start_matches(['#', ' ']);
    (text.len() > LONGEST_HEADING || text.contains(':') && text.ends_with('.')).then_some(text)
}

/// Teams saying who pressed its button.
fn is_announcement(line: &str) -> bool {
    let presser =
        [" started transcription", " stopped transcription"].iter().find_map(|event| line.strip_suffix(event));
    presser.is_some_and(|name| !name.contains(':') && unmarked::is_name(name))
}

fn add_days(lines: &mut [Line<'_>]) {
    let dates: Vec<_> = lines.iter().filter_map(|line| line.stamp?.date).collect();
    let dated = lines.iter_mut().filter_map(|line| line.stamp.as_mut()).filter(|stamp| stamp.date.is_some());
    for (stamp, day) in dated.zip(time::days(&dates).unwrap_or_default()) {
        (stamp.start, stamp.end) = (stamp.start + day * time::DAY, stamp.end.map(|end| end + day * time::DAY));
    }
}

/// Keeps the labels that name a speaker. One that comes only once may instead be a wrapped line with a colon.
fn confirm_labels(lines: &mut [Line<'_>]) {
    let spoken = || lines.iter().filter(|line| !line.is_heading());
    let cast = Cast::of(spoken().filter(|line| !line.is_marker()).map(|line| line.label));
    let labelled = || lines.iter().filter_map(|line| Some((line, line.label.filter(|label| cast.has(label))?)));
    let count = labelled().count();
    let names_are_proper = labelled().filter(|(_, label)| label.shape >= Shape::Name).count() * 2 > count;
    let turns_are_timed = labelled().filter(|(line, _)| line.is_timed()).count() * 2 > count;
    let wraps = spoken().skip_while(|line| line.is_bare()).any(Line::is_bare);
    let labels_stand_alone = labelled().filter(|(line, _)| line.awaits_speech()).count() * 2 > count;
    let turns_stand_apart =
        count >= 6 && labelled().skip(1).all(|(line, label)| line.after_blank || !cast.recurs(&label));
    let turns_stand_apart = turns_stand_apart && labelled().filter(|(line, _)| line.after_blank).count() * 2 > count;
    let (mut above, mut is_awaited) = ("", false);
    for line in lines.iter_mut().filter(|line| !line.is_heading()) {
        let breaks_off = above.len() >= SHORTEST_WRAP && above.ends_with(|c: char| c.is_alphabetic() || c == ',');
        let in_sentence = breaks_off && !line.after_blank;
        let is_speech = |label: &Label<'_>| match label.shape {
            _ if line.is_timed() || cast.recurs(label) || label::is_generated(label.name) => false,
            Shape::Marked => false,
            _ if is_awaited && labels_stand_alone && !label.speech.is_empty() => true,
            _ if (turns_are_timed || turns_stand_apart && !line.after_blank) && !above.is_empty() => true,
            Shape::Name => in_sentence && wraps,
            // "Noor's phone" is a name, and "Best guess" is not.
            Shape::Loose | Shape::Phrase => {
                names_are_proper
                    && (in_sentence || label.name.contains(' ') && !label.name.contains(['\'', '’', '(', ',']))
            }
        };
        line.label = line.label.filter(|label| cast.has(label) && !is_speech(label));
        (above, is_awaited) = (line.text, line.awaits_speech());
    }
}

/// Where lines have times or labels, one with neither continues the unit above. A label that stands alone holds for
/// the timed lines below it.
fn units(lines: &[Line<'_>], joins_bare_lines: bool) -> Vec<Unit> {
    let is_labelled = lines.iter().any(|line| line.label.is_some() && !line.is_timed());
    let mut units: Vec<Unit> = Vec::new();
    let (mut marker, mut after_marker, mut speaking) = (None, false, None);
    for line in lines {
        let (start, end) = line.stamp.map_or((None, None), |stamp| (Some(stamp.start), stamp.end));
        if line.is_marker() {
            (marker, after_marker) = (start, true);
            if let Some(awaiting) = units.last_mut().filter(|unit| unit.text.is_empty() && speaking.is_some()) {
                awaiting.start = marker;
            }
            continue;
        }
        if let Some(label) = line.label {
            speaking = Some(label.name).filter(|_| line.awaits_speech() && !line.is_timed());
        }
        // Between labelled lines a marker may fall inside a turn; elsewhere it opens one.
        let opens_turn = std::mem::take(&mut after_marker) && !is_labelled;
        match units.last_mut().filter(|_| joins_bare_lines && line.is_bare() && !opens_turn) {
            Some(unit) => draft::append(&mut unit.text, line.text),
            None => {
                let (speaker, speech) =
                    line.label.map_or((speaking, line.text), |label| (Some(label.name), label.speech));
                units.push(draft::unit(speaker, speech, start.or(marker), end));
            }
        }
    }
    units
}

/// TASMAS wraps every turn in quotes, and does not escape those inside. Markdown has its own way to quote.
fn unquote(units: &mut [Unit]) {
    fn inner(unit: &Unit) -> Option<&str> {
        let in_quotes = || unit.text.strip_prefix(['"', '“'])?.strip_suffix(['"', '”']);
        unit.speaker.as_ref().and(unit.text.strip_prefix("> ").or_else(in_quotes))
    }
    let quoted = units.iter().filter_map(inner).count();
    if quoted > 1 && quoted * 10 >= units.len() * 9 {
        for unit in units {
            if let Some(speech) = inner(unit) {
                unit.text = speech.to_owned();
            }
        }
    }
}

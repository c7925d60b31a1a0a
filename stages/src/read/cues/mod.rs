//! Captions: WebVTT, SubRip and SubViewer.

mod blocks;
mod markup;
mod redraw;

use super::draft::{self, Draft, NO_ID};
use super::fault::Fault;
use super::label::{self, Cast, Label, Shape};
use super::{limits, split, unmarked};
use crate::document::{Unit, UnitId};
use markup::Row;

pub use blocks::{recognizes, without_header};

struct Cue<'a> {
    number: Option<UnitId>,
    start: f64,
    end: f64,
    /// As the file has them, with tags and blank ones.
    lines: Vec<&'a str>,
}

pub fn read(lines: &[&str]) -> Result<Draft, Fault> {
    let blocks::Captions { format, title, cues } = blocks::parse(lines)?;
    let mut rows: Vec<_> = cues.iter().map(|cue| markup::rows(&cue.lines)).collect();
    redraw::remove(&cues, &mut rows);
    markup::voice_top_rows(&mut rows);
    let top_labels: Vec<_> = rows.iter().map(|rows| rows.first().map(Row::label)).collect();
    let cast = Cast::of(top_labels.iter().flatten().copied());
    let mut units: Vec<Unit> = Vec::with_capacity(cues.len());
    for ((cue, rows), top_label) in cues.iter().zip(&rows).zip(top_labels) {
        for (index, row) in rows.iter().enumerate() {
            let label = match index {
                0 => top_label.flatten().filter(|label| cast.has(label)),
                _ => row.label().filter(|label| interrupts(&cast, label, row)),
            };
            let (speaker, speech) = label.map_or((None, row.text.as_str()), |label| (Some(label.name), label.speech));
            match units.last_mut().filter(|unit| index > 0 && (speaker.is_none() || speaker == unit.speaker.as_deref()))
            {
                Some(unit) => draft::append(&mut unit.text, speech),
                None => {
                    limits::UNITS.check(units.len() + 1)?;
                    limits::SPEAKER_BYTES.check(speaker.map_or(0, str::len))?;
                    let id = cue.number.filter(|_| index == 0).unwrap_or(NO_ID);
                    units.push(Unit { id, ..draft::unit(speaker, speech, Some(cue.start), Some(cue.end)) });
                }
            }
        }
    }
    unmarked::take_names(&mut units);
    if names_only_changes(&cast, &units) {
        carry_speakers(&mut units);
    }
    // Cue numbers restart wherever two files were joined.
    if draft::check_ids(&units, |_| 0).is_err() {
        units.iter_mut().for_each(|unit| unit.id = NO_ID);
    }
    let mut draft = Draft::new(format, units);
    draft.note_title(&title);
    Ok(draft)
}

/// Whether a label further down a cue is a second speaker, and not a wrapped line with a colon.
fn interrupts(cast: &Cast<'_>, label: &Label<'_>, row: &Row) -> bool {
    let stands_out = cast.capitals && label::is_capitals(label.name) || row.text.starts_with(['-', '>']);
    label.shape == Shape::Marked || cast.has(label) || label.shape == Shape::Name && stands_out && !cast.is_empty()
}

/// Programs label every cue that they can, the same speaker's next one too. People label a change of speaker.
fn names_only_changes(cast: &Cast<'_>, units: &[Unit]) -> bool {
    let labelled: Vec<_> = units.iter().enumerate().filter(|(_, unit)| unit.speaker.is_some()).collect();
    let unlabelled = units.len() - labelled.len();
    // People do name a speaker again after a long speech, whose cues show it by breaking off inside a sentence.
    let runs_on = |cues: &[Unit]| cast.capitals || cues.iter().any(|cue| !split::ends_sentence(&cue.text));
    let repeats = labelled.array_windows().filter(|[(from, one), (to, next)]| {
        one.speaker == next.speaker && (from + 1 == *to || !runs_on(&units[*from..to - 1]))
    });
    let slips = if cast.marked { 0 } else { labelled.len() / 20 };
    !cast.diarized && repeats.count() <= slips && (unlabelled * 4 >= units.len() || cast.capitals && !cast.marked)
}

fn carry_speakers(units: &mut [Unit]) {
    for index in 1..units.len() {
        // Arrows with no name say that somebody else speaks.
        if units[index].speaker.is_none() && !units[index].text.starts_with(">>") {
            units[index].speaker = units[index - 1].speaker.clone();
        }
    }
}

//! What a reader found, and the steps that make it a `Reading` whatever the format.

use super::fault::{Fault, quoted};
use super::{Reading, clean, limits, residue, split};
use crate::document::{Unit, UnitId};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The id of a unit to which the file gives none.
pub const NO_ID: UnitId = -1;

/// A unit longer than this is split at sentences.
const MAX_UNIT_BYTES: usize = 16 << 10;

/// This many equal units in a row suggest that a speech recognizer invented them.
const SUSPECT_REPEATS: usize = 4;

/// Units as the file has them: their text may be blank, unclean or huge, and their ids missing.
pub struct Draft {
    pub format: &'static str,
    pub units: Vec<Unit>,
    pub warnings: Vec<String>,
    pub bots: BTreeSet<String>,
    /// The file does not divide its speech, so sentences serve as units.
    pub undivided: bool,
}

impl Draft {
    pub fn new(format: &'static str, units: Vec<Unit>) -> Self {
        Self { format, units, warnings: Vec::new(), bots: BTreeSet::new(), undivided: false }
    }

    /// Tells the user which opening lines gave no unit, in case they were speech after all.
    pub fn note_title(&mut self, lines: &[&str]) {
        if let Some(first) = lines.first() {
            let more = if lines.len() > 1 { format!(" and {} more", lines.len() - 1) } else { String::new() };
            self.warnings.push(format!("the opening line {}{more}: taken for a title, not speech", quoted(first)));
        }
    }

    pub fn finish(self) -> Result<Reading, Fault> {
        let Self { format, units: drafted, mut warnings, bots, undivided } = self;
        limits::UNITS.check(drafted.len())?;
        let mut units = Vec::with_capacity(drafted.len());
        for unit in drafted {
            let text = clean::speech(unit.text);
            let speaker = unit.speaker.map(clean::speech).filter(|speaker| !speaker.is_empty());
            limits::SPEAKER_BYTES.check(speaker.as_ref().map_or(0, String::len))?;
            let (id, start, end) = (unit.id, unit.start.and_then(rounded), unit.end.and_then(rounded));
            if undivided || text.len() > MAX_UNIT_BYTES {
                for (index, piece) in split::pieces(&text).enumerate() {
                    let id = if index == 0 { id } else { NO_ID };
                    units.push(Unit { id, speaker: speaker.clone(), text: piece.into(), start, end });
                    limits::UNITS.check(units.len())?;
                }
            } else if !text.is_empty() {
                units.push(Unit { id, speaker, text, start, end });
            }
        }
        limits::UNITS.check(units.len())?;
        residue::check(&units)?;
        give_missing_ids(&mut units);
        warnings.extend(repeats(&units));
        Ok(Reading { format: format.into(), units, warnings, bots })
    }
}

/// A unit with no id.
pub fn unit(speaker: Option<&str>, text: &str, start: Option<f64>, end: Option<f64>) -> Unit {
    Unit { id: NO_ID, speaker: speaker.map(String::from), text: text.into(), start, end }
}

/// Adds a wrapped line or a word to a unit's text.
pub fn append(text: &mut String, more: &str) {
    let more = more.trim();
    if !text.is_empty() && !more.is_empty() {
        text.push(' ');
    }
    text.push_str(more);
}

/// Refuses two units with one id. `line_of` gives the line of the unit at a position.
pub fn check_ids(units: &[Unit], line_of: impl Fn(usize) -> usize) -> Result<(), Fault> {
    let numbered = || units.iter().enumerate().filter(|(_, unit)| unit.id != NO_ID && !unit.text.trim().is_empty());
    if numbered().is_sorted_by(|(_, a), (_, b)| a.id < b.id) {
        return Ok(());
    }
    let mut seen = HashMap::new();
    for (second, unit) in numbered() {
        if let Some(first) = seen.insert(unit.id, second) {
            let cause = format!("duplicate id {}, on entries {} and {}", unit.id, first + 1, second + 1);
            let hint = "give one of the two an unused id, or remove its id: records cite lines by id";
            return Err(Fault::new(cause, hint).at(line_of(second)));
        }
    }
    Ok(())
}

fn rounded(seconds: f64) -> Option<f64> {
    Some((seconds * 1000.0).round() / 1000.0).filter(|seconds| seconds.is_finite())
}

/// Counts on from the largest id or, should the integers run out there, fills gaps from 1.
fn give_missing_ids(units: &mut [Unit]) {
    let largest = units.iter().map(|unit| unit.id).max().unwrap_or_default().max(0);
    let has_room = largest.checked_add(units.len() as UnitId + 2).is_some();
    let (first, taken) =
        if has_room { (largest + 1, HashSet::new()) } else { (1, units.iter().map(|unit| unit.id).collect()) };
    let fresh = (first..).filter(|id| !taken.contains(id));
    for (unit, id) in units.iter_mut().filter(|unit| unit.id == NO_ID).zip(fresh) {
        unit.id = id;
    }
}

fn repeats(units: &[Unit]) -> Option<String> {
    let runs = units.chunk_by(|a, b| a.text == b.text && a.speaker == b.speaker);
    let run = runs.filter(|run| run.len() >= SUSPECT_REPEATS).max_by_key(|run| run.len())?;
    let (text, times) = (quoted(&run[0].text), run.len());
    Some(format!("{text} comes {times} times in a row; speech recognizers invent such runs over silence"))
}

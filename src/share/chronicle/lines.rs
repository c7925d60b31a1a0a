//! A transcript in little room, since those of all sessions are held at once.

use foldhash::HashMap;
use stages::document::{Unit, UnitId};
use store::Digest;

pub struct Lines {
    /// The text of all lines, end to end.
    text: String,
    speakers: Vec<Option<String>>,
    slots: Vec<Slot>,
    /// When the last line ends, in seconds.
    pub length: Option<f64>,
    /// That of the document in the store, while they are still its lines.
    pub source: Option<Digest>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub id: UnitId,
    pub speaker: Option<&'a str>,
    pub text: &'a str,
    pub start: Option<f64>,
}

struct Slot {
    id: UnitId,
    text_end: usize,
    speaker: u32,
    /// Whole seconds, which is all that is shown.
    start: u32,
}

const UNTIMED: u32 = u32::MAX;

impl Lines {
    pub fn of_units(units: &[Unit], source: Option<Digest>) -> Self {
        let lines = units.iter().map(|Unit { id, speaker, text, start, .. }| Line {
            id: *id,
            speaker: speaker.as_deref(),
            text,
            start: *start,
        });
        Self { source, ..Self::new(lines, units.last().and_then(|last| last.end.or(last.start))) }
    }

    /// Without those that are cut, and numbered afresh.
    pub fn without(&self, is_cut: &[bool]) -> Self {
        let kept = self.iter().zip(is_cut).filter(|(_, is_cut)| !**is_cut).map(|(line, _)| line);
        let length =
            if is_cut.last() == Some(&true) { kept.clone().last().and_then(|last| last.start) } else { self.length };
        Self::new(kept.zip(1..).map(|(line, id)| Line { id, ..line }), length)
    }

    /// With another speaker and text for each line, which `rewrite` is given with its position.
    pub fn rewritten<'a>(&'a self, rewrite: impl Fn(usize, Line<'a>) -> (Option<&'a str>, String)) -> Self {
        let rewritten: Vec<_> = self.iter().enumerate().map(|(at, line)| rewrite(at, line)).collect();
        let lines = self.iter().zip(&rewritten).map(|(line, (speaker, text))| Line { speaker: *speaker, text, ..line });
        Self::new(lines, self.length)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn at(&self, at: usize) -> Line<'_> {
        let Slot { id, text_end, speaker, start } = self.slots[at];
        let text_start = at.checked_sub(1).map_or(0, |before| self.slots[before].text_end);
        Line {
            id,
            speaker: self.speakers[speaker as usize].as_deref(),
            text: &self.text[text_start..text_end],
            start: (start != UNTIMED).then_some(start.into()),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        (0..self.len()).map(|at| self.at(at))
    }

    fn new<'a>(lines: impl Iterator<Item = Line<'a>> + Clone, length: Option<f64>) -> Self {
        let (count, bytes) = lines.clone().fold((0, 0), |(count, bytes), line| (count + 1, bytes + line.text.len()));
        let (mut text, mut slots) = (String::with_capacity(bytes), Vec::with_capacity(count));
        let (mut speakers, mut numbers) = (Vec::new(), HashMap::default());
        for line in lines {
            text.push_str(line.text);
            let speaker = *numbers.entry(line.speaker).or_insert_with(|| {
                speakers.push(line.speaker.map(str::to_owned));
                speakers.len() as u32 - 1
            });
            let start = line.start.map_or(UNTIMED, |seconds| seconds as u32);
            slots.push(Slot { id: line.id, text_end: text.len(), speaker, start });
        }
        Self { text, speakers, slots, length, source: None }
    }
}

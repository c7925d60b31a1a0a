//! The lines that a hide covered when it was made, and where they are now: moved, copied, edited or added to.

use super::passage::Lines;
use crate::{dnd::vocabulary::is_everyday, document::Unit};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// For each range, the fingerprint of every line in it and of two on either side. Users' files keep each range as
/// one text of eight hex digits a line, so that form must stay readable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Held(Vec<Vec<u32>>);

/// A transcript, as it was heard, without its words. It has empty lines around it, as many as a range has.
pub struct Printed(Vec<PrintedLine>);

#[derive(Clone, Copy, Default)]
struct PrintedLine {
    print: u32,
    words: usize,
    /// It says too much to be said again by chance.
    is_telling: bool,
}

/// Where the lines of a [`Held`] are.
#[derive(Default)]
pub struct Whereabouts {
    /// Each by its transcript's place and its own.
    pub lines: BTreeSet<(usize, usize)>,
    /// At least half of them still have their words.
    pub are_most: bool,
}

const AROUND: usize = 2;
const DIGITS: usize = 8;
/// How far from a line the others may be that show it to be in its old company.
const REACH: usize = 4;
/// So many of those lines are no chance, and neither are two with so many words.
const COMPANY_LINES: usize = 4;
const COMPANY_WORDS: usize = 14;
/// So many new lines between two held ones belong to the same passage.
const MOST_INSERTED: usize = 12;
const TELLING_WORDS: usize = 5;
/// A line that turns up on its own more often than this is a stock phrase, unless it is long.
const MOST_STRAYS: usize = 2;
const LONG_WORDS: usize = 12;

impl Printed {
    pub fn of(units: &[Unit]) -> Self {
        let lines = units.iter().zip(Lines::new(units).prints).map(|(unit, print)| {
            let words = || unit.text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let count = words().count();
            PrintedLine { print, words: count, is_telling: count >= TELLING_WORDS || !words().all(is_everyday) }
        });
        let margin = [PrintedLine::default(); AROUND];
        Self(margin.into_iter().chain(lines).chain(margin).collect())
    }

    fn is_in_company(&self, at: usize, range: &[u32], nth: usize) -> bool {
        let back = REACH.min(at).min(nth);
        let pairs = self.0[at - back..].iter().zip(&range[nth - back..]).take(back + 1 + REACH);
        let same = pairs.filter(|(line, print)| line.print == **print).map(|(line, _)| line.words);
        let (lines, words) =
            same.clone().fold((0, 0), |(lines, all), words| (lines + usize::from(words > 0), all + words));
        lines >= COMPANY_LINES || (lines > 1 && words >= COMPANY_WORDS) || same.count() == range.len()
    }
}

impl Held {
    /// Takes in these lines of `transcript` too.
    pub fn hold(&mut self, transcript: &Printed, lines: impl IntoIterator<Item = usize>) {
        let lines = Vec::from_iter(BTreeSet::from_iter(lines));
        for run in lines.chunk_by(|a, b| a + 1 == *b) {
            let range = &transcript.0[run[0]..run[0] + run.len() + 2 * AROUND];
            self.0.push(range.iter().map(|line| line.print).collect());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn find(&self, transcripts: &[Printed]) -> Whereabouts {
        let mut places = HashMap::<u32, Vec<(usize, usize)>>::default();
        for (range, prints) in self.0.iter().enumerate() {
            prints.iter().enumerate().for_each(|(nth, print)| places.entry(*print).or_default().push((range, nth)));
        }
        let is_held = |(range, nth): (usize, usize)| (AROUND..self.0[range].len() - AROUND).contains(&nth);
        let (mut lines, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut strays = HashMap::<u32, Vec<_>>::default();
        for (number, transcript) in transcripts.iter().enumerate() {
            let mut last_of_range = HashMap::<usize, (usize, usize)>::default();
            for (at, line) in transcript.0.iter().enumerate() {
                let Some(places) = places.get(&line.print) else { continue };
                let mut is_stray = true;
                for &(range, nth) in places.iter().filter(|it| transcript.is_in_company(at, &self.0[it.0], it.1)) {
                    is_stray = false;
                    seen.insert((range, nth));
                    lines.extend(is_held((range, nth)).then_some((number, at)));
                    // What stands between two lines of a range is a held line that was edited, or was added to them.
                    if let Some((before, its_nth)) = last_of_range.insert(range, (at, nth))
                        && its_nth < nth
                        && at - before <= nth - its_nth + MOST_INSERTED
                        && ((its_nth + 1..nth).any(|nth| is_held((range, nth)))
                            || is_held((range, its_nth)) && is_held((range, nth)))
                    {
                        lines.extend((before + 1..at).map(|at| (number, at)));
                    }
                }
                if is_stray {
                    strays.entry(line.print).or_default().push((number, at));
                }
            }
        }
        for (print, strays) in strays {
            let line = transcripts[strays[0].0].0[strays[0].1];
            let held: Vec<_> = places[&print].iter().copied().filter(|&place| is_held(place)).collect();
            let has_moved = held.iter().any(|place| !seen.contains(place));
            let is_rare = strays.len() <= MOST_STRAYS;
            let is_it = line.words >= LONG_WORDS
                || (has_moved && line.is_telling)
                || (is_rare && (has_moved || line.is_telling));
            if is_it && !held.is_empty() {
                seen.extend(held);
                lines.extend(strays);
            }
        }
        let all: usize = self.0.iter().map(|range| range.len() - 2 * AROUND).sum();
        let is_real = |&(number, at): &(usize, usize)| (AROUND..transcripts[number].0.len() - AROUND).contains(&at);
        Whereabouts {
            lines: lines.into_iter().filter(is_real).map(|(number, at)| (number, at - AROUND)).collect(),
            are_most: all > 0 && 2 * seen.into_iter().filter(|&place| is_held(place)).count() >= all,
        }
    }
}

impl TryFrom<Vec<String>> for Held {
    type Error = &'static str;

    fn try_from(ranges: Vec<String>) -> Result<Self, Self::Error> {
        let range = |text: &String| {
            let prints =
                (0..text.len()).step_by(DIGITS).map(|at| u32::from_str_radix(text.get(at..at + DIGITS)?, 16).ok());
            prints.collect::<Option<Vec<_>>>().filter(|prints| prints.len() > 2 * AROUND)
        };
        let ranges = ranges.iter().map(range).collect::<Option<_>>();
        ranges.map(Self).ok_or("these `lines` are not as `notarius fix hide` wrote them")
    }
}

impl From<Held> for Vec<String> {
    fn from(Held(ranges): Held) -> Self {
        ranges.iter().map(|range| range.iter().map(|print| format!("{print:08x}")).collect()).collect()
    }
}

//! Finding cited lines again by their words, after lines were inserted, edited or renumbered.

use crate::{
    document::{Document, Unit},
    evidence::{Positions, SourceRef},
    names::{Folded, key},
};
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, fmt, ops::RangeInclusive};

/// Lines of a transcript, named without their numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Passage {
    /// The first line, or its beginning.
    pub quote: String,
    /// Fingerprints of each range's first and last line and their neighbours. Without them, the
    /// passage is the one line that holds the quote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
}

pub(super) type Span = RangeInclusive<usize>;

/// A transcript's lines with their fingerprints.
pub(super) struct Lines<'a> {
    units: &'a [Unit],
    pub prints: Vec<u32>,
}

const LONGEST_QUOTE: usize = 160;
/// On each side of a marked line.
const NEIGHBOURS: usize = 3;
/// How far inserted lines may push a neighbour away.
const REACH: usize = 24;
/// A line this long is hardly said twice by chance.
const TELLING_WORDS: usize = 6;
const LEAST_LIKENESS: f64 = 0.6;

impl Passage {
    /// The first of the lines that `references` cite.
    pub fn first_cited(document: &Document, references: &[SourceRef]) -> Self {
        let first = Positions::of_units(&document.source_id, &document.units).earliest(references);
        Lines::new(&document.units).passage(&Vec::from_iter(first.map(|at| at..=at)))
    }

    /// Whether another transcript would hardly have it by chance.
    pub(super) fn is_telling(&self) -> bool {
        !self.marks.is_empty() || self.quote.split(' ').count() >= TELLING_WORDS
    }
}

impl<'a> Lines<'a> {
    /// Whether `passage` is here. Other sessions may have a line alike, so a marked one needs its neighbours.
    pub fn have(&self, passage: &Passage) -> bool {
        match passage.marks.first().and_then(|range| Mark::parse(range.split(' ').next()?)) {
            Some(mark) => self.find(&mark, Some(&passage.quote)).is_some_and(|at| self.fit(&mark, at).0 > NEIGHBOURS),
            None => self.units.iter().any(|unit| unit.text.contains(&passage.quote)),
        }
    }

    pub fn new(units: &'a [Unit]) -> Self {
        let print = |unit: &Unit| {
            let hash = blake3::hash(key(&unit.text).as_bytes());
            hash.as_bytes()[..4].iter().fold(0, |print, &byte| print << 8 | u32::from(byte))
        };
        Self { units, prints: units.iter().map(print).collect() }
    }

    pub fn passage(&self, spans: &[Span]) -> Passage {
        let marks = spans.iter().map(|span| match span.start() == span.end() {
            true => self.mark(*span.start()).to_string(),
            false => format!("{} {}", self.mark(*span.start()), self.mark(*span.end())),
        });
        Passage {
            quote: spans.first().map(|span| self.quote(*span.start())).unwrap_or_default(),
            marks: marks.collect(),
        }
    }

    /// Where the first and the last line of each range now are.
    pub fn ends(&self, passage: &Passage) -> Vec<[Option<usize>; 2]> {
        if passage.marks.is_empty() {
            let holds = |at: &usize| Folded::new(&self.units[*at].text).holds(&passage.quote);
            return vec![[only((0..self.units.len()).filter(holds)); 2]];
        }
        let ranges = passage.marks.iter().enumerate().map(|(nth, range)| {
            let find = |mark, is_quoted: bool| self.find(&Mark::parse(mark)?, is_quoted.then_some(&passage.quote));
            let (first, last) = range.split_once(' ').map_or((range.as_str(), None), |(a, b)| (a, Some(b)));
            let first = find(first, nth == 0);
            [first, last.map_or(first, |last| find(last, false))]
        });
        ranges.collect()
    }

    fn quote(&self, at: usize) -> String {
        self.units[at].text.chars().take(LONGEST_QUOTE).collect()
    }

    fn mark(&self, at: usize) -> Mark {
        let around = std::array::from_fn(|nth| self.neighbour(at, nth / NEIGHBOURS == 1, nth % NEIGHBOURS + 1));
        Mark { print: self.prints[at], around, twins: self.twins(self.prints[at]).count() }
    }

    /// The short fingerprint of a line near `at`; 0 beyond either end.
    fn neighbour(&self, at: usize, after: bool, distance: usize) -> u16 {
        let place = if after { Some(at + distance) } else { at.checked_sub(distance) };
        place.and_then(|place| self.prints.get(place)).map_or(0, |&print| print as u16)
    }

    fn twins(&self, print: u32) -> impl Iterator<Item = usize> {
        (0..self.prints.len()).filter(move |&at| self.prints[at] == print)
    }

    fn find(&self, mark: &Mark, quote: Option<&String>) -> Option<usize> {
        let twins: Vec<_> = self.twins(mark.print).collect();
        let is_likely = |((found, Reverse(moved)), at): &((usize, Reverse<usize>), usize)| match twins.len() {
            // Where one of several equal lines is gone, it may be the marked one.
            now if now < mark.twins => *found == mark.around.len(),
            1 => *found > 0 || self.units[*at].text.split(' ').count() >= TELLING_WORDS,
            // An equal line nearby shares the neighbours on one side, though not at their distances.
            _ => (*found > NEIGHBOURS || (*found == NEIGHBOURS && *moved == 0)) && !self.is_past_a_neighbour(mark, *at),
        };
        let fits: Vec<_> = twins.iter().map(|&at| (self.fit(mark, at), at)).filter(is_likely).collect();
        let best = fits.iter().map(|(fit, _)| *fit).max();
        match best {
            Some(best) => only(fits.iter().filter(|(fit, _)| *fit == best).map(|(_, at)| *at)),
            // The line itself was edited, and stands between the same neighbours.
            None => only((0..self.prints.len()).filter(|&at| {
                let in_place = mark.neighbours().all(|(print, after, far)| self.neighbour(at, after, far) == print);
                in_place
                    && quote
                        .is_none_or(|quote| strsim::normalized_levenshtein(quote, &self.quote(at)) >= LEAST_LIKENESS)
            })),
        }
    }

    fn distances(&self, at: usize, after: bool, print: u16) -> impl Iterator<Item = usize> {
        (1..=REACH).filter(move |&far| self.neighbour(at, after, far) == print)
    }

    fn is_past_a_neighbour(&self, mark: &Mark, at: usize) -> bool {
        let lies = |after, print| self.distances(at, after, print).next().is_some();
        mark.neighbours().any(|(print, after, _)| !lies(after, print) && lies(!after, print))
    }

    /// How many of the mark's neighbours are on their side of `at`, and how far they have moved in all.
    fn fit(&self, mark: &Mark, at: usize) -> (usize, Reverse<usize>) {
        let moves = mark
            .neighbours()
            .filter_map(|(print, after, was)| self.distances(at, after, print).map(|far| far.abs_diff(was)).min());
        moves.fold((0, Reverse(0)), |(found, Reverse(sum)), moved| (found + 1, Reverse(sum + moved)))
    }
}

pub(super) fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}

/// One line. Its written form is kept in users' files, so it must stay readable.
struct Mark {
    print: u32,
    /// The lines before it, then those after, the nearest first.
    around: [u16; 2 * NEIGHBOURS],
    /// How many lines had its words.
    twins: usize,
}

impl Mark {
    fn parse(text: &str) -> Option<Self> {
        let (print, rest) = text.split_once('.')?;
        let (around, twins) = rest.split_once('.')?;
        let around = u128::from_str_radix(around, 16).ok()?;
        let around = std::array::from_fn(|nth| (around >> (16 * (2 * NEIGHBOURS - 1 - nth))) as u16);
        Some(Self { print: u32::from_str_radix(print, 16).ok()?, around, twins: twins.parse().ok()? })
    }

    /// Each one's fingerprint, whether it came after, and at what distance.
    fn neighbours(&self) -> impl Iterator<Item = (u16, bool, usize)> {
        self.around.into_iter().enumerate().map(|(nth, print)| (print, nth >= NEIGHBOURS, nth % NEIGHBOURS + 1))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}.", self.print)?;
        self.around.iter().try_for_each(|print| write!(f, "{print:04x}"))?;
        write!(f, ".{}", self.twins)
    }
}

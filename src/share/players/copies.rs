//! Finding a second copy of secret lines, whose lines may be broken elsewhere or transcribed again.

use super::{cut::Cut, quotes::hash, speech::Speech};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::{iter::successors, ops::Range};

/// So many words in a row are the same in a copy.
const COPIED_RUN: usize = 8;
/// A copy has at least this many such words, with no more than so many others between two runs.
const LEAST_COPIED: usize = 16;
const MOST_BETWEEN: usize = 40;
/// At a copy's edges, shorter runs will do, with fewer words between them.
const EDGE_RUN: usize = 4;
const MOST_BETWEEN_AT_EDGE: usize = 12;

/// Adds the stretches that repeat secret lines nearly word for word.
pub fn add_copies(cuts: &mut [Vec<Cut>], speech: &Speech) {
    let words_of = |session: usize, lines: Range<usize>| -> (Vec<_>, Vec<_>) {
        lines.flat_map(|at| speech.ids(session, at..at + 1).map(move |id| (id, at))).unzip()
    };
    let (mut secret, mut edges) = (HashMap::<u64, Cut>::default(), HashSet::default());
    for (session, cuts) in cuts.iter().enumerate() {
        let lines = Vec::from_iter((0..cuts.len()).filter(|&at| cuts[at] != Cut::Kept));
        for stretch in lines.chunk_by(|a, b| a + 1 == *b) {
            let (words, lines) = words_of(session, stretch[0]..stretch[0] + stretch.len());
            edges.extend(words.windows(EDGE_RUN).map(hash));
            for (run, at) in words.windows(COPIED_RUN).zip(lines) {
                secret.entry(hash(run)).or_default().raise(cuts[at]);
            }
        }
    }
    cuts.par_iter_mut().enumerate().for_each(|(session, cuts)| {
        let (words, lines) = words_of(session, 0..cuts.len());
        let runs = words.windows(COPIED_RUN).enumerate().filter_map(|(at, run)| Some((at, *secret.get(&hash(run))?)));
        let is_shown = |at: usize| lines[at..at + COPIED_RUN].iter().any(|&line| cuts[line] == Cut::Kept);
        let runs: Vec<_> = runs.filter(|(at, _)| is_shown(*at)).collect();
        for copy in runs.chunk_by(|a, b| b.0 - a.0 <= COPIED_RUN + MOST_BETWEEN) {
            let copied = COPIED_RUN + copy.windows(2).map(|two| (two[1].0 - two[0].0).min(COPIED_RUN)).sum::<usize>();
            // A stock phrase that is said over and over is no copy of a passage.
            let distinct = HashSet::from_iter(copy.iter().map(|(at, _)| hash(&words[*at..at + COPIED_RUN])));
            if copied >= LEAST_COPIED && distinct.len() > LEAST_COPIED - COPIED_RUN && 2 * distinct.len() > copy.len() {
                let cut = copy.iter().map(|(_, cut)| *cut).max().unwrap_or_default();
                let goes_on = |at: &usize| words.get(*at..at + EDGE_RUN).is_some_and(|run| edges.contains(&hash(run)));
                let reach = EDGE_RUN + MOST_BETWEEN_AT_EDGE;
                let first = successors(Some(copy[0].0), |&at| (at.saturating_sub(reach)..at).find(goes_on)).last();
                let last = successors(Some(copy[copy.len() - 1].0), |&at| (at + 1..at + reach).rfind(goes_on)).last();
                let (first, last) = (first.unwrap_or_default(), last.unwrap_or_default() + EDGE_RUN - 1);
                cuts[lines[first]..=lines[last]].iter_mut().for_each(|line| line.raise(cut));
            }
        }
    });
}

//! The NPCs or items of one session, which ground its other lanes.

use crate::{
    chunk::Excerpt,
    evidence::{Positions, SourceRef},
    names::{Entry, Names, without_article},
};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Names and where they were found. It holds no descriptions, which would spread every rewording.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Registry {
    found: Vec<(Entry, Vec<SourceRef>)>,
    /// In every slice, mentioned or not.
    standing: Vec<Entry>,
}

impl Registry {
    pub fn new(found: impl Iterator<Item = (Entry, Vec<SourceRef>)>, standing: Vec<Entry>) -> Self {
        let found = found.filter(|(entry, _)| standing.iter().all(|standing| standing.name != entry.name));
        Self { found: found.collect(), standing }
    }

    pub fn names(&self) -> Names {
        self.found.iter().map(|(entry, _)| entry).chain(&self.standing).cloned().collect()
    }

    /// For each chunk, given as its excerpt and the positions that it shows: the names that it
    /// mentions or yielded, with the spellings met there.
    pub fn slices<'a>(
        &self,
        positions: &Positions,
        chunks: impl Iterator<Item = (&'a Excerpt, Range<usize>)>,
    ) -> Vec<Names> {
        let cited: Vec<Vec<_>> =
            self.found.iter().map(|(_, references)| positions.spans(references).collect()).collect();
        let slices = chunks.map(|(excerpt, shown)| {
            let met = |spelling: &str| excerpt.folded().holds(without_article(spelling));
            let found = self.found.iter().zip(&cited).filter_map(|((entry, _), spans)| {
                let aliases: Vec<_> = entry.aliases.iter().filter(|alias| met(alias)).collect();
                let yielded = spans.iter().any(|span| shown.contains(span.start()) && shown.contains(span.end()));
                (yielded || !aliases.is_empty() || met(&entry.name)).then(|| Entry::new(&entry.name, aliases))
            });
            found
                .chain(self.standing.iter().map(|entry| Entry { name: entry.name.clone(), ..Entry::default() }))
                .collect()
        });
        slices.collect()
    }
}

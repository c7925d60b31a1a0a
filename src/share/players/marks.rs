//! What a folder remembers of the secrets that it has kept, so that a lost correction cannot show them unasked.
//!
//! Players may get the list that holds these marks. So there is none for a name, which could be guessed.

use super::{cut::Cut, quotes::hash, speech::Speech, words::ids};
use crate::share::chronicle::Chronicle;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use store::{Digest, Hasher};

/// Hashes of lines and of records' ids. Folders keep them, so the hash must not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks(BTreeSet<u64>);

/// The marks of one players' copy.
pub struct Marked {
    hidden: Marks,
    /// Each with its session's place.
    shown: HashMap<u64, usize>,
}

/// A shorter line is marked only together with its neighbours.
const TELLING_WORDS: usize = 6;

impl Marked {
    /// `chronicle` still has every line.
    pub fn of(chronicle: &Chronicle, cuts: &[Vec<Cut>], speech: &Speech) -> Self {
        let sessions = chronicle.sessions.par_iter().zip(cuts).enumerate().map(|(number, (session, cuts))| {
            let lines = (0..cuts.len()).filter(|&at| cuts[at] != Cut::TableTalk).map(|at| {
                let around = usize::from(speech.ids(number, at..at + 1).len() < TELLING_WORDS);
                let words = speech.ids(number, at.saturating_sub(around)..cuts.len().min(at + around + 1));
                (hash(&Vec::from_iter(words)), cuts[at].is_secret())
            });
            let records = session.entries.iter().map(|entry| (hash(&ids(&entry.id)), entry.hidden));
            Vec::from_iter(lines.chain(records))
        });
        let sessions: Vec<_> = sessions.collect();
        let (mut hidden, mut shown) = (BTreeSet::new(), HashMap::default());
        for (marks, number) in sessions.into_iter().zip(0..) {
            for (mark, is_hidden) in marks {
                if is_hidden { _ = hidden.insert(mark) } else { _ = shown.entry(mark).or_insert(number) }
            }
        }
        hidden.retain(|mark| !shown.contains_key(mark));
        Self { hidden: Marks(hidden), shown }
    }

    /// For each of the `earlier` marks that would now be shown, its session's place.
    pub fn uncovered<'a>(&'a self, earlier: &'a Marks) -> impl Iterator<Item = usize> {
        earlier.0.iter().filter_map(|mark| self.shown.get(mark).copied())
    }

    /// Whether all that is hidden now was hidden when `earlier` was made.
    pub fn are_among(&self, earlier: &Marks) -> bool {
        self.hidden.0.is_subset(&earlier.0)
    }

    /// What a folder is to remember. The marks of a transcript that is missing stay, for when it is back.
    pub fn after(&self, earlier: &Marks) -> Marks {
        let still = earlier.0.iter().filter(|mark| !self.shown.contains_key(mark));
        Marks(still.chain(&self.hidden.0).copied().collect())
    }
}

impl<'a> FromIterator<&'a Marks> for Marks {
    fn from_iter<I: IntoIterator<Item = &'a Marks>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|marks| &marks.0).copied().collect())
    }
}

/// Equal for two copies that hide the same records. Their lines go in too, so that no one can guess at a name.
pub fn digest(chronicle: &Chronicle) -> Digest {
    let mut hasher = Hasher::default();
    for session in &chronicle.sessions {
        for entry in session.all_entries().filter(|entry| entry.hidden) {
            hasher.field(&entry.id);
            entry.cited().for_each(|at| _ = hasher.field(session.lines.at(at).text));
        }
    }
    hasher.finish()
}

/// The [`digest`] of a copy that hides nothing.
pub fn digest_of_nothing() -> Digest {
    Hasher::default().finish()
}

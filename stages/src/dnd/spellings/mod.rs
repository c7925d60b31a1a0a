//! Misheard names: finding them in a campaign's speech, and putting the right ones in their place.

mod context;
mod import;
mod lexicon;
mod listen;
mod odds;
mod proposal;
mod respell;
mod speech;
mod words;

pub use import::{name_of_note, read_list};
pub use lexicon::{Lexicon, Source};
pub use listen::listen;
pub use proposal::{Example, Heard, Proposal};
pub use respell::Respeller;

use crate::names::bare_key;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};

/// The user's word that some words, as heard, mean a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    /// The right spelling.
    pub name: String,
    /// Each is one word or several.
    pub heard: Vec<String>,
}

/// `name`, and all that `spellings` make one with it, whichever of them is the right one. For a name of
/// several words, that includes the name with one of its words spelt in another way.
pub fn all_spellings(name: &str, spellings: &[Spelling]) -> BTreeSet<String> {
    let mut all = same_as(name, spellings);
    for whole in all.clone() {
        let words: Vec<_> = whole.split(' ').collect();
        for at in (0..words.len()).filter(|_| words.len() > 1) {
            let with = |word: String| [&words[..at], &[&word], &words[at + 1..]].concat().join(" ");
            all.extend(same_as(words[at], spellings).into_iter().map(with));
        }
    }
    all
}

fn same_as(name: &str, spellings: &[Spelling]) -> BTreeSet<String> {
    let (mut found, mut keys) = (BTreeSet::from([name.to_owned()]), HashSet::from([bare_key(name)]));
    let mut rest: Vec<Vec<_>> = spellings.iter().map(|it| it.heard.iter().chain([&it.name]).collect()).collect();
    while let Some(at) = rest.iter().position(|group| group.iter().any(|it| keys.contains(&bare_key(it)))) {
        for spelling in rest.swap_remove(at) {
            keys.insert(bare_key(spelling));
            found.insert(spelling.clone());
        }
    }
    found
}

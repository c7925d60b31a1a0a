//! Names that may be one NPC or item. Only the user can tell, so they are suggested and never merged.

use super::{Subject, entities::Kind, is_named};
use crate::names::{Folded, Names, is_title, near_miss, sound};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// Two subjects that may be one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "likely_duplicate")]
pub struct LikelyDuplicate {
    /// Their ids.
    pub ids: [String; 2],
    /// Their names, as `fix merge` takes them: the fuller one is last.
    pub names: [String; 2],
    /// `sounds_alike`, or `part_of_name`.
    pub reason: String,
}

/// A name that fits more subjects than this tells nothing.
const MOST_CANDIDATES: usize = 4;

pub(super) fn among(kind: Kind, subjects: &[Subject], glossary: &Names) -> Vec<LikelyDuplicate> {
    let name = |at: usize| subjects[at].name.as_str();
    let named = (0..subjects.len()).filter(|&at| kind == Kind::Things || is_named(name(at)));
    let folded: Vec<_> = named.map(|at| (at, Folded::new(name(at)))).collect();
    let (mut by_consonants, mut by_word) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (at, words) in &folded {
        by_consonants.entry(sound(name(*at)).replace(['a', 'e', 'i', 'o', 'u', 'h'], "")).or_default().push(*at);
        words.tokens().for_each(|word| by_word.entry(word).or_default().push((*at, words)));
    }

    let mut pairs = BTreeMap::new();
    for alike in by_consonants.values() {
        for (place, &a) in alike.iter().enumerate() {
            let later = alike[place + 1..].iter().take(MOST_CANDIDATES);
            pairs.extend(later.filter(|&&b| near_miss(name(a), name(b))).map(|&b| ([a, b], "sounds_alike")));
        }
    }
    for (short, words) in folded.iter().filter(|_| kind == Kind::People) {
        let rarest =
            words.tokens().filter(|word| !is_title(word)).map(|word| &by_word[word]).min_by_key(|all| all.len());
        let candidates = rarest.filter(|all| all.len() <= MOST_CANDIDATES + 1).into_iter().flatten();
        // "Oda's brother" holds "Oda", and is someone else.
        let fuller = candidates.filter(|(full, all)| {
            full != short
                && !all.as_str().contains("'s ")
                && words.tokens().all(|word| all.tokens().any(|other| other == word))
        });
        pairs.extend(fuller.map(|(full, _)| ([*short, *full], "part_of_name")));
    }

    // Two entries of the glossary are two, however alike.
    pairs.retain(|pair, _| pair.iter().any(|&at| glossary.exact(name(at)).is_none()));
    let suggest = |(pair, reason): ([usize; 2], &str)| LikelyDuplicate {
        ids: pair.map(|at| subjects[at].id.clone()),
        names: pair.map(|at| name(at).to_owned()),
        reason: reason.to_owned(),
    };
    pairs.into_iter().map(suggest).collect()
}

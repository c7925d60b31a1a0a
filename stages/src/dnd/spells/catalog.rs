//! The spell catalog: the official names with their variants, under a campaign's homebrew.

use crate::names::{Entry, Folded, Names, key};
use aho_corasick::AhoCorasick;
use serde::{Serialize, Serializer};
use std::{
    collections::{BTreeMap, HashSet},
    sync::OnceLock,
};

const OFFICIAL: &str = include_str!("catalog.txt");

#[derive(Debug, Default)]
pub struct Catalog {
    homebrew: Names,
    all: OnceLock<Names>,
    search: OnceLock<Search>,
}

#[derive(Debug)]
struct Search {
    keys: AhoCorasick,
    /// The entry and the spelling behind each key.
    spellings: Vec<(usize, String)>,
}

impl Catalog {
    pub fn with_homebrew(homebrew: Names) -> Self {
        Self { homebrew, ..Self::default() }
    }

    /// The spell that `name` is, is a variant of, or alone is a near miss of.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.all().nearest(name)
    }

    /// The spells that `speech` names, with the variants met there. Spaces within a name do not
    /// matter, since "fire bolt" and "firebolt" sound the same; its ends must be the ends of words.
    pub fn named_in(&self, speech: &Folded) -> Names {
        let mut letters = Vec::with_capacity(speech.as_str().len());
        let mut word_edge = vec![false; speech.as_str().len() + 1];
        for byte in speech.as_str().bytes() {
            match byte {
                b' ' => word_edge[letters.len()] = true,
                b'\'' => {}
                _ => letters.push(byte),
            }
        }
        let search = self.search.get_or_init(|| Search::new(self.all()));
        let mut met = BTreeMap::<_, HashSet<_>>::new();
        for found in search
            .keys
            .find_overlapping_iter(&letters)
            .filter(|found| word_edge[found.start()] && word_edge[found.end()])
        {
            let (entry, spelling) = &search.spellings[found.pattern()];
            met.entry(*entry).or_default().insert(spelling);
        }
        met.into_iter().map(|(entry, spellings)| Entry::new(&self.all().entries()[entry].name, spellings)).collect()
    }

    fn all(&self) -> &Names {
        self.all.get_or_init(|| {
            let official = OFFICIAL.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
                let mut spellings = line.split('|').map(str::trim);
                Entry::new(spellings.next().unwrap_or(line), spellings)
            });
            let mut by_key: BTreeMap<_, _> = official.map(|entry| (key(&entry.name), entry)).collect();
            for own in self.homebrew.entries() {
                let entry = by_key.entry(key(&own.name)).or_default();
                entry.name.clone_from(&own.name);
                entry.aliases.extend(own.aliases.iter().cloned());
            }
            // A homebrew spelling is the campaign's own, whichever official spell has it as a variant.
            for entry in by_key.values_mut() {
                entry.aliases.retain(|alias| self.homebrew.exact(alias).is_none_or(|own| own.name == entry.name));
            }
            by_key.into_values().collect()
        })
    }
}

impl Search {
    fn new(all: &Names) -> Self {
        let entries = all.entries().iter().enumerate();
        let spellings: Vec<_> =
            entries.flat_map(|(at, entry)| entry.spellings().map(move |spelling| (at, spelling.to_owned()))).collect();
        let keys = AhoCorasick::new(spellings.iter().map(|(_, spelling)| key(spelling)))
            .expect("a catalog is far below the automaton's limits");
        Self { keys, spellings }
    }
}

/// The effective catalog, for its fingerprint.
impl Serialize for Catalog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (OFFICIAL, &self.homebrew).serialize(serializer)
    }
}

//! The spell catalog: the official names with their variants, under a campaign's homebrew.

use crate::names::{Entry, Folded, Names, key};
use foldhash::HashMap;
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
    /// The key, the entry and the spelling itself, by the key's first letters.
    by_opening: HashMap<u32, Vec<(String, usize, String)>>,
    /// How many letters that is: three, unless some name is shorter.
    opening: usize,
}

impl Catalog {
    pub fn with_homebrew(homebrew: Names) -> Self {
        Self { homebrew, ..Self::default() }
    }

    /// The spells that every campaign has.
    pub fn official() -> &'static Names {
        static CATALOG: OnceLock<Catalog> = OnceLock::new();
        CATALOG.get_or_init(Self::default).all()
    }

    /// The spell that `name` is, is a variant of, or alone is a near miss of.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.all().nearest(name)
    }

    /// The spells that `speech` names, with the variants met there. Spaces within a name do not
    /// matter, since "fire bolt" and "firebolt" sound the same; its ends must be the ends of words.
    pub fn named_in(&self, speech: &Folded) -> Names {
        let speech = speech.as_str().as_bytes();
        let (mut letters, mut edges) = (vec![0; speech.len()], vec![0; speech.len() / 2 + 2]);
        let (mut length, mut words) = (0, 0);
        // Without branches, which would be mispredicted at every word.
        for &byte in speech {
            (letters[length], edges[words]) = (byte, length);
            length += usize::from((byte != b' ') & (byte != b'\''));
            words += usize::from(byte == b' ');
        }
        let (letters, edges) = (&letters[..length], &edges[..words]);

        let search = self.search.get_or_init(|| Search::new(self.all()));
        let mut met = BTreeMap::<_, HashSet<_>>::new();
        for &start in edges {
            let rest = &letters[start..];
            for (key, entry, spelling) in search.by_opening.get(&opening(rest, search.opening)).into_iter().flatten() {
                if rest.starts_with(key.as_bytes()) && edges.binary_search(&(start + key.len())).is_ok() {
                    met.entry(*entry).or_default().insert(spelling);
                }
            }
        }
        met.into_iter().map(|(entry, spellings)| Entry::new(&self.all().entries()[entry].name, spellings)).collect()
    }

    pub fn all(&self) -> &Names {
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
        let spellings =
            entries.flat_map(|(at, entry)| entry.spellings().map(move |name| (key(name), at, name.to_owned())));
        let spellings: Vec<_> = spellings.collect();
        let width = spellings.iter().map(|(key, ..)| key.len()).fold(3, usize::min);
        let mut by_opening = HashMap::<_, Vec<_>>::default();
        spellings
            .into_iter()
            .for_each(|spelling| by_opening.entry(opening(spelling.0.as_bytes(), width)).or_default().push(spelling));
        Self { by_opening, opening: width }
    }
}

fn opening(letters: &[u8], width: usize) -> u32 {
    letters.iter().take(width).fold(0, |packed, &letter| packed << 8 | u32::from(letter))
}

/// The effective catalog, for its fingerprint.
impl Serialize for Catalog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (OFFICIAL, &self.homebrew).serialize(serializer)
    }
}

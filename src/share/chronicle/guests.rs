//! Telling the characters that guests play. No lane lists them, since they are neither NPCs nor in the party.

use super::{Entry, Lines};
use stages::{
    dnd::{
        lane::Holds,
        link::is_named,
        reference::{Table, is_joint},
    },
    names::bare_key,
    read::is_anonymous,
};
use std::collections::{BTreeMap, HashSet};

/// The names that belong to no one else, and that act in several records, mostly in lines that a guest speaks.
pub fn characters(entries: &[Entry], lines: &Lines, table: &Table) -> Vec<String> {
    // Until the settings list the party, no one can be told from it.
    if table.party().is_empty() {
        return Vec::new();
    }
    let listed: HashSet<_> = entries.iter().filter(|it| it.is_listing()).flat_map(Entry::names).map(bare_key).collect();
    let is_guest = |label: &str| {
        let is_regular = |person: &str| table.is_gm(person) || table.played_by(person).next().is_some();
        !is_regular(label)
            && table.character_of(label).is_none()
            && !is_anonymous(label)
            && !is_joint(label, is_regular)
    };
    let mut counts = BTreeMap::<_, (usize, usize)>::new();
    for entry in entries.iter().filter(|entry| !entry.is_listing()) {
        let doer = entry.texts(|holds| holds == Holds::Creature).next();
        let is_unknown = |name: &&str| !table.seats(name) && is_named(name) && !listed.contains(&bare_key(name));
        if let Some(name) = doer.filter(is_unknown) {
            let (all, by_guest) = counts.entry(name).or_default();
            *all += 1;
            *by_guest += usize::from(entry.cited().any(|at| lines.at(at).speaker.is_some_and(is_guest)));
        }
    }
    let theirs = counts.into_iter().filter(|&(_, (all, by_guest))| by_guest > 1 && 2 * by_guest > all);
    theirs.map(|(name, _)| name.to_owned()).collect()
}

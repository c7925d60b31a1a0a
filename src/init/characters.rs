//! Proposes each player's character from what the table calls them.

use super::labels::halves;
use serde::Serialize;
use stages::names::{Folded, key, near_miss};
use std::{cmp::Reverse, collections::BTreeMap};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Character {
    pub name: String,
    pub aliases: Vec<String>,
    /// The evidence is good enough for the draft to set it, and not only to suggest it.
    pub is_sure: bool,
    /// Where one character followed another, the ids of its first or last session.
    pub from: Option<String>,
    pub until: Option<String>,
}

/// The signs that tie names to people.
#[derive(Default)]
pub struct Evidence<'a> {
    /// By name, then by person: the session of each sign, which counts as often as it weighs.
    signs: BTreeMap<&'a str, BTreeMap<usize, Vec<usize>>>,
}

/// With less, a name is not even suggested. Two calls by the GM are enough to set it.
const ENOUGH_TO_SUGGEST: usize = 2;
const ENOUGH_TO_SET: usize = 4;

impl<'a> Evidence<'a> {
    pub fn add(&mut self, name: &'a str, person: usize, session: usize, weight: usize) {
        self.signs.entry(name).or_default().entry(person).or_default().extend([session].repeat(weight));
    }

    /// `labels` are the person's own, `is_taken` says whether a name is somebody else's, and `ids` are the sessions'.
    pub fn characters(
        &self,
        person: usize,
        labels: &[String],
        is_taken: impl Fn(&str) -> bool,
        ids: &[&str],
    ) -> Vec<Character> {
        let theirs = self.signs.iter().filter_map(|(name, people)| {
            let (own, all) = (people.get(&person)?, people.values().map(Vec::len).sum::<usize>());
            let leads = people.iter().all(|(other, signs)| *other == person || signs.len() * 3 <= own.len() * 2);
            (leads && own.len() * 3 >= all && !is_taken(name)).then_some((*name, &own[..]))
        });
        let mut theirs: Vec<_> = theirs.collect();
        theirs.sort_by_key(|(_, signs)| Reverse(signs.len()));

        // In `Noor (Wren)` either half may be the character, and in `Noor` the table uses the player's own name.
        let remark = labels.iter().find_map(|label| halves(label).1);
        let in_remark = |name: &str| remark.is_some_and(|remark| Folded::new(remark).holds(name));
        let is_own = |name: &str| {
            labels
                .iter()
                .any(|label| Folded::new(&label.replace(char::is_numeric, " ")).holds(name) || near_miss(name, label))
        };
        let by_own_name = theirs.iter().find(|(name, _)| is_own(name)).map_or(0, |(_, signs)| signs.len());
        let is_reversed = |name: &str| {
            remark.is_some() && labels.iter().all(|label| halves(label).1.is_some()) && theirs[0].0 == name
        };
        let names: Vec<_> =
            theirs.iter().filter(|(name, _)| !is_own(name) || in_remark(name) || is_reversed(name)).collect();
        let Some(&&(name, signs)) =
            names.first().filter(|(name, signs)| signs.len() >= ENOUGH_TO_SUGGEST || in_remark(name))
        else {
            return Vec::from_iter(remark.map(|name| Character { name: name.into(), ..Character::default() }));
        };

        let character = |name: &str, signs: &[usize]| {
            // A mishearing is left to `names`, which would take an alias for a right spelling.
            let aliases = names
                .iter()
                .filter(|(other, signs)| *other != name && signs.len() >= ENOUGH_TO_SET && is_shortened(name, other));
            let is_sure = in_remark(name) || signs.len() >= ENOUGH_TO_SET && signs.len() * 2 >= by_own_name;
            Character {
                name: name.into(),
                aliases: aliases.map(|(alias, _)| alias.to_string()).collect(),
                is_sure,
                ..Character::default()
            }
        };
        let mut characters = vec![character(name, signs)];
        let successor = names
            .iter()
            .filter(|(other, others)| !are_alike(name, other) && others.len() >= ENOUGH_TO_SET.max(signs.len() / 8));
        let successor = successor.filter_map(|(other, others)| {
            let after = || Some((change(signs, others)?, true));
            Some((character(other, others), after().or_else(|| Some((change(others, signs)?, false)))?))
        });
        if let Some((other, ((last, first), is_later))) = successor.into_iter().next() {
            characters.insert(usize::from(is_later), other);
            (characters[0].until, characters[1].from) = (Some(ids[last].into()), Some(ids[first].into()));
        }
        characters
    }
}

/// The last session of one character and the first of the next, if the table stopped calling the one when it began
/// to call the other. The dead are spoken of now and then, so a few signs on the wrong side do not count.
fn change(earlier: &[usize], later: &[usize]) -> Option<(usize, usize)> {
    let strays = |first: &usize| {
        earlier.iter().filter(|at| *at >= first).count() + later.iter().filter(|at| *at < first).count()
    };
    let first = *later.iter().min_by_key(|first| strays(first))?;
    let is_lasting = |signs: &[usize]| signs.first() != signs.last();
    (strays(&first) * 8 <= earlier.len().min(later.len()) && is_lasting(earlier) && is_lasting(later))
        .then_some((first.checked_sub(1)?, first))
}

/// Whether one name is the other shortened or misheard.
fn are_alike(a: &str, b: &str) -> bool {
    is_shortened(a, b) || near_miss(a, b)
}

/// Either may be the shorter.
fn is_shortened(a: &str, b: &str) -> bool {
    key(a).starts_with(&key(b)) || key(b).starts_with(&key(a))
}

//! Merging reports of one NPC or item: by name or alias, wherever the evidence lies.

use super::{Known, Lane, NormalizeSettings, Record, Reported, normalize::join, tidy_list};
use crate::names::{Folded, is_proper, key, sound, without_article};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// The fields of something that has a name and aliases.
pub trait Entity {
    /// Whether two that share a one-word alias are one. People with one nickname are; swords are not.
    const SHARED_WORD_JOINS: bool;

    fn names(&mut self) -> (&mut String, &mut Vec<String>);
}

pub fn merge_entities<L: Lane<Fields: Entity>>(
    lane: &L,
    reports: Vec<Reported<L::Fields>>,
    settings: &NormalizeSettings,
    known: &Known,
) -> Vec<Record<L::Fields>> {
    let mut records: Vec<_> = reports.into_iter().map(|report| report.record).collect();
    let names: Vec<_> = records
        .iter_mut()
        .map(|record| record.fields.names())
        .map(|(name, aliases)| (name.clone(), aliases.clone()))
        .collect();
    let is_listed = |name: &str| known.glossary.exact(name).is_some_and(|entry| entry.name == name);
    let mut groups = Groups::new(&names, is_listed);
    groups.join_equal(|name| key(without_article(name)));
    if settings.near_misses {
        groups.join_equal(|name| sound(without_article(name)));
    }
    groups.join_by_alias(L::Fields::SHARED_WORD_JOINS);

    let mut members = BTreeMap::<_, Vec<_>>::new();
    records
        .into_iter()
        .enumerate()
        .for_each(|(at, record)| members.entry(groups.of(at)).or_default().push((at, record)));
    let merged = members.into_values().filter_map(|members| {
        let spelt: Vec<&String> = members.iter().map(|(at, _)| &names[*at].0).collect();
        let best = spelt.iter().min_by_key(|name| {
            let reports = spelt.iter().filter(|other| other == name).count();
            Reverse((is_listed(name), is_proper(name), without_article(name).split(' ').count().min(3), reports))
        })?;
        let mut record = members.into_iter().map(|(_, record)| record).reduce(|mut kept, other| {
            join(lane, &mut kept, other);
            kept
        })?;
        let (name, aliases) = record.fields.names();
        name.clone_from(best);
        aliases.extend(spelt.iter().map(|name| (*name).clone()));
        aliases.retain(|alias| key(alias) != key(name));
        tidy_list(aliases);
        aliases.sort();
        Some(record)
    });
    merged.collect()
}

/// Which reports are of the same entity.
struct Groups<'a> {
    names: &'a [(String, Vec<String>)],
    parent: Vec<usize>,
    /// The glossary name of each group that has one. Two glossary entries are never one entity.
    listed: Vec<Option<&'a str>>,
}

impl<'a> Groups<'a> {
    fn new(names: &'a [(String, Vec<String>)], is_listed: impl Fn(&str) -> bool) -> Self {
        let listed = names.iter().map(|(name, _)| Some(name.as_str()).filter(|name| is_listed(name))).collect();
        Self { names, parent: (0..names.len()).collect(), listed }
    }

    fn of(&self, mut at: usize) -> usize {
        while self.parent[at] != at {
            at = self.parent[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.of(a).min(self.of(b)), self.of(a).max(self.of(b)));
        if !matches!((self.listed[a], self.listed[b]), (Some(one), Some(other)) if key(without_article(one)) != key(without_article(other)))
        {
            self.parent[b] = a;
            self.listed[a] = self.listed[a].or(self.listed[b]);
        }
    }

    fn join_equal(&mut self, key_of: impl Fn(&str) -> String) {
        let mut first = BTreeMap::new();
        for (at, (name, _)) in self.names.iter().enumerate() {
            self.join(*first.entry(key_of(name)).or_insert(at), at);
        }
    }

    fn join_by_alias(&mut self, shared_word_joins: bool) {
        let names = self.names;
        let bearers: BTreeMap<_, _> =
            names.iter().zip(0..).map(|((name, _), at)| (key(without_article(name)), at)).collect();
        let mut claims = BTreeMap::<_, Vec<(usize, &str)>>::new();
        for (at, (_, aliases)) in names.iter().enumerate() {
            for alias in aliases.iter().map(|alias| without_article(alias)) {
                claims.entry(key(alias)).or_default().push((at, alias));
            }
        }
        for claimants in claims.values() {
            let (first, alias) = claimants[0];
            let telling =
                claimants.iter().all(|(_, alias)| is_proper(alias)) && (shared_word_joins || alias.contains(' '));
            // An alias that is a part of two different names is a family name.
            let within: BTreeSet<_> = claimants
                .iter()
                .filter(|(at, _)| Folded::new(&names[*at].0).holds(alias))
                .map(|(at, _)| self.of(*at))
                .collect();
            if telling && within.len() < 2 {
                claimants.iter().for_each(|&(at, _)| self.join(first, at));
            }
        }
        for (alias, claimants) in &claims {
            let Some(&bearer) = bearers.get(alias) else { continue };
            let others: BTreeSet<_> =
                claimants.iter().map(|(at, _)| self.of(*at)).filter(|&group| group != self.of(bearer)).collect();
            // A bearer who has joined one claimant is not thereby every claimant.
            let unclaimed = claimants
                .iter()
                .all(|(at, _)| self.of(*at) != self.of(bearer) || key(without_article(&names[*at].0)) == *alias);
            let is_free = is_proper(&names[bearer].0)
                || (0..names.len()).all(|at| self.of(at) != self.of(bearer) || !is_proper(&names[at].0));
            if let (Some(&other), 1, true) = (others.first(), others.len(), unclaimed && is_free) {
                self.join(bearer, other);
            }
        }
    }
}

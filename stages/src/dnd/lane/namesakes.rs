//! Which of a session's reported names belong to one entity. Where in doubt they stay apart: a
//! missed merge leaves two true records, and a wrong one leaves a false record.

use crate::names::{Folded, bare_key, is_proper, is_title, without_article};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

/// Distinct names, known by their index, in disjoint sets. The root of a set is its fullest name.
#[derive(Default)]
pub(in crate::dnd) struct Namesakes {
    names: Vec<Name>,
    parent: Vec<usize>,
    by_key: HashMap<String, usize>,
    aliases: BTreeMap<String, Alias>,
}

struct Name {
    spelling: String,
    words: BTreeSet<String>,
    proper: bool,
    /// More than titles and trades, though perhaps in lower case.
    telling: bool,
    /// An entry of the glossary.
    listed: bool,
}

struct Alias {
    name: Name,
    /// The names that were reported with this alias.
    claimants: BTreeSet<usize>,
}

impl Namesakes {
    /// Notes one report, and gives the index of its name.
    pub fn add(&mut self, name: &str, aliases: &[&str], listed: bool) -> usize {
        let at = *self.by_key.entry(bare_key(name)).or_insert(self.names.len());
        if at == self.names.len() {
            self.names.push(Name::new(name));
            self.parent.push(at);
        }
        self.names[at].listed |= listed;
        self.names[at].proper |= is_proper(name);
        for alias in aliases.iter().filter(|alias| self.by_key.get(&bare_key(alias)) != Some(&at)) {
            let unclaimed = || Alias { name: Name::new(alias), claimants: BTreeSet::new() };
            self.aliases.entry(bare_key(alias)).or_insert_with(unclaimed).claimants.insert(at);
        }
        at
    }

    /// The index of a name that was reported.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_key.get(&bare_key(name)).copied()
    }

    /// The fullest name of the entity that the name at `at` belongs to.
    pub fn entity_of(&mut self, mut at: usize) -> usize {
        while self.parent[at] != at {
            self.parent[at] = self.parent[self.parent[at]];
            at = self.parent[at];
        }
        at
    }

    pub fn spelling(&self, at: usize) -> &str {
        &self.names[at].spelling
    }

    /// Drops each alias that is part of two different full names, whichever of them was called by it.
    pub fn forget_family_names(&mut self) {
        let mut bearers = HashMap::<&str, Vec<&Name>>::new();
        for name in &self.names {
            name.words.iter().for_each(|word| bearers.entry(word).or_default().push(name));
        }
        self.aliases.retain(|_, alias| {
            let words = &alias.name.words;
            let rarest = words.iter().filter_map(|word| bearers.get(word.as_str())).min_by_key(|all| all.len());
            let holders = || rarest.into_iter().flatten().filter(|name| words.is_subset(&name.words));
            let fullest = holders().max_by_key(|name| name.words.len());
            fullest.is_none_or(|fullest| holders().all(|name| !name.rivals(fullest)))
        });
    }

    /// Joins the names that have a key, and an equal one.
    pub fn join_alike(&mut self, key_of: impl Fn(&str) -> Option<String>) {
        let mut first = HashMap::new();
        for at in 0..self.names.len() {
            if let Some(key) = key_of(&self.names[at].spelling) {
                self.join(*first.entry(key).or_insert(at), at);
            }
        }
    }

    /// Joins the names that were each reported with one proper alias, unless relatives could share it.
    pub fn join_by_shared_alias(&mut self) {
        let shared = self.aliases.values().filter(|alias| alias.name.proper && self.names_one_person(alias));
        let links = shared.flat_map(|alias| alias.claimants.iter().zip(alias.claimants.iter().skip(1)));
        for (a, b) in links.map(|(&a, &b)| (a, b)).collect::<Vec<_>>() {
            if !self.are_rivals(a, b) && !self.bridges_by_description(a, b) {
                self.join(a, b);
            }
        }
    }

    /// Joins a name to the entity that has it as an alias, if only one does. Fuller names go first,
    /// since each join can leave a shorter name with one claimant where it had two.
    pub fn join_by_claimed_name(&mut self) {
        let claimed =
            self.aliases.iter().filter_map(|(key, alias)| Some((*self.by_key.get(key)?, alias.claimants.clone())));
        let mut claimed: Vec<_> = claimed.collect();
        claimed.sort_by_key(|(bearer, _)| Reverse(self.names[*bearer].fullness()));
        for (bearer, claimants) in claimed {
            let entities: BTreeSet<_> = claimants.iter().map(|&claimant| self.entity_of(claimant)).collect();
            let (Some(&entity), Some(&claimant), 1) = (entities.first(), claimants.first(), entities.len()) else {
                continue;
            };
            // A full name may claim another outright, as a disguise or a mishearing.
            let claimant = if claimants.contains(&entity) { entity } else { claimant };
            let outright = claimant == entity && self.entity_of(bearer) == bearer;
            if outright || !(self.are_rivals(bearer, claimant) || self.bridges_by_description(bearer, claimant)) {
                self.join(bearer, claimant);
            }
        }
    }

    /// Whether two names that were given for the same lines can mean the same: they share an alias,
    /// or one is a description within the other. Two people who each have a name never do.
    pub fn may_describe_one(&mut self, a: usize, b: usize, are_people: bool) -> bool {
        let both_named = [a, b].map(|at| self.entity_of(at)).iter().all(|&entity| self.names[entity].proper);
        let (one, other) = (&self.names[a], &self.names[b]);
        let within = one.nests_with(other) && one.words.contains("'s") == other.words.contains("'s") && !both_named;
        let shared = || {
            self.aliases
                .values()
                .any(|alias| alias.name.words.len() > 1 && [a, b].iter().all(|at| alias.claimants.contains(at)))
        };
        !(are_people && both_named) && (within || shared())
    }

    fn names_one_person(&self, alias: &Alias) -> bool {
        let mut names: Vec<_> = alias.claimants.iter().map(|&at| &self.names[at]).filter(|name| name.telling).collect();
        names.sort_by_key(|name| name.fullness());
        let is_nickname =
            names.iter().all(|name| name.words.intersection(&alias.name.words).all(|word| is_title(word)));
        // A first name or a family name tells only that one name is short for the next.
        names.windows(2).all(|pair| if is_nickname { !pair[0].rivals(pair[1]) } else { pair[0].nests_with(pair[1]) })
    }

    fn are_rivals(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.entity_of(a), self.entity_of(b));
        self.names[a].rivals(&self.names[b])
    }

    /// Whether two entities that each have a name would be joined through a description, such as "the captain".
    fn bridges_by_description(&mut self, a: usize, b: usize) -> bool {
        let ends = [a, b].map(|at| (at, self.entity_of(at)));
        ends.iter().all(|&(_, entity)| self.names[entity].telling)
            && ends.iter().any(|&(at, entity)| at != entity && !self.names[at].proper)
    }

    /// Two entries of the glossary are never one entity. A listed name is always its set's root.
    pub fn join(&mut self, a: usize, b: usize) {
        let mut roots = [self.entity_of(a), self.entity_of(b)];
        roots.sort_by_key(|&root| Reverse(self.names[root].fullness()));
        let [fuller, other] = roots;
        if !self.names[other].listed {
            self.parent[other] = fuller;
        }
    }
}

/// Whether `alias` only says what kind of thing `name` is, as "the letter" does of "Forged Letter". Another
/// letter is not that one.
pub(in crate::dnd) fn is_kind_of(name: &str, alias: &str) -> bool {
    let [name, alias] = [name, alias].map(Name::new);
    alias.words.len() == 1 && name.words.len() > 1 && alias.words.is_subset(&name.words)
}

impl Name {
    fn new(spelling: &str) -> Self {
        let words: BTreeSet<_> = Folded::new(without_article(spelling)).tokens().map(str::to_owned).collect();
        let telling = !words.iter().all(|word| is_title(word));
        Self { spelling: spelling.to_owned(), words, proper: is_proper(spelling), telling, listed: false }
    }

    fn fullness(&self) -> impl Ord + use<> {
        (self.listed, self.proper, self.telling, self.words.len())
    }

    fn nests_with(&self, other: &Self) -> bool {
        self.words.is_subset(&other.words) || other.words.is_subset(&self.words)
    }

    /// Two different full names, such as "Oda Fenwright" and "Lord Fenwright".
    fn rivals(&self, other: &Self) -> bool {
        [self, other].iter().all(|name| name.telling && name.words.len() > 1) && !self.nests_with(other)
    }
}

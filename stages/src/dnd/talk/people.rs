//! The people named in an excerpt: names that the words around them show to be a person's.

use super::{
    Cue, Finder, Talk,
    mentions::{Mention, is_role},
    seats::sound_alike,
};
use crate::{
    chunk::Word,
    names::{Sound, key},
};
use std::{cmp::Reverse, collections::BTreeMap};

/// Someone in the world whom no player plays.
pub struct Person {
    pub name: String,
    pub mentions: Vec<Mention>,
}

static WHERE: Cue = Cue::new("to/from/of/at/towards/toward/port/as/called");

/// One sure sign, or two hints.
const SIGN: i32 = 2;
/// A glossary note that starts like "a dwarf smith" is about a person.
const NOTE_WORDS: usize = 3;

impl Talk<'_> {
    /// The people named, in the order of their first mention.
    pub fn people(&self) -> Vec<Person> {
        let glossary = Finder::new(self.briefing.glossary);
        // A recap tells of guests and the party's own dead just as it tells of NPCs.
        let recap = self.recap().unwrap_or_default();
        let played = (0..self.lines.len()).filter(|at| !recap.contains(at));
        let mut names = BTreeMap::new();
        for mention in played.flat_map(|at| self.mentions(at, &glossary)) {
            let person = || Person { name: mention.name.clone(), mentions: Vec::new() };
            names.entry(key(&mention.name)).or_insert_with(person).mentions.push(mention);
        }
        let mut people = self.join_misheard(join_short_names(names));
        people.retain(|person| self.is_npc(person));
        people.iter_mut().for_each(|person| person.mentions.sort_by_key(Mention::place));
        people.sort_by_key(|person| person.mentions[0].place());
        people
    }

    /// Whether the glossary has `name`.
    pub fn is_listed(&self, name: &str) -> bool {
        self.briefing.glossary.exact(name).is_some()
    }

    /// A name goes to a commoner one that sounds like it, unless the table tells the two apart.
    fn join_misheard(&self, mut names: Vec<Person>) -> Vec<Person> {
        names.retain(|person| person.mentions.iter().any(|mention| mention.signs.weight > 0) || person.is_invented());
        names.sort_by_key(|person| Reverse(person.mentions.len()));
        let mut people: Vec<(Person, Vec<Sound>)> = Vec::new();
        for person in names {
            let is_listed = self.is_listed(&person.name);
            let first = person.name.split(' ').next().filter(|first| *first != "The" && *first != person.name);
            let sounds: Vec<_> = first.into_iter().chain([&*person.name]).map(Sound::of).collect();
            let is_alike = |known: &[Sound]| known.iter().any(|a| sounds.iter().any(|b| sound_alike(a, b)));
            // Players' own names are dropped here, so that no mishearing of one gathers signs.
            let is_seated = || self.is_seated(&person.name) || first.is_some_and(|first| self.is_seated(first));
            if !is_listed && is_seated() && !(person.is_introduced() && !self.briefing.table.seats(&person.name)) {
                continue;
            }
            match people.iter_mut().find(|(known, heard)| !is_listed && is_alike(heard) && !known.is_not(&person)) {
                Some((known, _)) => known.mentions.extend(person.mentions),
                None => people.push((person, sounds)),
            }
        }
        people.into_iter().map(|(person, _)| person).collect()
    }

    fn is_npc(&self, person @ Person { name, mentions }: &Person) -> bool {
        let listed = self.briefing.glossary.exact(name);
        let note = listed.and_then(|entry| entry.note.as_deref()).map(Word::split).unwrap_or_default();
        if self.briefing.table.seats(name) {
            return false;
        } else if note.iter().take(NOTE_WORDS).any(is_role) {
            return true;
        }
        // The name of a place seldom comes up twice without a preposition.
        let is_bare = |mention: &Mention| {
            mention.signs.weight >= 0 && !WHERE.ends(self.lines[mention.line].before(mention.words.start, 2))
        };
        let recurs = mentions.len() > 1 && mentions.iter().all(is_bare);
        let weight = |mentions: &[&Mention]| mentions.iter().map(|mention| mention.signs.weight).sum::<i32>();
        let all: Vec<_> = mentions.iter().collect();
        // One passing sign is too little. An introduction, or the glossary, is as good as another.
        let least = if listed.is_some() || person.is_introduced() { SIGN } else { 2 * SIGN };
        if weight(&all) + i32::from(recurs) < least {
            return false;
        }
        let mut in_play = all.clone();
        in_play.retain(|mention| !self.is_table_talk(mention.line, mention.words.start));
        // Players make up names in jest, so the game master must have given a sign.
        let is_told = |mention: &&Mention| self.lines[mention.line].narrates() && mention.signs.weight > 0;
        let is_known = in_play.iter().any(is_told) && in_play.iter().any(|mention| mention.signs.is_voiced);
        2 * in_play.len() > all.len() && weight(&in_play) + i32::from(recurs) >= least && (is_known || listed.is_some())
    }
}

impl Person {
    fn is_introduced(&self) -> bool {
        self.mentions.iter().any(|mention| mention.signs.introduces)
    }

    fn is_invented(&self) -> bool {
        !self.name.split(' ').all(super::vocabulary::is_everyday)
    }

    /// Whether two names that sound alike are named side by side, as two people are.
    fn is_not(&self, other: &Self) -> bool {
        let are_close = |a: &Mention, b: &Mention| a.line == b.line && a.words.start.abs_diff(b.words.start) <= 3;
        self.mentions.iter().any(|a| other.mentions.iter().any(|b| are_close(a, b)))
    }
}

/// A lone first name belongs to the commonest full name that starts with it, and a surname to the only one that has it.
fn join_short_names(mut names: BTreeMap<String, Person>) -> Vec<Person> {
    let is_full = |person: &Person| {
        person.name.contains(' ') && person.mentions.iter().map(|mention| mention.signs.weight).sum::<i32>() > 0
    };
    let mut bearers = BTreeMap::<_, Vec<_>>::new();
    for (full, person) in names.iter().filter(|(_, person)| is_full(person)) {
        for (at, part) in person.name.split(' ').enumerate().filter(|(_, part)| *part != "The") {
            bearers.entry(key(part)).or_default().push((at == 0, person.mentions.len(), full.clone()));
        }
    }
    for (part, bearers) in bearers {
        let Some((is_first, _, full)) = bearers.iter().max() else { continue };
        if (*is_first || bearers.len() == 1)
            && let Some(short) = names.remove(&part)
            && let Some(person) = names.get_mut(full)
        {
            person.mentions.extend(short.mentions);
        }
    }
    names.into_values().collect()
}

//! The people named in an excerpt: names that the words around them show to be a person's.

use super::{
    Cue, Finder, Talk, Voice,
    mentions::{Mention, is_role},
};
use crate::{chunk::Word, names::key};
use std::collections::BTreeMap;

/// Someone in the world whom no player plays.
pub struct Person {
    pub name: String,
    pub mentions: Vec<Mention>,
}

static WHERE: Cue = Cue::new("to/from/of/at/towards/toward/port/as/called");

/// One sure sign, or two hints.
const LEAST_WEIGHT: i32 = 2;
/// A glossary note that starts like "a dwarf smith" is about a person.
const NOTE_WORDS: usize = 3;

impl Talk<'_> {
    /// The people named, in the order of their first mention.
    pub fn people(&self) -> Vec<Person> {
        let glossary = Finder::new(self.briefing.glossary);
        // A recap tells of guests and the party's own dead just as it tells of NPCs.
        let recap = self.recap().unwrap_or_default();
        let played = (0..self.lines.len()).filter(|at| !recap.contains(at));
        let mentions: Vec<_> = played.flat_map(|at| self.mentions(at, &glossary)).collect();
        // A lone first name or surname belongs to the only full name that has it.
        let mut bearers = BTreeMap::new();
        let full_names = mentions.iter().filter(|mention| mention.name.contains(' ') && mention.signs.weight >= 0);
        for Mention { name, .. } in full_names {
            for part in name.split(' ').filter(|part| *part != "The") {
                let bearer = bearers.entry(key(part)).or_insert_with(|| Some(name.clone()));
                bearer.take_if(|bearer| key(bearer) != key(name));
            }
        }
        let mut people = BTreeMap::new();
        for mention in mentions {
            let name = bearers.get(&key(&mention.name)).cloned().flatten().unwrap_or_else(|| mention.name.clone());
            people.entry(key(&name)).or_insert(Person { name, mentions: Vec::new() }).mentions.push(mention);
        }
        let mut people: Vec<_> = people.into_values().filter(|person| self.is_npc(person)).collect();
        people.sort_by_key(|person| (person.mentions[0].line, person.mentions[0].words.start));
        people
    }

    fn is_npc(&self, Person { name, mentions }: &Person) -> bool {
        let listed = self.briefing.glossary.exact(name);
        let note = listed.and_then(|entry| entry.note.as_deref()).map(Word::split).unwrap_or_default();
        // The name of a place seldom comes up twice without a preposition.
        let is_bare = |mention: &Mention| {
            mention.signs.weight >= 0 && !WHERE.ends(self.lines[mention.line].before(mention.words.start, 2))
        };
        let recurs = mentions.len() > 1 && mentions.iter().all(is_bare);
        let weight = mentions.iter().map(|mention| mention.signs.weight).sum::<i32>() + i32::from(recurs);
        // Players make up names in jest, so one that only they say needs much more.
        let is_known = listed.is_some()
            || weight > 2 * LEAST_WEIGHT
            || mentions.iter().any(|mention| self.lines[mention.line].narrates());
        let is_voiced = listed.is_some() || mentions.iter().any(|mention| mention.signs.is_voiced);
        let is_person = note.iter().take(NOTE_WORDS).any(is_role) || (weight >= LEAST_WEIGHT && is_known && is_voiced);
        is_person && !self.is_seated(name) && !name.split(' ').next().is_some_and(|first| self.is_seated(first))
    }

    fn is_seated(&self, name: &str) -> bool {
        let table = self.briefing.table;
        let is_label = |voice: Voice| matches!(voice, Voice::Player(label) if label.eq_ignore_ascii_case(name));
        table.seats(name)
            || table.characters().nearest(name).is_some()
            || self.lines.iter().any(|said| is_label(said.voice))
    }
}

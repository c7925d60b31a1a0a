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
static AND: Cue = Cue::new("and/or");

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
        if super::k("DUMP", 0) == 1 && self.lines.len() > 900 { for p in &people { eprintln!("DUMP {}", serde_json::json!({"n": p.name, "lines": self.lines.len(), "ok": self.is_npc(p), "m": p.mentions.iter().map(|m| { let s = &self.lines[m.line]; (m.signs.weight, m.signs.introduces, m.signs.is_voiced, m.signs.is_on_stage, s.narrates(), self.is_table_talk(m.line, m.words.start), s.phrase(m.words.start.saturating_sub(6)..s.words.len().min(m.words.end + 6)), &m.name) }).collect::<Vec<_>>()})); } } // TUNE
        people.retain(|person| self.is_npc(person));
        // A rare name that is somewhat like a common one is more likely a bad mishearing than someone new.
        let mut common: Vec<_> = self.seat_sounds().cloned().collect();
        people.retain(|person| {
            let sound = Sound::of(person.name.split(' ').next().unwrap_or_default());
            let is_rare = person.mentions.len() <= super::k("RARE", 4) as usize && !person.is_introduced() && !self.is_listed(&person.name);
            let is_new = !is_rare || common.iter().all(|known| known.likeness(&sound) < super::k("HALF", 58) as f32 / 100.0);
            common.extend((!is_rare).then_some(sound));
            is_new
        });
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
            // Two full names must be alike as wholes, and a lone one may be like a first name.
            let is_alike = |known: &[Sound]| match (known, &sounds[..]) {
                ([_, a], [_, b]) => sound_alike(a, b),
                _ => known.iter().any(|a| sounds.iter().any(|b| sound_alike(a, b))),
            };
            // A name that only sounds like a player character's is theirs, unless someone else is introduced by it.
            let is_theirs = |sound: &Sound| {
                self.seat_sounds().any(|seat| seat == sound || (sound_alike(seat, sound) && !person.is_introduced()))
            };
            if !is_listed && sounds.iter().any(is_theirs) {
 if super::k("DUMP", 0) == 1 && self.lines.len() > 900 { eprintln!("SEAT {}", person.name); } // TUNE
                continue;
            }
            match people.iter_mut().find(|(known, heard)| !is_listed && is_alike(heard) && !self.tells_apart(known, &person)) {
                Some((known, heard)) => {
 known.mentions.extend(person.mentions);
 if super::k("CH", 0) == 1 { heard.extend(sounds); }
 }
                None => people.push((person, sounds)),
            }
        }
        people.into_iter().map(|(person, _)| person).collect()
    }

    /// "Mara and Mira".
    fn tells_apart(&self, one: &Person, other: &Person) -> bool {
        let are_joined = |a: &Mention, b: &Mention| {
            let joint = a.words.end.min(b.words.end);
            a.line == b.line && joint + 1 == a.words.start.max(b.words.start) && AND.has(&self.lines[a.line].words[joint])
        };
        one.mentions.iter().any(|a| other.mentions.iter().any(|b| are_joined(a, b)))
    }

    fn is_npc(&self, Person { name, mentions }: &Person) -> bool {
        let listed = self.briefing.glossary.exact(name);
        let note = listed.and_then(|entry| entry.note.as_deref()).map(Word::split).unwrap_or_default();
        if self.briefing.table.seats(name) {
            return false;
        } else if note.iter().take(NOTE_WORDS).any(is_role) {
            return true;
        }
        // One passing sign is too little. To be in the glossary, or to come up again, counts as another.
        let is_enough = |mentions: &[&Mention]| {
            // The name of a place seldom comes up without a preposition.
            let is_bare = |mention: &&&Mention| {
                mention.signs.weight >= 0 && !WHERE.ends(self.lines[mention.line].before(mention.words.start, 2))
            };
            let again = mentions.iter().filter(is_bare).count().saturating_sub(1).min(super::k("AG", 2) as usize) as i32;
            let weight = mentions.iter().map(|mention| mention.signs.weight).sum::<i32>();
            let told = mentions.iter().filter(|mention| self.lines[mention.line].narrates()).count();
            weight + again.max(SIGN * i32::from(listed.is_some())) + i32::from(told >= super::k("TOLD", 2) as usize) >= super::k("NW", 4) as i32
        };
        let mut in_play: Vec<_> = mentions.iter().collect();
        if !is_enough(&in_play) {
            return false;
        }
        let worldliness = |mention: &&Mention| self.worldliness(mention.line, mention.words.start);
        let is_played = in_play.iter().any(|mention| worldliness(mention) < -super::k("PLAYED", 0));
        in_play.retain(|mention| worldliness(mention) <= super::k("NTT", 20));
        // Players make up names in jest, so the game master must have given a sign.
        let is_told = |mention: &&Mention| self.lines[mention.line].narrates() && mention.signs.weight > 0;
        let is_known = is_played && in_play.iter().any(is_told) && in_play.iter().any(|mention| mention.signs.is_voiced);
        2 * in_play.len() >= mentions.len() && is_enough(&in_play) && (is_known || listed.is_some())
    }
}

impl Person {
    fn is_introduced(&self) -> bool {
        self.mentions.iter().any(|mention| mention.signs.is_named)
    }

    fn is_invented(&self) -> bool {
        !self.name.split(' ').all(super::vocabulary::is_everyday)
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

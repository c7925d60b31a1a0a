//! The people named in an excerpt: names that the words around them show to be a person's.

use super::{
    Cue, Finder, Talk,
    asides::NEAR_WORDS,
    mentions::Mention,
    seats::sound_alike,
    vocabulary::{is_everyday, is_role},
};
use crate::{
    chunk::Word,
    dnd::reference::Catalog,
    names::{Sound, capitalized, key},
};
use std::{cmp::Reverse, collections::BTreeMap};

/// Someone in the world whom no player plays.
pub struct Person {
    pub name: String,
    pub mentions: Vec<Mention>,
}

static WHERE: Cue = Cue::new("to/from/of/at/towards/toward/port/as/called");
static SAYS: Cue = Cue::new("says/asks/replies/whispers/shouts, goes $");
static AND: Cue = Cue::new("and/or");

/// One sure sign, or two hints.
const SIGN: i32 = 2;
/// A glossary note that starts like "a dwarf smith" is about a person.
const NOTE_WORDS: usize = 3;
/// A name said no more often than this may be a bad mishearing of another that it is this much like.
const RARE: usize = 4;
const SOMEWHAT_ALIKE: f32 = 0.62;
/// So may a name with this many clear sounds, however often it is said, since it is hardly so alike by chance.
const LONG: f32 = 6.0;
const REMARKS: usize = 6;
const REMARK_WORDS: usize = 30;

impl Talk<'_> {
    /// The people named, in the order of their first mention.
    pub fn people(&self) -> Vec<Person> {
        let glossary = Finder::new(self.briefing.glossary);
        // A recap tells of guests and the party's own dead just as it tells of NPCs.
        let prelude = self.prelude();
        let played = (0..self.lines.len()).filter(|at| !prelude.contains(at));
        let mut names = BTreeMap::new();
        for mention in played.flat_map(|at| self.mentions(at, &glossary)) {
            let person = || Person { name: mention.name.clone(), mentions: Vec::new() };
            names.entry(key(&mention.name)).or_insert_with(person).mentions.push(mention);
        }
        let mut people = self.join_misheard(join_short_names(names));
        let mut common: Vec<_> = self.seat_sounds().cloned().collect();
        people.retain(|person| {
            if !self.is_npc(person) {
                return false;
            }
            let sound = Sound::of(person.name.split(' ').next().unwrap_or_default());
            let is_unproven = !person.is_introduced() && !self.is_listed(&person.name);
            let is_rare = person.mentions.len() <= RARE && is_unproven;
            let is_doubtful = is_rare || (is_unproven && sound.length() >= LONG);
            let is_misheard =
                is_doubtful && common.iter().any(|known| known.likeness_from(&sound, SOMEWHAT_ALIKE).is_some());
            common.extend((!is_rare && !is_misheard).then_some(sound));
            !is_misheard
        });
        for person in &mut people {
            person.mentions.sort_by_key(Mention::place);
            self.add_title(person);
        }
        people.sort_by_key(|person| person.mentions[0].place());
        people
    }

    fn is_listed(&self, name: &str) -> bool {
        self.briefing.glossary.exact(name).is_some()
    }

    /// Each name goes to a commoner one that sounds like it. The table's own, and spells', are dropped.
    fn join_misheard(&self, mut names: Vec<Person>) -> Vec<Person> {
        names.retain(|person| person.weight() > 0 || !person.name.split(' ').all(is_everyday));
        names.sort_by_key(|person| Reverse(person.mentions.len()));
        let mut people: Vec<(Person, Vec<Sound>)> = Vec::new();
        for person in names {
            let first = person.name.split(' ').next().filter(|first| *first != "The" && *first != person.name);
            let sounds: Vec<_> = first.into_iter().chain([&*person.name]).map(Sound::of).collect();
            let is_seated = |sound: &Sound| {
                self.seat_sounds().any(|seat| seat == sound || (sound_alike(seat, sound) && !person.is_introduced()))
            };
            // Two full names must be alike as wholes, and a lone one may be like a first name.
            let is_alike = |known: &[Sound]| match (known, &sounds[..]) {
                ([_, a], [_, b]) => sound_alike(a, b),
                _ => known.iter().any(|a| sounds.iter().any(|b| sound_alike(a, b))),
            };
            let is_listed = self.is_listed(&person.name);
            // Someone may be introduced as Light, but not as Dispel Magic.
            let is_spell = Catalog::official().exact(&person.name).is_some();
            let is_taken = || match person.is_introduced() {
                true => is_spell && person.name.contains(' '),
                false => is_spell || self.is_clipped(&person.name),
            };
            if !is_listed && (sounds.iter().any(is_seated) || is_taken()) {
                continue;
            }
            let mut known = people.iter_mut().filter(|_| !is_listed);
            match known.find(|(known, heard)| is_alike(heard) && !self.tells_apart(known, &person)) {
                Some((known, _)) => known.mentions.extend(person.mentions),
                None => people.extend(
                    (is_listed || person.weight() > 0 || person.mentions.len() > 1).then_some((person, sounds)),
                ),
            }
        }
        people.into_iter().map(|(person, _)| person).collect()
    }

    /// A title that mostly goes with a lone name is part of it.
    fn add_title(&self, person: &mut Person) {
        let titled = person.mentions.iter().filter(|mention| mention.words.len() == 2 && mention.name == person.name);
        let titles: Vec<_> = titled.map(|mention| self.lines[mention.line].phrase(mention.words.clone())).collect();
        let is_own = !person.name.contains([' ', '-']) && !self.is_listed(&person.name);
        if is_own && 2 * titles.len() > person.mentions.len() {
            let title = titles[0].split(' ').next().unwrap_or_default();
            person.name = format!("{} {}", capitalized(title), person.name);
        }
    }

    /// "Mara and Mira".
    fn tells_apart(&self, one: &Person, other: &Person) -> bool {
        let are_joined = |a: &Mention, b: &Mention| {
            let (joint, next) = (a.words.end.min(b.words.end), a.words.start.max(b.words.start));
            a.line == b.line && joint + 1 == next && AND.has(&self.lines[a.line].words[joint])
        };
        one.mentions.iter().any(|a| other.mentions.iter().any(|b| are_joined(a, b)))
    }

    fn is_npc(&self, person @ Person { name, mentions }: &Person) -> bool {
        let listed = self.briefing.glossary.exact(name);
        let note = listed.and_then(|entry| entry.note.as_deref()).map(Word::split).unwrap_or_default();
        let is_noted = note.iter().take(NOTE_WORDS).any(is_role);
        let may_be_one = || mentions.iter().any(|it| it.signs.is_voiced) && !self.is_pet_or_place(mentions);
        let is_shown = || person.weight() > 0 && (listed.is_some() || may_be_one()) && self.has_signs_enough(person);
        (is_noted || is_shown()) && !self.briefing.table.seats(name)
    }

    /// Familiars and places come up so often that hints add up, so their own signs decide.
    fn is_pet_or_place(&self, mentions: &[Mention]) -> bool {
        let count = |is: &dyn Fn(&Mention) -> bool| mentions.iter().filter(|mention| is(mention)).count();
        let speaks = count(&|it| it.signs.is_named || SAYS.is_in(self.lines[it.line].after(it.words.end, 6)));
        let is_somewhere = 2 * count(&|it| self.is_where(it)) > mentions.len()
            && count(&|it| it.signs.is_on_stage || it.signs.weight >= SIGN) == 0;
        count(&|it| it.signs.is_familiar) > speaks || is_somewhere
    }

    /// "To Varnholt", "from Varnholt".
    fn is_where(&self, mention: &Mention) -> bool {
        WHERE.ends(self.lines[mention.line].before(mention.words.start, 2))
    }

    /// Whether the mentions that are made in play add up to a person.
    fn has_signs_enough(&self, person @ Person { name, mentions }: &Person) -> bool {
        let is_listed = self.is_listed(name);
        let worldliness: Vec<_> = mentions.iter().map(|it| self.worldliness(it.line, it.words.start)).collect();
        let is_in_play = |(_, worldliness): &(_, &i64)| 2 * **worldliness <= NEAR_WORDS as i64;
        let played: Vec<_> = mentions.iter().zip(&worldliness).filter(is_in_play).map(|(mention, _)| mention).collect();

        // A place seldom comes up without a preposition, and in a fight the party's names come up most.
        let is_bare = |mention: &&&Mention| {
            mention.signs.weight >= 0 && !self.is_where(mention) && !self.is_in_fight(mention.line)
        };
        let told: Vec<_> = played.iter().filter(|mention| self.lines[mention.line].narrates()).collect();
        let recurs = (played.iter().filter(is_bare).count() as i32 - 1).clamp(0, SIGN) + i32::from(told.len() > 1);
        // Small talk brings up a name and drops it within a few short remarks.
        let lines = mentions.iter().map(|mention| mention.line);
        let (first, last) = (lines.clone().min().unwrap_or(0), lines.max().unwrap_or(0));
        let is_fleeting =
            last - first < REMARKS && self.lines[first..=last].iter().all(|said| said.words.len() < REMARK_WORDS);
        let recurs = if is_fleeting && !person.is_introduced() { 0 } else { recurs };
        let weight: i32 = played.iter().map(|mention| mention.signs.weight).sum();
        // One passing sign is too little. To come up again, or to be in the glossary, counts as another.
        let is_enough = weight + recurs.max(SIGN * i32::from(is_listed)) >= 2 * SIGN;
        // Players make up names in jest, so the game master must have given a sign.
        let is_met = |mention: &&Mention| mention.signs.is_named && mention.signs.is_on_stage;
        let is_known = told.iter().any(|mention| mention.signs.weight > 0)
            && played.iter().any(|mention| mention.signs.is_voiced)
            && (worldliness.iter().any(|&worldliness| worldliness < 0) || played.iter().any(is_met));
        is_enough && 2 * played.len() >= mentions.len() && (is_known || is_listed)
    }
}

impl Person {
    fn weight(&self) -> i32 {
        self.mentions.iter().map(|mention| mention.signs.weight).sum()
    }

    fn is_introduced(&self) -> bool {
        self.mentions.iter().any(|mention| mention.signs.is_named)
    }
}

/// A lone first name belongs to the commonest full name that starts with it, and a surname to the only one that has it.
fn join_short_names(mut names: BTreeMap<String, Person>) -> Vec<Person> {
    let mut bearers = BTreeMap::<_, Vec<_>>::new();
    for (full, person) in names.iter().filter(|(_, person)| person.name.contains(' ') && person.weight() > 0) {
        for (at, part) in person.name.split(' ').enumerate().filter(|(_, part)| *part != "The") {
            bearers.entry(key(part)).or_default().push((at == 0, person.mentions.len(), full.clone()));
        }
    }
    for (part, bearers) in bearers {
        if let Some((is_first, _, full)) = bearers.iter().max()
            && (*is_first || bearers.len() == 1)
            && let Some(short) = names.remove(&part)
            && let Some(person) = names.get_mut(full)
        {
            person.mentions.extend(short.mentions);
        }
    }
    names.into_values().collect()
}

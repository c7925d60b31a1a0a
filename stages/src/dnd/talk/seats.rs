//! The names of those at the table, as they are heard, and the calling of their turns.

use super::{
    Cue, Finder, Said, Talk,
    vocabulary::{TURN, is_everyday},
};
use crate::{
    dnd::reference::Table,
    names::{Sound, is_title, sound},
};
use std::{collections::BTreeSet, ops::Range};

pub(super) struct Seats<'a> {
    characters: Finder<'a>,
    /// Each word of a character's or a person's name, with the character that it means.
    sounds: Vec<(Sound, Option<&'a str>)>,
    /// The characters' names as they sound, with spaces between them.
    spelt: String,
}

static CALL: Cue = Cue::new("you're/you are? up/next, your turn/go, is up/next $, back to you");
static PROMPT: Cue = Cue::new("what do/would/are you, go ahead $");
static HAND_OVER: Cue =
    Cue::new("brings/goes/over/back/on us/it? to, it's/is/now/then/next/so/okay/alright/and, all right, next up");
static NOT_NOW: Cue = Cue::new("end/ends/finishes/finish/after/before/until/on/that/that's/of, to end");

/// Names that sound at least this much alike are one name, misheard.
const ALIKE: f32 = 0.72;
/// Names with fewer clear sounds than this are often alike by chance, and so need to be more so.
const SHORT: f32 = 3.2;
const SHORT_ALIKE: f32 = 0.82;
const SHORTEST_PART: usize = 4;

pub(super) fn sound_alike(a: &Sound, b: &Sound) -> bool {
    let least = if a.length().max(b.length()) < SHORT { SHORT_ALIKE } else { ALIKE };
    a.likeness_from(b, least).is_some()
}

impl<'a> Seats<'a> {
    pub fn new(table: &'a Table, labels: impl Iterator<Item = &'a str>) -> Self {
        let spelt = table.party().iter().map(|member| sound(&member.character) + " ").collect();
        let entries = table.characters().entries().iter();
        let characters = entries.flat_map(|entry| entry.spellings().map(|name| (name, Some(&*entry.name))));
        let players = table.party().iter().filter_map(|member| member.player.as_deref());
        let people = players.chain(table.gms().iter().map(String::as_str)).chain(labels);
        let names = characters.chain(people.map(|person| (person, table.character_of(person))));
        let words = names.flat_map(|(name, member)| {
            let is_telling = |(at, word): &(usize, &str)| !is_title(word) && (*at == 0 || !is_everyday(word));
            name.split(' ').enumerate().filter(is_telling).map(move |(_, word)| (word, member))
        });
        let sounds = BTreeSet::from_iter(words).into_iter().map(|(word, member)| (Sound::of(word), member));
        Self { characters: Finder::new(table.characters()), sounds: sounds.collect(), spelt }
    }
}

impl<'a> Talk<'a> {
    /// The names of the player characters and of the people at the table.
    pub(super) fn seat_sounds(&self) -> impl Iterator<Item = &Sound> {
        self.seats.sounds.iter().map(|(sound, _)| sound)
    }

    /// Whether `name` is a part of a player character's, as a nickname or half a hearing is.
    pub(super) fn is_clipped(&self, name: &str) -> bool {
        name.len() >= SHORTEST_PART && self.seats.spelt.contains(&sound(name))
    }

    /// The member whose name, or whose player's, starts at word `at`.
    pub fn member_at(&self, said: &Said, at: usize) -> Option<(Range<usize>, &'a str)> {
        if let Some((words, member)) = self.seats.characters.at(said, at) {
            return Some((words, &member.name));
        }
        let word = said.words.get(at)?;
        let is_apart = || said.after(at + 1, 2).iter().all(|next| next.capital) || said.words[at + 1].after_pause;
        let is_name = match self.cased {
            true => word.capital && (!word.opens || is_apart() || !is_everyday(said.word(at))),
            false => !is_everyday(said.word(at)),
        };
        let second = said.words.get(at + 1).filter(|next| next.capital && !next.after_pause);
        let mut lengths = (1..=1 + usize::from(second.is_some())).rev().filter(|_| is_name);
        lengths.find_map(|length| {
            let heard = Sound::of(&(at..at + length).map(|at| said.stem(at)).collect::<String>());
            let alike = self.seats.sounds.iter().filter(|(sound, _)| sound_alike(sound, &heard));
            let (_, member) = alike.max_by(|(a, _), (b, _)| a.likeness(&heard).total_cmp(&b.likeness(&heard)))?;
            Some((at..at + length, (*member)?))
        })
    }

    /// The members named within `words`, from the left.
    pub fn members(&self, said: &Said, words: Range<usize>) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        words.filter_map(move |at| self.member_at(said, at))
    }

    /// The member whom the game master calls on at the end of line `at`.
    pub fn called(&self, at: usize) -> Option<&'a str> {
        let said = Some(&self.lines[at]).filter(|said| said.narrates())?;
        let sentences: Vec<_> = said.sentences().collect();
        sentences.into_iter().rev().take(2).find_map(|sentence| self.called_in(at, sentence))
    }

    /// The member whom a sentence of the game master's calls on. A name that is beyond recognition is whoever replies.
    pub fn called_in(&self, at: usize, sentence: Range<usize>) -> Option<&'a str> {
        let (said, Range { start, end }) = (&self.lines[at], sentence.clone());
        let is_last = said.words.len() - end <= 2;
        let calls = |name: Range<usize>| {
            let (before, after) = (said.before(name.start, 4), &said.words[name.end..]);
            let is_led = said.words[name.start].after_pause || HAND_OVER.ends(before);
            match said.words[name.end - 1].possessive {
                true => TURN.starts(after) && !NOT_NOW.ends(before),
                false if name.end >= end && is_last => is_led || CALL.ends(before) || !said.punctuated,
                false => CALL.starts(after) || CALL.ends(before) || (is_led && PROMPT.starts(after)),
            }
        };
        // The shape of a call is quicker to test than the sound of a name.
        let places = sentence.filter(|&at| calls(at..at + 1) || (at + 1 < end && calls(at..at + 2)));
        let mut named = places.filter_map(|at| self.member_at(said, at)).filter(|(name, _)| calls(name.clone()));
        named.next().map(|(_, member)| member).or_else(|| {
            let is_call = is_last && !said.asks(start) && CALL.ends(&said.words[start..end]);
            self.lines.get(at + 1).filter(|next| is_call && !next.narrates()).map(|_| self.actor(at + 1))
        })
    }
}

//! How tables talk. The built-in rules of every lane read an excerpt through this module.
//!
//! Rules look at words. Case, punctuation and speakers sharpen them where a transcript has those.

mod asides;
mod companions;
mod creatures;
mod cue;
mod dealings;
mod fights;
mod finder;
mod goods;
mod mentions;
mod money;
mod numbers;
mod people;
mod personhood;
mod places;
mod prices;
mod said;
mod seats;
mod sieve;
mod sums;
mod things;
pub mod vocabulary;

pub use asides::{BREAK, CLOSING, RESUMING};
pub use companions::{I_AM, is_familiar};
pub use creatures::FOE_STRIKES;
pub use cue::Cue;
pub use dealings::{Change, Dealing};
pub use finder::Finder;
pub use mentions::Mention;
pub use numbers::number;
pub use people::Person;
pub use personhood::SPEAKS;
pub use places::ARRIVAL;
pub use said::{Mood, Said, Voice, quoted};

use super::{
    lane::{Claim, LineRange},
    reference::{Briefing, PARTY},
};
use crate::chunk::{Line, Speech};
use foldhash::HashMap;
use seats::Seats;
use std::{collections::BTreeMap, ops::Range};

/// An excerpt as a conversation. A line here is a whole speech, which may be several lines of the excerpt.
pub struct Talk<'a> {
    pub lines: Vec<Said<'a>>,
    /// Whether a capital letter marks a name.
    pub cased: bool,
    seats: Seats<'a>,
    briefing: Briefing<'a>,
}

static YOU: Cue = Cue::new("you/your/you're");
static ME: Cue = Cue::new("i/i'm/i'll/my");
static AGREES: Cue =
    Cue::new("yes/yeah/yep/sure/okay/absolutely/certainly/alright, all right, you can/may/do, go ahead/for, of course");
static PERMITS: Cue = Cue::new("you may/can $, go for it, go ahead and, roll for/to/an attack/hit/damage");
static REFUSES: Cue = Cue::new(
    "you can't/cannot, you don't have, out of range, too far, not in/within range, won't/wouldn't work, \
     you've already used, you already used, not as a bonus",
);
static DOUBTS: Cue = Cue::new("no/not/can't/cannot/don't/doesn't/if/would/could/but/only/unfortunately/well");
static BARE_NO: Cue = Cue::new("^ no/nope $");
static ANOTHER_TIME: Cue =
    Cue::new("yesterday/tomorrow, earlier/later $, next/last turn/round/time/week, in .. game/campaign/movie");
static RETRACTS: Cue = Cue::new(
    "no wait/actually, wait no, actually no, never mind, nevermind, scratch/forget/cancel that, just kidding, \
     take that/it back, changed/change my mind, i'm not doing that, i don't do that, \
     i won't $, i can't $, i'm not going to do that",
);

/// One label on this many lines in a row is a transcript that does not tell speakers apart.
const LONGEST_MONOLOGUE: usize = 30;
/// How far table talk can push an answer from what it answers.
const ANSWER_LINES: usize = 4;
const ANSWER_WORDS: usize = 14;
const CALL_LINES: usize = 6;
/// A long sentence is cited this far on either side of the word that matters.
const CITED_WORDS: usize = 15;

impl<'a> Talk<'a> {
    pub fn new(briefing: &Briefing<'a>) -> Self {
        let (table, lines) = (briefing.table, briefing.excerpt.lines());
        let has_stop = |line: &&Line| line.text.bytes().rev().any(|byte| b".?!".contains(&byte));
        let punctuated = lines.iter().filter(has_stop).nth(lines.len().saturating_sub(1) / 5).is_some();
        let voices = voices(briefing);
        let speeches = briefing.excerpt.speeches(voices.values().all(|voice| *voice != Voice::Unknown));
        let is_named_guest = |label: &str| table.guests().iter().any(|guest| guest.eq_ignore_ascii_case(label));
        let is_guest = |label: &str| !table.party().is_empty() && (!table.knows_label(label) || is_named_guest(label));
        let guests: Vec<_> = voices.iter().filter(|(label, _)| is_guest(label)).map(|(_, voice)| voice).collect();
        let words = || speeches.iter().flat_map(|speech| &speech.words);
        let marks_speech = words().any(|word| word.quoted);
        let lines = speeches.iter().map(|speech| {
            let voice = lines[speech.lines().start].speaker.as_deref().map_or(Voice::Unknown, |label| voices[label]);
            Said {
                speech,
                words: &speech.words,
                voice,
                is_guest: voice != Voice::Gm && guests.contains(&&voice),
                punctuated,
                marks_speech,
            }
        });
        let cased = words().any(|word| word.capital && !word.opens && !ME.has(word))
            && words().any(|word| !word.capital && word.digits.is_none());
        let seats = Seats::new(table, voices.keys().copied());
        Self { lines: lines.collect(), cased, seats, briefing: *briefing }
    }

    /// Up to `count` lines after line `at`, with their places.
    pub fn following(&self, at: usize, count: usize) -> impl Iterator<Item = (usize, &Said<'a>)> {
        self.lines.iter().enumerate().skip(at + 1).take(count)
    }

    /// Up to `count` lines before line `at`, the nearest first.
    pub fn preceding(&self, at: usize, count: usize) -> impl Iterator<Item = (usize, &Said<'a>)> {
        self.lines[..at].iter().enumerate().rev().take(count)
    }

    /// Whom "I" means in line `at`. Without speakers, that is whoever was just called on, or else the party.
    pub fn actor(&self, at: usize) -> &'a str {
        match self.lines[at].voice {
            Voice::Player(character) => character,
            _ => self.preceding(at, CALL_LINES).find_map(|(at, _)| self.called(at)).unwrap_or(PARTY),
        }
    }

    /// Whom the game master's "you" means in line `at`: the member just named, or else the last player to speak.
    pub fn addressee(&self, at: usize, word: usize) -> Option<&'a str> {
        let said = &self.lines[at];
        let named = self.members(said, word.saturating_sub(4)..word).last();
        named
            .map(|(_, member)| member)
            .or_else(|| self.preceding(at, ANSWER_LINES).find(|(_, said)| said.plays()).map(|(at, _)| self.actor(at)))
    }

    /// The game master's answer to line `at`.
    pub fn answer(&self, at: usize) -> Option<(usize, &Said<'a>)> {
        self.following(at, ANSWER_LINES).find(|(_, said)| said.narrates())
    }

    /// Whether what a player says at word `verb` of line `at` is done: declared or granted, and not taken back.
    pub fn is_done(&self, at: usize, verb: usize, mood: Mood) -> bool {
        let said = &self.lines[at];
        let answer = self.answer(at).map_or(&[][..], |(_, answer)| answer.opening(ANSWER_WORDS));
        let own = self.following(at, 2).filter(|(_, next)| next.voice == said.voice);
        let mut afterthoughts = own.map(|(_, next)| next.opening(8)).chain([&said.words[verb..]]);
        let is_played_out = || answer.len() == ANSWER_WORDS && !DOUBTS.is_in(answer) && !answer[0].asked;
        let stated = match mood {
            Mood::Act | Mood::Bare => true,
            Mood::Request => AGREES.starts(answer) || PERMITS.is_in(answer) || is_played_out(),
            Mood::Talk => false,
        };
        let ends_in_no = said.words.last().is_some_and(|word| !word.opens && BARE_NO.has(word));
        let is_now = !ANOTHER_TIME.is_in(said.after(verb + 1, 10));
        let is_refused = REFUSES.is_in(answer) || BARE_NO.is_in(&answer[..answer.len().min(3)]);
        let is_undone = ends_in_no || is_refused || afterthoughts.any(|words| RETRACTS.is_in(words));
        stated && is_now && !is_undone && !self.is_table_talk(at, verb)
    }

    /// The excerpt's lines from the sentence of word `word` of line `at` to the opening of line `last`.
    pub fn cited(&self, at: usize, word: usize, last: usize) -> Range<usize> {
        let (said, sentence) = (&self.lines[at], self.lines[at].sentence_at(word));
        let own =
            said.cited(sentence.start.max(word.saturating_sub(CITED_WORDS))..sentence.end.min(word + CITED_WORDS));
        own.start..own.end.max(self.lines[last].speech.lines().start + 1)
    }
}

/// A claim that cites these lines of the excerpt, counted from 0.
pub fn claim<F>(fields: F, lines: impl IntoIterator<Item = Range<usize>>) -> Claim<F> {
    let numbered =
        |lines: Range<usize>| LineRange { start_unit_id: lines.start as i64 + 1, end_unit_id: lines.end as i64 };
    Claim { fields, source_refs: lines.into_iter().map(numbered).collect() }
}

/// Where the settings name no game master, it is whoever most says "you" rather than "I".
fn voices<'a>(briefing: &Briefing<'a>) -> HashMap<&'a str, Voice<'a>> {
    let (table, lines) = (briefing.table, briefing.excerpt.lines());
    let voice = |speaker| match table.is_gm(speaker) {
        true => Voice::Gm,
        false => Voice::Player(table.character_of(speaker).unwrap_or(speaker)),
    };
    let mut voices = HashMap::default();
    briefing.excerpt.speakers().for_each(|speaker| _ = voices.entry(speaker).or_insert_with(|| voice(speaker)));
    if voices.values().any(|voice| *voice == Voice::Gm) {
        return voices;
    }
    let mut leanings: BTreeMap<_, i64> =
        voices.keys().filter(|speaker| !table.seats(speaker)).map(|&speaker| (speaker, 0)).collect();
    for speech @ Speech { words, .. } in briefing.excerpt.speeches(true) {
        let line = &lines[speech.lines().start];
        if let Some(leaning) = line.speaker.as_deref().and_then(|speaker| leanings.get_mut(speaker)) {
            // Long speeches count too, since a game master says "I" for everyone else in the world.
            let own = ME.find_all(words).filter(|me| !words[me.start].quoted).count();
            *leaning += (2 * YOU.count(words) + words.len() / 10) as i64 - own as i64;
        }
    }
    if let Some((speaker, leaning)) = leanings.into_iter().max_by_key(|(_, leaning)| *leaning) {
        if voices.len() == 1 && lines.len() >= LONGEST_MONOLOGUE {
            voices.insert(speaker, Voice::Unknown);
        } else if leaning > 0 {
            voices.insert(speaker, Voice::Gm);
        }
    }
    voices
}

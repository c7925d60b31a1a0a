//! Who acts in the game master's narration, and who is acted on.

use super::{
    Cue, Finder, Said, Talk,
    vocabulary::{ENDS, GRAMMAR, MONSTER, ROLE},
};
use std::ops::Range;

/// How the game master tells an attack.
pub static FOE_STRIKES: Cue = Cue::new(
    "attacks/swings/stabs/slashes/shoots/fires/bites/lunges/casts/throws/hurls/breathes/claws, goes for, lashes out, \
     makes/takes a/an/two/three/its/his/her .. attack+/swing+/shot+/strike+/swipe+/bite+, going/attempt+/try/tries \
     to .. attack+/swing/strike+/stab/slash/shoot/bite/cast/throw/slam/grapple/shot/swipe/multiattack, \
     going to fire, will attack/swing/strike/stab/shoot/fire/bite/cast/throw, \
     uses a/its/his/her legendary/lair/reaction",
);
static THE: Cue = Cue::new("the/this/that/these/those/another/both");
static WHICH: Cue = Cue::new("first/second/third/fourth");
static PRONOUN: Cue = Cue::new("it/it's/he/he's/she/she's/they/they're, this/that/other one/one's");
static SECOND_PERSON: Cue = Cue::new("you/you're/i/i'm/we/we're");
static OBJECT_OF: Cue = Cue::new(
    "at/to/toward/towards/on/of/with/from/by/into/against/behind/past/over/for/around/hit+/see+/seeing/attack+",
);
static TURN: Cue = Cue::new("turn/go, is/are up/next $, goes next/now? $");
static NOW: Cue = Cue::new("and/so/okay/alright/now/then/next");

const SUBJECT_WORDS: usize = 25;
/// A pronoun stands for someone named within this many lines.
const PRONOUN_LINES: usize = 6;

impl Talk<'_> {
    /// The NPCs and the creatures such as "the second goblin" in a line, from the left.
    pub fn creatures(&self, npcs: &Finder, said: &Said) -> Vec<(Range<usize>, String)> {
        let mut found: Vec<_> = npcs.all(said).map(|(words, npc)| (words, npc.name.clone())).collect();
        let kinds = THE.find_all(said.words).filter_map(|the| self.creature_after(said, the.start));
        found.extend(kinds);
        found.sort_by_key(|(words, _)| words.start);
        found
    }

    /// The NPC or creature that does the verb at word `verb` of line `at`.
    pub fn subject(&self, npcs: &Finder, at: usize, verb: usize) -> Option<String> {
        let said = &self.lines[at];
        let is_subject =
            |said: &Said, start: usize| !OBJECT_OF.ends(said.before(start, 1)) || said.words[start].after_pause;
        let creatures = self.creatures(npcs, said);
        let earlier = || creatures.iter().filter(|(words, _)| words.end <= verb && is_subject(said, words.start));
        let opening = verb - said.before(verb, SUBJECT_WORDS).len();
        let named = earlier().next_back().filter(|(words, _)| words.start >= opening);
        let from = named.map_or(opening, |(words, _)| words.end);
        // "You duck as it swings": the pronoun is the subject, whoever came before.
        let pronoun = PRONOUN.find_all(&said.words[from..verb]).last().map(|pronoun| from + pronoun.start);
        let is_party = |word: usize| SECOND_PERSON.has(&said.words[word]) || self.member_at(said, word).is_some();
        if (pronoun.unwrap_or(from)..verb).any(|word| is_party(word) && is_subject(said, word)) {
            return None;
        }
        if named.is_some() || (pronoun.is_none() && verb > opening) {
            return named.map(|(_, name)| name.clone());
        }
        // A pronoun is whoever's turn it is, or else the only one named.
        let in_turn = |said: &Said, end: usize| self.foes_called(npcs, said).rfind(|(words, _)| words.end < end);
        let this_turn = self.preceding(at, PRONOUN_LINES).filter(|(_, said)| said.narrates());
        let mut this_turn = this_turn.take_while(|(at, _)| self.called(*at).is_none());
        let only = earlier().next().filter(|(_, first)| earlier().all(|(_, other)| other == first)).cloned();
        let meant =
            in_turn(said, verb).or(only).or_else(|| this_turn.find_map(|(_, said)| in_turn(said, said.words.len())));
        meant.map(|(_, name)| name)
    }

    /// The NPCs and creatures whose turns a line announces: "the ogre's turn", "the ogre goes", or a bare name.
    pub fn foes_called(&self, npcs: &Finder, said: &Said) -> impl DoubleEndedIterator<Item = (Range<usize>, String)> {
        self.creatures(npcs, said).into_iter().filter(|(words, _)| {
            let (before, after) = (said.before(words.start, 3), said.after(words.end, 4));
            let is_bare = after.is_empty() && before.iter().all(|word| NOW.has(word)) && !said.asks(words.start);
            is_bare || (TURN.starts(after) && !ENDS.ends(before))
        })
    }

    fn creature_after(&self, said: &Said, the: usize) -> Option<(Range<usize>, String)> {
        let phrase = said
            .after(the + 1, 3)
            .iter()
            .take_while(|word| !GRAMMAR.has(word) && !THE.has(word) && !word.after_pause)
            .count();
        let is_kind = |at: usize| MONSTER.has(&said.words[at]) || ROLE.has(&said.words[at]);
        // A noun that no list has is a creature if it is counted off, or takes a turn.
        let is_counted = |at: usize| at == the + 2 && WHICH.has(&said.words[the + 1]) && said.word(at).ends_with("er");
        let takes_turn = |at: usize| said.words[at].possessive && TURN.starts(said.after(at + 1, 2));
        let mut nouns = (the + 1..=the + phrase).skip_while(|&at| !(is_kind(at) || is_counted(at) || takes_turn(at)));
        let first = nouns.next()?;
        let last = nouns.take_while(|&at| is_kind(at) && !said.words[at - 1].possessive).last().unwrap_or(first);
        let start = if WHICH.has(&said.words[the + 1]) { the + 1 } else { first };
        let name: Vec<_> = (start..=last).map(|at| said.stem(at).to_lowercase()).collect();
        Some((the..last + 1, name.join(" ")))
    }
}

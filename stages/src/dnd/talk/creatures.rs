//! Who acts in the game master's narration, and who is acted on.

use super::{
    Cue, Finder, Said, Talk,
    vocabulary::{GRAMMAR, MONSTER, ROLE, is_everyday},
};
use std::ops::Range;

static THE: Cue = Cue::new("the/this/that/these/those/another/both");
static WHICH: Cue = Cue::new("first/second/third/fourth");
static PRONOUN: Cue = Cue::new("it/it's/he/he's/she/she's/they/they're");
static SECOND_PERSON: Cue = Cue::new("you/you're/i/i'm/we/we're");
static OBJECT_OF: Cue = Cue::new(
    "at/to/toward/towards/on/of/with/from/by/into/against/behind/past/over/for/around/hit+/see+/seeing/attack+",
);
static ACTS: Cue = Cue::new("turn, is/are going, attacks/swings/fires/casts");

/// A pronoun stands for someone named within this many lines.
const PRONOUN_LINES: usize = 2;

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
        let last_subject = |said: &Said, end: usize| {
            self.creatures(npcs, said).into_iter().rfind(|(words, _)| words.end <= end && is_subject(said, words.start))
        };
        let opening = verb - said.before(verb, 25).len();
        let named = last_subject(said, verb);
        let from = named.as_ref().map_or(opening, |(words, _)| words.end.max(opening));
        let someone_else = (from..verb).any(|word| {
            (SECOND_PERSON.has(&said.words[word]) || self.members.at(said, word).is_some()) && is_subject(said, word)
        });
        match named {
            _ if someone_else => None,
            Some((words, name)) if words.start >= opening => Some(name),
            _ if !PRONOUN.is_in(&said.words[opening..verb]) => None,
            Some((_, name)) => Some(name),
            None => {
                let mut earlier = self.preceding(at, PRONOUN_LINES).filter(|(_, said)| said.narrates());
                earlier.find_map(|(_, said)| last_subject(said, said.words.len())).map(|(_, name)| name)
            }
        }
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
        let takes_turn = |at: usize| at == the + 1 && !is_everyday(said.word(at)) && ACTS.starts(said.after(at + 1, 2));
        let mut nouns = (the + 1..=the + phrase).skip_while(|&at| !(is_kind(at) || is_counted(at) || takes_turn(at)));
        let first = nouns.next()?;
        let last = nouns.take_while(|&at| is_kind(at) && !said.words[at - 1].possessive).last().unwrap_or(first);
        let start = if WHICH.has(&said.words[the + 1]) { the + 1 } else { first };
        let name = said.text(start..last + 1).to_lowercase();
        Some((the..last + 1, name.trim_end_matches("'s").trim_end_matches("’s").to_owned()))
    }
}

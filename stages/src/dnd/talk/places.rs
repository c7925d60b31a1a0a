//! Where the party goes.

use super::{
    Cue, Said, Talk,
    vocabulary::{DETERMINER, GRAMMAR, PLACE},
};
use crate::chunk::Word;

pub static ARRIVAL: Cue = Cue::new(
    "you .. arrive/enter/reach, you .. arrive at/in, you .. make/find your way back/over/down/up? to/into, \
     you .. walk/step/head/go/come/return/get/travel/ride/sail back/over/down/up/out? to/into/inside, \
     you're now/back/all? in/at/inside, you are now/back/all? in/at/inside, you find yourself/yourselves in/at, leads/brings/takes you to/into",
);
static WHEN: Cue = Cue::new("when/whenever/before/until/where");
static JOINT: Cue = Cue::new("and/of");
static THE: Cue = Cue::new("the/this");

const LONGEST_PLACE: usize = 4;

impl Talk<'_> {
    /// Each place at which the game master has the party arrive, with the line and word where that is told.
    pub fn arrivals(&self) -> impl Iterator<Item = (String, usize, usize)> {
        self.lines.iter().enumerate().flat_map(move |(line, said)| {
            let told = ARRIVAL
                .find_all(said.words)
                .filter(|cue| said.tells(cue.end - 1) && !WHEN.ends(said.before(cue.start, 1)));
            told.filter_map(move |cue| Some((self.place_at(said, cue.end)?, line, cue.start)))
        })
    }

    /// Each "the mill" or "this room" in the game master's narration.
    pub fn surroundings(&self) -> impl Iterator<Item = String> {
        self.lines.iter().filter(|said| said.narrates()).flat_map(|said| {
            let is_here = |&at: &usize| THE.ends(said.before(at, 1)) && said.tells(at) && !said.words[at].capital;
            PLACE.find_all(said.words).map(|noun| noun.start).filter(is_here).map(|at| format!("the {}", said.stem(at)))
        })
    }

    /// "The old mill", or a proper name.
    fn place_at(&self, said: &Said, at: usize) -> Option<String> {
        let article = DETERMINER.starts(said.after(at, 1));
        let start = at + usize::from(article);
        let words = said.after(start, LONGEST_PLACE);
        // "The Cat and Fiddle".
        let joins = |at: usize| {
            at > 0
                && JOINT.has(&words[at])
                && words[at - 1].capital
                && words.get(at + 1).is_some_and(|next| next.capital)
        };
        let goes_on = |&(at, word): &(usize, &Word)| {
            !word.after_pause && !word.quoted && (joins(at) || !(GRAMMAR.has(word) || DETERMINER.has(word)))
        };
        let phrase = words.iter().enumerate().take_while(goes_on).map(|(_, word)| word);
        let proper = phrase.clone().take_while(|word| self.cased && (word.capital || JOINT.has(word))).count();
        let common = phrase.clone().position(|word| PLACE.has(word) && !word.possessive).map_or(0, |noun| noun + 1);
        let is_place = (common > 0 && (article || proper > 0))
            || (proper > 0 && article && !said.words[start + proper - 1].possessive);
        let name = is_place.then(|| said.phrase(start..start + proper.max(common)))?;
        Some(if article { format!("the {name}") } else { name })
    }
}

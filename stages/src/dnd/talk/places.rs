//! Where the party goes.

use super::{
    Cue, Said, Talk,
    vocabulary::{DETERMINER, GRAMMAR, PLACE},
};

pub static ARRIVAL: Cue = Cue::new(
    "you .. arrive/enter/reach/approach, you .. arrive at/in, you .. make/find your way back/over/down/up? to/into/\
     toward/towards, you .. walk/step/head/go/come/return/get/travel/ride/sail back/over/down/up/out? to/into/inside/\
     toward/towards, you're/you are? now/back/all? in/at/inside, you find yourself/yourselves in/at, \
     leads/brings/takes you to/into",
);
static AT: Cue = Cue::new("in/at/into/inside/to/of/called/enter/through");

const LONGEST_PLACE: usize = 4;

impl Talk<'_> {
    /// Each place that the game master's narration names, as it was said, and whether the party arrives there.
    pub fn places(&self) -> Vec<(String, bool)> {
        let narrated = self.lines.iter().filter(|said| said.narrates());
        let places = narrated.flat_map(|said| {
            let arrivals = ARRIVAL.find_all(said.words).map(|cue| (cue.end, true));
            let leads = arrivals.chain(AT.find_all(said.words).map(|cue| (cue.end, false)));
            leads.filter_map(|(at, arrives)| Some((self.place_at(said, at, arrives)?, arrives)))
        });
        places.collect()
    }

    /// "The old mill", or a proper name where the party arrives.
    fn place_at(&self, said: &Said, at: usize, arrives: bool) -> Option<String> {
        let article = DETERMINER.starts(said.after(at, 1));
        let start = at + usize::from(article);
        let phrase = said
            .after(start, LONGEST_PLACE)
            .iter()
            .take_while(|word| !word.after_pause && !word.quoted && !GRAMMAR.has(word) && !DETERMINER.has(word));
        let proper = phrase.clone().take_while(|word| self.cased && word.capital).count();
        let common = phrase.clone().position(|word| PLACE.has(word) && !word.possessive).map_or(0, |noun| noun + 1);
        let is_place = (common > 0 && (article || proper > 0))
            || (proper > 0 && arrives && article && !said.words[start + proper - 1].possessive);
        let name = is_place.then(|| said.text(start..start + proper.max(common)))?;
        Some(if article { format!("the {name}") } else { name.to_owned() })
    }
}

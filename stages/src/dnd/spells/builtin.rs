//! The built-in rules for this lane.

use super::SpellCast;
use crate::{
    dnd::{
        lane::Claim,
        reference::Briefing,
        talk::{self, Cue},
    },
    names::Folded,
};

static CAST: Cue = Cue::new("i/i'll/i'm .. cast");

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<SpellCast>> {
    let lines = talk::lines(briefing);
    let casts = lines.iter().enumerate().filter_map(|(at, said)| {
        let verb = said.words[CAST.find(said.words)?.end - 1];
        let rest = Folded::new(&said.text[verb.bytes().end..]);
        let mut spells = briefing.catalog.entries().iter().filter(|_| !verb.asked);
        let spell = spells.find(|spell| rest.as_str().starts_with(Folded::new(&spell.name).as_str()))?;
        Some(talk::claim(SpellCast { caster: said.character?.to_owned(), spell: spell.name.clone() }, at))
    });
    casts.collect()
}

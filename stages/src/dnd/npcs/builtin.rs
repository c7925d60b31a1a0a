//! The built-in rules for this lane.

use super::Npc;
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{self, Cue},
};

static SPEAKS: Cue = Cue::new("says/asks/nods/replies");
static NO_NAME: Cue = Cue::new("he/she/it/they/and/who/that/someone/everyone");

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Npc>> {
    let lines = talk::lines(briefing);
    let npcs = lines.iter().enumerate().filter(|(_, said)| said.character.is_none()).filter_map(|(at, said)| {
        let before = &said.words[..SPEAKS.find(said.words)?.start];
        let word = before.last().filter(|word| word.capital && !NO_NAME.ends(before) && !NO_NAME.has(word))?;
        let name = Some(&said.text[word.bytes()]).filter(|name| !briefing.table.seats(name))?.to_owned();
        Some(talk::claim(
            Npc { name, aliases: Vec::new(), description: said.text.to_owned(), relationships: Vec::new() },
            at,
        ))
    });
    npcs.collect()
}

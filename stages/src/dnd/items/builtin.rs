//! The built-in rules for this lane.

use super::Item;
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{self, Cue},
};

static ITEM: Cue = Cue::new("potion of healing, healing potion, holy water, bag of holding, spyglass");

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Item>> {
    let lines = talk::lines(briefing);
    let items = lines.iter().enumerate().filter_map(|(at, said)| {
        let found = ITEM.find(said.words)?;
        let name = said.text[said.words[found.start].bytes().start..said.words[found.end - 1].bytes().end].to_owned();
        Some(talk::claim(Item { name, aliases: Vec::new() }, at))
    });
    items.collect()
}

//! The built-in rules for this lane.

use super::{Interaction, InteractionKind};
use crate::{
    dnd::{lane::Claim, reference::Briefing, talk},
    names::Folded,
};

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Interaction>> {
    let lines = talk::lines(briefing);
    let found = briefing.registry.entries().iter().filter_map(|npc| {
        let says = format!("{} says", npc.name);
        let at = lines.iter().position(|said| said.text.contains(&npc.name) && Folded::new(said.text).holds(&says))?;
        Some(talk::claim(Interaction { name: npc.name.clone(), kind: InteractionKind::Dialogue }, at))
    });
    found.collect()
}

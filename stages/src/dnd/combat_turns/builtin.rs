//! The built-in rules for this lane.

use super::{CombatTurn, TurnKind};
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{self, Cue},
};

static ATTACK: Cue = Cue::new("to hit $, i/i'll attack/swing/shoot");

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<CombatTurn>> {
    let lines = talk::lines(briefing);
    let turns = lines.iter().enumerate().filter(|(_, said)| ATTACK.is_in(said.words)).filter_map(|(at, said)| {
        let (actor, declaration) = (said.character?.to_owned(), said.text.to_owned());
        let turn =
            CombatTurn { actor, kind: TurnKind::Turn, round: None, declaration, targets: Vec::new(), resolution: None };
        Some(talk::claim(turn, at))
    });
    turns.collect()
}

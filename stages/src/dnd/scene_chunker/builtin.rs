//! The built-in rules for where scenes begin.

use crate::dnd::{
    reference::Briefing,
    talk::{self, Cue},
};

static CHANGE: Cue = Cue::new("roll for? initiative, end of combat, out of initiative/combat, next morning");

/// Line numbers, counted from 1.
pub(super) fn find(briefing: &Briefing) -> Vec<usize> {
    let lines = talk::lines(briefing).into_iter().zip(1..);
    lines.filter(|(said, _)| said.character.is_none() && CHANGE.is_in(said.words)).map(|(_, number)| number).collect()
}

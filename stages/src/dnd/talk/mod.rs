//! How tables talk. The built-in rules of every lane read an excerpt through this module.

mod cue;
mod numbers;

pub use cue::Cue;
pub use numbers::number;

use super::{
    lane::{Claim, LineRange},
    reference::Briefing,
};
use crate::chunk::Word;

/// One line of an excerpt.
pub struct Said<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    /// Whom a player speaks for; `None` for the game master.
    pub character: Option<&'a str>,
}

pub fn lines<'a>(briefing: &Briefing<'a>) -> Vec<Said<'a>> {
    let table = briefing.table;
    let lines = briefing.excerpt.lines().iter().zip(briefing.excerpt.words()).map(|(line, words)| {
        let player = line.speaker.as_deref().filter(|speaker| !table.is_gm(speaker));
        Said { text: &line.text, words, character: player.map(|player| table.character_of(player).unwrap_or(player)) }
    });
    lines.collect()
}

/// A claim that cites the line at index `at`.
pub fn claim<F>(fields: F, at: usize) -> Claim<F> {
    Claim { fields, source_refs: vec![LineRange { start_unit_id: at as i64 + 1, end_unit_id: at as i64 + 1 }] }
}

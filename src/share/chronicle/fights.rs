//! Where a session's fights begin and end.

use super::{Chapter, Session};
use stages::dnd::records::CombatTurn;
use std::ops::Range;

const FEWEST_TURNS: usize = 3;

/// A run of scenes that are combat, or hold several turns all the same.
pub struct Fight {
    /// Its places among the session's chapters.
    pub chapters: Range<usize>,
    /// Places among the session's entries.
    pub scenes: Vec<usize>,
    pub turns: Vec<usize>,
}

impl Session {
    pub fn fights(&self) -> Vec<Fight> {
        let mut chapters = self.chapters();
        chapters.iter_mut().for_each(|chapter| chapter.events.retain(|&at| self.entries[at].is::<CombatTurn>()));
        let is_fight = |chapter: &Chapter| {
            chapter.events.len() >= FEWEST_TURNS
                || chapter.scene.is_some_and(|at| self.entries[at].scene_kind() == "combat")
        };
        let mut end = 0;
        let fights = chapters.chunk_by(|a, b| is_fight(a) == is_fight(b)).filter_map(|run| {
            end += run.len();
            is_fight(&run[0]).then(|| Fight {
                chapters: end - run.len()..end,
                scenes: run.iter().filter_map(|chapter| chapter.scene).collect(),
                turns: run.iter().flat_map(|chapter| chapter.events.iter().copied()).collect(),
            })
        });
        fights.collect()
    }
}

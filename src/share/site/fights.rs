//! The fights, each with an address of its own.

use super::{Page, Site, href, overview_path};
use crate::share::chronicle::{Chapter, Kind};
use minijinja::{Value, context};
use stages::dnd::records::CombatTurn;
use std::ops::Range;

const FEWEST_TURNS: usize = 3;

/// A run of scenes that are combat, or hold several turns all the same.
pub(super) struct Fight {
    /// Its places among the session's chapters.
    pub chapters: Range<usize>,
    /// Places among the session's entries.
    scenes: Vec<usize>,
    turns: Vec<usize>,
}

impl Site<'_> {
    pub(super) fn fights(&self) -> Page {
        let sessions = (0..self.sessions.len()).filter_map(|number| {
            let fights = self.fights_in(number);
            let shown = fights.iter().enumerate().map(|(at, fight)| self.fight(number, at, fight));
            (!fights.is_empty()).then(|| Value::from((self.session_link(number), shown.collect::<Value>())))
        });
        Page::overview("Fights", "fights.html", context! { sessions => sessions.collect::<Value>() })
    }

    pub(super) fn fights_in(&self, number: usize) -> Vec<Fight> {
        let session = &self.chronicle.sessions[number];
        let mut chapters = session.chapters();
        chapters.iter_mut().for_each(|chapter| chapter.events.retain(|&at| session.entries[at].is::<CombatTurn>()));
        let is_fight = |chapter: &Chapter| {
            chapter.events.len() >= FEWEST_TURNS
                || chapter.scene.is_some_and(|at| session.entries[at].scene_kind() == "combat")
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

    /// `at` is the fight's place in its session.
    pub(super) fn fight_link(&self, session: usize, at: usize) -> Value {
        let id = format!("fight-{}-{}", self.sessions[session], at + 1);
        let link = href(format!("{}#{id}", overview_path("Fights")));
        context! { label => format!("Fight {}", at + 1), href => link, id }
    }

    fn fight(&self, session: usize, at: usize, fight: &Fight) -> Value {
        let cards = |places: &[usize]| places.iter().map(|&at| self.card((session, at))).collect::<Value>();
        let named = |kind| self.most_named(fight.turns.iter().map(|&at| self.chronicle.entry((session, at))), kind);
        context! {
            link => self.fight_link(session, at),
            timeline => href(format!("{}#scene-{}", self.session_path(session), fight.chapters.start + 1)),
            scenes => cards(&fight.scenes),
            fighters => [named(Kind::CHARACTER), named(Kind::NPC)].concat(),
            turns => cards(&fight.turns),
        }
    }
}

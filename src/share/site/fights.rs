//! The fights, each with an address of its own.

use super::{Page, Site, href, overview_path};
use crate::share::chronicle::{Fight, Kind};
use minijinja::{Value, context};

impl Site<'_> {
    pub(super) fn fights(&self) -> Page {
        let sessions = (0..self.sessions.len()).filter_map(|number| {
            let fights = self.chronicle.sessions[number].fights();
            let shown = fights.iter().enumerate().map(|(at, fight)| self.fight(number, at, fight));
            (!fights.is_empty()).then(|| Value::from((self.session_link(number), shown.collect::<Value>())))
        });
        Page::overview("Fights", "fights.html", context! { sessions => sessions.collect::<Value>() })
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

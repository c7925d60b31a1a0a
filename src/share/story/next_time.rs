//! What the table should have in mind when it next sits down.

use super::{ALL, FEW, Section, Statement, Story, sections};
use crate::share::chronicle::{Part, shortened};
use stages::dnd::{
    lane::LaneRecord,
    records::{Fact, FactKind},
};
use std::collections::HashSet;

const MOST_DESCRIBED: usize = 110;

impl Story<'_> {
    pub fn next_time(&self) -> Vec<Section> {
        let Some(latest) = self.latest_session() else { return Vec::new() };
        let stopped = sections([("Where we stopped", ALL, Vec::from_iter(self.ending(latest)))]);
        let people = sections([("Last met", FEW, self.last_met(latest)), ("The dead", FEW, self.deaths())]);
        stopped.into_iter().chain(self.open_threads(FEW)).chain(people).collect()
    }

    /// The last scene of play, or else the recap's last sentence.
    fn ending(&self, session: usize) -> Option<Statement> {
        let scene = self.scenes_of_play(session).pop().map(|place| self.in_full(place));
        scene.or_else(|| self.recap(session).paragraphs.pop()?.pop())
    }

    /// The NPCs of the last session that had any: those with names first, and then the most recent.
    fn last_met(&self, latest: usize) -> Vec<Statement> {
        let mut sessions = (0..=latest).rev().map(|session| self.meetings(self.places_in(session).rev()));
        let (mut met, mut seen) = (sessions.find(|met| !met.is_empty()).unwrap_or_default(), HashSet::new());
        met.retain(|(_, npc)| seen.insert(*npc));
        met.sort_by_key(|(_, npc)| self.chronicle.subjects[*npc].is_nameless());
        let statement = |(place, npc)| {
            let description = Some(self.chronicle.description(npc)).filter(|text| !text.is_empty());
            let detail = description.map(|text| Part::plain(shortened(text, MOST_DESCRIBED)));
            self.statement(place, vec![self.name(npc)]).with_detail(Vec::from_iter(detail))
        };
        met.into_iter().map(statement).collect()
    }

    /// The most recent first, and each subject once.
    fn deaths(&self) -> Vec<Statement> {
        let (mut deaths, mut seen) = (Vec::new(), HashSet::new());
        let facts = self.confirmed::<Fact>(self.chronicle.places(Fact::LANE)).into_iter().rev();
        for death in facts.filter(|(_, fact)| fact.kind == FactKind::Death) {
            match self.chief(death) {
                Some(dead) if seen.insert(dead) => {
                    let how = self.fact(death, Some(dead)).words;
                    deaths.push(self.statement(death.0, vec![self.name(dead)]).with_detail(how));
                    deaths.extend(self.since_death(dead, death.0));
                }
                Some(_) => {}
                None => deaths.push(self.fact(death, None).labelled("")),
            }
        }
        deaths
    }
}

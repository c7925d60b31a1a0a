//! What the table should have in mind when it next sits down.

use super::{ALL, FEW, Section, Statement, Story, sections};
use crate::share::chronicle::{Part, Place, shortened};
use stages::dnd::{
    lane::LaneRecord,
    records::{Fact, FactKind},
};
use std::collections::HashSet;

const MOST_DESCRIBED: usize = 110;

/// A fact, and the subject who dies in it.
type Death<'a> = ((Place, &'a Fact), Option<usize>);

impl Story<'_> {
    pub fn next_time(&self) -> Vec<Section> {
        let Some(latest) = self.latest_session() else { return Vec::new() };
        let stopped = sections([("Where we stopped", ALL, Vec::from_iter(self.ending(latest)))]);
        let deaths = self.deaths();
        let dead = deaths.iter().flat_map(|death| self.obituary(death)).collect();
        let people = sections([("Last met", FEW, self.last_met(latest, &deaths)), ("The dead", FEW, dead)]);
        stopped.into_iter().chain(self.open_threads(FEW)).chain(people).collect()
    }

    /// The recap's last sentence, or else the last scene of play.
    fn ending(&self, session: usize) -> Option<Statement> {
        let sentence = self.recap(session).paragraphs.pop().and_then(|mut last| last.pop());
        sentence.or_else(|| self.scenes_of_play(session).pop().map(|place| self.in_full(place)))
    }

    /// The NPCs of the last session that had any, the most recent first, without those who are among the `deaths`. The
    /// nameless count only if no one else was met.
    fn last_met(&self, latest: usize, deaths: &[Death]) -> Vec<Statement> {
        let mut sessions = (0..=latest).rev().map(|session| self.meetings(self.places_in(session).rev()));
        let mut met = sessions.find(|met| !met.is_empty()).unwrap_or_default();
        let mut seen: HashSet<_> = deaths.iter().filter_map(|(_, dead)| *dead).collect();
        met.retain(|(_, npc)| seen.insert(*npc));
        let is_named = |(_, npc): &(_, usize)| !self.chronicle.subjects[*npc].is_nameless();
        if met.iter().any(is_named) {
            met.retain(is_named);
        }
        let statement = |(place, npc)| {
            let description = Some(self.chronicle.description(npc)).filter(|text| !text.is_empty());
            let detail = description.map(|text| Part::plain(shortened(text, MOST_DESCRIBED)));
            self.statement(place, vec![self.name(npc)]).with_detail(Vec::from_iter(detail))
        };
        met.into_iter().map(statement).collect()
    }

    /// The latest death of each subject. Those with names come first, and then the most recent.
    fn deaths(&self) -> Vec<Death<'_>> {
        let facts = self.confirmed::<Fact>(self.chronicle.places(Fact::LANE)).into_iter().rev();
        let deaths = facts.filter(|(_, fact)| fact.kind == FactKind::Death).map(|death| (death, self.chief(death)));
        let mut seen = HashSet::new();
        let mut deaths: Vec<_> = deaths.filter(|(_, dead)| dead.is_none_or(|dead| seen.insert(dead))).collect();
        deaths.sort_by_key(|(_, dead)| dead.is_none_or(|dead| self.chronicle.subjects[dead].is_nameless()));
        deaths
    }

    fn obituary(&self, &(death, dead): &Death) -> Vec<Statement> {
        let how = self.fact(death, dead);
        let Some(dead) = dead else { return vec![how.labelled("")] };
        let named = self.statement(death.0, vec![self.name(dead)]).with_detail(how.words);
        [named].into_iter().chain(self.since_death(dead, death.0)).collect()
    }
}

//! The campaign's threads, each with its history.

use super::{ALL, Section, Statement, Story, sections};
use crate::share::chronicle::{Chronicle, Part, Place, heading};
use stages::dnd::{
    records::{ThreadChange, ThreadKind, ThreadStep},
    threads::link::heading_step,
};
use std::cmp::Reverse;

pub struct Thread<'a> {
    pub title: &'a str,
    /// The title of its first step, so that its page and its note stay where they are as it goes on.
    pub filing_name: &'a str,
    pub kind: &'a ThreadKind,
    pub is_open: bool,
    /// In order. There is at least one.
    pub steps: Vec<Place>,
    /// The sentence of the recap that closes it, where no step does.
    ending: Option<Place>,
}

impl<'a> Thread<'a> {
    pub(super) fn new(chronicle: &'a Chronicle, steps: Vec<Place>) -> Option<Self> {
        let step = |&place: &Place| chronicle.entry(place).fields.get::<ThreadStep>();
        let (last, all) = (steps.last()?, steps.iter().map(step).collect::<Option<Vec<_>>>()?);
        let (ThreadStep { title, kind, .. }, filing_name) = (heading_step(&all), &all[0].title);
        // Players may not get the sentence, and then do not learn that it is over.
        let ending = chronicle.entry(*last).closed_by.as_ref().and_then(|sentence| {
            Some((last.0, chronicle.sessions[last.0].entries.iter().position(|entry| entry.id == *sentence)?))
        });
        let is_open = step(last)?.change != ThreadChange::Closed && ending.is_none();
        Some(Self { title, filing_name, kind, is_open, steps, ending })
    }

    /// Such as `Open quest`.
    pub fn standing(&self) -> String {
        format!("{} {}", if self.is_open { "Open" } else { "Closed" }, self.kind.as_str())
    }

    fn is_owed(&self) -> bool {
        matches!(self.kind, ThreadKind::Promise | ThreadKind::Debt)
    }

    fn last_step(&self) -> Place {
        self.steps[self.steps.len() - 1]
    }
}

impl Story<'_> {
    /// Every step of a thread, in order.
    pub fn history(&self, thread: usize) -> Vec<Section> {
        let steps = self.records::<ThreadStep>(self.threads[thread].steps.iter().copied()).into_iter();
        let steps = steps.map(|(place, step)| {
            self.statement(place, self.step_summary(place, None)).labelled(heading(step.change.as_str()))
        });
        let ending = self.threads[thread].ending.map(|place| self.headline(place).labelled("Closed"));
        sections([("History", ALL, steps.chain(ending).collect())])
    }

    /// All threads as they now stand: the open ones, then the closed.
    pub fn all_threads(&self) -> Vec<Section> {
        let closed = self.newest_threads(|thread| !thread.is_open);
        self.open_threads(ALL).into_iter().chain(sections([("Closed", ALL, closed)])).collect()
    }

    pub fn open_threads(&self, shown: usize) -> Vec<Section> {
        sections([
            ("Open threads", shown, self.newest_threads(|thread| thread.is_open && !thread.is_owed())),
            ("Promises and debts", shown, self.newest_threads(|thread| thread.is_open && thread.is_owed())),
        ])
    }

    /// The threads that have a step among `places`, as they now stand. The open ones come first.
    pub(super) fn threads_among(&self, places: &[Place], own: Option<usize>) -> Vec<Statement> {
        let mut threads: Vec<_> = places.iter().filter_map(|place| self.thread_of.get(place).copied()).collect();
        threads.sort_by_key(|&at| Reverse((self.threads[at].is_open, self.threads[at].last_step())));
        threads.dedup();
        threads.into_iter().map(|at| self.thread(at, own).labelled(self.threads[at].standing())).collect()
    }

    /// Those that moved last come first.
    fn newest_threads(&self, is_wanted: impl Fn(&Thread) -> bool) -> Vec<Statement> {
        let mut threads: Vec<_> = (0..self.threads.len()).filter(|&at| is_wanted(&self.threads[at])).collect();
        threads.sort_by_key(|&at| Reverse(self.threads[at].last_step()));
        threads.into_iter().map(|at| self.thread(at, None).labelled(heading(self.threads[at].kind.as_str()))).collect()
    }

    /// Its title, and its last step or its ending.
    fn thread(&self, at: usize, own: Option<usize>) -> Statement {
        let Thread { title, ending, .. } = self.threads[at];
        let place = ending.unwrap_or(self.threads[at].last_step());
        let statement = self.statement(place, vec![Part::plain(title)]).with_detail(self.step_summary(place, own));
        Statement { thread: Some(at), ..statement }
    }

    fn step_summary(&self, place: Place, own: Option<usize>) -> Vec<Part> {
        let entry = self.entry(place);
        let step = entry.fields.get::<ThreadStep>();
        step.map_or_else(|| entry.headline.clone(), |step| self.linker(entry.named(), own).link(&step.summary))
    }
}

//! The story as readers are told it: recaps, threads, dossiers and what to remember next time.
//!
//! All of it is composed from a chronicle's records, with no call to a model, and every [`Statement`] names the record
//! that bears it out. The site, the notes and the terminal only lay it out. Records are recognized by their types, so a
//! lane that is off, or that the user has declared under the same name, leaves its part empty.

mod dossier;
mod facts;
mod links;
mod next_time;
mod plain;
mod session;
mod threads;

pub use plain::{PlainRecap, PlainStatement};
pub use threads::Thread;

use super::chronicle::{Chronicle, Entry, Part, Place};
use stages::dnd::lane::LaneRecord;
use std::collections::HashMap;

pub struct Story<'a> {
    pub chronicle: &'a Chronicle,
    /// In the order of their first steps.
    pub threads: Vec<Thread<'a>>,
    /// Each step's place among the threads.
    thread_of: HashMap<Place, usize>,
}

/// Statements under a heading. No empty section is ever given out.
pub struct Section {
    pub heading: &'static str,
    pub statements: Vec<Statement>,
    /// How many to show at first, where the rest can be folded away.
    pub shown: usize,
}

/// One thing that a record says.
pub struct Statement {
    /// The record, whose lines it cites.
    pub place: Place,
    /// A word or two that go before it, such as `Clue`. It may be empty.
    pub label: String,
    pub words: Vec<Part>,
    /// The thread whose title the words are.
    pub thread: Option<usize>,
    /// A second line, which may be empty.
    pub detail: Vec<Part>,
}

impl<'a> Story<'a> {
    pub fn of(chronicle: &'a Chronicle) -> Self {
        let threads: Vec<_> = chronicle.threads().into_iter().filter_map(|it| Thread::new(chronicle, it)).collect();
        let steps = threads.iter().zip(0..).flat_map(|(thread, at)| thread.steps.iter().map(move |&step| (step, at)));
        Self { chronicle, thread_of: steps.collect(), threads }
    }

    fn entry(&self, place: Place) -> &'a Entry {
        self.chronicle.entry(place)
    }

    fn places_in(&self, session: usize) -> impl DoubleEndedIterator<Item = Place> + Clone + use<> {
        (0..self.chronicle.sessions[session].entries.len()).map(move |at| (session, at))
    }

    /// The records of the type `T` among `places`.
    fn records<T: LaneRecord + 'static>(&self, places: impl IntoIterator<Item = Place>) -> Vec<(Place, &'a T)> {
        places.into_iter().filter_map(|place| Some((place, self.entry(place).fields.get()?))).collect()
    }

    /// As [`Self::records`], but only those that their lines bear out. Nothing is concluded from the others.
    fn confirmed<T: LaneRecord + 'static>(&self, places: impl IntoIterator<Item = Place>) -> Vec<(Place, &'a T)> {
        self.records(places.into_iter().filter(|&place| !self.entry(place).is_unconfirmed))
    }

    fn statement(&self, place: Place, mut words: Vec<Part>) -> Statement {
        words.extend(self.entry(place).is_unconfirmed.then(Part::unconfirmed));
        Statement { words, ..self.headline(place) }
    }

    /// The record in its own words.
    fn headline(&self, place: Place) -> Statement {
        let words = self.entry(place).headline.clone();
        Statement { place, label: String::new(), words, thread: None, detail: Vec::new() }
    }

    /// The record in its own words, with its first detail.
    fn in_full(&self, place: Place) -> Statement {
        self.headline(place).with_detail(self.entry(place).details.first().cloned().unwrap_or_default())
    }

    fn name(&self, subject: usize) -> Part {
        Part { text: self.chronicle.subjects[subject].name.clone(), subject: Some(subject) }
    }
}

impl Statement {
    fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    fn with_detail(self, detail: Vec<Part>) -> Self {
        Self { detail, ..self }
    }
}

/// So many statements can be taken in at a glance.
const FEW: usize = 5;
const ALL: usize = usize::MAX;

/// Each of `all` is a heading, how many statements are shown at first, and the statements.
fn sections<const N: usize>(all: [(&'static str, usize, Vec<Statement>); N]) -> Vec<Section> {
    let sections = all.into_iter().filter(|(.., statements)| !statements.is_empty());
    // Folding one statement away would save no room.
    let section = |(heading, shown, statements): (_, usize, Vec<_>)| {
        let shown = if statements.len() - 1 <= shown { statements.len() } else { shown };
        Section { heading, statements, shown }
    };
    sections.map(section).collect()
}

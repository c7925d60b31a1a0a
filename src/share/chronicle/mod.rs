//! The one view of a campaign that the site and every export are made from.

mod directory;
mod entry;
mod fights;
mod guests;
mod lines;
mod reading;
mod subjects;

pub use entry::{Entry, Part, clock, shortened};
pub use fights::Fight;
pub use lines::{Line, Lines};
pub use stages::dnd::lane::{heading, spoken};
pub use subjects::{Kind, Subject};

use crate::{Error, Result, Standing, campaign::BUILTIN};
use stages::dnd::{
    lane::{Gap, Lane, LaneRecord, Role},
    link::LikelyDuplicate,
    reference::Table,
    threads::ThreadStep,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub struct Chronicle {
    pub name: String,
    pub is_for_players: bool,
    /// Otherwise its lines have only their numbers and times, and nothing may link to a transcript.
    pub has_transcripts: bool,
    pub extractors: BTreeSet<String>,
    /// The built-in lanes first.
    pub lanes: Vec<Arc<Lane>>,
    pub sessions: Vec<Session>,
    pub subjects: Vec<Subject>,
    pub duplicates: Vec<LikelyDuplicate>,
    /// The corrections that the records do not show.
    pub unapplied: Vec<Standing>,
}

pub struct Session {
    pub id: String,
    /// That of the whole campaign, which decides who is in the party.
    pub order: crate::campaign::Order,
    /// That of its recap.
    pub title: Option<String>,
    pub table: Table,
    /// The characters whom the settings do not list, and a guest plays.
    pub guests: Vec<String>,
    /// Empty if the transcript could not be read.
    pub lines: Arc<Lines>,
    /// Of all lanes, in the order of their evidence. A scene comes before what happens in it.
    pub entries: Vec<Entry>,
    pub rejected: Vec<Entry>,
    /// The lanes whose records are left from an earlier run, and may cite an older transcript.
    pub stale: Vec<String>,
    /// The lines whose records are missing, each with its lane.
    pub gaps: Vec<(String, Gap)>,
    /// For each correction that hides by name here, its names.
    pub hidden_names: Vec<Vec<String>>,
}

/// An entry, by its session's place and its own.
pub type Place = (usize, usize);

/// A scene and what happens in it. Records that come before any scene make a chapter without one.
/// It holds places among the session's entries.
pub struct Chapter {
    pub scene: Option<usize>,
    /// The lists of NPCs and items are no events.
    pub events: Vec<usize>,
}

impl Chronicle {
    /// The name of a campaign whose settings give none.
    pub const UNNAMED: &str = "Campaign journal";

    pub fn entry(&self, (session, at): Place) -> &Entry {
        &self.sessions[session].entries[at]
    }

    /// The place of the session with this id.
    pub fn session_number(&self, id: &str) -> Result<usize> {
        let ids = || self.sessions.iter().map(|session| session.id.as_str());
        ids().position(|known| known == id).ok_or_else(|| Error::unknown("session", id, ids()))
    }

    /// The places of one lane's entries, in order.
    pub fn places(&self, lane: &str) -> Vec<Place> {
        let all = self.sessions.iter().enumerate();
        let all = all.flat_map(|(number, session)| (0..session.entries.len()).map(move |at| (number, at)));
        all.filter(|&place| self.entry(place).lane.name == lane).collect()
    }

    /// The steps of each of the campaign's threads, in order. A thread's title and state come from these, so players
    /// learn neither from a step that they do not get.
    pub fn threads(&self) -> Vec<Vec<Place>> {
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        for place in self.places(ThreadStep::LANE) {
            self.entry(place).thread.inspect(|&thread| threads.entry(thread).or_default().push(place));
        }
        let mut threads: Vec<_> = threads.into_values().collect();
        threads.sort_unstable();
        threads
    }

    /// The lanes that the campaign's settings declare.
    pub fn own_lanes(&self) -> impl Iterator<Item = &str> {
        self.lanes.iter().filter(|lane| lane.is_declared).map(|lane| lane.name.as_str())
    }

    /// A sentence that says which extractors made the records.
    pub fn credit(&self) -> String {
        let name =
            |extractor: &String| if extractor == BUILTIN { "its built-in rules".to_owned() } else { extractor.clone() };
        let names: Vec<_> = self.extractors.iter().map(name).collect();
        format!("Taken down by Notarius{}{}.", if names.is_empty() { "" } else { " with " }, names.join(" and "))
    }

    pub fn has_hidden(&self) -> bool {
        self.unapplied.iter().any(|fix| fix.action == "hide")
            || self.sessions.iter().flat_map(Session::all_entries).any(|entry| entry.hidden)
    }

    /// Names the first stale lane, if there is one.
    pub fn staleness(&self) -> Option<String> {
        let mut stale = self.sessions.iter().flat_map(|session| session.stale.iter().map(|lane| (&session.id, lane)));
        let (session, lane) = stale.next()?;
        let more = Some(stale.count()).filter(|&more| more > 0).map(|more| format!(" (and {more} more)"));
        Some(format!(
            "{session}/{lane}{} is left from an earlier run, so its lines may have moved",
            more.unwrap_or_default()
        ))
    }
}

impl Session {
    /// Its id, and its title if it has one.
    pub fn full_title(&self) -> String {
        self.title.as_ref().map_or_else(|| self.id.clone(), |title| format!("{}: {title}", self.id))
    }

    /// The kept and the rejected.
    pub fn all_entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().chain(&self.rejected)
    }

    /// A sentence for each stretch of lines whose records are missing.
    pub fn gap_notes(&self) -> Vec<String> {
        let mut lanes = BTreeMap::<_, Vec<&str>>::new();
        self.gaps
            .iter()
            .for_each(|(lane, gap)| lanes.entry((gap.start_unit_id, gap.end_unit_id)).or_default().push(lane));
        let notes = lanes.into_iter().map(|((first, last), lanes)| {
            format!(
                "The model gave no usable reply about lines {first}–{last}, so they have no {}.",
                lanes.join(", ").replace('_', " ")
            )
        });
        notes.collect()
    }

    pub fn chapters(&self) -> Vec<Chapter> {
        let mut chapters = Vec::<Chapter>::new();
        for (at, entry) in self.entries.iter().enumerate() {
            match (entry.lane.role, chapters.last_mut()) {
                (Role::Subjects(_) | Role::Recap(_), _) => {}
                (Role::Scenes, _) => chapters.push(Chapter { scene: Some(at), events: Vec::new() }),
                (Role::Events | Role::Notes, Some(chapter)) => chapter.events.push(at),
                (Role::Events | Role::Notes, None) => chapters.push(Chapter { scene: None, events: vec![at] }),
            }
        }
        chapters
    }

    pub fn sort_entries(&mut self) {
        self.entries.sort_by_key(|entry| (entry.first_line().unwrap_or(usize::MAX), entry.scene().is_none()));
    }
}

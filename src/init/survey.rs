//! What a folder holds: its sessions, their formats and who speaks in them.

use super::{
    cost::Cost,
    people::{self, Speaker},
    search,
    surveyed::Surveyed,
};
use crate::{
    Error, Result,
    campaign::{Found, Patterns, Remembered},
};
use rayon::{iter::Either, prelude::*};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct Survey {
    /// The setting under which a run finds these sessions, if it needs one.
    pub transcripts: Option<Vec<String>>,
    pub sessions: Vec<Surveyed>,
    /// Those who say most come first.
    pub speakers: Vec<Speaker>,
    /// Who runs the game in most sessions, unless that is a diarizer's label and changes.
    pub gm: Option<String>,
    pub unreadable: Vec<Unreadable>,
    pub passed_over: Vec<(String, String)>,
    pub cost: Option<Cost>,
}

#[derive(Serialize)]
pub struct Unreadable {
    pub session: String,
    pub message: String,
    pub hint: Option<String>,
    /// Where it is unclear which recording is the session, the files of each.
    pub choices: Vec<Vec<String>>,
}

impl Survey {
    /// Looks wherever transcripts may lie in `dir`. Needs no settings, and changes nothing.
    pub fn of_folder(dir: &Path) -> Result<Self> {
        let (found, patterns) = search::anywhere(dir)?;
        Ok(Self::of(dir, found, patterns.as_ref()))
    }

    /// Looks only where a run with this setting does.
    pub fn under(dir: &Path, patterns: Option<&Patterns>) -> Result<Self> {
        Ok(Self::of(dir, Found::in_campaign(dir, patterns, &Remembered::load(dir))?, patterns))
    }

    /// Fails if there is no session that a run could read.
    pub fn check(&self) -> Result<()> {
        match self.unreadable.first().filter(|_| self.sessions.is_empty()) {
            Some(first) => {
                Err(Error::usage(format!("no session can be read, so nothing was written: {}", first.message))
                    .with_hint(first.hint.clone()))
            }
            None => Ok(()),
        }
    }

    fn of(dir: &Path, Found { sessions, passed_over, .. }: Found, patterns: Option<&Patterns>) -> Self {
        let (mut sessions, unreadable): (Vec<_>, Vec<_>) =
            sessions.par_iter().partition_map(|session| match Surveyed::of(dir, session) {
                Ok(surveyed) => Either::Left(surveyed),
                Err(error) => Either::Right(Unreadable {
                    session: session.id.clone(),
                    message: error.to_string(),
                    hint: error.hint().map(String::from),
                    choices: session.choices.clone(),
                }),
            });
        let (speakers, gm) = people::of(&mut sessions);
        let cost = Cost::of(sessions.iter().map(|session| session.bytes).sum(), sessions.len());
        let transcripts = patterns.map(|patterns| patterns.written().to_vec());
        Self { transcripts, sessions, speakers, gm, unreadable, passed_over, cost }
    }
}

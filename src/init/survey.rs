//! What a folder holds: its sessions, their formats and who speaks in them.

use super::{
    cost::Cost,
    people::{self, Speaker},
    search,
};
use crate::{
    Error, Result,
    campaign::{Found, Patterns, Session, shown},
};
use rayon::{iter::Either, prelude::*};
use serde::Serialize;
use stages::dnd::reference::{Call, Voice, calls, likely_gm, voices};
use std::{collections::BTreeSet, path::Path};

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
pub struct Surveyed {
    pub id: String,
    /// The files that are read, and those that give way to them.
    pub files: Vec<String>,
    pub copies: Vec<String>,
    pub other_ids: BTreeSet<String>,
    pub format: String,
    pub units: usize,
    pub gm: Option<String>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub is_in_parts: bool,
    #[serde(skip)]
    pub voices: Vec<Voice>,
    #[serde(skip)]
    pub calls: Vec<Call>,
    #[serde(skip)]
    bytes: usize,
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
        Ok(Self::of(dir, Found::in_campaign(dir, patterns)?, patterns))
    }

    /// Fails if there is no session that a run could read, or that the user could settle by choosing.
    pub fn check(&self) -> Result<()> {
        match self.unreadable.first().filter(|_| self.sessions.is_empty()) {
            Some(first) => {
                Err(Error::usage(format!("no session can be read, so nothing was written: {}", first.message))
                    .with_hint(first.hint.clone()))
            }
            None => Ok(()),
        }
    }

    fn of(dir: &Path, Found { sessions, passed_over }: Found, patterns: Option<&Patterns>) -> Self {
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

impl Surveyed {
    fn of(dir: &Path, session: &Session) -> Result<Self, Error> {
        let reading = session.load()?.read()?;
        let voices = voices(&reading);
        // A stray label in a transcript without speakers is nobody's, least of all the GM's.
        let is_labelled = voices.iter().map(|voice| voice.units).sum::<usize>() * 4 >= reading.units.len();
        Ok(Self {
            id: session.id.clone(),
            files: session.files.iter().map(|path| shown(dir, path)).collect(),
            copies: session.copies.iter().map(|path| shown(dir, path)).collect(),
            other_ids: session.other_ids.clone(),
            units: reading.units.len(),
            gm: likely_gm(&voices, None).filter(|_| is_labelled).map(|voice| voice.label.clone()),
            is_in_parts: session.is_in_parts(),
            calls: calls(&reading.units),
            bytes: reading
                .units
                .iter()
                .map(|unit| unit.text.len() + unit.speaker.as_ref().map_or(0, String::len))
                .sum(),
            format: reading.format,
            warnings: reading.warnings,
            voices,
        })
    }
}

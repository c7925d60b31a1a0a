//! What a folder holds: its sessions, their formats and who speaks in them.

use crate::{
    Error, Result,
    campaign::{Found, Session},
};
use rayon::prelude::*;
use serde::Serialize;
use stages::{
    dnd::reference::{Voice, likely_gm, voices},
    names::key,
};
use std::{cmp::Reverse, collections::BTreeMap, path::Path};

#[derive(Serialize)]
pub struct Survey {
    pub sessions: Vec<Surveyed>,
    /// Those who say most come first.
    pub speakers: Vec<Speaker>,
    /// The label that runs the game in most sessions, unless that is a diarizer's and changes.
    pub gm: Option<String>,
    pub unreadable: Vec<Unreadable>,
    pub passed_over: Vec<(String, &'static str)>,
}

#[derive(Serialize)]
pub struct Surveyed {
    pub id: String,
    pub format: String,
    pub units: usize,
    pub gm: Option<String>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub voices: Vec<Voice>,
}

/// One label, however it is spelled, over all sessions.
#[derive(Serialize)]
pub struct Speaker {
    pub label: String,
    pub sessions: usize,
    pub units: usize,
    pub is_bot: bool,
}

#[derive(Serialize)]
pub struct Unreadable {
    pub session: String,
    pub message: String,
    pub hint: Option<String>,
}

impl Survey {
    /// Needs no settings, and changes nothing.
    pub fn of(dir: &Path) -> Result<Self> {
        let Found { sessions, passed_over } = Found::in_campaign(dir)?;
        let (mut sessions, unreadable): (Vec<_>, Vec<_>) =
            sessions.par_iter().partition_map(|session| match Surveyed::of(session) {
                Ok(surveyed) => rayon::iter::Either::Left(surveyed),
                Err(error) => rayon::iter::Either::Right(Unreadable {
                    session: session.id.clone(),
                    message: error.to_string(),
                    hint: error.hint().map(String::from),
                }),
            });
        let gm = usual_gm(&sessions);
        for session in &mut sessions {
            session.gm = likely_gm(&session.voices, gm.as_deref()).map(|voice| voice.label.clone());
        }
        Ok(Self { speakers: speakers(&sessions), sessions, gm, unreadable, passed_over })
    }
}

impl Surveyed {
    fn of(session: &Session) -> Result<Self, Error> {
        let reading = session.load()?.read()?;
        let voices = voices(&reading);
        Ok(Self {
            id: session.id.clone(),
            format: reading.format,
            units: reading.units.len(),
            gm: likely_gm(&voices, None).map(|voice| voice.label.clone()),
            warnings: reading.warnings,
            voices,
        })
    }
}

fn usual_gm(sessions: &[Surveyed]) -> Option<String> {
    let mut wins = BTreeMap::new();
    for (label, session) in sessions.iter().filter_map(|session| Some((session.gm.as_ref()?, session))) {
        let (count, units, _) = wins.entry(key(label)).or_insert((0, 0, label));
        (*count, *units) = (*count + 1, *units + session.units);
    }
    let lasting = wins.values().filter(|(_, _, label)| wins.len() == 1 || !stages::read::is_anonymous(label));
    lasting.max().map(|(_, _, label)| (*label).clone())
}

fn speakers(sessions: &[Surveyed]) -> Vec<Speaker> {
    let mut by_key = BTreeMap::new();
    for voice in sessions.iter().flat_map(|session| &session.voices) {
        let new = || Speaker { label: voice.label.clone(), sessions: 0, units: 0, is_bot: false };
        let speaker = by_key.entry(key(&voice.label)).or_insert_with(new);
        speaker.sessions += 1;
        speaker.units += voice.units;
        speaker.is_bot |= voice.is_bot;
    }
    let mut speakers: Vec<_> = by_key.into_values().collect();
    speakers.sort_by_key(|speaker| Reverse(speaker.units));
    speakers
}

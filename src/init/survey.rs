//! What a folder holds: its sessions, their formats and who speaks in them.

use crate::{
    Error, Result,
    campaign::{Found, Session},
};
use rayon::prelude::*;
use serde::Serialize;
use stages::{
    dnd::reference::{Voice, is_joint, likely_gm, voices},
    names::key,
    read::is_anonymous,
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
    pub guess: Guess,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Guess {
    Gm,
    Player,
    /// Someone who seldom comes, or says next to nothing.
    Guest,
    Bot,
    /// Several people at once.
    Joint,
    /// A diarizer's label.
    Anonymous,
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
        Ok(Self { speakers: speakers(&sessions, gm.as_deref()), sessions, gm, unreadable, passed_over })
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
    let lasting = wins.values().filter(|(_, _, label)| wins.len() == 1 || !is_anonymous(label));
    lasting.max().map(|(_, _, label)| (*label).clone())
}

fn speakers(sessions: &[Surveyed], gm: Option<&str>) -> Vec<Speaker> {
    let mut by_key = BTreeMap::<_, Vec<&Voice>>::new();
    for voice in sessions.iter().flat_map(|session| &session.voices) {
        by_key.entry(key(&voice.label)).or_default().push(voice);
    }
    let named = || sessions.iter().filter(|session| session.voices.iter().any(|voice| !is_anonymous(&voice.label)));
    let (all_sessions, all_units) = (named().count(), named().map(|session| session.units).sum());
    let speakers = by_key.values().map(|voices| {
        let (label, sessions, units) = (&voices[0].label, voices.len(), voices.iter().map(|voice| voice.units).sum());
        let guess = match label {
            _ if gm.is_some_and(|gm| key(gm) == key(label)) => Guess::Gm,
            _ if voices.iter().any(|voice| voice.is_bot) => Guess::Bot,
            _ if is_anonymous(label) => Guess::Anonymous,
            _ if is_joint(label, |name| by_key.contains_key(&key(name))) => Guess::Joint,
            _ if sessions * 4 >= all_sessions && units * 200 >= all_units => Guess::Player,
            _ => Guess::Guest,
        };
        Speaker { label: label.clone(), sessions, units, guess }
    });
    let mut speakers: Vec<_> = speakers.collect();
    speakers.sort_by_key(|speaker| Reverse(speaker.units));
    speakers
}

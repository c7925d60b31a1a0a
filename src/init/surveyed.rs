//! What one session holds: its files, its format and who speaks in it.

use crate::{
    Error,
    campaign::{Session, shown},
};
use serde::Serialize;
use stages::dnd::reference::{Call, Voice, calls, likely_gm, voices};
use std::{collections::BTreeSet, path::Path};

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
    pub bytes: usize,
}

impl Surveyed {
    pub fn of(dir: &Path, session: &Session) -> Result<Self, Error> {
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

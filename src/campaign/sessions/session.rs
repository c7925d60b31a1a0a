//! One session's files, and loading their bytes.

use super::{
    disk::{bytes_of, file_name, shown},
    order::Order,
};
use crate::{Error, Result};
use stages::{
    dnd::reference::Speakers,
    names::one_line,
    read::{self, ReadError, Reading, Source},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};
use store::Digest;

/// Where one session's transcript lies: in a file, in per-speaker tracks, or in parts.
#[derive(Clone, Debug, Default)]
pub struct Session {
    pub id: String,
    /// That of the whole campaign, which decides who is in the party.
    pub order: Order,
    /// The files to read, in their order. There are none while it is unclear which.
    pub files: Vec<PathBuf>,
    /// Its other files: copies, other formats and earlier editions.
    pub copies: Vec<PathBuf>,
    /// The ids that its files and folders would have had as sessions of their own, and the stems of all its files.
    pub other_ids: BTreeSet<String>,
    /// Where it is unclear, the files of each recording that it could be, as the settings would name them.
    pub choices: Vec<Vec<String>>,
    pub(super) are_tracks: bool,
}

/// A session's bytes. They are read once, and those very bytes are hashed and processed.
#[derive(Debug)]
pub struct SessionFiles {
    pub id: String,
    pub are_tracks: bool,
    /// Each file's path from the folder that holds them all, and its bytes.
    pub files: Vec<(String, Vec<u8>)>,
    /// The name of that folder with a `/`, where a file's name alone would not tell the user which is meant.
    folder: String,
}

impl Session {
    pub fn file(path: &Path) -> Self {
        Self { id: read::stem(&file_name(path)).into(), files: vec![path.to_owned()], ..Self::default() }
    }

    /// In bytes, as far as the files can be seen.
    pub fn size(&self) -> u64 {
        self.files.iter().filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum()
    }

    /// Whether its files are read one after another.
    pub fn is_in_parts(&self) -> bool {
        self.files.len() > 1 && !self.are_tracks
    }

    /// Each copy that gives way to another file, with the reason.
    pub(super) fn copies_passed_over(&self, dir: &Path) -> Vec<(String, String)> {
        let reason = match &self.files[..] {
            [] => return Vec::new(),
            [one] if self.copies.iter().any(|copy| copy.file_name() == one.file_name()) => {
                format!("{} is read instead", shown(dir, one))
            }
            [one] => format!("{} is read instead", file_name(one)),
            [first, ..] => format!("{} and others are read instead", file_name(first)),
        };
        self.copies.iter().map(|copy| (shown(dir, copy), reason.clone())).collect()
    }

    pub fn load(&self) -> Result<SessionFiles> {
        let Some(first) = self.files.first() else {
            let choices: Vec<_> = self.choices.iter().map(|files| format!("`{}`", files.join("` with `"))).collect();
            return Err(Error::usage(format!(
                "it is unclear which recording is the session: {}",
                choices.join(", or ")
            ))
            .hinting(
                "add the right one's file or folder to `transcripts` in notarius.toml, after the folders that hold \
                     the sessions; add several to join them in that order. If they are separate sessions, give each its own folder",
            ));
        };
        let holds_all = |folder: &&Path| self.files.iter().all(|path| path.starts_with(folder));
        let folder = first.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
        let files = self.files.iter().map(|path| Ok((shown(folder, path), bytes_of(path)?)));
        let is_plain = file_name(first).contains(&self.id);
        Ok(SessionFiles {
            id: self.id.clone(),
            are_tracks: self.are_tracks,
            files: files.collect::<Result<_>>()?,
            folder: if is_plain { String::new() } else { file_name(folder) + "/" },
        })
    }
}

impl SessionFiles {
    /// The digest of each file, by its name.
    pub fn digests(&self) -> BTreeMap<String, Digest> {
        self.files.iter().map(|(name, bytes)| (name.clone(), Digest::of(bytes))).collect()
    }

    /// As every stage gets it: with its speakers settled, and no word respelt.
    pub fn transcript(&self, speakers: &Speakers) -> Result<Reading, ReadError> {
        let mut reading = self.read()?;
        speakers.apply(&mut reading.units);
        // Wrapping a line, as converting a file may, must not cost a call.
        let wrapped = reading.units.iter_mut().filter(|unit| unit.text.contains("  "));
        wrapped.for_each(|unit| unit.text = one_line(&unit.text));
        Ok(reading)
    }

    pub fn read(&self) -> Result<Reading, ReadError> {
        let sources: Vec<_> = self.files.iter().map(|(name, bytes)| Source { name, bytes }).collect();
        read::session(&self.id, &sources, self.are_tracks).map_err(|error| match error.file == self.id {
            true => error,
            false => ReadError { file: format!("{}{}", self.folder, error.file), ..error },
        })
    }
}

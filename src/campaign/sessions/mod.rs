//! Finding a campaign's transcripts, and loading their bytes.
//!
//! `patterns` says where to look, `tree` lists what lies there, `places` gives each transcript its session by the
//! names of files and folders, and `copies` settles which of a session's files are read.

mod copies;
mod order;
mod patterns;
mod places;
mod tree;

pub use order::{Order, natural_key};
pub use patterns::Patterns;

use super::Campaign;
use crate::{Error, Result};
use places::Places;
use stages::{
    dnd::reference::Speakers,
    names::one_line,
    read::{self, ReadError, Reading, Source},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};
use store::Digest;

/// Where one session's transcript lies: in a file, in per-speaker tracks, or in parts.
#[derive(Clone, Debug)]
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
    are_tracks: bool,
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

#[derive(Debug, Default)]
pub struct Found {
    /// In their [`Order`].
    pub sessions: Vec<Session>,
    /// What is not read, each with the reason. What a user is likeliest to miss comes first.
    pub passed_over: Vec<(String, String)>,
}

impl Campaign {
    pub(crate) fn find_sessions(&self) -> Result<Found> {
        Found::in_campaign(&self.dir, self.settings.transcripts.as_ref())
    }

    /// Every file that may be a transcript. None is read in full, and the settings are taken as they are now.
    pub(crate) fn transcript_files(&self) -> Result<Vec<PathBuf>> {
        let patterns = Self::open(&self.dir)?.settings.transcripts;
        let places = Places::in_campaign(&self.dir, patterns.as_ref())?;
        Ok(places.placed.into_iter().map(|placed| placed.path).collect())
    }
}

impl Found {
    pub fn in_campaign(dir: &Path, patterns: Option<&Patterns>) -> Result<Self> {
        let found = copies::settle(dir, Places::in_campaign(dir, patterns)?);
        if found.sessions.is_empty() {
            let seen = passed_over(&found.passed_over).map(|seen| format!("; {seen}")).unwrap_or_default();
            return Err(Error::usage(format!("there are no transcripts in `{}`{seen}", dir.display())).hinting(
                "name the campaign's folder with `-C`, or say where they lie: `transcripts = [\"PATH\"]` in \
                 notarius.toml, or `notarius init PATH`. A file that is named there is read whatever it looks like",
            ));
        }
        Ok(found)
    }

    /// Takes all that a folder holds for one session, if it holds a transcript.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        Ok(copies::settle(folder.parent().unwrap_or(folder), Places::in_session_folder(folder)?))
    }
}

impl Session {
    pub fn file(path: &Path) -> Self {
        Self { files: vec![path.to_owned()], ..Self::empty(read::stem(&file_name(path))) }
    }

    fn empty(id: &str) -> Self {
        let (order, files, copies, other_ids, choices) = Default::default();
        Self { id: id.to_owned(), order, files, copies, other_ids, choices, are_tracks: false }
    }

    /// In bytes, as far as the files can be seen.
    pub fn size(&self) -> u64 {
        self.files.iter().filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum()
    }

    /// Whether its files are read one after another.
    pub fn is_in_parts(&self) -> bool {
        self.files.len() > 1 && !self.are_tracks
    }

    pub fn load(&self) -> Result<SessionFiles> {
        let Some(first) = self.files.first() else {
            let choices: Vec<_> = self.choices.iter().map(|files| format!("`{}`", files.join("` with `"))).collect();
            return Err(Error::usage(format!(
                "it is unclear which recording is the session: {}",
                choices.join(", or ")
            ))
            .hinting(
                "add the path of the right one to `transcripts` in notarius.toml, after the folders that hold \
                     the sessions; add several to join them. If they are separate sessions, give each its own folder",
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

/// One line for all the files that are not read.
pub fn passed_over(files: &[(String, String)]) -> Option<String> {
    const MOST_NAMED: usize = 4;
    let named: Vec<_> = files.iter().take(MOST_NAMED).map(|(name, why)| format!("{name} ({why})")).collect();
    let more = files.len().checked_sub(MOST_NAMED).filter(|&more| more > 0);
    let more = more.map(|more| format!(" and {more} more, which `notarius init --json` lists"));
    (!files.is_empty()).then(|| format!("passed over {}{}", named.join(", "), more.unwrap_or_default()))
}

/// Enough of an ordinary file to tell its kind.
pub fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    opening(path, 4096)
}

fn opening(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let mut start = Vec::with_capacity(most_bytes as usize);
    File::open(path)?.take(most_bytes).read_to_end(&mut start)?;
    Ok(start)
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| Error::io(path, error))?;
    if !metadata.is_file() {
        return Err(
            Error::failed(format!("{} is not an ordinary file", file_name(path))).hinting("move it out of the folder")
        );
    }
    read::check_size(&file_name(path), metadata.len())?;
    fs::read(path).map_err(|error| Error::io(path, error))
}

/// A path as seen from `dir`, with `/` between its parts on every system.
pub fn shown(dir: &Path, path: &Path) -> String {
    path.strip_prefix(dir).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// What lies in `dir`, by name.
pub fn listing(dir: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|error| Error::io(dir, error))?;
    paths.sort();
    Ok(paths)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

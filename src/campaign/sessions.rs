//! Finding a campaign's transcripts, and loading their bytes.

use super::Campaign;
use crate::{Error, Result, model::is_batch_file};
use stages::read::{self, ReadError, Reading, Source};
use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};
use store::Journal;

/// Where one session's transcript lies: a file, or a folder of per-speaker tracks.
#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub path: PathBuf,
    tracks: Option<Vec<PathBuf>>,
}

/// A session's bytes. They are read once, and those very bytes are hashed and processed.
#[derive(Debug)]
pub struct SessionFiles {
    pub id: String,
    pub are_tracks: bool,
    /// Each file's name and bytes.
    pub files: Vec<(String, Vec<u8>)>,
}

#[derive(Debug, Default)]
pub struct Found {
    /// In natural order.
    pub sessions: Vec<Session>,
    /// The files that are plainly no transcripts, each with what it is.
    pub passed_over: Vec<(String, &'static str)>,
}

/// The campaign's own folders, which are no sessions when the transcripts lie beside them.
const OWN_FOLDERS: [&str; 3] = ["out", "prompts", "labels"];

impl Campaign {
    pub(crate) fn find_sessions(&self) -> Result<Found> {
        Found::in_campaign(&self.dir)
    }
}

impl Found {
    pub fn in_campaign(dir: &Path) -> Result<Self> {
        let folder = Some(dir.join("sessions")).filter(|folder| folder.is_dir());
        let mut found = Self::default();
        for path in listing(folder.as_deref().unwrap_or(dir)).map_err(Error::usage)? {
            if folder.is_some() || !is_own(&path) {
                let session = Session::at(&path, &mut found.passed_over)?;
                found.sessions.extend(session);
            }
        }
        found.sessions.sort_by_cached_key(|session| (natural_key(&session.id), session.id.to_lowercase()));

        // Some systems could not keep their outputs apart if only the case differed.
        if let Some([a, b]) = found.sessions.array_windows().find(|[a, b]| a.id.to_lowercase() == b.id.to_lowercase()) {
            let message = format!(
                "`{}` and `{}` both claim to be the session `{}`",
                file_name(&a.path),
                file_name(&b.path),
                a.id
            );
            return Err(Error::usage(message).hinting("rename one of them, or move it out of the folder"));
        }
        if found.sessions.is_empty() {
            return Err(Error::usage(format!(
                "there are no transcripts in `{}`",
                folder.as_deref().unwrap_or(dir).display()
            ))
            .hinting("put them in `sessions/`, or name the campaign's folder with `-C`"));
        }
        Ok(found)
    }
}

impl Session {
    /// The session at `path`, unless there is plainly no transcript there.
    pub fn at(path: &Path, passed_over: &mut Vec<(String, &'static str)>) -> Result<Option<Self>> {
        let name = file_name(path);
        let mut is_transcript = |path: &Path, shown: String| {
            let why = if path.is_dir() {
                Some("a folder")
            } else {
                read::passed_over(&file_name(path)).or_else(|| traffic(path))
            };
            passed_over.extend(why.map(|why| (shown, why)));
            why.is_none()
        };
        if !path.is_dir() || name.starts_with('.') {
            return Ok(is_transcript(path, name).then(|| Self::file(path)));
        }
        let mut tracks = listing(path)?;
        tracks.retain(|track| is_transcript(track, format!("{name}/{}", file_name(track))));
        Ok((!tracks.is_empty()).then(|| Self { id: name, path: path.to_owned(), tracks: Some(tracks) }))
    }

    pub fn file(path: &Path) -> Self {
        Self { id: read::stem(&file_name(path)).to_owned(), path: path.to_owned(), tracks: None }
    }

    /// In bytes, as far as the files can be seen.
    pub fn size(&self) -> u64 {
        self.paths().iter().filter_map(|path| Some(fs::metadata(path).ok()?.len())).sum()
    }

    fn paths(&self) -> &[PathBuf] {
        self.tracks.as_deref().unwrap_or(std::slice::from_ref(&self.path))
    }

    pub fn load(&self) -> Result<SessionFiles> {
        let files = self.paths().iter().map(|path| {
            let metadata = fs::metadata(path).map_err(|error| Error::io(path, error))?;
            if !metadata.is_file() {
                return Err(Error::failed(format!("{} is not an ordinary file", file_name(path)))
                    .hinting("move it out of the folder"));
            }
            read::check_size(&file_name(path), metadata.len())?;
            Ok((file_name(path), fs::read(path).map_err(|error| Error::io(path, error))?))
        });
        Ok(SessionFiles {
            id: self.id.clone(),
            are_tracks: self.tracks.is_some(),
            files: files.collect::<Result<_>>()?,
        })
    }
}

impl SessionFiles {
    pub fn read(&self) -> Result<Reading, ReadError> {
        let sources: Vec<_> = self.files.iter().map(|(name, bytes)| Source { name, bytes }).collect();
        match sources[..] {
            [source] if !self.are_tracks => read::file(source),
            _ => read::tracks(&self.id, &sources),
        }
    }
}

/// One line for all the files that are no transcripts.
pub fn passed_over(files: &[(String, &str)]) -> Option<String> {
    const MOST_NAMED: usize = 4;
    let named: Vec<_> = files.iter().take(MOST_NAMED).map(|(name, why)| format!("{name} ({why})")).collect();
    let more = files.len().checked_sub(MOST_NAMED).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    (!files.is_empty()).then(|| format!("passed over {}{}", named.join(", "), more.unwrap_or_default()))
}

/// Orders `s2` before `s10`, without regard to case or leading zeros.
pub fn natural_key(id: &str) -> Vec<(usize, String)> {
    let runs = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_utf8_lossy);
    let keys = runs.map(|run| match run.starts_with(|c: char| c.is_ascii_digit()) {
        true => (run.trim_start_matches('0').len(), run.trim_start_matches('0').to_owned()),
        false => (usize::MAX, run.to_lowercase()),
    });
    keys.collect()
}

/// Whether the session `id` lies within the bounds, which are included.
pub fn is_between(id: &str, from: Option<&str>, until: Option<&str>) -> bool {
    let id = natural_key(id);
    from.is_none_or(|from| natural_key(from) <= id) && until.is_none_or(|until| id <= natural_key(until))
}

/// Whether something in the campaign's own folder is its settings, or was made by Notarius.
fn is_own(path: &Path) -> bool {
    let name = file_name(path);
    let holds_marker =
        || listing(path).is_ok_and(|inside| inside.iter().any(|path| file_name(path).starts_with(".notarius")));
    name.starts_with('.')
        || name.ends_with(".toml")
        || (path.is_dir() && (OWN_FOLDERS.contains(&name.as_str()) || holds_marker()))
}

/// What a file is, if it carries requests or replies. Such a file may have any name, and an export may be empty.
fn traffic(path: &Path) -> Option<&'static str> {
    let start = start_of(path).ok()?;
    let is_empty_export = start.is_empty() && path.extension().is_none_or(|ending| ending == "jsonl");
    let kinds = [
        (is_empty_export, "empty"),
        (is_batch_file(&start), "a batch file"),
        (Journal::starts(&start), "stored replies"),
    ];
    kinds.into_iter().find_map(|(applies, kind)| applies.then_some(kind))
}

/// Enough of an ordinary file to tell its kind.
pub fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let mut start = Vec::with_capacity(4096);
    File::open(path)?.take(4096).read_to_end(&mut start)?;
    Ok(start)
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

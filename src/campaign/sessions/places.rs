//! Gives each transcript its session, by the folders that it lies in.

use super::{
    folders::{is_nameless, is_plainly_a_session, is_session},
    notes,
    patterns::{Pattern, Patterns},
    remembered::Remembered,
    transcripts::{Standing, is_loose_transcript, transcripts_of_session},
    tree::{File, Filter, Folder},
};
use crate::{Error, Result};
use rayon::prelude::*;
use stages::read::{
    choose::{self, Choice, Kind},
    names::{self, Part, Title},
};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

const NOTES: &str = "notes, not speech";
const NO_TRANSCRIPT: &str = "it holds no transcript";

pub struct Places {
    pub placed: Vec<Placed>,
    pub passed_over: Vec<PassedOver>,
    pub remembered: Remembered,
    /// Without the `transcripts` setting, each part that lies among other sessions keeps its own id.
    joins_loose_parts: bool,
    /// Each folder that is a session, and its id.
    session_folders: Vec<(PathBuf, String)>,
}

/// A file, and the id of its session.
pub struct Placed {
    pub id: String,
    pub file: File,
}

pub struct PassedOver {
    pub path: PathBuf,
    pub reason: &'static str,
    /// It is named like a session, so the user may expect it to be one.
    pub is_surprising: bool,
}

impl Places {
    pub fn in_campaign(dir: &Path, patterns: Option<&Patterns>, remembered: &Remembered) -> Result<Self> {
        if let Some(patterns) = patterns {
            let patterns = patterns.from(dir).map_err(|error| Error::usage(format!("`transcripts`: {error}")))?;
            return Self::matching(dir, &patterns, remembered);
        }
        let mut places = Self::new(remembered);
        if dir.join("sessions").is_dir() {
            places.add_collection(&everything_in(&dir.join("sessions"), dir)?, Standing::Dedicated, "");
        }
        if places.placed.iter().all(|placed| placed.file.kind_or_foreign() == Kind::Foreign) {
            places = Self::new(remembered);
            places.add_collection(&everything_in(dir, dir)?, Standing::Top, "");
        }
        Ok(places.without_notes())
    }

    pub fn in_session_folder(folder: &Path, remembered: &Remembered) -> Result<Self> {
        let mut places = Self::new(remembered);
        places.add_session(&everything_in(folder, folder)?, "");
        Ok(places.without_notes())
    }

    fn new(remembered: &Remembered) -> Self {
        Self {
            placed: Vec::new(),
            passed_over: Vec::new(),
            remembered: remembered.clone(),
            joins_loose_parts: false,
            session_folders: Vec::new(),
        }
    }

    fn matching(dir: &Path, patterns: &[Pattern<'_>], remembered: &Remembered) -> Result<Self> {
        let (left_out, mut wanted): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.leaves_out);
        // A file that is named keeps the session that a wider pattern gives it.
        wanted.sort_by_key(|pattern| pattern.names_a_file());
        let named: HashSet<_> =
            wanted.iter().filter(|pattern| pattern.names_a_file()).map(|pattern| &*pattern.root).collect();
        let mut places = Self { joins_loose_parts: true, ..Self::new(remembered) };
        for pattern in wanted {
            // Going on without a drive that is unplugged would take its sessions out of `out/`.
            let unmatched = || {
                Error::usage(format!("`{}` under `transcripts` matches no file", pattern.written)).hinting(
                    "correct the path, which starts from the campaign's folder; connect its drive; or remove it",
                )
            };
            if !pattern.root.exists() {
                return Err(unmatched());
            }
            let taken: HashSet<_> = places.placed.iter().map(|placed| placed.file.path.clone()).collect();
            let is_within = |folder: &Path| pattern.root.starts_with(folder) && !pattern.covers(folder);
            let around = places.session_folders.iter().find(|(folder, _)| !pattern.names_a_file() && is_within(folder));
            let around = around.map(|(_, id)| id.clone());
            let is_kept = |path: &Path| named.contains(path) || !left_out.iter().any(|pattern| pattern.covers(path));
            let filter = Filter {
                campaign: dir,
                takes_file: &|path| {
                    pattern.covers(path) && is_kept(path) && (around.is_some() || !taken.contains(path))
                },
                takes_folder: &|path| !pattern.names_a_file() && pattern.reaches_into(path),
                is_named: &|path| named.contains(path),
            };
            let root = if pattern.names_a_file() { pattern.root.parent().unwrap_or(dir) } else { &pattern.root };
            let folder = Folder::list(root, &filter).map_err(Error::usage)?;
            if pattern.written != "."
                && folder.all_files().next().is_none()
                && !taken.iter().any(|path| pattern.covers(path))
            {
                return Err(unmatched());
            }
            let is_session = || {
                is_plainly_a_session(&folder, remembered)
                    || folder.files.iter().any(|file| file.is_named && is_nameless(file))
            };
            match around {
                Some(id) => places.name_recording(&folder, &id),
                None if root == dir => places.add_collection(&folder, Standing::Top, ""),
                None if is_session() => places.add_session(&folder, ""),
                None => places.add_collection(&folder, Standing::Dedicated, &stretch(&folder, "")),
            }
        }
        // Recordings are joined in the order in which they are named.
        places.placed.sort_by_cached_key(|Placed { file, .. }| {
            let covering = patterns.iter().zip(0..).filter(|(pattern, _)| file.is_named && pattern.covers(&file.path));
            covering.max_by_key(|(pattern, _)| &pattern.root).map(|(_, at)| at)
        });
        Ok(places.without_notes())
    }

    /// A folder or glob within a session's folder stands for the files that would be read if it were the whole session.
    fn name_recording(&mut self, folder: &Folder, id: &str) {
        let files = transcripts_of_session(folder);
        if files.is_empty() {
            return self.pass_over(&folder.path.join(""), NO_TRANSCRIPT, true);
        }
        let read = match self.remembered.answer("recording", &files, |read| choose::among(&Vec::from_iter(read))) {
            Choice::Clear { files, .. } => files,
            Choice::Unclear(choices) => choices.concat(),
        };
        for (at, mut file) in files.into_iter().cloned().enumerate() {
            let earlier = self.placed.extract_if(.., |placed| placed.file.path == file.path).next();
            file.is_named = read.contains(&at) || earlier.is_some_and(|earlier| earlier.file.is_named);
            self.placed.push(Placed { id: id.to_owned(), file });
        }
    }

    fn without_notes(mut self) -> Self {
        let files: Vec<_> = self.placed.iter().map(|placed| (&*placed.id, &placed.file)).collect();
        let mut are_notes = notes::among(&files, &self.remembered).into_iter();
        let notes: Vec<_> = self.placed.extract_if(.., |_| are_notes.next() == Some(true)).collect();
        for Placed { id, file } in notes {
            let is_surprising = !Title::of(&id).is_empty() && self.placed.iter().all(|other| other.id != id);
            self.pass_over(&file.path, NOTES, is_surprising);
        }
        self
    }

    /// `prefix` goes before the ids of sessions that may be counted afresh here.
    fn add_collection(&mut self, folder: &Folder, standing: Standing, prefix: &str) {
        let is_listed = standing != Standing::Other;
        let is_taken: Vec<_> =
            folder.files.par_iter().map(|file| is_loose_transcript(file, folder, standing)).collect();
        for (file, is_taken) in folder.files.iter().zip(is_taken) {
            if is_taken {
                let part = Part::of(file.recording()).filter(|part| self.joins_loose_parts && !part.series.is_empty());
                self.place(file, prefix, part.map_or(names::stem(&file.name), |part| part.series));
            } else if is_listed {
                self.pass_over(
                    &file.path,
                    reason(file),
                    file.kind().is_ok() && !Title::of(file.recording()).is_empty(),
                );
            }
        }
        for inner in &folder.folders {
            let before = (self.placed.len(), self.passed_over.len());
            let is_session = is_session(inner, is_listed, &self.remembered);
            if is_session {
                self.add_session(inner, prefix);
            } else {
                let is_dedicated =
                    standing == Standing::Top && ["sessions", "transcripts"].contains(&&*inner.name.to_lowercase());
                self.add_collection(
                    inner,
                    if is_dedicated { Standing::Dedicated } else { Standing::Other },
                    &stretch(inner, prefix),
                );
            }
            let is_surprising = is_session && !Title::of(&inner.name).is_empty();
            if self.placed.len() == before.0
                && inner.all_files().next().is_some()
                && (is_session || self.passed_over.len() == before.1)
            {
                self.passed_over.truncate(before.1);
                self.pass_over(&inner.path.join(""), NO_TRANSCRIPT, is_surprising);
            }
        }
    }

    fn add_session(&mut self, folder: &Folder, prefix: &str) {
        let files = transcripts_of_session(folder);
        files.iter().for_each(|file| self.place(file, prefix, &folder.name));
        if let Some(placed) = self.placed.last().filter(|_| !files.is_empty()) {
            self.session_folders.push((folder.path.clone(), placed.id.clone()));
        }
        for file in folder.files.iter().filter(|file| files.iter().all(|taken| taken.path != file.path)) {
            self.pass_over(&file.path, reason(file), false);
        }
    }

    fn place(&mut self, file: &File, prefix: &str, name: &str) {
        let id =
            if prefix.is_empty() || Title::of(name).is_dated { name.to_owned() } else { format!("{prefix}{name}") };
        self.placed.push(Placed { id, file: file.clone() });
    }

    fn pass_over(&mut self, path: &Path, reason: &'static str, is_surprising: bool) {
        self.passed_over.push(PassedOver { path: path.to_owned(), reason, is_surprising });
    }
}

fn everything_in(folder: &Path, campaign: &Path) -> Result<Folder> {
    let filter = Filter { campaign, takes_file: &|_| true, takes_folder: &|_| true, is_named: &|_| false };
    Folder::list(folder, &filter).map_err(Error::usage)
}

fn stretch(folder: &Folder, prefix: &str) -> String {
    if names::is_stretch(&folder.name) { format!("{prefix}{} ", folder.name) } else { prefix.to_owned() }
}

fn reason(file: &File) -> &'static str {
    match file.kind() {
        Err(reason) => reason,
        Ok(Kind::Foreign) => "no transcript",
        Ok(_) => NOTES,
    }
}

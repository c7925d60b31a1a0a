//! Gives each transcript its session. A folder is one session or holds many, which its name and its files' names tell.
//!
//! The less a place suggests a transcript, the more a file there has to look like one.

use super::{
    Patterns, bytes_of,
    patterns::Pattern,
    tree::{File, Filter, Folder},
};
use crate::{Error, Result};
use rayon::prelude::*;
use stages::read::{
    choose::{Candidate, Kind},
    names::{self, Marks, Part, Title},
};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub struct Places {
    pub placed: Vec<Placed>,
    pub passed_over: Vec<PassedOver>,
    /// Without the `transcripts` setting, each part that lies among other sessions keeps its own id.
    joins_loose_parts: bool,
}

/// A file, and the id of its session.
pub struct Placed {
    pub id: String,
    pub path: PathBuf,
    pub kind: Kind,
    pub is_named: bool,
}

pub struct PassedOver {
    pub path: PathBuf,
    pub reason: &'static str,
    /// It is named like a session, so the user may expect it to be one.
    pub is_surprising: bool,
}

/// What a folder of many sessions is to the campaign.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It is there for transcripts: `sessions/`, or one that the settings name.
    Dedicated,
    /// The campaign's own folder.
    Top,
    Other,
}

impl Places {
    pub fn in_campaign(dir: &Path, patterns: Option<&Patterns>) -> Result<Self> {
        if let Some(patterns) = patterns {
            return Self::matching(
                dir,
                &patterns.from(dir).map_err(|error| Error::usage(format!("`transcripts`: {error}")))?,
            );
        }
        let mut places = Self::default();
        if dir.join("sessions").is_dir() {
            places.add_collection(&everything_in(&dir.join("sessions"), dir)?, Standing::Dedicated, "");
        }
        if places.placed.iter().all(|placed| placed.kind == Kind::Foreign) {
            places = Self::default();
            places.add_collection(&everything_in(dir, dir)?, Standing::Top, "");
        }
        Ok(places)
    }

    pub fn in_session_folder(folder: &Path) -> Result<Self> {
        let mut places = Self::default();
        places.add_session(&everything_in(folder, folder)?, "");
        Ok(places)
    }

    fn matching(dir: &Path, patterns: &[Pattern<'_>]) -> Result<Self> {
        let (left_out, mut wanted): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.leaves_out);
        // A file that is named keeps the session that a wider pattern gives it.
        wanted.sort_by_key(|pattern| pattern.names_a_file());
        let named: HashSet<_> =
            wanted.iter().filter(|pattern| pattern.names_a_file()).map(|pattern| &*pattern.root).collect();
        let mut places = Self { joins_loose_parts: true, ..Self::default() };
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
            let taken: HashSet<_> = places.placed.iter().map(|placed| placed.path.clone()).collect();
            let is_kept = |path: &Path| named.contains(path) || !left_out.iter().any(|pattern| pattern.covers(path));
            let filter = Filter {
                campaign: dir,
                takes_file: &|path| pattern.covers(path) && is_kept(path) && !taken.contains(path),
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
            let is_session =
                || is_plainly_a_session(&folder) || folder.files.iter().any(|file| file.is_named && is_nameless(file));
            match root == dir {
                true => places.add_collection(&folder, Standing::Top, ""),
                false if is_session() => places.add_session(&folder, ""),
                false => places.add_collection(&folder, Standing::Dedicated, &stretch(&folder, "")),
            }
        }
        Ok(places)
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
            let is_session = is_session(inner, is_listed);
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
                self.pass_over(&inner.path.join(""), "it holds no transcript", is_surprising);
            }
        }
    }

    fn add_session(&mut self, folder: &Folder, prefix: &str) {
        let files = transcripts_of_session(folder);
        files.iter().for_each(|file| self.place(file, prefix, &folder.name));
        for file in folder.files.iter().filter(|file| files.iter().all(|taken| taken.path != file.path)) {
            self.pass_over(&file.path, reason(file), false);
        }
    }

    fn place(&mut self, file: &File, prefix: &str, name: &str) {
        let id = if Title::of(name).is_dated { name.to_owned() } else { format!("{prefix}{name}") };
        let kind = file.kind().unwrap_or(Kind::Foreign);
        self.placed.push(Placed { id, path: file.path.clone(), kind, is_named: file.is_named });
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

fn is_nameless(file: &File) -> bool {
    names::is_generic(file.recording()) && Title::of(file.recording()).is_empty()
}

fn reason(file: &File) -> &'static str {
    match file.kind() {
        Err(reason) => reason,
        Ok(Kind::Foreign) => "no transcript",
        Ok(_) => "notes, not speech",
    }
}

/// Whether a file that lies among other sessions is one too.
fn is_loose_transcript(file: &File, folder: &Folder, standing: Standing) -> bool {
    let Ok(kind) = file.kind() else { return false };
    let name = file.recording();
    let is_claimed = || !Title::of(name).is_empty() || names::says_transcript(name);
    // Downloaders and diarizers leave `s04.info.json` beside `s04.vtt`.
    let accompanies = |other: &File| {
        let rest = name.strip_prefix(&Marks::of(other.recording()).base);
        rest.is_some_and(|rest| rest.starts_with(['.', '_', '-', ' ']))
            && other.kind().is_ok_and(|kind| kind >= Kind::Plain)
    };
    let is_notes = names::says_notes(name) || standing == Standing::Other && names::says_notes(&folder.name);
    match (kind, standing) {
        _ if file.is_named => true,
        (_, Standing::Other) if is_notes => kind >= Kind::Dialogue && !names::is_markdown(&file.name) && is_claimed(),
        _ if is_notes => kind >= Kind::Dialogue && !(names::says_only_notes(name) && names::is_markdown(&file.name)),
        (Kind::Timed, _) => true,
        (Kind::Prose, _) | (Kind::Foreign, Standing::Other) => false,
        (Kind::Foreign, _) => {
            (is_claimed() || standing == Standing::Dedicated && !names::is_document(&file.name))
                && !folder.files.iter().any(accompanies)
        }
        (Kind::Dialogue, Standing::Other) if file.name.ends_with(".txt") => true,
        (Kind::Plain, Standing::Top) | (_, Standing::Other) => is_claimed(),
        _ => true,
    }
}

/// Whether a file in a session's folder may hold its speech.
fn is_transcript(file: &File) -> bool {
    let Ok(kind) = file.kind() else { return false };
    let (name, is_markdown) = (file.recording(), names::is_markdown(&file.name));
    // A track that is empty or damaged has to be reported.
    let is_track = names::numbered_track(name).is_some() && !is_markdown && !names::is_document(&file.name);
    match kind {
        _ if file.is_named => true,
        Kind::Dialogue | Kind::Timed if names::says_transcript(name) => true,
        _ if names::says_only_notes(name) => kind == Kind::Timed && !is_markdown && !file.name.ends_with(".txt"),
        _ if names::says_notes(name) && !is_track => kind >= Kind::Dialogue,
        Kind::Prose => false,
        Kind::Foreign => is_track || names::says_transcript(name),
        Kind::Plain => {
            is_track
                || names::is_generic(name)
                || names::says_transcript(name)
                || !is_markdown && !Title::of(name).is_empty()
        }
        Kind::Speech | Kind::Dialogue | Kind::Timed => true,
    }
}

/// Folders within a session's hold much that quotes it, so they count only where it has no sure transcript of its own.
fn transcripts_of_session(folder: &Folder) -> Vec<&File> {
    let mut files: Vec<_> = folder.files.iter().filter(|file| is_transcript(file)).collect();
    let has_its_own = files.iter().any(|file| file.kind().is_ok_and(|kind| kind >= Kind::Dialogue));
    for inner in &folder.folders {
        let is_wanted = Part::of(&inner.name).is_some() || Marks::default().within(&inner.name).standing > 0;
        if is_wanted || !has_its_own {
            let is_meant = is_wanted || names::is_collection(&inner.name) && !names::says_notes(&inner.name);
            let is_sure = |file: &&File| {
                is_meant
                    || names::says_transcript(&file.name)
                    || file.kind() == Ok(Kind::Timed) && !names::is_markdown(&file.name)
            };
            let found = transcripts_of_session(inner);
            let are_tracks = found.iter().any(|file| is_sure(file) && names::numbered_track(&file.name).is_some());
            files.extend(found.into_iter().filter(|file| file.is_named || are_tracks || is_sure(file)));
        } else {
            files.extend(inner.all_files().filter(|file| file.is_named));
        }
    }
    files
}

/// Whether the folder is one session even if it is where the user says that the transcripts lie.
fn is_plainly_a_session(folder: &Folder) -> bool {
    let title = Title::of(&folder.name);
    let is_number =
        title.number.is_some() && !folder.name.contains(char::is_alphabetic) && !names::is_collection(&folder.name);
    let numbers = || titles_within(folder).filter(|(_, title)| title.is_announced).map(|(_, title)| title.number);
    title.is_dated
        || (title.is_announced || is_number) && numbers().collect::<HashSet<_>>().len() < 2
        || holds_tracks(folder)
}

/// `is_listed` says that it lies where sessions are expected.
fn is_session(folder: &Folder, is_listed: bool) -> bool {
    if is_plainly_a_session(folder) {
        return true;
    }
    if names::is_collection(&folder.name) {
        // The one file in `Act 1/transcript.vtt` has no name to give its session.
        let files = transcripts_of_session(folder);
        let is_the_one =
            |file: &&File| file.path.parent() == Some(&folder.path) && file.recording() == files[0].recording();
        return is_listed && files.first().is_some_and(|file| is_nameless(file)) && files.iter().all(is_the_one);
    }
    let is_numbered = Title::of(&folder.name).number.is_some();
    let titles: Vec<_> = titles_within(folder).collect();
    // Numbers at the end of different words are those of user names: `noor_77` and `kit_12`.
    let letters = |name: &str| name.replace(|c: char| !c.is_alphabetic(), "");
    let differs = |(name, title): &(&str, Title)| {
        let (first_name, first) = &titles[0];
        let are_counted =
            title.is_announced || name.starts_with(char::is_numeric) || letters(name) == letters(first_name);
        match title.is_dated && first.is_dated {
            true => !title.is_same_evening(first) && name != first_name && (!is_numbered || titles.len() > 3),
            false => are_counted && title.number.is_some() && first.number.is_some() && title.number != first.number,
        }
    };
    let has_files = folder.files.iter().any(is_transcript);
    let holds_sessions = folder.folders.iter().filter(|inner| !transcripts_of_session(inner).is_empty()).any(|inner| {
        Part::of(&inner.name).is_none()
            && !holds_tracks(inner)
            && (is_plainly_a_session(inner) || !has_files && !names::is_collection(&inner.name))
    });
    let is_sure = || {
        transcripts_of_session(folder)
            .iter()
            .any(|file| file.kind() == Ok(Kind::Timed) || names::says_transcript(&file.name))
    };
    !titles.iter().any(differs)
        && !holds_sessions
        && (is_numbered || !holds_titled_sessions(folder))
        && (is_listed || is_numbered || titles.is_empty() && is_sure())
}

/// The numbers and dates of the transcripts and folders in a folder.
fn titles_within(folder: &Folder) -> impl Iterator<Item = (&str, Title)> {
    let files = transcripts_of_session(folder).into_iter().filter(|file| file.path.parent() == Some(&folder.path));
    let inner =
        folder.folders.iter().map(|inner| (inner, transcripts_of_session(inner))).flat_map(
            |(inner, files)| match files.is_empty() {
                true => Vec::new(),
                false if names::is_collection(&inner.name) => files.iter().map(|file| file.recording()).collect(),
                false => vec![&*inner.name],
            },
        );
    let names = files.map(File::recording).chain(inner);
    names.map(|name| (name, Title::of(name))).filter(|(_, title)| !title.is_empty())
}

/// `1-noor.json` may be Craig's track or the first session, so the file has to show one voice.
fn holds_tracks(folder: &Folder) -> bool {
    let is_numbered = |file: &&File| {
        names::numbered_track(file.recording()).is_some_and(|user| !user.contains(' '))
            && file.kind() == Ok(Kind::Timed)
    };
    folder.name != "sessions"
        && folder.files.iter().find(is_numbered).is_some_and(|file| candidate(file).is_one_voice())
}

/// Whether the files are named like `The Gate` and `The Ferry`, and hold different talk of the whole table.
fn holds_titled_sessions(folder: &Folder) -> bool {
    let is_titled = |file: &&File| {
        is_transcript(file) && !names::is_generic(file.recording()) && Part::of(file.recording()).is_none()
    };
    let mut titled =
        folder.files.iter().filter(is_titled).filter(|file| file.kind().is_ok_and(|kind| kind >= Kind::Speech));
    let base = |file: &File| Marks::of(file.recording()).base;
    let Some(first) = titled.next() else { return false };
    titled.find(|file| base(file) != base(first)).is_some_and(|second| {
        let (first, second) = (candidate(first), candidate(second));
        !first.is_one_voice() && !second.is_one_voice() && !first.shares_talk_with(&second)
    })
}

fn candidate(file: &File) -> Candidate {
    Candidate::new(
        &file.name,
        bytes_of(&file.path).ok().as_deref(),
        file.kind().unwrap_or(Kind::Foreign),
        file.is_named,
    )
}

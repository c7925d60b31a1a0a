//! Finding a campaign's transcripts.
//!
//! `patterns` says where to look, and `tree` lists what lies there. `transcripts` tells which files hold speech and
//! `folders` which folders are sessions, so that `places` can give each transcript its session. `notes` takes out what
//! only looks like a short talk, and `copies` settles which of a session's files are read. `identical` takes out the
//! sessions that are mere copies under unrelated names.

mod copies;
mod disk;
mod folders;
mod identical;
mod notes;
mod order;
mod patterns;
mod places;
mod remembered;
mod session;
mod transcripts;
mod tree;

pub use disk::{listing, shown, start_of};
pub use order::{Order, natural_key};
pub use patterns::Patterns;
pub use remembered::Remembered;
pub use session::{Session, SessionFiles};

use super::Campaign;
use crate::{Error, Result};
use places::Places;
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

#[derive(Debug, Default)]
pub struct Found {
    /// In their [`Order`].
    pub sessions: Vec<Session>,
    /// What is not read, each with the reason. What a user is likeliest to miss comes first.
    pub passed_over: Vec<(String, String)>,
    /// For a run to keep.
    pub remembered: Remembered,
}

impl Campaign {
    pub(crate) fn find_sessions(&self) -> Result<Found> {
        Found::in_campaign(&self.dir, self.settings.transcripts.as_ref(), &Remembered::load(&self.dir))
    }

    /// The session with this id or in this folder, as a run reads it, and what is passed over in that folder.
    pub(crate) fn find_session(&self, name: &Path) -> Option<Found> {
        let mut found = self.find_sessions().ok()?;
        let folder = self.dir.join(name).canonicalize().ok();
        let is_in_folder = |path: &PathBuf| {
            folder.as_ref().zip(path.canonicalize().ok()).is_some_and(|(folder, path)| path.starts_with(folder))
        };
        found.sessions.retain(|session| {
            let has_its_name = folder.as_ref().is_some_and(|folder| session.id.ends_with(&disk::file_name(folder)));
            *name == *session.id || has_its_name && session.files.iter().chain(&session.copies).any(is_in_folder)
        });
        found.passed_over.retain(|(path, _)| is_in_folder(&self.dir.join(path)));
        (found.sessions.len() == 1).then_some(found)
    }

    /// Every file that may be a transcript, with the settings as they are now.
    pub(crate) fn transcript_files(&self) -> Result<Vec<PathBuf>> {
        let (patterns, remembered) = (Self::open(&self.dir)?.settings.transcripts, Remembered::load(&self.dir));
        let places = Places::in_campaign(&self.dir, patterns.as_ref(), &remembered)?;
        Ok(places.placed.into_iter().map(|placed| placed.file.path).collect())
    }
}

impl Found {
    pub fn in_campaign(dir: &Path, patterns: Option<&Patterns>, remembered: &Remembered) -> Result<Self> {
        let found = Self::among(dir, Places::in_campaign(dir, patterns, remembered)?);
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
        let dir = folder.parent().unwrap_or(folder);
        Ok(Self::among(dir, Places::in_session_folder(folder, &Remembered::none(dir))?))
    }

    fn among(dir: &Path, Places { placed, mut passed_over, remembered, .. }: Places) -> Self {
        let sessions = copies::settle(dir, &placed, &remembered);
        let copies = sessions.iter().flat_map(|session| session.copies_passed_over(dir));
        let taken: HashSet<_> = placed.iter().map(|placed| &placed.file.path).collect();
        passed_over.retain(|passed| !taken.contains(&passed.path));
        let others = |is_surprising| {
            let passed = passed_over.iter().filter(move |passed| passed.is_surprising == is_surprising);
            passed.map(|passed| (shown(dir, &passed.path), passed.reason.to_owned()))
        };
        Self { passed_over: others(true).chain(copies).chain(others(false)).collect(), sessions, remembered }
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

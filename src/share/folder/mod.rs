//! The folder that a site or export goes to. It may hold other people's files, which are never
//! overwritten or removed. Every clash is found before any file is replaced.

mod list;
mod update;

pub use update::{Content, FolderUpdate};

use super::{
    chronicle::Chronicle,
    note::was_exported,
    players::{Marks, Secrets, digest_of_nothing},
};
use crate::{
    Error, Result,
    campaign::{CORRECTIONS_FILE, Campaign},
    publish::{OwnedFolder, folders_of},
};
use list::{LIST, List, Written};
use rayon::prelude::*;
use serde::Serialize;
use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};
use store::Staged;

pub struct Folder {
    files: OwnedFolder,
    list: List,
}

#[derive(Debug, Serialize)]
pub struct Changes {
    pub files: usize,
    /// Those that were new or differed.
    pub written: usize,
    /// Ours from before, and no longer wanted.
    pub removed: usize,
}

/// What is to become of one path.
enum Step {
    Write(Staged, Written),
    Keep(Written),
    Remove,
    Forget,
}

impl Folder {
    /// Changes nothing.
    pub fn open(campaign: &Campaign, dir: &Path) -> Result<Self> {
        let resolved = resolve(dir).map_err(|error| Error::usage(Error::io(dir, error)))?;
        if resolved.exists() && !resolved.is_dir() {
            return Err(Error::usage(format!("`{}` is not a folder", dir.display())).hinting("give a folder to `--to`"));
        }
        let own = |path: PathBuf| resolve(&path).unwrap_or(path);
        let closed = [campaign.dir().join("sessions"), campaign.dir().join("prompts"), campaign.store_dir()].map(own);
        if [campaign.dir().to_owned(), campaign.out_dir()].map(own).contains(&resolved)
            || closed.iter().any(|closed| resolved.starts_with(closed))
        {
            return Err(Error::usage(format!("`{}` holds the campaign's own files", dir.display()))
                .hinting("give `--to` a folder of its own, such as `site`"));
        }
        Ok(Self { list: List::read(dir)?, files: OwnedFolder { dir: dir.to_owned() } })
    }

    /// Refuses to show what this folder has kept from players, unless the user says `yes` to it.
    pub fn check_audience(&self, chronicle: &Chronicle, secrets: Option<&Secrets>, yes: bool) -> Result<()> {
        let (dir, sections) = (self.files.dir.display(), || self.list.sections.values());
        let Some(secrets) = secrets else {
            let is_for_players = !self.list.sections.is_empty() && sections().all(|section| section.secrets.is_some());
            let or_yes = if chronicle.has_hidden() { "" } else { "; `--yes` puts your copy there all the same" };
            return match is_for_players && (!yes || chronicle.has_hidden()) {
                true => {
                    Err(Error::usage(format!("`{dir}` was written for players, and your own copy holds everything"))
                        .hinting(format!("add `--players`, or choose another folder{or_yes}")))
                }
                false => Ok(()),
            };
        };
        let marks = self.marks();
        let sessions: BTreeSet<_> = secrets.marked.uncovered(&marks).collect();
        let had_secrets = sections().any(|section| section.secrets.is_some_and(|digest| digest != digest_of_nothing()));
        let place = match sessions.first().map(|&at| &chronicle.sessions[at].id) {
            _ if yes => return Ok(()),
            Some(first) if sessions.len() > 1 => format!(", in {first} and {} more", sessions.len() - 1),
            Some(only) => format!(", in {only}"),
            None if had_secrets && secrets.hides_nothing() => String::new(),
            None => return Ok(()),
        };
        Err(Error::usage(format!("`{dir}` would show players what it has kept hidden until now{place}")).hinting(format!(
            "nothing was changed; check {CORRECTIONS_FILE} with `notarius fix list`, and add `--yes` if they are to see it"
        )))
    }

    /// Of all that its formats have kept from players.
    fn marks(&self) -> Marks {
        self.list.sections.values().filter_map(|section| section.hidden.as_ref()).collect()
    }

    /// The `emptied` notes go last, once their words are safe in others.
    fn carry_out(&self, staged: Vec<(String, Staged)>, [removed, emptied]: [&[String]; 2], list: &List) -> Result<()> {
        if !staged.is_empty() {
            // So that whatever an interruption leaves is known to be ours.
            self.list.joined_with(list).write(&self.files)?;
        }
        removed.iter().try_for_each(|path| self.files.remove(path))?;
        staged.into_par_iter().try_for_each(|(path, staged)| self.files.place(&path, staged))?;
        emptied.iter().try_for_each(|path| self.files.remove(path))?;
        // An interrupted command leaves temporary files, which may be from the game master's copy.
        self.files.remove_leftovers("")?;
        list.write(&self.files)
    }

    /// A link could lead out of the folder.
    fn check_folders<'a>(&self, paths: impl Iterator<Item = &'a String>) -> Result<()> {
        let folders: BTreeSet<_> = paths.flat_map(|path| folders_of(path)).collect();
        let blocked =
            |folder: &&str| fs::symlink_metadata(self.files.dir.join(folder)).is_ok_and(|found| !found.is_dir());
        folders.into_iter().find(blocked).map_or(Ok(()), |path| Err(self.clash(path, "is in the way of a folder")))
    }

    /// Finds what an earlier export left that the list does not know: a note that was renamed or
    /// moved, or the game master's copy in a folder within.
    fn check_strays(&self) -> Result<()> {
        let listed = self.list.sections.values().flat_map(|section| section.files.keys());
        let listed: BTreeSet<_> =
            listed.map(|path| self.files.dir.join(path)).chain([self.files.dir.join(LIST)]).collect();
        let found = walkdir::WalkDir::new(&self.files.dir).sort_by_file_name().into_iter().flatten();
        let stray =
            found.map(walkdir::DirEntry::into_path).filter(|path| !listed.contains(path)).find(|path| {
                match path.parent().filter(|_| path.ends_with(LIST)) {
                    Some(inner) => List::read(inner)
                        .map_or(true, |list| list.sections.values().any(|section| section.secrets.is_none())),
                    None => {
                        path.extension().is_some_and(|end| end == "md")
                            && fs::read_to_string(path).is_ok_and(|text| was_exported(&text))
                    }
                }
            });
        let Some(stray) = stray else { return Ok(()) };
        let shown = stray.parent().filter(|_| stray.ends_with(LIST)).unwrap_or(&stray);
        Err(Error::usage(format!(
            "`{}` comes from another export, and may show players what is hidden",
            shown.display()
        ))
        .hinting(REMEDY))
    }

    fn clash(&self, path: &str, problem: &str) -> Error {
        Error::usage(format!("`{}` {problem}", self.files.dir.join(path).display())).hinting(REMEDY)
    }
}

const REMEDY: &str = "nothing was changed; move it out of the folder, or give `--to` another folder";

/// `path` without links or `..`, though its end may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == std::path::Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

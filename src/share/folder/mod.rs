//! The folder that a site or export goes to. It may hold other people's files, which are never
//! overwritten or removed. Every clash is found before anything is written.

mod list;

use super::{
    Format,
    notes::{Note, Words, was_exported},
    secrets::Secrets,
};
use crate::{Campaign, Error, Result};
use list::{LIST, List, Section, Written};
use rayon::prelude::*;
use serde::Serialize;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs, io,
    path::{Path, PathBuf},
};
use store::Digest;

pub struct Folder {
    dir: PathBuf,
    list: List,
}

/// By paths within the folder, with `/` on every system.
pub type Files = BTreeMap<String, Content>;

pub enum Content {
    /// All ours.
    Whole(Vec<u8>),
    /// Shares its file with what the user writes there.
    Note(Note),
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
    Write(Vec<u8>, Written),
    Keep(Written),
    Remove,
    Forget,
}

/// What was last written to a path, and for whom.
#[derive(Clone, Copy)]
struct Earlier<'a> {
    written: &'a Written,
    secrets: Option<Digest>,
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
        Ok(Self { list: List::read(dir)?, dir: dir.to_owned() })
    }

    pub fn is_for_players(&self) -> bool {
        !self.list.sections.is_empty() && self.list.sections.values().all(|section| section.secrets.is_some())
    }

    /// Makes the folder hold `files`, in place of what `format` last put there. With `secrets`, it
    /// also takes back any other format's files that may show them.
    pub fn write(&self, format: Format, mut files: Files, secrets: Option<&Secrets>) -> Result<Changes> {
        let audience = secrets.map(|secrets| secrets.digest);
        let (replaced, others): (BTreeMap<_, _>, BTreeMap<_, _>) = (self.list.sections.iter())
            .partition(|(other, section)| **other == format || (audience.is_some() && section.secrets != audience));
        let mut earlier = BTreeMap::new();
        for Section { secrets, files } in replaced.values() {
            earlier.extend(files.iter().map(|(path, written)| (path.clone(), Earlier { written, secrets: *secrets })));
        }
        self.check_folders(&files)?;
        if secrets.is_some() {
            self.check_strays()?;
        }

        let count = files.len();
        // Where case does not tell names apart, a renamed file is found under its new name too.
        let by_lower_case: HashMap<_, _> =
            earlier.iter().map(|(path, earlier)| (path.to_lowercase(), *earlier)).collect();
        let paths: BTreeSet<_> = files.keys().chain(earlier.keys()).cloned().collect();
        let wanted: Vec<_> = paths.into_iter().map(|path| (files.remove(&path), path)).collect();
        let steps = wanted.into_par_iter().map(|(content, path)| {
            let step = match content {
                Some(content) if !earlier.contains_key(&path) => {
                    self.add(&path, content, by_lower_case.get(&path.to_lowercase()).copied())
                }
                content => self.revise(&path, content, earlier[&path], secrets),
            };
            step.map(|step| (path, step))
        });
        let steps = all_or_first_error(steps.collect())?;

        let mut list = List::new(others.into_iter().map(|(format, section)| (*format, section.clone())).collect());
        let listed = steps.iter().filter_map(|(path, step)| match step {
            Step::Write(_, written) | Step::Keep(written) => Some((path.clone(), written.clone())),
            Step::Remove | Step::Forget => None,
        });
        list.sections.insert(format, Section { secrets: audience, files: listed.collect() });
        self.carry_out(&steps, &list)?;
        let counted = |is: fn(&Step) -> bool| steps.iter().filter(|(_, step)| is(step)).count();
        let (written, removed) =
            (counted(|step| matches!(step, Step::Write(..))), counted(|step| matches!(step, Step::Remove)));
        Ok(Changes { files: count, written, removed })
    }

    /// A path that is not on the list.
    fn add(&self, path: &str, content: Content, namesake: Option<Earlier>) -> Result<Step> {
        let (bytes, written) = content.finish(&Words::default());
        match self.read(path)? {
            Some(found) if namesake.is_some_and(|earlier| earlier.written.is(&found)) => {
                Ok(Step::Write(bytes, written))
            }
            Some(found) if found == bytes => Ok(Step::Keep(written)),
            Some(_) => Err(self.clash(path, "is in the way, and Notarius did not write it")),
            None => Ok(Step::Write(bytes, written)),
        }
    }

    /// A path that is on the list. With no `content`, it is no longer wanted.
    fn revise(
        &self,
        path: &str,
        content: Option<Content>,
        earlier: Earlier,
        secrets: Option<&Secrets>,
    ) -> Result<Step> {
        let Some(found) = self.read(path)? else {
            return Ok(content.map_or(Step::Forget, |content| content.step(&Words::default(), None)));
        };
        let words = match (&earlier.written.marks, str::from_utf8(&found)) {
            _ if earlier.written.is(&found) => Words::default(),
            (Some(marks), Ok(text)) => Words::in_note(text, marks),
            _ if content.is_none() && secrets.is_none() => return Ok(Step::Keep(earlier.written.clone())),
            _ => return Err(self.clash(path, "was edited after Notarius wrote it")),
        };
        if let Some(secrets) = secrets.filter(|_| !words.is_empty()) {
            // An edited line of ours is half ours, and may come from a record that is now hidden.
            let is_mixed = words.were_among_ours && earlier.secrets != Some(secrets.digest);
            if content.is_none() || is_mixed || secrets.are_in(&words.text()) {
                return Err(self.clash(path, "holds someone's own words, and may show players what is hidden"));
            }
        }
        Ok(match content {
            Some(content) => content.step(&words, Some(&found)),
            None if words.is_empty() => Step::Remove,
            None => Content::Note(Note::orphan()).step(&words, Some(&found)),
        })
    }

    fn carry_out(&self, steps: &[(String, Step)], list: &List) -> Result<()> {
        if steps.iter().any(|(_, step)| matches!(step, Step::Write(..))) {
            // So that whatever an interruption leaves is known to be ours.
            self.list.joined_with(list).write(&self.dir)?;
        }
        for (path, _) in steps.iter().filter(|(_, step)| matches!(step, Step::Remove)) {
            let file = self.dir.join(path);
            match fs::remove_file(&file) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::io(&file, error)),
                // This fails, as it should, on a folder that still holds something.
                _ => folders_of(path).for_each(|folder| _ = fs::remove_dir(self.dir.join(folder))),
            }
        }
        steps.par_iter().try_for_each(|(path, step)| match (step, self.dir.join(path)) {
            (Step::Write(bytes, _), file) => store::replace_file(&file, bytes).map_err(|error| Error::io(&file, error)),
            _ => Ok(()),
        })?;
        // An interrupted write leaves a temporary file, which may be from the game master's copy.
        let folders: BTreeSet<_> = steps.iter().flat_map(|(path, _)| folders_of(path)).chain([""]).collect();
        for folder in folders.into_iter().map(|folder| self.dir.join(folder)) {
            store::remove_leftovers(&folder).map_err(|error| Error::io(&folder, error))?;
        }
        list.write(&self.dir)
    }

    /// A link could lead out of the folder.
    fn check_folders(&self, files: &Files) -> Result<()> {
        let folders: BTreeSet<_> = files.keys().flat_map(|path| folders_of(path)).collect();
        let blocked = |folder: &&str| fs::symlink_metadata(self.dir.join(folder)).is_ok_and(|found| !found.is_dir());
        folders.into_iter().find(blocked).map_or(Ok(()), |path| Err(self.clash(path, "is in the way of a folder")))
    }

    /// Finds what an earlier export left that the list does not know: a note that was renamed or
    /// moved, or the game master's copy in a folder within.
    fn check_strays(&self) -> Result<()> {
        let listed = self.list.sections.values().flat_map(|section| section.files.keys());
        let listed: BTreeSet<_> = listed.map(|path| self.dir.join(path)).chain([self.dir.join(LIST)]).collect();
        let found = walkdir::WalkDir::new(&self.dir).sort_by_file_name().into_iter().flatten();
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

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let file = self.dir.join(path);
        match fs::symlink_metadata(&file) {
            Ok(found) if !found.is_file() => Err(self.clash(path, "is in the way, and is no ordinary file")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            _ => fs::read(&file).map(Some).map_err(|error| Error::io(&file, error)),
        }
    }

    fn clash(&self, path: &str, problem: &str) -> Error {
        Error::usage(format!("`{}` {problem}", self.dir.join(path).display())).hinting(REMEDY)
    }
}

const REMEDY: &str = "nothing was changed; move it out of the folder, or give `--to` another folder";

impl Content {
    fn finish(self, words: &Words) -> (Vec<u8>, Written) {
        match self {
            Self::Whole(bytes) => {
                let written = Written { digests: vec![Digest::of(&bytes)], marks: None };
                (bytes, written)
            }
            Self::Note(note) => {
                let text = note.text(words).into_bytes();
                // With the user's words in it, the file is not ours to replace whole.
                let digests = words.is_empty().then(|| Digest::of(&text)).into_iter().collect();
                (text, Written { digests, marks: Some(note.marks()) })
            }
        }
    }

    fn step(self, words: &Words, found: Option<&[u8]>) -> Step {
        let (bytes, written) = self.finish(words);
        if found == Some(&bytes) { Step::Keep(written) } else { Step::Write(bytes, written) }
    }
}

/// The folders that lead to `path`, the innermost first.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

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

fn all_or_first_error<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    let more = results.iter().filter(|result| result.is_err()).count().saturating_sub(1);
    results.into_iter().collect::<Result<_>>().map_err(|error| match error.is_usage() && more > 0 {
        true => Error::usage(format!("{error} ({more} more files clash too)")).hinting(REMEDY),
        false => error,
    })
}

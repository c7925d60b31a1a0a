//! What a folder is to become. Each file is checked and set aside on disk as soon as it is made, so
//! that few are in memory at once, and none takes its place until all have passed.

use super::{
    Changes, Folder, REMEDY, Step,
    list::{List, Section, Written},
};
use crate::{
    Error, Result,
    publish::digest_of,
    share::{
        Format,
        note::{Note, Words},
        players::Secrets,
    },
};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::{self, Write},
    sync::Mutex,
};
use store::{Digest, lock};

pub struct FolderUpdate<'a> {
    folder: &'a Folder,
    format: Format,
    secrets: Option<&'a Secrets>,
    /// The files that this one replaces.
    earlier: HashMap<&'a str, Earlier<'a>>,
    /// Where case does not tell names apart, a renamed file is found under its new name too.
    by_lower_case: HashMap<String, &'a Written>,
    /// The sections that stay as they are.
    others: BTreeMap<Format, Section>,
    steps: Mutex<BTreeMap<String, Result<Step>>>,
    /// The user's words that a note is to take from others, and those others, which then go.
    inherited: HashMap<String, Words>,
    emptied: Vec<String>,
}

pub enum Content<'a> {
    /// All ours.
    Whole(Vec<u8>),
    /// All ours, and too long to hold.
    Long(&'a dyn Fn(&mut dyn Write) -> io::Result<()>),
    /// Shares its file with what the user writes there.
    Note(Note),
}

/// What was last written to a path, and for whom.
#[derive(Clone, Copy)]
struct Earlier<'a> {
    written: &'a Written,
    secrets: Option<Digest>,
}

impl<'a> FolderUpdate<'a> {
    /// Replaces what `format` last put in the folder. With `secrets`, it also takes back any other
    /// format's files that may show them.
    pub fn new(folder: &'a Folder, format: Format, secrets: Option<&'a Secrets>) -> Result<Self> {
        if secrets.is_some() {
            folder.check_strays()?;
        }
        let (mut earlier, mut others) = (HashMap::new(), BTreeMap::new());
        for (&other, section) in &folder.list.sections {
            if other == format || secrets.is_some_and(|secrets| !section.is_as_secret_as(secrets)) {
                let files = section.files.iter();
                earlier.extend(files.map(|(path, written)| (&**path, Earlier { written, secrets: section.secrets })));
            } else {
                others.insert(other, section.clone());
            }
        }
        let by_lower_case = earlier.iter().map(|(path, earlier)| (path.to_lowercase(), earlier.written)).collect();
        let (steps, inherited, emptied) = Default::default();
        Ok(Self { folder, format, secrets, earlier, by_lower_case, others, steps, inherited, emptied })
    }

    pub fn earlier_paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        Vec::from_iter(self.earlier.keys().copied()).into_iter()
    }

    /// `from` is an earlier note that will not be put again, and `to` a note that will be put.
    pub fn move_words(&mut self, from: String, to: String) -> Result<()> {
        let marks = self.earlier.get(&*from).and_then(|earlier| earlier.written.marks.as_ref());
        let text = self.found(&from)?.and_then(|_| fs::read_to_string(self.folder.files.dir.join(&from)).ok());
        if let Some((text, marks)) = text.zip(marks) {
            let before = self.inherited.remove(&to).unwrap_or_default();
            self.inherited.insert(to, before.and(&Words::in_note(&text, marks)));
            self.earlier.remove(&*from);
            self.emptied.push(from);
        }
        Ok(())
    }

    /// `path` is within the folder, with `/` on every system. [`Self::finish`] tells of any fault.
    pub fn put(&self, path: String, content: Content) {
        let step = match self.earlier.get(&*path) {
            Some(&earlier) => self.revise(&path, Some(content), earlier),
            None => self.add(&path, content),
        };
        lock(&self.steps).insert(path, step);
    }

    pub fn finish(mut self) -> Result<Changes> {
        let mut steps = std::mem::take(&mut *lock(&self.steps));
        self.folder.check_folders(steps.keys())?;
        let files = steps.len();
        let unwanted = self.earlier.par_iter().filter(|(path, _)| !steps.contains_key(**path));
        let unwanted = unwanted.map(|(&path, &earlier)| (path.to_owned(), self.revise(path, None, earlier)));
        steps.extend(unwanted.collect::<Vec<_>>());
        let steps = all_or_first_error(steps)?;

        let hidden = self.secrets.map(|secrets| secrets.marked.after(&self.folder.marks()));
        self.others.values_mut().filter(|_| hidden.is_some()).for_each(|other| other.hidden.clone_from(&hidden));
        let mut section =
            Section { secrets: self.secrets.map(|secrets| secrets.digest), hidden, files: BTreeMap::new() };
        let (mut staged, mut removed) = (Vec::new(), Vec::new());
        for (path, step) in steps {
            match step {
                Step::Write(file, written) => {
                    staged.push((path.clone(), file));
                    section.files.insert(path, written);
                }
                Step::Keep(written) => _ = section.files.insert(path, written),
                Step::Remove => removed.push(path),
                Step::Forget => {}
            }
        }
        self.others.insert(self.format, section);
        let changes = Changes { files, written: staged.len(), removed: removed.len() + self.emptied.len() };
        self.folder.carry_out(staged, [&removed, &self.emptied], &List::new(self.others))?;
        Ok(changes)
    }

    /// A path that is not on the list.
    fn add(&self, path: &str, content: Content) -> Result<Step> {
        let Some(found) = self.found(path)? else { return self.step(path, content, &Words::default(), None) };
        if self.by_lower_case.get(&path.to_lowercase()).is_some_and(|namesake| namesake.digests.contains(&found)) {
            return self.step(path, content, &Words::default(), None);
        }
        match self.step(path, content, &Words::default(), Some(found))? {
            Step::Write(..) => Err(self.folder.clash(path, "is in the way, and Notarius did not write it")),
            step => Ok(step),
        }
    }

    /// A path that is on the list. With no `content`, it is no longer wanted.
    fn revise(&self, path: &str, content: Option<Content>, earlier: Earlier) -> Result<Step> {
        let found = self.found(path)?;
        let words = if found.is_none_or(|found| earlier.written.digests.contains(&found)) {
            Words::default()
        } else if let Some(marks) = &earlier.written.marks
            && let Ok(text) = fs::read_to_string(self.folder.files.dir.join(path))
        {
            Words::in_note(&text, marks)
        } else if content.is_none() && self.secrets.is_none() {
            return Ok(Step::Keep(earlier.written.clone()));
        } else {
            return Err(self.folder.clash(path, "was edited after Notarius wrote it"));
        };
        if let Some(secrets) = self.secrets.filter(|_| !words.is_empty()) {
            // An edited line of ours may come from a record that is now hidden, and so may a note's whole subject.
            let is_newly_secret = earlier.secrets != Some(secrets.digest);
            if (is_newly_secret && (content.is_none() || words.were_among_ours)) || secrets.are_in(&words.text()) {
                return Err(self.folder.clash(path, "holds someone's own words, and may show players what is hidden"));
            }
        }
        match content {
            Some(content) => self.step(path, content, &words, found),
            None if found.is_none() => Ok(Step::Forget),
            None if words.is_empty() => Ok(Step::Remove),
            None => self.step(path, Content::Note(Note::orphan()), &words, found),
        }
    }

    fn step(&self, path: &str, content: Content, words: &Words, found: Option<Digest>) -> Result<Step> {
        let (files, failed) = (&self.folder.files, self.folder.files.failure(path));
        let with_inherited = self.inherited.get(path).map(|inherited| words.clone().and(inherited));
        let words = with_inherited.as_ref().unwrap_or(words);
        let (mut staged, mut bytes, mut marks) = (None, Vec::new(), None);
        match content {
            Content::Whole(whole) => bytes = whole,
            Content::Long(write) => staged = Some(files.stage(path, write)?),
            Content::Note(note) => (bytes, marks) = (note.text(words).into_bytes(), Some(note.marks())),
        }
        if let Some(secrets) = self.secrets {
            let long =
                staged.as_ref().map(|staged| fs::read(staged.path())).transpose().map_err(files.failure(path))?;
            secrets.check(path, long.as_ref().unwrap_or(&bytes))?;
        }
        let digest =
            staged.as_ref().map_or_else(|| Ok(Digest::of(&bytes)), |it| digest_of(it.path())).map_err(failed)?;
        // With the user's words in it, the file is not ours to replace whole.
        let written = Written { digests: words.is_empty().then_some(digest).into_iter().collect(), marks };
        if found == Some(digest) {
            return Ok(Step::Keep(written));
        }
        let staged = staged.map_or_else(|| files.stage(path, |file| file.write_all(&bytes)), Ok)?;
        Ok(Step::Write(staged, written))
    }

    /// The digest of the file that is there now.
    fn found(&self, path: &str) -> Result<Option<Digest>> {
        match fs::symlink_metadata(self.folder.files.dir.join(path)) {
            Ok(found) if !found.is_file() => Err(self.folder.clash(path, "is in the way, and is no ordinary file")),
            _ => self.folder.files.found(path),
        }
    }
}

fn all_or_first_error(steps: BTreeMap<String, Result<Step>>) -> Result<Vec<(String, Step)>> {
    let more = steps.values().filter(|step| step.is_err()).count().saturating_sub(1);
    let steps: Result<_> = steps.into_iter().map(|(path, step)| Ok((path, step?))).collect();
    steps.map_err(|error| match error.is_usage() && more > 0 {
        true => Error::usage(format!("{error} ({more} more files clash too)")).hinting(REMEDY),
        false => error,
    })
}

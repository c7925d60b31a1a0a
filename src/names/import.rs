//! Reading names and spellings from a file, or from the names of a folder's notes.

use crate::{Campaign, Error, Result};
use stages::{
    dnd::spellings::{Spelling, name_of_note, read_list},
    names::Entry,
    read::{self, Source},
};
use std::{collections::BTreeSet, fs, path::Path};

const LARGEST: u64 = 4 << 20;

impl Campaign {
    /// What is at `path`: a table of wrong and right spellings, a list of names, or a folder of notes that are named
    /// after their subjects. A name that comes alone has nothing `heard`. Nothing is saved.
    pub fn read_names(&self, path: &Path) -> Result<Vec<Spelling>> {
        let (shown, unreadable) = (path.display().to_string(), |error| Error::usage(Error::io(path, error)));
        let found = fs::metadata(path).map_err(unreadable)?;
        if found.is_dir() {
            let names = Vec::from_iter(notes(path).into_iter().map(|name| Spelling { name, heard: Vec::new() }));
            let none = Error::usage(format!("`{shown}` holds no notes that are named after a subject"));
            return Some(names)
                .filter(|it| !it.is_empty())
                .ok_or(none.hinting("give a folder of `.md` or `.txt` files"));
        }
        if found.len() > LARGEST {
            return Err(Error::usage(format!("{shown} is larger than {} MB", LARGEST >> 20))
                .hinting("check that it is the right file"));
        }
        let bytes = fs::read(path).map_err(unreadable)?;
        let mut known = self.given_names(&self.corrections()?);
        known.extend(self.settings.characters().entries().iter().flat_map(Entry::spellings).map(str::to_owned));
        Ok(read_list(&shown, &read::text(Source { name: &shown, bytes: &bytes })?, &known)?)
    }
}

fn notes(dir: &Path) -> BTreeSet<String> {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let paths = walkdir::WalkDir::new(dir).into_iter().filter_entry(is_shown).flatten().map(|entry| entry.into_path());
    let notes = paths
        .filter(|path| path.extension().is_some_and(|end| ["md", "txt"].iter().any(|it| end.eq_ignore_ascii_case(it))));
    notes.filter_map(|path| name_of_note(path.file_stem()?.to_str()?)).collect()
}

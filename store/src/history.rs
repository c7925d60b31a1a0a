//! One document per run, in plain files, so that they can be read while a run holds the store.

use crate::{
    error::{At, Result},
    files,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Opaque JSON documents by run number.
#[derive(Clone, Debug)]
pub struct History {
    pub(crate) dir: PathBuf,
}

impl History {
    /// The history of the store in `dir`. Touches nothing.
    pub fn at(dir: impl AsRef<Path>) -> Self {
        Self { dir: dir.as_ref().join("runs") }
    }

    /// In increasing order.
    pub fn numbers(&self) -> Result<Vec<u64>> {
        let number = |entry: &fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok();
        let mut numbers: Vec<u64> = files::entries(&self.dir).at(&self.dir)?.iter().filter_map(number).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub fn read(&self, number: u64) -> Result<Vec<u8>> {
        let path = self.path(number);
        fs::read(&path).at(&path)
    }

    /// Replaces the run's document atomically. Does not sync, so a power cut may leave it unreadable.
    pub fn write(&self, number: u64, document: &[u8]) -> Result<()> {
        let path = self.path(number);
        files::replace_file(&path, document).at(&path)
    }

    /// Gives the number of bytes that this freed.
    pub fn remove(&self, number: u64) -> Result<u64> {
        let path = self.path(number);
        fs::metadata(&path).and_then(|metadata| fs::remove_file(&path).map(|()| metadata.len())).at(&path)
    }

    fn path(&self, number: u64) -> PathBuf {
        self.dir.join(format!("{number}.json"))
    }
}

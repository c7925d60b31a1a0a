//! Moving replies between stores. An export is itself a journal.

use super::{
    Journal,
    frame::Kind,
    log::{Batch, Log},
};
use crate::{
    error::{At, Error, Result},
    files,
};
use serde::Serialize;
use std::{
    fs::{self, File},
    path::Path,
    sync::Arc,
};

/// What [`Journal::import`] did.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Imported {
    /// Replies that were new here.
    pub added: usize,
    /// Replies passed over, because their key has replies here.
    pub known: usize,
    /// Damaged or unfinished stretches of the file, which were passed over.
    pub damaged: usize,
}

impl Journal {
    /// Writes the replies that stand, with their requests, and counts them. Overwrites only a file of
    /// replies whose keys are all here.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<usize> {
        let path = path.as_ref();
        if self.would_destroy(path)? {
            return Err(Error::Occupied { path: path.to_owned() });
        }
        let (file, name) = files::temporary_beside(path).at(path)?.into_parts();
        let file = Arc::new(file);
        let mut copy = Log::scan(file.clone()).at(path)?;
        let mut count = 0;
        for key in self.keys()? {
            count += self.with(|log| Ok(copy.copy(log, key)))?.at(path)?;
        }
        if count == 0 {
            // A frame without entries, so that the file can still be told by its start.
            copy.write(Kind::Replies, &Batch::blank()).at(path)?;
        }
        file.sync_all().at(path)?;
        name.persist(path).map_err(|failed| failed.error).at(path)?;
        files::sync_name(path);
        Ok(count)
    }

    /// Adds the replies of an export, or of another store's journal. A key that has replies here keeps them, whole.
    pub fn import(&self, path: impl AsRef<Path>) -> Result<Imported> {
        let path = path.as_ref();
        let mut source = File::open(path).and_then(|file| Log::scan(Arc::new(file))).at(path)?;
        if source.is_empty() && !source.damaged.is_empty() {
            return Err(Error::NotAJournal { path: path.to_owned() });
        }
        let mut imported = Imported::default();
        self.with(|log| {
            for key in source.keys() {
                if log.has(key) {
                    imported.known += source.entries(key)?.len();
                } else {
                    imported.added += log.copy(&mut source, key)?;
                    self.wrote();
                }
            }
            Ok(())
        })?;
        self.sync()?;
        Ok(Imported { damaged: source.damaged.len() + usize::from(source.is_torn()), ..imported })
    }

    fn would_destroy(&self, path: &Path) -> Result<bool> {
        let Some(metadata) = files::if_present(fs::metadata(path)).at(path)? else { return Ok(false) };
        if !metadata.is_file() || fs::canonicalize(path).at(path)? == fs::canonicalize(&self.path).at(&self.path)? {
            return Ok(true);
        }
        let mut theirs = File::open(path).and_then(|file| Log::scan(Arc::new(file))).at(path)?;
        for key in theirs.keys() {
            if !self.with(|log| Ok(log.has(key)))? && !theirs.entries(key).at(path)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(!theirs.damaged.is_empty())
    }
}

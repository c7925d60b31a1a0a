//! Writing in a folder that may hold other people's files too: `out/`, or the target of an export.
//!
//! The caller keeps the list of what Notarius wrote there, and decides from [`OwnedFolder::found`] what may be
//! replaced or removed. Paths are relative to the folder, with `/` on every system.

use crate::{Error, Result};
use std::{
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
};
use store::{Digest, Staged};

pub struct OwnedFolder {
    pub dir: PathBuf,
}

impl OwnedFolder {
    /// The digest of the file that is there now.
    pub fn found(&self, path: &str) -> Result<Option<Digest>> {
        match digest_of(&self.dir.join(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            digest => digest.map(Some).map_err(self.failure(path)),
        }
    }

    /// Writes the file that is to lie at `path` under a temporary name.
    pub fn stage(&self, path: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged> {
        Staged::new(&self.dir, write).map_err(self.failure(path))
    }

    /// A reader finds either the old bytes or the new ones.
    pub fn place(&self, path: &str, staged: Staged) -> Result<()> {
        staged.place(&self.dir.join(path)).map_err(self.failure(path))
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        store::replace_file(self.dir.join(path), bytes).map_err(self.failure(path))
    }

    /// Also removes the folders that this leaves empty.
    pub fn remove(&self, path: &str) -> Result<()> {
        match fs::remove_file(self.dir.join(path)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(self.failure(path)(error)),
            // This fails, as it should, on a folder that still holds something.
            _ => folders_of(path).for_each(|folder| _ = fs::remove_dir(self.dir.join(folder))),
        }
        Ok(())
    }

    /// Removes the temporary files that an interrupted command left directly in `folder`.
    pub fn remove_leftovers(&self, folder: &str) -> Result<()> {
        store::remove_leftovers(&self.dir.join(folder)).map_err(self.failure(folder))
    }

    pub fn failure(&self, path: &str) -> impl Fn(io::Error) -> Error + use<> {
        let path = self.dir.join(path);
        move |error| Error::io(&path, error)
    }
}

/// A list of files may come from someone else, and must not lead out of its folder.
pub fn stays_inside(path: &str) -> bool {
    !path.contains('\\') && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// The folders that lead to `path`, the innermost first.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

pub fn digest_of(file: &Path) -> io::Result<Digest> {
    Ok(Digest(blake3::Hasher::new().update_reader(fs::File::open(file)?)?.finalize().into()))
}

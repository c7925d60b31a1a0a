//! One process at a time. The system releases the lock of a process that dies, so it is never stale.

use crate::{
    error::{At, Result},
    files,
};
use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

const NAME: &str = "lock";

pub(crate) struct Lock(File);

impl Lock {
    pub fn take(dir: &Path, waiting: impl FnOnce(&str)) -> Result<Self> {
        let path = dir.join(NAME);
        let file = files::open_or_create(&path).at(&path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                waiting(&signer(&file));
                file.lock().at(&path)?;
            }
            Err(TryLockError::Error(error)) => return Err(error).at(&path),
        }
        Self::signed(file).at(&path)
    }

    /// `None` if the lock has never been taken, or cannot be had at once.
    pub fn take_if_free(dir: &Path) -> Option<Self> {
        let file = File::options().read(true).write(true).open(dir.join(NAME)).ok()?;
        file.try_lock().ok()?;
        Self::signed(file).ok()
    }

    pub fn holder(dir: &Path) -> Option<String> {
        let file = File::open(dir.join(NAME)).ok()?;
        match file.try_lock_shared() {
            Err(TryLockError::WouldBlock) => Some(signer(&file)),
            _ => {
                drop(Self(file));
                None
            }
        }
    }

    fn signed(file: File) -> io::Result<Self> {
        // The padding covers a longer number, which is cheaper than truncating the file.
        let signature = format!("{:<10}\n", std::process::id());
        files::write_at(&file, 0, signature.as_bytes())?;
        Ok(Self(file))
    }
}

/// Closing is not enough: a child process that is just starting has a copy of the handle.
impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// The holder may not have signed yet, and Windows lets nobody read a locked file.
fn signer(file: &File) -> String {
    let id = io::read_to_string(file).ok().and_then(|text| text.trim().parse::<u32>().ok());
    id.map_or_else(|| "another process".to_owned(), |id| format!("process {id}"))
}

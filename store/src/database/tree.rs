//! sled, made to report damage as an error. It panics on many a garbled file.

use crate::{
    error::{At, Error, Result},
    files,
};
use sled::IVec;
use std::{
    cell::Cell,
    fs,
    io::{self, ErrorKind},
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    sync::Once,
    thread,
    time::{Duration, Instant},
};

/// How long sled's threads may keep its own lock after the last holder of the store closed it.
const LOCK_WAIT: Duration = Duration::from_secs(10);
/// Opening reads and rewrites the last segment, and a page too large for one gets a file of its own.
const SEGMENT: usize = 256 << 10;
const CACHE: u64 = 16 << 20;
const GARBLED: &str = "its files are garbled";

thread_local! {
    static INSIDE_SLED: Cell<bool> = const { Cell::new(false) };
}

pub struct Tree {
    dir: PathBuf,
    /// `None` only while being dropped.
    db: Option<sled::Db>,
}

impl Tree {
    pub fn open(dir: &Path) -> Result<Self> {
        silence_panics_of_sled();
        remove_unfinished_snapshots(dir).at(dir)?;
        let began = Instant::now();
        let config = || sled::Config::new().path(dir).flush_every_ms(None).cache_capacity(CACHE).segment_size(SEGMENT);
        loop {
            match ahead_of_new_threads(|| guarded(dir, || config().open())) {
                Err(Error::Io { cause, .. })
                    if cause.to_string().starts_with("could not acquire lock") && began.elapsed() < LOCK_WAIT =>
                {
                    thread::sleep(Duration::from_millis(1));
                }
                opened => return Ok(Self { dir: dir.to_owned(), db: Some(opened?) }),
            }
        }
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<IVec>> {
        self.with(|db| db.get(key))
    }

    /// Applies all of the batch or none, and hands it to the system.
    pub fn apply(&self, batch: sled::Batch) -> Result<()> {
        ahead_of_new_threads(|| self.with(|db| db.apply_batch(batch).and_then(|()| db.flush()).map(drop)))
    }

    /// Visits every entry, in the order of the keys.
    pub fn each(&self, mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let mut entries = self.with(|db| Ok(db.iter()))?;
        while let Some((key, value)) = self.with(|_| entries.next().transpose())? {
            visit(&key, &value)?;
        }
        Ok(())
    }

    pub fn garbled(&self) -> Error {
        Error::damaged(&self.dir, GARBLED)
    }

    fn with<T>(&self, call: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Result<T> {
        let db = self.db.as_ref().expect("only `drop` takes the database");
        guarded(&self.dir, || call(db))
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let _ = guarded(&self.dir, || {
            self.db = None;
            Ok(())
        });
    }
}

fn guarded<T>(dir: &Path, call: impl FnOnce() -> sled::Result<T>) -> Result<T> {
    INSIDE_SLED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    INSIDE_SLED.set(false);
    let detail = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(sled::Error::Io(error))) => match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::NotFound => "a part of it is missing",
            _ => return Err(error).at(dir),
        },
        Ok(Err(_)) | Err(_) => GARBLED,
    };
    Err(Error::damaged(dir, detail))
}

/// sled starts its threads when it first reads or writes, and they spin until it has started them all. With few cores
/// they would take this thread's place for milliseconds, which threads under Linux's batch policy do not.
#[cfg(target_os = "linux")]
fn ahead_of_new_threads<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: These calls concern only the calling thread, and the parameter outlives them.
    let set = |policy| unsafe { libc::sched_setscheduler(0, policy, &std::mem::zeroed()) == 0 };
    let is_changed = unsafe { libc::sched_getscheduler(0) } == libc::SCHED_OTHER && set(libc::SCHED_BATCH);
    let outcome = work();
    if is_changed {
        set(libc::SCHED_OTHER);
    }
    outcome
}

#[cfg(not(target_os = "linux"))]
fn ahead_of_new_threads<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// sled would take one that a kill or a full disk cut short for its latest, and give up.
fn remove_unfinished_snapshots(dir: &Path) -> io::Result<()> {
    let paths = files::entries(dir)?.into_iter().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "generating")).try_for_each(fs::remove_file)
}

/// Every other panic goes to the hook that was there before.
fn silence_panics_of_sled() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !INSIDE_SLED.get() {
                earlier(info);
            }
        }));
    });
}

//! The store's folder: who holds it, what lies in it, and how it recovers.

use crate::{
    Digest, History, Journal, Key,
    database::{Address, Database},
    error::{At, Error, Result},
    files,
    journal_link::JournalLink,
    lock::Lock,
    sync::lock,
};
use serde::Serialize;
use std::{
    collections::HashSet,
    fs, io, mem,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, RwLock,
        atomic::{AtomicBool, Ordering},
    },
};

const FORMAT: u64 = 1;
const DB: &str = "db";
const DB_DAMAGED: &str = "db.damaged";
const DB_NEW: &str = "db.new";
const DB_OLD: &str = "db.old";

/// Blobs by digest, results by key and pointers by name, with the journal of replies beside them.
pub struct Store {
    dir: PathBuf,
    /// `None` after it was closed to be swapped for another, and that failed.
    database: RwLock<Option<Database>>,
    journal: Arc<Journal>,
    link: Mutex<JournalLink>,
    notices: Mutex<Vec<String>>,
    /// Since opening, or since the last `verify`.
    was_reset: AtomicBool,
    /// Last, so that it is released last.
    _lock: Lock,
}

/// What [`Store::gc`] did. The sizes are those of the whole folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reclaimed {
    pub results_dropped: usize,
    pub blobs_dropped: usize,
    pub bytes_before: u64,
    pub bytes_after: u64,
}

/// What [`Store::verify`] found. The counts are of what is sound and remains.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Verified {
    pub results: usize,
    pub blobs: usize,
    pub replies: usize,
    /// The database was damaged, and was started afresh.
    pub database_reset: bool,
    /// The journal is not the one that the stored results rest on.
    pub journal_lost: bool,
    /// Damaged stretches that were cut out of the journal.
    pub journal_damage: usize,
    /// Where the damaged journal was kept.
    pub journal_original: Option<PathBuf>,
}

impl Store {
    /// Opens or creates the store in `dir`. If another process holds it, tells `waiting` which, and waits.
    pub fn open(dir: &Path, waiting: impl FnOnce(&str)) -> Result<Self> {
        // Before the lock, to leave a newer store untouched, and after it, as the last holder may have upgraded it.
        has_format(dir)?;
        fs::create_dir_all(dir).at(dir)?;
        let store = Self::holding(dir, Lock::take(dir, waiting)?)?;
        match store.reopen(|_| Ok(())) {
            Err(Error::Damaged { .. }) => store.reset()?,
            opened => opened?,
        }
        if store.has_lost_journal() {
            lock(&store.notices).push(format!(
                "the reply journal `{}` is not the one that earlier runs used: it was deleted, damaged or swapped; \
                 `notarius store import FILE` brings back the replies of a copy",
                dir.join("journal").display()
            ));
        }
        Ok(store)
    }

    /// The store in `dir` if there is one, nobody holds it and nothing is wrong with it. In any other case it is for
    /// [`Self::open`] to wait, repair or report.
    pub fn open_if_ready(dir: &Path) -> Option<Self> {
        let held = has_format(dir).ok()?.then(|| Lock::take_if_free(dir))??;
        let store = Self::holding(dir, held).ok()?;
        store.reopen(|_| Ok(())).ok()?;
        (!store.has_lost_journal()).then_some(store)
    }

    /// Its database is not open yet.
    fn holding(dir: &Path, held: Lock) -> Result<Self> {
        if !has_format(dir)? {
            files::replace_file(dir.join("format"), format!("{FORMAT}\n")).at(dir)?;
        }
        if !dir.join(".gitignore").exists() {
            files::replace_file(dir.join(".gitignore"), "*\n").at(dir)?;
        }
        Ok(Self {
            dir: dir.to_owned(),
            database: RwLock::new(None),
            journal: Arc::new(Journal::open(dir.join("journal"))?),
            link: Mutex::default(),
            notices: Mutex::default(),
            was_reset: AtomicBool::new(false),
            _lock: held,
        })
    }

    /// Who holds the store in `dir` now. Does not wait.
    pub fn holder(dir: &Path) -> Option<String> {
        Lock::holder(dir)
    }

    /// What the user should hear of damage and repairs since the last call.
    pub fn take_notices(&self) -> Vec<String> {
        let mut notices = mem::take(&mut *lock(&self.notices));
        notices.extend(self.journal.take_notices());
        notices
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn journal(&self) -> &Arc<Journal> {
        &self.journal
    }

    /// Whether the journal was deleted, cut short or swapped since the last result was stored.
    pub fn has_lost_journal(&self) -> bool {
        self.link().is_broken
    }

    /// Changes whenever a stored reply may have been replaced or lost, and so belongs in the key of what rests on one.
    pub fn replies_version(&self) -> Result<u64> {
        let epoch = self.link().epoch;
        Ok(u64::from(epoch) << 32 | self.journal.generation()?)
    }

    /// A blob that is missing, or does not match its digest, is [`Error::Damaged`].
    pub fn blob(&self, digest: Digest) -> Result<Vec<u8>> {
        let found = self.with(|database| database.get(Address::Blob(digest)))?;
        found.ok_or_else(|| self.damaged(format!("blob {digest:.12} is missing")))
    }

    pub fn has_blob(&self, digest: Digest) -> Result<bool> {
        self.with(|database| database.contains(Address::Blob(digest)))
    }

    /// `digest` must be that of `bytes`.
    pub fn put_blob(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        if self.has_blob(digest)? { Ok(()) } else { self.put(Address::Blob(digest), bytes) }
    }

    pub fn result(&self, key: Key) -> Result<Option<Vec<u8>>> {
        self.with(|database| database.get(Address::Result(key)))
    }

    /// A crash loses only the latest puts, so put the blobs that a result names before the result.
    pub fn put_result(&self, key: Key, value: &[u8]) -> Result<()> {
        self.with(|database| match &mut *self.link() {
            link if link.is_broken => link.mend(database),
            _ => Ok(()),
        })?;
        self.put(Address::Result(key), value)
    }

    pub fn pointer(&self, name: &str) -> Result<Option<Digest>> {
        let found = self.with(|database| database.get(Address::Pointer(Digest::of(name.as_bytes()))))?;
        found.map(|bytes| bytes.try_into().map(Digest).map_err(|_| self.damaged("a pointer is garbled"))).transpose()
    }

    pub fn set_pointer(&self, name: &str, target: Digest) -> Result<()> {
        if self.pointer(name)? == Some(target) {
            return Ok(());
        }
        self.put(Address::Pointer(Digest::of(name.as_bytes())), &target.0)
    }

    /// Sets the database aside and goes on with an empty one. Call it after [`Error::Damaged`].
    pub fn reset(&self) -> Result<()> {
        let aside = self.dir.join(DB_DAMAGED);
        self.reopen(|db| {
            files::remove_folder(&aside)?;
            files::if_present(fs::rename(db, &aside)).map(drop)
        })?;
        self.was_reset.store(true, Ordering::Relaxed);
        lock(&self.notices).push(format!(
            "the database was damaged and was set aside as `{}`; it is rebuilt from the stored replies",
            aside.display()
        ));
        Ok(())
    }

    /// Keeps only these results and blobs, and every pointer and reply. Nothing may be put meanwhile.
    pub fn gc(&self, live_results: &HashSet<Key>, live_blobs: &HashSet<Digest>) -> Result<Reclaimed> {
        let size = || files::folder_size(&self.dir).at(&self.dir);
        self.commit()?;
        let mut reclaimed = Reclaimed { bytes_before: size()?, ..Reclaimed::default() };
        // First, since a full disk is a likely reason to be here.
        self.remove_debris().at(&self.dir)?;
        let is_live = |address| {
            let (live, dropped) = match address {
                Address::Blob(digest) => (live_blobs.contains(&digest), &mut reclaimed.blobs_dropped),
                Address::Result(key) => (live_results.contains(&key), &mut reclaimed.results_dropped),
                Address::Pointer(_) => return true,
            };
            *dropped += usize::from(!live);
            live
        };
        let new = self.dir.join(DB_NEW);
        let swapped = Database::open(&new).and_then(|copy| {
            self.with(|database| database.each(is_live, |address, value| copy.put(address, value)))?;
            copy.commit()?;
            drop(copy);
            self.reopen(|db| fs::rename(db, self.dir.join(DB_OLD)).and_then(|()| fs::rename(&new, db)))
        });
        swapped.and(self.remove_debris().at(&self.dir))?;
        Ok(Reclaimed { bytes_after: size()?, ..reclaimed })
    }

    /// Checks every value and journal entry, and repairs what is damaged.
    pub fn verify(&self) -> Result<Verified> {
        let mut verified = Verified::default();
        let count = |address, _: &[u8]| {
            verified.blobs += usize::from(matches!(address, Address::Blob(_)));
            verified.results += usize::from(matches!(address, Address::Result(_)));
            Ok(())
        };
        match self.with(|database| database.each(|_| true, count)) {
            Err(Error::Damaged { .. }) => {
                self.reset()?;
                verified = Verified::default();
            }
            checked => checked?,
        }
        // Opening may have found the damage first.
        verified.database_reset = self.was_reset.swap(false, Ordering::Relaxed);
        self.journal.verify(&mut verified)?;
        if verified.journal_damage > 0 {
            // Results may rest on what was cut out.
            self.with(|database| {
                let mut link = self.link();
                *link = link.broken();
                link.mend(database)
            })?;
        }
        verified.journal_lost = self.has_lost_journal();
        Ok(verified)
    }

    /// Writes everything out and releases the lock. Dropping the store does the same, but cannot report a failure.
    pub fn close(self) -> Result<()> {
        let synced = self.journal.sync();
        match self.commit() {
            Err(Error::Damaged { .. }) => synced.and(self.reset()),
            committed => synced.and(committed),
        }
    }

    fn put(&self, address: Address, value: &[u8]) -> Result<()> {
        let is_due = self.with(|database| database.put(address, value).map(|()| database.is_commit_due()))?;
        if is_due { self.commit() } else { Ok(()) }
    }

    /// Makes all that was put so far survive this process.
    pub fn commit(&self) -> Result<()> {
        self.with(|database| self.link().extend(database, &self.journal).and_then(|()| database.commit()))
    }

    fn link(&self) -> MutexGuard<'_, JournalLink> {
        lock(&self.link)
    }

    fn with<T>(&self, call: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        let database = self.database.read().unwrap_or_else(PoisonError::into_inner);
        call(database.as_ref().ok_or_else(|| io::Error::other("it could not be reopened")).at(&self.dir)?)
    }

    /// Closes the database, lets `swap` change what lies at its path, and opens that.
    fn reopen(&self, swap: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let db = self.dir.join(DB);
        let mut database = self.database.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(open) = database.take() {
            open.abandon();
        }
        if !db.exists() {
            // `gc` may have been killed between its two renames.
            files::if_present(fs::rename(self.dir.join(DB_OLD), &db)).at(&db)?;
        }
        swap(&db).at(&db)?;
        *self.link() = JournalLink::check(database.insert(Database::open(&db)?), &self.journal)?;
        Ok(())
    }

    fn remove_debris(&self) -> io::Result<()> {
        [DB_DAMAGED, DB_NEW, DB_OLD].iter().try_for_each(|name| files::remove_folder(&self.dir.join(name)))?;
        files::remove_leftovers(&self.dir)?;
        files::remove_leftovers(&History::at(&self.dir).dir)
    }

    fn damaged(&self, detail: impl Into<String>) -> Error {
        Error::damaged(&self.dir.join(DB), detail)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.commit();
    }
}

/// Whether the store has recorded its format yet. An error if that is one which this build must not touch.
fn has_format(dir: &Path) -> Result<bool> {
    let path = dir.join("format");
    let bytes = files::if_present(fs::read(&path)).at(&path)?.unwrap_or_default();
    // A power cut can leave a new file empty, or full of zeros.
    if bytes.iter().all(|&byte| byte == 0) {
        return Ok(false);
    }
    match String::from_utf8_lossy(&bytes).trim().parse() {
        Ok(FORMAT) => Ok(true),
        Ok(found) if found > FORMAT => Err(Error::NewerFormat { path: dir.to_owned(), found }),
        _ => Err(Error::UnknownFormat { path }),
    }
}

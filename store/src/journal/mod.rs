//! The append-only file of paid replies. It stands alone: nothing else in the store is needed to read it.

mod frame;
mod log;
mod repair;
mod transfer;

pub use transfer::Imported;

use crate::{
    Asked, Digest, Hashed, Key, Reply,
    error::{At, Result},
    files::{self, Span},
    sync::lock,
};
use frame::Kind;
use log::{Batch, Log};
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io, mem,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering},
    },
};

/// How many bytes at its end tell one journal from another. That is dozens of replies, and is read in 0.1 ms.
const COMPARED: u64 = 128 << 10;

/// Replies by key and attempt, each with the request that it answered. Only one may be open on a file at a time.
pub struct Journal {
    path: PathBuf,
    state: Mutex<State>,
    /// Counts the writes since opening.
    written: AtomicU64,
    /// How many of those are on disk. Held during an fsync, which appending and reading do not wait for.
    synced: Mutex<u64>,
}

/// A journal's length at some time, and the digest of how it ended. A journal only grows, so it keeps those bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    length: u64,
    ending: Digest,
}

/// That of an empty journal, which every journal reaches.
impl Default for Mark {
    fn default() -> Self {
        Self { length: 0, ending: Digest::of(&[]) }
    }
}

struct State {
    file: Arc<File>,
    /// Built on first use.
    log: Option<Log>,
    notices: Vec<String>,
}

impl Journal {
    /// Opens or creates the file, and reads none of it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let file = Arc::new(files::open_or_create(&path).at(&path)?);
        let state = Mutex::new(State { file, log: None, notices: Vec::new() });
        Ok(Self { path, state, written: AtomicU64::new(0), synced: Mutex::new(0) })
    }

    /// Whether a file that starts with these bytes is a journal.
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(&frame::MAGIC)
    }

    /// By attempt. Damage can leave a gap, so the next attempt is one more than the last, not the count.
    pub fn replies(&self, key: Key) -> Result<Vec<Reply>> {
        Ok(self.with(|log| log.entries(key))?.into_iter().map(|entry| entry.reply).collect())
    }

    /// `None` if there is no such reply, or its request was not known or was lost to damage.
    pub fn asked(&self, key: Key, attempt: u32) -> Result<Option<Asked>> {
        self.with(|log| {
            let entry = log.entries(key)?.into_iter().find(|entry| entry.reply.attempt == attempt);
            let asked = entry.map_or(Ok(None), |entry| log.asked(entry))?;
            Ok(asked.filter(|asked| *asked != Asked::default()))
        })
    }

    /// The last reply to a request with these [settings](Asked::settings).
    pub fn latest(&self, settings: &str) -> Result<Option<Reply>> {
        self.with(|log| log.latest(Digest::of(settings.as_bytes())))
    }

    /// Holds space on the journal's disk until the file is dropped, or the process ends.
    pub fn reserve(&self, bytes: u64) -> Result<File> {
        let file = tempfile::tempfile_in(files::parent(&self.path)).at(&self.path)?;
        fs4::FileExt::allocate(&file, bytes).at(&self.path)?;
        Ok(file)
    }

    /// Every key that has replies, sorted.
    pub fn keys(&self) -> Result<Vec<Key>> {
        self.with(|log| Ok(log.keys()))
    }

    /// Hands the reply to the system, so that it survives this process; [`sync`](Self::sync) makes it survive a power
    /// cut. Does nothing if the key has a reply for this attempt already.
    pub fn append(&self, key: Key, asked: &Asked, reply: &Reply) -> Result<()> {
        self.append_call(asked, &[(key, reply.clone())])
    }

    /// As [`append`](Self::append), for the replies that one call gave to several keys. All are stored or none.
    pub fn append_call(&self, asked: &Asked, replies: &[(Key, Reply)]) -> Result<()> {
        self.with(|log| {
            let mut new = Vec::new();
            for keyed @ (key, reply) in replies {
                new.extend(
                    log.entries(*key)?.iter().all(|entry| entry.reply.attempt != reply.attempt).then_some(keyed),
                );
            }
            let batch = Batch::of_call(asked, &new);
            if batch.frames.is_empty() { Ok(()) } else { log.write(Kind::Replies, &batch).map(|()| self.wrote()) }
        })
    }

    /// Makes these the key's replies, all or none. The earlier ones stay in the file.
    pub fn replace(&self, key: Key, calls: &[(Asked, Reply)]) -> Result<()> {
        let mut batch = Batch::default();
        let entries = calls.iter().map(|(asked, reply)| batch.entry(asked, reply)).collect();
        batch.frames.push((key, entries));
        self.with(|log| log.write(Kind::Replacement, &batch).map(|()| self.wrote()))
    }

    /// Stores texts ahead of the replies that will need them.
    pub fn keep_texts(&self, texts: impl IntoIterator<Item = Hashed>) -> Result<()> {
        let texts = texts.into_iter().map(|Hashed { digest, text }| (digest, text)).collect();
        self.with(|log| log.write(Kind::Replies, &Batch { frames: Vec::new(), texts }).map(|()| self.wrote()))
    }

    pub fn text(&self, digest: Digest) -> Result<Option<Hashed>> {
        Ok(self.with(|log| log.text(digest))?.map(|text| Hashed { digest, text }))
    }

    /// The number of replacements so far. Reads only the end of the file, unless that is torn.
    pub fn generation(&self) -> Result<u64> {
        let stated = match &*self.state() {
            State { log: Some(log), .. } => Some(log.generation()),
            State { file, .. } => frame::last_generation(file).at(&self.path)?,
        };
        stated.map_or_else(|| self.with(|log| Ok(log.generation())), Ok).map(u64::from)
    }

    /// Returns once everything appended before the call is on disk. Callers that overlap share an fsync.
    pub fn sync(&self) -> Result<()> {
        let needed = self.written.load(Ordering::Acquire);
        let mut synced = lock(&self.synced);
        if *synced < needed {
            let covered = self.written.load(Ordering::Acquire);
            let file = self.state().file.clone();
            file.sync_data().at(&self.path)?;
            if *synced == 0 {
                files::sync_name(&self.path);
            }
            *synced = covered;
        }
        Ok(())
    }

    /// What the user should hear of damage that was met since the last call.
    pub fn take_notices(&self) -> Vec<String> {
        let mut state = self.state();
        let mut notices = mem::take(&mut state.notices);
        let mut damaged = state.log.as_mut().map(|log| mem::take(&mut log.damaged)).unwrap_or_default();
        damaged.sort_unstable();
        damaged.dedup();
        if let Some(first) = damaged.first() {
            let more = if damaged.len() > 1 { format!(" and {} more", damaged.len() - 1) } else { String::new() };
            notices.push(format!(
                "the reply journal `{}` has a damaged entry at byte {first}{more}; the others are kept, and a lost \
                 reply is asked for again when needed; `notarius store verify` repairs the file",
                self.path.display()
            ));
        }
        notices
    }

    /// Whether the file holds nothing at all. Reads none of it.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.state().file.metadata().at(&self.path)?.len() == 0)
    }

    /// How far the journal reaches on disk. `None` if no reply has been read or written since opening.
    pub fn mark(&self) -> Result<Option<Mark>> {
        let Some(length) = self.state().log.as_ref().map(Log::end).transpose().at(&self.path)? else { return Ok(None) };
        // A mark must not name bytes that a power cut could take away.
        self.sync()?;
        self.mark_at(length).map(Some)
    }

    /// False if the journal that had this mark was since deleted, cut short or swapped for another.
    pub fn reaches(&self, mark: Mark) -> Result<bool> {
        Ok(self.mark_at(mark.length)? == mark)
    }

    fn mark_at(&self, length: u64) -> Result<Mark> {
        let (compared, mut bytes) = (length.min(COMPARED), Vec::new());
        let span = Span { offset: length - compared, length: compared as usize };
        files::read_at(&self.state().file, span, &mut bytes).at(&self.path)?;
        Ok(Mark { length, ending: Digest::of(&bytes) })
    }

    fn with<T>(&self, call: impl FnOnce(&mut Log) -> io::Result<T>) -> Result<T> {
        let State { file, log, notices } = &mut *self.state();
        let log = match log {
            Some(log) => log,
            None => {
                let scanned = Log::scan(file.clone()).at(&self.path)?;
                if scanned.is_torn() {
                    let path = self.path.display();
                    notices.push(format!("the reply journal `{path}` ends in an unfinished entry, which is left out"));
                }
                log.insert(scanned)
            }
        };
        call(log).at(&self.path)
    }

    fn wrote(&self) {
        self.written.fetch_add(1, Ordering::Release);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

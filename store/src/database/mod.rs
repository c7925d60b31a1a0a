//! Checked values by address. Everything here can be computed again.
//!
//! The values lie end to end in one file, and sled holds the index of them. sled rewrites a whole page every few
//! inserts and opens in time with its number of pages, so it gets few keys and small values, in batches.

mod index;
mod tree;
mod values;

pub(crate) use index::Address;

use crate::{
    Digest, compression,
    error::{Error, Result},
    files::Span,
    sync::lock,
};
use foldhash::HashMap;
use index::Index;
use std::{
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
    time::{Duration, Instant},
};
use values::Values;

/// About this much computing is what a killed process loses.
const COMMIT_EVERY: Duration = Duration::from_secs(5);

pub(crate) struct Database {
    dir: PathBuf,
    index: Index,
    state: Mutex<State>,
}

struct State {
    values: Values,
    /// What was put since the last commit, and is not in the index yet.
    pending: HashMap<Address, Span>,
    committed: Instant,
}

impl Database {
    pub fn open(dir: &Path) -> Result<Self> {
        let index = Index::open(dir)?;
        let end = index.end()?;
        let values = Values::open(dir.join("values"), end)?;
        if !values.agrees_with(end)? {
            return Err(Error::damaged(dir, "it was cut short"));
        }
        let state = Mutex::new(State { values, pending: HashMap::default(), committed: Instant::now() });
        Ok(Self { dir: dir.to_owned(), index, state })
    }

    pub fn contains(&self, address: Address) -> Result<bool> {
        Ok(self.find(address)?.is_some())
    }

    pub fn get(&self, address: Address) -> Result<Option<Vec<u8>>> {
        self.find(address)?.map(|span| self.read(address, span)).transpose()
    }

    pub fn put(&self, address: Address, value: &[u8]) -> Result<()> {
        let mut stored = compression::compress(value);
        stored.extend(checksum(address, &stored));
        let mut state = self.state();
        let span = state.values.append(&stored)?;
        state.pending.insert(address, span);
        Ok(())
    }

    pub fn is_commit_due(&self) -> bool {
        self.state().committed.elapsed() > COMMIT_EVERY
    }

    /// Visits the checked values at the addresses that `wanted` picks, in the order in which they were put.
    pub fn each(
        &self,
        mut wanted: impl FnMut(Address) -> bool,
        mut visit: impl FnMut(Address, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.commit()?;
        let mut entries = self.index.entries()?;
        entries.retain(|&(address, _)| wanted(address));
        entries.sort_unstable_by_key(|(_, span)| span.offset);
        entries.into_iter().try_for_each(|(address, span)| visit(address, &self.read(address, span)?))
    }

    /// Makes all that was put so far survive this process, or none of it.
    pub fn commit(&self) -> Result<()> {
        let mut state = self.state();
        if !state.pending.is_empty() {
            let end = state.values.flush()?;
            self.index.commit(state.pending.iter().map(|(&address, &span)| (address, span)).collect(), end)?;
            state.pending.clear();
            state.values.mark_committed()?;
        }
        state.committed = Instant::now();
        Ok(())
    }

    /// Closes it without writing to it again.
    pub fn abandon(self) {
        self.state().pending.clear();
    }

    fn find(&self, address: Address) -> Result<Option<Span>> {
        let pending = self.state().pending.get(&address).copied();
        pending.map_or_else(|| self.index.find(address), |span| Ok(Some(span)))
    }

    fn read(&self, address: Address, span: Span) -> Result<Vec<u8>> {
        let stored = self.state().values.read(span)?;
        stored
            .split_last_chunk()
            .filter(|(body, sum)| **sum == checksum(address, body))
            .and_then(|(body, _)| compression::decompress(body))
            .filter(|value| !matches!(address, Address::Blob(digest) if digest != Digest::of(value)))
            .ok_or_else(|| Error::damaged(&self.dir, "a value fails its checksum"))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.commit();
    }
}

/// Covers the address, so that a sound value under the wrong key is damage too.
fn checksum(address: Address, body: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&address.to_bytes());
    crc.update(body);
    crc.finalize().to_le_bytes()
}

//! Checked values by address. Everything here can be computed again.

use crate::{Digest, Key, compression, error::Result, tree::Tree};
use std::path::Path;

pub(crate) struct Database {
    tree: Tree,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Address {
    Blob(Digest),
    /// The digest of the pointer's name.
    Pointer(Digest),
    Result(Key),
}

impl Database {
    pub fn open(dir: &Path) -> Result<Self> {
        Ok(Self { tree: Tree::open(dir)? })
    }

    pub fn contains(&self, address: Address) -> Result<bool> {
        Ok(self.tree.get(&address.to_bytes())?.is_some())
    }

    pub fn get(&self, address: Address) -> Result<Option<Vec<u8>>> {
        self.tree.get(&address.to_bytes())?.map(|stored| self.decode(address, &stored)).transpose()
    }

    pub fn put(&self, address: Address, value: &[u8]) -> Result<()> {
        let mut stored = compression::compress(value);
        stored.extend(checksum(address, &stored));
        self.tree.insert(&address.to_bytes(), &stored)
    }

    /// Visits the checked values at the addresses that `wanted` picks.
    pub fn each(
        &self,
        mut wanted: impl FnMut(Address) -> bool,
        mut visit: impl FnMut(Address, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.tree.each(|key, stored| {
            let address = Address::from_bytes(key).ok_or_else(|| self.tree.damaged("a key is garbled"))?;
            if wanted(address) { visit(address, &self.decode(address, stored)?) } else { Ok(()) }
        })
    }

    pub fn flush(&self) -> Result<()> {
        self.tree.flush()
    }

    pub fn close(self) -> Result<()> {
        self.tree.flush()
    }

    fn decode(&self, address: Address, stored: &[u8]) -> Result<Vec<u8>> {
        stored
            .split_last_chunk()
            .filter(|(body, sum)| **sum == checksum(address, body))
            .and_then(|(body, _)| compression::decompress(body))
            .filter(|value| !matches!(address, Address::Blob(digest) if digest != Digest::of(value)))
            .ok_or_else(|| self.tree.damaged("a value fails its checksum"))
    }
}

impl Address {
    fn to_bytes(self) -> [u8; 33] {
        let (tag, digest) = match self {
            Self::Blob(digest) => (b'b', digest),
            Self::Pointer(name) => (b'p', name),
            Self::Result(key) => (b'r', key.0),
        };
        let mut bytes = [tag; 33];
        bytes[1..].copy_from_slice(&digest.0);
        bytes
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (tag, digest) = bytes.split_first()?;
        let digest = Digest(digest.try_into().ok()?);
        match tag {
            b'b' => Some(Self::Blob(digest)),
            b'p' => Some(Self::Pointer(digest)),
            b'r' => Some(Self::Result(Key(digest))),
            _ => None,
        }
    }
}

/// Covers the address, so that a sound value under the wrong key is damage too.
fn checksum(address: Address, body: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&address.to_bytes());
    crc.update(body);
    crc.finalize().to_le_bytes()
}

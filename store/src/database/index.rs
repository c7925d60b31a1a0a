//! Where each value lies. A sled key names a bucket of entries, so the number of keys has a bound.

use super::tree::Tree;
use crate::{Digest, Key, error::Result, files::Span, sync::lock};
use foldhash::HashMap;
use sled::IVec;
use std::{path::Path, sync::Mutex};

/// The key under which the committed length of the values is kept. A bucket's key has two bytes.
const END: &[u8] = b"end";
const ADDRESS: usize = 33;
/// An address, an offset of eight bytes and a length of four.
const ENTRY: usize = ADDRESS + 12;

pub struct Index {
    tree: Tree,
    /// Those that were looked into, so that a run with many lookups asks sled for each once.
    buckets: Mutex<HashMap<[u8; 2], IVec>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Address {
    Blob(Digest),
    /// The digest of the pointer's name.
    Pointer(Digest),
    Result(Key),
}

impl Index {
    pub fn open(dir: &Path) -> Result<Self> {
        Ok(Self { tree: Tree::open(dir)?, buckets: Mutex::default() })
    }

    /// The length of the values at the last commit.
    pub fn end(&self) -> Result<u64> {
        Ok(self.tree.get(END)?.and_then(|bytes| bytes.first_chunk().copied()).map_or(0, u64::from_le_bytes))
    }

    pub fn find(&self, address: Address) -> Result<Option<Span>> {
        let (bucket, wanted) = (self.bucket(address.bucket())?, address.to_bytes());
        let found = bucket.chunks(ENTRY).find(|entry| entry.starts_with(&wanted));
        found.map(|entry| Ok(self.decode(entry)?.1)).transpose()
    }

    pub fn entries(&self) -> Result<Vec<(Address, Span)>> {
        let mut entries = Vec::new();
        self.tree.each(|key, bucket| {
            for entry in bucket.chunks(ENTRY).filter(|_| key != END) {
                entries.push(self.decode(entry)?);
            }
            Ok(())
        })?;
        Ok(entries)
    }

    /// Adds or replaces these entries, all or none.
    pub fn commit(&self, mut entries: Vec<(Address, Span)>, end: u64) -> Result<()> {
        entries.sort_unstable_by_key(|(address, _)| address.bucket());
        let (mut batch, mut changed) = (sled::Batch::default(), Vec::new());
        for group in entries.chunk_by(|(a, _), (b, _)| a.bucket() == b.bucket()) {
            let key = group[0].0.bucket();
            let mut bucket = Vec::with_capacity(group.len() * ENTRY);
            for (address, span) in group {
                bucket.extend(address.to_bytes());
                bucket.extend(span.offset.to_le_bytes());
                bucket.extend((span.length as u32).to_le_bytes());
            }
            let fresh = bucket.len();
            for entry in self.bucket(key)?.chunks(ENTRY) {
                if !bucket[..fresh].chunks(ENTRY).any(|newer| entry.starts_with(&newer[..ADDRESS])) {
                    bucket.extend_from_slice(entry);
                }
            }
            changed.push((key, IVec::from(bucket)));
        }
        batch.insert(END, &end.to_le_bytes());
        changed.iter().for_each(|(key, bucket)| batch.insert(key, bucket));
        self.tree.apply(batch)?;
        lock(&self.buckets).extend(changed);
        Ok(())
    }

    fn bucket(&self, key: [u8; 2]) -> Result<IVec> {
        if let Some(bucket) = lock(&self.buckets).get(&key) {
            return Ok(bucket.clone());
        }
        let read = self.tree.get(&key)?.unwrap_or_default();
        // A commit may have come in between, and what it left is the newer.
        Ok(lock(&self.buckets).entry(key).or_insert(read).clone())
    }

    fn decode(&self, entry: &[u8]) -> Result<(Address, Span)> {
        let decoded = || {
            let (address, rest) = entry.split_first_chunk()?;
            let (offset, length) = rest.split_first_chunk()?;
            let length = u32::from_le_bytes(length.try_into().ok()?) as usize;
            Some((Address::from_bytes(address)?, Span { offset: u64::from_le_bytes(*offset), length }))
        };
        decoded().ok_or_else(|| self.tree.garbled())
    }
}

impl Address {
    pub fn to_bytes(self) -> [u8; ADDRESS] {
        let (tag, digest) = match self {
            Self::Blob(digest) => (b'b', digest),
            Self::Pointer(name) => (b'p', name),
            Self::Result(key) => (b'r', key.0),
        };
        let mut bytes = [tag; ADDRESS];
        bytes[1..].copy_from_slice(&digest.0);
        bytes
    }

    fn from_bytes(&[tag, ref digest @ ..]: &[u8; ADDRESS]) -> Option<Self> {
        match tag {
            b'b' => Some(Self::Blob(Digest(*digest))),
            b'p' => Some(Self::Pointer(Digest(*digest))),
            b'r' => Some(Self::Result(Key(Digest(*digest)))),
            _ => None,
        }
    }

    /// One of 4,096, by the digest's first twelve bits.
    fn bucket(self) -> [u8; 2] {
        let (Self::Blob(digest) | Self::Pointer(digest) | Self::Result(Key(digest))) = self;
        [digest.0[0], digest.0[1] & 0xF0]
    }
}

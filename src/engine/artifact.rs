//! Values as the store keeps them.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{borrow::Cow, sync::Arc};
use store::{Digest, Store};

/// What a node can output: any serde type, which is kept as JSON. Equal values should encode
/// equally (prefer `BTreeMap` to `HashMap`), or what follows them reruns for nothing.
pub trait Artifact: Sized + Send + Sync + 'static {
    /// Whether the store must be able to give it by its digest, however small it is.
    #[doc(hidden)]
    const IS_FILE: bool = false;

    /// The bytes whose digest names the value.
    fn encode(&self) -> anyhow::Result<Cow<'_, [u8]>>;
    /// The inverse of [`Self::encode`].
    fn decode(bytes: Vec<u8>) -> anyhow::Result<Self>;
}

/// Bytes that are kept as they are, so that their digest is that of the file that they become.
#[derive(Clone, Debug, PartialEq)]
pub struct Bytes(pub Vec<u8>);

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Artifact for T {
    fn encode(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        Ok(serde_json::to_vec(self)?.into())
    }

    fn decode(bytes: Vec<u8>) -> anyhow::Result<Self> {
        // Checking the whole once is faster than letting the parser check each string.
        Ok(serde_json::from_str(str::from_utf8(&bytes)?)?)
    }
}

impl Artifact for Bytes {
    const IS_FILE: bool = true;

    fn encode(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        Ok(Cow::Borrowed(&self.0))
    }

    fn decode(bytes: Vec<u8>) -> anyhow::Result<Self> {
        Ok(Self(bytes))
    }
}

/// Where a value's bytes are. Small ones lie in the result itself, which saves a key and a lookup.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Stored {
    Inline(Arc<[u8]>),
    Blob(Digest),
}

const LARGEST_INLINE: usize = 1024;

impl Stored {
    /// With no store, only says where the bytes would be.
    pub fn put<T: Artifact>(store: Option<&Store>, value: &T) -> anyhow::Result<Self> {
        let bytes = &*value.encode()?;
        if bytes.len() <= LARGEST_INLINE && !T::IS_FILE {
            return Ok(Self::Inline(bytes.into()));
        }
        let digest = Digest::of(bytes);
        store.map_or(Ok(()), |store| store.put_blob(digest, bytes))?;
        Ok(Self::Blob(digest))
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Inline(bytes) => Digest::of(bytes),
            Self::Blob(digest) => *digest,
        }
    }

    pub fn load<T: Artifact>(&self, store: &Store) -> anyhow::Result<T> {
        T::decode(match self {
            Self::Inline(bytes) => bytes.to_vec(),
            Self::Blob(digest) => store.blob(*digest)?,
        })
    }
}

/// The encoding of the engine's own records. They are only ever a cache, so one that another
/// version wrote and this one cannot read is a miss.
pub(super) fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::with_capacity(2048)).expect("the engine's records have known lengths")
}

pub(super) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

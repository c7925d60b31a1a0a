//! The values that flow between nodes.

use super::{Artifact, Cause, InputList, Inputs, Step, artifact::Stored, manifest::inherited};
use anyhow::Context;
use serde::Serialize;
use std::sync::{Arc, OnceLock};
use store::{Digest, Store};

/// A value and its digest. One that came from the store is loaded only if someone asks for it.
pub struct Input<T> {
    pub(super) handle: Handle,
    value: Arc<OnceLock<Arc<T>>>,
    loader: Option<Loader<T>>,
}

/// All that the engine knows of an [`Input`], whatever its type.
#[derive(Clone, Debug)]
pub struct Handle {
    pub(super) name: Arc<str>,
    pub(super) digest: Digest,
    /// Why the value may differ from the last run's; `None` for a root, which is its own cause.
    pub(super) causes: Option<Arc<[Cause]>>,
    pub(super) guessed: bool,
    /// The step that made the value, or what it is a part of. Unknown for a root and for a stored group's output.
    pub(super) origin: Option<Step>,
    pub(super) stored: Option<Stored>,
}

type Loader<T> = (Arc<Store>, fn(&Stored, &Store) -> anyhow::Result<T>);

impl<T> Input<T> {
    /// A root: a policy, a setting or anything else from outside. Reruns are blamed on its `name`.
    pub fn root(name: &str, value: T) -> Self
    where
        T: Serialize,
    {
        Self::root_with_digest(name, digest_of(&value), value)
    }

    /// A root whose digest the caller has taken, from everything that `value` holds.
    pub(crate) fn root_with_digest(name: &str, digest: Digest, value: T) -> Self {
        Self::ready(Handle::root(name, digest), value)
    }

    /// A part of `whole`, so that a node can depend on just what it uses.
    pub fn part(name: &str, value: T, whole: &impl Inputs) -> Self
    where
        T: Serialize,
    {
        Self::part_with_digest(name, digest_of(&value), value, whole)
    }

    /// A part whose digest the caller has taken, from everything that `value` shows.
    pub(crate) fn part_with_digest(name: &str, digest: Digest, value: T, whole: &impl Inputs) -> Self {
        let handles = InputList::of(&[], whole).handles;
        let (causes, guessed) = (Some(inherited(&handles).into()), handles.iter().any(|handle| handle.guessed));
        let origin = handles.iter().filter_map(|handle| handle.origin).max();
        Self::ready(Handle { causes, guessed, origin, ..Handle::root(name, digest) }, value)
    }

    /// The value, which is then kept in memory.
    pub fn get(&self) -> anyhow::Result<&T> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let loaded = self.load()?;
        Ok(self.value.get_or_init(|| loaded))
    }

    /// The value, which is not kept unless it already is.
    pub(crate) fn load(&self) -> anyhow::Result<Arc<T>> {
        if let Some(value) = self.value.get() {
            return Ok(value.clone());
        }
        let ((store, load), stored) =
            self.loader.as_ref().zip(self.handle.stored.as_ref()).context("the value is nowhere")?;
        load(stored, store).map(Arc::new)
    }

    /// The digest of the value.
    pub fn digest(&self) -> Digest {
        self.handle.digest
    }

    /// The value if it is in memory: given, computed in this walk, or asked for since.
    pub(crate) fn loaded(&self) -> Option<&T> {
        self.value.get().map(|value| &**value)
    }

    /// The value of a root or a part.
    pub(crate) fn given(&self) -> &T {
        self.loaded().expect("only the output of a node can be out of memory")
    }

    /// Lets go of the value's memory, if the store has it.
    pub(crate) fn unload(&mut self) {
        if self.loader.is_some() {
            self.value = Arc::default();
        }
    }

    pub(super) fn ready(handle: Handle, value: T) -> Self {
        Self { handle, value: Arc::new(Arc::new(value).into()), loader: None }
    }

    pub(super) fn stored(handle: Handle, store: &Arc<Store>, value: Option<T>) -> Self
    where
        T: Artifact,
    {
        let value = value.map_or_else(OnceLock::new, |value| Arc::new(value).into());
        Self { handle, value: Arc::new(value), loader: Some((store.clone(), Stored::load)) }
    }
}

impl Handle {
    pub(super) fn root(name: &str, digest: Digest) -> Self {
        Self { name: name.into(), digest, causes: None, guessed: false, origin: None, stored: None }
    }
}

fn digest_of(value: &impl Serialize) -> Digest {
    Digest::of(&serde_json::to_vec(value).expect("an input must serialize as JSON, so its maps need string keys"))
}

impl<T> Clone for Input<T> {
    fn clone(&self) -> Self {
        Self { handle: self.handle.clone(), value: self.value.clone(), loader: self.loader.clone() }
    }
}

//! The values that flow between nodes.

use super::{Artifact, Cause, artifact::Stored};
use anyhow::Context;
use serde::Serialize;
use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};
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
    pub(super) stored: Option<Stored>,
}

/// The arguments of a node or group: inputs, and tuples, lists and options of them.
pub trait Inputs {
    /// Visits every input, always in the same order.
    #[doc(hidden)]
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle));
}

/// An argument that enters no key, because it cannot change a result: a client, a step, a channel.
#[derive(Clone, Copy, Debug)]
pub struct Ambient<T>(pub T);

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
        let (mut causes, mut guessed) = (Vec::new(), false);
        whole.each(&mut |handle| {
            causes.extend(handle.causes.iter().flat_map(|causes| causes.iter().cloned()));
            guessed |= handle.guessed;
        });
        Self::ready(Handle { causes: Some(causes.into()), guessed, ..Handle::root(name, digest) }, value)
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

    /// Whether the value is in memory: given, computed in this walk, or asked for since.
    pub(crate) fn is_loaded(&self) -> bool {
        self.value.get().is_some()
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
        Self { name: name.into(), digest, causes: None, guessed: false, stored: None }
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

impl<T> Deref for Ambient<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Inputs for Input<T> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
        visit(&self.handle);
    }
}

impl<T> Inputs for Ambient<T> {
    fn each<'a>(&'a self, _: &mut dyn FnMut(&'a Handle)) {}
}

impl<I: Inputs + ?Sized> Inputs for &I {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
        I::each(self, visit);
    }
}

impl<I: Inputs> Inputs for Arc<I> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
        I::each(self, visit);
    }
}

impl<I: Inputs + ?Sized> Inputs for Box<I> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
        I::each(self, visit);
    }
}

impl<I: Inputs> Inputs for Option<I> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
        self.iter().for_each(|inputs| inputs.each(visit));
    }
}

impl<I: Inputs> Inputs for Vec<I> {
    fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
        self.iter().for_each(|inputs| inputs.each(visit));
    }
}

macro_rules! tuple_inputs {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Inputs, $($rest: Inputs),*> Inputs for ($first, $($rest,)*) {
            #[allow(non_snake_case)]
            fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a Handle)) {
                let ($first, $($rest,)*) = self;
                $first.each(visit);
                $($rest.each(visit);)*
            }
        }
        tuple_inputs!($($rest)*);
    };
}
tuple_inputs!(A B C D E F G H);

/// Declares a struct of [`Inputs`]. Every field enters the key, so none can be forgotten.
macro_rules! inputs {
    ($(#[$meta:meta])* $vis:vis struct $name:ident $(<$param:ident: $bound:path>)? { $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $kind:ty),+ $(,)? }) => {
        $(#[$meta])*
        $vis struct $name $(<$param: $bound>)? { $($(#[$field_meta])* $field_vis $field: $kind),+ }

        impl $(<$param: $bound>)? $crate::engine::Inputs for $name $(<$param>)? {
            fn each<'a>(&'a self, visit: &mut dyn FnMut(&'a $crate::engine::Handle)) {
                $($crate::engine::Inputs::each(&self.$field, visit);)+
            }
        }
    };
}
pub(crate) use inputs;

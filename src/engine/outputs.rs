//! What a group returns, taken apart for the store and put together again.

use super::{Artifact, Handle, Input, artifact::Stored};
use std::{sync::Arc, vec};
use store::Store;

/// The result of a group: outputs of its nodes, and tuples, lists and options of them.
pub trait Outputs: Sized {
    #[doc(hidden)]
    fn take_apart<'a>(&'a mut self, parts: &mut Parts<'a>);
    #[doc(hidden)]
    fn put_together(source: &mut Source<'_>) -> Option<Self>;
}

#[derive(Default)]
pub struct Parts<'a> {
    pub(super) lengths: Vec<usize>,
    pub(super) handles: Vec<&'a mut Handle>,
}

pub struct Source<'a> {
    pub(super) store: &'a Arc<Store>,
    /// What all the restored handles have in common.
    pub(super) template: Handle,
    pub(super) lengths: vec::IntoIter<usize>,
    pub(super) values: vec::IntoIter<Stored>,
}

impl<T: Artifact> Outputs for Input<T> {
    fn take_apart<'a>(&'a mut self, parts: &mut Parts<'a>) {
        parts.handles.push(&mut self.handle);
    }

    fn put_together(source: &mut Source<'_>) -> Option<Self> {
        let stored = source.values.next()?;
        let handle = Handle { digest: stored.digest(), stored: Some(stored), ..source.template.clone() };
        Some(Self::stored(handle, source.store, None))
    }
}

impl<O: Outputs> Outputs for Vec<O> {
    fn take_apart<'a>(&'a mut self, parts: &mut Parts<'a>) {
        parts.lengths.push(self.len());
        self.iter_mut().for_each(|outputs| outputs.take_apart(parts));
    }

    fn put_together(source: &mut Source<'_>) -> Option<Self> {
        (0..source.lengths.next()?).map(|_| O::put_together(source)).collect()
    }
}

impl<O: Outputs> Outputs for Option<O> {
    fn take_apart<'a>(&'a mut self, parts: &mut Parts<'a>) {
        parts.lengths.push(self.iter().len());
        self.iter_mut().for_each(|outputs| outputs.take_apart(parts));
    }

    fn put_together(source: &mut Source<'_>) -> Option<Self> {
        Vec::put_together(source).map(|mut outputs| outputs.pop())
    }
}

macro_rules! tuple_outputs {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<$first: Outputs, $($rest: Outputs),+> Outputs for ($first, $($rest),+) {
            #[allow(non_snake_case)]
            fn take_apart<'a>(&'a mut self, parts: &mut Parts<'a>) {
                let ($first, $($rest),+) = self;
                $first.take_apart(parts);
                $($rest.take_apart(parts);)+
            }

            fn put_together(source: &mut Source<'_>) -> Option<Self> {
                Some(($first::put_together(source)?, $($rest::put_together(source)?),+))
            }
        }
        tuple_outputs!($($rest)+);
    };
}
tuple_outputs!(A B C D);

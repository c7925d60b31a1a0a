//! The arguments of a node or group, all of which enter its key.

use super::{Handle, Input, Step};
use std::sync::Arc;

/// The arguments of a node or group: an [`Input`], a [`Step`], a `bool`, and tuples, lists, options and
/// [`inputs!`](crate::inputs) structs of them. There is no way to pass an argument that is left out of the key.
pub trait Inputs {
    /// Adds every argument to `list`, always in the same order.
    #[doc(hidden)]
    fn add_to<'a>(&'a self, list: &mut InputList<'a>);
}

/// What the engine gathers from some [`Inputs`].
#[doc(hidden)]
#[derive(Default)]
pub struct InputList<'a> {
    pub(super) handles: Vec<&'a Handle>,
    /// The lengths of lists and the plain values, so that `([a, b], [])` and `([a], [b])` have different keys.
    pub(super) shape: Vec<u64>,
}

const USUAL_INPUTS: usize = 32;

impl<'a> InputList<'a> {
    /// `first`, then the arguments.
    pub(super) fn of(first: &[&'a Handle], inputs: &'a dyn Inputs) -> Self {
        let mut list = Self { handles: Vec::with_capacity(USUAL_INPUTS), shape: Vec::with_capacity(USUAL_INPUTS) };
        list.handles.extend(first);
        inputs.add_to(&mut list);
        list
    }

    fn add_all<I: Inputs>(&mut self, all: &'a [I]) {
        self.shape.push(all.len() as u64);
        all.iter().for_each(|inputs| inputs.add_to(self));
    }
}

impl<T> Inputs for Input<T> {
    fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
        list.handles.push(&self.handle);
    }
}

impl Inputs for Step {
    fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
        list.shape.push(self.name_hash);
    }
}

impl Inputs for bool {
    fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
        list.shape.push((*self).into());
    }
}

macro_rules! pointer_inputs {
    ($($pointer:ty),+) => {
        $(impl<I: Inputs + ?Sized> Inputs for $pointer {
            fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
                I::add_to(self, list);
            }
        })+
    };
}
pointer_inputs!(&I, Arc<I>, Box<I>);

impl<I: Inputs> Inputs for Option<I> {
    fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
        list.add_all(self.as_slice());
    }
}

impl<I: Inputs> Inputs for Vec<I> {
    fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
        list.add_all(self);
    }
}

macro_rules! tuple_inputs {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Inputs, $($rest: Inputs),*> Inputs for ($first, $($rest,)*) {
            #[allow(non_snake_case)]
            fn add_to<'a>(&'a self, list: &mut InputList<'a>) {
                let ($first, $($rest,)*) = self;
                $first.add_to(list);
                $($rest.add_to(list);)*
            }
        }
        tuple_inputs!($($rest)*);
    };
}
tuple_inputs!(A B C D E F G H);

/// Declares a struct of named [`Inputs`]. Every field enters the key, so none can be forgotten.
///
/// ```
/// use notarius::engine::Input;
///
/// notarius::inputs! {
///     struct Ranking {
///         counts: Vec<Input<u32>>,
///         how_many: Input<usize>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! inputs {
    ($(#[$meta:meta])* $vis:vis struct $name:ident $(<$life:lifetime>)? {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $kind:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        $vis struct $name $(<$life>)? { $($(#[$field_meta])* $field_vis $field: $kind),+ }

        impl $(<$life>)? $crate::engine::Inputs for $name $(<$life>)? {
            fn add_to<'list>(&'list self, list: &mut $crate::engine::InputList<'list>) {
                $($crate::engine::Inputs::add_to(&self.$field, list);)+
            }
        }
    };
}

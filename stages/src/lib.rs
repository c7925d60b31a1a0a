//! The pure stages of Notarius. Nothing here touches a file, a clock, the network or the store, so a
//! stage's output follows from its arguments alone.
//!
//! Data flows one way: [`read`] makes a [`document`], [`chunk`] cuts it, [`prompt`] renders a request
//! for each chunk, and the lanes of [`dnd`] turn replies into records that cite [`evidence`].

pub mod chunk;
pub mod dnd;
pub mod document;
pub mod evidence;
pub mod names;
pub mod prompt;
pub mod read;

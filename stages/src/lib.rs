//! The pure stages of Notarius. Nothing here touches a file, a clock, the network or the store, so a
//! stage's output follows from its arguments alone.

pub mod document;
pub mod prompt;
pub mod read;

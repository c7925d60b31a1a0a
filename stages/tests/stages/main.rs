//! The pure stages, through their public interface.

mod builtin;
mod chunks;
mod evidence;
mod lanes;
mod link;
mod read;
mod session;
mod slices;
mod sounds;
mod spellings;
mod typed;

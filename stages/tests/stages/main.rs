//! The pure stages, through their public interface.

mod read;

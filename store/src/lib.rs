//! Content-addressed storage: blobs by digest, results by key, and a journal of paid replies.

mod digest;
mod reply;

pub use digest::{Digest, Hasher, Key};
pub use reply::{Asked, Ending, Reply, Usage};

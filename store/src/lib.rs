//! Content-addressed storage: blobs by digest, results by key, and a journal of paid replies.
//!
//! A [`Store`] is one folder, which one process holds at a time. Its database keeps what can be computed again, and
//! is set aside when damaged. Its [`Journal`] keeps what was paid for, and depends on nothing else. [`History`] lies
//! beside both and needs no lock.
//!
//! ```
//! use notarius_store::{Digest, Key, Store};
//!
//! let folder = tempfile::tempdir()?;
//! let store = Store::open(folder.path(), |holder| eprintln!("waiting for {holder}"))?;
//! let (work, output) = (Key(Digest::of(b"count the words")), Digest::of(b"42"));
//! store.put_blob(output, b"42")?;
//! store.put_result(work, output.as_ref())?;
//! assert_eq!(store.blob(output)?, b"42");
//! store.close()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compression;
mod database;
mod digest;
mod error;
mod files;
mod history;
mod journal;
mod journal_link;
mod lock;
mod reply;
mod store;
mod sync;

pub use digest::{Digest, Hasher, Key};
pub use error::{Error, Result};
pub use files::{Staged, remove_leftovers, replace_file, replace_file_with};
pub use history::History;
pub use journal::{Imported, Journal, Mark};
pub use reply::{Asked, Ending, Flaw, Hashed, Reply, Share, Usage};
pub use store::{Reclaimed, Store, Verified};
pub use sync::lock;

//! The store, as far as a pipeline outside this crate needs it.

use std::{path::Path, sync::Arc};
use store::Store;

/// A folder that keeps a pipeline's results from one walk to the next. Clones are the same folder.
///
/// One process holds it at a time, until the last clone and the last output of its walks are dropped.
#[derive(Clone)]
pub struct Checkpoints(pub(super) Arc<Store>);

impl Checkpoints {
    /// Opens or creates the folder `dir`, and waits if it is held.
    pub fn open(dir: impl AsRef<Path>) -> store::Result<Self> {
        Store::open(dir.as_ref(), |_| {}).map(|store| Self(Arc::new(store)))
    }
}

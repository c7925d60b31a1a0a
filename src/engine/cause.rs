//! Why a node was recomputed.

use serde::{Deserialize, Serialize};
use std::sync::Arc;
use store::Digest;

/// A root cause. There is no "other": each recomputation has at least one of these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// No earlier run that the store remembers had this group.
    New {
        /// The names of the groups down to it; empty for the whole pipeline.
        group: Vec<Arc<str>>,
    },
    /// A root input differs from the last run's.
    Changed {
        /// The root's name.
        input: Arc<str>,
        /// `None` if the node did not have this input before.
        was: Option<Digest>,
        /// Its digest in this run.
        now: Digest,
    },
    /// An input that the node had is gone.
    Removed {
        /// The name that it had.
        input: Arc<str>,
    },
    /// An earlier run failed, was stopped or was told to leave this out, before it got here.
    Unfinished,
    /// Nothing changed, but the store no longer has the result.
    Evicted,
}

//! An incremental engine for any pipeline. It knows nothing of D&D or of HTTP.
//!
//! A pipeline declares its steps in a [`Graph`], then walks them with ordinary async code:
//!
//! - An [`Input`] is a value with a name and a digest. Policies and files are roots; every node's
//!   output is an input to the next.
//! - [`Scope::node`] runs a plain function, unless the store has its result. The key is the digest
//!   of the step and of the very inputs that the function receives, so a node that reruns to an
//!   equal output stops the ripple.
//! - [`Scope::group`] does the same for a whole part of the pipeline: unchanged, it costs one lookup.
//! - [`Scope::call`] is a node whose answer is bought elsewhere, and kept by the service that bought it.
//!
//! Each node's manifest is compared with that of the last run's node in the same place, which gives
//! every recomputation its [`Cause`].
//!
//! ```
//! use notarius::engine::{Checkpoints, Engine, Graph, Input, Options};
//!
//! let folder = tempfile::tempdir()?;
//! let checkpoints = Checkpoints::open(folder.path())?;
//! let mut graph = Graph::default();
//! let measure = graph.add(None, "measure", &[]);
//! for hits in [0, 1] {
//!     let engine = Engine::new(&checkpoints, graph.clone(), Options { code: "v1".into(), ..Options::default() })?;
//!     let word = Input::root("word", "lantern");
//!     let walked = engine.walk(async |scope| scope.node(measure, "", word, |word| Ok(word.get()?.len())))?;
//!     assert_eq!(*walked.output?.get()?, 7);
//!     assert_eq!(walked.tally.counts[&(None, measure)].hits, hits);
//! }
//! # anyhow::Ok(())
//! ```

mod artifact;
mod cause;
mod checkpoints;
mod executor;
mod graph;
mod group;
mod input;
mod inputs;
mod manifest;
mod node;
mod outputs;
mod scope;
mod tally;
mod trace;

pub use artifact::Artifact;
pub use cause::Cause;
pub use checkpoints::Checkpoints;
pub use executor::spawn;
pub use graph::{Graph, Step, StepInfo};
pub use input::Input;
pub use inputs::{InputList, Inputs};
pub use node::{Call, Fetched, Refusal};
pub use outputs::Outputs;
pub use scope::{Blocked, Scope};
pub use store::{Digest, Error as StoreError, Key, Usage};
pub use tally::{Bill, Cells, Counts, Failure, Tally};

pub(crate) use artifact::Bytes;
pub(crate) use executor::{beside, in_parallel, thread_count};
pub(crate) use input::Handle;
pub(crate) use trace::{Traced, TracedNode};

use std::{
    any::Any,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};
use store::{Store, lock};

/// The store's name for the trace of the last run.
const LAST_TRACE: &str = "last trace";

/// One walk of a pipeline over a store.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

/// How a walk treats the store.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Names the code of the pipeline, so that changed code is never served its predecessor's results.
    pub code: String,
    /// Identifies a shared cache that may replace the answers in this store. A group is reused only with the same one.
    pub authority: Option<Digest>,
    /// What calls need and pure nodes must not have, such as a client. Each [`Call`] carries it.
    pub service: Option<Arc<dyn Any + Send + Sync>>,
    /// Computes as usual, but stores nothing.
    pub dry: bool,
    /// Once set, nothing more is computed.
    pub cancelled: Arc<AtomicBool>,
}

/// What a walk gave.
#[derive(Debug)]
pub struct Walked<T> {
    /// What the pipeline returned.
    pub output: T,
    /// What was reused, recomputed and failed.
    pub tally: Tally,
    /// Opens the walk's nodes through [`Traced::at`].
    pub(crate) trace: Digest,
}

struct Shared {
    store: Arc<Store>,
    graph: Graph,
    options: Options,
    code: Handle,
    /// Changes when a stored answer is replaced, which no key of a group would otherwise show.
    answers: Handle,
    tally: Mutex<Tally>,
    /// A failure of the store, which ends the walk.
    broken: Mutex<Option<store::Error>>,
}

impl Engine {
    /// Prepares a walk of `graph`.
    pub fn new(checkpoints: &Checkpoints, graph: Graph, options: Options) -> store::Result<Self> {
        Self::over(checkpoints.0.clone(), graph, options)
    }

    pub(crate) fn over(store: Arc<Store>, graph: Graph, options: Options) -> store::Result<Self> {
        let code = Handle::root("code", Digest::of(options.code.as_bytes()));
        let answers = artifact::pack(&(store.replies_version()?, options.authority));
        let answers = Handle::root("answers", Digest::of(&answers));
        Ok(Self(Arc::new(Shared {
            store,
            graph,
            options,
            code,
            answers,
            tally: Mutex::default(),
            broken: Mutex::default(),
        })))
    }

    /// Walks `pipeline` to its end. A failed node blocks only what needs it, and is in the tally.
    pub fn walk<T, F: Future<Output = T>>(&self, pipeline: impl FnOnce(Scope) -> F) -> store::Result<Walked<T>> {
        let store = &self.0.store;
        let scope = Scope::root(self.0.clone(), store.pointer(LAST_TRACE)?)?;
        let output = futures::executor::block_on(pipeline(scope.clone()));
        if let Some(error) = lock(&self.0.broken).take() {
            return Err(error);
        }
        let trace = scope.close()?.trace;
        if !self.0.options.dry {
            store.set_pointer(LAST_TRACE, trace)?;
        }
        Ok(Walked { output, tally: std::mem::take(&mut *lock(&self.0.tally)), trace })
    }

    /// The counts so far, for another thread to ask during the walk. At its end they move to [`Walked::tally`].
    pub fn tally(&self) -> Tally {
        lock(&self.0.tally).clone()
    }

    /// The steps being walked.
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }
}

impl Shared {
    fn is_halted(&self) -> bool {
        self.options.cancelled.load(Ordering::Relaxed) || lock(&self.broken).is_some()
    }
}

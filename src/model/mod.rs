//! The model layer: answers questions from the journal, or buys the answer once and records it.
//!
//! A [`Question`] is a rendered request under a [`Profile`]. [`Models::recall`] looks for its answer in the journal.
//! A [`Batch`] hands questions to the dispatcher, which orders them so that prompt caches are hit, keeps to the
//! run's [`Limits`], retries what may pass, asks for repairs, and syncs each reply before anyone sees it.
//! Provider types stay inside this module, and it knows nothing of what is being asked.

mod batch_file;
mod dispatch;
mod environment;
mod estimate;
mod outcome;
mod price;
mod profile;
mod provider;
mod question;
mod standing;
#[cfg(test)]
mod tests;
mod transport;
mod trust;
mod wire;

pub use batch_file::{BatchResult, Imported, MOST_BATCH_BYTES, MOST_BATCH_REQUESTS, is_batch_export, is_batch_file};
pub use environment::Environment;
pub use estimate::Estimator;
pub use outcome::{Answer, Failure, Progress, Recalled, Spend};
pub use price::Price;
pub use profile::{Identity, Profile};
pub use provider::Provider;
pub use question::Question;
pub use trust::{Trust, TrustError};

use dispatch::{Ask, Event};
use standing::Standing;
use std::{
    collections::HashSet,
    mem,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};
use store::{Journal, Key, Reply};
use tokio::sync::{mpsc::UnboundedSender, oneshot};

/// The model calls of one run. Clones share everything; dropping the last abandons the calls in flight.
#[derive(Clone)]
pub struct Models(Arc<Handle>);

/// What one run may buy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// HTTP requests, retries and repairs included.
    pub max_calls: Option<u64>,
    /// US dollars.
    pub max_cost: Option<f64>,
    /// Ask once more where the stored replies are of no use.
    pub retry_failed: bool,
}

/// Gathers questions that become possible together, so that the dispatcher sees which prefixes they share.
pub struct Batch {
    models: Models,
    priority: usize,
    asks: Mutex<Vec<Ask>>,
}

impl Models {
    /// Starts nothing until a question is released.
    pub fn new(journal: Arc<Journal>, limits: Limits, environment: Environment) -> Self {
        let run = Arc::new(Run { journal, limits, environment, status: Mutex::default() });
        Self(Arc::new(Handle { run, dispatcher: OnceLock::new() }))
    }

    /// What the journal says, without any call.
    pub fn recall(&self, question: &Question) -> Result<Recalled, store::Error> {
        Ok(match self.0.run.look_up(question)?.1 {
            Standing::Answered(answer) => Recalled::Answer(answer),
            Standing::Failed(failure) => Recalled::Failed(failure),
            Standing::Open(_) => Recalled::Missing,
        })
    }

    /// The stored answer to another question, if it has the shape that `question` wants.
    pub fn answer_under(&self, key: Key, question: &Question) -> Result<Option<String>, store::Error> {
        let replies = self.0.run.journal.replies(key)?;
        Ok(replies.iter().find_map(|reply| transport::read(&reply.text, &question.request.schema).ok()))
    }

    /// Calls of a lower priority go first.
    pub fn batch(&self, priority: usize) -> Batch {
        Batch { models: self.clone(), priority, asks: Mutex::default() }
    }

    /// Starts nothing more and abandons the calls in flight. Replies that have arrived are still recorded.
    pub fn stop(&self, reason: impl Into<String>) {
        self.0.run.stop(Failure::new(reason).hint("run again to go on; every reply that arrived is kept"));
        self.0.tell_if_started(Event::Abandon);
    }

    /// Why the run was stopped, if it was.
    pub fn stopped(&self) -> Option<Failure> {
        self.0.run.status().stopped.clone()
    }

    pub fn progress(&self) -> Progress {
        self.0.run.status().progress
    }

    pub fn take_notices(&self) -> Vec<String> {
        mem::take(&mut self.0.run.status().notices)
    }
}

impl Batch {
    /// Queues the question at once; it is sent after the next [`release`](Self::release). Within a priority, a lower
    /// place goes first. Any executor may poll the future.
    pub fn ask(
        &self,
        question: Question,
        place: usize,
    ) -> impl Future<Output = Result<Answer, Failure>> + Send + use<> {
        let (answer, answered) = oneshot::channel();
        lock(&self.asks).push(Ask { question, priority: self.priority, place, answer });
        async { answered.await.unwrap_or_else(|_| Err(Failure::new("the model call was abandoned").stopping())) }
    }

    /// Hands over everything asked since the last release.
    pub fn release(&self) {
        let asks = mem::take(&mut *lock(&self.asks));
        if !asks.is_empty() {
            let Handle { run, dispatcher } = &*self.models.0;
            // If the dispatcher is gone, the asks are dropped, which their futures report.
            let _ = dispatcher.get_or_init(|| dispatch::start(run)).send(Event::Asked(asks));
        }
    }
}

struct Handle {
    run: Arc<Run>,
    dispatcher: OnceLock<UnboundedSender<Event>>,
}

/// What the callers and the dispatcher share.
struct Run {
    journal: Arc<Journal>,
    limits: Limits,
    environment: Environment,
    status: Mutex<Status>,
}

#[derive(Default)]
struct Status {
    progress: Progress,
    stopped: Option<Failure>,
    notices: Vec<String>,
    /// Keys whose replies were bought in this run and were of no use. `retry_failed` does not buy them twice.
    given_up: HashSet<Key>,
}

impl Handle {
    fn tell_if_started(&self, event: Event) {
        if let Some(dispatcher) = self.dispatcher.get() {
            let _ = dispatcher.send(event);
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.tell_if_started(Event::Close);
    }
}

impl Run {
    fn look_up(&self, question: &Question) -> Result<(Vec<Reply>, Standing), store::Error> {
        let replies = self.journal.replies(question.key())?;
        let forgive = self.limits.retry_failed && !self.status().given_up.contains(&question.key());
        let standing = Standing::of(question, &replies, if forgive { replies.len() } else { 0 });
        Ok((replies, standing))
    }

    /// The first reason stands.
    fn stop(&self, reason: Failure) {
        self.status().stopped.get_or_insert(reason.stopping());
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        lock(&self.status)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

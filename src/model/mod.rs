//! The model layer: answers questions from the journal, or buys the answer once and records it.
//!
//! A [`Question`] is a rendered request under a [`Profile`]. [`Models::recall`] looks for its answer in the journal.
//! A [`Batch`] hands questions to the dispatcher, which packs those of one pass into common requests, orders the
//! requests so that prompt caches are hit, keeps to the run's [`Limits`], retries what may pass, asks for repairs, and
//! syncs each reply before anyone sees it.
//! Provider types stay inside this module, and it knows nothing of what is being asked.

mod aws_variables;
mod batch_file;
mod cut_prompt;
mod dispatch;
mod environment;
mod estimate;
mod http;
mod outcome;
mod pack;
mod price;
mod profile;
mod provider;
mod question;
mod reading;
mod remote;
mod shares;
mod standing;
#[cfg(test)]
mod tests;
mod trust;
mod wire;

pub use batch_file::{
    BatchRequest, BatchResult, Imported, MOST_BATCH_BYTES, MOST_BATCH_REQUESTS, is_batch_export, is_batch_file,
};
pub use dispatch::budget::Spending;
pub use environment::Environment;
pub use estimate::Estimator;
pub use outcome::{Answer, Failure, Progress, Recalled, Spend};
pub use price::Price;
pub use profile::Profile;
pub use provider::Provider;
pub use question::Question;
pub use remote::Address;
pub use trust::{Trust, TrustError};

use dispatch::{Answerer, Ask, Event};
use futures::FutureExt;
use pack::{Member, Pack};
use remote::Remote;
use standing::{Standing, standing_reply};
use std::{
    collections::HashSet,
    mem,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, OnceLock},
};
use store::{Digest, Journal, Key, Reply, lock};
use tokio::sync::{mpsc::UnboundedSender, oneshot, watch};

/// The model calls of one run. Clones share everything; dropping the last abandons the calls in flight.
#[derive(Clone)]
pub struct Models(Arc<Handle>);

/// What one run may buy.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// HTTP requests, retries and repairs included.
    pub max_calls: Option<u64>,
    /// US dollars.
    pub max_cost: Option<f64>,
    /// Ask once more where the stored replies are of no use.
    pub retry_failed: bool,
    /// What earlier runs under the same caps have spent.
    pub spending: Option<Spending>,
}

/// Gathers questions that become possible together, so that the dispatcher sees what they share.
pub struct Batch {
    models: Models,
    priority: usize,
    wave: Mutex<Wave>,
}

/// The questions asked since the last release.
#[derive(Default)]
struct Wave {
    asks: Vec<Ask>,
    /// Each ask holds a clone, so the channel closes when the last of them is answered.
    open: watch::Sender<()>,
}

impl Models {
    /// Starts nothing until a question is released.
    pub fn new(journal: Arc<Journal>, limits: Limits, environment: Environment) -> Self {
        let run = Arc::new(Run { journal, limits, environment, status: Mutex::default() });
        Self(Arc::new(Handle { run, dispatcher: OnceLock::new(), remote: OnceLock::new() }))
    }

    /// From now on, every answer is agreed with this remote before anyone sees it. Contacts nothing yet.
    ///
    /// Work that rests on agreed answers may be reused for as long as the returned digest stays the same.
    pub fn share_through(&self, address: &Address, store_dir: &Path) -> Result<Digest, store::Error> {
        let remote = Remote::open(self.0.run.clone(), address.clone(), store_dir)?;
        Ok(self.0.remote.get_or_init(|| Arc::new(remote)).agreement())
    }

    /// What the journal says, without any call. What a remote could still overrule counts as missing.
    pub fn recall(&self, question: &Question) -> Result<Recalled, store::Error> {
        Ok(match (self.0.run.recall(question)?, self.0.remote.get()) {
            (Recalled::Answer(answer), Some(remote)) if !remote.is_agreed(question, &answer)? => Recalled::Missing,
            (Recalled::Failed(_), Some(_)) => Recalled::Missing,
            (recalled, _) => recalled,
        })
    }

    /// What the journal says once it has the remote's answer, if there is one. Buys and uploads nothing.
    pub async fn consult(&self, question: &Question) -> Result<Recalled, Failure> {
        if let Some(remote) = self.0.remote.get().cloned() {
            let (question, (done, fetched)) = (question.clone(), oneshot::channel());
            let task = async move { _ = done.send(remote.fetch(&question).await) };
            let _ = self.0.dispatcher().send(Event::Task(task.boxed()));
            fetched.await.map_err(abandoned)??;
        }
        self.0.run.recall(question).map_err(|error| Failure::from(&error))
    }

    /// The stored answer to another question, if it has the shape that `question` wants.
    pub fn answer_under(&self, key: Key, question: &Question) -> Result<Option<String>, store::Error> {
        let replies = self.0.run.journal.replies(key)?;
        Ok(standing_reply(&replies, &question.request.schema.value).map(|(_, json)| json))
    }

    /// Calls of a lower priority go first.
    pub fn batch(&self, priority: usize) -> Batch {
        Batch { models: self.clone(), priority, wave: Mutex::default() }
    }

    /// Starts nothing more and abandons the calls in flight. Replies that have arrived are still recorded.
    pub fn stop(&self, reason: impl Into<String>) {
        let reason = Failure::new(reason).hint("run again to go on; every reply that arrived is kept");
        match self.0.remote.get() {
            Some(remote) => remote.halt(reason),
            None => _ = self.0.run.stop(reason),
        }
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
        let mut notices = mem::take(&mut self.0.run.status().notices);
        if let (calls @ 1.., dollars) = mem::take(&mut self.0.run.status().maybe_billed) {
            let most = if dollars > 0.0 { format!(", at most ${dollars:.2} in all") } else { String::new() };
            notices.push(format!(
                "calls that broke off and may have been billed: {calls}{most}; they count in full towards the caps"
            ));
        }
        notices.extend(self.0.remote.get().and_then(|remote| remote.take_notice()));
        notices
    }
}

impl Batch {
    /// Queues the question at once; it is sent after the next [`release`](Self::release). Within a priority, a lower
    /// place goes first. Any executor may poll the future. It is ready when all that were released with it are, so that
    /// an asker is woken once for them, and not once for each.
    pub fn ask(
        &self,
        question: Question,
        place: usize,
    ) -> impl Future<Output = Result<Answer, Failure>> + Send + use<> {
        let ((outcome, answered), mut wave) = (oneshot::channel(), lock(&self.wave));
        let (answer, mut open) = (Answerer { outcome, _wave: Some(wave.open.clone()) }, wave.open.subscribe());
        wave.asks.push(Ask { question, priority: self.priority, place, answer });
        async move {
            let _closed = open.changed().await;
            answered.await.map_err(abandoned)?
        }
    }

    /// Hands over everything asked since the last release.
    pub fn release(&self) {
        let asks = mem::take(&mut *lock(&self.wave)).asks;
        if !asks.is_empty() {
            let dispatcher = self.models.0.dispatcher();
            let event = match self.models.0.remote.get().cloned() {
                Some(remote) => Event::Task(remote.answer(asks, dispatcher.clone()).boxed()),
                None => Event::Asked(asks),
            };
            // If the dispatcher is gone, the asks are dropped, which their futures report.
            let _ = dispatcher.send(event);
        }
    }
}

struct Handle {
    run: Arc<Run>,
    dispatcher: OnceLock<UnboundedSender<Event>>,
    remote: OnceLock<Arc<Remote>>,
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
    cuts: cut_prompt::Cuts,
    /// Calls that brought no reply but may have been billed, and the most that they can have cost.
    maybe_billed: (u64, f64),
}

/// What the journal holds for a question.
struct Stored {
    replies: Vec<Reply>,
    /// How many of them `retry_failed` sets aside.
    ignored: usize,
    standing: Standing,
}

impl Handle {
    fn dispatcher(&self) -> &UnboundedSender<Event> {
        self.dispatcher.get_or_init(|| dispatch::start(&self.run))
    }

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
    fn recall(&self, question: &Question) -> Result<Recalled, store::Error> {
        Ok(match self.look_up(question)?.standing {
            Standing::Answered(answer) => Recalled::Answer(answer),
            Standing::Failed(failure) => Recalled::Failed(failure),
            Standing::Open(_) => Recalled::Missing,
        })
    }

    fn look_up(&self, question: &Question) -> Result<Stored, store::Error> {
        let replies = self.journal.replies(question.key())?;
        let (ignored, standing) = match Standing::of(question, &replies, 0) {
            Standing::Failed(_) if self.limits.retry_failed && !self.status().given_up.contains(&question.key()) => {
                (replies.len(), Standing::of(question, &replies, replies.len()))
            }
            standing => (0, standing),
        };
        Ok(Stored { replies, ignored, standing })
    }

    /// The requests that the dispatcher would make if these questions were released together.
    fn packs<'a>(&self, questions: impl IntoIterator<Item = &'a Question>) -> Result<Vec<Pack>, store::Error> {
        let mut members = Vec::new();
        for question in questions {
            if let Standing::Open(attempt) = self.look_up(question)?.standing {
                members.push(Member { question: question.clone(), attempt });
            }
        }
        Ok(Pack::all(members))
    }

    /// Gives the first reason, which stands for all, so that the user reads one error.
    fn stop(&self, reason: Failure) -> Failure {
        self.status().stopped.get_or_insert(reason.stopping()).clone()
    }

    fn status(&self) -> MutexGuard<'_, Status> {
        lock(&self.status)
    }
}

fn abandoned(_: oneshot::error::RecvError) -> Failure {
    Failure::new("the model call was abandoned").stopping()
}

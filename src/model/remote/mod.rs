//! The shared reply cache, which stands between the askers and the dispatcher.
//!
//! An answer is *agreed* once the journal and the remote are known to hold the same one, and no other answer is handed
//! out. So a question is looked up there, bought if nobody has it, and offered with create-if-absent; whatever the
//! remote then holds is the answer. A reply that was bought without the remote takes the same path when it is next
//! asked for, less the purchase. That is why nothing keeps a list of what is yet to be uploaded.

mod address;
mod agreed;
mod client;
mod object;

pub use address::Address;

use super::{
    Answer, Failure, Question, Run,
    dispatch::{Answerer, Ask, Event},
    lock,
    pack::{Member, Pack},
    standing::{Attempt, Standing, standing_reply},
};
use agreed::Agreed;
use client::Client;
use futures::future::join_all;
use std::{
    mem,
    path::Path,
    slice,
    sync::{Arc, Mutex},
};
use store::{Digest, Reply};
use tokio::sync::{OnceCell, Semaphore, mpsc::UnboundedSender, oneshot, watch};

/// How many requests to the remote are in flight at most.
const AT_ONCE: usize = 32;

/// One run's use of a remote. Nothing is contacted until a question needs it.
pub(super) struct Remote {
    run: Arc<Run>,
    address: Address,
    agreed: Mutex<Agreed>,
    client: OnceCell<Result<Client, Failure>>,
    writable: OnceCell<Result<(), Failure>>,
    slots: Semaphore,
    /// Why no more is asked of the remote. A run that has only stopped buying still fetches and uploads.
    halted: watch::Sender<Option<Failure>>,
    traffic: Mutex<Traffic>,
}

#[derive(Default)]
struct Traffic {
    fetched: usize,
    uploaded: usize,
    replaced: usize,
}

impl Remote {
    pub fn open(run: Arc<Run>, address: Address, store_dir: &Path) -> store::Result<Self> {
        Ok(Self {
            agreed: Mutex::new(Agreed::open(store_dir, &address)?),
            run,
            address,
            client: OnceCell::new(),
            writable: OnceCell::new(),
            slots: Semaphore::new(AT_ONCE),
            halted: watch::Sender::new(None),
            traffic: Mutex::default(),
        })
    }

    pub fn agreement(&self) -> Digest {
        lock(&self.agreed).name()
    }

    pub fn is_agreed(&self, question: &Question, answer: &Answer) -> store::Result<bool> {
        lock(&self.agreed).contains(question.key(), &answer.json)
    }

    /// Answers what the remote can, and hands the rest to the dispatcher together, as they came.
    pub async fn answer(self: Arc<Self>, asks: Vec<Ask>, dispatcher: UnboundedSender<Event>) {
        let missing = join_all(asks.into_iter().map(|ask| self.answer_unless_missing(ask))).await;
        let (asks, offers): (Vec<_>, Vec<_>) = missing.into_iter().flatten().map(|ask| self.intercept(ask)).unzip();
        // If the dispatcher is gone, the asks are dropped, which their futures report.
        let _ = dispatcher.send(Event::Asked(asks));
        join_all(offers).await;
    }

    /// The remote's answer, if it has one, which is then the journal's too.
    pub async fn fetch(self: &Arc<Self>, question: &Question) -> Result<Option<Answer>, Failure> {
        let Some(bytes) = self.contact(async |client| client.get(question.key()).await).await? else { return Ok(None) };
        let theirs = object::read(&bytes, question.key()).and_then(|reply| match usable(question, &reply) {
            Some(answer) => Ok((reply, answer)),
            None => Err("it does not hold an answer of the shape that was asked for"),
        });
        let (reply, answer) = theirs.map_err(|flaw| self.address.bad_object(question.key(), flaw))?;
        self.agree(question, reply, answer).await.map(Some)
    }

    /// The first reason stands.
    pub fn halt(&self, reason: Failure) {
        self.run.stop(reason.clone());
        self.halted.send_modify(|halted| _ = halted.get_or_insert(reason.stopping()));
    }

    pub fn take_notice(&self) -> Option<String> {
        let Traffic { fetched, uploaded, replaced } = mem::take(&mut *lock(&self.traffic));
        let counts = [(fetched, "fetched"), (uploaded, "uploaded"), (replaced, "replaced by the first writer's")];
        let counts: Vec<_> = counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
        (!counts.is_empty()).then(|| format!("replies shared through {}: {}", self.address, counts.join(", ")))
    }

    async fn answer_unless_missing(self: &Arc<Self>, ask: Ask) -> Option<Ask> {
        let outcome = match self.fetch(&ask.question).await.transpose() {
            Some(outcome) => outcome,
            // Before anything is bought, so that a remote which would not take the reply costs nothing.
            None => match self.contact(async |client| self.check_writable(client).await).await {
                Ok(()) => return Some(ask),
                Err(failure) => Err(failure),
            },
        };
        ask.answer.send(outcome);
        None
    }

    async fn check_writable(&self, client: &Client) -> Result<(), Failure> {
        self.writable.get_or_init(|| client.check_writable()).await.clone()
    }

    /// The ask as the dispatcher gets it, and the work of offering its answer before the asker hears.
    fn intercept(self: &Arc<Self>, mut ask: Ask) -> (Ask, impl Future<Output = ()>) {
        let (ours, answered) = oneshot::channel();
        let (asker, question) =
            (mem::replace(&mut ask.answer, Answerer { outcome: ours, _wave: None }), ask.question.clone());
        let offer = async move {
            let outcome = match answered.await {
                Ok(Ok(Answer { spent, is_new, .. })) => match self.offer(&question).await {
                    Ok(answer) => Ok(Answer { spent, is_new, ..answer }),
                    Err(failure) => Err(Failure { spent, ..failure }),
                },
                Ok(failed) => failed,
                Err(_) => return,
            };
            asker.send(outcome);
        };
        (ask, offer)
    }

    /// Uploads the journal's answer, unless another machine was first.
    async fn offer(self: &Arc<Self>, question: &Question) -> Result<Answer, Failure> {
        let key = question.key();
        let replies = self.run.journal.replies(key).map_err(|error| Failure::from(&error))?;
        let ours = standing_reply(&replies, &question.request.schema.value);
        let ours = ours.and_then(|(reply, _)| Some((reply.clone(), usable(question, reply)?)));
        let (reply, answer) = ours.ok_or_else(|| Failure::new("the journal lost the reply").hint("run again"))?;
        let bytes = object::write(key, &reply)?;
        if self.contact(async |client| client.create(key, bytes).await).await? {
            lock(&self.traffic).uploaded += 1;
            return self.agree(question, reply, answer).await;
        }
        let theirs = self.fetch(question).await?;
        theirs.ok_or_else(|| self.address.bad_object(key, "its name is taken, yet it cannot be read"))
    }

    /// Makes the remote's reply the one that stands in the journal, on disk.
    async fn agree(self: &Arc<Self>, question: &Question, reply: Reply, answer: Answer) -> Result<Answer, Failure> {
        let (remote, question) = (self.clone(), question.clone());
        let recorded = tokio::task::spawn_blocking(move || {
            let answer = remote.adopt(&question, reply, answer)?;
            remote.run.journal.sync()?;
            lock(&remote.agreed).insert(question.key(), &answer.json).map(|()| answer)
        });
        let recorded = recorded.await.map_err(|_| Failure::new("the journal's writer has ended").stopping())?;
        recorded.map_err(|error| Failure::from(&error)).inspect_err(|failure| self.halt(failure.clone()))
    }

    fn adopt(&self, question: &Question, reply: Reply, theirs: Answer) -> store::Result<Answer> {
        // Held throughout, since two chunks can ask the same question.
        let mut traffic = lock(&self.traffic);
        let (journal, key) = (&self.run.journal, question.key());
        // Requests are not shared, so the one that stands beside the reply is the question as if asked alone.
        let asked = Pack::of(vec![Member { question: question.clone(), attempt: Attempt::default() }]).asked();
        let replies = journal.replies(key)?;
        match Standing::of(question, &replies, 0) {
            Standing::Answered(ours) if ours.json == theirs.json => return Ok(ours),
            Standing::Answered(_) => {
                journal.replace(key, &[(asked, Reply { attempt: 0, ..reply })])?;
                traffic.replaced += 1;
            }
            Standing::Failed(_) | Standing::Open(_) => {
                let attempt = replies.last().map_or(0, |last| last.attempt + 1);
                journal.append(key, &asked, &Reply { attempt, ..reply })?;
                traffic.fetched += 1;
            }
        }
        Ok(theirs)
    }

    /// One request. Its failure ends all the others at once, and stops the run.
    async fn contact<T>(&self, request: impl AsyncFnOnce(&Client) -> Result<T, Failure>) -> Result<T, Failure> {
        let exchange = async {
            let _slot = self.slots.acquire().await;
            let client = self.client.get_or_init(|| Client::connect(&self.address, &self.run.environment)).await;
            request(client.as_ref().map_err(Failure::clone)?).await
        };
        let mut halted = self.halted.subscribe();
        tokio::select! {
            biased;
            _ = halted.wait_for(Option::is_some) => {}
            result = exchange => match result {
                Ok(value) => return Ok(value),
                Err(failure) => self.halt(failure),
            },
        }
        Err(self.halted.borrow().clone().expect("a halt has a reason"))
    }
}

fn usable(question: &Question, reply: &Reply) -> Option<Answer> {
    match Standing::of(question, slice::from_ref(reply), 0) {
        Standing::Answered(answer) => Some(answer),
        Standing::Failed(_) | Standing::Open(_) => None,
    }
}

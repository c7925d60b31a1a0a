//! Where a walk's questions go: to the models, or to something that only takes note of them.

use crate::{
    engine::{Bill, Bytes, Call, Fetched, Refusal},
    model::{Answer, Batch, Failure, Models, Question, Recalled, Spend},
};
use futures::{FutureExt, future::BoxFuture};
use store::Key;

pub trait Oracle: Send + Sync {
    fn ask(&self, ask: Ask<'_>) -> BoxFuture<'static, anyhow::Result<Fetched<Bytes>>>;

    /// The session has asked all that it can for now.
    fn release(&self, _session: usize) {}
}

pub struct Ask<'a> {
    pub question: Question,
    /// The place of the session in the campaign, and of the chunk in the session.
    pub session: usize,
    pub chunk: usize,
    pub call: Call,
    /// A plausible answer that costs nothing.
    pub guess: &'a dyn Fn() -> String,
}

/// Recalls each answer, or buys it.
pub struct Live {
    models: Models,
    /// Earlier sessions go first, so that a chunk's calls follow each other while its prefix is cached.
    batches: Vec<Batch>,
}

impl Live {
    pub fn new(models: &Models, sessions: usize) -> Self {
        Self { models: models.clone(), batches: (0..sessions).map(|session| models.batch(session)).collect() }
    }
}

impl Oracle for Live {
    fn ask(&self, Ask { question, session, chunk, .. }: Ask<'_>) -> BoxFuture<'static, anyhow::Result<Fetched<Bytes>>> {
        let key = question.key();
        let known = match self.models.recall(&question) {
            Ok(Recalled::Missing) => {
                return self.batches[session].ask(question, chunk).map(move |outcome| fetched(key, outcome)).boxed();
            }
            Ok(Recalled::Answer(answer)) => fetched(key, Ok(answer)),
            Ok(Recalled::Failed(failure)) => fetched(key, Err(failure)),
            Err(error) => Err(error.into()),
        };
        std::future::ready(known).boxed()
    }

    fn release(&self, session: usize) {
        self.batches[session].release();
    }
}

/// A model's answer or failure, in the engine's terms.
pub fn fetched(key: Key, outcome: Result<Answer, Failure>) -> anyhow::Result<Fetched<Bytes>> {
    match outcome {
        Ok(Answer { json, spent, worth, .. }) => Ok(Fetched {
            value: Bytes(json.into_bytes()),
            key,
            spent: bill(spent),
            worth: bill(worth),
            waited: spent.waited,
            guessed: false,
        }),
        Err(Failure { message, hint, spent, .. }) => Err(Refusal { message, hint, spent: bill(spent) }.into()),
    }
}

pub fn bill(spend: Spend) -> Bill {
    Bill { calls: spend.calls, tokens: spend.usage, cost: spend.cost }
}

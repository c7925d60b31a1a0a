//! Where a walk's questions go: to the models, or to something that only takes note of them.

use super::Job;
use crate::{
    engine::{Bill, Bytes, Call, Fetched, Refusal},
    model::{Answer, Batch, Failure, Models, Question, Recalled, Spend},
};
use futures::{FutureExt, future::BoxFuture};
use std::collections::HashMap;
use store::Key;

pub trait Asker: Send + Sync {
    fn ask(&self, ask: Ask<'_>) -> BoxFuture<'static, anyhow::Result<Fetched<Bytes>>>;

    /// The session, or with none the campaign, has asked all that it can for now.
    fn release(&self, _session: Option<&str>) {}
}

pub struct Ask<'a> {
    pub question: Question,
    /// Within a session, calls with a lower place go first.
    pub place: usize,
    pub call: Call,
    /// A plausible answer that costs nothing.
    pub guess: &'a (dyn Fn() -> String + Sync),
}

/// Recalls each answer, or buys it.
pub struct Live {
    models: Models,
    /// Earlier sessions go first, so that a chunk's calls follow each other while its prefix is cached.
    sessions: HashMap<String, Batch>,
    campaign: Batch,
}

impl Live {
    pub fn new(models: &Models, job: &Job) -> Self {
        let sessions = job.sessions.iter().enumerate().map(|(at, job)| (job.session.id.clone(), models.batch(at)));
        Self { models: models.clone(), sessions: sessions.collect(), campaign: models.batch(0) }
    }

    fn batch(&self, session: Option<&str>) -> &Batch {
        session.and_then(|id| self.sessions.get(id)).unwrap_or(&self.campaign)
    }
}

impl Asker for Live {
    fn ask(&self, Ask { question, place, call, .. }: Ask<'_>) -> BoxFuture<'static, anyhow::Result<Fetched<Bytes>>> {
        let key = question.key();
        let known = match self.models.recall(&question) {
            Ok(Recalled::Missing) => {
                let asked = self.batch(call.group.as_deref()).ask(question, place);
                return asked.map(move |outcome| fetched(key, outcome)).boxed();
            }
            Ok(Recalled::Answer(answer)) => fetched(key, Ok(answer)),
            Ok(Recalled::Failed(failure)) => fetched(key, Err(failure)),
            Err(error) => Err(error.into()),
        };
        std::future::ready(known).boxed()
    }

    fn release(&self, session: Option<&str>) {
        self.batch(session).release();
    }
}

/// A model's answer or failure, in the engine's terms.
pub fn fetched(key: Key, outcome: Result<Answer, Failure>) -> anyhow::Result<Fetched<Bytes>> {
    match outcome {
        Ok(Answer { json, is_new, spent, worth, .. }) => Ok(Fetched {
            value: Bytes(json.into_bytes()),
            key,
            is_new,
            spent: bill(spent),
            worth: bill(worth),
            waited: spent.waited,
            guessed: false,
        }),
        Err(Failure { message, hint, spent, is_gap, .. }) => {
            Err(Refusal { message, hint, spent: bill(spent), is_final: is_gap }.into())
        }
    }
}

pub fn bill(spend: Spend) -> Bill {
    Bill { calls: spend.calls, tokens: spend.usage, cost: spend.cost }
}

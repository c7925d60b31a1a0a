//! A dry walk of the pipeline: what a run would do, found by doing it without a model or a write.

use super::run::{engine, recovering};
use crate::{
    Campaign, Error, Result,
    engine::{Bill, Bytes, Call, Fetched, Tally, Walked},
    model::{Estimator, Models, Question, Recalled},
    pipeline::{self, Ask, Asker, Job, Services, fetched},
    publish::{Manifest, Publisher},
    sync::lock,
};
use futures::{FutureExt, future::BoxFuture};
use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::Duration,
};
use store::{Key, Store};

/// A question that has no answer yet.
pub struct Open<'a> {
    pub question: &'a Question,
    /// It can be asked now. Otherwise it waits on other answers, and may come out differently.
    pub is_certain: bool,
}

type Listener = Arc<dyn Fn(Open<'_>) + Send + Sync>;

/// Walks `job` as a run would, and tells `listener` of each open question once. In the tally, those
/// are the computed `extract` nodes, with what they are expected to cost.
pub fn dry_run(
    campaign: &Campaign,
    store: &Arc<Store>,
    job: &Arc<Job>,
    models: &Models,
    listener: Listener,
) -> Result<Tally> {
    Ok(walk_dry(campaign, store, job, models, listener)?.tally)
}

/// As [`dry_run`], with the manifest that the run would publish.
pub(super) fn walk_dry(
    campaign: &Campaign,
    store: &Arc<Store>,
    job: &Arc<Job>,
    models: &Models,
    listener: Listener,
) -> Result<Walked<Manifest>> {
    let walked = recovering(store, || {
        let asker = Guesser { models: models.clone(), listener: listener.clone(), met: Arc::default() };
        let services =
            Arc::new(Services::new(Box::new(asker), Publisher::new(campaign.out_dir(), store.clone(), None)));
        engine(store, job, models, &services, None)?.walk(|scope| pipeline::walk(scope, job.clone(), services.clone()))
    });
    // Only an unusable shared cache stops a dry run. What it holds would pass for unanswered.
    models.stopped().map_or(Ok(walked?), |failure| Err(Error::failed(failure.message).with_hint(failure.hint)))
}

/// Guesses each missing answer, so that the walk can go on to the questions that depend on it.
#[derive(Clone)]
struct Guesser {
    models: Models,
    listener: Listener,
    met: Arc<Mutex<(HashSet<Key>, Estimator)>>,
}

impl Asker for Guesser {
    fn ask(&self, Ask { question, call, guess, .. }: Ask<'_>) -> BoxFuture<'static, anyhow::Result<Fetched<Bytes>>> {
        if let Ok(Recalled::Answer(answer)) = self.models.recall(&question) {
            return std::future::ready(fetched(question.key(), Ok(answer))).boxed();
        }
        let (guesser, guess) = (self.clone(), guess());
        async move { guesser.answer(&question, call, guess).await }.boxed()
    }
}

impl Guesser {
    async fn answer(&self, question: &Question, call: Call, guess: String) -> anyhow::Result<Fetched<Bytes>> {
        let key = question.key();
        match self.models.consult(question).await {
            Ok(Recalled::Answer(answer)) => return fetched(key, Ok(answer)),
            Ok(Recalled::Failed(failure)) | Err(failure) => return fetched(key, Err(failure)),
            Ok(Recalled::Missing) => {}
        }
        let estimate = {
            let (met, estimator) = &mut *lock(&self.met);
            met.insert(key).then(|| estimator.estimate(question))
        };
        let spent = estimate.map_or_else(Bill::default, |estimate| {
            (self.listener)(Open { question, is_certain: !call.guessed });
            Bill { calls: 1, tokens: estimate.usage, cost: estimate.cost }
        });
        // After a small edit, the answer to the chunk as it was is the best guess.
        let before = call.before.map(|before| self.models.answer_under(before, question)).transpose()?.flatten();
        let value = Bytes(before.unwrap_or(guess).into_bytes());
        Ok(Fetched {
            value,
            key,
            is_new: spent.calls > 0,
            spent,
            worth: Bill::default(),
            waited: Duration::ZERO,
            guessed: true,
        })
    }
}

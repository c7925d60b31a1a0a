//! A dry walk of the pipeline: what a run would do, found by doing it without a model or a write.

use super::run::{engine, recovering};
use crate::{
    Campaign, Error, Result,
    engine::{Bill, Bytes, Fetched, Tally, Walked},
    model::{Estimator, Failure, Models, Question, Recalled, Spend},
    pipeline::{self, Ask, Asker, Job, Services, bill, fetched},
    publish::{Manifest, Publisher},
};
use futures::{
    FutureExt,
    channel::oneshot,
    future::{BoxFuture, Shared, join_all},
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};
use store::{Store, lock};

/// Questions that have no answer yet, and that a run would release together.
pub struct Open<'a> {
    pub questions: &'a [Question],
    /// How many requests they make.
    pub calls: u64,
    /// They can be asked now. Otherwise they wait on other answers, and may come out differently.
    pub is_certain: bool,
}

pub type Listener = Arc<dyn Fn(Open<'_>) + Send + Sync>;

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
pub fn walk_dry(
    campaign: &Campaign,
    store: &Arc<Store>,
    job: &Arc<Job>,
    models: &Models,
    listener: Listener,
) -> Result<Walked<Manifest>> {
    let walked = recovering(store, || {
        let estimator = Arc::new(Mutex::new(Estimator::new(models)));
        let asker = Guesser { models: models.clone(), listener: listener.clone(), estimator, asked: Arc::default() };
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
    estimator: Arc<Mutex<Estimator>>,
    /// By session, since its last release.
    asked: Arc<Mutex<BySession>>,
}

/// What the journal says of each question of a release, and its share of the calls if it is open.
type Released = Shared<BoxFuture<'static, Arc<[(Result<Recalled, Failure>, Option<Spend>)]>>>;
type BySession = HashMap<Option<Arc<str>>, Vec<Waiting>>;
/// With whether it rests on a guess.
type Waiting = (Question, bool, oneshot::Sender<(Released, usize)>);

impl Asker for Guesser {
    fn ask(&self, Ask { question, call, guess, .. }: Ask<'_>) -> BoxFuture<'static, anyhow::Result<Fetched<Bytes>>> {
        let key = question.key();
        if let Ok(Recalled::Answer(answer)) = self.models.recall(&question) {
            return std::future::ready(fetched(key, Ok(answer))).boxed();
        }
        let (models, guess, (sender, released)) = (self.models.clone(), guess(), oneshot::channel());
        lock(&self.asked).entry(call.group.clone()).or_default().push((question.clone(), call.guessed, sender));
        let answer = async move {
            let (released, at) = released.await?;
            let share = match released.await[at].clone() {
                (Ok(Recalled::Answer(answer)), _) => return fetched(key, Ok(answer)),
                (Ok(Recalled::Failed(failure)) | Err(failure), _) => return fetched(key, Err(failure)),
                (Ok(Recalled::Missing), share) => share,
            };
            // After a small edit, the answer to the chunk as it was is the best guess.
            let before = call.before.map(|before| models.answer_under(before, &question)).transpose()?.flatten();
            let value = Bytes(before.unwrap_or(guess).into_bytes());
            let (is_new, spent) = (share.is_some(), bill(share.unwrap_or_default()));
            Ok(Fetched { value, key, is_new, spent, worth: Bill::default(), waited: Duration::ZERO, guessed: true })
        };
        answer.boxed()
    }

    fn release(&self, session: Option<&str>) {
        let Some(waiting) = lock(&self.asked).remove(&session.map(Arc::from)) else { return };
        let (certain, guessed): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|(_, guessed, _)| !guessed);
        for (waiting, is_certain) in [(certain, true), (guessed, false)] {
            let (questions, senders): (_, Vec<_>) =
                waiting.into_iter().map(|(asked, _, sender)| (asked, sender)).unzip();
            let released = self.clone().estimate(questions, is_certain).boxed().shared();
            senders.into_iter().enumerate().for_each(|(at, sender)| _ = sender.send((released.clone(), at)));
        }
    }
}

impl Guesser {
    async fn estimate(
        self,
        questions: Vec<Question>,
        is_certain: bool,
    ) -> Arc<[(Result<Recalled, Failure>, Option<Spend>)]> {
        let recalled = join_all(questions.iter().map(|question| self.models.consult(question))).await;
        let shares = match lock(&self.estimator).estimate(&questions) {
            Ok(shares) => shares,
            Err(error) => return vec![(Err(Failure::from(&error)), None); questions.len()].into(),
        };
        let open: Vec<_> =
            questions.into_iter().zip(&shares).filter_map(|(asked, share)| share.and(Some(asked))).collect();
        if !open.is_empty() {
            let calls = shares.iter().flatten().map(|share| share.calls).sum();
            (self.listener)(Open { questions: &open, calls, is_certain });
        }
        recalled.into_iter().zip(shares).collect()
    }
}

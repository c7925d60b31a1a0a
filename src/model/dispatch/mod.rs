//! Buys what the journal lacks. One thread owns all of this state, and hears of everything else through events.
//!
//! A question goes: [`admit`](Dispatcher::admit), its service's queue, [`launch`](Dispatcher::launch),
//! [`land`](Dispatcher::land), the recorder, [`recorded`](Dispatcher::recorded). A retry or a repair queues again.

pub(super) mod budget;
mod job;
mod pace;
mod queue;
mod recorder;
mod service;

use super::{
    Answer, Failure, Profile, Progress, Question, Run, Spend,
    standing::Standing,
    wire::{Call, Complaint, Received, Trouble},
};
use budget::{Budget, Claim};
use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, LocalBoxFuture},
    stream::FuturesUnordered,
};
use job::Job;
use pace::{Pace, Verdict};
use queue::{Flight, Queue, Rank};
use recorder::{Recorded, Recorder};
use service::Service;
use std::{
    collections::{BTreeSet, HashMap},
    io, mem,
    rc::Rc,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};
use store::{Ending, Key};
use tokio::sync::{
    mpsc::{self, UnboundedReceiver, UnboundedSender},
    oneshot,
};

pub enum Event {
    Asked(Vec<Ask>),
    Recorded(Vec<Recorded>),
    /// Work of the shared cache, which borrows this thread's runtime.
    Errand(BoxFuture<'static, ()>),
    /// The run has been stopped, and the calls in flight are not worth waiting for.
    Abandon,
    /// Nobody is listening any more.
    Close,
}

pub struct Ask {
    pub question: Question,
    pub priority: usize,
    pub place: usize,
    pub answer: Answerer,
}

type Answerer = oneshot::Sender<Result<Answer, Failure>>;

pub(super) fn start(run: &Arc<Run>) -> UnboundedSender<Event> {
    let (sender, events) = mpsc::unbounded_channel();
    let spawn = |run: Arc<Run>| -> io::Result<()> {
        let parking = run.clone();
        let gather = move || let_replies_gather(&parking);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().on_thread_park(gather).build()?;
        let recorder = Recorder::start(run.clone(), sender.clone())?;
        let serve = move || runtime.block_on(Dispatcher::new(run, recorder).serve(events));
        thread::Builder::new().name("model-calls".into()).spawn(serve).map(drop)
    };
    if let Err(error) = spawn(run.clone()) {
        run.stop(Failure::new(format!("cannot start making model calls: {error}")));
    }
    sender
}

/// Waking for each reply of a fast server costs a tenth of a run's CPU. With many calls in flight and more
/// waiting, the server has plenty to do while a few replies gather, and a real call takes far longer.
fn let_replies_gather(run: &Run) {
    let Progress { in_flight, queued, .. } = run.status().progress;
    if in_flight >= 16 && queued >= 64 {
        thread::sleep(Duration::from_millis(4));
    }
}

struct Dispatcher {
    run: Arc<Run>,
    recorder: Recorder,
    budget: Budget,
    pools: Vec<Pool>,
    jobs: HashMap<Key, Job>,
    retries: BTreeSet<(Instant, Key)>,
    flights: HashMap<Key, (Flight, Claim)>,
    exchanges: FuturesUnordered<LocalBoxFuture<'static, (Key, Result<Received, Complaint>)>>,
    /// Told after the progress is published, so that an asker never sees stale figures.
    finished: Vec<(Job, Result<Answer, Failure>)>,
    arrivals: usize,
    progress: Progress,
}

/// The calls under one profile.
struct Pool {
    service: Rc<Service>,
    queue: Queue,
    pace: Pace,
}

impl Dispatcher {
    fn new(run: Arc<Run>, recorder: Recorder) -> Self {
        Self {
            budget: Budget::new(run.limits),
            run,
            recorder,
            pools: Vec::new(),
            jobs: HashMap::new(),
            retries: BTreeSet::new(),
            flights: HashMap::new(),
            exchanges: FuturesUnordered::new(),
            finished: Vec::new(),
            arrivals: 0,
            progress: Progress::default(),
        }
    }

    async fn serve(mut self, mut events: UnboundedReceiver<Event>) {
        loop {
            let pauses = self.pools.iter().filter_map(|pool| pool.pace.paused_until);
            let alarm = pauses.chain(self.retries.first().map(|(at, _)| *at)).min();
            tokio::select! {
                biased;
                event = events.recv() => match event {
                    Some(Event::Asked(asks)) => asks.into_iter().for_each(|ask| self.admit(ask)),
                    Some(Event::Recorded(group)) => group.into_iter().for_each(|entry| self.recorded(entry)),
                    Some(Event::Errand(errand)) => drop(tokio::spawn(errand)),
                    Some(Event::Abandon) => self.abandon(),
                    Some(Event::Close) | None => return,
                },
                Some((key, result)) = self.exchanges.next() => self.land(key, result),
                Some(()) = async { tokio::time::sleep_until(alarm?.into()).map(Some).await } => {}
            }
            if self.run.status().stopped.is_none() {
                self.launch();
            }
            self.fail_waiting_if_stopped();
            self.publish();
        }
    }

    /// The one place where a question that the journal cannot answer becomes a purchase.
    fn admit(&mut self, Ask { question, priority, place, answer }: Ask) {
        let key = question.key();
        if let Some(job) = self.jobs.get_mut(&key) {
            return job.askers.push(answer);
        }
        self.arrivals += 1;
        let mut job = Job::new(question, Rank { priority, place, arrival: self.arrivals }, answer);
        match self.run.look_up(&job.question) {
            Ok((replies, standing)) => {
                // A repair that an earlier run did not get to carries on from that run's replies.
                let repairs = if let Standing::Open(attempt) = &standing { attempt.repairs.len() } else { 0 };
                (job.forgiven, job.replies) = (replies.len() - repairs, replies);
                self.advance(job, standing);
            }
            Err(error) => self.stop(job, Failure::from(&error)),
        }
    }

    fn advance(&mut self, mut job: Job, standing: Standing) {
        job.attempt = match standing {
            Standing::Answered(answer) => return self.finished.push((job, Ok(answer))),
            Standing::Failed(failure) => return self.finished.push((job, Err(failure))),
            Standing::Open(attempt) => attempt,
        };
        if let Err(failure) = job.check_size() {
            return self.finished.push((job, Err(failure)));
        }
        job.pool = match self.pool_for(&job.question.profile) {
            Ok(pool) => pool,
            Err(failure) => return self.stop(job, failure),
        };
        (job.underway, job.tries) = (false, Default::default());
        let key = job.question.key();
        self.pools[job.pool].queue.push(job.rank, key, &job.question.prefixes);
        self.jobs.insert(key, job);
    }

    fn pool_for(&mut self, profile: &Arc<Profile>) -> Result<usize, Failure> {
        if let Some(index) = self.pools.iter().position(|pool| pool.service.profile == *profile) {
            return Ok(index);
        }
        let service = Rc::new(Service::new(profile.clone(), self.run.environment.endpoint(profile)?)?);
        self.pools.push(Pool { service, queue: Queue::new(profile.caching()), pace: Pace::new(profile.concurrency()) });
        Ok(self.pools.len() - 1)
    }

    /// Fills every free slot.
    fn launch(&mut self) {
        let now = Instant::now();
        while let Some(&(_, key)) = self.retries.first().filter(|(at, _)| *at <= now) {
            self.retries.pop_first();
            let job = &self.jobs[&key];
            self.pools[job.pool].queue.push(job.rank, key, &job.question.prefixes);
        }
        let mut refusal = None;
        for Pool { service, queue, pace } in &mut self.pools {
            while pace.has_slot(now)
                && let Some(key) = queue.peek(now)
            {
                let job = self.jobs.get_mut(&key).expect("a queued key has a job");
                let (question, attempt, profile) = (&job.question, &job.attempt, &service.profile);
                let bytes = attempt.bytes(question);
                let claim = Claim::new(service.is_remote(), profile.known_price(), bytes, profile.output_limit());
                if let Err(failure) = self.budget.reserve(claim) {
                    refusal = Some(failure);
                    break;
                }
                let flight = queue.start(now);
                let body =
                    Call { question, attempt, marks: &flight.marks, with_schema: question.sends_schema() }.body();
                let service = service.clone();
                self.exchanges.push(Box::pin(async move { (key, service.exchange(body).await) }));
                self.flights.insert(key, (flight, claim));
                job.underway = true;
                pace.in_flight += 1;
            }
        }
        // Calls in flight usually cost less than was reserved for them.
        if let Some(failure) = refusal.filter(|_| self.flights.is_empty()) {
            self.run.stop(failure);
        }
    }

    fn land(&mut self, key: Key, result: Result<Received, Complaint>) {
        let (flight, claim) = self.flights.remove(&key).expect("an exchange has a flight");
        let mut job = self.jobs.remove(&key).expect("a flight has a job");
        let Pool { service, queue, pace } = &mut self.pools[job.pool];
        pace.in_flight -= 1;
        queue.land(&flight, result.is_ok());

        let result = result.map(|received| received.into_reply(Some(&service.profile), service.profile.output_limit()));
        let mut spend = Spend { calls: 1, waited: flight.began.elapsed(), ..Spend::default() };
        match result.as_ref().map_err(|complaint| complaint.trouble) {
            Ok(reply) => {
                (spend.usage, spend.cost) = (reply.usage, reply.cost);
                // A server that reports no usage must not slip under the cap.
                let cost = if reply.usage == Default::default() { claim.dollars } else { reply.cost };
                self.budget.settle(claim, cost.unwrap_or(0.0));
            }
            Err(Trouble::Unreachable) => {
                spend.calls = 0;
                self.budget.refund(claim);
            }
            // It may have been billed, so its reservation stays.
            Err(Trouble::TimedOut | Trouble::Garbled) => {}
            Err(_) => self.budget.settle(claim, 0.0),
        }
        job.spent += spend;
        self.progress.spend += spend;

        match result {
            Ok(mut reply) => {
                pace.answered();
                if reply.ending == Ending::Complete && job.question.was_cut(reply.usage) {
                    // It was paid for, so it is kept, but as a reply that nobody will use.
                    reply.ending = Ending::Truncated { limit: service.profile.output_limit() };
                }
                reply.attempt = job.attempt.number;
                self.recorder.record(key, &job.attempt.asked(&job.question), &reply);
                job.replies.push(reply);
            }
            Err(complaint) => {
                let failure = service.failure(&complaint);
                match pace.judge(&complaint, &mut job.tries, Instant::now()) {
                    Verdict::FailCall => return self.finished.push((job, Err(failure))),
                    Verdict::StopRun => return self.stop(job, failure),
                    Verdict::RetryAt(at) => self.retries.insert((at, key)),
                };
                job.underway = false;
            }
        }
        self.jobs.insert(key, job);
    }

    fn recorded(&mut self, (key, result): Recorded) {
        let job = self.jobs.remove(&key).expect("a recorded reply has a job");
        if let Err(failure) = result {
            return self.stop(job, failure);
        }
        let standing = Standing::of(&job.question, &job.replies, job.forgiven);
        if matches!(standing, Standing::Failed(_)) {
            self.run.status().given_up.insert(key);
        }
        self.advance(job, standing);
    }

    fn stop(&mut self, job: Job, reason: Failure) {
        self.finished.push((job, Err(self.run.stop(reason))));
    }

    fn abandon(&mut self) {
        while let Some(Some((key, result))) = self.exchanges.next().now_or_never() {
            self.land(key, result);
        }
        self.exchanges.clear();
        for (key, (flight, _)) in self.flights.drain() {
            let job = self.jobs.get_mut(&key).expect("a flight has a job");
            let spend = Spend { calls: 1, waited: flight.began.elapsed(), ..Spend::default() };
            job.underway = false;
            job.spent += spend;
            self.progress.spend += spend;
        }
    }

    fn fail_waiting_if_stopped(&mut self) {
        let Some(reason) = self.run.status().stopped.clone() else { return };
        self.retries.clear();
        for pool in &mut self.pools {
            pool.queue.clear();
            pool.pace.paused_until = None;
        }
        let waiting = self.jobs.extract_if(|_, job| !job.underway);
        self.finished.extend(waiting.map(|(_, job)| (job, Err(reason.clone()))));
    }

    fn publish(&mut self) {
        self.progress.done += self.finished.len();
        self.progress.in_flight = self.flights.len();
        self.progress.queued = self.jobs.len() - self.flights.len();
        self.run.status().progress = self.progress;
        for (job, result) in mem::take(&mut self.finished) {
            job.resolve(result);
        }
    }
}

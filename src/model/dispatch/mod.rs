//! Buys what the journal lacks. One thread owns all of this state, and hears of everything else through events.
//!
//! A question passes through [`admit`](Dispatcher::admit), a pack in its service's queue,
//! [`start_calls`](Dispatcher::start_calls), [`finish_call`](Dispatcher::finish_call), the recorder and [`recorded`](Dispatcher::recorded).
//! If its reply is of no use, it is packed and queued again.

pub(super) mod budget;
mod job;
mod pace;
mod queue;
mod recorder;
mod service;

use super::{
    Answer, Failure, Profile, Progress, Question, Run, Spend, Stored, cut_prompt,
    pack::{Member, Pack},
    question::most_tokens_in,
    shares::Members,
    standing::Standing,
    wire::{Call, ErrorKind, Received, ServiceError},
};
use budget::{Budget, Reservation};
use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, LocalBoxFuture},
    stream::FuturesUnordered,
};
use job::{Job, Purchase};
use pace::{Pace, Verdict};
use queue::{Queue, Rank, Started};
use recorder::{Recorded, Recorder};
use service::Service;
use std::{
    collections::{BTreeSet, HashMap},
    io, mem,
    rc::Rc,
    slice,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};
use store::{Key, Reply};
use tokio::sync::{
    mpsc::{self, UnboundedReceiver, UnboundedSender},
    oneshot, watch,
};

pub enum Event {
    Asked(Vec<Ask>),
    Recorded(Vec<Recorded>),
    /// Work of the shared cache, which borrows this thread's runtime.
    Task(BoxFuture<'static, ()>),
    /// The run has been stopped, and the calls in flight are not worth waiting for.
    Abandon,
    /// The last handle on the models was dropped.
    Close,
}

pub struct Ask {
    pub question: Question,
    pub priority: usize,
    pub place: usize,
    pub answer: Answerer,
}

pub struct Answerer {
    pub outcome: oneshot::Sender<Result<Answer, Failure>>,
    /// The askers of a wave wait until the last clone of this is dropped.
    pub _wave: Option<watch::Sender<()>>,
}

impl Answerer {
    pub fn send(self, outcome: Result<Answer, Failure>) {
        let _ = self.outcome.send(outcome);
    }
}

pub(super) fn start(run: &Arc<Run>) -> UnboundedSender<Event> {
    let (sender, events) = mpsc::unbounded_channel();
    let spawn = |run: Arc<Run>| -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let recorder = Recorder::start(run.clone(), sender.clone())?;
        let serve = move || runtime.block_on(Dispatcher::new(run, recorder).serve(events));
        thread::Builder::new().name("model-calls".into()).spawn(serve).map(drop)
    };
    if let Err(error) = spawn(run.clone()) {
        run.stop(Failure::new(format!("cannot start making model calls: {error}")));
    }
    sender
}

struct Dispatcher {
    run: Arc<Run>,
    recorder: Recorder,
    budget: Budget,
    pools: Vec<Pool>,
    purchases: HashMap<Key, Purchase>,
    jobs: HashMap<Key, Job>,
    retries: BTreeSet<(Instant, Key)>,
    in_flight: HashMap<Key, (Started, Reservation)>,
    exchanges: FuturesUnordered<LocalBoxFuture<'static, (Key, Result<Received, ServiceError>)>>,
    /// Their askers are told after the progress is published, so that an asker never sees stale figures.
    finished: Vec<(Purchase, Result<Answer, Failure>)>,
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
            budget: Budget::new(&run.limits),
            run,
            recorder,
            pools: Vec::new(),
            purchases: HashMap::new(),
            jobs: HashMap::new(),
            retries: BTreeSet::new(),
            in_flight: HashMap::new(),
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
                    Some(Event::Asked(asks)) => {
                        let members = asks.into_iter().filter_map(|ask| self.admit(ask)).collect();
                        self.enqueue(Pack::all(members));
                    }
                    Some(Event::Recorded(group)) => group.into_iter().for_each(|entry| self.recorded(entry)),
                    Some(Event::Task(task)) => drop(tokio::spawn(task)),
                    Some(Event::Abandon) => self.abandon(),
                    Some(Event::Close) | None => return,
                },
                Some((key, result)) = self.exchanges.next() => self.finish_call(key, result),
                Some(()) = async { tokio::time::sleep_until(alarm?.into()).map(Some).await } => {}
            }
            if self.run.status().stopped.is_none() {
                self.start_calls();
            }
            self.fail_waiting_if_stopped();
            self.publish();
        }
    }

    /// Takes in a question, and gives it back as a member if a request must be made for it.
    fn admit(&mut self, Ask { question, priority, place, answer }: Ask) -> Option<Member> {
        if let Some(purchase) = self.purchases.get_mut(&question.key()) {
            purchase.askers.push(answer);
            return None;
        }
        self.arrivals += 1;
        let Stored { replies, ignored, standing } = self.run.look_up(&question).unwrap_or_else(|error| {
            let standing = Standing::Failed(self.run.stop(Failure::from(&error)));
            Stored { replies: Vec::new(), ignored: 0, standing }
        });
        let (rank, askers) = (Rank { priority, place, arrival: self.arrivals }, vec![answer]);
        let purchase = Purchase { rank, replies, ignored, is_new: false, spent: Spend::default(), askers };
        self.purchases.insert(question.key(), purchase);
        self.advance(question, standing)
    }

    /// Finishes the question, or says how it is to be asked.
    fn advance(&mut self, question: Question, standing: Standing) -> Option<Member> {
        match standing {
            Standing::Answered(answer) => self.finish(&question, Ok(answer)),
            Standing::Failed(failure) => self.finish(&question, Err(failure)),
            Standing::Open(attempt) => return Some(Member { question, attempt }),
        }
        None
    }

    fn enqueue(&mut self, packs: impl IntoIterator<Item = Pack>) {
        for pack in packs {
            let pool = match pack.overflow() {
                Some((tokens, window)) => {
                    Err(Failure::too_long(&format!("about {tokens} tokens, for a window of {window}")))
                }
                None => self.pool_for(&pack.profile).map_err(|failure| self.run.stop(failure)),
            };
            match pool {
                Ok(pool) => {
                    let rank = self.purchases[&pack.members[0].question.key()].rank;
                    let job = Job { pack, rank, pool, tries: Default::default(), underway: false };
                    self.pools[pool].queue.push(rank, job.key(), &job.pack.prefixes);
                    self.jobs.insert(job.key(), job);
                }
                Err(failure) => self.fail(&pack, &failure),
            }
        }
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
    fn start_calls(&mut self) {
        let now = Instant::now();
        while let Some(&(_, key)) = self.retries.first().filter(|(at, _)| *at <= now) {
            self.retries.pop_first();
            let job = &self.jobs[&key];
            self.pools[job.pool].queue.push(job.rank, key, &job.pack.prefixes);
        }
        let mut refusal = None;
        for Pool { service, queue, pace } in &mut self.pools {
            while pace.has_slot(now)
                && let Some(key) = queue.peek(now)
            {
                let job = self.jobs.get_mut(&key).expect("a queued key has a job");
                let (pack, profile) = (&job.pack, &service.profile);
                let (prompt, output) = (most_tokens_in(profile, pack.bytes()), profile.output_limit().into());
                let reservation = Reservation::new(service.is_remote(), profile.known_price(), prompt, output);
                if let Err(failure) = self.budget.reserve(reservation) {
                    refusal = Some(failure);
                    break;
                }
                let started = queue.start(now);
                let (with_schema, service_tier) = (pack.sends_schema(), profile.service_tier.as_deref());
                let body = Call { pack, marks: &started.marks, with_schema, service_tier }.body();
                let service = service.clone();
                self.exchanges.push(Box::pin(async move { (key, service.exchange(body).await) }));
                self.in_flight.insert(key, (started, reservation));
                job.underway = true;
                pace.in_flight += 1;
            }
        }
        // Calls in flight usually cost less than was reserved for them.
        if let Some(failure) = refusal.filter(|_| self.in_flight.is_empty()) {
            self.run.stop(failure);
        }
    }

    fn finish_call(&mut self, key: Key, result: Result<Received, ServiceError>) {
        let (started, reservation) = self.in_flight.remove(&key).expect("an exchange was started");
        let mut job = self.jobs.remove(&key).expect("a call in flight has a job");
        let Pool { service, queue, pace } = &mut self.pools[job.pool];
        pace.in_flight -= 1;
        queue.finish_call(&started, result.is_ok());
        let mut error = match result {
            Ok(received) => {
                pace.answered();
                let profile = &service.profile;
                let reply = received.into_reply(&profile.name, profile.known_price(), profile.output_limit());
                // A server that reports no usage must not slip under the cap.
                let cost = if reply.usage == Default::default() { reservation.dollars } else { reply.cost };
                self.budget.settle(reservation, cost.unwrap_or(0.0));
                self.record(&job.pack, &reply, started.began.elapsed());
                return drop(self.jobs.insert(key, job));
            }
            Err(error) => error,
        };
        pace.diagnose(&mut error);
        let (failure, verdict) = (service.failure(&error), pace.judge(&error, &mut job.tries, Instant::now()));
        match error.kind {
            ErrorKind::Unreachable => self.budget.refund(reservation),
            // Its reservation stays.
            _ if error.may_be_billed() => {
                let (calls, dollars) = &mut self.run.status().maybe_billed;
                *calls += 1;
                *dollars += reservation.dollars.unwrap_or(0.0);
            }
            _ => self.budget.settle(reservation, 0.0),
        }
        if error.kind != ErrorKind::Unreachable {
            self.count_unanswered(key, &started);
        }
        match verdict {
            _ if error.kind == ErrorKind::TooLong && job.pack.members.len() > 1 => self.enqueue(job.pack.halves()),
            Verdict::FailCall => self.fail(&job.pack, &failure),
            Verdict::StopRun => self.fail(&job.pack, &self.run.stop(failure)),
            Verdict::RetryAt(at) => {
                self.retries.insert((at, key));
                self.jobs.insert(key, Job { underway: false, ..job });
            }
        }
    }

    /// Gives each member its share of the reply, and sends them to disk.
    fn record(&mut self, pack: &Pack, reply: &Reply, waited: Duration) {
        let was_cut = |letters| self.run.status().cuts.judge(letters, reply.usage.prompt());
        let was_cut = cut_prompt::letters_at_risk(pack).is_some_and(was_cut);
        let reason = self.run.status().cuts.reason_to_stop(reply.usage.prompt());
        reason.into_iter().for_each(|reason| _ = self.run.stop(reason));
        let shares = Members::of(pack).divide(reply, was_cut, pack.profile.known_price());
        self.recorder.record(&pack.asked(), &shares);
        self.progress.spend += Spend { waited, ..Spend::of(slice::from_ref(reply)) };
        for (key, share) in shares {
            let purchase = self.purchases.get_mut(&key).expect("a member has a purchase");
            purchase.spent +=
                Spend { waited: waited / pack.members.len() as u32, ..Spend::of(slice::from_ref(&share)) };
            purchase.is_new = true;
            purchase.replies.push(share);
        }
    }

    /// Counts a request that reached the server and brought no reply, with the first of its members.
    fn count_unanswered(&mut self, key: Key, started: &Started) {
        let spend = Spend { calls: 1, waited: started.began.elapsed(), ..Spend::default() };
        self.purchases.get_mut(&key).expect("a member has a purchase").spent += spend;
        self.progress.spend += spend;
    }

    fn recorded(&mut self, (key, result): Recorded) {
        let Job { pack, .. } = self.jobs.remove(&key).expect("a recorded reply has a job");
        if let Err(failure) = result {
            return self.fail(&pack, &self.run.stop(failure));
        }
        let open = pack.members.into_iter().filter_map(|Member { question, .. }| {
            let purchase = &self.purchases[&question.key()];
            let standing = Standing::of(&question, &purchase.replies, purchase.ignored);
            if matches!(standing, Standing::Failed(_)) {
                self.run.status().given_up.insert(question.key());
            }
            self.advance(question, standing)
        });
        let packs = Pack::all(open.collect());
        self.enqueue(packs);
    }

    fn finish(&mut self, question: &Question, result: Result<Answer, Failure>) {
        self.finished.push((self.purchases.remove(&question.key()).expect("a question has a purchase"), result));
    }

    fn fail(&mut self, pack: &Pack, failure: &Failure) {
        pack.members.iter().for_each(|member| self.finish(&member.question, Err(failure.clone())));
    }

    fn abandon(&mut self) {
        while let Some(Some((key, result))) = self.exchanges.next().now_or_never() {
            self.finish_call(key, result);
        }
        self.exchanges.clear();
        for (key, (started, _)) in mem::take(&mut self.in_flight) {
            self.jobs.get_mut(&key).expect("a call in flight has a job").underway = false;
            self.count_unanswered(key, &started);
        }
    }

    fn fail_waiting_if_stopped(&mut self) {
        let Some(reason) = self.run.status().stopped.clone() else { return };
        self.retries.clear();
        for pool in &mut self.pools {
            pool.queue.clear();
            pool.pace.paused_until = None;
        }
        let waiting: Vec<_> = self.jobs.extract_if(|_, job| !job.underway).collect();
        waiting.iter().for_each(|(_, job)| self.fail(&job.pack, &reason));
    }

    fn publish(&mut self) {
        self.progress.done += self.finished.len();
        self.progress.in_flight = self.in_flight.len();
        self.progress.queued = self.jobs.len() - self.in_flight.len();
        self.run.status().progress = self.progress;
        for (purchase, result) in mem::take(&mut self.finished) {
            purchase.resolve(result);
        }
    }
}

//! One run: take the store, walk the pipeline, publish, and keep the report.

use super::{Repurchase, RunReport, Status, notices, readings::Readings};
use crate::{
    Campaign, Error, Result, Standing,
    engine::{self, Bill, Engine},
    model::{Environment, Limits, Models, Spending},
    pipeline::{self, Job, Live, Selection, Services},
    publish::{Manifest, Publisher},
};
use std::{
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};
use store::{History, Store, lock};

/// What to run, and what it may cost. The default runs everything.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// The lanes, sessions and model.
    pub selection: Selection,
    /// Stop before making more model calls than this.
    pub max_calls: Option<u64>,
    /// Stop before spending more US dollars than this.
    pub max_cost: Option<f64>,
    /// Give several runs clones of one, and the caps hold for all of them together, the default caps too.
    pub spending: Option<Spending>,
    /// Ask again where a paid reply was of no use.
    pub retry_failed: bool,
    /// Go ahead even if that asks again about lines already read. Otherwise see [`Event::Repurchase`].
    pub yes: bool,
    /// Set this from another thread to stop the run. What has arrived is kept.
    pub cancelled: Arc<AtomicBool>,
}

/// What a run tells whoever watches it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another process, so described, holds the store.
    Waiting(&'a str),
    /// The store is held, and work begins.
    Started,
    /// Something that the user should know before the first call is paid for. The report has it too.
    Notice(&'a str),
    /// The run ends with an error before its first call, unless the watcher [accepts](Repurchase::accept) this.
    Repurchase(&'a Repurchase),
    /// Sent about ten times a second.
    Progress(Progress),
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Lanes finished, counted in each session.
    pub done: usize,
    /// Lanes to run, counted in each session.
    pub total: usize,
    /// Model calls that are in flight or waiting for a slot.
    pub calls_pending: usize,
    /// What the calls so far have cost.
    pub spent: Bill,
}

const TICK: Duration = Duration::from_millis(100);
/// Counting a large campaign takes long enough to slow a short run.
const TICKS_PER_RECORD: u32 = 10;

impl Campaign {
    /// Builds `out/`, recomputing only what has changed. Work that fails is in the report, and the
    /// rest is done.
    pub fn run(&self, options: &RunOptions) -> Result<RunReport> {
        self.run_watched(options, &|_| {})
    }

    /// As [`Self::run`], telling `watcher` how it goes.
    pub fn run_watched(&self, options: &RunOptions, watcher: &(dyn Fn(Event) + Sync)) -> Result<RunReport> {
        self.run_holding(None, options, watcher)
    }

    /// As [`Self::run_watched`], in a store that the caller may hold already, and then goes on holding.
    pub(crate) fn run_holding(
        &self,
        held: Option<&Arc<Store>>,
        options: &RunOptions,
        watcher: &(dyn Fn(Event) + Sync),
    ) -> Result<RunReport> {
        let (began, started) = (Instant::now(), jiff::Timestamp::now());
        // Opening the store takes about as long as making the job, and neither needs the other.
        let (job, ready) = thread::scope(|threads| {
            let opening =
                threads.spawn(|| held.cloned().or_else(|| Store::open_if_ready(&self.store_dir()).map(Arc::new)));
            (Job::new(self, &options.selection), opening.join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        let job = Arc::new(job?);
        let environment = Environment::of_user();
        (job.profiles.iter().map(|profile| environment.permits(profile)))
            .chain(job.remote.iter().map(|remote| remote.check_trust(&environment)))
            .try_for_each(|permit| permit.map_err(|refusal| Error::usage(refusal.message).hinting(refusal.hint)))?;
        let open = || Store::open(&self.store_dir(), |holder| watcher(Event::Waiting(holder))).map(Arc::new);
        let store = ready.map_or_else(open, Ok)?;
        watcher(Event::Started);
        self.keep_private_talk(&job.private_talk)?;
        job.remembered.keep();
        let readings = Readings::load(self, &store, &job)?;
        notices::strangers_in_unread(self, &job, &readings).inspect(|notice| watcher(Event::Notice(notice)));
        if !options.yes
            && let Some(repurchase) = Repurchase::foresee(self, &store, &job, &readings)?
        {
            watcher(Event::Repurchase(&repurchase));
            repurchase.require_consent()?;
        }

        let RunOptions { max_calls, max_cost, retry_failed, .. } = *options;
        let limits = Limits { max_calls, max_cost, retry_failed, spending: options.spending.clone() };
        let models = Models::new(store.journal().clone(), limits, environment);
        let number = self.next_run_number()?;
        let (settings, corrections) = (Some(self.settings_digest()?), Some(job.corrections.digest()));
        let blank = RunReport {
            run: number,
            started,
            policies: job.policies.to_vec(),
            settings,
            corrections,
            ..RunReport::default()
        };
        let run = Run { campaign: self, options, watcher, job: &job, store: &store, models: &models, blank, began };
        let (mut report, manifest) = recovering(&store, || run.attempt())??;

        readings.save(&store, &manifest)?;
        report.notices = [job.notices.clone(), store.take_notices(), models.take_notices(), report.notices].concat();
        report.notices.extend(notices::left_out(self, &job, number));
        run.record(&mut report)?;
        Arc::into_inner(store).map_or(Ok(()), Store::close)?;
        Ok(report)
    }
}

/// Tries `work` again on an empty database if it finds this one damaged. No reply is lost by that.
pub(crate) fn recovering<T>(store: &Store, work: impl Fn() -> store::Result<T>) -> store::Result<T> {
    match work() {
        Err(store::Error::Damaged { .. }) => store.reset().and_then(|()| work()),
        result => result,
    }
}

/// The engine for one walk of `job`, with `models` tied to the job's shared cache. With no way of being
/// `cancelled`, the walk is a dry one.
pub(crate) fn engine(
    store: &Arc<Store>,
    job: &Job,
    models: &Models,
    services: &Arc<Services>,
    cancelled: Option<&Arc<AtomicBool>>,
) -> store::Result<Engine> {
    let authority = job.remote.as_ref().map(|remote| models.share_through(remote, store.dir())).transpose()?;
    let code = env!("NOTARIUS_CODE_DIGEST").to_owned();
    let (dry, cancelled) = (cancelled.is_none(), cancelled.cloned().unwrap_or_default());
    let options = engine::Options { code, authority, service: Some(services.clone()), dry, cancelled };
    Engine::over(store.clone(), job.steps.graph.clone(), options)
}

struct Run<'a> {
    campaign: &'a Campaign,
    options: &'a RunOptions,
    watcher: &'a (dyn Fn(Event) + Sync),
    job: &'a Arc<Job>,
    store: &'a Arc<Store>,
    models: &'a Models,
    blank: RunReport,
    began: Instant,
}

impl Run<'_> {
    /// The outer error is the store's, which may be worth another attempt.
    fn attempt(&self) -> store::Result<Result<(RunReport, Manifest)>> {
        let Self { campaign, job, store, models, .. } = *self;
        let publisher = Publisher::new(campaign.out_dir(), store.clone(), Some(self.blank.run));
        let services = Arc::new(Services::new(Box::new(Live::new(models, job)), publisher));
        let engine = engine(store, job, models, &services, Some(&self.options.cancelled))?;
        let walked = thread::scope(|threads| {
            let (_done, walking) = mpsc::channel::<()>();
            threads.spawn(|| self.watch(walking, &engine, &services));
            engine.walk(|scope| pipeline::walk(scope, job.clone(), services.clone()))
        })?;

        let manifest = walked.output;
        let stored = services.publisher.store_manifest(&manifest);
        let finish = || stored.and_then(|file| services.publisher.finish(&manifest, &file));
        // The commit mostly waits for the disk. Closing the store commits again, and reports any failure.
        let (_, (mut report, published)) =
            engine::beside(|| store.commit(), || rayon::join(|| self.counted(&walked.tally), finish));
        report.unapplied_corrections = job.corrections.unapplied(&manifest);
        report.count_records(&job.steps.graph, &manifest);
        report.trace = Some(walked.trace);
        let stopped = models.stopped().is_some() || self.options.cancelled.load(Ordering::Relaxed);
        let is_whole = report.failures.is_empty() && report.stages.iter().all(|row| row.counts.failed == 0);
        report.status = match (is_whole, stopped) {
            (true, _) => Status::Complete,
            (false, true) => Status::Stopped,
            (false, false) => Status::Failed,
        };
        Ok(published.map(|digest| {
            report.manifest = Some(digest);
            report.notices = lock(&services.notices).clone();
            // Each opens with its session's id.
            let place = |notice: &str| job.order().key(notice.split_once(": ").map_or(notice, |(id, _)| id));
            report.notices.sort_by_cached_key(|notice| (place(notice), notice.clone()));
            report.notices.extend(notices::strangers(campaign, job, &lock(&services.strangers)));
            report.notices.extend(services.publisher.notice());
            report.notices.extend(report.unapplied_corrections.iter().filter_map(Standing::notice));
            (report, manifest)
        }))
    }

    /// Until `walking` closes: passes on an interrupt, reports progress, and keeps the history current.
    fn watch(&self, walking: mpsc::Receiver<()>, engine: &Engine, services: &Services) {
        let selected = self.job.sessions.iter().filter(|session| session.is_selected);
        let total = selected.map(|session| session.work.setup.lanes.len()).sum();
        for tick in (0_u32..).take_while(|_| walking.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout)) {
            if self.options.cancelled.load(Ordering::Relaxed) {
                self.models.stop("the run was interrupted");
            }
            let (calls, done) = (self.models.progress(), services.lanes_done.load(Ordering::Relaxed));
            (self.watcher)(Event::Progress(Progress {
                done,
                total,
                calls_pending: calls.in_flight + calls.queued,
                spent: self.spent(),
            }));
            // The final record reports a disk that cannot be written.
            let _ = match tick {
                0 => self.record(&mut self.blank.clone()),
                _ if tick % TICKS_PER_RECORD == 0 => self.record(&mut self.counted(&engine.tally())),
                _ => Ok(()),
            };
        }
    }

    fn counted(&self, tally: &engine::Tally) -> RunReport {
        let mut report = self.blank.clone();
        report.count(self.campaign, self.job, tally);
        // The models also count what an attempt on a damaged database bought.
        report.spent = self.spent();
        report.model_calls = report.spent.calls;
        report
    }

    fn spent(&self) -> Bill {
        pipeline::bill(self.models.progress().spend)
    }

    fn record(&self, report: &mut RunReport) -> Result<()> {
        report.seconds = self.began.elapsed().as_secs_f64();
        let document = serde_json::to_vec(report).map_err(Error::failed)?;
        Ok(History::at(self.campaign.store_dir()).write(report.run, &document)?)
    }
}

//! What a run would do, and the run itself, which only a click starts.

use super::{Input, Outcome, Server, responses::PLAN_PAGE};
use crate::{
    Campaign, Error, Event, Progress, Result, RunOptions, RunReport, Selection,
    inspect::Plan,
    pipeline::Job,
    serve::current::{await_store, is_store_held},
    share::site,
};
use axum::response::Response;
use minijinja::{Value, context, value::Serde};
use serde_json::json;
use std::{
    sync::{
        Arc, Mutex, TryLockError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};
use store::lock;

pub struct Runner {
    selection: Selection,
    /// With the version of the campaign that it is for.
    plan: Mutex<Option<(u64, Result<Arc<Plan>>)>>,
    run: Mutex<Run>,
    /// Why the last run stopped short of asking again about lines already read, with the campaign's version.
    repurchase: Arc<Mutex<Option<(u64, String)>>>,
}

enum Run {
    NotStarted,
    Going { thread: JoinHandle<Result<RunReport>>, cancelled: Arc<AtomicBool>, progress: Arc<Mutex<Option<Progress>>> },
    Ended(Box<Result<RunReport>>),
}

impl Runner {
    /// Refuses a lane or a profile that the campaign does not have.
    pub fn new(campaign: &Campaign, selection: Selection) -> Result<Self> {
        Job::outline(campaign, &selection)?;
        Ok(Self { selection, plan: Mutex::default(), run: Mutex::new(Run::NotStarted), repurchase: Arc::default() })
    }

    pub fn stop_and_wait(&self) {
        let mut run = lock(&self.run);
        run.cancel();
        run.wait();
    }

    /// How far the run has come, in words, if one is going.
    fn progress(&self) -> Option<String> {
        let mut run = lock(&self.run);
        match &*run {
            Run::Going { thread, progress, .. } if !thread.is_finished() => {
                Some(lock(progress).map_or("Starting".to_owned(), |Progress { done, total, spent, .. }| {
                    format!("Running: {}% of the lanes done, {}", done * 100 / total.max(1), site::bill(&spent))
                }))
            }
            _ => {
                run.wait();
                None
            }
        }
    }
}

impl Run {
    fn cancel(&self) {
        if let Self::Going { cancelled, .. } = self {
            cancelled.store(true, Ordering::Relaxed);
        }
    }

    fn wait(&mut self) {
        *self = match std::mem::replace(self, Self::NotStarted) {
            Self::Going { thread, .. } => {
                Self::Ended(Box::new(thread.join().unwrap_or_else(|_| Err(Error::failed("the run broke off")))))
            }
            other => other,
        };
    }
}

impl Server {
    /// What an open page asks for every few seconds. With no `version`, it is too early to load the page again.
    pub(super) fn state(&self) -> serde_json::Value {
        if let Some(progress) = self.runner.progress() {
            return json!({"status": progress, "is_running": true});
        }
        if matches!(self.correcting.try_lock(), Err(TryLockError::WouldBlock)) {
            return json!({"status": "Saving"});
        }
        let version = lock(&self.current).version();
        let is_planned = lock(&self.runner.plan).as_ref().is_some_and(|(planned, _)| *planned == version);
        if !is_planned && self.campaign().is_ok_and(|campaign| is_store_held(&campaign)) {
            return json!({"status": "Another command is at work"});
        }
        let (version, plan) = self.plan();
        let status = match plan {
            Ok(plan) if plan.reruns.is_empty() && plan.undone.is_empty() && plan.failures.is_empty() => None,
            Ok(plan) => Some(format!("Changes await a run: {}", site::bill(&plan.estimate))),
            Err(_) => Some("The campaign cannot run".to_owned()),
        };
        json!({"version": version, "status": status})
    }

    pub(super) fn plan_page(&self) -> Value {
        let progress = self.runner.progress();
        let planned = progress.is_none().then(|| self.plan());
        let (version, plan) = planned.unzip();
        let plan = plan.transpose();
        let ended = match &*lock(&self.runner.run) {
            Run::Ended(ended) => Some((**ended).clone()),
            _ => None,
        };
        let ended = ended.transpose();
        let repurchase = lock(&self.runner.repurchase).clone().filter(|(warned, _)| Some(*warned) == version).unzip().1;
        let faults = [ended.as_ref().err().filter(|_| repurchase.is_none()), plan.as_ref().err()].into_iter().flatten();
        context! {
            progress,
            version,
            repurchase,
            faults => faults.map(|fault| Outcome::from(fault).lines).collect::<Value>(),
            ended => ended.iter().flatten().next().map(|report| context! {
                number => report.run,
                status => Serde(&report.status),
                spent => site::bill(&report.spent),
                failures => Serde(&report.failures),
                notices => &report.notices,
            }),
            plan => plan.iter().flatten().next().map(|plan| context! {
                calls => Serde(&plan.model_calls),
                cost => plan.estimate.cost.map(site::dollars),
                bill => site::bill(&plan.estimate),
                reruns => site::reruns(&plan.reruns),
                undone => &plan.undone,
                failures => Serde(&plan.failures),
                notices => &plan.notices,
            }),
        }
    }

    /// Starts a run, if the plan that the user saw still holds.
    pub(super) fn run(&self, form: &Input) -> Response {
        self.go_to(PLAN_PAGE, self.start_run(form).err().as_ref().map(Outcome::from))
    }

    pub(super) fn stop(&self) -> Response {
        lock(&self.runner.run).cancel();
        self.go_to(PLAN_PAGE, None)
    }

    fn start_run(&self, form: &Input) -> Result<()> {
        let mut run = lock(&self.runner.run);
        if matches!(&*run, Run::Going { thread, .. } if !thread.is_finished()) {
            return Ok(());
        }
        let campaign = self.campaign()?;
        await_store(&campaign)?;
        let (version, plan) = self.plan();
        if version.to_string() != form.one("version") {
            return Err(Error::usage("the campaign changed after that plan was shown, so nothing was run")
                .hinting("this is the new plan"));
        }
        // A plan that promised no call is held to it.
        let max_calls = (plan?.model_calls.expected == 0).then_some(0);
        let yes = lock(&self.runner.repurchase)
            .take()
            .is_some_and(|(warned, _)| warned == version && form.one("yes") == "yes");
        let options = RunOptions { selection: self.runner.selection.clone(), max_calls, yes, ..RunOptions::default() };
        let (cancelled, progress) = (options.cancelled.clone(), Arc::new(Mutex::new(None)));
        let (heard, warning) = (progress.clone(), self.runner.repurchase.clone());
        let thread = thread::spawn(move || {
            campaign.run_watched(&options, &|event| match event {
                Event::Progress(progress) => *lock(&heard) = Some(progress),
                Event::Repurchase(repurchase) => *lock(&warning) = Some((version, repurchase.to_string())),
                _ => {}
            })
        });
        *run = Run::Going { thread, cancelled, progress };
        Ok(())
    }

    /// It is worked out once for each version, since that takes the store for a moment.
    fn plan(&self) -> (u64, Result<Arc<Plan>>) {
        let mut kept = lock(&self.runner.plan);
        let version = lock(&self.current).version();
        if let Some(kept) = kept.as_ref().filter(|(planned, _)| *planned == version) {
            return kept.clone();
        }
        match self.campaign().and_then(|campaign| await_store(&campaign).map(|()| campaign)) {
            Ok(campaign) => {
                let plan = Plan::of(&campaign, &self.runner.selection, false, |_| {}).map(Arc::new);
                kept.insert((version, plan)).clone()
            }
            Err(error) => (version, Err(error)),
        }
    }
}

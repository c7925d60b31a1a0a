//! What `run` would do, found by the run's own walk with no model and no write.

use crate::{
    Campaign, Error, FailedWork, Rerun, Result, RunReport, Selection, SessionRow, StageRow,
    engine::Bill,
    model::{Environment, Failure, Limits, Models},
    pipeline::Job,
    runs::{Open, dry_run},
};
use serde::Serialize;
use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};
use store::Store;

/// What a run would do.
#[derive(Debug, Serialize)]
pub struct Plan {
    /// The calls that it would make.
    pub model_calls: Calls,
    /// What the expected calls would cost.
    pub estimate: Bill,
    /// What the replies that it would reuse have cost.
    pub saved: Bill,
    /// As [`RunReport::stages`].
    pub stages: Vec<StageRow>,
    /// As [`RunReport::sessions`].
    pub sessions: Vec<SessionRow>,
    /// As [`RunReport::reruns`].
    pub reruns: Vec<Rerun>,
    /// As [`RunReport::undone`].
    pub undone: Vec<String>,
    /// What would fail whatever a model says.
    pub failures: Vec<FailedWork>,
    /// What else the user should know.
    pub notices: Vec<String>,
}

/// How many calls a run would make.
#[derive(Debug, Serialize)]
pub struct Calls {
    /// Those that wait on no other reply.
    pub min: u64,
    /// With those that would follow if the replies are much like the earlier ones.
    pub expected: u64,
}

impl Campaign {
    /// What a run of `selection` would do, why, and at what cost. It calls no model and changes nothing.
    pub fn plan(&self, selection: &Selection) -> Result<Plan> {
        Plan::of(self, selection, false, |_| {})
    }
}

impl Plan {
    /// If another process holds the store, tells `waiting` which, and waits.
    pub(crate) fn of(
        campaign: &Campaign,
        selection: &Selection,
        retry_failed: bool,
        waiting: impl FnOnce(&str),
    ) -> Result<Self> {
        let (job, environment) = (Arc::new(Job::new(campaign, selection)?), Environment::of_user());
        // A campaign that has no store yet is not given one.
        let own = campaign.store_dir();
        let scratch = (!own.exists()).then(tempfile::tempdir).transpose();
        let scratch = scratch.map_err(|error| Error::io(&std::env::temp_dir(), error))?;
        let store = Arc::new(Store::open(scratch.as_ref().map_or(&own, |scratch| scratch.path()), waiting)?);
        let models =
            Models::new(store.journal().clone(), Limits { retry_failed, ..Limits::default() }, environment.clone());

        let certain = Arc::new(AtomicU64::new(0));
        let counter = certain.clone();
        let listener = Arc::new(move |open: Open<'_>| {
            _ = counter.fetch_add(open.calls * u64::from(open.is_certain), Ordering::Relaxed)
        });
        let mut report = RunReport { run: campaign.next_run_number()?, ..RunReport::default() };
        report.count(campaign, &job, &dry_run(campaign, &store, &job, &models, listener)?);
        let refusals = job.profiles.iter().filter_map(|profile| match report.model_calls {
            0 => environment.permits(profile).err().map(Failure::from),
            _ => environment.can_call(profile).err(),
        });
        let refusals =
            refusals.map(|it| format!("`run` would refuse: {}; {}", it.message, it.hint.unwrap_or_default()));
        let notices =
            [job.notices.clone(), Vec::from_iter(BTreeSet::from_iter(refusals)), store.take_notices()].concat();

        let RunReport {
            model_calls: expected,
            spent,
            saved,
            mut stages,
            mut sessions,
            mut reruns,
            undone,
            failures,
            ..
        } = report;
        let rows = stages.iter_mut().chain(reruns.iter_mut().flat_map(|rerun| &mut rerun.stages));
        for counts in rows.map(|row| &mut row.counts).chain(sessions.iter_mut().map(|row| &mut row.counts)) {
            counts.seconds = 0.0;
            // What comes out as before is not known until the model has answered.
            counts.unchanged *= u64::from(expected == 0);
        }
        let model_calls = Calls { min: certain.load(Ordering::Relaxed), expected };
        Ok(Self { model_calls, estimate: spent, saved, stages, sessions, reruns, undone, failures, notices })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        RunOptions,
        engine::{Engine, Options},
        pipeline::{self, Live, Services},
        publish::Publisher,
    };

    /// Here, since only code inside the library can pose as another build.
    #[test]
    fn a_new_build_is_foreseen_and_named() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("s1.txt"), "Noor: I cast Bless.\nOdile: So you do.\nNoor: Good.\n").unwrap();
        let campaign = Campaign::open(dir.path()).unwrap();
        {
            let job = Arc::new(Job::new(&campaign, &Selection::default()).unwrap());
            let store = Arc::new(Store::open(&campaign.store_dir(), |_| {}).unwrap());
            let models = Models::new(store.journal().clone(), Limits::default(), Environment::of_user());
            let publisher = Publisher::new(campaign.out_dir(), store.clone(), None);
            let services = Arc::new(Services::new(Box::new(Live::new(&models, &job)), publisher));
            let older =
                Options { code: "an older build".into(), service: Some(services.clone()), ..Options::default() };
            let engine = Engine::over(store, job.steps.graph.clone(), older).unwrap();
            engine.walk(|scope| pipeline::walk(scope, job, services)).unwrap();
        }
        let plan = Plan::of(&campaign, &Selection::default(), false, |_| {}).unwrap();
        let report = campaign.run(&RunOptions::default()).unwrap();
        for reruns in [plan.reruns, report.reruns] {
            let [rerun] = &reruns[..] else { panic!("{reruns:?}") };
            assert_eq!(rerun.why, ["a new build of Notarius"]);
            assert_eq!(rerun.total().unchanged, rerun.total().nodes);
        }
        assert!(campaign.run(&RunOptions::default()).unwrap().reruns.is_empty());
    }
}

//! The last run, as a correction needs it: to try the correction on, and then to bring up to date.

use super::{Changes, Fixed};
use crate::{
    Campaign, Result, RunOptions, RunReport,
    campaign::{BUILTIN, Corrections},
    model::{Environment, Limits, Models},
    pipeline::{Job, Selection},
    publish::Manifest,
    runs::{Listener, PublishedRun, walk_dry},
};
use std::{
    cell::OnceCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};
use store::Store;

/// The store is held throughout, so that no other `fix` comes between.
pub struct Fixing<'a> {
    pub campaign: &'a Campaign,
    store: &'a Arc<Store>,
    report: RunReport,
    /// It is read only when needed, since a spelling can be saved even if the store has let that run go.
    last: OnceCell<PublishedRun<'a>>,
    selection: Selection,
}

impl<'a> Fixing<'a> {
    pub fn new(campaign: &'a Campaign, store: &'a Arc<Store>) -> Result<Self> {
        let report = campaign.published_report(None)?;
        // The last run may have had `--model`, and its records are the ones being corrected.
        let choices = [None].into_iter().chain(campaign.settings.extractors().map(|model| Some(model.to_owned())));
        let selection = choices.map(|model| Selection { model, ..Selection::default() }).find(|selection| {
            let models = |job: Job| Manifest::models(&job.policies) == Manifest::models(&report.policies);
            Job::outline(campaign, selection).is_ok_and(models)
        });
        Ok(Self { campaign, store, report, last: OnceCell::new(), selection: selection.unwrap_or_default() })
    }

    pub fn last(&self) -> Result<&PublishedRun<'a>> {
        if let Some(last) = self.last.get() {
            return Ok(last);
        }
        let last = PublishedRun::of(self.campaign, self.store, self.report.clone())?;
        Ok(self.last.get_or_init(|| last))
    }

    /// What a run with `corrections` would publish, of `only` one session or of all.
    pub fn trial(&self, corrections: Corrections, only: Option<&str>) -> Result<Manifest> {
        let mut job = Job::correcting(self.campaign, &self.selection, corrections)?;
        job.sessions.retain(|it| only.is_none_or(|id| it.session.id == id));
        self.dry_run(job, Arc::new(|_| {}))
    }

    fn needs_a_model(&self, corrections: Corrections) -> Result<bool> {
        let job = Job::correcting(self.campaign, &self.selection, corrections)?;
        let is_trusted = job.profiles.iter().all(|profile| Environment::of_user().permits(profile).is_ok());
        let asks = Arc::new(AtomicBool::new(false));
        let heard = asks.clone();
        self.dry_run(job, Arc::new(move |_| heard.store(true, Ordering::Relaxed)))?;
        Ok(!is_trusted || asks.load(Ordering::Relaxed))
    }

    fn dry_run(&self, job: Job, listener: Listener) -> Result<Manifest> {
        let models = Models::new(self.store.journal().clone(), Limits::default(), Environment::of_user());
        Ok(walk_dry(self.campaign, self.store, &Arc::new(job), &models, listener)?.output)
    }

    /// Runs, unless that needs a model. No correction reaches a prompt, so the `earlier` ones tell whether it
    /// does, and their results are at hand.
    pub fn update(self, earlier: Corrections, fixed: &mut Fixed) -> Result<()> {
        if self.campaign.settings.extractors().any(|model| model != BUILTIN) && self.needs_a_model(earlier)? {
            return Ok(());
        }
        let options = RunOptions { selection: self.selection.clone(), max_calls: Some(0), ..RunOptions::default() };
        let report = self.campaign.run_holding(Some(self.store), &options, &|_| {})?;
        // The correction is made, even if a clean-up has taken the run before it.
        if let (Ok(was), Ok(now)) = (self.last(), PublishedRun::of(self.campaign, self.store, report.clone())) {
            fixed.changes = Changes::between(was, &now, fixed.entries.iter().any(|entry| entry.spelling.is_some()))?;
        }
        fixed.report = Some(report);
        Ok(())
    }
}

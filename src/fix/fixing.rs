//! The last run, as a correction needs it: to try the correction on, and then to bring up to date.

use super::{Changes, Fixed};
use crate::{
    Campaign, Result, RunOptions, RunReport,
    campaign::{BUILTIN, Corrections},
    model::{Environment, Limits, Models},
    pipeline::{Job, Selection},
    publish::Manifest,
    runs::{Open, PublishedRun, walk_dry},
};
use std::{
    cell::{Cell, OnceCell},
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
    /// False once it is known that a run would need no model.
    may_ask: Cell<bool>,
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
        let may_ask = campaign.settings.extractors().any(|model| model != BUILTIN).into();
        Ok(Self { campaign, store, report, last: OnceCell::new(), selection: selection.unwrap_or_default(), may_ask })
    }

    pub fn last(&self) -> Result<&PublishedRun<'a>> {
        if let Some(last) = self.last.get() {
            return Ok(last);
        }
        let last = PublishedRun::of(self.campaign, self.store, self.report.clone())?;
        Ok(self.last.get_or_init(|| last))
    }

    /// What a run with `corrections` would publish. It also finds out whether that run would need a model.
    pub fn dry_run(&self, corrections: Corrections) -> Result<Manifest> {
        let job = Arc::new(Job::correcting(self.campaign, &self.selection, corrections)?);
        let models = Models::new(self.store.journal().clone(), Limits::default(), Environment::of_user());
        let asks = Arc::new(AtomicBool::new(false));
        let heard = asks.clone();
        let listener = Arc::new(move |_: Open<'_>| heard.store(true, Ordering::Relaxed));
        let walked = walk_dry(self.campaign, self.store, &job, &models, listener)?;
        let is_trusted = job.profiles.iter().all(|profile| Environment::of_user().permits(profile).is_ok());
        self.may_ask.set(!is_trusted || asks.load(Ordering::Relaxed));
        Ok(walked.output)
    }

    /// Runs, unless that needs a model. No correction reaches a prompt, so the `earlier` ones tell whether it
    /// does, and their results are at hand.
    pub fn update(self, earlier: Corrections, fixed: &mut Fixed) -> Result<()> {
        if self.may_ask.get() {
            self.dry_run(earlier)?;
        }
        if self.may_ask.get() {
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

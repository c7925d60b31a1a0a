//! Answering a campaign's questions through files, in waves, for a batch service or a cluster.

mod export;
mod import;

pub use export::Exported;
pub use import::Absorbed;

use crate::{
    Campaign, Error, FailedWork, Result, RunReport, Selection,
    model::{Environment, Limits, Models, Question},
    pipeline::Job,
    runs::{Open, dry_run},
    sync::lock,
};
use serde::Serialize;
use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Mutex},
};
use store::{Key, Store};

/// A campaign with its store held. Nothing here contacts a model, so it needs no key.
pub struct Batches<'a> {
    campaign: &'a Campaign,
    job: Arc<Job>,
    store: Arc<Store>,
}

/// What is still unanswered.
#[derive(Debug, Serialize)]
pub struct Remaining {
    /// Requests that can be made now.
    pub ready: usize,
    /// An estimate of those that wait on their answers.
    pub waiting: usize,
    /// What no further wave will put right.
    pub failures: Vec<FailedWork>,
}

impl<'a> Batches<'a> {
    /// Tells `waiting` who holds the store, if anyone does.
    pub fn open(campaign: &'a Campaign, selection: &Selection, waiting: impl FnOnce(&str)) -> Result<Self> {
        let job = Arc::new(Job::new(campaign, selection)?);
        if job.profiles.is_empty() {
            return Err(Error::usage("a batch needs a model, and the built-in rules make no requests")
                .hinting("add a `[models.NAME]` profile to notarius.toml, and choose it with `model` or `--model`"));
        }
        Ok(Self { campaign, job, store: Arc::new(Store::open(&campaign.store_dir(), waiting)?) })
    }

    /// Releases the store, and gives what the user should hear of it.
    pub fn close(self) -> Result<Vec<String>> {
        let notices = self.store.take_notices();
        Arc::into_inner(self.store).map_or(Ok(()), Store::close)?;
        Ok(notices)
    }

    fn models(&self, retry_failed: bool) -> Models {
        let limits = Limits { retry_failed, ..Limits::default() };
        Models::new(self.store.journal().clone(), limits, Environment::of_user())
    }

    /// What remains, and those of the open questions that are `wanted`. All of them would fill a large campaign's memory.
    fn survey(
        &self,
        models: &Models,
        wanted: impl Fn(&Open) -> bool + Send + Sync + 'static,
    ) -> Result<(HashMap<Key, Question>, Remaining)> {
        let found = Arc::new(Mutex::new((HashMap::new(), HashMap::new())));
        let noted = found.clone();
        let listener = Arc::new(move |open: Open<'_>| {
            let (questions, certainty) = &mut *lock(&noted);
            questions.extend(wanted(&open).then(|| (open.question.key(), open.question.clone())));
            certainty.insert(open.question.key(), open.is_certain);
        });
        let mut report = RunReport::default();
        report.count(self.campaign, &self.job, &dry_run(self.campaign, &self.store, &self.job, models, listener)?);
        let (questions, certainty) = mem::take(&mut *found.lock().expect("the walk is over"));
        let ready = certainty.values().filter(|is_certain| **is_certain).count();
        Ok((questions, Remaining { ready, waiting: certainty.len() - ready, failures: report.failures }))
    }
}

//! Answering a campaign's questions through files, in waves, for a batch service or a cluster.

mod export;
mod import;

pub use export::Exported;
pub use import::ImportReport;

use crate::{
    Campaign, Error, FailedWork, Result, RunReport, Selection,
    model::{BatchRequest, Environment, Limits, Models},
    pipeline::Job,
    runs::{Open, Repurchase, dry_run},
};
use serde::Serialize;
use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::{Arc, Mutex},
};
use store::{Key, Store, lock};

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

    /// `None` unless an export would ask again about lines that were paid for.
    pub fn repurchase(&self) -> Result<Option<Repurchase>> {
        Repurchase::of(self.campaign, &self.store, &self.job)
    }

    fn models(&self, retry_failed: bool) -> Models {
        let limits = Limits { retry_failed, ..Limits::default() };
        Models::new(self.store.journal().clone(), limits, Environment::of_user())
    }

    /// What remains, and those of the requests that are `wanted`, given whether they can be made now. All of them
    /// would fill a large campaign's memory.
    fn survey(
        &self,
        models: &Models,
        wanted: impl Fn(Key, bool) -> bool + Send + Sync + 'static,
    ) -> Result<(HashMap<Key, BatchRequest>, Remaining)> {
        let found = Arc::new(Mutex::new(Found::default()));
        let (noted, packer) = (found.clone(), models.clone());
        let listener = Arc::new(move |open: Open<'_>| {
            let requests = packer.batch_requests(open.questions);
            let found = &mut *lock(&noted);
            for request in requests.map_err(|error| found.error = Some(error)).into_iter().flatten() {
                let key = request.key();
                if open.is_certain { &mut found.ready } else { &mut found.waiting }.insert(key);
                found.wanted.extend(wanted(key, open.is_certain).then_some((key, request)));
            }
        });
        let mut report = RunReport::default();
        report.count(self.campaign, &self.job, &dry_run(self.campaign, &self.store, &self.job, models, listener)?);
        let Found { wanted, ready, waiting, error } = mem::take(&mut *lock(&found));
        let remaining = Remaining { ready: ready.len(), waiting: waiting.len(), failures: report.failures };
        error.map_or(Ok((wanted, remaining)), |error| Err(error.into()))
    }
}

#[derive(Default)]
struct Found {
    wanted: HashMap<Key, BatchRequest>,
    ready: HashSet<Key>,
    waiting: HashSet<Key>,
    error: Option<store::Error>,
}

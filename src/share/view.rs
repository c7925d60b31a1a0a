//! The last run as one audience may see it. Every way of showing a campaign starts here.

use super::{
    chronicle::Chronicle,
    search::{Found, Query, Search},
    secrets::Secrets,
};
use crate::{Campaign, Error, Result, RunReport, Standing, campaign::CORRECTIONS_FILE, runs::PublishedRun};
use std::sync::OnceLock;
use store::Store;

/// It is all in memory, and does not hold the store.
pub struct View {
    pub chronicle: Chronicle,
    /// Of the run that it shows.
    pub report: RunReport,
    /// What was left out, if it is for players.
    pub secrets: Option<Secrets>,
    pub notices: Vec<String>,
    search: OnceLock<Search>,
}

impl View {
    pub fn search(&self, query: &Query) -> Result<Found> {
        self.search.get_or_init(|| Search::of(&self.chronicle)).find(&self.chronicle, query)
    }
}

impl Campaign {
    /// `waiting` hears who holds the store, if anyone does.
    pub(crate) fn view(&self, players: bool, waiting: impl FnOnce(&str)) -> Result<View> {
        // Before the store is opened, which would create it.
        self.report(None)?;
        let store = Store::open(&self.store_dir(), waiting)?;
        let report = self.report(None)?;
        let mut chronicle = Chronicle::read(self, &PublishedRun::of(self, &store, report.clone())?)?;

        let is_new = |fix: &Standing| report.unapplied_corrections.iter().all(|old| old.correction != fix.correction);
        if players && chronicle.unapplied.iter().any(is_new) {
            return Err(Error::usage(format!(
                "{CORRECTIONS_FILE} has changed since the last run, so players might see what it corrects"
            ))
            .hinting("run `notarius run` first"));
        }
        let unapplied = chronicle.unapplied.iter().filter_map(Standing::notice);
        let notices = unapplied.chain(chronicle.staleness()).chain(store.take_notices()).collect();
        let glossary = self.settings.glossary.iter().cloned().collect();
        let secrets = players.then(|| Secrets::withhold(&mut chronicle, &glossary)).transpose()?;
        chronicle.cross_reference();
        Ok(View { chronicle, report, secrets, notices, search: OnceLock::new() })
    }
}

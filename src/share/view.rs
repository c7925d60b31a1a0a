//! The last run as one audience may see it. Every way of showing a campaign starts here.

use super::{
    chronicle::Chronicle,
    players::{AlsoHidden, Secrets, hidden_with},
    search::{Found, Query, Search},
};
use crate::{Campaign, Fixed, Result, RunReport, Standing, runs::PublishedRun};
use std::{collections::BTreeSet, sync::OnceLock};
use store::Store;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    GameMaster,
    Players { transcripts: bool },
}

/// It is all in memory, and does not hold the store.
pub struct View {
    pub chronicle: Chronicle,
    /// Of the run that it shows.
    pub report: RunReport,
    /// What was left out, if it is for players.
    pub secrets: Option<Secrets>,
    pub notices: Vec<String>,
    /// How many sessions were left out for having a model of their own.
    pub private_sessions: usize,
    search: OnceLock<Search>,
}

impl View {
    /// The last check of anything that is made of this view: see [`Secrets::check`]. The game master's always passes.
    pub fn check(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.secrets.as_ref().map_or(Ok(()), |secrets| secrets.check(path, bytes))
    }

    /// The names that go with the hide which was just `fixed`. It takes the game master's view, as it is since then.
    pub fn also_hidden(&self, campaign: &Campaign, fixed: &Fixed) -> Result<BTreeSet<AlsoHidden>> {
        hidden_with(&self.chronicle, campaign, fixed)
    }

    pub fn search(&self, query: &Query) -> Result<Found> {
        self.search.get_or_init(|| Search::of(&self.chronicle)).find(&self.chronicle, query)
    }
}

impl Campaign {
    /// `waiting` hears who holds the store, if anyone does.
    pub(crate) fn view(&self, audience: Audience, waiting: impl FnOnce(&str)) -> Result<View> {
        self.view_of(audience, false, None, waiting)
    }

    /// A session that has a model of its own is private, and is not meant for any other model. The new view
    /// shares what it can with an `earlier` one.
    pub(crate) fn view_of(
        &self,
        audience: Audience,
        leaves_out_private: bool,
        earlier: Option<&View>,
        waiting: impl FnOnce(&str),
    ) -> Result<View> {
        // Before the store is opened, which would create it.
        self.report(None)?;
        let store = Store::open(&self.store_dir(), waiting)?;
        let report = self.report(None)?;
        let run = PublishedRun::of(self, &store, report.clone())?;
        let mut chronicle = Chronicle::read(self, &run, earlier.map(|view| &view.chronicle))?;
        let unapplied = chronicle.unapplied.iter().filter_map(Standing::notice);
        let notices = unapplied.chain(chronicle.staleness()).chain(store.take_notices()).collect();
        let secrets = match audience {
            Audience::GameMaster => None,
            Audience::Players { transcripts } => Some(Secrets::withhold(&mut chronicle, self, &run, transcripts)?),
        };
        let mut is_left_out = run.manifest.sessions.iter().map(|session| {
            let has_own_model = self.settings.sessions.get(&session.id).is_some_and(|own| own.model.is_some());
            leaves_out_private && (has_own_model || !session.fingerprints.is_empty())
        });
        let private_sessions = chronicle.sessions.extract_if(.., |_| is_left_out.next() == Some(true)).count();
        if private_sessions > 0 {
            chronicle.rename_subjects();
        }
        chronicle.cross_reference();
        Ok(View { chronicle, report, secrets, notices, private_sessions, search: OnceLock::new() })
    }
}

//! The last run, kept in memory and read again when the campaign changes.

use crate::{
    Campaign, Error, Result, Status,
    inspect::Sources,
    share::{Audience, View},
};
use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};
use store::Store;

pub struct Current {
    /// Only its folder matters, so it may be older than the settings.
    campaign: Campaign,
    sources: Sources,
    last_run: Option<u64>,
    version: u64,
    /// The game master's and the players'.
    views: [Option<Versioned>; 2],
    pub players_get_transcripts: bool,
    pub leaves_out_private_sessions: bool,
}

#[derive(Clone)]
pub struct Versioned {
    pub version: u64,
    pub view: Arc<View>,
}

/// Long enough for a `fix` or a `report` to end. A run that waits on a model takes far longer.
const LONGEST_WAIT: Duration = Duration::from_secs(4);

impl Current {
    pub fn of(campaign: Campaign) -> Self {
        Self {
            sources: Sources::of(campaign.clone()),
            campaign,
            last_run: None,
            version: 0,
            views: [None, None],
            players_get_transcripts: false,
            leaves_out_private_sessions: false,
        }
    }

    /// Rises when a run ends, and when a transcript, setting or correction changes.
    pub fn version(&mut self) -> u64 {
        let last_run = self.campaign.run_numbers().ok().and_then(|numbers| numbers.last().copied());
        let has_run = last_run != self.last_run && !is_running(&self.campaign);
        if has_run {
            self.last_run = last_run;
        }
        self.version += u64::from(self.sources.have_changed() || has_run);
        self.version
    }

    /// During a run, the game master goes on seeing the one before. Players do not, since a
    /// correction may have hidden more.
    pub fn view(&mut self, players: bool) -> Result<Versioned> {
        let version = self.version();
        let kept = self.views[usize::from(players)].clone();
        if let Some(kept) = kept.filter(|kept| kept.version == version || (!players && is_running(&self.campaign))) {
            return Ok(kept);
        }
        await_store(&self.campaign)?;
        let version = self.version();
        let audience = if players {
            Audience::Players { transcripts: self.players_get_transcripts }
        } else {
            Audience::GameMaster
        };
        // The players' last view is of no more use, and a long campaign's is large.
        self.views[1].take_if(|kept| kept.version != version);
        let (campaign, earlier) = (Campaign::open(self.campaign.dir())?, self.views[0].as_ref().map(|it| &*it.view));
        let view = Arc::new(campaign.view_of(audience, self.leaves_out_private_sessions, earlier, |_| {})?);
        Ok(self.views[usize::from(players)].insert(Versioned { version, view }).clone())
    }

    /// Makes room for other work that holds every transcript. During a run they could not be read again.
    pub fn drop_views(&mut self) {
        if !is_store_held(&self.campaign) {
            self.views = [None, None];
        }
    }
}

fn is_running(campaign: &Campaign) -> bool {
    campaign.report(None).is_ok_and(|last| last.status == Status::Running)
}

pub fn is_store_held(campaign: &Campaign) -> bool {
    Store::holder(&campaign.store_dir()).is_some()
}

/// Waits a little for the store to be free, since a request should not hang for the length of a run.
pub fn await_store(campaign: &Campaign) -> Result<()> {
    let began = Instant::now();
    while let Some(holder) = Store::holder(&campaign.store_dir()) {
        if began.elapsed() > LONGEST_WAIT {
            return Err(
                Error::failed(format!("{holder} holds this campaign's store")).hinting("try again when it ends")
            );
        }
        thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

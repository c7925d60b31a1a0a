//! How many proposals await. Listening takes far longer than a small run, so its last result is kept, and is
//! renewed only when the campaign has other sessions.

use super::pairs;
use crate::{Campaign, Result, campaign::Session};
use serde::{Deserialize, Serialize};
use stages::{
    dnd::spellings::{Proposal, Spelling},
    names::key,
};
use std::{collections::HashSet, fs};

/// In the store's folder. Losing it, or any change to its layout, costs only the time to listen again.
const FILE: &str = "proposals.json";

#[derive(Serialize, Deserialize)]
struct Remembered {
    sessions: Vec<String>,
    proposals: Vec<Spelling>,
}

impl Campaign {
    /// How many mishearings were proposed, and have not been accepted or dismissed.
    pub(crate) fn spellings_awaiting(&self) -> Result<usize> {
        let ids = self.sessions()?;
        let Some(Remembered { proposals, .. }) = self.remembered().filter(|it| it.sessions == ids) else {
            return Ok(self.proposed_spellings()?.iter().map(|proposal| proposal.heard.len()).sum());
        };
        let corrections = self.corrections()?;
        let answered = pairs(&corrections.spellings).chain(pairs(&corrections.dismissed)).map(|(_, heard)| heard);
        let answered: HashSet<_> = answered.chain(&self.given_names(&corrections)).map(|it| key(it)).collect();
        Ok(pairs(&proposals).filter(|(_, heard)| !answered.contains(&key(heard))).count())
    }

    /// What the user may have been told sounds alike.
    pub(crate) fn spellings_last_proposed(&self) -> Vec<Spelling> {
        self.remembered().map(|it| it.proposals).unwrap_or_default()
    }

    fn remembered(&self) -> Option<Remembered> {
        serde_json::from_slice(&fs::read(self.store_dir().join(FILE)).ok()?).ok()
    }

    pub(super) fn remember(&self, sessions: &[Session], proposals: &[Proposal]) {
        let sessions = sessions.iter().map(|session| session.id.clone()).collect();
        let remembered = Remembered { sessions, proposals: proposals.iter().map(Proposal::spelling).collect() };
        // Only a run makes the store's folder.
        if let (Ok(bytes), true) = (serde_json::to_vec(&remembered), self.store_dir().is_dir()) {
            let _ = store::replace_file(self.store_dir().join(FILE), bytes);
        }
    }
}

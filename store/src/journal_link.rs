//! Ties the database to the journal that its results rest on.
//!
//! The database notes the journal's [`Mark`]. If the journal no longer reaches it, the database starts a new epoch,
//! which enters the keys of everything that rests on replies.

use crate::{
    Digest, Journal, Mark,
    database::{Address, Database},
    error::Result,
};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct JournalLink {
    pub epoch: u32,
    mark: Mark,
    /// The journal is not the one that the database noted, and no result has been stored since that was found.
    #[serde(skip)]
    pub is_broken: bool,
}

impl JournalLink {
    /// A database without a note is new, or is the first release's, none of whose results a later build reuses.
    pub fn check(database: &Database, journal: &Journal) -> Result<Self> {
        let link: Self =
            database.get(address())?.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Ok(if journal.reaches(link.mark)? { link } else { link.broken() })
    }

    pub fn broken(&self) -> Self {
        Self { epoch: self.epoch + 1, mark: Mark::default(), is_broken: true }
    }

    /// Accepts the journal as it is now, since results are about to rest on it.
    pub fn mend(&mut self, database: &Database) -> Result<()> {
        self.is_broken = false;
        self.note(database)
    }

    /// Notes all of the journal that this process has read or written.
    pub fn extend(&mut self, database: &Database, journal: &Journal) -> Result<()> {
        let Some(mark) = journal.mark()?.filter(|mark| *mark != self.mark && !self.is_broken) else { return Ok(()) };
        self.mark = mark;
        self.note(database)
    }

    fn note(&self, database: &Database) -> Result<()> {
        database.put(address(), &serde_json::to_vec(self).expect("a note is plain data"))
    }
}

/// That of a pointer, so that `gc` keeps it.
fn address() -> Address {
    Address::Pointer(Digest::of(b"\0journal"))
}

//! Ties the database to the journal that its results rest on.
//!
//! A journal only grows. So the database notes how far it reached and how it ended there, and a journal that no longer
//! has those bytes in that place was deleted, cut short or swapped. The database then starts a new epoch, which enters
//! the keys of everything that rests on replies.

use crate::{
    Digest, Journal,
    database::{Address, Database},
    error::Result,
};

#[derive(Default)]
pub(crate) struct JournalLink {
    pub epoch: u32,
    /// The journal is not the one that the database noted, and no result has been stored since that was found.
    pub is_broken: bool,
    /// The length of the journal at the last note.
    length: u64,
}

impl JournalLink {
    /// A database without a note is new, or is the first release's, none of whose results a later build reuses.
    pub fn check(database: &Database, journal: &Journal) -> Result<Self> {
        let note = database.get(address())?.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Some::<(u32, u64, Digest)>((epoch, length, ending)) = note else { return Ok(Self::default()) };
        let link = Self { epoch, is_broken: false, length };
        Ok(if journal.digest_before(length)? == ending { link } else { link.broken() })
    }

    pub fn broken(&self) -> Self {
        Self { epoch: self.epoch + 1, is_broken: true, length: 0 }
    }

    /// Accepts the journal as it is now, since results are about to rest on it.
    pub fn mend(&mut self, database: &Database, journal: &Journal) -> Result<()> {
        self.is_broken = false;
        self.note(database, journal, 0)
    }

    /// Notes all of the journal that this process has read or written.
    pub fn extend(&mut self, database: &Database, journal: &Journal) -> Result<()> {
        match journal.known_length()? {
            Some(length) if length != self.length && !self.is_broken => {
                // A note must not name bytes that a power cut could take away.
                journal.sync()?;
                self.note(database, journal, length)
            }
            _ => Ok(()),
        }
    }

    fn note(&mut self, database: &Database, journal: &Journal, length: u64) -> Result<()> {
        self.length = length;
        let note = (self.epoch, length, journal.digest_before(length)?);
        database.put(address(), &serde_json::to_vec(&note).expect("a note is plain data"))
    }
}

/// That of a pointer, so that `gc` keeps it.
fn address() -> Address {
    Address::Pointer(Digest::of(b"\0journal"))
}

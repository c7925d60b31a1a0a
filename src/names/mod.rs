//! Proposing spellings for a campaign's misheard names, and reading those that a user keeps elsewhere.

mod awaiting;
mod import;

use crate::{
    Campaign, Error, Result,
    campaign::{Corrections, Order, Session},
    engine,
    publish::{LinkedFile, linked_path},
};
use rayon::prelude::*;
use stages::{
    dnd::{
        reference::Catalog,
        spellings::{Lexicon, Proposal, Spelling, listen},
    },
    document::Document,
    names::Entry,
};
use std::{collections::BTreeSet, fs};

impl Campaign {
    /// The spellings that the transcripts seem to need, the surest first. It calls no model, and does not wait for
    /// the store. [`Fix::Spellings`](crate::Fix::Spellings) accepts them.
    pub fn proposed_spellings(&self) -> Result<Vec<Proposal>> {
        let (sessions, corrections) = (self.find_sessions()?.sessions, self.corrections()?);
        let lexicon = self.lexicon(&corrections)?;
        let proposals = engine::in_parallel(|| {
            // A run reports a transcript that cannot be read, and the others still have their names.
            let documents: Vec<_> = sessions.par_iter().filter_map(|session| self.transcript(session).ok()).collect();
            listen(&Vec::from_iter(&documents), &lexicon)
        });
        self.remember(&sessions, &proposals);
        Ok(proposals)
    }

    /// As it is now, with its speakers settled and no word respelt.
    pub(crate) fn transcript(&self, session: &Session) -> Result<Document> {
        let speakers = self.settings.people(&session.id, session.order).0;
        let units = session.load()?.transcript(&speakers).map_err(Error::from)?.units;
        Ok(Document { source_id: session.id.clone(), units })
    }

    fn lexicon(&self, corrections: &Corrections) -> Result<Lexicon> {
        let spelt = |entries: &[Entry]| Vec::from_iter(entries.iter().flat_map(Entry::spellings).map(str::to_owned));
        let ids = self.sessions()?;
        let order = Order::of(ids.iter().map(String::as_str));
        let members = ids.iter().flat_map(|id| self.settings.people(id, order).1.party().to_vec());
        let party = BTreeSet::from_iter(members).into_iter().flat_map(|member| {
            [member.character].into_iter().chain(member.aliases).map(move |name| (name, member.player.clone()))
        });
        let lanes = self.lanes()?;
        let files = lanes.iter().filter(|lane| lane.subjects().is_some()).map(|lane| linked_path(&lane.name));
        let linked = files
            .filter_map(|path| serde_json::from_slice::<LinkedFile>(&fs::read(self.out_dir().join(path)).ok()?).ok());
        Ok(Lexicon {
            party: party.collect(),
            names: self.given_names(corrections),
            spells: spelt(Catalog::with_homebrew(self.settings.spells.iter().cloned().collect()).all().entries()),
            subjects: linked.flat_map(|file| file.records).map(|subject| subject.name).collect(),
            spellings: corrections.spellings.clone(),
            dismissed: corrections.dismissed.clone(),
        })
    }

    /// Those of the glossary, and those that the user imported or chose in a correction.
    fn given_names(&self, corrections: &Corrections) -> Vec<String> {
        let glossary = self.settings.glossary.iter().flat_map(Entry::spellings).map(str::to_owned);
        let chosen = corrections.entries.iter().flat_map(|entry| entry.names.iter().flatten().chain(entry.new_name()));
        glossary.chain(chosen.cloned()).collect()
    }
}

/// The pairs of a name and what was heard for it.
fn pairs(spellings: &[Spelling]) -> impl Iterator<Item = (&String, &String)> {
    spellings.iter().flat_map(|it| it.heard.iter().map(move |heard| (&it.name, heard)))
}

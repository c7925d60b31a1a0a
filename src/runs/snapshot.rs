//! What a past run published, and the transcripts as it read them.

use super::RunReport;
use crate::{
    Error, Result,
    engine::Traced,
    pipeline::Transcript,
    publish::{Manifest, SessionFile},
};
use serde::de::DeserializeOwned;
use stages::document::Document;
use std::sync::Arc;
use store::{Digest, Store};

/// Read from the store, so that it is the same whatever has since been done to the files.
pub struct Snapshot<'a> {
    store: &'a Store,
    run: u64,
    pub manifest: Manifest,
    pub trace: Traced<'a>,
}

impl<'a> Snapshot<'a> {
    pub fn of(store: &'a Store, report: &RunReport) -> Result<Self> {
        let run = report.run;
        let Some((manifest, trace)) = report.manifest.zip(report.trace) else {
            return Err(Error::usage(format!("run {run} did not finish, so it published nothing")).hinting("run again"));
        };
        let trace = Traced::at(store, trace)?.ok_or_else(|| gone(run))?;
        Ok(Self { store, run, manifest: load(store, run, manifest)?, trace })
    }

    /// The published file with this digest.
    pub fn file<T: DeserializeOwned>(&self, digest: Digest) -> Result<T> {
        load(self.store, self.run, digest)
    }

    /// `None` if the run has no such file.
    pub fn lane<F: DeserializeOwned>(&self, session: &str, lane: &str) -> Result<Option<SessionFile<F>>> {
        let entry = self.manifest.session(session).and_then(|session| session.lanes.get(lane));
        entry.map(|entry| self.file(entry.digest)).transpose()
    }

    /// `None` if the session could not be read. The records of a stale lane may cite an older transcript.
    pub fn document(&self, session: &str) -> Result<Option<Arc<Document>>> {
        let Some(group) = self.trace.group(session)? else { return Ok(None) };
        let transcript = group.nodes("read").next().map(|node| node.load::<Transcript>()).transpose()?;
        Ok(transcript.flatten().map(|transcript| transcript.document))
    }
}

fn load<T: DeserializeOwned>(store: &Store, run: u64, digest: Digest) -> Result<T> {
    if !store.has_blob(digest)? {
        return Err(gone(run));
    }
    serde_json::from_slice(&store.blob(digest)?).map_err(|_| gone(run))
}

fn gone(run: u64) -> Error {
    Error::failed(format!("the store no longer has the outputs of run {run}"))
        .hinting("choose a later run, or run again")
}

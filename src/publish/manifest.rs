//! `out/manifest.json`: what each file was made from. It holds no time and no hit count.

use crate::pipeline::Policy;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use store::Digest;

pub const MANIFEST: &str = "manifest.json";
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub name: Option<String>,
    /// `builtin` or the model's name, by lane.
    pub models: BTreeMap<String, String>,
    /// By scoped name.
    pub fingerprints: BTreeMap<String, Digest>,
    /// In natural order.
    pub sessions: Vec<SessionEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionEntry {
    pub id: String,
    /// The digest of each transcript file, by its name.
    pub sources: BTreeMap<String, Digest>,
    /// Those that differ from the campaign's, because the session has a model of its own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fingerprints: BTreeMap<String, Digest>,
    pub lanes: BTreeMap<String, LaneEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaneEntry {
    pub digest: Digest,
    #[serde(flatten)]
    pub found: Found,
    /// The file is the last good one, and not what the sources and fingerprints here would give.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

/// What a session's file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub extractor: String,
    pub records: usize,
    pub rejected: usize,
}

/// Relative to `out/`, with `/` on every system.
pub fn session_path(session: &str, lane: &str) -> String {
    format!("sessions/{session}/{lane}.json")
}

impl Manifest {
    pub fn new(name: Option<&str>, policies: &[Policy], sessions: Vec<SessionEntry>) -> Self {
        let models = policies.iter().filter(|policy| policy.name.ends_with(".model"));
        Self {
            format: FORMAT,
            name: name.map(str::to_owned),
            models: models.map(|policy| (policy.lane().to_owned(), policy.value.clone())).collect(),
            fingerprints: fingerprints(policies),
            sessions,
        }
    }

    pub fn session(&self, id: &str) -> Option<&SessionEntry> {
        self.sessions.iter().find(|session| session.id == id)
    }

    /// The path and digest of every other file in `out/`.
    pub fn files(&self) -> impl Iterator<Item = (String, Digest)> {
        self.sessions
            .iter()
            .flat_map(|session| session.lanes.iter().map(|(lane, file)| (session_path(&session.id, lane), file.digest)))
    }
}

impl LaneEntry {
    pub fn fresh(digest: Digest, found: Found) -> Self {
        Self { digest, found, stale: false }
    }
}

pub(super) fn fingerprints<'a>(policies: impl IntoIterator<Item = &'a Policy>) -> BTreeMap<String, Digest> {
    policies.into_iter().map(|policy| (policy.scoped_name.clone(), policy.fingerprint)).collect()
}

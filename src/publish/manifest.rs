//! `out/manifest.json`: what each file was made from. It holds no time and no hit count.

use super::Policy;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stages::dnd::{corrections::Outcome, lane::Records, link::Origin};
use std::collections::BTreeMap;
use store::Digest;

pub const MANIFEST: &str = "manifest.json";
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub format: u32,
    pub name: Option<String>,
    /// `builtin` or the model's name, by lane.
    pub models: BTreeMap<String, String>,
    /// By scoped name.
    #[schemars(with = "BTreeMap<String, String>")]
    pub fingerprints: BTreeMap<String, Digest>,
    /// From the first session to the latest.
    pub sessions: Vec<SessionEntry>,
    /// The files of `out/campaign/`, by name.
    #[serde(default)]
    pub campaign: BTreeMap<String, LinkedEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionEntry {
    pub id: String,
    /// The digest of each transcript file, by its name.
    #[schemars(with = "BTreeMap<String, String>")]
    pub sources: BTreeMap<String, Digest>,
    /// Those that differ from the campaign's, because the session has a model of its own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub fingerprints: BTreeMap<String, Digest>,
    /// The digest of the corrections that are tried on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub corrections: Option<Digest>,
    pub lanes: BTreeMap<String, LaneEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LinkedEntry {
    #[schemars(with = "String")]
    pub digest: Digest,
    /// A file that it is made from is stale or missing, or it could not be made again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LaneEntry {
    #[schemars(with = "String")]
    pub digest: Digest,
    #[serde(flatten)]
    pub summary: FileSummary,
    /// The file is the last good one, and not what the sources and fingerprints here would give.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

/// What a session's file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileSummary {
    pub extractor: String,
    pub records: usize,
    pub rejected: usize,
    /// Those of the records that their lines do not bear out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unconfirmed: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub gaps: usize,
    /// What became of the corrections that were applied to it, by their keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub corrections: BTreeMap<String, Outcome>,
    /// How its records were named before their subjects were renamed, merged or rejected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
    /// The titles that its lines use as someone's name, folded to letters and digits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub titles: Vec<String>,
}

/// Relative to `out/`, with `/` on every system.
pub fn session_path(session: &str, lane: &str) -> String {
    format!("sessions/{session}/{lane}.json")
}

pub fn linked_path(name: &str) -> String {
    format!("campaign/{name}.json")
}

impl Manifest {
    pub fn new(
        name: Option<&str>,
        policies: &[Policy],
        sessions: Vec<SessionEntry>,
        campaign: BTreeMap<String, LinkedEntry>,
    ) -> Self {
        Self {
            format: FORMAT,
            name: name.map(str::to_owned),
            models: Self::models(policies),
            fingerprints: fingerprints(policies),
            sessions,
            campaign,
        }
    }

    pub fn models(policies: &[Policy]) -> BTreeMap<String, String> {
        let models = policies.iter().filter(|policy| policy.name.ends_with(".model"));
        models.map(|policy| (policy.lane().to_owned(), policy.value.clone())).collect()
    }

    pub fn session(&self, id: &str) -> Option<&SessionEntry> {
        self.sessions.iter().find(|session| session.id == id)
    }

    /// The path and digest of every other file in `out/`.
    pub fn files(&self) -> impl Iterator<Item = (String, Digest)> {
        self.sessions
            .iter()
            .flat_map(|session| session.lanes.iter().map(|(lane, file)| (session_path(&session.id, lane), file.digest)))
            .chain(self.campaign.iter().map(|(name, file)| (linked_path(name), file.digest)))
    }
}

impl FileSummary {
    pub fn new(
        extractor: &str,
        Records { records, rejected, gaps, .. }: &Records,
        corrections: BTreeMap<String, Outcome>,
    ) -> Self {
        Self {
            extractor: extractor.to_owned(),
            records: records.len(),
            rejected: rejected.len(),
            unconfirmed: records.iter().filter(|record| record.is_unconfirmed()).count(),
            gaps: gaps.len(),
            corrections,
            origins: Vec::new(),
            titles: Vec::new(),
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl LaneEntry {
    pub fn fresh(digest: Digest, summary: FileSummary) -> Self {
        Self { digest, summary, stale: false }
    }
}

pub(super) fn fingerprints<'a>(policies: impl IntoIterator<Item = &'a Policy>) -> BTreeMap<String, Digest> {
    policies.into_iter().map(|policy| (policy.scoped_name.clone(), policy.fingerprint)).collect()
}

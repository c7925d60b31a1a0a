//! Named policies and the other fingerprints that a lane's keys rest on.

use crate::engine::Input;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::{Digest, Hasher};

/// One fingerprint of a lane, as `policy list` and the manifest give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// The short name, such as `spells.mapping`, by which reruns are explained and policies bumped.
    pub name: String,
    /// Such as `extract:spells:dnd/spells:mapping_policy`.
    pub scoped_name: String,
    /// Such as `dnd.spells.extract_mapping.v1`.
    pub value: String,
    /// How often it was bumped; `None` for what cannot be, such as a prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bump: Option<u32>,
    /// The settings that are part of it.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub settings: Value,
    /// The digest of all of that.
    pub fingerprint: Digest,
}

/// A policy as a stage receives it.
#[derive(Clone, Debug, Serialize)]
pub struct Tuned<S> {
    values: Vec<String>,
    pub bump: u32,
    pub settings: S,
}

/// Makes one lane's root inputs, and lists each as it goes, so that none is used and not listed.
pub struct Fingerprints<'a> {
    pub lane: &'a str,
    /// `dnd` or, for a user's own lane, `declared`.
    pub family: &'static str,
    pub listed: &'a mut Vec<Policy>,
}

impl Fingerprints<'_> {
    /// The policy `LANE.short`. Each of `parts` is the end of a scoped name and the middle of a value.
    pub fn policy<S: Serialize>(
        &mut self,
        short: &str,
        stage: &str,
        parts: &[(String, String)],
        bump: u32,
        settings: S,
    ) -> Input<Tuned<S>> {
        let values: Vec<_> =
            parts.iter().map(|(_, value)| format!("{}.{}.{value}.v1", self.family, self.lane)).collect();
        let shown = serde_json::to_value(&settings).unwrap_or_default();
        let input = Input::root(&format!("{}.{short}", self.lane), Tuned { values: values.clone(), bump, settings });
        for ((scoped, _), value) in parts.iter().zip(values) {
            let fingerprint = fingerprint(&value, input.digest());
            self.listed.push(Policy {
                bump: Some(bump),
                settings: shown.clone(),
                ..self.entry(short, stage, scoped, value, fingerprint)
            });
        }
        input
    }

    /// Lists something that cannot be bumped, since its content is its version.
    pub fn list<T>(&mut self, short: &str, value: impl Into<String>, input: Input<T>) -> Input<T> {
        self.listed.push(self.entry(short, "extract", short, value.into(), input.digest()));
        input
    }

    pub fn content<T: Serialize>(&mut self, short: &str, value: impl Into<String>, content: T) -> Input<T> {
        self.list(short, value, Input::root(&format!("{}.{short}", self.lane), content))
    }

    /// Shows the settings that shaped what was listed last, so that a change to one is named.
    pub fn note_settings(&mut self, settings: Value) {
        if let Some(policy) = self.listed.last_mut() {
            policy.settings = settings;
        }
    }

    fn entry(&self, short: &str, stage: &str, scoped: &str, value: String, fingerprint: Digest) -> Policy {
        let Self { lane, family, .. } = self;
        let (name, scoped_name) = (format!("{lane}.{short}"), format!("{stage}:{lane}:{family}/{lane}:{scoped}"));
        Policy { name, scoped_name, value, bump: None, settings: Value::Null, fingerprint }
    }
}

impl Policy {
    /// The lane that it belongs to.
    pub fn lane(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Whether this lists the root input whose digest is `root`.
    pub(crate) fn lists(&self, root: Digest) -> bool {
        self.fingerprint == if self.bump.is_some() { fingerprint(&self.value, root) } else { root }
    }
}

fn fingerprint(value: &str, root: Digest) -> Digest {
    Hasher::default().field(value).field(root).finish()
}

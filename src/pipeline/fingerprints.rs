//! Makes a lane's root inputs and lists each as a [`Policy`], so that none is used without being listed.

use super::{LanePart, Root};
use crate::{campaign::Bumps, engine::Input, publish::Policy};
use serde::Serialize;
use serde_json::Value;
use stages::dnd::lane::validate::CHAIN;
use store::Digest;

/// A policy as a stage receives it.
#[derive(Clone, Debug, Serialize)]
pub struct Versioned<S> {
    values: Vec<String>,
    pub bump: u32,
    pub settings: S,
}

pub struct Fingerprints<'a> {
    lane: &'a str,
    /// `dnd` or, for a user's own lane, `declared`.
    family: &'static str,
    listed: &'a mut Vec<Policy>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(lane: &'a str, is_declared: bool, listed: &'a mut Vec<Policy>) -> Self {
        Self { lane, family: if is_declared { "declared" } else { "dnd" }, listed }
    }

    pub fn extract(&mut self, bumps: Bumps) -> Input<Versioned<()>> {
        self.policy(LanePart::Extract, "extract", &[("extract", "extract".into())], bumps.extract, ())
    }

    pub fn mapping(&mut self, bumps: Bumps) -> Input<Versioned<()>> {
        self.policy(LanePart::Mapping, "extract", &[("mapping", "extract_mapping".into())], bumps.mapping, ())
    }

    pub fn normalize<S: Serialize>(&mut self, bumps: Bumps, settings: S) -> Input<Versioned<S>> {
        self.policy(LanePart::Normalize, "normalize", &[("normalize", "normalize".into())], bumps.normalize, settings)
    }

    pub fn validate<S: Serialize>(&mut self, bumps: Bumps, settings: S) -> Input<Versioned<S>> {
        let validators = CHAIN.map(|validator| (validator, format!("validator.{validator}")));
        self.policy(LanePart::Validate, "validate", &validators, bumps.validate, settings)
    }

    /// Lists something that cannot be bumped, since its content is its version.
    pub fn list<T>(&mut self, short: &str, value: impl Into<String>, input: Input<T>) -> Input<T> {
        self.listed.push(self.entry(short, "extract", short, value.into(), input.digest()));
        input
    }

    pub fn content<T: Serialize>(&mut self, part: LanePart, value: impl Into<String>, content: T) -> Input<T> {
        self.list(part.word(), value, Root::Lane(self.lane.to_owned(), part).input(content))
    }

    /// Shows the settings that shaped what was listed last, so that a change to one is named.
    pub fn note_settings(&mut self, settings: Value) {
        if let Some(policy) = self.listed.last_mut() {
            policy.settings = settings;
        }
    }

    /// Each of `parts` gives the end of a scoped name and the middle of a value.
    fn policy<S: Serialize>(
        &mut self,
        part: LanePart,
        stage: &str,
        parts: &[(&str, String)],
        bump: u32,
        settings: S,
    ) -> Input<Versioned<S>> {
        let values: Vec<_> =
            parts.iter().map(|(_, value)| format!("{}.{}.{value}.v1", self.family, self.lane)).collect();
        let shown = serde_json::to_value(&settings).unwrap_or_default();
        let input = Root::Lane(self.lane.to_owned(), part).input(Versioned { values: values.clone(), bump, settings });
        for ((scoped, _), value) in parts.iter().zip(values) {
            let fingerprint = Policy::fingerprint_of(&value, input.digest());
            let entry = self.entry(part.word(), stage, &format!("{scoped}_policy"), value, fingerprint);
            self.listed.push(Policy { bump: Some(bump), settings: shown.clone(), ..entry });
        }
        input
    }

    fn entry(&self, short: &str, stage: &str, scoped: &str, value: String, fingerprint: Digest) -> Policy {
        let Self { lane, family, .. } = self;
        let (name, scoped_name) = (format!("{lane}.{short}"), format!("{stage}:{lane}:{family}/{lane}:{scoped}"));
        Policy { name, scoped_name, value, bump: None, settings: Value::Null, fingerprint }
    }
}

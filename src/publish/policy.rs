//! A named policy, or another fingerprint that a lane's keys rest on.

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

impl Policy {
    /// The lane that it belongs to.
    pub fn lane(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Its name within its lane, such as `mapping`.
    pub(crate) fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// Whether this lists the root input whose digest is `root`.
    pub(crate) fn lists(&self, root: Digest) -> bool {
        self.fingerprint == if self.bump.is_some() { Self::fingerprint_of(&self.value, root) } else { root }
    }

    /// The fingerprint of the part with this `value` of a policy whose root input has this digest.
    pub(crate) fn fingerprint_of(value: &str, root: Digest) -> Digest {
        Hasher::default().field(value).field(root).finish()
    }
}

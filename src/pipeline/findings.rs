//! A lane's records as the output of a node.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use stages::dnd::lane::{Lane, Records};
use std::sync::OnceLock;

/// Only a lane knows the type of its records, so those that come from the store are read when it asks for them.
pub struct Findings {
    stored: Option<Box<RawValue>>,
    records: OnceLock<Records>,
}

impl Findings {
    pub fn records(&self, lane: &Lane) -> anyhow::Result<&Records> {
        if let Some(records) = self.records.get() {
            return Ok(records);
        }
        let records = Records::read(lane, self.stored.as_deref().map_or("", RawValue::get))?;
        Ok(self.records.get_or_init(|| records))
    }
}

impl From<Records> for Findings {
    fn from(records: Records) -> Self {
        Self { stored: None, records: records.into() }
    }
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.records.get() {
            Some(records) => records.serialize(serializer),
            None => self.stored.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Findings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { stored: Some(Deserialize::deserialize(deserializer)?), records: OnceLock::new() })
    }
}

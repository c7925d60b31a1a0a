//! The identity of a published record, for those who do not know its lane's type.

use super::blueprint::blueprints;
use crate::{Campaign, Result};
use serde::Deserialize;
use serde_json::{Map, Value};
use stages::{dnd::lane::Lane, names::key};
use std::collections::HashMap;

/// The fields of a record of any lane.
pub type Fields = Map<String, Value>;

/// What makes two records the same, in each lane of a campaign.
pub struct Identities(HashMap<String, Identify>);

pub struct Identify {
    lists_entities: bool,
    identity: Box<IdentityOf>,
}

type IdentityOf = dyn Fn(&Fields) -> Option<Vec<String>> + Send + Sync;

impl Identities {
    pub fn of(campaign: &Campaign) -> Result<Self> {
        let lanes = blueprints(campaign, &mut campaign.prompts()?.0)?;
        Ok(Self(lanes.into_iter().map(|lane| (lane.wiring.lane, lane.identify)).collect()))
    }

    /// Whether the lane's records are things, known by name wherever their evidence lies.
    pub fn lists_entities(&self, lane: &str) -> bool {
        self.0.get(lane).is_some_and(|lane| lane.lists_entities)
    }

    /// In a lane that the settings no longer declare, the first field stands for it.
    pub fn identity(&self, lane: &str, fields: &Fields) -> Vec<String> {
        let known = self.0.get(lane).and_then(|lane| (lane.identity)(fields));
        known.unwrap_or_else(|| fields.values().take(1).map(|value| key(&value.to_string())).collect())
    }
}

impl Identify {
    pub fn new<L: Lane>(lane: L) -> Self {
        Self {
            lists_entities: lane.lists_entities(),
            identity: Box::new(move |fields| Some(lane.identity(&L::Fields::deserialize(fields).ok()?))),
        }
    }
}

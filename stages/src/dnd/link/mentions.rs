//! What linking needs of a session's records. It holds no evidence, so lines that shift do not change it.

use crate::dnd::lane::{Fields, JsonFields, Lane, Record};
use serde::{Deserialize, Serialize};

/// One session's records of a linked lane, and those that are about them.
#[derive(Clone, Copy, Debug)]
pub struct Session<'a> {
    pub id: &'a str,
    /// The records that list a subject, such as NPCs. Spells have none.
    pub entities: &'a [Mention],
    /// The records that are about one, such as interactions or casts.
    pub events: &'a [Mention],
}

/// A record that lists a subject or is about one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mention {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// The rest of its identity.
    #[serde(skip_serializing_if = "JsonFields::is_empty")]
    pub details: JsonFields,
}

/// An interaction, an occurrence or a cast, as a linked file lists it under its subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "event")]
pub struct Event {
    /// The record's id.
    pub id: String,
    /// The fields of its identity, other than the subject's name.
    #[serde(flatten)]
    pub details: JsonFields,
}

impl Mention {
    /// `None` in a lane whose records name no subject.
    pub fn of(lane: &Lane, Record { id, fields, hidden, .. }: &Record<Fields>) -> Option<Self> {
        let name = fields.subject()?.to_owned();
        let mut details = if lane.subjects().is_some() { JsonFields::new() } else { fields.to_json() };
        details.retain(|name, _| super::event_fields(lane).any(|field| field.name == *name));
        let aliases = fields.aliases().into_iter().map(str::to_owned).collect();
        Some(Self { id: id.clone(), name, aliases, hidden: *hidden, details })
    }

    pub(super) fn event(&self) -> Event {
        Event { id: self.id.clone(), details: self.details.clone() }
    }
}

//! What linking needs of a session's records. It holds no evidence, so lines that shift do not change it.

use crate::dnd::lane::{Fields, JsonFields, Lane, Record};
use serde::{Deserialize, Serialize};

/// One session's records of a linked lane, and those that are about them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Session<'a> {
    pub id: &'a str,
    /// The records that list a subject, such as NPCs. Spells have none.
    pub entities: &'a [Mention],
    /// The records that are about one, such as interactions or casts.
    pub events: &'a [Mention],
    pub origins: &'a [Origin],
    /// See [`super::titles_used_as_names`].
    pub titles: &'a [String],
}

/// How a record was named before its subject was renamed, merged or rejected. Subjects are linked by these
/// names, so that correcting one never changes who the others are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
#[schemars(rename = "origin")]
pub struct Origin {
    /// The id of the kept record that it now is, or is part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    /// The name that it had.
    pub name: String,
    /// The aliases that it had.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// It became part of another subject.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merged: bool,
    /// The correction holds in all sessions.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub everywhere: bool,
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

impl<'a> Session<'a> {
    /// The name and aliases of each record that lists a subject, before any correction of that subject.
    pub(super) fn extracted(&self) -> impl Iterator<Item = (&'a str, &'a [String])> {
        let untouched = self.entities.iter().filter(|entity| self.origins_of(entity).next().is_none());
        let untouched = untouched.map(|entity| (&*entity.name, &*entity.aliases));
        untouched.chain(self.origins.iter().map(|origin| (&*origin.name, &*origin.aliases)))
    }

    pub(super) fn origins_of(&self, entity: &Mention) -> impl Iterator<Item = &'a Origin> {
        self.origins.iter().filter(|origin| origin.record.as_ref() == Some(&entity.id))
    }
}

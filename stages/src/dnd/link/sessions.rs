//! The fields of a session's records that linking needs. Each type can be read straight from a session file.

use crate::dnd::{
    item_occurrences::{Occurrence, OccurrenceKind},
    items::Item,
    lane::Record,
    npc_interactions::{Interaction, InteractionKind},
    npcs::Npc,
    spells::SpellCast,
};
use serde::{Deserialize, Serialize};

/// One session's NPCs with their interactions, its items with their occurrences, or its casts.
#[derive(Clone, Debug, PartialEq)]
pub struct Session<E> {
    /// The session's id.
    pub id: String,
    /// Its NPCs or items.
    pub entities: Vec<Named>,
    /// Its interactions, occurrences or casts.
    pub events: Vec<E>,
}

/// A record of `npcs` or `items`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Named {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) aliases: Vec<String>,
    #[serde(default)]
    pub(super) hidden: bool,
}

/// A record that names an NPC, an item or a spell.
pub trait Event: Clone {
    /// The name in the record. The linked files leave it out, since the subject has it.
    fn name(&self) -> &str;
}

/// A record of `npc_interactions`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meeting {
    /// The record's id.
    pub id: String,
    #[serde(default, skip_serializing)]
    name: String,
    /// How the NPC figured.
    pub kind: InteractionKind,
}

/// A record of `item_occurrences`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handling {
    /// The record's id.
    pub id: String,
    #[serde(default, skip_serializing)]
    name: String,
    /// What happened to the item.
    pub kind: OccurrenceKind,
    /// How many, where the transcript says.
    pub quantity: Option<i64>,
    /// Who had it.
    pub from: Option<String>,
    /// Who got it.
    pub to: Option<String>,
}

/// A record of `spells`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cast {
    /// The record's id.
    pub id: String,
    #[serde(default, skip_serializing)]
    pub(super) spell: String,
    /// Who cast it.
    pub caster: String,
}

impl<E> Session<E> {
    /// From typed records, such as `Session::new(id, &npcs, &interactions)`.
    pub fn new(
        id: &str,
        entities: impl IntoIterator<Item: Into<Named>>,
        events: impl IntoIterator<Item: Into<E>>,
    ) -> Self {
        Self { entities: entities.into_iter().map(Into::into).collect(), ..Self::of_events(id, events) }
    }

    /// From casts, which need no entities.
    pub fn of_events(id: &str, events: impl IntoIterator<Item: Into<E>>) -> Self {
        Self { id: id.to_owned(), entities: Vec::new(), events: events.into_iter().map(Into::into).collect() }
    }
}

impl From<&Record<Npc>> for Named {
    fn from(Record { id, fields, hidden, .. }: &Record<Npc>) -> Self {
        Self { id: id.clone(), name: fields.name.clone(), aliases: fields.aliases.clone(), hidden: *hidden }
    }
}

impl From<&Record<Item>> for Named {
    fn from(Record { id, fields, hidden, .. }: &Record<Item>) -> Self {
        Self { id: id.clone(), name: fields.name.clone(), aliases: fields.aliases.clone(), hidden: *hidden }
    }
}

impl From<&Record<Interaction>> for Meeting {
    fn from(record: &Record<Interaction>) -> Self {
        let Interaction { name, kind } = record.fields.clone();
        Self { id: record.id.clone(), name, kind }
    }
}

impl From<&Record<Occurrence>> for Handling {
    fn from(record: &Record<Occurrence>) -> Self {
        let Occurrence { name, kind, quantity, from, to } = record.fields.clone();
        Self { id: record.id.clone(), name, kind, quantity, from, to }
    }
}

impl From<&Record<SpellCast>> for Cast {
    fn from(record: &Record<SpellCast>) -> Self {
        let SpellCast { caster, spell } = record.fields.clone();
        Self { id: record.id.clone(), spell, caster }
    }
}

impl Event for Meeting {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Event for Handling {
    fn name(&self) -> &str {
        &self.name
    }
}

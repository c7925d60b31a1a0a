//! The campaign link: joins the sessions' subjects and spells. It points at records by session and
//! id, and reads only the few fields in [`Session`].
//!
//! To link what players may see, leave the hidden records out of the sessions.

mod duplicates;
mod entities;
mod mentions;
mod titles;

pub use duplicates::LikelyDuplicate;
pub use mentions::{Event, Mention, Origin, Session};
pub use titles::titles_used_as_names;

use super::{
    lane::{Field, Holds, Lane},
    spellings::Spelling,
    talk::vocabulary::is_kind_of_being,
};
use crate::names::{Names, bare_key, is_proper, key};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The NPCs, items or spells of a campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linked {
    /// In the order of their names.
    pub records: Vec<Subject>,
    /// Pairs that were kept apart, but may be one.
    pub likely_duplicates: Vec<LikelyDuplicate>,
}

/// One NPC, item or spell, across all sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "subject")]
pub struct Subject {
    /// Comes from the name that it first had, so later sessions do not change it.
    pub id: String,
    /// The name that the user chose, or else the fullest.
    pub name: String,
    /// Its other names in the joined records.
    pub aliases: Vec<String>,
    /// The sessions that it figures in, in order.
    pub appearances: Vec<Appearance>,
}

/// What one session holds of a [`Subject`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "appearance")]
pub struct Appearance {
    /// The session's id.
    pub session: String,
    /// The ids of its records in the session's `npcs` or `items`. Spells have none, and coins need none.
    pub records: Vec<String>,
    /// Whether those records are kept from the players.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Its interactions, occurrences or casts, in order.
    pub events: Vec<Event>,
}

/// Whether `lane` has a linked file: it lists subjects, or its records are about the catalog's spells.
pub fn is_linked(lane: &Lane) -> bool {
    lane.subjects().is_some() || lane.holds(Holds::Spell)
}

/// The linked lane under whose subjects the records of `lane` are listed as events.
pub fn filed_under(lane: &Lane) -> Option<&str> {
    lane.is_about().or(lane.holds(Holds::Spell).then_some(&lane.name))
}

/// The fields that a linked file repeats of an event.
pub fn event_fields(lane: &Lane) -> impl Iterator<Item = &Field> {
    lane.fields.iter().filter(|field| lane.identity.contains(&field.name) && !field.holds.is_subject())
}

/// Joins subjects by name, alias, glossary and corrections, and things also in the singular. A person without a
/// name of their own is a new one each session. The `dismissed` pairs are not suggested as duplicates.
pub fn link(lane: &Lane, sessions: &[Session], glossary: &Names, dismissed: &[Spelling]) -> Linked {
    match lane.subjects() {
        Some(subjects) => {
            let records = entities::link(&lane.name, subjects.are_people, sessions, glossary);
            Linked { likely_duplicates: duplicates::among(&records, subjects.are_people, glossary, dismissed), records }
        }
        None => by_catalog_name(&lane.name, sessions),
    }
}

fn by_catalog_name(lane: &str, sessions: &[Session]) -> Linked {
    let mut spells = BTreeMap::new();
    for session in sessions {
        for cast in session.events {
            let spell = spells.entry(key(&cast.name));
            let spell = spell.or_insert_with_key(|key| Subject::new(&[lane, key], &cast.name));
            spell.appearance(session.id).events.push(cast.event());
        }
    }
    Linked { records: spells.into_values().collect(), likely_duplicates: Vec::new() }
}

/// Whether `name` is someone's own, rather than a trade, a title or a kind of creature.
pub fn is_named(name: &str) -> bool {
    name.split_whitespace().any(|word| is_proper(word) && !is_kind_of_being(&key(word)))
}

impl Subject {
    /// Whether `name` is its name or an alias.
    pub fn is_called(&self, name: &str) -> bool {
        let key = bare_key(name);
        self.aliases.iter().chain([&self.name]).any(|own| bare_key(own) == key)
    }

    /// Whether it joins the NPC or item record with this id.
    pub fn holds(&self, record: &str) -> bool {
        self.appearances.iter().flat_map(|appearance| &appearance.records).any(|id| id == record)
    }

    fn new(identity: &[&str], name: &str) -> Self {
        let id = super::lane::short_id(&identity.join("\n"));
        Self { id, name: name.to_owned(), aliases: Vec::new(), appearances: Vec::new() }
    }

    /// Sessions are linked in order, so `session` is the last one or a new one.
    fn appearance(&mut self, session: &str) -> &mut Appearance {
        if self.appearances.last().is_none_or(|last| last.session != session) {
            self.appearances.push(Appearance {
                session: session.to_owned(),
                records: Vec::new(),
                hidden: false,
                events: Vec::new(),
            });
        }
        let last = self.appearances.len() - 1;
        &mut self.appearances[last]
    }
}

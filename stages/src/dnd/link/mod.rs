//! The campaign link: joins the sessions' NPCs, items and spells. It points at records by session and
//! id, and reads only the few fields in [`Session`].
//!
//! To link what players may see, leave the hidden records out of the sessions.

mod duplicates;
mod entities;
mod sessions;

pub use duplicates::LikelyDuplicate;
pub use sessions::{Cast, Event, Handling, Meeting, Named, Session};

use super::talk::vocabulary::is_kind_of_being;
use crate::names::{Names, bare_key, is_proper, key};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The NPCs, items or spells of a campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linked<E> {
    /// In the order of their names.
    pub records: Vec<Subject<E>>,
    /// Pairs that were kept apart, but may be one.
    pub likely_duplicates: Vec<LikelyDuplicate>,
}

/// One NPC, item or spell, across all sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject<E> {
    /// Comes from the name that it first had, so later sessions do not change it.
    pub id: String,
    /// The name that the user chose, or else the fullest.
    pub name: String,
    /// Its other names in the joined records.
    pub aliases: Vec<String>,
    /// The sessions that it figures in, in order.
    pub appearances: Vec<Appearance<E>>,
}

/// What one session holds of a [`Subject`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Appearance<E> {
    /// The session's id.
    pub session: String,
    /// The ids of its records in the session's `npcs` or `items`. Spells have none, and coins need none.
    pub records: Vec<String>,
    /// Whether those records are kept from the players.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Its interactions, occurrences or casts, in order.
    pub events: Vec<E>,
}

/// The user's word that two names are one NPC or item. Merges do not chain: `into` is the name that stays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    /// The name that becomes an alias.
    pub name: String,
    /// The name that stays.
    pub into: String,
}

/// Joins NPCs by name, alias, glossary and merges. One without a name of their own is a new person each session.
pub fn npcs(sessions: &[Session<Meeting>], glossary: &Names, merges: &[Merge]) -> Linked<Meeting> {
    entities::link(entities::Kind::People, sessions, glossary, merges)
}

/// Joins items by name in the singular, alias, glossary and merges, each with its history.
pub fn items(sessions: &[Session<Handling>], glossary: &Names, merges: &[Merge]) -> Linked<Handling> {
    entities::link(entities::Kind::Things, sessions, glossary, merges)
}

/// Lists each spell's casts.
pub fn spells(sessions: &[Session<Cast>]) -> Linked<Cast> {
    let mut spells = BTreeMap::new();
    for session in sessions {
        for cast in &session.events {
            let spell = spells.entry(key(&cast.spell));
            let spell = spell.or_insert_with_key(|key| Subject::new(&["spells", key], &cast.spell));
            spell.appearance(&session.id).events.push(cast.clone());
        }
    }
    Linked { records: spells.into_values().collect(), likely_duplicates: Vec::new() }
}

/// Whether `name` is someone's own, rather than a trade, a title or a kind of creature.
pub fn is_named(name: &str) -> bool {
    name.split_whitespace().any(|word| is_proper(word) && !is_kind_of_being(&key(word)))
}

impl<E> Subject<E> {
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
    fn appearance(&mut self, session: &str) -> &mut Appearance<E> {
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

//! Holds one session's records against labels. `docs/scoring.md` defines the measures.

mod events;
mod fights;
mod labels;
mod npcs;

pub use labels::Labels;

use super::reference::{Catalog, Member};
use crate::{
    document::{Unit, UnitId},
    evidence::SourceRef,
    names::key,
};
use serde::Deserialize;
use std::collections::HashMap;

/// What names mean in one campaign.
pub struct Judge {
    /// From the key of each name of a player character to that of the character.
    party: HashMap<String, String>,
    catalog: Catalog,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Spells,
    Npcs,
    Combat,
    CombatScenes,
    Coins,
}

/// As much of any lane's record as the measures look at.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Claim {
    #[serde(alias = "caster", alias = "actor", alias = "title")]
    name: String,
    aliases: Vec<String>,
    spell: String,
    kind: String,
    quantity: Option<i64>,
    source_refs: Vec<SourceRef>,
}

/// How one measure came out in one session.
#[derive(Debug, Default)]
pub struct Score {
    pub correct: u64,
    /// The records that were judged, right or wrong.
    pub found: u64,
    pub recalled: u64,
    pub labelled: u64,
    pub misses: Vec<Slip>,
    pub false_records: Vec<Slip>,
}

/// A label without a record, or a record without a label.
#[derive(Debug)]
pub struct Slip {
    pub what: String,
    pub unit: Option<UnitId>,
}

/// Measures distance in a transcript: by id where the ids increase, and otherwise by position.
#[derive(Debug, Default)]
pub struct Ruler {
    /// Both are empty where the ids increase.
    ids: Vec<UnitId>,
    positions: HashMap<UnitId, i64>,
}

impl Judge {
    pub fn new(party: &[Member], catalog: Catalog) -> Self {
        let names = party.iter().flat_map(|member| {
            std::iter::once(&member.character).chain(&member.aliases).map(|name| (key(name), key(&member.character)))
        });
        Self { party: names.collect(), catalog }
    }

    /// `None` if there are no labels for `measure`. `claims` are the records of its lane.
    pub fn score(&self, measure: Measure, claims: &[Claim], labels: &Labels, ruler: &Ruler) -> Option<Score> {
        Some(match measure {
            Measure::Spells => events::spells(self, claims, labels.spells.as_ref()?, ruler),
            Measure::Npcs => npcs::score(claims, labels.npcs.as_ref()?),
            Measure::Combat => fights::turns(claims, labels.combats.as_ref()?, ruler),
            Measure::CombatScenes => fights::scenes(claims, labels.combats.as_ref()?, ruler),
            Measure::Coins => events::coins(claims, labels.coins.as_ref()?, ruler),
        })
    }

    /// The labelled casters whose casts are not judged, and so can only be missed.
    pub fn outsiders<'a>(&self, labels: &'a Labels) -> impl Iterator<Item = &'a str> {
        labels.spells.iter().flatten().map(|cast| cast.caster.as_str()).filter(|name| self.caster(name).is_none())
    }

    /// Only the party's casts are judged, or everybody's if the settings name no party.
    fn caster(&self, name: &str) -> Option<String> {
        if self.party.is_empty() { Some(key(name)) } else { self.party.get(&key(name)).cloned() }
    }

    /// A variant is its spell. A near miss is not, since a score should not forgive what it measures.
    fn spell(&self, name: &str) -> String {
        let given = key(name);
        let entry = self.catalog.find(name).filter(|entry| entry.spellings().any(|spelling| key(spelling) == given));
        entry.map_or(given, |entry| key(&entry.name))
    }
}

impl Measure {
    pub const ALL: [Self; 5] = [Self::Spells, Self::Npcs, Self::Combat, Self::CombatScenes, Self::Coins];

    pub fn name(self) -> &'static str {
        match self {
            Self::Combat => "combat",
            Self::CombatScenes => "combat_scenes",
            Self::Coins => "coins",
            Self::Spells | Self::Npcs => self.lane(),
        }
    }

    /// The lane whose records it judges.
    pub fn lane(self) -> &'static str {
        match self {
            Self::Spells => "spells",
            Self::Npcs => "npcs",
            Self::Combat => "combat_turns",
            Self::CombatScenes => "scenes",
            Self::Coins => "item_occurrences",
        }
    }
}

impl Claim {
    /// Where its first reference starts.
    fn unit(&self) -> Option<UnitId> {
        self.source_refs.first().map(|reference| reference.start_unit_id)
    }
}

impl Ruler {
    pub fn new(units: &[Unit]) -> Self {
        if units.is_sorted_by_key(|unit| unit.id) {
            return Self::default();
        }
        let ids: Vec<_> = units.iter().map(|unit| unit.id).collect();
        Self { positions: ids.iter().copied().zip(0..).collect(), ids }
    }

    fn place(&self, id: UnitId) -> Option<i64> {
        if self.ids.is_empty() { (id >= 0).then_some(id) } else { self.positions.get(&id).copied() }
    }

    fn span(&self, first: UnitId, last: UnitId) -> Option<(i64, i64)> {
        self.place(first).zip(self.place(last)).filter(|(first, last)| first <= last)
    }

    fn id_at(&self, place: i64) -> UnitId {
        self.ids.get(place as usize).copied().unwrap_or(place)
    }
}

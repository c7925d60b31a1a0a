//! One session's label file.

use super::Ruler;
use crate::{dnd::reference::coins::coin, document::UnitId};
use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny},
};
use std::collections::BTreeMap;

/// A key that is left out is not scored. An empty list says that nothing of the kind happened.
#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with `spells`, `npcs`, `combats` or `coins`")]
pub struct Labels {
    pub(super) spells: Option<Vec<Cast>>,
    pub(super) npcs: Option<Npcs>,
    pub(super) combats: Option<Vec<Fight>>,
    pub(super) coins: Option<Vec<Payment>>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with `caster`, `spell` and `unit`")]
pub struct Cast {
    pub caster: String,
    pub spell: String,
    #[serde(deserialize_with = "whole")]
    pub unit: UnitId,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the lists `present` and `mentioned`")]
pub struct Npcs {
    pub present: Vec<String>,
    #[serde(default)]
    pub mentioned: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with `start_unit` and `end_unit`")]
pub struct Fight {
    #[serde(deserialize_with = "whole")]
    pub start_unit: UnitId,
    #[serde(deserialize_with = "whole")]
    pub end_unit: UnitId,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with `coin`, `quantity` and `unit`")]
pub struct Payment {
    /// As records name it: "Gold Piece".
    #[serde(deserialize_with = "known_coin")]
    pub coin: String,
    #[serde(deserialize_with = "whole")]
    pub quantity: i64,
    #[serde(deserialize_with = "whole")]
    pub unit: UnitId,
}

impl Labels {
    /// The keys that mean nothing here, which may be misspellings.
    pub fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        self.others.keys().map(String::as_str).filter(|key| *key != "note")
    }

    /// The first label that has no place in the transcript, and why.
    pub fn misplaced(&self, ruler: &Ruler) -> Option<String> {
        let spells = self.spells.iter().flatten().map(|cast| ("spells", cast.unit, cast.unit)).zip(1..);
        let coins = self.coins.iter().flatten().map(|payment| ("coins", payment.unit, payment.unit)).zip(1..);
        let fights = self.combats.iter().flatten().map(|fight| ("combats", fight.start_unit, fight.end_unit)).zip(1..);
        let ((list, first, last), number) =
            spells.chain(coins).chain(fights).find(|((_, first, last), _)| ruler.span(*first, *last).is_none())?;
        Some(match [first, last].into_iter().find(|id| ruler.place(*id).is_none()) {
            Some(id) => format!("entry {number} of `{list}`: the transcript has no unit {id}"),
            None => format!("entry {number} of `{list}`: it starts at unit {first}, after its end at unit {last}"),
        })
    }
}

fn known_coin<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let name = String::deserialize(deserializer)?;
    coin(&name).ok_or_else(|| D::Error::custom(format!("`{name}` is none of the coins cp, sp, ep, gp and pp")))
}

/// Spreadsheets and scripts also write `36.0` and `"36"`.
fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let number = written.trim().trim_end_matches(".0").parse();
    number.map_err(|_| D::Error::custom(format!("`{written:.40}` is not a whole number")))
}

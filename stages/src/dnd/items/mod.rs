//! The item lane: the things that the party came across.

mod builtin;
mod coins;

pub use coins::coin;
pub(super) use coins::coin_aliases;

use super::{
    lane::{
        Entity, Fault, Known, Lane, NormalizeSettings, Record, Renamer, Reported, merge_entities, required, respond,
        tidy_list, tidy_text,
    },
    reference::{Briefing, Registry},
};
use crate::{
    evidence::{Cited, Positions},
    names::{Entry, bare_key},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Items;

/// A kind of object or coin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Its most specific name, in the singular.
    pub name: String,
    /// What else it was called.
    pub aliases: Vec<String>,
}

impl Items {
    pub fn registry(records: &[Record<Item>]) -> Registry {
        Registry::new(records, |item| Entry::new(&item.name, &item.aliases), coins::entries())
    }
}

impl Lane for Items {
    type Fields = Item;

    fn name(&self) -> &str {
        "items"
    }

    fn response_key(&self) -> &str {
        "items"
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        Some(respond(self.response_key(), &builtin::find(briefing)))
    }

    fn tidy(&self, item: &mut Item) {
        tidy_text(&mut item.name);
        tidy_list(&mut item.aliases);
    }

    fn check_shape(&self, item: &Item, _: &Known) -> Result<(), Fault> {
        required("name", &item.name)
    }

    fn missing_from(&self, cited: &Cited, item: &Item, known: &Known) -> Option<String> {
        known.missing_name(cited, &item.name, coin_aliases(&item.name).as_ref().unwrap_or(&item.aliases))
    }

    fn rename(&self, item: &mut Item, renamer: &mut Renamer) {
        if let Some(coin) = coin(&item.name) {
            // An alias such as "coins" would make one item of gold and silver.
            item.aliases.clear();
            renamer.set(&mut item.name, Some(&coin));
        } else {
            item.aliases.push(item.name.clone());
            item.aliases.retain(|alias| coin(alias).is_none());
            renamer.by_glossary(&mut item.name);
        }
    }

    fn identity(&self, item: &Item) -> Vec<String> {
        vec![bare_key(&item.name)]
    }

    fn absorb(&self, kept: &mut Item, other: Item) {
        kept.aliases.extend(other.aliases);
    }

    fn lists_entities(&self) -> bool {
        true
    }

    fn merge(
        &self,
        reports: Vec<Reported<Item>>,
        positions: &Positions,
        settings: &NormalizeSettings,
        known: &Known,
    ) -> Vec<Record<Item>> {
        merge_entities(self, reports, positions, settings, known)
    }
}

impl Entity for Item {
    const IS_PERSON: bool = false;

    fn names(&mut self) -> (&mut String, &mut Vec<String>) {
        (&mut self.name, &mut self.aliases)
    }
}

//! The names that some records use. A correction of any other name cannot bear on those records.

use crate::dnd::{
    lane::{Holds, Lane, Records},
    lanes,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NamesUsed {
    /// By the lane that would list their subjects.
    pub(super) by_listing: BTreeMap<String, BTreeSet<String>>,
}

impl NamesUsed {
    pub fn add(&mut self, lane: &Lane, records: &Records) {
        let texts = records.all().flat_map(|record| record.fields.texts());
        for (holds, name) in HashSet::<_>::from_iter(texts.filter(|(holds, _)| holds.is_name())) {
            for listing in listing_lanes(lane, holds) {
                self.by_listing.entry(listing.to_owned()).or_default().insert(name.to_owned());
            }
        }
    }

    /// These names, and those that `becomes` gives for them.
    pub(super) fn with<'a>(&self, becomes: impl Fn(&str) -> Option<&'a str>) -> Self {
        let both = |names: &BTreeSet<String>| {
            names.iter().cloned().chain(names.iter().filter_map(|name| becomes(name)).map(str::to_owned)).collect()
        };
        Self { by_listing: self.by_listing.iter().map(|(listing, names)| (listing.clone(), both(names))).collect() }
    }
}

/// The lanes that may list what a field of `lane` names.
pub(super) fn listing_lanes(lane: &Lane, holds: Holds) -> impl Iterator<Item = &'static str> {
    let lists = move |other: &Lane| match (holds, other.subjects()) {
        (Holds::OwnName | Holds::Aliases, _) => other.name == lane.name,
        (Holds::Subject(listing), _) => other.name == listing,
        (Holds::Creature, Some(subjects)) => subjects.are_people,
        (Holds::AnyName, Some(_)) => true,
        _ => false,
    };
    lanes().iter().filter(move |other| lists(other)).map(|other| other.name.as_str())
}

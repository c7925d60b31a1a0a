//! A session's corrections, made ready so that each lane can follow them by itself.

use super::{
    Act, Becomes, ByName, Called, Correction, Effects, NamesUsed, Respelt, Target,
    fates::{Fates, Given},
    hiding::{self, Hidden},
    passage::Lines,
};
use crate::{
    dnd::{
        lane::{Lane, Records},
        lanes,
        spellings::Respeller,
    },
    document::Document,
    names::Names,
};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Settled {
    /// The corrections of single records, in their order.
    pub(super) edits: Vec<Correction>,
    /// By the lane that lists the subjects.
    pub(super) fates: BTreeMap<String, Fates>,
    pub(super) hidden: Vec<Hidden>,
}

impl Settled {
    /// `corrections` are those of one session, of every session, and of the sessions that are gone. The last
    /// apply if `document` has their lines, as a renamed session does.
    pub fn new(corrections: &[Correction], respeller: &Respeller, glossary: &Names, document: &Document) -> Self {
        let former_ids = former_ids(corrections, document);
        let is_here = |it: &&Correction| !it.is_orphan || former_ids.contains(&&it.session);
        let corrections: Vec<_> = corrections.iter().filter(is_here).collect();
        let of_lane = |lane: &Lane| {
            let given = corrections.iter().filter(|it| it.is_for(&lane.name)).filter_map(|it| {
                let Act::ByName(by_name, _) = &it.act else { return None };
                Some(Given { key: &it.key, everywhere: it.session.is_none(), by_name: respelt(by_name, respeller) })
            });
            Some((lane.name.clone(), Fates::settle(lane.subjects()?, given)))
        };
        let mut fates: BTreeMap<_, _> = lanes().iter().filter_map(|lane| of_lane(lane)).collect();
        fates.retain(|_, fates| !fates.by_key.is_empty());
        let hidden = hiding::settle(&corrections, &fates, respeller, glossary);
        let edits = corrections.into_iter().filter(|it| !matches!(it.act, Act::ByName(..) | Act::HideNamed(_)));
        let mut edits: Vec<_> = edits.cloned().collect();
        for target in edits.iter_mut().filter_map(|edit| edit.act.target_mut()) {
            target.anchor.iter_mut().for_each(|anchor| anchor.allow_for(respeller));
        }
        Self { edits, fates, hidden }
    }

    /// The names of each subject that is kept from the players, its own first.
    pub fn hidden_names(&self) -> impl Iterator<Item = &[String]> {
        self.hidden.iter().map(|hidden| hidden.names.as_slice())
    }

    /// The part that can bear on a session whose records have these names, and are `respelt` so.
    pub fn within_session(self, used: &NamesUsed, respelt: &[Respelt]) -> Self {
        let used = used.with(|name| respelt.iter().find_map(|of_lane| of_lane.name(name)));
        let part = self.among(self.edits.clone(), &used);
        // A record that gets another name in one lane can bring a hidden name into the others.
        let names_stay = part.fates.is_empty() && respelt.iter().all(Respelt::is_empty);
        if names_stay { part } else { Self { hidden: self.hidden, ..part } }
    }

    /// The part that can bear on these `records`, so that other corrections do not have them corrected again.
    /// `effects` are those of the lane that grounds this one.
    pub fn within_lane(&self, lane: &Lane, records: &Records, effects: &Effects, respelt: &Respelt) -> Self {
        let for_lane = || self.edits.iter().filter(|edit| edit.is_for(&lane.name));
        let added: Vec<_> = for_lane().filter_map(Correction::added_id).collect();
        let is_here = |Target { id, anchor }: &Target| {
            anchor.is_some() || added.contains(id) || records.all().any(|record| record.id == *id)
        };
        let edits = for_lane().filter(|edit| edit.act.target().is_none_or(is_here)).cloned().collect();
        let mut used = NamesUsed::default();
        if !self.fates.is_empty() || !self.hidden.is_empty() {
            used.add(lane, records);
        }
        self.among(edits, &used.with(|name| respelt.name(name)).with(|name| effects.new_name(name)))
    }

    /// These `edits`, and what is said of the `used` names.
    fn among(&self, edits: Vec<Correction>, used: &NamesUsed) -> Self {
        // An edit can bring in any name.
        if edits.iter().any(|edit| matches!(edit.act, Act::Set(..) | Act::Add(_))) {
            return Self { edits, ..self.clone() };
        }
        let mut fates = self.fates.clone();
        fates.retain(|listing, fates| {
            let keys: HashSet<_> = used.by_listing.get(listing).into_iter().flatten().map(|it| fates.key(it)).collect();
            fates.by_key.retain(|key, _| keys.contains(key));
            !fates.by_key.is_empty()
        });
        Self { edits, fates, hidden: self.hidden.iter().filter(|hidden| hidden.may_be_among(used)).cloned().collect() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A correction that was made before a spelling still has the name as it was heard.
fn respelt(ByName { subject, becomes }: &ByName, respeller: &Respeller) -> ByName {
    let called = |Called { name, extracted }: &Called| {
        // Where a spelling does not reach a record, it keeps the name as heard.
        let both = extracted.iter().map(|name| respeller.name(name).into_owned()).chain(extracted.iter().cloned());
        Called { name: respeller.name(name).into_owned(), extracted: both.collect() }
    };
    let becomes = match becomes {
        Becomes::Renamed(name) => Becomes::Renamed(respeller.name(name).into_owned()),
        Becomes::Merged(into) => Becomes::Merged(called(into)),
        Becomes::Rejected => Becomes::Rejected,
    };
    ByName { subject: called(subject), becomes }
}

/// The sessions that are gone, and at least half of whose corrections cite lines of `document`.
fn former_ids<'a>(corrections: &'a [Correction], document: &Document) -> Vec<&'a Option<String>> {
    let lines = std::cell::LazyCell::new(|| Lines::new(&document.units));
    let mut votes = HashMap::<_, isize>::new();
    for correction in corrections.iter().filter(|it| it.is_orphan) {
        if let Some(passage) = correction.act.passage().filter(|passage| passage.is_telling()) {
            *votes.entry(&correction.session).or_default() += if lines.have(&passage) { 1 } else { -1 };
        }
    }
    votes.into_iter().filter(|(_, votes)| *votes >= 0).map(|(session, _)| session).collect()
}

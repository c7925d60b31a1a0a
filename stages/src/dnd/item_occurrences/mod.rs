//! The occurrence lane: a history of what happened to items and coins. It computes no balance.

mod builtin;

use super::{
    items::{coin, coin_aliases},
    lane::{
        Fault, Known, Lane, Renamer, counting_number, kinds, known_kind, required, respond, tidy_optional, tidy_text,
        whole_number,
    },
    reference::Briefing,
};
use crate::{
    evidence::Cited,
    names::{bare_key, key, singular},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ItemOccurrences;

/// One event in the history of an item or of coins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occurrence {
    /// The item's name in the session's `items`, or a coin.
    pub name: String,
    /// What happened to it.
    pub kind: OccurrenceKind,
    /// How many, where the transcript says.
    #[serde(deserialize_with = "whole_number")]
    pub quantity: Option<i64>,
    /// `party` or the member who had it.
    pub from: Option<String>,
    /// `party` or the member who got it.
    pub to: Option<String>,
}

kinds! {
    /// What can happen to an item.
    OccurrenceKind {
        /// Seen or learned of, not possessed.
        Discovered = "discovered",
        /// Possession gained.
        Acquired = "acquired",
        /// Given away, sold, paid, stolen, left, or destroyed other than by its use.
        Lost = "lost",
        /// Used up as intended.
        Consumed = "consumed",
        /// Moved between members.
        Transferred = "transferred",
    }
}

/// The holder of what is held jointly, or by an unknown member.
pub const PARTY: &str = "party";

impl Lane for ItemOccurrences {
    type Fields = Occurrence;

    fn name(&self) -> &str {
        "item_occurrences"
    }

    fn response_key(&self) -> &str {
        "occurrences"
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        Some(respond(self.response_key(), &builtin::find(briefing)))
    }

    fn tidy(&self, occurrence: &mut Occurrence) {
        tidy_text(&mut occurrence.name);
        for holder in [&mut occurrence.from, &mut occurrence.to] {
            tidy_optional(holder);
            if let Some(holder) = holder.as_mut().filter(|holder| bare_key(holder) == PARTY) {
                PARTY.clone_into(holder);
            }
        }
    }

    fn check_shape(&self, occurrence: &Occurrence, known: &Known) -> Result<(), Fault> {
        required("name", &occurrence.name)?;
        known_kind("kind", occurrence.kind.as_str(), OccurrenceKind::WORDS)?;
        counting_number("quantity", occurrence.quantity)?;
        check_holders(occurrence, known)
    }

    fn check_membership(&self, occurrence: &Occurrence, known: &Known) -> Result<(), Fault> {
        let message = || format!("{:?} is not among this session's items", occurrence.name);
        registered(&occurrence.name, known).map(drop).ok_or_else(|| Fault::new("unknown_item", message()))
    }

    fn missing_from(&self, cited: &Cited, occurrence: &Occurrence, known: &Known) -> Option<String> {
        known.missing_name(cited, &occurrence.name, &coin_aliases(&occurrence.name).unwrap_or_default())
    }

    fn rename(&self, occurrence: &mut Occurrence, renamer: &mut Renamer) {
        let name = registered(&occurrence.name, &renamer.known);
        renamer.set(&mut occurrence.name, name.as_deref());
        for holder in [&mut occurrence.from, &mut occurrence.to].into_iter().flatten().filter(|holder| *holder != PARTY)
        {
            renamer.set(holder, renamer.known.member(holder));
        }
    }

    fn identity(&self, Occurrence { name, kind, quantity, from, to }: &Occurrence) -> Vec<String> {
        let holder = |holder: &Option<String>| holder.as_deref().map(key).unwrap_or_default();
        vec![
            key(name),
            kind.as_str().to_owned(),
            quantity.map(|n| n.to_string()).unwrap_or_default(),
            holder(from),
            holder(to),
        ]
    }
}

/// The coin or the registry's item that `name` means, in the singular or the plural.
fn registered(name: &str, known: &Known) -> Option<String> {
    let plural = || {
        let stem = singular(name);
        known.registry.only(|entry| entry.spellings().any(|spelling| singular(spelling) == stem))
    };
    coin(name)
        .or_else(|| Some(known.registry.exact(name).or_else(plural).or_else(|| known.registered(name))?.name.clone()))
}

#[derive(PartialEq)]
enum Holder {
    Nobody,
    Party,
    Member(String),
    Outsider,
}

fn check_holders(occurrence: &Occurrence, known: &Known) -> Result<(), Fault> {
    use {Holder::*, OccurrenceKind::*};
    let holder = |name: &Option<String>| match name.as_deref() {
        None => Nobody,
        Some(PARTY) => Party,
        // With no party in the settings, there is no telling who belongs to it.
        Some(name) if known.table.party().is_empty() => Member(key(name)),
        Some(name) => known.member(name).map_or(Outsider, |member| Member(key(member))),
    };
    let wanted = match (&occurrence.kind, holder(&occurrence.from), holder(&occurrence.to)) {
        (Discovered, Nobody, Nobody)
        | (Acquired, Nobody, Party | Member(_))
        | (Lost | Consumed, Party | Member(_), Nobody) => {
            return Ok(());
        }
        (Transferred, Member(from), Member(to)) if from != to => return Ok(()),
        (Discovered, ..) => "neither `from` nor `to`",
        (Acquired, ..) => "no `from`, and `party` or a member as `to`",
        (Transferred, ..) => "two different members as `from` and `to`",
        _ => "`party` or a member as `from`, and no `to`",
    };
    let [from, to] = [&occurrence.from, &occurrence.to].map(|holder| holder.as_deref().unwrap_or("null"));
    Err(Fault::new(
        "invalid_holders",
        format!(
            "`{}` takes {wanted}, but this is from {from} to {to}; members are those under [[party]]",
            occurrence.kind.as_str()
        ),
    ))
}

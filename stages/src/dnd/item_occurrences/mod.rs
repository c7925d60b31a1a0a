//! The occurrence lane: a history of what happened to items and coins. It computes no balance.

mod builtin;

use super::{
    items::missing_item,
    lane::{
        Fault, Fields, Known, Lane, Merging, Record, RecordRules, Renamer, Reported, Wording, Words, events, fields,
        kinds, whole_number,
    },
    reference::{PARTY, coins::coin},
};
use crate::{
    evidence::Cited,
    names::{bare_key, key, singular},
};

pub fn lane() -> Lane {
    Lane { merge, ..Lane::of_events::<Occurrence>(&["name", "kind", "quantity", "from", "to"]) }
        .answered_under("occurrences")
        .with_builtin(builtin::find)
}

fields! {
    /// One event in the history of an item or of coins.
    Occurrence {
        /// The item's name in the session's `items`, or a coin.
        name: String => Subject("items"),
        /// What happened to it.
        kind: OccurrenceKind => Value,
        /// How many, where the transcript says.
        #[serde(deserialize_with = "whole_number")]
        quantity: Option<i64> => Value,
        /// `party` or the member who had it.
        from: Option<String> => Member,
        /// `party` or the member who got it.
        to: Option<String> => Member,
        /// Who outside the party gave or got it.
        outsider: Option<String> => AnyName,
    }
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

impl RecordRules for Occurrence {
    fn tidy(&mut self) {
        let holders = [&mut self.from, &mut self.to].into_iter().flatten();
        holders.filter(|holder| bare_key(holder) == PARTY).for_each(|holder| PARTY.clone_into(holder));
    }

    fn check_shape(&self, known: &Known) -> Result<(), Fault> {
        check_holders(self, known)
    }

    fn check_membership(&self, known: &Known) -> Result<(), Fault> {
        let message = || format!("{:?} is not among this session's items", self.name);
        registered(&self.name, known).map(drop).ok_or_else(|| Fault::new("unknown_item", message()))
    }

    fn missing_from(&self, cited: &Cited, known: &Known) -> Option<String> {
        missing_item(cited, known, &self.name, &[])
    }

    fn rename(&mut self, renamer: &mut Renamer) {
        let name = registered(&self.name, &renamer.known);
        renamer.set(&mut self.name, name.as_deref());
        for holder in [&mut self.from, &mut self.to].into_iter().flatten() {
            renamer.set(holder, renamer.known.member(holder));
        }
        self.outsider.iter_mut().for_each(|outsider| renamer.by_glossary(outsider));
    }

    fn wording(&self) -> Wording {
        let holder = |holder: &Option<String>| match holder.as_deref() {
            None | Some(PARTY) => Words::plain("The party"),
            Some(name) => Words::name(name),
        };
        let (from, to, verb) = (holder(&self.from), holder(&self.to), Words::plain);
        let count = self.quantity.filter(|&count| count != 1).map(|count| format!("{count} × "));
        let (count, item) = (Words::Plain(count.unwrap_or_default()), Words::subject(&self.name));
        let outsider = |lead| self.outsider.iter().flat_map(|name| [verb(lead), Words::name(name)]).collect::<Vec<_>>();
        Wording::new(match self.kind {
            OccurrenceKind::Acquired => [vec![to, verb(" gains "), count, item], outsider(" from ")].concat(),
            OccurrenceKind::Lost => [vec![from, verb(" parts with "), count, item], outsider(" to ")].concat(),
            OccurrenceKind::Consumed => vec![from, verb(" uses up "), count, item],
            OccurrenceKind::Transferred => vec![from, verb(" gives "), count, item, verb(" to "), to],
            OccurrenceKind::Discovered | OccurrenceKind::Unknown(_) => vec![verb("The party learns of "), count, item],
        })
    }
}

/// Of two chunks that report one event, one may not show whose it was and say `party`. It takes the other's holder.
fn merge(merging: &Merging, mut reports: Vec<Reported>) -> Vec<Record<Fields>> {
    let spans = |report: &Reported| Vec::from_iter(merging.positions.spans(&report.record.source_refs));
    for at in 0..reports.len() {
        let Some(vague) = reports[at].record.fields.get::<Occurrence>() else { continue };
        let is_clearer = |own: &Option<String>, other: &Option<String>| own.as_deref() == Some(PARTY) && other != own;
        let clearer = reports.iter().filter(|other| other.reply.abs_diff(reports[at].reply) == 1).find_map(|other| {
            let Occurrence { name, kind, quantity, from, to, .. } = other.record.fields.get()?;
            let is_same = (name, kind, quantity) == (&vague.name, &vague.kind, &vague.quantity)
                && (is_clearer(&vague.from, from) || is_clearer(&vague.to, to))
                && spans(other)
                    .iter()
                    .any(|a| spans(&reports[at]).iter().any(|b| a.start() <= b.end() && b.start() <= a.end()));
            is_same.then(|| (from.clone(), to.clone()))
        });
        if let Some((holders, vague)) = clearer.zip(reports[at].record.fields.get_mut::<Occurrence>()) {
            (vague.from, vague.to) = holders;
        }
    }
    events::merge(merging, reports)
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

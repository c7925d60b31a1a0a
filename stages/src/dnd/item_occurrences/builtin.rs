//! The built-in rules for occurrences: the dealings in coins and in registered items.

use super::{Occurrence, OccurrenceKind, PARTY};
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Change, Dealing, Talk, claim},
};

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Occurrence>> {
    let (talk, table) = (Talk::new(briefing), briefing.table);
    let is_member = |name: &str| table.party().is_empty() || name == PARTY || table.characters().exact(name).is_some();
    let dealings = talk.goods_dealings().into_iter().chain(talk.money_dealings());
    let occurrences = dealings.filter_map(|Dealing { name, quantity, change, lines, word }| {
        let (kind, from, to) = match change {
            Change::Seen => (OccurrenceKind::Discovered, None, None),
            Change::Gained(to) => (OccurrenceKind::Acquired, None, Some(to)),
            Change::Lost(from) => (OccurrenceKind::Lost, Some(from), None),
            Change::UsedUp(from) => (OccurrenceKind::Consumed, Some(from), None),
            Change::Passed(from, to) if is_member(from) => (OccurrenceKind::Transferred, Some(from), Some(to)),
            Change::Passed(_, to) => (OccurrenceKind::Acquired, None, Some(to)),
        };
        // What a guest does with their own things is no part of the party's history.
        from.into_iter().chain(to).all(is_member).then(|| {
            claim(
                Occurrence {
                    name,
                    kind,
                    quantity,
                    from: from.map(str::to_owned),
                    to: to.map(str::to_owned),
                    outsider: None,
                },
                [talk.cited(lines.start, word, lines.end - 1)],
            )
        })
    });
    occurrences.collect()
}

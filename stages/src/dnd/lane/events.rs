//! Merging reports of one event: equal identity, and evidence that overlaps.

use super::{Fields, Lane, Merging, Record, Reported, normalize::join};
use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

/// First and last positions, in order.
type Spans = Vec<(usize, usize)>;

struct Event {
    record: Record<Fields>,
    spans: Spans,
    replies: BTreeSet<usize>,
}

pub fn merge(&Merging { lane, positions, settings, .. }: &Merging, reports: Vec<Reported>) -> Vec<Record<Fields>> {
    // Reports of the very same lines pair up first, so that a looser match cannot come between them.
    let mut by_identity = BTreeMap::<_, BTreeMap<Spans, Event>>::new();
    for Reported { reply, record } in reports {
        let spans: Spans = positions.spans(&record.source_refs).map(|span| span.into_inner()).collect();
        let by_lines = by_identity.entry(lane.identity(&record.fields)).or_default();
        let event = Event { record, spans: spans.clone(), replies: [reply].into() };
        match by_lines.entry(spans) {
            Entry::Occupied(same) => same.into_mut().absorb(lane, event),
            Entry::Vacant(place) => drop(place.insert(event)),
        }
    }
    let events =
        by_identity.into_values().flat_map(|events| merge_close(lane, events.into_values(), settings.merge_within));
    events.map(|event| event.record).collect()
}

/// `events` have one identity, and come in the order of their evidence.
fn merge_close(lane: &Lane, events: impl Iterator<Item = Event>, within: usize) -> Vec<Event> {
    let (mut open, mut closed) = (Vec::<Event>::new(), Vec::new());
    for event in events {
        let start = event.spans.first().map_or(0, |&(start, _)| start);
        closed.extend(open.extract_if(.., |old| old.spans.iter().all(|&(_, end)| start.saturating_sub(end) > within)));
        // A reply that lists two records with different lines has seen two events.
        let candidates = open.iter_mut().filter(|old| within > 0 || old.replies.is_disjoint(&event.replies));
        match candidates.map(|old| (old.distance(&event), old)).min_by_key(|(distance, _)| *distance) {
            Some((distance, old)) if distance <= within => old.absorb(lane, event),
            _ => open.push(event),
        }
    }
    closed.append(&mut open);
    closed
}

impl Event {
    fn absorb(&mut self, lane: &Lane, other: Self) {
        join(lane, &mut self.record, other.record);
        self.replies.extend(other.replies);
        self.spans.extend(other.spans);
        self.spans.sort();
        self.spans.dedup();
    }

    /// 0 where the evidence overlaps, 1 where one follows the other.
    fn distance(&self, other: &Self) -> usize {
        let pairs = self.spans.iter().flat_map(|a| other.spans.iter().map(move |b| (a, b)));
        pairs.map(|(a, b)| a.0.max(b.0).saturating_sub(a.1.min(b.1))).min().unwrap_or(usize::MAX)
    }
}

//! Merging reports of one event: equal identity, and evidence that overlaps.

use super::{Lane, Record, Reported, normalize::join};
use crate::evidence::Positions;
use std::{collections::BTreeMap, ops::RangeInclusive};

type Spans = Vec<RangeInclusive<usize>>;

struct Event<F> {
    record: Record<F>,
    /// The reply and the evidence of each report that went into it.
    reports: Vec<(usize, Spans)>,
    end: usize,
}

pub(super) fn merge<L: Lane + ?Sized>(
    lane: &L,
    mut reports: Vec<Reported<L::Fields>>,
    positions: &Positions,
    within: usize,
) -> Vec<Record<L::Fields>> {
    reports.sort_by_cached_key(|report| positions.earliest(&report.record.source_refs));
    let (mut open, mut closed) = (BTreeMap::<_, Vec<Event<L::Fields>>>::new(), Vec::new());
    for Reported { reply, record } in reports {
        let spans: Spans = positions.spans(&record.source_refs).collect();
        let start = spans.iter().map(|span| *span.start()).min().unwrap_or_default();
        let end = spans.iter().map(|span| *span.end()).max().unwrap_or_default();
        let events = open.entry(lane.identity(&record.fields)).or_default();
        closed.extend(events.extract_if(.., |event| event.end.saturating_add(within) < start));

        let fits = events.iter_mut().filter_map(|event| Some((event.fit(reply, &spans, within)?, event)));
        match fits.min_by_key(|(fit, _)| *fit) {
            Some((_, event)) => {
                join(lane, &mut event.record, record);
                event.reports.push((reply, spans));
                event.end = event.end.max(end);
            }
            None => events.push(Event { record, reports: vec![(reply, spans)], end }),
        }
    }
    closed.into_iter().chain(open.into_values().flatten()).map(|event| event.record).collect()
}

impl<F> Event<F> {
    /// How well a new report fits this event, the best being the least; `None` if it is another event.
    fn fit(&self, reply: usize, spans: &Spans, within: usize) -> Option<(bool, usize)> {
        if self.reports.iter().any(|(_, earlier)| earlier == spans) {
            return Some((false, 0));
        }
        // A reply that lists two records with different lines has seen two events.
        if within == 0 && self.reports.iter().any(|(earlier, _)| *earlier == reply) {
            return None;
        }
        let earlier = self.reports.iter().flat_map(|(_, spans)| spans);
        let gap = earlier.flat_map(|a| spans.iter().map(move |b| distance(a, b))).min()?;
        (gap <= within).then_some((true, gap))
    }
}

/// 0 where the two overlap, 1 where one follows the other.
fn distance(a: &RangeInclusive<usize>, b: &RangeInclusive<usize>) -> usize {
    a.start().max(b.start()).saturating_sub(*a.end().min(b.end()))
}

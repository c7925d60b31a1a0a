//! Finding a record again when its id and its evidence may have changed.

use super::{
    Passage,
    passage::{Lines, Span, only},
    slot::Slot,
};
use crate::{dnd::spellings::Respeller, document::Unit};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// A record, told by what makes two records the same event: identity and overlapping evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Anchor {
    /// As the extractor gave it. For an NPC or item, the name and then the aliases.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub identity: Vec<String>,
    /// The identity once corrected, which a better extractor may give by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub becomes: Vec<String>,
    /// Another record was so like it that only the same first line, or the same name, will do.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    pub quote: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
}

/// An event's first ranges are enough to tell it.
const MOST_RANGES: usize = 4;

impl Anchor {
    pub(super) fn of(slots: &[Slot], at: usize, lines: &Lines, is_entity: bool) -> Self {
        let (slot, was) = (&slots[at], &slots[at].was);
        let is_alike = |other: &Slot| match is_entity {
            true => {
                other.was.identity.first() != was.identity.first() && shares_name(&other.was.identity, &was.identity)
            }
            false => other.was.identity == was.identity && shared(&other.was.spans, &was.spans) > 0,
        };
        let exact = slots.iter().enumerate().any(|(place, other)| place != at && other.was.kept && is_alike(other));
        let Passage { quote, marks } =
            lines.passage(&was.spans[..was.spans.len().min(if is_entity { 1 } else { MOST_RANGES })]);
        Self {
            identity: was.identity.clone(),
            becomes: if slot.identity == was.identity { Vec::new() } else { slot.identity.clone() },
            exact,
            quote,
            marks,
        }
    }

    /// Where the ranges that its record cited now are, as far as they can be found.
    pub fn spans_in(&self, units: &[Unit]) -> Vec<Span> {
        if self.quote.is_empty() { Vec::new() } else { spans(&Lines::new(units).ends(&self.passage())) }
    }

    pub(super) fn passage(&self) -> Passage {
        Passage { quote: self.quote.clone(), marks: self.marks.clone() }
    }

    /// An extractor that reads the respelt transcript gives the right names where this has those that were heard.
    pub(super) fn allow_for(&mut self, respeller: &Respeller) {
        let respelt = self.identity.iter().map(|part| respeller.key(part).unwrap_or_else(|| part.clone()));
        if self.becomes.is_empty() {
            self.becomes = Some(Vec::from_iter(respelt)).filter(|it| *it != self.identity).unwrap_or_default();
        }
    }

    /// The NPC or item with this name, wherever its evidence lies.
    pub(super) fn find_entity(&self, slots: &[Slot], id: &str) -> Result<usize, &'static str> {
        let among =
            |fits: &dyn Fn(&Slot) -> bool| -> Vec<_> { (0..slots.len()).filter(|&at| fits(&slots[at])).collect() };
        let named = |identity: &[String]| {
            let namesakes = among(&|slot| slot.was.identity.first() == identity.first());
            namesakes.into_iter().min_by_key(|&at| (slots[at].record.id != id, !slots[at].was.kept))
        };
        let by_alias =
            || only(among(&|slot| slot.was.kept && shares_name(&slot.was.identity, &self.identity)).into_iter());
        let found =
            named(&self.identity).or_else(|| by_alias().filter(|_| !self.exact)).or_else(|| named(&self.becomes));
        found.ok_or("the session no longer has anyone or anything of that name")
    }

    /// The records of this event, the best fit first. It has several where an extractor has split it.
    pub(super) fn find_event(&self, slots: &[Slot], id: &str, lines: &Lines) -> Result<Vec<usize>, &'static str> {
        // A record whose references were all invalid has nothing but its id.
        if self.quote.is_empty() {
            let same = slots.iter().position(|slot| slot.record.id == id);
            return same.map(|at| vec![at]).ok_or("the extractor no longer reports that record");
        }
        let ends = lines.ends(&self.passage());
        let spans = spans(&ends);
        if spans.is_empty() {
            return Err("its lines are no longer in the transcript, or cannot be told from others");
        }
        let fitting = |identity: &Vec<String>| {
            let fits = slots.iter().enumerate().filter_map(|(at, Slot { was, record, .. })| {
                let (both, sizes) = (shared(&was.spans, &spans), [size(&was.spans), size(&spans)]);
                let starts_there = was.spans.first().map(|span| *span.start()) == ends[0][0];
                // Where one end of a scene is gone, the other may have passed to its neighbour.
                let ends_there = was.spans.last().map(|span| *span.end()) == ends[0][1];
                let is_in_place = starts_there || ends_there || ends[0].iter().all(Option::is_some);
                // With no identity, as for scenes, a few lines at the edge do not make it the same.
                let enough =
                    if identity.is_empty() { is_in_place && 2 * both > sizes[0].min(sizes[1]) } else { both > 0 };
                let likeness = 1000 * both / (sizes[0] + sizes[1]).saturating_sub(both).max(1);
                (was.identity == *identity && enough && (starts_there || !self.exact))
                    .then_some(((likeness, record.id == id, was.kept), at))
            });
            Some(fits.collect::<Vec<_>>()).filter(|fits| !fits.is_empty())
        };
        let corrected = || fitting(&self.becomes).filter(|_| !self.becomes.is_empty());
        let mut fits =
            fitting(&self.identity).or_else(corrected).ok_or("that event is no longer found in its lines")?;
        // A kept record goes before its rejected double, unless the double was meant.
        fits.sort_by_key(|&(fit @ (_, same_id, kept), _)| Reverse((same_id || kept, fit)));
        match &fits[..] {
            [best, next, ..] if best.0 == next.0 => Err("two records now fit it equally well"),
            _ => Ok(fits.into_iter().map(|(_, at)| at).take(if self.exact { 1 } else { usize::MAX }).collect()),
        }
    }
}

/// Where one end of a range is gone, the other stands for it.
fn spans(ends: &[[Option<usize>; 2]]) -> Vec<Span> {
    let spans = ends.iter().filter_map(|&[first, last]| Some(first.or(last)?..=last.or(first)?));
    spans.filter(|span| !span.is_empty()).collect()
}

/// How many lines both cite.
pub(super) fn shared(these: &[Span], those: &[Span]) -> usize {
    let both = |a: &Span, b: &Span| (a.end().min(b.end()) + 1).saturating_sub(*a.start().max(b.start()));
    these.iter().flat_map(|a| those.iter().map(move |b| both(a, b))).sum()
}

fn size(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.end() + 1 - span.start()).sum()
}

/// Whether one's name is the other's alias. A common alias alone may be a family name.
fn shares_name(a: &[String], b: &[String]) -> bool {
    a.first().is_some_and(|name| b.contains(name)) || b.first().is_some_and(|name| a.contains(name))
}

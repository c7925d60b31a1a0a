//! The built-in rules for this lane.

use super::{Occurrence, OccurrenceKind};
use crate::dnd::{
    items::coin,
    lane::Claim,
    reference::Briefing,
    talk::{self, Cue},
};

static PAY: Cue = Cue::new("i/i'll pay/give/hand him/her/them/over?");

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Occurrence>> {
    let lines = talk::lines(briefing);
    let payments = lines.iter().enumerate().filter_map(|(at, said)| {
        let rest = &said.words[PAY.find(said.words)?.end..];
        let (quantity, length) = talk::number(rest)?;
        let (name, from) = (coin(&said.text[rest.get(length)?.bytes()])?, Some(said.character?.to_owned()));
        Some(talk::claim(Occurrence { name, kind: OccurrenceKind::Lost, quantity: Some(quantity), from, to: None }, at))
    });
    payments.collect()
}

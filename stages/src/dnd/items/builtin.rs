//! The built-in rules for this lane.

use super::Item;
use crate::dnd::{lane::Claim, reference::Briefing};

pub(super) fn find(_briefing: &Briefing) -> Vec<Claim<Item>> {
    Vec::new()
}

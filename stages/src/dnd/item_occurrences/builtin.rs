//! The built-in rules for this lane.

use super::Occurrence;
use crate::dnd::{lane::Claim, reference::Briefing};

pub(super) fn find(_briefing: &Briefing) -> Vec<Claim<Occurrence>> {
    Vec::new()
}

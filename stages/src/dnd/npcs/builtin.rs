//! The built-in rules for this lane.

use super::Npc;
use crate::dnd::{lane::Claim, reference::Briefing};

pub(super) fn find(_briefing: &Briefing) -> Vec<Claim<Npc>> {
    Vec::new()
}

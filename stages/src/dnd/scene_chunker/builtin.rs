//! The built-in rules for where scenes begin.

use crate::dnd::reference::Briefing;

/// Line numbers, counted from 1.
pub(super) fn find(_briefing: &Briefing) -> Vec<usize> {
    Vec::new()
}

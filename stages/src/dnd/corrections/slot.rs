//! One record while it is being corrected, with what it was before.

use super::passage::Span;
use crate::dnd::{
    lane::{Fields, Record},
    link::Origin,
};

pub(super) struct Slot {
    pub record: Record<Fields>,
    /// For an NPC or item, the name and then the aliases.
    pub identity: Vec<String>,
    /// The reason and the message, if it is not kept.
    pub rejection: Option<(String, String)>,
    /// The record that it became part of.
    pub merged_into: Option<usize>,
    pub was: Original,
    /// Its names before a correction of its subject.
    pub origin: Option<Origin>,
    /// The user set its fields, or added it.
    pub is_edited: bool,
}

/// A record before any correction. Anchors describe this, so that undoing one correction leaves the others whole.
pub(super) struct Original {
    pub identity: Vec<String>,
    pub name: String,
    pub spans: Vec<Span>,
    pub kept: bool,
}

pub(super) fn name(fields: &Fields) -> &str {
    fields.subject().unwrap_or_default()
}

/// A subject's name, then its aliases.
pub(super) fn spellings(fields: &Fields) -> impl Iterator<Item = &str> {
    [name(fields)].into_iter().chain(fields.aliases())
}

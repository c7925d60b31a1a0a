//! The durable form of a record, whatever its lane.

use crate::evidence::SourceRef;
use serde::{Deserialize, Serialize};

/// Something that happened or exists in a session, with the lines that show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record<F> {
    /// Survives lines being inserted elsewhere. Empty until the last validation.
    pub id: String,
    /// What is particular to the lane.
    #[serde(flatten)]
    pub fields: F,
    /// The evidence, in document order.
    pub source_refs: Vec<SourceRef>,
    /// What was doubted or repaired.
    pub warnings: Vec<Warning>,
    /// Whether the user added or changed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub corrected: bool,
    /// Whether the user keeps it from the players.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

/// A lane's findings for a chunk or a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Records<F> {
    /// The records that passed every validator.
    pub records: Vec<Record<F>>,
    /// The records that did not.
    pub rejected: Vec<Rejected<F>>,
}

/// A record that was not kept, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejected<F> {
    /// The same as the record's.
    pub id: String,
    /// A stable code, such as `invalid_source_refs`.
    pub reason: String,
    /// The reason in words.
    pub message: String,
    /// The record as it was reported.
    pub record: Record<F>,
}

/// Something about a kept record that a reader may want to check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    /// A stable code, such as `unrelated_evidence`.
    pub code: String,
    /// The warning in words.
    pub message: String,
}

/// A validator's objection to a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub reason: &'static str,
    pub message: String,
}

const LONGEST_MESSAGE: usize = 300;
const MOST_WARNINGS: usize = 12;

// The lanes' own tools, which a reader of records has no use for.
impl<F> Record<F> {
    #[doc(hidden)]
    pub fn new(fields: F, source_refs: Vec<SourceRef>) -> Self {
        Self { id: String::new(), fields, source_refs, warnings: Vec::new(), corrected: false, hidden: false }
    }

    /// Adds a warning, unless the record has it already or has too many of its code.
    #[doc(hidden)]
    pub fn warn(&mut self, code: &str, message: &str) {
        let warning = Warning { code: code.to_owned(), message: bounded(message) };
        if !self.warnings.contains(&warning)
            && self.warnings.iter().filter(|old| old.code == code).count() < MOST_WARNINGS
        {
            self.warnings.push(warning);
        }
    }

    #[doc(hidden)]
    pub fn reject(self, fault: Fault) -> Rejected<F> {
        Rejected {
            id: self.id.clone(),
            reason: fault.reason.to_owned(),
            message: bounded(&fault.message),
            record: self,
        }
    }
}

impl<F> Default for Records<F> {
    fn default() -> Self {
        Self { records: Vec::new(), rejected: Vec::new() }
    }
}

impl Fault {
    pub fn new(reason: &'static str, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }
}

fn bounded(message: &str) -> String {
    match message.char_indices().nth(LONGEST_MESSAGE) {
        Some((cut, _)) => format!("{}…", &message[..cut]),
        None => message.to_owned(),
    }
}

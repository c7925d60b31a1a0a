//! The durable form of a record, whatever its lane.

use super::{Fields, Lane, quotation::MISPLACED, validate::UNRELATED};
use crate::{document::UnitId, evidence::SourceRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Something that happened or exists in a session, with the lines that show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "record")]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Records {
    /// The session's title, which only a recap has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The records that passed every validator.
    pub records: Vec<Record<Fields>>,
    /// The records that did not.
    pub rejected: Vec<Rejected<Fields>>,
    /// The lines that no usable reply covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

/// Lines whose records are missing, because the model's replies about them were of no use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "gap")]
pub struct Gap {
    /// The first unit.
    pub start_unit_id: UnitId,
    /// The last unit.
    pub end_unit_id: UnitId,
    /// What was wrong with the replies.
    pub message: String,
}

/// A record that was not kept, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "rejected")]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "warning")]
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

impl<F> Record<F> {
    #[doc(hidden)]
    pub fn new(fields: F, source_refs: Vec<SourceRef>) -> Self {
        Self { id: String::new(), fields, source_refs, warnings: Vec::new(), corrected: false, hidden: false }
    }

    /// Whether the lines that it cites do not bear it out, and the user has not confirmed it.
    pub fn is_unconfirmed(&self) -> bool {
        !self.corrected && self.warnings.iter().any(|warning| [UNRELATED, MISPLACED].contains(&&*warning.code))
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

impl Records {
    /// From a JSON object with their keys, such as a published file.
    pub fn read(lane: &Lane, json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Written<'a> {
            title: Option<String>,
            #[serde(borrow)]
            records: Vec<&'a RawValue>,
            rejected: Vec<WrittenRejected<'a>>,
            #[serde(default)]
            gaps: Vec<Gap>,
        }
        #[derive(Deserialize)]
        struct WrittenRejected<'a> {
            reason: String,
            message: String,
            #[serde(borrow)]
            record: &'a RawValue,
        }
        let Written { title, records, rejected, gaps } = serde_json::from_str(json)?;
        let rejected = rejected.into_iter().map(|WrittenRejected { reason, message, record }| {
            read_record(lane, record).map(|record| Rejected { id: record.id.clone(), reason, message, record })
        });
        Ok(Self {
            title,
            records: records.into_iter().map(|record| read_record(lane, record)).collect::<Result<_, _>>()?,
            rejected: rejected.collect::<Result<_, _>>()?,
            gaps,
        })
    }

    /// The kept, then the rejected.
    pub fn all(&self) -> impl Iterator<Item = &Record<Fields>> + Clone {
        self.records.iter().chain(self.rejected.iter().map(|rejected| &rejected.record))
    }
}

impl FromIterator<Record<Fields>> for Records {
    fn from_iter<I: IntoIterator<Item = Record<Fields>>>(records: I) -> Self {
        Self { records: records.into_iter().collect(), ..Self::default() }
    }
}

/// The object is read twice, once for the lane's fields and once for the rest, since only the lane knows its type.
fn read_record(lane: &Lane, json: &RawValue) -> serde_json::Result<Record<Fields>> {
    #[derive(Deserialize)]
    struct Common {
        id: String,
        source_refs: Vec<SourceRef>,
        warnings: Vec<Warning>,
        #[serde(default)]
        corrected: bool,
        #[serde(default)]
        hidden: bool,
    }
    let Common { id, source_refs, warnings, corrected, hidden } = serde_json::from_str(json.get())?;
    Ok(Record { id, fields: lane.read_fields(json.get())?, source_refs, warnings, corrected, hidden })
}

impl Gap {
    /// From the first and the last unit, if there are any.
    #[doc(hidden)]
    pub fn between(ends: Option<(UnitId, UnitId)>, message: String) -> Option<Self> {
        ends.map(|(start_unit_id, end_unit_id)| Self { start_unit_id, end_unit_id, message })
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

//! The `validate` stage: the one chain of validators, run after `map` and again after `normalize`.

use super::{Fault, Fields, Known, Lane, Record, Records, ids, normalize, quotation};
use crate::{
    chunk::Chunk,
    document::{Document, Unit},
    evidence::{Cited, Positions},
};
use serde::{Deserialize, Serialize};

/// The validators in their order. Each has a named policy. The last runs only after `normalize`.
pub const CHAIN: [&str; 5] = ["shape", "membership", "source_refs", "relatedness", "invariants"];

pub const UNRELATED: &str = "unrelated_evidence";
const OTHER_KIND: &str = "other_kind";

/// The validator of [`CHAIN`] that gives this reason for rejecting, or this code in a warning.
pub fn validator_of(code: &str) -> Option<&'static str> {
    let [shape, membership, source_refs, relatedness, _] = CHAIN;
    match code {
        "blank_field" | "invalid_holders" | "invalid_number" | "no_notes" | "no_source_refs" | "not_an_npc"
        | "unknown_kind" | "wrong_type" | OTHER_KIND => Some(shape),
        "unknown_item" | "unknown_npc" | "unknown_spell" => Some(membership),
        "invalid_source_refs" | quotation::NOT_FOUND => Some(source_refs),
        UNRELATED | quotation::MISPLACED => Some(relatedness),
        _ => None,
    }
}

/// Whether this reason for a rejection or a warning may fall away once a name in the record is spelt rightly.
pub(in crate::dnd) fn is_about_names(reason: &str) -> bool {
    reason == "invalid_holders" || validator_of(reason) == Some(CHAIN[1])
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ValidateSettings {
    /// For a spell that is not in the catalog, or a name that is not in its registry.
    pub unknown_names: Verdict,
    /// For a record whose cited lines do not name what it is about.
    pub unrelated_evidence: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Reject,
    Warn,
}

impl Default for ValidateSettings {
    fn default() -> Self {
        Self { unknown_names: Verdict::Reject, unrelated_evidence: Verdict::Warn }
    }
}

/// A normalizer broke its promise: a fault in Notarius, not in the record.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{lane}: the normalized records {broken}")]
pub struct BrokenInvariant {
    lane: String,
    broken: &'static str,
}

/// Validates one chunk's records against that chunk alone. Without the registry that grounds the lane, as in one
/// pass, the checks that need it are left to [`normalized`].
pub fn mapped(
    lane: &Lane,
    settings: &ValidateSettings,
    mapped: Records,
    chunk: &Chunk,
    known: &Known,
    has_registry: bool,
) -> Records {
    let (records, mut checked) = (mapped.records, Records { records: Vec::new(), ..mapped });
    if !records.is_empty() {
        let chain = Chain::new(lane, settings, chunk.source_id(), chunk.units(), known);
        Chain { lacks_registry: lane.grounded_by().is_some() && !has_registry, ..chain }.sort(records, &mut checked);
    }
    checked
}

/// Validates a session's records, and gives each its id.
pub fn normalized(
    lane: &Lane,
    settings: &ValidateSettings,
    normalized: Records,
    document: &Document,
    known: &Known,
) -> Result<Records, BrokenInvariant> {
    let chain = Chain::new(lane, settings, &document.source_id, &document.units, known);
    let (records, mut checked) = (normalized.records, Records { records: Vec::new(), ..normalized });
    chain.sort(records, &mut checked);
    if let Some(broken) = normalize::broken_invariant(lane, &checked.records, &chain.positions) {
        return Err(BrokenInvariant { lane: lane.name.clone(), broken });
    }
    ids::assign(lane, &mut checked, document, &chain.positions);
    Ok(checked)
}

/// The first four validators over one run of units.
pub struct Chain<'a> {
    pub lane: &'a Lane,
    settings: &'a ValidateSettings,
    units: &'a [Unit],
    positions: Positions,
    lacks_registry: bool,
    pub known: &'a Known<'a>,
}

impl<'a> Chain<'a> {
    pub fn new(
        lane: &'a Lane,
        settings: &'a ValidateSettings,
        source_id: &str,
        units: &'a [Unit],
        known: &'a Known<'a>,
    ) -> Self {
        Self { lane, settings, units, positions: Positions::of_units(source_id, units), lacks_registry: false, known }
    }

    /// Stops at the first fault, so that each defect has one owner.
    pub fn check(&self, record: &mut Record<Fields>) -> Result<(), Fault> {
        self.shape(record)?;
        let cited = self.source_refs(record);
        if self.lacks_registry {
            return cited.map(drop);
        }
        let membership = record.fields.check_membership(self.known);
        let is_excused = membership.is_err() && cited.as_ref().is_ok_and(|cited| record.fields.stands_unlisted(cited));
        judge(membership, if is_excused { Verdict::Warn } else { self.settings.unknown_names }, record)?;
        let cited = cited?;
        // Merging may have brought in the evidence that was missing.
        record.warnings.retain(|warning| warning.code != UNRELATED);
        judge(self.relatedness(&cited, record), self.settings.unrelated_evidence, record)
    }

    fn sort(&self, records: Vec<Record<Fields>>, into: &mut Records) {
        for mut record in records {
            match self.check(&mut record) {
                Ok(()) => into.records.push(record),
                Err(fault) => into.rejected.push(record.reject(fault)),
            }
        }
    }

    fn shape(&self, record: &Record<Fields>) -> Result<(), Fault> {
        record.fields.check_values(&self.lane.fields)?;
        record.fields.check_shape(self.known)?;
        self.kind(record)?;
        match record.source_refs.is_empty() {
            true => Err(Fault::new("no_source_refs", "it cites no lines")),
            false => Ok(()),
        }
    }

    /// What the glossary calls a place is no NPC, whatever the extractor took it for.
    fn kind(&self, record: &Record<Fields>) -> Result<(), Fault> {
        let Some((subjects, name)) = self.lane.subjects().zip(record.fields.subject()) else { return Ok(()) };
        match self.known.glossary.nearest(name).and_then(|entry| entry.kind) {
            Some(kind) if !kind.word().eq_ignore_ascii_case(subjects.singular) => {
                Err(Fault::new(OTHER_KIND, format!("the glossary gives {name:?} the kind `{}`", kind.word())))
            }
            _ => Ok(()),
        }
    }

    pub(in crate::dnd) fn source_refs(&self, record: &Record<Fields>) -> Result<Cited<'a>, Fault> {
        self.positions.cited(self.units, &record.source_refs).map_err(|problems| {
            let problems: Vec<_> = problems.iter().map(|problem| format!("a reference {problem}")).collect();
            Fault::new("invalid_source_refs", problems.join("; "))
        })
    }

    fn relatedness(&self, cited: &Cited, record: &Record<Fields>) -> Result<(), Fault> {
        match record.fields.missing_from(cited, self.known) {
            Some(missing) => Err(Fault::new(UNRELATED, format!("the cited lines do not hold {missing}"))),
            None => Ok(()),
        }
    }
}

fn judge<F>(finding: Result<(), Fault>, verdict: Verdict, record: &mut Record<F>) -> Result<(), Fault> {
    match (finding, verdict) {
        (Err(fault), Verdict::Warn) => {
            record.warn(fault.reason, &fault.message);
            Ok(())
        }
        (finding, _) => finding,
    }
}

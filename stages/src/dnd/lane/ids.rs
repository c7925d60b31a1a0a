//! Record ids, which hold no position and so survive lines being inserted elsewhere.

use super::{Fields, Lane, Record, Records};
use crate::{document::Document, evidence::Positions};
use std::collections::HashMap;

const HEX_DIGITS: usize = 12;

/// An id comes from the session, the lane, the identity, the first cited unit's text, and an
/// ordinal among records that share all of those. An entity's id leaves the text out.
pub(super) fn assign(lane: &Lane, checked: &mut Records, document: &Document, positions: &Positions) {
    let mut seen: HashMap<String, u32> = HashMap::new();
    let mut give_id = |record: &mut Record<Fields>, kept: bool| {
        let first = positions.earliest(&record.source_refs).filter(|_| lane.subjects().is_none());
        let text = first.map(|at| &document.units[at].text);
        let parts =
            serde_json::json!([document.source_id, lane.name, lane.identity(&record.fields), text, kept]).to_string();
        let ordinal = seen.entry(parts.clone()).and_modify(|ordinal| *ordinal += 1).or_default();
        record.id = short_id(&format!("{parts}{ordinal}"));
    };
    checked.records.iter_mut().for_each(|record| give_id(record, true));
    for rejected in &mut checked.rejected {
        give_id(&mut rejected.record, false);
        rejected.id.clone_from(&rejected.record.id);
    }
}

pub(in crate::dnd) fn short_id(identity: &str) -> String {
    blake3::hash(identity.as_bytes()).to_hex()[..HEX_DIGITS].to_owned()
}

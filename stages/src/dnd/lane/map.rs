//! The `map` stage: from a private response to records that cite the document's own ids.

use super::{Lane, Record, Records, Role, quotation, whole_number};
use crate::chunk::Chunk;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use std::collections::HashMap;

/// A record as the built-in rules report it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Claim<F> {
    #[serde(flatten)]
    pub fields: F,
    pub source_refs: Vec<LineRange>,
}

/// Lines of an excerpt, counted from 1. There is no source id: that is never the extractor's to give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineRange {
    #[serde(deserialize_with = "line_number")]
    pub start_unit_id: i64,
    #[serde(deserialize_with = "line_number")]
    pub end_unit_id: i64,
}

#[derive(Deserialize)]
struct Ranges {
    source_refs: Option<Vec<LineRange>>,
}

#[derive(Deserialize)]
struct Quotation {
    lines: String,
    quote: String,
}

pub fn map(lane: &Lane, response: &str, chunk: &Chunk) -> serde_json::Result<Records> {
    let mut mapped = (lane.map)(lane, response, chunk)?;
    let rejected = mapped.rejected.iter_mut().map(|rejected| &mut rejected.record);
    mapped.records.iter_mut().chain(rejected).for_each(|record| lane.tidy(&mut record.fields));
    Ok(mapped)
}

/// The private response that lists `items` under `key`.
pub fn respond<T: Serialize>(key: &str, items: &[T]) -> String {
    serde_json::to_string(&HashMap::from([(key, items)])).expect("records have string keys")
}

/// Reads the usual response, which lists the records under its one key.
pub(super) fn listed(lane: &Lane, response: &str, chunk: &Chunk) -> serde_json::Result<Records> {
    let mut lists: HashMap<&str, Vec<&RawValue>> = serde_json::from_str(response)?;
    let claims = lists.remove(lane.response_key.as_str()).or_else(|| lists.remove(lane.name.as_str()));
    let missing = || serde::de::Error::custom(format!("the response has no `{}`", lane.response_key));
    let mut mapped = Records::default();
    for claim in claims.ok_or_else(missing)? {
        let (ranges, quote) = match serde_json::from_str(claim.get())? {
            Ranges { source_refs: Some(ranges) } => {
                (ranges.iter().map(|lines| (lines.start_unit_id, lines.end_unit_id)).collect(), None)
            }
            Ranges { source_refs: None } => {
                let Quotation { lines, quote } = serde_json::from_str(claim.get())?;
                (quotation::ranges(&lines), Some(quote))
            }
        };
        if matches!(lane.role, Role::Notes) && ranges.iter().min().is_some_and(|(first, _)| chunk.is_context(*first)) {
            continue;
        }
        let references = ranges.iter().map(|&(first, last)| chunk.reference(first, last));
        let mut record = Record::new(lane.read_fields(claim.get())?, references.collect());
        match quote.map_or(Ok(()), |quote| quotation::check(&mut record, &quote, &ranges, chunk)) {
            Ok(()) => mapped.records.push(record),
            Err(fault) => mapped.rejected.push(record.reject(fault)),
        }
    }
    Ok(mapped)
}

fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    whole_number(deserializer).map(Option::unwrap_or_default)
}

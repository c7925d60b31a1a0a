//! The `map` stage: from a private response to records that cite the document's own ids.

use super::{Lane, Record, whole_number};
use crate::chunk::Chunk;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use std::collections::HashMap;

/// A record as an extractor reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

pub fn map<L: Lane>(lane: &L, response: &str, chunk: &Chunk) -> serde_json::Result<Vec<Record<L::Fields>>> {
    let records = lane.claims(response, chunk)?.into_iter().map(|Claim { mut fields, source_refs }| {
        lane.tidy(&mut fields);
        Record::new(
            fields,
            source_refs.iter().map(|lines| chunk.reference(lines.start_unit_id, lines.end_unit_id)).collect(),
        )
    });
    Ok(records.collect())
}

/// The private response that lists `items` under `key`.
pub fn respond<T: Serialize>(key: &str, items: &[T]) -> String {
    serde_json::to_string(&HashMap::from([(key, items)])).expect("records have string keys")
}

pub(super) fn listed<T: DeserializeOwned>(response: &str, key: &str) -> serde_json::Result<Vec<T>> {
    let mut response: HashMap<String, Vec<T>> = serde_json::from_str(response)?;
    response.remove(key).ok_or_else(|| serde::de::Error::custom(format!("the response has no `{key}`")))
}

fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    whole_number(deserializer).map(Option::unwrap_or_default)
}

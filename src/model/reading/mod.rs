//! From a reply's text to an answer of the shape that was asked for.
//!
//! Whatever has only one meaning is accepted, since a repair costs money. The wording of a defect is sent to the model.

mod json;
mod shape;

use json::Found;
use serde_json::{Map, Value};

const NOT_JSON: &str = "the reply is not one valid JSON object";

/// What a reply to several questions holds for one of them.
pub(super) enum Part {
    /// The question's own keys, as a JSON object that [`read`] accepts.
    Sound(String),
    /// One of its keys is there, with a value that is unfinished or malformed.
    Faulty,
    /// The reply does not get as far as all of its keys.
    Absent,
}

/// The reply's answer as compact JSON, or its first defect.
pub(super) fn read(reply: &str, schema: &Value) -> Result<String, String> {
    let Found { value, broken } = json::find(reply, schema);
    let mut answer = value.filter(|_| broken.is_empty()).ok_or(NOT_JSON)?;
    shape::conform(&mut answer, schema)?;
    Ok(answer.to_string())
}

/// One part for each of the `schemas`, which have no key in common.
pub(super) fn split(reply: &str, schemas: &[&Value]) -> Vec<Part> {
    let Found { value, broken } = json::find(reply, &union(schemas));
    let Some(Value::Object(mut fields)) = value else { return schemas.iter().map(|_| Part::Absent).collect() };
    // A missing list may have been forgotten, but an empty object says that there is nothing to report.
    let is_empty = fields.is_empty() && broken.is_empty();
    let is_unknown = |key: &String| schemas.iter().all(|schema| schema["properties"].get(key).is_none());
    let unknown = Vec::from_iter(fields.iter().filter(|(key, _)| is_unknown(key)).map(|(_, value)| value.clone()));
    let part = |schema: &&Value| {
        if unknown.iter().any(|value| shape::holds_records_of(schema, value)) {
            return Part::Faulty;
        }
        let own: Map<_, _> = keys(schema).filter_map(|key| fields.remove_entry(key)).collect();
        let (is_whole, mut own) = (is_empty || own.len() == keys(schema).count(), Value::Object(own));
        let text = own.to_string();
        match (keys(schema).any(|key| broken.contains(key)), is_whole) {
            (false, false) => Part::Absent,
            (false, true) if shape::conform(&mut own, schema).is_ok() => Part::Sound(text),
            _ => Part::Faulty,
        }
    };
    schemas.iter().map(part).collect()
}

/// The schema of an object that has the keys of all these, in order.
pub(super) fn union(schemas: &[&Value]) -> Value {
    let fields = schemas.iter().flat_map(|schema| properties(schema));
    let fields: Map<_, _> = fields.map(|(key, field)| (key.clone(), field.clone())).collect();
    let required: Vec<_> = schemas.iter().filter_map(|schema| schema["required"].as_array()).flatten().collect();
    serde_json::json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
}

pub(super) fn keys(schema: &Value) -> impl Iterator<Item = &String> {
    properties(schema).map(|(key, _)| key)
}

/// Every property of the schema and of those within it, each with its own schema.
pub(super) fn all_properties(schema: &Value) -> Vec<(&String, &Value)> {
    let within = properties(schema).map(|(_, field)| field).chain(schema.get("items"));
    properties(schema).chain(within.flat_map(all_properties)).collect()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

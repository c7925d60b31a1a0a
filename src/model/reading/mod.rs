//! From a reply's text to an answer of the shape that was asked for.
//!
//! Whatever has only one meaning is accepted, since a repair costs money. The wording of a defect is sent to the model.

mod json;
mod shape;

use json::Found;
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Map, Value};
use stages::prompt::properties;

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
    let Found { value, broken } = json::find(reply, &[schema]);
    let mut answer = value.filter(|_| broken.is_empty()).ok_or(NOT_JSON)?;
    shape::conform(&mut answer, schema)?;
    Ok(answer.to_string())
}

/// One part for each of the `schemas`, which have no key in common.
pub(super) fn split(reply: &str, schemas: &[&Value]) -> Vec<Part> {
    let Found { value, broken } = json::find(reply, schemas);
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

/// Serializes as the schema of an object that has the keys of all these, in order.
pub(super) struct Union<'a>(pub &'a [&'a Value]);

impl Serialize for Union<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Properties<'a>(&'a [&'a Value]);
        impl Serialize for Properties<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().flat_map(|schema| properties(schema)))
            }
        }
        let required: Vec<_> = self.0.iter().filter_map(|schema| schema["required"].as_array()).flatten().collect();
        let mut schema = serializer.serialize_map(Some(4))?;
        schema.serialize_entry("type", "object")?;
        schema.serialize_entry("properties", &Properties(self.0))?;
        schema.serialize_entry("required", &required)?;
        schema.serialize_entry("additionalProperties", &false)?;
        schema.end()
    }
}

pub(super) fn keys(schema: &Value) -> impl Iterator<Item = &String> {
    properties(schema).map(|(key, _)| key)
}

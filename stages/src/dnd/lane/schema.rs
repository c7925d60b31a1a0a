//! A lane's JSON Schemas, made from its fields: the private one that a model answers in, and the durable one of its file.

use super::{Field, FieldType, Lane};
use crate::prompt::Schema;
use serde_json::{Map, Value, json};

/// How a response gives a record's evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Citing {
    /// `source_refs`, a list of first and last lines.
    Ranges,
    /// `lines`, such as `"12-15, 20"`, and `quote`, a few words from them. This is the form of one pass.
    Quotation,
}

/// It checks transport only: types, required fields and no unknown ones. Meaning belongs to the validators.
pub fn private(lane: &Lane, citing: Citing) -> Schema {
    let name = if lane.is_declared { response_key(lane, citing) } else { &lane.name };
    Schema::new(name, (lane.response_schema)(lane, citing))
}

/// It builds on `session.json`, which has what the files of all lanes share.
pub fn durable(lane: &Lane) -> Value {
    let mut record = durable_object(&lane.fields);
    record["$ref"] = "session.json#/$defs/record".into();
    record["unevaluatedProperties"] = false.into();
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": format!("out/sessions/ID/{}.json", lane.name),
        "$ref": "session.json",
        "properties": {"lane": {"const": lane.name}, "records": {"type": "array", "items": record}},
    })
}

/// The fields as they are published, in an object that may have others too.
pub fn durable_object<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for Field { name, kind, meaning, .. } in fields {
        let mut schema = json!({"description": meaning, "type": types(kind)});
        match kind {
            FieldType::Text { .. } => schema["minLength"] = 1.into(),
            FieldType::Count => schema["minimum"] = 1.into(),
            FieldType::Texts => schema["items"] = json!({"type": "string", "minLength": 1}),
            FieldType::OneOf(words) => schema["enum"] = json!(words),
            FieldType::Objects(fields) => schema["items"] = durable_object(fields),
            FieldType::Scalar { .. } => {}
        }
        properties.insert(name.clone(), schema);
        required.push(name);
    }
    json!({"type": "object", "properties": properties, "required": required})
}

/// The usual response: the lane's records under its key.
pub(super) fn list_of_records(lane: &Lane, citing: Citing) -> Value {
    // A user's lane may have fields of those names.
    let is_taken = lane.fields.iter().any(|field| ["lines", "quote"].contains(&&*field.name));
    let evidence = match citing {
        Citing::Quotation if !is_taken => vec![("lines", of_type("string")), ("quote", of_type("string"))],
        _ => vec![("source_refs", list(object(["start_unit_id", "end_unit_id"].map(|end| (end, of_type("integer"))))))],
    };
    object([(response_key(lane, citing), list(object(properties(&lane.fields).chain(evidence))))])
}

/// In one pass, declared lanes share a request, and so each needs a key of its own.
fn response_key(lane: &Lane, citing: Citing) -> &str {
    if lane.is_declared && citing == Citing::Quotation { &lane.name } else { &lane.response_key }
}

pub fn properties(fields: &[Field]) -> impl Iterator<Item = (&str, Value)> {
    fields.iter().map(|field| {
        let schema = match &field.kind {
            FieldType::Texts => list(of_type("string")),
            FieldType::Objects(fields) => list(object(Vec::from_iter(properties(fields)))),
            kind => json!({"type": types(kind)}),
        };
        (field.name.as_str(), schema)
    })
}

/// An object with just these properties, all required, as every provider accepts it.
pub fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> = properties.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub fn of_type(name: &str) -> Value {
    json!({"type": name})
}

fn types(kind: &FieldType) -> Value {
    if kind.is_optional() { json!([kind.json_type(), "null"]) } else { kind.json_type().into() }
}

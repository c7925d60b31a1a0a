//! Whether an answer has the shape of its schema, once the slips that leave no doubt are put right.

use super::keys;
use crate::model::outcome::excerpt;
use serde_json::{Map, Value, json};
use stages::prompt::properties;
use std::fmt::{self, Display};

/// The error is the first defect.
pub fn conform(answer: &mut Value, schema: &Value) -> Result<(), String> {
    if let (Value::Array(_), [key]) = (&*answer, &keys(schema).collect::<Vec<_>>()[..]) {
        *answer = json!({*key: answer.take()});
    }
    conform_at(answer, schema, &Place::Root)
}

fn conform_at(value: &mut Value, schema: &Value, place: &Place) -> Result<(), String> {
    if types(schema).next().is_some() && !types(schema).any(|name| has_type(value, name)) {
        let wanted = || format!("{place} must be of type {}", types(schema).collect::<Vec<_>>().join(" or "));
        *value = types(schema).find_map(|name| converted(value, name)).ok_or_else(wanted)?;
    }
    match value {
        Value::Array(items) => (items.iter_mut().enumerate())
            .try_for_each(|(index, item)| conform_at(item, &schema["items"], &Place::Item(place, index))),
        Value::Object(fields) => conform_fields(fields, schema, place),
        _ => Ok(()),
    }
}

fn conform_fields(fields: &mut Map<String, Value>, schema: &Value, place: &Place) -> Result<(), String> {
    let is_known = |name: &String| schema["properties"].get(name).is_some();
    let unknown = fields.keys().find(|name| !is_known(name)).cloned();
    let is_required =
        |name: &String| schema["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
    for (name, field) in properties(schema) {
        if fields.contains_key(name) || !is_required(name) {
            continue;
        }
        let nothing =
            types(field).find_map(|kind| (kind == "null").then_some(Value::Null).or(converted(&Value::Null, kind)));
        match (nothing, &unknown) {
            (Some(nothing), None) => drop(fields.insert(name.clone(), nothing)),
            // The unknown field may be the missing one under another name.
            (_, Some(unknown)) => {
                return Err(format!(
                    "{place} lacks the field `{name}`, and has the unknown field `{}`",
                    excerpt(unknown, 40)
                ));
            }
            (None, None) => return Err(format!("{place} lacks the field `{name}`")),
        }
    }
    if let Some((name, _)) = fields.iter().find(|(name, value)| !is_known(name) && holds_records_of(schema, value)) {
        return Err(format!("{place} lists records under the unknown field `{}`", excerpt(name, 40)));
    }
    if unknown.is_some() && schema["additionalProperties"] == false {
        fields.retain(|name, _| is_known(name));
    }
    fields
        .iter_mut()
        .try_for_each(|(name, field)| conform_at(field, &schema["properties"][name], &Place::Field(place, name)))
}

/// Whether `value` is a list of records that belong in one of the schema's lists. Dropping it would lose them.
pub fn holds_records_of(schema: &Value, value: &Value) -> bool {
    properties(schema).any(|(_, list)| {
        let has = keys(&list["items"]).filter(|key| value[0].get(key).is_some()).count();
        has * 2 > keys(&list["items"]).count()
    })
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let types = match &schema["type"] {
        Value::Array(types) => types.as_slice(),
        one => std::slice::from_ref(one),
    };
    types.iter().filter_map(Value::as_str)
}

/// The value as the named type, if it can mean only one thing there.
fn converted(value: &Value, name: &str) -> Option<Value> {
    let number = || value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.abs() < 1e15);
    match (name, value) {
        ("integer", _) => number().filter(|number| number.fract() == 0.0).map(|whole| (whole as i64).into()),
        ("number", _) => number().map(Value::from),
        ("string", Value::Number(number)) => Some(number.to_string().into()),
        ("boolean", Value::String(word)) => word.parse::<bool>().ok().map(Value::from),
        ("array", Value::Null) => Some(json!([])),
        _ => None,
    }
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && number.is_i64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

enum Place<'a> {
    Root,
    Field(&'a Place<'a>, &'a str),
    Item(&'a Place<'a>, usize),
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => f.write_str("the reply"),
            Self::Field(Self::Root, name) => f.write_str(name),
            Self::Field(parent, name) => write!(f, "{parent}.{name}"),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

//! A lane's fields and their types, by which what a user types becomes a record.

use super::{Fields, texts};
use serde_json::Value;

/// Each field's schema, by its name.
pub(super) struct Form(Fields);

impl Form {
    /// From the lane's private schema, whose records are listed under `key` unless that is empty.
    pub fn new(schema: &str, key: &str) -> Self {
        let schema: Value = serde_json::from_str(schema).unwrap_or_default();
        let record = if key.is_empty() { &schema } else { &schema["properties"][key]["items"] };
        let mut fields = record["properties"].as_object().cloned().unwrap_or_default();
        fields.shift_remove("source_refs");
        Self(fields)
    }

    /// `base` with `changes` made. What neither has is null or an empty list, where it can be.
    pub fn fill(&self, base: &Fields, changes: &Fields) -> Result<Fields, String> {
        if let Some(unknown) = changes.keys().find(|field| !self.0.contains_key(*field)) {
            let known: Vec<_> = self.0.keys().map(String::as_str).collect();
            return Err(format!("there is no field `{unknown}`; the lane has `{}`", known.join("`, `")));
        }
        let filled = self.0.iter().map(|(field, schema)| {
            let value = match (changes.get(field), base.get(field)) {
                (Some(Value::String(text)), _) => typed(text.trim(), schema).ok_or_else(|| {
                    let wanted = types(schema).collect::<Vec<_>>().join(" or ");
                    format!("`{field}` takes a JSON {wanted}, not {text:?}")
                }),
                (Some(value), _) | (None, Some(value)) => Ok(value.clone()),
                (None, None) => {
                    typed("", schema).filter(|blank| !blank.is_string()).ok_or_else(|| format!("`{field}` is missing"))
                }
            };
            Ok((field.clone(), value?))
        });
        filled.collect()
    }
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    texts(&schema["type"])
}

fn typed(text: &str, schema: &Value) -> Option<Value> {
    let takes = |kind| types(schema).any(|taken| taken == kind);
    match serde_json::from_str(text) {
        _ if takes("null") && ["", "null"].contains(&text) => Some(Value::Null),
        _ if takes("string") => Some(text.into()),
        Ok(list @ Value::Array(_)) if takes("array") => Some(list),
        _ if takes("array") && (text.is_empty() || schema["items"]["type"] == "string") => {
            Some(text.split(',').filter(|item| !item.is_empty()).collect())
        }
        Ok(Value::Number(number)) if takes("number") || (takes("integer") && number.is_i64()) => Some(number.into()),
        Ok(Value::Bool(truth)) if takes("boolean") => Some(truth.into()),
        _ => None,
    }
}

//! The types that a declared lane's fields can have.

use crate::{
    dnd::lane::{Fault, known_kind, required, tidy_list},
    names::{key, one_line},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub enum FieldType {
    /// `"string"`, or `"string?"` where it may be null.
    Text { optional: bool },
    /// `"integer"`, `"number"` or `"boolean"`, each with an optional `?`.
    Scalar { json_type: String, optional: bool },
    /// `"string[]"`.
    Texts,
    /// A list of the words allowed.
    OneOf(Vec<String>),
}

impl FieldType {
    pub(super) fn schema(&self) -> Value {
        let nullable =
            |name: &str, optional| if optional { json!({"type": [name, "null"]}) } else { json!({"type": name}) };
        match self {
            Self::Text { optional } => nullable("string", *optional),
            Self::Scalar { json_type, optional } => nullable(json_type, *optional),
            Self::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Self::OneOf(_) => nullable("string", false),
        }
    }

    pub(super) fn guide(&self) -> String {
        let or_null = |optional| if optional { ", or null where the transcript does not say" } else { "" };
        match self {
            Self::Text { optional } => format!("text{}", or_null(*optional)),
            Self::Scalar { json_type, optional } => format!("{json_type}{}", or_null(*optional)),
            Self::Texts => "a list of texts, which may be empty".into(),
            Self::OneOf(words) => format!("exactly one of: {}", words.join(", ")),
        }
    }

    pub(super) fn tidy(&self, value: Value) -> Value {
        match (self, value) {
            (Self::Text { optional: true }, Value::String(text)) if text.trim().is_empty() => Value::Null,
            (Self::Text { .. }, Value::String(text)) => one_line(&text).into(),
            (Self::OneOf(words), Value::String(text)) if !words.contains(&text) => {
                words.iter().find(|word| key(word) == key(&text)).cloned().unwrap_or(text).into()
            }
            (Self::Texts, Value::Array(items)) if items.iter().all(Value::is_string) => {
                let mut texts = items.iter().filter_map(Value::as_str).map(str::to_owned).collect();
                tidy_list(&mut texts);
                texts.into()
            }
            (_, value) => value,
        }
    }

    pub(super) fn check(&self, field: &str, value: &Value) -> Result<(), Fault> {
        match (self, value) {
            (Self::Text { optional: true } | Self::Scalar { optional: true, .. }, Value::Null) => Ok(()),
            (Self::Text { .. }, Value::String(text)) => required(field, text),
            (Self::OneOf(words), Value::String(text)) => known_kind(field, text, words),
            (Self::Texts, Value::Array(items)) if items.iter().all(Value::is_string) => Ok(()),
            (Self::Scalar { json_type, .. }, Value::Bool(_)) if json_type == "boolean" => Ok(()),
            (Self::Scalar { json_type, .. }, Value::Number(number))
                if json_type == "number"
                    || (json_type == "integer" && number.as_f64().is_some_and(|n| n.fract() == 0.0)) =>
            {
                Ok(())
            }
            _ => Err(Fault::new("wrong_type", format!("`{field}` must be {}, not {value}", self.guide()))),
        }
    }
}

impl TryFrom<Value> for FieldType {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let known = match &written {
            Value::String(name) => match (name.strip_suffix('?').unwrap_or(name), name.ends_with('?')) {
                ("string", optional) => Some(Self::Text { optional }),
                ("string[]", false) => Some(Self::Texts),
                (name @ ("integer" | "number" | "boolean"), optional) => {
                    Some(Self::Scalar { json_type: name.into(), optional })
                }
                _ => None,
            },
            Value::Array(words) if !words.is_empty() => {
                let words = words.iter().map(|word| word.as_str().map(one_line).filter(|word| !word.is_empty()));
                words.collect::<Option<_>>().map(Self::OneOf)
            }
            _ => None,
        };
        known.ok_or_else(|| {
            format!(r#"{written} is no field type; use "string", "integer", "number" or "boolean" (with `?` if it may be null), "string[]", or a list of words"#)
        })
    }
}

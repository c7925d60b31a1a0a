//! One field of a lane's records: its type, and what it holds.

use crate::names::one_line;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Field {
    pub name: String,
    pub kind: FieldType,
    pub holds: Holds,
    /// A sentence for schemas and forms. Empty in a lane that a user declares.
    #[serde(skip)]
    pub meaning: String,
}

/// What a field's texts are, which tells every stage how to treat them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Holds {
    /// The name of the person or thing that the record lists.
    OwnName,
    /// That person's or thing's other names.
    Aliases,
    /// The name of something that the given lane lists. The record is about it, and falls with it.
    Subject(&'static str),
    /// A player character, one of the session's NPCs, or any other creature.
    Creature,
    /// A member of the party, or the party as a whole.
    Member,
    /// A spell of the catalog.
    Spell,
    /// Words that may be the name of anyone or anything. No registry grounds them.
    AnyName,
    /// Free text.
    Text,
    /// A number, a kind or an id, which no name is part of.
    Value,
}

/// The settings spell these as `"string"`, `"integer?"`, `"string[]"` or a list of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub enum FieldType {
    Text {
        optional: bool,
    },
    /// `json_type` is `integer`, `number` or `boolean`.
    Scalar {
        json_type: String,
        optional: bool,
    },
    /// A whole number from 1, or null.
    Count,
    Texts,
    /// One of these words.
    OneOf(Vec<String>),
    /// A list of objects with these fields.
    Objects(Vec<Field>),
}

impl Holds {
    /// Whether the text as a whole is a name.
    pub fn is_name(self) -> bool {
        !matches!(self, Self::Text | Self::Value)
    }

    /// Whether it names what the record lists or is filed under.
    pub fn is_subject(self) -> bool {
        matches!(self, Self::OwnName | Self::Subject(_) | Self::Spell)
    }
}

impl FieldType {
    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Text { optional: true } | Self::Scalar { optional: true, .. } | Self::Count)
    }

    pub fn json_type(&self) -> &str {
        match self {
            Self::Text { .. } | Self::OneOf(_) => "string",
            Self::Scalar { json_type, .. } => json_type,
            Self::Count => "integer",
            Self::Texts | Self::Objects(_) => "array",
        }
    }

    /// The type in words, for a model or a message.
    pub fn guide(&self) -> String {
        let or_null = if self.is_optional() { ", or null where the transcript does not say" } else { "" };
        match self {
            Self::Text { .. } => format!("text{or_null}"),
            Self::Scalar { .. } | Self::Count => format!("{}{or_null}", self.json_type()),
            Self::Texts => "a list of texts, which may be empty".into(),
            Self::Objects(_) => "a list of objects, which may be empty".into(),
            Self::OneOf(words) => format!("exactly one of: {}", words.join(", ")),
        }
    }

    /// The value that a user means by typing `text`. Nothing is null or an empty list, and a list is `a,b` or JSON.
    pub fn value_of(&self, text: &str) -> Option<Value> {
        match (self.json_type(), serde_json::from_str(text)) {
            _ if self.is_optional() && ["", "null"].contains(&text) => Some(Value::Null),
            ("string", _) => Some(text.into()),
            ("array", Ok(list @ Value::Array(_))) => Some(list),
            ("array", _) if text.is_empty() || *self == Self::Texts => {
                Some(text.split(',').filter(|item| !item.is_empty()).collect())
            }
            ("number", Ok(Value::Number(number))) => Some(number.into()),
            ("integer", Ok(Value::Number(number))) if number.is_i64() => Some(number.into()),
            ("boolean", Ok(Value::Bool(truth))) => Some(truth.into()),
            _ => None,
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

//! What is asked of a model, in no provider's terms.

use super::Text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;

/// A rendered prompt and the shape that its answer must have.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The first has the role `System`, the rest `User`.
    pub messages: Vec<Message>,
    pub schema: Arc<Schema>,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub role: Role,
    pub text: Text,
    /// Other requests may share everything up to and including this message, so a provider's prompt
    /// cache may be asked to keep it. At most four messages of a request are boundaries.
    pub boundary: bool,
    /// The text is one lane's own. Otherwise it is shared, and a request for several lanes holds it once.
    pub own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
}

/// A private JSON Schema. It uses only `type` (one or a list), `properties`, `required`,
/// `additionalProperties: false` and `items`, which every provider accepts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Schema {
    /// Letters, digits and `_`.
    pub name: String,
    /// Compact JSON, with the properties in the order in which the model should write them.
    pub json: String,
    #[serde(skip)]
    pub value: Arc<Value>,
    #[serde(skip)]
    pub size: SchemaSize,
}

/// What services limit in a schema.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SchemaSize {
    pub properties: usize,
    /// The properties that allow several types.
    pub unions: usize,
}

impl Schema {
    pub fn new(name: &str, value: Value) -> Self {
        let properties = all_properties(&value);
        let unions = properties.iter().filter(|(_, field)| field["type"].is_array()).count();
        let size = SchemaSize { properties: properties.len(), unions };
        Self { name: name.to_owned(), json: value.to_string(), value: value.into(), size }
    }
}

impl std::ops::Add for SchemaSize {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { properties: self.properties + other.properties, unions: self.unions + other.unions }
    }
}

/// A schema's own properties, each with its schema.
pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// As [`properties`], with those of the schemas within it.
pub fn all_properties(schema: &Value) -> Vec<(&String, &Value)> {
    let within = properties(schema).map(|(_, field)| field).chain(schema.get("items"));
    properties(schema).chain(within.flat_map(all_properties)).collect()
}

/// The order of a prompt's messages, which decides the prefix that calls share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// All lanes share a chunk's transcript.
    TranscriptFirst,
    /// All chunks share a lane's instructions.
    LaneFirst,
    /// The lanes of a chunk travel in one request.
    #[default]
    OnePass,
}

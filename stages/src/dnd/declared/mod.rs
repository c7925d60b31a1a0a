//! Lanes that a user declares in the settings, with no Rust.

mod field;

pub use field::FieldType;

use super::{
    lane::{Fault, Known, Lane, Renamer, respond},
    reference::Briefing,
};
use crate::{
    evidence::Cited,
    names::{Folded, key},
    prompt::Schema,
};
use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, Serialize)]
pub struct Declared {
    name: String,
    fields: Vec<(String, FieldType)>,
    identity: Vec<String>,
}

/// What every record has besides its fields.
const RESERVED: [&str; 5] = ["id", "source_refs", "warnings", "corrected", "hidden"];

impl Declared {
    /// With no `identity`, the first field and every choice of words make it. An error names the
    /// setting at fault.
    pub fn new(
        name: &str,
        fields: Vec<(String, FieldType)>,
        identity: Option<Vec<String>>,
    ) -> Result<Self, (&'static str, String)> {
        if fields.is_empty() {
            return Err(("fields", "a lane needs at least one field".into()));
        }
        if let Some((field, _)) =
            fields.iter().find(|(field, _)| RESERVED.contains(&field.as_str()) || !is_plain_name(field))
        {
            let reserved = RESERVED.join(", ");
            return Err((
                "fields",
                format!(
                    "{field:?} cannot name a field; use lower-case letters, digits and `_`, and none of {reserved}"
                ),
            ));
        }
        let identity = identity.unwrap_or_else(|| {
            let telling =
                fields.iter().enumerate().filter(|(at, (_, kind))| *at == 0 || matches!(kind, FieldType::OneOf(_)));
            telling.map(|(_, (field, _))| field.clone()).collect()
        });
        if let Some(unknown) = identity.iter().find(|wanted| fields.iter().all(|(field, _)| field != *wanted)) {
            return Err(("identity", format!("{unknown:?} is not one of the lane's fields")));
        }
        Ok(Self { name: name.to_owned(), fields, identity })
    }

    fn schema(&self) -> Schema {
        let object = |properties: Map<String, Value>| {
            let required: Vec<_> = properties.keys().collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let list = |name: &str, items| (name.to_owned(), json!({"type": "array", "items": items}));
        let lines = object(
            ["start_unit_id", "end_unit_id"]
                .into_iter()
                .map(|end| (end.to_owned(), json!({"type": "integer"})))
                .collect(),
        );
        let fields = self.fields.iter().map(|(field, kind)| (field.clone(), kind.schema()));
        let record = object(fields.chain([list("source_refs", lines)]).collect());
        Schema::new("records", object(Map::from_iter([list("records", record)])))
    }

    /// The response that lists nothing.
    pub fn empty_response() -> String {
        respond::<()>("records", &[])
    }

    /// What the model must know of the fields that the private schema does not say, a line each.
    pub fn field_guide(&self) -> String {
        self.fields.iter().map(|(field, kind)| format!("- {field}: {}\n", kind.guide())).collect()
    }
}

/// Whether `name` can name a lane or a field, and so a file, a column and a key.
pub fn is_plain_name(name: &str) -> bool {
    name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}

impl Lane for Declared {
    type Fields = Map<String, Value>;

    fn name(&self) -> &str {
        &self.name
    }

    fn response_key(&self) -> &str {
        "records"
    }

    fn private_schema(&self) -> Option<Schema> {
        Some(self.schema())
    }

    fn builtin(&self, _: &Briefing) -> Option<String> {
        None
    }

    fn tidy(&self, record: &mut Self::Fields) {
        let tidied = self
            .fields
            .iter()
            .map(|(field, kind)| (field.clone(), kind.tidy(record.remove(field).unwrap_or_default())));
        *record = tidied.collect();
    }

    fn check_shape(&self, record: &Self::Fields, _: &Known) -> Result<(), Fault> {
        self.fields.iter().try_for_each(|(field, kind)| kind.check(field, record.get(field).unwrap_or(&Value::Null)))
    }

    /// Titles are often the model's own words, so one telling word of any text field will do.
    fn missing_from(&self, cited: &Cited, record: &Self::Fields, _: &Known) -> Option<String> {
        let texts = self.fields.iter().filter(|(_, kind)| matches!(kind, FieldType::Text { .. }));
        let texts: Vec<_> = texts.filter_map(|(field, _)| record.get(field)?.as_str()).collect();
        let cited = cited.folded();
        let related = |text: &&str| {
            cited.holds(text) || Folded::new(text).tokens().any(|word| word.len() >= 4 && cited.holds(word))
        };
        (!texts.is_empty() && !texts.iter().any(related)).then(|| format!("any word of {:?}", texts[0]))
    }

    fn rename(&self, record: &mut Self::Fields, renamer: &mut Renamer) {
        for (field, _) in self.fields.iter().filter(|(_, kind)| matches!(kind, FieldType::Text { .. })) {
            if let Some(Value::String(text)) = record.get_mut(field) {
                renamer.by_glossary(text);
            }
        }
    }

    fn identity(&self, record: &Self::Fields) -> Vec<String> {
        let values = self.identity.iter().map(|field| record.get(field).unwrap_or(&Value::Null));
        values.map(|value| value.as_str().map_or_else(|| value.to_string(), key)).collect()
    }

    fn absorb(&self, kept: &mut Self::Fields, other: Self::Fields) {
        for (field, value) in other {
            match (kept.get_mut(&field), value) {
                (Some(old @ Value::Null), value) => *old = value,
                (Some(Value::Array(old)), Value::Array(mut more)) => {
                    more.retain(|item| !old.contains(item));
                    old.append(&mut more);
                }
                _ => {}
            }
        }
    }
}

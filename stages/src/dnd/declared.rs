//! Lanes that a user declares in the settings, with no Rust.

use super::lane::{
    Field, FieldSet, FieldType, FieldValue, Fields, Holds, JsonFields, Known, Lane, RESERVED, RecordRules, Renamer,
    Wording, Words, heading, spoken,
};
use crate::{evidence::Cited, names::Folded};
use serde::Serialize;
use serde_json::Value;

/// The fields of such a lane's record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Declared {
    pub values: JsonFields,
    /// The names of the fields that take one of some words, and so hold no name or text.
    #[serde(skip)]
    choices: Vec<String>,
}

/// Shorter words, such as "the", turn up anywhere.
const SHORTEST_TELLING_WORD: usize = 4;

/// With no `identity`, the first field and every choice of words make it. An error names the setting at fault.
pub fn lane(
    name: &str,
    fields: &[(String, FieldType)],
    identity: Option<Vec<String>>,
) -> Result<Lane, (&'static str, String)> {
    if fields.is_empty() {
        return Err(("fields", "a lane needs at least one field".into()));
    }
    if let Some((field, _)) = fields.iter().find(|(field, _)| RESERVED.contains(&&**field) || !is_plain_name(field)) {
        let remedy = format!("use lower-case letters, digits and `_`, and none of {}", RESERVED.join(", "));
        return Err(("fields", format!("{field:?} cannot name a field; {remedy}")));
    }
    let is_choice = |kind: &FieldType| matches!(kind, FieldType::OneOf(_));
    let identity = identity.unwrap_or_else(|| {
        let telling = fields.iter().enumerate().filter(|(at, (_, kind))| *at == 0 || is_choice(kind));
        telling.map(|(_, (field, _))| field.clone()).collect()
    });
    if let Some(unknown) = identity.iter().find(|wanted| fields.iter().all(|(field, _)| field != *wanted)) {
        return Err(("identity", format!("{unknown:?} is not one of the lane's fields")));
    }
    let fields = fields.iter().map(|(name, kind)| Field {
        name: name.clone(),
        kind: kind.clone(),
        holds: if is_choice(kind) { Holds::Value } else { Holds::AnyName },
        meaning: String::new(),
    });
    Ok(Lane { is_declared: true, ..Lane::new(name, fields.collect(), identity, read).answered_under("records") })
}

/// Stands in for a lane that an earlier run had and the settings no longer declare. Its first field is its identity.
pub fn lane_like(name: &str, record: &JsonFields) -> Lane {
    let names = record.keys().filter(|field| !RESERVED.contains(&field.as_str()));
    let fields: Vec<_> = names.map(|field| (field.clone(), FieldType::Text { optional: true })).collect();
    lane(name, &fields, None)
        .unwrap_or_else(|_| Lane { is_declared: true, ..Lane::new(name, Vec::new(), Vec::new(), read) })
}

/// What the model must know of the fields that the private schema does not say, a line each.
pub fn field_guide(lane: &Lane) -> String {
    lane.fields.iter().map(|field| format!("- {}: {}\n", field.name, field.kind.guide())).collect()
}

/// Whether `name` can name a lane or a field, and so a file, a column and a key.
pub fn is_plain_name(name: &str) -> bool {
    name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}

fn read(lane: &Lane, json: &str) -> serde_json::Result<Fields> {
    let mut given: JsonFields = serde_json::from_str(json)?;
    let values = lane.fields.iter().map(|field| (field.name.clone(), given.remove(&field.name).unwrap_or_default()));
    let choices = lane.fields.iter().filter(|field| field.holds == Holds::Value).map(|field| field.name.clone());
    Ok(Fields::new(Declared { values: values.collect(), choices: choices.collect() }))
}

impl Declared {
    /// The fields that are one text each.
    fn plain_texts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter(|(name, _)| !self.choices.contains(name)).filter_map(|(_, value)| value.as_str())
    }
}

fn holds(choices: &[String], field: &String) -> Holds {
    if choices.contains(field) { Holds::Value } else { Holds::AnyName }
}

impl FieldSet for Declared {
    fn fields() -> Vec<Field> {
        Vec::new()
    }

    fn values(&self) -> Vec<(&str, Holds, &dyn FieldValue)> {
        self.values.iter().map(|(name, value)| (name.as_str(), holds(&self.choices, name), value as _)).collect()
    }

    fn values_mut(&mut self) -> Vec<(&str, Holds, &mut dyn FieldValue)> {
        self.values.iter_mut().map(|(name, value)| (name.as_str(), holds(&self.choices, name), value as _)).collect()
    }

    fn absorb_values(&mut self, other: Self) {
        let pairs = self.values.values_mut().zip(other.values.into_values());
        pairs.for_each(|(kept, other)| kept.absorb(other, Holds::AnyName));
    }
}

impl RecordRules for Declared {
    /// Titles are often the model's own words, so one telling word of any text field will do.
    fn missing_from(&self, cited: &Cited, _: &Known) -> Option<String> {
        let cited = cited.folded();
        let holds_a_word =
            |text| Folded::new(text).tokens().any(|word| word.len() >= SHORTEST_TELLING_WORD && cited.holds(word));
        let is_related = self.plain_texts().any(|text| cited.holds(text) || holds_a_word(text));
        self.plain_texts().next().filter(|_| !is_related).map(|first| format!("any word of {first:?}"))
    }

    fn rename(&mut self, renamer: &mut Renamer) {
        for (_, value) in self.values.iter_mut().filter(|(name, _)| !self.choices.contains(name)) {
            if let Value::String(text) = value {
                renamer.by_glossary(text);
            }
        }
    }

    /// The first field that is stated is the headline.
    fn wording(&self) -> Wording {
        let stated = self.values.iter().map(|(name, value)| (name, spoken(value)));
        let mut stated = stated.filter(|(_, text)| !text.is_empty());
        let headline = Wording::new(stated.next().map(|(_, text)| Words::Name(text)));
        stated.fold(headline, |all, (name, text)| all.with([Words::Plain(heading(name) + ": "), Words::Name(text)]))
    }
}

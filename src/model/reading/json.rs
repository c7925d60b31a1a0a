//! Finds the JSON in a reply that also holds reasoning or prose, or that is broken in places.

use super::{Union, keys};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, json};
use stages::prompt::{all_properties, properties};
use std::{collections::HashSet, fmt};

/// The tags that models put around their reasoning, in lower case.
const REASONING_TAGS: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[think]", "[/think]"),
];

#[derive(Default)]
pub struct Found {
    pub value: Option<Value>,
    /// The schema's keys whose value is unfinished, is not JSON, or is given in two different answers.
    pub broken: HashSet<String>,
}

/// The reply is to have the keys of all the `schemas`.
pub fn find(reply: &str, schemas: &[&Value]) -> Found {
    let whole = |text: &str| {
        let Parsed(value) = serde_json_lenient::from_str(text.trim()).ok()?;
        Some(Found { value: Some(value), ..Found::default() })
    };
    whole(reply).unwrap_or_else(|| {
        let answer = after_reasoning(reply);
        whole(answer).or_else(|| whole(fenced(answer)?)).unwrap_or_else(|| among_prose(answer, &json!(Union(schemas))))
    })
}

fn after_reasoning(reply: &str) -> &str {
    let lower = reply.to_ascii_lowercase();
    // Some chat templates open the tag in the prompt, so only its end is looked for.
    match REASONING_TAGS.iter().filter_map(|(_, end)| Some(lower.find(end)? + end.len())).min() {
        Some(end) => &reply[end..],
        None if REASONING_TAGS.iter().any(|(start, _)| lower.trim_start().starts_with(start)) => "",
        None => reply,
    }
}

fn fenced(text: &str) -> Option<&str> {
    let inside = text.split_once("```")?.1.rsplit_once("```")?.0;
    Some(inside.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()))
}

/// Joins every object in the text that has one of the schema's keys.
fn among_prose(mut text: &str, schema: &Value) -> Found {
    let (mut fields, mut broken) = (Map::new(), HashSet::new());
    while let Some(start) = text.find('{') {
        text = &text[start..];
        match value_at(text).filter(|(_, after)| !goes_on(after)) {
            Some((Value::Object(object), after)) => {
                if keys(schema).any(|key| object.contains_key(key)) {
                    for (key, value) in object {
                        if *fields.entry(&key).or_insert_with(|| value.clone()) != value {
                            broken.insert(key);
                        }
                    }
                }
                text = after;
            }
            _ if key_at(&text[1..]).is_some() => {
                salvage(&text[1..], schema, &mut fields, &mut broken);
                break;
            }
            _ => text = &text[1..],
        }
    }
    broken.retain(|key| schema["properties"].get(key).is_some());
    Found { value: (!fields.is_empty() || !broken.is_empty()).then_some(Value::Object(fields)), broken }
}

/// Reads the fields of a broken object one at a time, so that a fault in one does not cost the others.
fn salvage(mut text: &str, schema: &Value, fields: &mut Map<String, Value>, broken: &mut HashSet<String>) {
    let known_key_at = |text| key_at(text).filter(|(key, _)| schema["properties"].get(key).is_some());
    // After a fault the depth is unknown, so reading resumes only at a key that no record has.
    let nested: HashSet<_> =
        properties(schema).flat_map(|(_, field)| all_properties(field)).map(|(key, _)| key.as_str()).collect();
    let resume = |text| {
        let mut starts = str::match_indices(text, '"').map(|(at, _)| &text[at..]);
        starts.find_map(|start| known_key_at(start).filter(|(key, _)| !nested.contains(key)))
    };
    while let Some((key, after_key)) = known_key_at(text).or_else(|| resume(text)) {
        // A bracket that was closed too soon leaves a valid value, followed by the rest of the list.
        let whole = value_at(after_key).and_then(|(value, after)| {
            let next = after.trim_start().trim_start_matches(',').trim_start();
            let is_closed = next.strip_prefix('}').is_some_and(|after| !goes_on(after));
            let may_be_cut = value.is_number() && after.is_empty();
            let is_last = !next.contains([']', '}']) && !may_be_cut;
            (known_key_at(next).is_some() || is_closed || is_last).then_some((value, next))
        });
        text = match whole {
            Some((value, next)) => {
                broken.extend((!add_field(fields, key.to_owned(), value)).then(|| key.to_owned()));
                next
            }
            None => {
                broken.insert(key.to_owned());
                after_key
            }
        };
    }
}

/// Whether the text after a closing brace shows that the JSON was not meant to end there.
fn goes_on(after: &str) -> bool {
    let has_next = after.trim_start().strip_prefix(',').is_some_and(|next| next.trim_start().starts_with(['{', '"']));
    let depth = |depth: usize, bracket| if bracket == "[" { Some(depth + 1) } else { depth.checked_sub(1) };
    has_next || after.matches(['[', ']']).try_fold(0, depth).is_none()
}

/// The key that `text` starts with, and what follows its colon.
fn key_at(text: &str) -> Option<(&str, &str)> {
    let (key, after) = text.trim_start().strip_prefix('"')?.split_once('"')?;
    Some((key, after.trim_start().strip_prefix(':')?))
}

/// The value that `text` starts with, and what follows it.
fn value_at(text: &str) -> Option<(Value, &str)> {
    let mut values = serde_json_lenient::Deserializer::from_str(text).into_iter();
    let Parsed(value) = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

/// A repeated key adds to a list. False if it gives another value otherwise, as when two records run together.
fn add_field(fields: &mut Map<String, Value>, key: String, value: Value) -> bool {
    match (fields.get_mut(&key), value) {
        (Some(Value::Array(earlier)), Value::Array(mut more)) => {
            more.retain(|item| !earlier.contains(item));
            earlier.append(&mut more);
            true
        }
        (Some(earlier), value) => *earlier == value,
        (None, value) => fields.insert(key, value).is_none(),
    }
}

/// A [`Value`] whose repeated keys were joined by [`add_field`].
struct Parsed(Value);

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Self)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| access.next_element().transpose());
        items.map(|item| item.map(|Parsed(value)| value)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Parsed(value))) = access.next_entry()? {
            if !add_field(&mut fields, key, value) {
                return Err(A::Error::custom("a field has two values"));
            }
        }
        Ok(Value::Object(fields))
    }
}

//! Whether a reply has the shape that was asked for. The wording is ours, since it goes into repair requests.

use super::outcome::excerpt;
use serde_json::Value;
use stages::prompt::Schema;
use std::fmt::{self, Display};

/// The reply's JSON, or its first defect.
pub(super) fn read(reply: &str, schema: &Schema) -> Result<String, String> {
    let mut answer = parse(reply).ok_or("the reply is not one valid JSON object")?;
    conform(&mut answer, &schema.value, &Place::Root)?;
    // Written afresh, so that a repeated key cannot read differently later.
    Ok(serde_json::to_string(&answer).expect("a parsed value can be written"))
}

fn parse(reply: &str) -> Option<Value> {
    let json = |text: &str| serde_json::from_str(text.trim()).ok();
    json(reply).or_else(|| {
        // Some chat templates open the tag in the prompt, so only its end is looked for.
        let answer = match reply.split_once("</think>") {
            Some((_, answer)) => answer,
            None if reply.trim_start().starts_with("<think>") => return None,
            None => reply,
        };
        json(answer).or_else(|| {
            let fenced = answer.split_once("```")?.1.rsplit_once("```")?.0;
            json(fenced.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()))
        })
    })
}

/// Also rewrites `3.0` as `3` where an integer is wanted, since JSON Schema counts it as one.
fn conform(value: &mut Value, schema: &Value, place: &Place) -> Result<(), String> {
    let types = match &schema["type"] {
        Value::Null => &[],
        Value::Array(types) => types.as_slice(),
        one => std::slice::from_ref(one),
    };
    let types = types.iter().filter_map(Value::as_str);
    if types.clone().next().is_some() && !types.clone().any(|name| has_type(value, name)) {
        match value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
            Some(whole) if types.clone().any(|name| name == "integer") => *value = (whole as i64).into(),
            _ => return Err(format!("{place} must be of type {}", types.collect::<Vec<_>>().join(" or "))),
        }
    }
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                conform(item, &schema["items"], &Place::Item(place, index))?;
            }
        }
        Value::Object(fields) => {
            let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(name) = required.find(|name| !fields.contains_key(*name)) {
                return Err(format!("{place} lacks the field `{name}`"));
            }
            for (name, field) in fields {
                match schema["properties"].get(name) {
                    Some(schema) => conform(field, schema, &Place::Field(place, name))?,
                    None if schema["additionalProperties"] == false => {
                        return Err(format!("{place} has the unknown field `{}`", excerpt(name, 40)));
                    }
                    None => {}
                }
            }
        }
        _ => {}
    }
    Ok(())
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

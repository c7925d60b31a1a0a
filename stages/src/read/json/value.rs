//! A JSON value that borrows its strings, for the fields whose type varies with the producer.

use crate::document::UnitId;
use crate::read::time;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

/// Only small lists and objects mean anything here, so no more entries than this take up memory.
const KEPT: usize = 32;

#[derive(Default)]
pub enum Value<'a> {
    #[default]
    Null,
    Whole(i64),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Object(Vec<(Self, Self)>),
}

impl Value<'_> {
    /// A string, or the name or message that an object has in its place.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => ["name", "message", "displayName", "display_name", "username"]
                .iter()
                .find_map(|key| self.get(key))?
                .as_str(),
        }
    }

    pub fn into_string(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.into_owned()),
            Self::Whole(number) => Some(number.to_string()),
            Self::Number(number) => Some(number.to_string()),
            other => other.as_str().map(String::from),
        }
    }

    pub fn get(&self, wanted: &str) -> Option<&Self> {
        let Self::Object(entries) = self else { return None };
        entries.iter().find(|(key, _)| key.as_str() == Some(wanted)).map(|(_, value)| value)
    }

    pub fn id(&self) -> Option<UnitId> {
        let id = match self {
            Self::Whole(id) => Some(*id),
            Self::Number(id) => (id.fract() == 0.0 && *id < 1e15).then_some(*id as UnitId),
            Self::Text(id) => id.trim().parse().ok(),
            _ => None,
        };
        id.filter(|id| *id >= 0)
    }

    pub fn time(&self) -> Option<f64> {
        match self {
            Self::Whole(time) => Some(*time as f64),
            Self::Number(time) => Some(*time),
            // The start of `0:03 - 0:06`.
            Self::Text(time) => time::seconds(time)
                .or_else(|| time::seconds(time.split_once('-').filter(|(start, _)| start.contains(':'))?.0)),
            _ => None,
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Value<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self::Value, E> {
        Ok(Value::Null)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Value::Whole(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(number.try_into().map_or(Value::Number(number as f64), Value::Whole))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Value::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let kept = std::iter::from_fn(|| items.next_element().transpose()).take(KEPT).collect::<Result<_, _>>()?;
        IgnoredAny.visit_seq(items).map(|_| Value::List(kept))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let kept = std::iter::from_fn(|| entries.next_entry().transpose()).take(KEPT).collect::<Result<_, _>>()?;
        IgnoredAny.visit_map(entries).map(|_| Value::Object(kept))
    }
}

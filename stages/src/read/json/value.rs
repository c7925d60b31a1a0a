//! A JSON value that is left as the file has it, for the fields whose type varies with the producer.

use crate::document::UnitId;
use crate::read::time;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::{borrow::Cow, collections::BTreeMap};

/// The default stands for one that is absent.
#[derive(Clone, Copy, Default)]
pub struct Value<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Value<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&RawValue>::deserialize(deserializer)?.get()))
    }
}

impl<'a> Value<'a> {
    /// Whether it cannot be a text, a name or a time.
    pub fn is_void(self) -> bool {
        matches!(self.0, "" | "null" | "true" | "false")
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0).ok()
    }

    /// Empty unless it is an object.
    pub fn entries(self) -> BTreeMap<Cow<'a, str>, Self> {
        if self.0.starts_with('{') { self.parse().unwrap_or_default() } else { BTreeMap::new() }
    }

    pub fn get(self, key: &str) -> Self {
        self.entries().remove(key).unwrap_or_default()
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') { self.parse() } else { Some(inner.into()) }
    }

    /// A string, or the name or message that an object has in its place.
    pub fn wording(self) -> Option<Cow<'a, str>> {
        const KEYS: [&str; 5] = ["name", "message", "displayName", "display_name", "username"];
        self.string().or_else(|| {
            let entries = self.entries();
            KEYS.iter().find_map(|key| entries.get(*key))?.wording()
        })
    }

    /// Its wording, or its number.
    pub fn text(self) -> Option<String> {
        let number =
            || self.0.parse::<i64>().map(|it| it.to_string()).or(self.0.parse::<f64>().map(|it| it.to_string()));
        self.wording().map(Cow::into_owned).or_else(|| number().ok())
    }

    pub fn id(self) -> Option<UnitId> {
        self.0.parse().ok().or_else(|| self.text()?.trim().parse().ok()).filter(|id| *id >= 0)
    }

    pub fn time(self) -> Option<f64> {
        let Some(time) = self.string() else { return self.0.parse().ok() };
        // The start of `0:03 - 0:06`.
        time::seconds(&time).or_else(|| time::seconds(time.split_once('-').filter(|(start, _)| start.contains(':'))?.0))
    }
}

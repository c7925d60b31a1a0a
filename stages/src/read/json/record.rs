//! One segment, utterance or word, under whichever keys its producer chose.

use super::value::Value;
use crate::document::Unit;
use crate::read::draft::{self, NO_ID};
use crate::read::field::Field;
use crate::read::time;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

/// What whisper-timestamped writes among the words for a hesitation.
const HESITATION: &str = "[*]";

pub struct Record<'a> {
    pub unit: Unit,
    /// One of the record's keys as a slice of the file, which tells its line.
    pub place: &'a str,
    /// It has no key for the text at all, as opposed to an empty one.
    pub lacks_text: bool,
    /// Its start is a date and time, not an offset.
    pub is_dated: bool,
    /// The strings, at any depth, that may name a speaker though their key is not `speaker`.
    pub unused: Vec<(&'a str, &'a str)>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Record<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RecordVisitor)
    }
}

struct RecordVisitor;

impl<'de> Visitor<'de> for RecordVisitor {
    type Value = Record<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with a `text`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut values: [Value<'_>; Field::COUNT] = Default::default();
        let mut ranks = [0; Field::COUNT];
        let (mut place, mut has_text, mut words, mut offsets) = ("", false, None, Value::Null);
        let mut unused = Vec::new();
        while let Some(Value::Text(key)) = entries.next_key()? {
            if let (Cow::Borrowed(key), "") = (&key, place) {
                place = key;
            }
            match (Field::named(&key), &*key) {
                (Some((field, rank)), _) => {
                    let value = entries.next_value()?;
                    if let (Field::Speaker, Cow::Borrowed(key), Value::Text(Cow::Borrowed(name))) =
                        (field, &key, &value)
                    {
                        unused.extend((*key != "speaker").then_some((*key, *name)));
                    }
                    has_text |= field == Field::Text;
                    if field == Field::Text && rank == ranks[field as usize] && key == "text" {
                        return Err(Error::duplicate_field("text"));
                    }
                    if rank > ranks[field as usize] && !matches!(value, Value::Null) {
                        (values[field as usize], ranks[field as usize]) = (value, rank);
                    }
                }
                (None, "words") => words = entries.next_value::<Option<&RawValue>>()?,
                (None, "offsets") => offsets = entries.next_value()?,
                (None, _) => {
                    let value = entries.next_value::<&RawValue>()?.get();
                    if let Cow::Borrowed(key) = key {
                        add_strings(key, value, &mut unused);
                    }
                }
            }
        }
        let [id, speaker, text, start, end, date, start_ms, end_ms] = values;
        let text = match (text, words) {
            (Value::Null, Some(words)) => joined(words).ok_or_else(|| Error::custom("`words` is no list of words"))?,
            (Value::List(_) | Value::Object(_), _) => return Err(Error::custom("the `text` is not a string")),
            (text, _) => text.into_string().unwrap_or_default(),
        };
        let (start, end) = match (&start, &end) {
            (Value::List(span), _) if span.len() == 2 => (&span[0], &span[1]),
            span => span,
        };
        let from_ms = |own: &Value<'_>, key| Some(offsets.get(key).unwrap_or(own).time()? / 1000.0);
        let stamp =
            if matches!(start, Value::Null) { date.as_str().filter(|date| date.contains(':')) } else { start.as_str() };
        let date = stamp.filter(|stamp| stamp.contains('-')).and_then(time::instant);
        // Some producers keep the speaker among an entry's details.
        let nested = || unused.iter().find(|(key, _)| *key == "speaker");
        let nested = || serde_json::from_str(&format!("\"{}\"", nested()?.1)).ok();
        let unit = Unit {
            id: id.id().unwrap_or(NO_ID),
            speaker: speaker.into_string().or_else(nested),
            text: if text == HESITATION { String::new() } else { text },
            start: date.or(start.time()).or_else(|| from_ms(&start_ms, "from")),
            end: end.time().or_else(|| from_ms(&end_ms, "to")),
        };
        Ok(Record { unit, place, lacks_text: !has_text && words.is_none(), is_dated: date.is_some(), unused })
    }
}

fn add_strings<'a>(key: &'a str, value: &'a str, strings: &mut Vec<(&'a str, &'a str)>) {
    if value.starts_with('{') {
        let details: BTreeMap<&str, &RawValue> = serde_json::from_str(value).unwrap_or_default();
        details.into_iter().for_each(|(key, value)| add_strings(key, value.get(), strings));
    }
    strings.extend(value.strip_prefix('"').and_then(|value| value.strip_suffix('"')).map(|string| (key, string)));
}

fn joined(words: &RawValue) -> Option<String> {
    if let Ok(text) = serde_json::from_str(words.get()) {
        return Some(text);
    }
    let mut text = String::new();
    for word in serde_json::from_str::<Vec<Record<'_>>>(words.get()).ok()? {
        draft::append(&mut text, &word.unit.text);
    }
    Some(text)
}

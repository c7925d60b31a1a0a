//! One segment, utterance or word, under whichever keys its producer chose.

use super::value::Value;
use crate::document::Unit;
use crate::read::draft::{self, NO_ID};
use crate::read::field::Field;
use crate::read::time;
use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

/// What whisper-timestamped writes among the words for a hesitation.
pub const HESITATION: &str = "[*]";

pub struct Record<'a> {
    pub unit: Unit,
    /// One of the record's values as a slice of the file, which tells its line.
    pub place: &'a str,
    /// It has no key for the text at all, as opposed to an empty one.
    pub lacks_text: bool,
    /// Its start is a date and time, not an offset.
    pub is_dated: bool,
    /// The strings, at any depth, that may name a speaker though their key is not `speaker`.
    pub unused: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

/// A record with only the usual keys, and the usual types for them. It is parsed twice as fast as any other.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plain {
    id: Option<u32>,
    start: Option<f64>,
    end: Option<f64>,
    speaker: Option<String>,
    text: String,
}

impl From<Plain> for Record<'_> {
    fn from(Plain { id, start, end, speaker, text }: Plain) -> Self {
        let unit = Unit { id: id.map_or(NO_ID, Into::into), speaker, text, start, end };
        Self { unit, place: "", lacks_text: false, is_dated: false, unused: Vec::new() }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Record<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RecordVisitor)
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct RecordVisitor;

impl<'de> Visitor<'de> for RecordVisitor {
    type Value = Record<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with a `text`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let (mut values, mut ranks) = ([Value::default(); Field::COUNT], [0; Field::COUNT]);
        let (mut place, mut has_text, mut unused) = ("", false, Vec::new());
        let (mut words, mut offsets) = (Value::default(), Value::default());
        while let Some((Key(key), value)) = entries.next_entry::<_, Value<'_>>()? {
            place = if place.is_empty() { value.0 } else { place };
            let field = Field::named(&key);
            if let Some((field, rank)) = field {
                has_text |= field == Field::Text;
                if key == "text" && rank == ranks[field as usize] {
                    return Err(Error::duplicate_field("text"));
                }
                if rank > ranks[field as usize] && !value.is_void() {
                    (values[field as usize], ranks[field as usize]) = (value, rank);
                }
            }
            match (field, &*key) {
                (None, "words") => words = value,
                (None, "offsets") => offsets = value,
                (None | Some((Field::Speaker, _)), name) if name != "speaker" => add_strings(key, value, &mut unused),
                _ => {}
            }
        }
        let [id, speaker, text, start, end, date, start_ms, end_ms] = values;
        let text = match (text.is_void(), words.is_void()) {
            (true, true) => String::new(),
            (true, false) => joined(words).ok_or_else(|| Error::custom("`words` is no list of words"))?,
            (false, _) => Some(text)
                .filter(|text| !text.0.starts_with('{'))
                .and_then(Value::text)
                .ok_or_else(|| Error::custom("the `text` is not a string of whole characters"))?,
        };
        let (start, end) = start.0.starts_with('[').then(|| start.parse()).flatten().unwrap_or((start, end));
        let from_ms = |own: Value<'_>, key| Some(offsets.get(key).time().or(own.time())? / 1000.0);
        let stamp = if start.is_void() { date.string().filter(|date| date.contains(':')) } else { start.string() };
        let date = stamp.filter(|stamp| stamp.contains('-')).and_then(|stamp| time::instant(&stamp));
        // Some producers keep the speaker among an entry's details.
        let nested = || unused.iter().find(|(key, _)| key == "speaker").map(|(_, name)| name.to_string());
        let unit = Unit {
            id: id.id().unwrap_or(NO_ID),
            speaker: speaker.text().or_else(nested),
            text,
            start: date.or(start.time()).or_else(|| from_ms(start_ms, "from")),
            end: end.time().or_else(|| from_ms(end_ms, "to")),
        };
        Ok(Record { unit, place, lacks_text: !has_text && words.is_void(), is_dated: date.is_some(), unused })
    }
}

fn add_strings<'a>(key: Cow<'a, str>, value: Value<'a>, strings: &mut Vec<(Cow<'a, str>, Cow<'a, str>)>) {
    value.entries().into_iter().for_each(|(key, value)| add_strings(key, value, strings));
    strings.extend(value.string().map(|string| (key, string)));
}

fn joined(words: Value<'_>) -> Option<String> {
    words.string().map(Cow::into_owned).or_else(|| {
        let mut text = String::new();
        let words = words.parse::<Vec<Record<'_>>>()?.into_iter().map(|word| word.unit.text);
        words.filter(|word| word != HESITATION).for_each(|word| draft::append(&mut text, &word));
        Some(text)
    })
}

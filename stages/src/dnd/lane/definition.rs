//! The one definition of a lane.

use super::{
    Claim, Field, Fields, Holds, JsonFields, Merging, Record, RecordRules, Records, Reported, entities, events, map,
    respond,
    schema::{self, Citing},
};
use crate::{
    chunk::Chunk,
    dnd::reference::{Briefing, Registry},
    names::Entry,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::fmt::Debug;

/// The type of a built-in lane's records, such as `SpellCast`.
pub trait LaneRecord: DeserializeOwned {
    /// The lane's name in settings, prompts and outputs.
    const LANE: &str;
}

/// One kind of record. It serializes as what a user can set, since the rest is code.
#[derive(Serialize)]
pub struct Lane {
    pub name: String,
    pub fields: Vec<Field>,
    /// The fields that make two records the same event, given overlapping evidence.
    pub identity: Vec<String>,
    /// It comes from the settings, and its fields are JSON.
    pub is_declared: bool,
    #[serde(skip)]
    pub role: Role,
    /// The key under which a response lists its records.
    #[serde(skip)]
    pub response_key: String,
    /// The response of the built-in rules, for a lane that has any.
    #[serde(skip)]
    pub builtin: Option<Builtin>,
    /// Reads one record's fields from a JSON object, which may have other keys too.
    #[serde(skip)]
    pub(in crate::dnd) read: fn(&Self, &str) -> serde_json::Result<Fields>,
    #[serde(skip)]
    pub(in crate::dnd) response_schema: fn(&Self, Citing) -> Value,
    #[serde(skip)]
    pub(in crate::dnd) map: fn(&Self, &str, &Chunk) -> serde_json::Result<Records>,
    /// Makes one record of all reports of the same thing.
    #[serde(skip)]
    pub(in crate::dnd) merge: fn(&Merging, Vec<Reported>) -> Vec<Record<Fields>>,
}

type Builtin = Box<dyn Fn(&Briefing) -> String + Send + Sync>;

/// What a lane's records are.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Things that happen at some place in a session.
    Events,
    /// People or things, known by name wherever their evidence lies, and linked across sessions.
    Subjects(Subjects),
    /// Stretches that cover the session with no gap or overlap.
    Scenes,
    /// Statements in the model's own words. No identity could tell whether two are the same, so none are merged, and
    /// each belongs to the one chunk in whose core it begins.
    Notes,
    /// Sentences written from the records of these lanes, and kept in the order of their telling.
    Recap(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug)]
pub struct Subjects {
    /// Such as `NPC`.
    pub singular: &'static str,
    /// Two people with one nickname are one, while two swords that are each "the magic sword" are not; and
    /// only things have plurals.
    pub are_people: bool,
    /// Those that every session has, whether or not it mentions them.
    pub standing: fn() -> Vec<Entry>,
}

impl Lane {
    /// A lane of events, which `identity` tells apart.
    pub fn of_events<T>(identity: &[&str]) -> Self
    where
        T: LaneRecord + RecordRules + Clone + Debug + PartialEq + Serialize + Send + Sync,
    {
        let read = |_: &Self, json: &str| serde_json::from_str::<T>(json).map(Fields::new);
        Self::new(T::LANE, T::fields(), identity.iter().map(|&field| field.to_owned()).collect(), read)
    }

    /// A lane whose records each have an own name and aliases.
    pub fn of_subjects<T>(subjects: Subjects) -> Self
    where
        T: LaneRecord + RecordRules + Clone + Debug + PartialEq + Serialize + Send + Sync,
    {
        Self { role: Role::Subjects(subjects), merge: entities::merge, ..Self::of_events::<T>(&["name"]) }
    }

    /// A lane of [notes](Role::Notes). Their `identity` serves only to find one again after a change.
    pub fn of_notes<T>(identity: &[&str]) -> Self
    where
        T: LaneRecord + RecordRules + Clone + Debug + PartialEq + Serialize + Send + Sync,
    {
        let merge = |_: &Merging, reports: Vec<Reported>| reports.into_iter().map(|report| report.record).collect();
        Self { role: Role::Notes, merge, ..Self::of_events::<T>(identity) }
    }

    pub fn answered_under(self, response_key: &str) -> Self {
        Self { response_key: response_key.to_owned(), ..self }
    }

    pub fn with_builtin<T: Serialize + 'static>(self, find: fn(&Briefing) -> Vec<Claim<T>>) -> Self {
        let key = self.response_key.clone();
        Self { builtin: Some(Box::new(move |briefing| respond(&key, &find(briefing)))), ..self }
    }

    pub(in crate::dnd) fn new(
        name: &str,
        fields: Vec<Field>,
        identity: Vec<String>,
        read: fn(&Self, &str) -> serde_json::Result<Fields>,
    ) -> Self {
        Self {
            name: name.to_owned(),
            fields,
            identity,
            is_declared: false,
            role: Role::Events,
            response_key: name.to_owned(),
            builtin: None,
            read,
            response_schema: schema::list_of_records,
            map: map::listed,
            merge: events::merge,
        }
    }

    /// What its records list, if they are people or things.
    pub fn subjects(&self) -> Option<&Subjects> {
        if let Role::Subjects(subjects) = &self.role { Some(subjects) } else { None }
    }

    /// The lanes whose records it is written from. All other lanes read the transcript.
    pub fn written_from(&self) -> &'static [&'static str] {
        if let Role::Recap(sources) = self.role { sources } else { &[] }
    }

    /// A user's own lane of such a name has other fields, and so is no source.
    pub fn is_written_from(&self, other: &Self) -> bool {
        !other.is_declared && self.written_from().contains(&&*other.name)
    }

    /// The lane that lists what each of this one's records is about.
    pub fn is_about(&self) -> Option<&'static str> {
        self.fields.iter().find_map(|field| if let Holds::Subject(lane) = field.holds { Some(lane) } else { None })
    }

    /// The lane whose registry its names are checked against.
    pub fn grounded_by(&self) -> Option<&'static str> {
        self.is_about().or(self.holds(Holds::Creature).then_some("npcs"))
    }

    /// The names in a session's records, for the lanes that this one grounds.
    pub fn registry(&self, records: &[Record<Fields>]) -> Registry {
        let found = records.iter().filter_map(|Record { fields, source_refs, .. }| {
            Some((Entry::new(fields.subject()?, fields.aliases()), source_refs.clone()))
        });
        Registry::new(found, self.subjects().map_or_else(Vec::new, |subjects| (subjects.standing)()))
    }

    pub fn holds(&self, holds: Holds) -> bool {
        self.fields.iter().any(|field| field.holds == holds)
    }

    pub fn read_fields(&self, json: &str) -> serde_json::Result<Fields> {
        (self.read)(self, json)
    }

    /// `base` with `changes` made, where a text stands for whatever type its field has. A field that neither
    /// has is null or an empty list, where it can be.
    pub fn edited_fields(&self, base: Option<&Fields>, changes: &JsonFields) -> Result<Fields, String> {
        if let Some(unknown) = changes.keys().find(|name| self.fields.iter().all(|field| field.name != **name)) {
            let known: Vec<_> = self.fields.iter().map(|field| field.name.as_str()).collect();
            return Err(format!("there is no field `{unknown}`; the lane has `{}`", known.join("`, `")));
        }
        let base = base.map(Fields::to_json).unwrap_or_default();
        let filled = self.fields.iter().map(|Field { name, kind, .. }| {
            let or_null = if kind.is_optional() { " or null" } else { "" };
            let value = match (changes.get(name), base.get(name)) {
                (Some(Value::String(text)), _) => (kind.value_of(text.trim()))
                    .ok_or_else(|| format!("`{name}` takes a JSON {}{or_null}, not {text:?}", kind.json_type())),
                (Some(value), _) | (None, Some(value)) => Ok(value.clone()),
                (None, None) => {
                    kind.value_of("").filter(|blank| !blank.is_string()).ok_or_else(|| format!("`{name}` is missing"))
                }
            };
            Ok((name.clone(), value?))
        });
        let json = Value::Object(filled.collect::<Result<_, String>>()?).to_string();
        let without_place = |error: String| error.split(" at line").next().unwrap_or_default().to_owned();
        let mut fields =
            self.read_fields(&json).map_err(|error| format!("a field has an {}", without_place(error.to_string())))?;
        self.tidy(&mut fields);
        Ok(fields)
    }

    /// Removes what is mere spelling, such as stray spaces or `""` for null.
    pub fn tidy(&self, fields: &mut Fields) {
        fields.tidy_values(&self.fields);
        fields.tidy();
    }

    pub fn identity(&self, fields: &Fields) -> Vec<String> {
        let values = fields.values();
        let part = |wanted: &String| values.iter().find(|(name, ..)| name == wanted);
        self.identity.iter().filter_map(part).map(|(_, holds, value)| value.identity(*holds)).collect()
    }

    /// Folds another report of the same thing into `kept`.
    pub fn absorb(&self, kept: &mut Fields, other: Fields) {
        kept.absorb(other);
        self.tidy(kept);
    }
}

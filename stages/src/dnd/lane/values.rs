//! The Rust types that a field can have, and how each is tidied, checked, compared and merged.

use super::{Fault, Field, FieldSet, FieldType, Holds};
use crate::names::{bare_key, key, one_line};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::{any::Any, collections::HashSet};

/// Every reader of JSON holds the integers below this exactly.
const LARGEST_EXACT: i64 = 1 << f64::MANTISSA_DIGITS;

pub trait FieldValue: Any {
    fn kind() -> FieldType
    where
        Self: Sized;

    /// Adds its texts to `all`, each with what it holds. That is `holds`, except inside a list of objects.
    fn texts<'a>(&'a self, _holds: Holds, _all: &mut Vec<(Holds, &'a str)>) {}

    fn texts_mut<'a>(&'a mut self, _holds: Holds, _all: &mut Vec<(Holds, &'a mut String)>) {}

    /// Removes what is mere spelling, such as stray spaces, repeats in a list, or `""` for null.
    fn tidy(&mut self, _field: &Field) {}

    fn check(&self, _field: &Field) -> Result<(), Fault> {
        Ok(())
    }

    /// Its part of a record's identity. Ids are made from this, so it must not change.
    fn identity(&self, holds: Holds) -> String {
        let mut texts = Vec::new();
        self.texts(holds, &mut texts);
        let keys = texts.into_iter().map(|(holds, text)| match holds {
            Holds::OwnName | Holds::Creature => bare_key(text),
            _ => key(text),
        });
        keys.collect::<Vec<_>>().join(" ")
    }

    /// Takes what another report of the same thing adds.
    fn absorb(&mut self, _other: Self, _holds: Holds)
    where
        Self: Sized,
    {
    }
}

impl FieldValue for String {
    fn kind() -> FieldType {
        FieldType::Text { optional: false }
    }

    fn texts<'a>(&'a self, holds: Holds, all: &mut Vec<(Holds, &'a str)>) {
        all.push((holds, self));
    }

    fn texts_mut<'a>(&'a mut self, holds: Holds, all: &mut Vec<(Holds, &'a mut String)>) {
        all.push((holds, self));
    }

    fn tidy(&mut self, _: &Field) {
        *self = one_line(self);
    }

    fn check(&self, field: &Field) -> Result<(), Fault> {
        match self.trim().is_empty() {
            true => Err(Fault::new("blank_field", format!("`{}` is blank", field.name))),
            false => Ok(()),
        }
    }

    /// A chunk's edge may have cut one report short, so the longer text wins.
    fn absorb(&mut self, other: Self, holds: Holds) {
        if holds == Holds::Text && other.len() > self.len() {
            *self = other;
        }
    }
}

impl FieldValue for Option<String> {
    fn kind() -> FieldType {
        FieldType::Text { optional: true }
    }

    fn texts<'a>(&'a self, holds: Holds, all: &mut Vec<(Holds, &'a str)>) {
        all.extend(self.as_deref().map(|text| (holds, text)));
    }

    fn texts_mut<'a>(&'a mut self, holds: Holds, all: &mut Vec<(Holds, &'a mut String)>) {
        all.extend(self.as_mut().map(|text| (holds, text)));
    }

    fn tidy(&mut self, _: &Field) {
        *self = self.as_deref().map(one_line).filter(|text| !text.is_empty());
    }

    fn absorb(&mut self, other: Self, holds: Holds) {
        match (self, other) {
            (Some(kept), Some(other)) => kept.absorb(other, holds),
            (kept, other) => *kept = kept.take().or(other),
        }
    }
}

impl FieldValue for Vec<String> {
    fn kind() -> FieldType {
        FieldType::Texts
    }

    fn texts<'a>(&'a self, holds: Holds, all: &mut Vec<(Holds, &'a str)>) {
        all.extend(self.iter().map(|text| (holds, text.as_str())));
    }

    fn texts_mut<'a>(&'a mut self, holds: Holds, all: &mut Vec<(Holds, &'a mut String)>) {
        all.extend(self.iter_mut().map(|text| (holds, text)));
    }

    fn tidy(&mut self, field: &Field) {
        let mut seen = HashSet::new();
        self.iter_mut().for_each(|text| text.tidy(field));
        self.retain(|text| !text.is_empty() && seen.insert(key(text)));
    }

    fn absorb(&mut self, other: Self, _: Holds) {
        self.extend(other);
    }
}

impl FieldValue for Option<i64> {
    fn kind() -> FieldType {
        FieldType::Count
    }

    fn check(&self, field: &Field) -> Result<(), Fault> {
        let problem = match self {
            Some(..1) => "must be at least 1",
            Some(LARGEST_EXACT..) => "is too large to have been said",
            _ => return Ok(()),
        };
        Err(Fault::new("invalid_number", format!("`{}` {problem}", field.name)))
    }

    fn identity(&self, _: Holds) -> String {
        self.map(|number| number.to_string()).unwrap_or_default()
    }

    fn absorb(&mut self, other: Self, _: Holds) {
        *self = self.or(other);
    }
}

impl<T: FieldSet + 'static> FieldValue for Vec<T> {
    fn kind() -> FieldType {
        FieldType::Objects(T::fields())
    }

    fn texts<'a>(&'a self, _: Holds, all: &mut Vec<(Holds, &'a str)>) {
        self.iter().flat_map(T::values).for_each(|(_, holds, value)| value.texts(holds, all));
    }

    fn texts_mut<'a>(&'a mut self, _: Holds, all: &mut Vec<(Holds, &'a mut String)>) {
        self.iter_mut().flat_map(T::values_mut).for_each(|(_, holds, value)| value.texts_mut(holds, all));
    }

    fn tidy(&mut self, field: &Field) {
        let FieldType::Objects(fields) = &field.kind else { return };
        let mut seen = HashSet::new();
        self.iter_mut().for_each(|object| object.tidy_values(fields));
        self.retain(|object| {
            let identity = object.values().into_iter().map(|(_, holds, value)| value.identity(holds));
            // Like a blank text in a list, an object that lacks a part says nothing.
            object.check_values(fields).is_ok() && seen.insert(Vec::from_iter(identity))
        });
    }

    fn absorb(&mut self, other: Self, _: Holds) {
        self.extend(other);
    }
}

/// The value of a lane that a user declares, whose type only its [`Field`] knows.
impl FieldValue for Value {
    fn kind() -> FieldType {
        String::kind()
    }

    fn texts<'a>(&'a self, holds: Holds, all: &mut Vec<(Holds, &'a str)>) {
        match self {
            Self::String(text) => all.push((holds, text)),
            Self::Array(items) => items.iter().for_each(|item| item.texts(holds, all)),
            _ => {}
        }
    }

    fn texts_mut<'a>(&'a mut self, holds: Holds, all: &mut Vec<(Holds, &'a mut String)>) {
        match self {
            Self::String(text) => all.push((holds, text)),
            Self::Array(items) => items.iter_mut().for_each(|item| item.texts_mut(holds, all)),
            _ => {}
        }
    }

    fn tidy(&mut self, field: &Field) {
        match (&field.kind, &mut *self) {
            (FieldType::Text { optional: true }, Self::String(text)) if text.trim().is_empty() => *self = Self::Null,
            (FieldType::Text { .. }, Self::String(text)) => text.tidy(field),
            (FieldType::OneOf(words), Self::String(text)) if !words.contains(text) => {
                words.iter().find(|word| key(word) == key(text)).inspect(|word| text.clone_from(word));
            }
            (FieldType::Texts, Self::Array(items)) if items.iter().all(Self::is_string) => {
                let mut texts: Vec<_> = items.iter().filter_map(Self::as_str).map(str::to_owned).collect();
                texts.tidy(field);
                *self = texts.into();
            }
            _ => {}
        }
    }

    fn check(&self, field: &Field) -> Result<(), Fault> {
        let fits = match (&field.kind, self) {
            (kind, Self::Null) => kind.is_optional(),
            (FieldType::Text { .. }, Self::String(text)) => return text.check(field),
            (FieldType::OneOf(_), Self::String(word)) => return known_kind(word, field),
            (FieldType::Texts, Self::Array(items)) => items.iter().all(Self::is_string),
            (kind, Self::Bool(_)) => kind.json_type() == "boolean",
            (kind, Self::Number(number)) => match kind.json_type() {
                "integer" => number.as_f64().is_some_and(|number| number.fract() == 0.0),
                other => other == "number",
            },
            _ => false,
        };
        let message = || format!("`{}` must be {}, not {self}", field.name, field.kind.guide());
        if fits { Ok(()) } else { Err(Fault::new("wrong_type", message())) }
    }

    fn identity(&self, _: Holds) -> String {
        self.as_str().map_or_else(|| self.to_string(), key)
    }

    fn absorb(&mut self, other: Self, _: Holds) {
        match (self, other) {
            (kept @ Self::Null, other) => *kept = other,
            (Self::Array(kept), Self::Array(more)) => kept.extend(more),
            _ => {}
        }
    }
}

/// Declares a lane's kinds. A word that is none of them is kept, so that it rejects only its own record.
macro_rules! kinds {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
            /// Any other word. Only rejected records have it.
            Unknown(String),
        }

        impl $name {
            /// The words of the known kinds.
            pub const WORDS: &[&str] = &[$($word),+];

            /// The kind as outputs spell it.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $word,)+
                    Self::Unknown(word) => word,
                }
            }
        }

        impl From<String> for $name {
            fn from(word: String) -> Self {
                match word.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
                    $($word => Self::$variant,)+
                    _ => Self::Unknown(word),
                }
            }
        }

        impl From<$name> for String {
            fn from(kind: $name) -> Self {
                kind.as_str().to_owned()
            }
        }

        impl $crate::dnd::lane::FieldValue for $name {
            fn kind() -> $crate::dnd::lane::FieldType {
                $crate::dnd::lane::FieldType::OneOf(vec![$($word.to_owned()),+])
            }

            fn check(&self, field: &$crate::dnd::lane::Field) -> Result<(), $crate::dnd::lane::Fault> {
                serde_json::Value::from(self.as_str()).check(field)
            }

            fn identity(&self, _: $crate::dnd::lane::Holds) -> String {
                self.as_str().to_owned()
            }
        }
    };
}
pub(crate) use kinds;

fn known_kind(word: &String, field: &Field) -> Result<(), Fault> {
    match &field.kind {
        FieldType::OneOf(words) if !words.contains(word) => {
            let message = format!("`{}` must be one of {}, not {word:?}", field.name, words.join(", "));
            Err(Fault::new("unknown_kind", message))
        }
        _ => Ok(()),
    }
}

/// JSON has integers that `i64` refuses, such as `3.0` and `1e30`; one of them must not fail a whole reply.
pub(crate) fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    let Some(number) = Option::<serde_json::Number>::deserialize(deserializer)? else { return Ok(None) };
    let whole = number.as_i64().or_else(|| number.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64));
    whole.map(Some).ok_or_else(|| serde::de::Error::custom(format!("{number} is no whole number")))
}

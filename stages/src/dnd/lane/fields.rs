//! Reading, tidying and checking the kinds of field that lanes have in common.

use super::Fault;
use crate::names::{key, one_line};
use serde::{Deserialize, Deserializer};
use std::collections::HashSet;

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
    };
}
pub(crate) use kinds;

pub(crate) fn known_kind(field: &str, word: &str, known: &[impl AsRef<str>]) -> Result<(), Fault> {
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    match known.contains(&word) {
        true => Ok(()),
        false => {
            Err(Fault::new("unknown_kind", format!("`{field}` must be one of {}, not {word:?}", known.join(", "))))
        }
    }
}

pub(crate) fn required(field: &str, text: &str) -> Result<(), Fault> {
    match text.trim().is_empty() {
        true => Err(Fault::new("blank_field", format!("`{field}` is blank"))),
        false => Ok(()),
    }
}

pub(crate) fn tidy_text(text: &mut String) {
    *text = one_line(text);
}

pub(crate) fn tidy_optional(text: &mut Option<String>) {
    *text = text.as_deref().map(one_line).filter(|text| !text.is_empty());
}

/// Drops blank and repeated names.
pub(crate) fn tidy_list(names: &mut Vec<String>) {
    let mut seen = HashSet::new();
    names.iter_mut().for_each(tidy_text);
    names.retain(|name| !name.is_empty() && seen.insert(key(name)));
}

/// Faults a count below 1, or above what every reader of JSON holds exactly.
pub(crate) fn counting_number(field: &str, number: Option<i64>) -> Result<(), Fault> {
    let problem = match number {
        Some(..1) => "must be at least 1",
        Some(LARGEST_EXACT..) => "is too large to have been said",
        _ => return Ok(()),
    };
    Err(Fault::new("invalid_number", format!("`{field}` {problem}")))
}

const LARGEST_EXACT: i64 = 1 << f64::MANTISSA_DIGITS;

/// JSON has integers that `i64` refuses, such as `3.0` and `1e30`; one of them must not fail a whole reply.
pub(crate) fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    let Some(number) = Option::<serde_json::Number>::deserialize(deserializer)? else { return Ok(None) };
    let whole = number.as_i64().or_else(|| number.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64));
    whole.map(Some).ok_or_else(|| serde::de::Error::custom(format!("{number} is no whole number")))
}

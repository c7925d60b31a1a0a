//! The one error of the library's API: what happened, and what to try next.

use crate::engine::Refusal;
use std::{fmt::Display, io, path::Path};

/// The result of anything that acts on a campaign.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something that kept a command from running. Work that merely failed is in the run's report.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    hint: Option<String>,
    usage: bool,
}

impl Error {
    /// What to try next.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// Whether the request or the settings were at fault, in which case nothing was changed.
    pub fn is_usage(&self) -> bool {
        self.usage
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), hint: None, usage: true }
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self { usage: false, ..Self::usage(message) }
    }

    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        store::Error::Io { path: path.to_owned(), cause }.into()
    }

    pub(crate) fn with_hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into().or(self.hint), ..self }
    }

    pub(crate) fn hinting(self, hint: impl Display) -> Self {
        self.with_hint(hint.to_string())
    }

    /// For a `what` that is none of `known`: suggests the nearest, or else lists them.
    pub(crate) fn unknown<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::usage(format!("there is no {what} `{given}`")).with_hint(suggestion(given, known))
    }
}

/// "did you mean" the nearest of `known`, or lists them if none is near.
pub(crate) fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const MOST_LISTED: usize = 16;
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |word: &str| strsim::jaro_winkler(&given.to_lowercase(), &word.to_lowercase());
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(if likeness(nearest) >= 0.75 {
        format!("did you mean `{nearest}`?")
    } else {
        let more = if known.len() > MOST_LISTED { " and others" } else { "" };
        format!("use one of `{}`{more}", known[..known.len().min(MOST_LISTED)].join("`, `"))
    })
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        let usage = matches!(
            error,
            store::Error::NewerFormat { .. } | store::Error::NotAJournal { .. } | store::Error::Occupied { .. }
        );
        Self { message: error.to_string(), hint: Some(error.hint().to_owned()), usage }
    }
}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        let known = error.downcast::<Self>().or_else(|error| error.downcast::<store::Error>().map(Self::from));
        known.unwrap_or_else(|error| Self::failed(format!("{error:#}")))
    }
}

impl From<stages::read::ReadError> for Error {
    fn from(error: stages::read::ReadError) -> Self {
        Self::usage(&error).with_hint(error.hint)
    }
}

impl From<Error> for Refusal {
    fn from(Error { message, hint, .. }: Error) -> Self {
        Self { message, hint, ..Self::default() }
    }
}

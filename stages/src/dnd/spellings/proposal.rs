//! A spelling that the user may want, with its evidence.

use super::{Source, Spelling};
use crate::document::UnitId;
use serde::{Deserialize, Serialize};

/// A name, and the words that seem to be mishearings of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// The right spelling.
    pub name: String,
    /// How that is known.
    pub source: Source,
    /// How often the transcripts have it so.
    pub count: usize,
    /// The surest first.
    pub heard: Vec<Heard>,
}

/// One way in which a name was misheard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heard {
    /// As the transcripts have it.
    pub text: String,
    /// How many places accepting it would respell.
    pub count: usize,
    /// From 0.5 to 1.
    pub sureness: f64,
    /// Whether it is everyday English, and so is respelt only where it is used as a name.
    pub ordinary: bool,
    /// A few of its lines, from first to last.
    pub examples: Vec<Example>,
}

/// A line of a transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The session's id.
    pub session: String,
    /// The line's id in that session.
    pub unit: UnitId,
    /// Who said it.
    pub speaker: Option<String>,
    /// The whole line.
    pub text: String,
    /// The bytes of `text` at which the words start and end.
    pub span: [usize; 2],
}

impl Proposal {
    /// What accepting all of it would say.
    pub fn spelling(&self) -> Spelling {
        Spelling { name: self.name.clone(), heard: self.heard.iter().map(|heard| heard.text.clone()).collect() }
    }
}

//! A transcript as every later stage sees it.

use serde::{Deserialize, Serialize};

/// Names a unit within its document. Real ids are never negative, which leaves the negative
/// numbers free for references to lines that do not exist.
pub type UnitId = i64;

/// One session's transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The session's id, which every reference into this document carries.
    pub source_id: String,
    /// In spoken order. Ids are unique but need not increase: order always means position here.
    pub units: Vec<Unit>,
}

impl Document {
    /// A copy in which the units at these positions have other texts.
    pub fn with_lines(&self, lines: &[(usize, String)]) -> Self {
        let mut document = self.clone();
        lines.iter().for_each(|(at, text)| document.units[*at].text.clone_from(text));
        document
    }
}

/// One cue, segment, message or line of a transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub id: UnitId,
    pub speaker: Option<String>,
    /// Trimmed, never empty, and without line breaks.
    pub text: String,
    /// Seconds from the start of the recording.
    pub start: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<f64>,
}

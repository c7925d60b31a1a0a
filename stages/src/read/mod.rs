//! Transcript readers: bytes in, units out.

use crate::document::Unit;
use serde::{Deserialize, Serialize};

/// A file's name, without its folder, and its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// What a reader made of a file or of a folder of tracks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The format in a user's words, such as "WebVTT captions".
    pub format: String,
    pub units: Vec<Unit>,
    /// What the user should know, though the file was read.
    pub warnings: Vec<String>,
}

/// Why a transcript cannot be read. It names the file, the place and the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ReadError {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
    pub hint: String,
}

/// The largest file that is read. Callers check it before they load the bytes.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads one transcript file, whose format is told from its content.
pub fn file(source: Source<'_>) -> Result<Reading, ReadError> {
    #[derive(Deserialize)]
    struct Segments {
        segments: Vec<Unit>,
    }
    match serde_json::from_slice::<Segments>(source.bytes) {
        Ok(read) => Ok(Reading { format: "JSON segments".into(), units: read.segments, warnings: vec![] }),
        Err(error) => Err(ReadError {
            file: source.name.into(),
            line: Some(error.line()),
            cause: error.to_string(),
            hint: "export the transcript again".into(),
        }),
    }
}

//! Transcript readers: bytes in, units out.
//!
//! The readers (`json`, `cues`, `discord`, `table` and `lines`) each make a `Draft`. Finishing a draft
//! cleans, splits and numbers its units, so the same lines come out the same from every format. It also
//! refuses units that still look like structure (`residue`).
//!
//! Before that, [`choose`] tells from names and contents which of a user's files are to be read at all.

pub mod choose;
mod clean;
mod cues;
mod discord;
mod draft;
mod encoding;
mod fault;
mod field;
mod json;
mod label;
mod limits;
mod lines;
pub mod names;
mod parts;
mod residue;
mod split;
mod stamp;
mod table;
mod time;
mod tracks;
mod unmarked;

pub use encoding::text;
pub use label::is_anonymous;
pub use limits::MAX_FILE_BYTES;
pub use names::{passed_over, stem};
pub use parts::session;

use crate::document::Unit;
use draft::Draft;
use fault::Fault;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A file's name, without its folder, and its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// What a reader made of a file or of a session's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The format in a user's words, such as "WebVTT captions".
    pub format: String,
    pub units: Vec<Unit>,
    /// What the user should know, though the file was read.
    pub warnings: Vec<String>,
    /// The speakers that the file itself marks as programs.
    #[serde(skip)]
    pub bots: BTreeSet<String>,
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

/// Reads one transcript file, whose format is told from its content. It has at least one unit.
pub fn file(source: Source<'_>) -> Result<Reading, ReadError> {
    let reading = possibly_silent(source)?;
    if reading.units.is_empty() {
        let fault = if source.bytes.is_empty() { Fault::empty() } else { Fault::no_speech() };
        return Err(fault.in_file(source.name));
    }
    Ok(reading)
}

/// Refuses a file that is too large, so that a caller need not load it.
pub fn check_size(name: &str, bytes: u64) -> Result<(), ReadError> {
    limits::FILE_MIB
        .check(bytes.div_ceil(1 << 20).try_into().unwrap_or(usize::MAX))
        .map_err(|fault| fault.in_file(name))
}

fn possibly_silent(source: Source<'_>) -> Result<Reading, ReadError> {
    let named = |fault: Fault| fault.in_file(source.name);
    check_size(source.name, source.bytes.len() as u64)?;
    refuse_documents(source.bytes).map_err(named)?;
    draft(source.name, &text(source)?).and_then(Draft::finish).map_err(named)
}

fn draft(name: &str, text: &str) -> Result<Draft, Fault> {
    if json::recognizes(text) {
        return json::read(text);
    }
    let text = clean::page(text);
    let lines = limits::lines(&text)?;
    if cues::recognizes(&lines) {
        return cues::read(&lines);
    }
    if discord::recognizes(&lines) {
        return discord::read(&lines);
    }
    if let Some(header) = table::Header::find(&lines) {
        return table::read(&header, &lines);
    }
    let draft = lines::read(&cues::without_header(lines))?;
    // Anything at all passes for plain text, so only here does the name count.
    if draft.format == lines::PLAIN_TEXT && !draft.units.is_empty() && names::extension(name) == "json" {
        return json::read(&text);
    }
    Ok(draft)
}

/// Refuses the documents that people keep transcripts in, which would otherwise fail as bad text or pass as prose.
fn refuse_documents(bytes: &[u8]) -> Result<(), Fault> {
    const OPENINGS: [(&[u8], &str); 7] = [
        (b"PK\x03\x04", "a Word or other office document"),
        (b"\xD0\xCF\x11\xE0", "a Word or other office document"),
        (b"%PDF-", "a PDF document"),
        (b"{\\rtf", "a rich text document"),
        (b"<!doctype", "a web page"),
        (b"<html", "a web page"),
        (b"<?xml", "an XML document"),
    ];
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let opens_with = |opening: &[u8]| bytes.get(..opening.len()).is_some_and(|head| head.eq_ignore_ascii_case(opening));
    match OPENINGS.iter().find(|(opening, _)| opens_with(opening)) {
        Some((_, kind)) => {
            Err(Fault::new(format!("this is {kind}, not plain text"), "open it and save it as text (.txt, UTF-8)"))
        }
        None => Ok(()),
    }
}

/// Whether a list of words with spaces between them holds this one.
fn listed(list: &str, word: &str) -> bool {
    // The search alone turns most words away, and is far quicker than splitting the list.
    list.contains(word) && list.as_bytes().split(|byte| *byte == b' ').any(|entry| entry == word.as_bytes())
}

/// The runs of letters in a text, in lower case.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether a line is drawn across the page, as `---` is.
fn is_rule(line: &str) -> bool {
    line.chars().nth(2).is_some() && line.chars().all(|c| "-=*_`~ —─━═".contains(c))
}

/// Whether a line is an entry of a list, or a row of a table.
fn is_listed(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "• ", "|"].iter().any(|bullet| line.starts_with(bullet)) || after_number.starts_with(". ")
}

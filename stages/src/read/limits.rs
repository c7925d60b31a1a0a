//! The sizes past which input is refused. All lie far above real use.

use super::fault::Fault;

/// The largest file that is read. Callers check it before they load the bytes.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// How many lines may stand above the first cue, row or turn and still be a title.
pub const MAX_TITLE_LINES: usize = 12;

const SPLIT: &str = "check that this is a transcript; if it is, split it into one file per session";
const REEXPORT: &str = "check that this is a transcript, and export it again";

pub const FILE_MIB: Limit = Limit { most: (MAX_FILE_BYTES >> 20) as usize, of: "MiB in a file", hint: SPLIT };
pub const UNITS: Limit = Limit { most: 1_000_000, of: "units in a session", hint: SPLIT };
pub const SPEAKER_BYTES: Limit = Limit { most: 256, of: "bytes in a speaker's label", hint: "shorten the label" };
pub const JSON_DEPTH: Limit = Limit { most: 64, of: "levels of nesting", hint: REEXPORT };
pub const JSON_CONTAINERS: Limit = Limit { most: 5_000_000, of: "JSON objects and lists", hint: SPLIT };
pub const TEXT_LINES: Limit = Limit { most: 1_000_000, of: "lines of text", hint: SPLIT };
const LINES: Limit = Limit { most: 2_000_000, of: "lines in a file", hint: SPLIT };
const LINE_BYTES: Limit = Limit { most: 16 << 20, of: "bytes in a line", hint: REEXPORT };

pub struct Limit {
    most: usize,
    of: &'static str,
    hint: &'static str,
}

impl Limit {
    #[inline]
    pub fn check(&self, count: usize) -> Result<(), Fault> {
        if count <= self.most { Ok(()) } else { Err(self.passed()) }
    }

    #[cold]
    fn passed(&self) -> Fault {
        Fault::new(format!("past the limit of {} {}", self.most, self.of), self.hint)
    }
}

/// The lines of a text, if they are within the limits.
pub fn lines(text: &str) -> Result<Vec<&str>, Fault> {
    let mut lines = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        LINES.check(number)?;
        LINE_BYTES.check(line.len()).map_err(|fault| fault.at(number))?;
        lines.push(line);
    }
    Ok(lines)
}

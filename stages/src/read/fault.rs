//! A refusal, before the file's name is put to it.

use super::ReadError;

const NOTHING_TO_READ: &str = "export the transcript again, or move this away from the transcripts";

#[derive(Debug)]
pub struct Fault {
    line: Option<usize>,
    cause: String,
    hint: &'static str,
}

impl Fault {
    pub fn new(cause: impl Into<String>, hint: &'static str) -> Self {
        Self { line: None, cause: cause.into(), hint }
    }

    pub fn empty() -> Self {
        Self::new("the file is empty", NOTHING_TO_READ)
    }

    pub fn no_speech() -> Self {
        Self::new("it holds no speech", NOTHING_TO_READ)
    }

    /// Places the fault on a line, counted from 1.
    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn in_file(self, name: &str) -> ReadError {
        ReadError { file: name.into(), line: self.line, cause: self.cause, hint: self.hint.into() }
    }
}

/// The number of the line on which `before` ends, whichever line ends it uses.
pub fn line_after(before: &str) -> usize {
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}

/// The user's words as a message may show them: short, quoted and harmless to a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let mut chars = text.chars();
    let head = super::clean::speech(chars.by_ref().take(SHOWN).collect());
    format!("\"{head}{}\"", if chars.next().is_some() { "…" } else { "" })
}

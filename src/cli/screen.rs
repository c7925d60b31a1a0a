//! Data goes to stdout, and everything else to stderr. All text from outside passes through [`safe`].

use crate::{Error, Result};
use console::style;
use serde::Serialize;
use std::{
    borrow::Cow,
    io::{self, ErrorKind, IsTerminal, Write},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
};

pub struct Screen {
    json: bool,
    is_unread: AtomicBool,
}

impl Screen {
    pub fn new(json: bool) -> Self {
        Self { json, is_unread: AtomicBool::new(false) }
    }

    /// Whether a person is looking, who is better served by an overview than by a long list.
    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Whether a question would reach a person.
    pub fn can_ask(&self) -> bool {
        !self.json && io::stderr().is_terminal()
    }

    /// Whether the pipe that stdout goes to was found closed.
    pub fn is_unread(&self) -> bool {
        self.is_unread.load(Ordering::Relaxed)
    }

    /// Prints `value` under `--json`, and otherwise what `text` makes.
    pub fn show(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<ExitCode> {
        let text = if self.json { safe_json(serde_json::to_string(value).map_err(Error::failed)?) } else { text() };
        match writeln!(io::stdout().lock(), "{}", text.trim_end()) {
            Ok(()) => {}
            // Whoever closed the pipe has read all that they wanted.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.is_unread.store(true, Ordering::Relaxed),
            Err(error) => return Err(Error::failed(format!("cannot print: {error}"))),
        }
        Ok(ExitCode::SUCCESS)
    }

    pub fn notice(&self, message: &str) {
        say(style("note:").yellow(), message);
    }

    /// Whether the user agrees to go on after reading `message`. False unless a person is there to be asked.
    pub fn confirm(&self, message: &str) -> bool {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return false;
        }
        self.notice(message);
        let mut answer = String::new();
        let asked = write!(io::stderr(), "Go ahead? [y/N] ").and_then(|()| io::stdin().read_line(&mut answer));
        asked.is_ok() && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
    }

    pub fn waiting_for(&self, holder: &str) {
        self.notice(&format!("waiting for {holder}, which holds this campaign's store"));
    }

    pub fn error(&self, message: &str, hint: Option<&str>) {
        say(style("error:").red(), message);
        hint.inspect(|hint| say(style("hint:").cyan(), hint));
    }
}

/// `text` with each control character written out, so that it cannot steer a terminal.
pub fn safe(text: &str) -> Cow<'_, str> {
    escaped(text, |c| c.escape_debug().to_string())
}

/// JSON escapes only the first 32 control characters by itself.
fn safe_json(json: String) -> String {
    match escaped(&json, |c| format!("\\u{:04x}", u32::from(c))) {
        Cow::Owned(escaped) => escaped,
        Cow::Borrowed(_) => json,
    }
}

fn escaped(text: &str, escape: fn(char) -> String) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || stages::names::turns_text(c);
    match text.contains(steers) {
        true => text.chars().map(|c| if steers(c) { escape(c) } else { c.to_string() }).collect(),
        false => Cow::Borrowed(text),
    }
}

fn say(label: console::StyledObject<&str>, message: &str) {
    let lines: Vec<_> = message.lines().map(safe).collect();
    // With stderr gone there is no one left to tell.
    let _ = writeln!(io::stderr().lock(), "{} {}", label.for_stderr().bold(), lines.join("\n  "));
}

//! A line of text, with what has been found out about it.

use crate::read::{label::Label, stamp::Stamp};

/// A line that is not blank.
#[derive(Clone, Copy, Default)]
pub struct Line<'a> {
    /// The line without a time that opens it.
    pub text: &'a str,
    pub label: Option<Label<'a>>,
    pub stamp: Option<Stamp<'a>>,
    pub after_blank: bool,
    pub after_rule: bool,
}

impl Line<'_> {
    pub fn is_timed(&self) -> bool {
        self.stamp.is_some()
    }

    /// A time alone, which holds for the lines below.
    pub fn is_marker(&self) -> bool {
        self.is_timed() && self.label.is_none() && self.text.is_empty()
    }

    /// A label alone, whose speech is on the next line.
    pub fn awaits_speech(&self) -> bool {
        self.label.is_some_and(|label| label.speech.is_empty())
    }

    pub fn is_bare(&self) -> bool {
        !self.is_timed() && self.label.is_none()
    }

    pub fn is_heading(&self) -> bool {
        self.is_bare() && heading(self.text).is_some()
    }
}

/// The level and text of a Markdown heading.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    ((1..=6).contains(&level) && text.starts_with(' ')).then(|| (level, text.trim_matches([' ', '#', '*', ':'])))
}

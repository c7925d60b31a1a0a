//! What an extractor sees of a chunk: numbered lines, with no ids, times or file names.

use super::Word;
use crate::{
    names::{Folded, breaks_line},
    prompt::Texts,
};
use std::{fmt::Write, sync::OnceLock};

#[derive(Debug)]
pub struct Excerpt {
    lines: Vec<Line>,
    numbered: String,
    folded: OnceLock<Folded>,
    words: OnceLock<Vec<Vec<Word>>>,
    rendered: Texts,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub speaker: Option<String>,
    pub text: String,
}

impl Excerpt {
    pub fn new(lines: Vec<Line>) -> Self {
        let mut numbered = String::with_capacity(lines.iter().map(|line| line.text.len() + 20).sum());
        for (line, number) in lines.iter().zip(1..) {
            let _ = write!(numbered, "[{number}] ");
            // A line break in speech must not let it pass for a line of the prompt.
            for part in [line.speaker.as_deref().unwrap_or("?"), ": ", &line.text] {
                let is_plain = part.bytes().fold(true, |plain, byte| plain & (b' '..0x80).contains(&byte));
                match !is_plain && part.contains(breaks_line) {
                    true => numbered.push_str(&part.replace(breaks_line, " ")),
                    false => numbered.push_str(part),
                }
            }
            numbered.push('\n');
        }
        numbered.pop();
        Self { lines, numbered, folded: OnceLock::new(), words: OnceLock::new(), rendered: Texts::default() }
    }

    /// Line `n` of the prompt is `lines()[n - 1]`.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// `[n] SPEAKER: text`, one line each.
    pub fn numbered(&self) -> &str {
        &self.numbered
    }

    /// The messages that this excerpt's prompts have had so far, for the lanes to share.
    pub fn rendered(&self) -> &Texts {
        &self.rendered
    }

    /// The words of each line.
    pub fn words(&self) -> &[Vec<Word>] {
        self.words.get_or_init(|| self.lines.iter().map(|line| Word::split(&line.text)).collect())
    }

    /// The speech, one passage a line, for finding names in.
    pub fn folded(&self) -> &Folded {
        self.folded.get_or_init(|| {
            let mut folded = Folded::new("");
            self.lines.iter().for_each(|line| folded.push_passage(&line.text));
            folded
        })
    }
}

//! What an extractor sees of a chunk: numbered lines, with no ids, times or file names.

use super::Speech;
use crate::{
    names::{Folded, breaks_line},
    prompt::Texts,
};
use std::{fmt::Write, ops::Range, sync::OnceLock};

#[derive(Debug)]
pub struct Excerpt {
    numbered: String,
    /// Where each line's speaker, if it has one, and its text lie in `numbered`.
    places: Vec<(Option<Range<usize>>, Range<usize>)>,
    lines: OnceLock<Vec<Line>>,
    folded: OnceLock<Folded>,
    speeches: [OnceLock<Vec<Speech>>; 2],
    rendered: Texts,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub speaker: Option<String>,
    pub text: String,
}

const USUAL_BYTES: usize = 16 << 10;

impl Excerpt {
    /// From each line's speaker and the fragments of its text.
    pub fn new<'a, F: IntoIterator<Item = &'a str>>(lines: impl IntoIterator<Item = (Option<&'a str>, F)>) -> Self {
        let mut numbered = String::with_capacity(USUAL_BYTES);
        let places = lines.into_iter().zip(1..).map(|((speaker, fragments), number)| {
            let _ = write!(numbered, "{}[{number}] ", if number == 1 { "" } else { "\n" });
            let label = push_on_one_line(&mut numbered, [speaker.unwrap_or("?")]);
            numbered.push_str(": ");
            (speaker.map(|_| label), push_on_one_line(&mut numbered, fragments))
        });
        let (places, rendered) = (places.collect(), Texts::default());
        Self {
            numbered,
            places,
            lines: OnceLock::new(),
            folded: OnceLock::new(),
            speeches: Default::default(),
            rendered,
        }
    }

    /// Covers all that a reader of the excerpt can tell, including which lines have no speaker.
    pub fn digest(&self) -> [u8; 32] {
        let places = self.places.iter().flat_map(|(speaker, text)| [usize::from(speaker.is_some()), text.start]);
        let places: Vec<_> = [self.places.len()].into_iter().chain(places).flat_map(usize::to_le_bytes).collect();
        blake3::Hasher::new().update(&places).update(self.numbered.as_bytes()).finalize().into()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Line `n` of the prompt is `lines()[n - 1]`.
    pub fn lines(&self) -> &[Line] {
        let part = |range: &Range<usize>| self.numbered[range.clone()].to_owned();
        let line = |(speaker, text): &(Option<_>, _)| Line { speaker: speaker.as_ref().map(part), text: part(text) };
        self.lines.get_or_init(|| self.places.iter().map(line).collect())
    }

    /// `[n] SPEAKER: text`, one line each.
    pub fn numbered(&self) -> &str {
        &self.numbered
    }

    /// As [`Self::numbered`], with each speaker under the name that `label` gives.
    pub fn numbered_with<'a>(&self, label: impl Fn(&str) -> &'a str) -> String {
        let (mut text, mut copied) = (String::with_capacity(self.numbered.len() * 9 / 8), 0);
        for speaker in self.places.iter().filter_map(|(speaker, _)| speaker.clone()) {
            text.extend([&self.numbered[copied..speaker.start], label(&self.numbered[speaker.clone()])]);
            copied = speaker.end;
        }
        text + &self.numbered[copied..]
    }

    /// The speaker of each line that has one.
    pub fn speakers(&self) -> impl Iterator<Item = &str> {
        self.places.iter().filter_map(|(speaker, _)| Some(&self.numbered[speaker.clone()?]))
    }

    /// The messages that this excerpt's prompts have had so far, for the lanes to share.
    pub fn rendered(&self) -> &Texts {
        &self.rendered
    }

    /// The lines joined into speeches, as [`Speech::all`] joins them.
    pub fn speeches(&self, told_apart: bool) -> &[Speech] {
        self.speeches[usize::from(told_apart)].get_or_init(|| Speech::all(self.lines(), told_apart))
    }

    /// The speech, one passage a line, for finding names in.
    pub fn folded(&self) -> &Folded {
        self.folded.get_or_init(|| Folded::passages(self.places.iter().map(|(_, text)| &self.numbered[text.clone()])))
    }
}

/// Adds `parts` with spaces between, and says where. A line break in speech must not let it pass for a line of the prompt.
fn push_on_one_line<'a>(text: &mut String, parts: impl IntoIterator<Item = &'a str>) -> Range<usize> {
    let start = text.len();
    for part in parts {
        text.extend((text.len() > start).then_some(' '));
        let is_plain = part.bytes().fold(true, |plain, byte| plain & (b' '..0x80).contains(&byte));
        match !is_plain && part.contains(breaks_line) {
            true => text.push_str(&part.replace(breaks_line, " ")),
            false => text.push_str(part),
        }
    }
    start..text.len()
}

//! What one speaker says at a stretch, however many cues speech-to-text has cut it into.

use super::{Line, Word};
use std::ops::Range;

#[derive(Debug)]
pub struct Speech {
    /// Its cues, with a line break between them.
    pub text: String,
    pub words: Vec<Word>,
    /// The byte at which each cue starts, and its place among the excerpt's lines.
    cues: Vec<(usize, usize)>,
}

/// A sentence that is left hanging is taken up again after at most this much of other people's talk.
const LONGEST_INTERRUPTION: usize = 50;
/// After this many bytes, a monologue goes on as another speech.
const LONGEST_SPEECH: usize = 2000;

impl Speech {
    /// The speeches in the order in which they begin. Unless speakers are `told_apart`, only an
    /// unfinished sentence joins two lines.
    pub fn all(lines: &[Line], told_apart: bool) -> Vec<Self> {
        let (mut speeches, mut taken) = (Vec::new(), vec![false; lines.len()]);
        for first in 0..lines.len() {
            let (mut text, mut cues) = (String::new(), Vec::new());
            let mut next = Some(first).filter(|&first| !taken[first]);
            while let Some(at) = next {
                text.extend((!cues.is_empty()).then_some('\n'));
                cues.push((text.len(), at));
                text.push_str(&lines[at].text);
                taken[at] = true;
                next = continuation(lines, at, told_apart).filter(|&next| !taken[next] && text.len() < LONGEST_SPEECH);
            }
            if !cues.is_empty() {
                speeches.push(Self { words: Word::split(&text), text, cues });
            }
        }
        speeches
    }

    /// The excerpt's lines from its first cue to its last, counted from 0.
    pub fn lines(&self) -> Range<usize> {
        self.cues[0].1..self.cues[self.cues.len() - 1].1 + 1
    }

    /// The excerpt's line that holds word `at`, or the first if there is no such word.
    pub fn line_of(&self, at: usize) -> usize {
        let byte = self.words.get(at).map_or(0, |word| word.bytes().start);
        self.cues[self.cues.partition_point(|(start, _)| *start <= byte) - 1].1
    }
}

/// The line in which the speaker of line `at` goes on.
fn continuation(lines: &[Line], at: usize, told_apart: bool) -> Option<usize> {
    let (Line { speaker, text }, mut interruption) = (&lines[at], 0);
    let breaks_off = || ["…", "...", "--", "—", ","].iter().any(|mark| text.ends_with(mark));
    if lines.get(at + 1)?.speaker == *speaker && told_apart && speaker.is_some() {
        return Some(at + 1);
    } else if !breaks_off() {
        return None;
    }
    let near = lines.iter().enumerate().skip(at + 1).take_while(|(_, line)| {
        let before = interruption;
        interruption += line.text.len() + 10;
        before <= LONGEST_INTERRUPTION
    });
    let (next, line) = { near }.find(|(_, line)| line.speaker == *speaker)?;
    let is_unfinished = || Word::split(text).last().is_some_and(Word::dangles);
    (line.text.starts_with(char::is_lowercase) || is_unfinished()).then_some(next)
}

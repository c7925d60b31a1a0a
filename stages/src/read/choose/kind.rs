//! Tells speech from what people write about it, by a file's opening. Every run asks this of every file, so it
//! only counts lines and words.

use super::style::Style;
use crate::read::field::Field;
use crate::read::label::{self, Label, Shape};
use crate::read::limits::MAX_TITLE_LINES;
use crate::read::{Source, is_listed, is_rule, json, listed, names, table, unmarked};
use std::collections::HashMap;

/// So much of a file's opening tells its kind.
pub const OPENING_BYTES: u64 = 24 << 10;

/// Only the end of the opening is judged, which lies past any preamble.
const JUDGED_BYTES: usize = 6 << 10;

/// So many words with no sign of being prose are taken for speech.
pub(super) const LONG_WORDS: usize = 700;

/// What a file seems to hold. The later, the surer it is a transcript.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Kind {
    /// Notes, a summary or the like.
    Prose,
    /// Data, a document or a program's log. It may be a transcript that cannot be read.
    Foreign,
    /// Text that gives no sign either way.
    Plain,
    /// Text with no speakers that reads as people talk.
    Speech,
    /// Labelled lines whose labels do not come back: a list of people or places, or a very short talk.
    Entries,
    /// Turns with speakers, or a long stretch of talk.
    Dialogue,
    Timed,
}

impl Kind {
    /// `source` holds the first [`OPENING_BYTES`] of the file.
    pub fn of(source: Source<'_>) -> Self {
        let extension = names::extension(source.name);
        if listed("vtt srt sbv", &extension) {
            return Self::Timed;
        }
        let (text, ..) = encoding_rs::UTF_8.decode(source.bytes);
        if text.trim().is_empty() || text.contains('\0') || names::is_document(source.name) {
            return Self::Foreign;
        }
        if json::recognizes(&text) {
            return of_json(&text);
        }
        let top: Vec<_> = text.split(['\n', '\r']).take(2 * MAX_TITLE_LINES).filter(|line| !line.is_empty()).collect();
        if listed("csv tsv", &extension) || top.first().is_some_and(|line| line.contains('\t')) {
            match table::Header::find(&top) {
                Some(_) => return Self::Timed,
                None if extension == "csv" => return Self::Foreign,
                None => {}
            }
        }
        let is_markdown = names::is_markdown(source.name);
        let last = |bytes| &text[text.floor_char_boundary(text.len().saturating_sub(bytes))..];
        // A dozen lines from the midst of a long transcript mostly show what it is.
        let glance = (source.bytes.len() as u64 >= OPENING_BYTES).then(|| Lines::of(last(JUDGED_BYTES / 4)));
        let evident = glance.filter(|lines| lines.all >= 12).and_then(|lines| lines.evident_kind(is_markdown));
        let kind = evident.unwrap_or_else(|| of_text(source.name, last(JUDGED_BYTES)));
        // Notes on a scene quote its talk under headings of their own.
        let is_about = |line: &str| line.starts_with('#') && names::says_notes(line);
        let quotes =
            || text.lines().any(is_about) && !names::says_transcript(source.name) && !names::says_transcript(&text);
        match kind {
            Self::Dialogue | Self::Entries if is_markdown && quotes() => Self::Plain,
            Self::Speech if is_markdown && quotes() => Self::Prose,
            kind => kind,
        }
    }
}

fn of_json(text: &str) -> Kind {
    let keys = text.match_indices("\":").filter_map(|(at, _)| Some(text[..at].rsplit_once('"')?.1));
    let (mut has_text, mut has_time, mut has_speaker) = (false, false, false);
    for (at, key) in keys.enumerate() {
        match Field::named(key).map(|(field, _)| field) {
            // Services put the whole text first, and it can fill the opening.
            Some(Field::Text) if at < 12 && listed("text transcript transcription", key) && !has_speaker => {
                return Kind::Timed;
            }
            Some(Field::Text) => has_text = true,
            Some(Field::Start | Field::StartMilliseconds | Field::Date) => has_time = true,
            Some(Field::Speaker) => has_speaker = true,
            _ => has_time |= listed("offsets segments utterances", key),
        }
        if has_text && has_time || key == "speaker_labels" {
            return Kind::Timed;
        }
    }
    if has_text && has_speaker { Kind::Dialogue } else { Kind::Foreign }
}

fn of_text(name: &str, text: &str) -> Kind {
    let (lines, is_markdown) = (Lines::of(text), names::is_markdown(name));
    let Lines { all, timed, labelled, turns, headings, bullets, .. } = lines;
    if let Some(kind) = lines.evident_kind(is_markdown) {
        return kind;
    }
    let (outline, is_bare) = (headings + bullets, lines.is_bare(is_markdown));
    let style = Style::of(text);
    let is_narration = style.is_narration();
    let is_timeline = is_narration && (outline * 2 >= all || timed == 1 && all > 1);
    // A GM's notes address the players too, so in Markdown it takes more than a question to show talk.
    let is_spoken = match is_markdown {
        true => style.is_talk() && (style.fillers > 2 || labelled > 1 || outline < 2),
        false => style.is_talk() || style.is_first_hand(),
    };
    let are_entries =
        labelled * 2 >= all && turns * 3 < labelled && (style.personal + style.fillers) * 10 < style.words;
    let is_outline = outline * 6 > all && outline > 1;
    // Speech recognizers write one short line after another, and people write paragraphs.
    let is_unbroken = is_bare && all >= 20 && lines.short * 8 >= all && text.trim().lines().count() == all;
    let is_written = is_narration || is_markdown || style.is_composed();
    // A list of names is long too, but has only a word or two to a line.
    let is_long = style.words >= LONG_WORDS.max(3 * all);

    if timed * 4 >= all && !is_timeline {
        Kind::Timed
    } else if lines.are_turns(is_narration) {
        if are_entries { Kind::Entries } else { Kind::Dialogue }
    } else if style.is_surely_talk() && !is_outline {
        Kind::Dialogue
    } else if is_outline && turns * 3 < all && !(is_spoken && bullets == 0) {
        Kind::Prose
    } else if is_spoken {
        // What a GM wrote down to read aloud sounds spoken too, but nobody answers.
        if style.is_composed() && !is_unbroken && text.len() < JUDGED_BYTES { Kind::Plain } else { Kind::Speech }
    } else if is_long && !is_written {
        Kind::Speech
    } else if !is_written || names::says_transcript(name) || is_unbroken && !is_outline {
        Kind::Plain
    } else {
        Kind::Prose
    }
}

/// How many lines there are of each sort, blank ones aside.
#[derive(Clone, Copy)]
struct Lines {
    all: usize,
    timed: usize,
    cues: usize,
    labelled: usize,
    /// Those that name a speaker who comes back, and how many such speakers there are.
    turns: usize,
    regulars: usize,
    headings: usize,
    bullets: usize,
    logged: usize,
    short: usize,
}

impl Lines {
    fn of(text: &str) -> Self {
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
        let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !is_rule(line)).collect();
        let lines = || lines.iter().copied();
        let count = |holds: fn(&str) -> bool| lines().filter(|line| holds(line)).count();
        let (mut speakers, mut labelled) = (HashMap::<_, usize>::new(), 0);
        for (line, name) in lines().filter_map(|line| Some((line, speaker(line)?))) {
            *speakers.entry(name).or_default() += 1;
            labelled += usize::from(line.contains([':', '<', '[']));
        }
        speakers.retain(|_, count| *count > 1);
        Self {
            all: lines().count(),
            timed: count(is_timed),
            cues: count(|line| line.contains("-->") && is_timed(line)),
            labelled,
            turns: speakers.values().sum(),
            regulars: speakers.len(),
            headings: count(|line| line.starts_with('#')),
            bullets: count(is_listed),
            logged: count(is_logged),
            short: count(|line| line.len() < 40),
        }
    }

    /// Whether the text is laid out as a program writes it, and not as a document.
    fn is_bare(self, is_markdown: bool) -> bool {
        !is_markdown && (self.headings + self.bullets) * 2 < self.all
    }

    /// These settle most files without a look at their words.
    fn evident_kind(self, is_markdown: bool) -> Option<Kind> {
        let (Self { all, timed, labelled, turns, .. }, is_bare) = (self, self.is_bare(is_markdown));
        if self.logged * 2 > all {
            Some(Kind::Foreign)
        } else if self.cues * 12 >= all.max(1) || is_bare && timed > 1 && timed * 4 >= all {
            Some(Kind::Timed)
        } else {
            (is_bare && labelled * 2 >= all && turns * 2 >= labelled).then_some(Kind::Dialogue)
        }
    }

    /// Narration needs more signs of turns, since notes have labels and headings too.
    fn are_turns(self, is_narration: bool) -> bool {
        let Self { all, labelled, turns, regulars, headings, bullets, .. } = self;
        let are_all_labelled = labelled > 0 && labelled + headings >= all;
        if is_narration {
            return bullets == 0 && (are_all_labelled && all < 6 || regulars > 1 && turns * 2 >= all - headings);
        }
        let are_wrapped = bullets == 0 && regulars > 1 && labelled * 12 >= all;
        let are_under_headings = bullets == 0 && regulars > 0 && headings * 2 >= all;
        are_all_labelled || regulars > 1 && turns * 3 >= all || are_wrapped || are_under_headings
    }
}

/// The name in `Noor: text`, in `<noor> text`, or on a line or heading of its own.
fn speaker(line: &str) -> Option<&str> {
    let labelled = || Label::split(line).filter(|label| label.shape > Shape::Phrase).map(|label| label.name);
    let alone = || Some(line.trim_matches(['#', '*', ' '])).filter(|name| name.len() < 40 && unmarked::is_name(name));
    let name = unmarked::bracketed(line).map(|(name, _)| name).or_else(labelled).or_else(alone);
    name.filter(|name| !label::is_note(name))
}

/// Whether something like `1:02`, `62.5s` or `1m2s` stands near the start.
fn is_timed(line: &str) -> bool {
    let head = &line.as_bytes()[..line.len().min(60)];
    let is_time = |[a, mark, b, c]: &[u8; 4]| {
        a.is_ascii_digit()
            && b.is_ascii_digit()
            && (*mark == b':' && c.is_ascii_digit() || *mark == b'm' || *mark == b'.' && head[0] == b'[')
    };
    head.array_windows().any(is_time) && !Label::split(line).is_some_and(|label| label::is_note(label.name))
}

fn is_logged(line: &str) -> bool {
    let head = &line[..line.floor_char_boundary(60)];
    ["INFO", "DEBUG", "WARN", "ERROR"].iter().any(|level| head.contains(level))
}

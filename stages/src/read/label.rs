//! Tells a speaker's label from speech that happens to hold a colon.
//!
//! One line cannot settle that. `Label::split` finds what could be a label, and a `Cast`, made from all
//! the candidates of a file, decides which of them are.

use super::limits::MAX_TITLE_LINES;
use super::{listed, words};
use foldhash::HashMap;

const MAX_NAME_BYTES: usize = 120;
const MAX_NAME_WORDS: usize = 8;

/// Lower-case words that names hold.
const PARTICLES: &str = "the of and de del della der den di da dos du la le van von al el bin ibn y as aka";

/// Words that sentences hold and names seldom do.
const SPEECH: &str = "i i'm i'll you your you're he his she her it it's its we we're they me my our this that that's \
                      these here here's there there's is are was were has have had do does say says said asks reads \
                      writes so but if then what at by to for with in on until about around not okay like let's one \
                      two first second note remember warning listen look well yes no yeah wait roll initiative";

/// Words that head a note about the game or the recording, as in `Loot:`, `Round 2:` and `Total segments:`.
const NOTES: &str = "loot treasure reward rewards xp exp experience note notes summary recap overview location locations \
                     setting scene round step chapter part title date time duration length language model source file \
                     filename audio recorded generated created exported transcribed processed total segment segments words \
                     word number of by on at with speakers participants attendees topic subject tags status result \
                     outcome damage initiative inventory items item quest quests objective goal hp ac dc todo edit \
                     update ps warning reminder example url confidence version session episode campaign transcript \
                     transcription statistics stats metadata details talk action next steps key points highlights \
                     npcs clue clues gained found detected";

/// The start of a line that may name its speaker.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub name: &'a str,
    /// What follows the label.
    pub speech: &'a str,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Shape {
    /// Reads like part of a sentence: `Here is the plan`.
    Phrase,
    /// Could be either: `kit`, `Guest phone`.
    Loose,
    /// Capitalized as names are.
    Name,
    /// Set off by brackets, bold type or a voice tag.
    Marked,
}

impl<'a> Label<'a> {
    /// Finds `Name:`, `[Name]:`, `**Name:**` or `**Name**:`, after any bullet or change-of-speaker arrows.
    pub fn split(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let line = ["- ", "* ", ">>", "> "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
        let head = &line[..line.floor_char_boundary(MAX_NAME_BYTES)];
        if let Some((name, _)) = head.strip_prefix('[').and_then(|head| head.split_once(']'))
            && let Some(speech) =
                line[name.len() + 2..].strip_prefix(':').or(is_generated(name).then(|| &line[name.len() + 2..]))
        {
            return Self::marked(name, speech);
        }
        let (colon, mark) = separator(head)?;
        let (name, speech) = (line[..colon].trim(), &line[colon + mark.len()..]);
        // The remark in `**Name** (aside):` stays with the speech.
        if let Some((name, _)) = name.strip_prefix("**").and_then(|name| name.split_once("** (")) {
            return Self::marked(name, line.trim_start()[name.len() + 4..].trim_start());
        }
        for bold in ["**", "__", "*"] {
            let inner = name.strip_prefix(bold);
            if let Some(name) = inner.unwrap_or(name).strip_suffix(bold).filter(|_| inner.is_some() || bold == "**") {
                return Self::marked(name, speech);
            }
            // The opening mark may stand before a time, which is gone by now.
            if let Some(speech) = speech.strip_prefix(bold).filter(|rest| inner.is_some() || rest.starts_with(' ')) {
                return Self::marked(inner.unwrap_or(name), speech);
            }
        }
        Self::plain(name, speech)
    }

    pub fn marked(name: &'a str, speech: &'a str) -> Option<Self> {
        let name = name.trim();
        (!name.is_empty()).then(|| Self { name, speech: speech.trim(), shape: Shape::Marked })
    }

    pub fn plain(name: &'a str, speech: &'a str) -> Option<Self> {
        let name = name.trim();
        Some(Self { name, speech: speech.trim(), shape: shape(name)? })
    }
}

/// Whether a label or a heading says what follows, and not who says it.
pub fn is_note(name: &str) -> bool {
    let mut words = words(name).peekable();
    words.peek().is_some() && words.all(|word| listed(NOTES, &word))
}

/// Whether a diarizer made the label up: `SPEAKER_00`, `Speaker 1`, `speaker_b`.
pub fn is_generated(name: &str) -> bool {
    let suffix = name.get(..7).filter(|word| word.eq_ignore_ascii_case("speaker")).map(|_| &name[7..]);
    let tag = suffix.unwrap_or(name).trim_start_matches([' ', '_']);
    // Scripts put the word before a label that has it already.
    suffix.is_some() && (tag.len() == 1 && tag != "s" && tag != "S" || tag.parse::<u16>().is_ok() || is_generated(tag))
}

/// Whether a label tells speakers apart only within one recording: a generated one, or `0`, `B` or `S01`.
pub fn is_anonymous(name: &str) -> bool {
    let number = ["spk_", "spk", "S"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    is_generated(name) || number.parse::<u8>().is_ok() || matches!(name.as_bytes(), [b'A'..=b'Z'])
}

/// The labels of one file.
pub struct Cast<'a> {
    /// How often each accepted name comes.
    counts: HashMap<&'a str, usize>,
    /// Most labels are in brackets, bold type or voice tags.
    pub marked: bool,
    /// A diarizer made up some of the labels.
    pub diarized: bool,
    /// Most labels are in capitals, as captioners write them.
    pub capitals: bool,
}

impl<'a> Cast<'a> {
    /// Takes the candidate, or the lack of one, of each line that could open a unit.
    pub fn of(candidates: impl Iterator<Item = Option<Label<'a>>>) -> Self {
        let mut seen: HashMap<&str, (usize, Shape)> = HashMap::default();
        let (mut lines, mut unlabelled_opening) = (0, None);
        for candidate in candidates {
            lines += 1;
            let Some(label) = candidate else { continue };
            let shape = label.shape;
            unlabelled_opening = unlabelled_opening.or((shape > Shape::Phrase).then_some(lines - 1));
            let entry = seen.entry(label.name).or_insert((0, shape));
            *entry = (entry.0 + 1, if shape > entry.1 { shape } else { entry.1 });
        }
        let total = |wanted: &dyn Fn(&str, Shape) -> bool| -> usize {
            seen.iter().filter(|(name, (_, shape))| wanted(name, *shape)).map(|(_, (count, _))| count).sum()
        };
        let plausible = total(&|_, shape| shape > Shape::Phrase);
        let marked = total(&|_, shape| shape == Shape::Marked) * 2 > plausible;
        let diarized = seen.keys().any(|name| is_generated(name));
        // `GM` alone makes no style.
        let capitals = total(&|name, shape| shape > Shape::Phrase && is_capitals(name)) * 5 > plausible * 4
            && seen.keys().filter(|name| is_capitals(name)).count() > 1;
        let candidates = total(&|_, _| true);
        let dense = candidates * 5 >= lines * 4;
        let is_regular = |count: usize| count >= 3 && count * 100 >= lines;
        let accepted = seen.iter().filter(|&(name, &(count, shape))| match shape {
            _ if is_note(name) => count >= 3 && count * 5 >= lines,
            Shape::Marked => true,
            _ if is_generated(name) => true,
            Shape::Phrase => plausible > 0 && (dense && is_regular(count) || candidates == lines && count > 1),
            // A label out of the file's own style has to earn its place.
            _ if marked || capitals && !dense && !is_capitals(name) => is_regular(count),
            Shape::Name => true,
            Shape::Loose => plausible * 2 > lines || count >= 2 && count * 100 >= lines,
        });
        let mut counts: HashMap<_, _> = accepted.map(|(name, (count, _))| (*name, *count)).collect();

        let labelled: usize = counts.values().sum();
        let recurring = counts.values().filter(|count| **count > 1).count();
        // A title may stand above the first label.
        let title = unlabelled_opening.filter(|length| *length <= MAX_TITLE_LINES);
        let is_usual =
            labelled * 2 >= lines || labelled >= 2 && title.is_some_and(|title| labelled * 2 >= lines - title);
        let has_turns =
            recurring >= 2 || title.is_some_and(|title| title == 0 || capitals || recurring + counts.len() > 2);
        if !(marked || diarized || is_usual || has_turns && labelled >= 2 && labelled * 50 >= lines) {
            counts.clear();
        }
        Self { counts, marked, diarized, capitals }
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn has(&self, label: &Label<'_>) -> bool {
        self.counts.contains_key(label.name)
    }

    pub fn recurs(&self, label: &Label<'_>) -> bool {
        self.counts.get(label.name).is_some_and(|count| *count > 1)
    }
}

/// Whether capitals prevail, as in `McKAY` or `KIT and ASH`.
pub fn is_capitals(name: &str) -> bool {
    let name = name.split('(').next().unwrap_or(name);
    name.matches(char::is_uppercase).count() > name.matches(char::is_lowercase).count()
}

/// The first colon outside parentheses that belongs to no time or web address.
fn separator(head: &str) -> Option<(usize, &str)> {
    head.match_indices([':', '：']).find(|&(at, mark)| {
        let (before, after) = (&head[..at], &head[at + mark.len()..]);
        let in_number =
            before.ends_with(|c: char| c.is_ascii_digit()) && after.starts_with(|c: char| c.is_ascii_digit());
        !in_number && !after.starts_with("//") && before.rfind('(') <= before.rfind(')')
    })
}

fn shape(name: &str) -> Option<Shape> {
    // A remark in parentheses, such as pronouns, says nothing about the rest.
    let bare = name.split(['(', '[']).next().filter(|bare| !bare.is_empty()).unwrap_or(name);
    let words: Vec<_> = bare.split_whitespace().collect();
    if words.is_empty() || words.len() > MAX_NAME_WORDS || name.len() > MAX_NAME_BYTES {
        return None;
    }

    let is_lower = |word: &str| {
        word.contains(char::is_lowercase) && !word.contains(|c: char| c.is_uppercase() || c.is_numeric() || c == '_')
    };
    let (last, inner) = (words[words.len() - 1], &words[..words.len() - 1]);
    let breaks_off = inner.iter().any(|word| word.ends_with(['!', '?']) || word.ends_with('.') && word.len() > 5);
    if breaks_off || bare.starts_with(['"', '“', '(', '[']) || bare.contains(['，', '。']) {
        return Some(Shape::Phrase);
    }
    let is_speech = |word: &&str| listed(SPEECH, &word.trim_end_matches(',').to_lowercase().replace('’', "'"));
    let is_proper =
        !is_lower(words[0]) && !is_lower(last) && inner.iter().all(|word| !is_lower(word) || listed(PARTICLES, word));
    // An initial, such as `I`, is a name; `Okay` is not.
    if is_proper && !(inner.is_empty() && last.contains(char::is_lowercase) && is_speech(&last)) {
        return Some(if bare.contains(char::is_alphabetic) { Shape::Name } else { Shape::Loose });
    }
    let is_long = bare.split(',').any(|name| name.split_whitespace().count() > 3);
    Some(if is_long || words.iter().any(is_speech) { Shape::Phrase } else { Shape::Loose })
}

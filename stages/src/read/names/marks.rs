//! What people and programs add to a name to tell a copy, an edition or a part.

use crate::read::{listed, words};
use regex::Regex;
use std::sync::LazyLock;

/// These say that somebody has gone over the text.
const CORRECTED: &str = "cleaned clean corrected edited proofread revised reviewed";
const UNCORRECTED: &str = "raw uncorrected unedited";

/// These may mark a later or an earlier edition, and may as well be part of a title.
const LATER: &str = "final fixed updated";
const EARLIER: &str = "old orig original backup bak draft archive archived";
const NEUTRAL: &str = "speakers diarized labelled labeled named merged full transcript transcription captions \
                       subtitles cc whisper whisperx auto timestamps en";

const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

static COPY: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        "^copy of ",
        r" ?\([0-9]{1,2}\)$",
        "[-_ ]+(?:copy|kopie|copie|copia)(?: [0-9]+)?$",
        r" ?[(\[][^()]*(?:conflict|copy)[^()]*[)\]]$",
        "[._-](?:sync-)?conflict[-_][0-9].*$",
        "-(?:desktop|laptop)-[a-z0-9]{5,}(?:-[0-9]+)?$",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

static PART: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?:^|[^a-z])(?<all>(?:part|pt|teil|parte|partie|half|chunk|segment)[-_. ]*(?<place>[0-9]{1,3}|[a-d]|i{1,3}|one|two|three|four)(?:[-_ ]?of[-_ ]?[0-9]+)?)(?:[^a-z0-9]|$)",
        r"[0-9][-_. ]?(?<all2>p(?<place2>[0-9]))$",
        r"(?:^|[^a-z0-9])(?<all3>(?<place3>[0-9])[-_ ]?of[-_ ]?[0-9])(?:[^0-9]|$)",
        r"(?:^|[^a-z])(?<all4>(?<place4>first|second|before|after|pre|post)[-_ ]?(?:half|break))(?:[^a-z]|$)",
        r"(?:[0-9]|game|session|transcript|recording)[-_. (]+(?<all5>(?<place5>continued|cont|contd))\)?$",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

/// A name without its extension, taken apart.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// The name that all copies and editions share: `s01` for `s01.cleaned (2)`.
    pub base: String,
    /// A file manager or a sync service made the name.
    pub is_copy: bool,
    /// Beyond doubt it is an edition of whatever has the same base.
    pub is_edition: bool,
    /// Above 0 for a corrected edition, below for one that was replaced.
    pub standing: i32,
    /// The 2 of `v2`.
    pub version: u16,
}

impl Marks {
    pub fn of(name: &str) -> Self {
        let (mut marks, mut name) = (Self::default(), name);
        loop {
            let last =
                name.trim_end_matches([')', ']']).rsplit_once(|c| SEPARATORS.contains(&c) || c == '(' || c == '[');
            let first = name.split_once(SEPARATORS).filter(|(word, _)| is_sure(&word.to_lowercase()));
            let copy = COPY.find(&name.to_ascii_lowercase()).map(|copy| copy.range());
            let rest = if let Some(copy) = copy {
                marks.is_copy = true;
                if copy.start == 0 { &name[copy.end..] } else { &name[..copy.start] }
            } else if let Some((rest, _)) = last.filter(|(_, word)| marks.add(word)) {
                rest
            } else if let Some((_, rest)) = first.filter(|(word, _)| marks.add(word)) {
                rest
            } else {
                ""
            };
            match rest.trim_matches(SEPARATORS) {
                "" => return Self { base: name.to_owned(), ..marks },
                rest => name = rest,
            }
        }
    }

    /// Adds what a folder above the file says of it, as `cleaned/` and `old/` do.
    pub fn within(mut self, folder: &str) -> Self {
        if super::is_collection(folder) {
            words(folder).for_each(|word| _ = self.add(&word));
        }
        self
    }

    /// Returns whether the word is a mark.
    fn add(&mut self, word: &str) -> bool {
        let word = word.to_lowercase();
        let version = word.strip_prefix('v').and_then(|number| number.parse().ok());
        let is = |list| i32::from(listed(list, &word));
        self.version = self.version.max(version.unwrap_or_default());
        self.standing += 2 * (is(CORRECTED) + is(LATER)) - is(UNCORRECTED) - is(EARLIER);
        self.is_edition |= is_sure(&word);
        version.is_some() || is_edition(&word)
    }
}

pub fn is_edition(word: &str) -> bool {
    [CORRECTED, UNCORRECTED, LATER, EARLIER, NEUTRAL].iter().any(|list| listed(list, word))
}

fn is_sure(word: &str) -> bool {
    listed(CORRECTED, word) || listed(UNCORRECTED, word)
}

/// A name that says which part of a recording it is: `s04 part 2`, `2of3`, `second half`, `s04 continued`.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// What stands before the mark or, if nothing does, after it.
    pub series: &'a str,
    pub place: u16,
}

impl<'a> Part<'a> {
    pub fn of(name: &'a str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        let found = PART.captures(&lower)?;
        let mut groups = found.iter().skip(1).flatten();
        let (mark, place) = (groups.next()?, groups.next()?.as_str());
        let in_words =
            ["a i one first before pre", "b ii two second after post continued cont contd", "c iii three", "d four"];
        let place = place
            .parse()
            .ok()
            .or_else(|| in_words.iter().zip(1..).find(|(words, _)| listed(words, place)).map(|(_, at)| at))?;
        let bare = |text: &'a str| text.trim_matches(|c| SEPARATORS.contains(&c) || ",()[]".contains(c));
        let series = Some(bare(&name[..mark.start()])).filter(|before| !before.is_empty());
        Some(Self { series: series.unwrap_or_else(|| bare(&name[mark.end()..])), place })
    }
}

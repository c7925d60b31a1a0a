//! Turns of phrase, written as people would list them.

use super::{
    numbers::{LONGEST_NUMBER, number},
    sieve::Sieve,
};
use crate::chunk::{Word, WordId};
use foldhash::HashMap;
use std::{ops::Range, sync::OnceLock};

/// A list of phrases, with commas between them. No phrase reaches across the end of a sentence.
///
/// | In a phrase | Stands for |
/// |---|---|
/// | `roll/make` | either word |
/// | `the?` | that word or none |
/// | `hit+` | that word, with or without a final "s" |
/// | `#` | a number |
/// | `..` | up to three words |
/// | `^` and `$` | a pause, or an end of the line, before and after |
pub struct Cue {
    source: &'static str,
    nouns: bool,
    compiled: OnceLock<Compiled>,
}

impl Cue {
    pub const fn new(source: &'static str) -> Self {
        Self { source, nouns: false, compiled: OnceLock::new() }
    }

    /// Single words, with spaces between them, each with or without a final "s".
    pub const fn nouns(source: &'static str) -> Self {
        Self { source, nouns: true, compiled: OnceLock::new() }
    }

    /// Whether `word` alone is one of the phrases.
    pub fn has(&self, word: &Word) -> bool {
        self.starts(std::slice::from_ref(word))
    }

    /// Whether a phrase starts with `word`.
    pub fn has_spelling(&self, word: &str) -> bool {
        self.compiled().by_first.contains_key(&WordId::of(word))
    }

    pub fn is_in(&self, words: &[Word]) -> bool {
        self.find(words).is_some()
    }

    pub fn count(&self, words: &[Word]) -> usize {
        self.find_all(words).count()
    }

    pub fn starts(&self, words: &[Word]) -> bool {
        self.length(words).is_some()
    }

    pub fn ends(&self, words: &[Word]) -> bool {
        self.length_at_end(words).is_some()
    }

    /// The length of the longest phrase with which `words` start.
    pub fn length(&self, words: &[Word]) -> Option<usize> {
        let compiled = Some(self.compiled()).filter(|compiled| compiled.may_start(words))?;
        compiled.starting(&words[0]).filter_map(|phrase| fit(phrase, words, 0, false)).max()
    }

    /// The length of the longest phrase with which `words` end.
    pub fn length_at_end(&self, words: &[Word]) -> Option<usize> {
        let compiled = self.compiled();
        (1..=words.len().min(compiled.longest)).rev().find(|length| {
            let tail = &words[words.len() - length..];
            compiled.may_start(tail) && compiled.starting(&tail[0]).any(|phrase| fit(phrase, tail, 0, true).is_some())
        })
    }

    pub fn find(&self, words: &[Word]) -> Option<Range<usize>> {
        self.find_all(words).next()
    }

    /// Where the phrases stand, from the left and without overlap.
    pub fn find_all<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = Range<usize>> + 'a {
        let (compiled, mut from) = (self.compiled(), 0);
        std::iter::from_fn(move || {
            let mut starts = (from..words.len()).filter(|&at| compiled.may_start(&words[at..]));
            let found = starts.find_map(|at| Some(at..at + self.length(&words[at..])?))?;
            from = found.end;
            Some(found)
        })
    }

    #[inline]
    fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| match self.nouns {
            true => Compiled::new(
                &self.source.split_whitespace().map(|noun| format!("{noun}+")).collect::<Vec<_>>().join(","),
            ),
            false => Compiled::new(self.source),
        })
    }
}

const LONGEST_GAP: usize = 3;

struct Compiled {
    phrases: Vec<Vec<Step>>,
    /// For each word that can start a phrase, the places of those phrases.
    by_first: HashMap<WordId, Vec<usize>>,
    /// The first two words of each phrase as a [`pair`], or its first alone where any word may follow that.
    openings: Sieve,
    /// The most words that a phrase can take.
    longest: usize,
}

enum Step {
    Word { any_of: Vec<WordId>, optional: bool },
    Number,
    Gap,
    Pause,
}

impl Compiled {
    fn new(source: &str) -> Self {
        let phrases: Vec<Vec<_>> =
            source.split(',').map(|phrase| phrase.split_whitespace().map(Step::new).collect()).collect();
        let (mut by_first, mut openings) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (at, phrase) in phrases.iter().enumerate() {
            let mut steps = phrase.iter().filter(|step| !matches!(step, Step::Pause)).map(Step::required);
            let firsts = steps.next().flatten().unwrap_or_else(|| panic!("a phrase of {source:?} starts with no word"));
            let seconds = steps.next().flatten();
            for &first in firsts {
                by_first.entry(first).or_default().push(at);
                match seconds {
                    Some(seconds) => openings.extend(seconds.iter().map(|&second| pair(first, second))),
                    None => openings.push(first),
                }
            }
        }
        let longest = phrases.iter().map(|phrase| phrase.iter().map(Step::most_words).sum()).max().unwrap_or_default();
        Self { phrases, by_first, openings: openings.into_iter().collect(), longest }
    }

    /// Every word of a campaign passes here for dozens of cues, and nearly all stop here.
    #[inline]
    fn may_start(&self, words: &[Word]) -> bool {
        match words {
            [] => false,
            [only] => self.openings.may_hold(only.id),
            [first, second, ..] => self.openings.may_hold(first.id) | self.openings.may_hold(pair(first.id, second.id)),
        }
    }

    /// The phrases that start with `word`.
    fn starting(&self, word: &Word) -> impl Iterator<Item = &[Step]> {
        self.by_first.get(&word.id).map_or(&[][..], Vec::as_slice).iter().map(|&at| &self.phrases[at][..])
    }
}

#[inline]
fn pair(first: WordId, second: WordId) -> WordId {
    WordId(first.0.rotate_left(1) ^ second.0)
}

impl Step {
    fn new(source: &str) -> Self {
        match source {
            "#" => Self::Number,
            ".." => Self::Gap,
            "^" | "$" => Self::Pause,
            _ => {
                let words = source.trim_end_matches('?').split('/');
                let forms = words.flat_map(|word| [WordId::of(word), WordId::of(&word.replace('+', "s"))]);
                let mut any_of: Vec<_> = forms.collect();
                any_of.dedup();
                Self::Word { any_of, optional: source.ends_with('?') }
            }
        }
    }

    fn most_words(&self) -> usize {
        match self {
            Self::Word { .. } => 1,
            Self::Number => LONGEST_NUMBER,
            Self::Gap => LONGEST_GAP,
            Self::Pause => 0,
        }
    }

    /// The words of which one must stand here.
    fn required(&self) -> Option<&[WordId]> {
        match self {
            Self::Word { any_of, optional: false } => Some(any_of),
            _ => None,
        }
    }
}

/// Where `steps` end if they fit `words` from `at`; if `whole`, they must end with the words.
fn fit(steps: &[Step], words: &[Word], at: usize, whole: bool) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else { return (!whole || at == words.len()).then_some(at) };
    let word = |at: usize| words.get(at).filter(|word| at == 0 || !word.opens);
    let then = |at| fit(rest, words, at, whole);
    match step {
        Step::Word { any_of, optional } => {
            let taken = word(at).filter(|word| any_of.contains(&word.id)).and_then(|_| then(at + 1));
            taken.or_else(|| optional.then(|| then(at))?)
        }
        Step::Number => word(at).and_then(|_| number(&words[at..])).and_then(|(_, length)| then(at + length)),
        Step::Gap => (at..=at + LONGEST_GAP).take_while(|&to| to == at || word(to - 1).is_some()).find_map(then),
        Step::Pause => words.get(at).is_none_or(|word| word.after_pause).then(|| then(at))?,
    }
}

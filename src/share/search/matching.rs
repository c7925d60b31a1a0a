//! Finds and ranks the texts that fit a query. `web/matching.js` follows this file step by step.

use foldhash::HashMap;
use serde::Deserialize;
use stages::names::Folded;
use std::cmp::Reverse;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// The closest matches first, and among equals the newest
    #[default]
    Best,
    Newest,
    Oldest,
}

#[derive(Default)]
pub struct Index {
    /// The number of each word.
    vocabulary: HashMap<String, u32>,
    /// The words of all texts, end to end.
    words: Vec<u32>,
    texts: Vec<Text>,
    /// The words of each speaker's label, and each label's place among them.
    speakers: Vec<Vec<u32>>,
    labels: HashMap<String, usize>,
}

struct Text {
    speaker: usize,
    /// Where its words start and end.
    start: usize,
    end: usize,
    /// It is the next line of one speaker's turn, so a phrase may run on into it.
    continues: bool,
}

pub struct Matches<'a> {
    /// In the order asked for: the number of each text, and of the last one that a phrase in it runs on into.
    pub texts: Vec<[usize; 2]>,
    /// No text holds every term.
    pub is_partial: bool,
    index: &'a Index,
    /// With their weights.
    terms: Vec<(Term, u32)>,
}

/// A word or a quoted phrase. For each of its words, what it costs to take each word of the vocabulary for that one.
type Term = Vec<Vec<u8>>;

/// A text need not hold these, unless they are quoted or are the whole query. So a question finds its answer.
pub const SMALL_WORDS: &str = "a about an and are at be by did do does for from had has have how in is it of on or our \
                               that the there they this to was we were what when where which who whom whose why with";

const WHOLE: u8 = 0;
const START: u8 = 1;
const INSIDE: u8 = 2;
/// A near spelling costs this and its edit distance.
const NEAR: u8 = 2;
const SPEAKER: u32 = 5;
const UNLIKE: u8 = u8::MAX;

impl Index {
    /// With room for texts of so many bytes, since growing would hold their words twice.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { words: Vec::with_capacity(bytes / 4), ..Self::default() }
    }

    /// A text that `follows` the one before is the next line of the same transcript.
    pub fn add(&mut self, label: &str, text: &str, follows: bool) {
        let mut number = |word: &str| {
            let (known, next) = (self.vocabulary.get(word).copied(), self.vocabulary.len() as u32);
            known.unwrap_or_else(|| *self.vocabulary.entry(word.to_owned()).or_insert(next))
        };
        let speaker = self.labels.get(label).copied().unwrap_or_else(|| {
            let mut words = Vec::new();
            each_word(label, |word| words.push(number(word)));
            self.speakers.push(words);
            *self.labels.entry(label.to_owned()).or_insert(self.speakers.len() - 1)
        });
        let start = self.words.len();
        each_word(text, |word| self.words.push(number(word)));
        let continues = follows && self.texts.last().is_some_and(|last| last.speaker == speaker);
        self.texts.push(Text { speaker, start, end: self.words.len(), continues });
    }

    pub fn find(&self, query: &str, order: Order, is_wanted: impl Fn(usize) -> bool) -> Matches<'_> {
        let (mut terms, mut all_in_a_row) = (Vec::new(), Vec::new());
        for (term, is_small) in self.terms(query) {
            all_in_a_row.extend(term.iter().cloned());
            terms.extend((!is_small).then_some(term));
        }
        if terms.is_empty() {
            terms.extend(all_in_a_row.iter().map(|word| vec![word.clone()]));
        }
        let mut candidates = Vec::new();
        for (at, own) in self.texts.iter().enumerate().filter(|&(at, _)| is_wanted(at)) {
            // A speaker's name alone would find all that they ever said.
            let is_begun = |term: &Term| cost(&term[..1], &self.words[own.start..own.end]).is_some();
            if !terms.iter().any(is_begun) {
                continue;
            }
            let last = terms.iter().chain([&all_in_a_row]).map(|term| self.runs_on(term, at)).max().unwrap_or(at);
            let (speaker, text) = (&self.speakers[own.speaker], &self.words[own.start..self.texts[last].end]);
            if terms.iter().any(|term| cost(term, text).is_some()) {
                let costs = terms.iter().map(|term| cost(term, text).or_else(|| Some(cost(term, speaker)? + SPEAKER)));
                candidates.push(([at, last], costs.collect::<Vec<_>>(), cost(&all_in_a_row, text).is_none()));
            }
        }

        // The rarer a term, the more it weighs.
        let weight = |term: usize| {
            let count = candidates.iter().filter(|(_, costs, _)| costs[term].is_some()).count();
            self.texts.len().checked_div(count).map_or(0, |share| share.ilog2() + 1)
        };
        let weights: Vec<_> = (0..terms.len()).map(weight).collect();
        let is_partial = candidates.iter().all(|(_, costs, _)| costs.contains(&None));
        let ranks = candidates.iter().filter_map(|(at, costs, is_scattered)| {
            let lacking = || (0..terms.len()).filter(|&term| costs[term].is_none());
            let lacked: u32 = lacking().map(|term| weights[term]).sum();
            let may_lack = |term: usize| is_partial && terms[term].len() == 1;
            let fits = lacking().all(may_lack) && 2 * lacked <= weights.iter().sum();
            fits.then(|| (lacked, costs.iter().flatten().sum::<u32>(), *is_scattered, Reverse(*at)))
        });
        let mut ranks: Vec<_> = ranks.collect();
        match order {
            Order::Best => ranks.sort_unstable(),
            Order::Newest => ranks.reverse(),
            Order::Oldest => {}
        }
        let texts: Vec<_> = ranks.into_iter().map(|(.., Reverse(at))| at).collect();
        let terms = terms.into_iter().zip(weights).collect();
        Matches { is_partial: is_partial && !texts.is_empty(), texts, index: self, terms }
    }

    /// The last text that it takes to hold `term`, if that starts in the text `at`. Captions end in mid-sentence.
    fn runs_on(&self, term: &Term, at: usize) -> usize {
        let Text { start, end, .. } = self.texts[at];
        let is_at =
            |from: &usize| self.words.get(*from..from + term.len()).is_some_and(|run| cost(term, run).is_some());
        let Some(from) = (start..end).find(is_at) else { return at };
        let last = self.texts.partition_point(|text| text.end < from + term.len());
        if self.texts[at + 1..=last].iter().all(|text| text.continues) { last } else { at }
    }

    /// Each with whether it is a small word.
    fn terms(&self, query: &str) -> Vec<(Term, bool)> {
        let mut terms = Vec::new();
        for (at, part) in query.split(['"', '“', '”', '„', '«', '»']).enumerate() {
            let (is_quoted, mut phrase) = (at % 2 == 1, Vec::new());
            each_word(part, |word| match is_quoted {
                true => phrase.push(self.costs(word, true)),
                false => terms.push((vec![self.costs(word, false)], SMALL_WORDS.split(' ').any(|small| small == word))),
            });
            terms.extend((!phrase.is_empty()).then_some((phrase, false)));
        }
        terms
    }

    /// A word that the campaign has is probably spelt as it was meant, so less is forgiven in it.
    fn costs(&self, typed: &str, is_quoted: bool) -> Vec<u8> {
        let (length, is_known) = (typed.chars().count(), self.vocabulary.keys().any(|word| word.starts_with(typed)));
        // From Thai on, Unicode has the scripts that put no spaces between words.
        let may_be_inside = typed >= "\u{e00}" || (!is_quoted && (length >= 5 || !is_known));
        let is_literal = is_quoted || typed.contains(|c: char| c.is_ascii_digit());
        let most_edits = if is_literal { 0 } else { (length / if is_known { 6 } else { 3 }).min(2) };
        let mut costs = vec![UNLIKE; self.vocabulary.len()];
        for (word, &number) in &self.vocabulary {
            let may_be_near = || most_edits > 0 && word.chars().count().abs_diff(length) <= most_edits;
            costs[number as usize] = if word == typed {
                WHOLE
            } else if !is_quoted && word.starts_with(typed) {
                START
            } else if may_be_inside && word.contains(typed) {
                INSIDE
            } else {
                let edits = may_be_near().then(|| strsim::osa_distance(word, typed));
                edits.filter(|&edits| edits <= most_edits).map_or(UNLIKE, |edits| NEAR + edits as u8)
            };
        }
        costs
    }
}

impl Matches<'_> {
    /// The place of the piece that best shows why a text was found: the closest match of its rarest term.
    pub fn best_of(&self, pieces: &[&str]) -> usize {
        let mut numbered = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            each_word(piece, |word| numbered.extend(self.index.vocabulary.get(word).map(|&number| (number, at))));
        }
        let (words, places): (Vec<_>, Vec<_>) = numbered.into_iter().unzip();
        let found = self.terms.iter().flat_map(|(term, weight)| {
            let runs = words.windows(term.len()).zip(&places);
            runs.filter_map(move |(run, &at)| Some((Reverse(weight), cost(term, run)?, at)))
        });
        found.min().map_or(0, |(.., at)| at)
    }
}

/// The least that it costs to find `term` among `words`.
fn cost(term: &[Vec<u8>], words: &[u32]) -> Option<u32> {
    let of_run = |run: &[u32]| {
        let costs = term.iter().zip(run).map(|(costs, &word)| costs[word as usize]);
        costs.map(|cost| (cost != UNLIKE).then_some(u32::from(cost))).sum::<Option<u32>>()
    };
    words.windows(term.len()).filter_map(of_run).min()
}

/// Words have no case, accents, apostrophes or final `'s`.
fn each_word(text: &str, mut each: impl FnMut(&str)) {
    for token in Folded::new(text).tokens().filter(|&token| token != "'s") {
        if token.contains('\'') { each(&token.replace('\'', "")) } else { each(token) }
    }
}

//! Finding the entries of a long list that some speech mentions, by looking up each word that is said.
//!
//! What this finds goes into prompts, so a change to it makes users pay for calls again.

use super::{Entry, Folded, is_title, sound, spelling::Spoken, without_article};
use foldhash::HashMap;
use std::{cell::OnceCell, collections::BTreeSet};

/// Shorter words are too often an everyday word by chance.
const SHORTEST_TELLING_WORD: usize = 5;
/// The shortest sound that counts as the beginning of a name heard as several words.
const SHORTEST_BEGINNING: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Mentions {
    /// By their first token.
    exact: HashMap<String, Vec<Exact>>,
    /// The spellings that are long enough to be known when misheard, each with its entry.
    spoken: Vec<(Spoken, usize)>,
    /// Places in `spoken`, by the beginnings of its sounds, and by those sounds with one letter left out.
    /// Two sounds that differ by one edit have such a shortened form in common.
    by_sound: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Debug)]
struct Exact {
    entry: usize,
    folded: Folded,
    /// A first name counts only with its capital.
    written: Option<String>,
}

impl Mentions {
    pub fn new(entries: &[Entry]) -> Self {
        let mut index = Self::default();
        for (at, entry) in entries.iter().enumerate() {
            let first_name = entry.name.split_whitespace().find(|word| !is_title(word));
            let first_name =
                first_name.filter(|word| word.len() >= SHORTEST_TELLING_WORD && word.starts_with(char::is_uppercase));
            let whole_names = entry.spellings().map(|spelling| (without_article(spelling), None));
            for (name, written) in whole_names.chain(first_name.map(|word| (word, Some(word.to_owned())))) {
                let folded = Folded::new(name);
                let Some(first) = folded.tokens().next().map(str::to_owned) else { continue };
                index.exact.entry(first).or_default().push(Exact { entry: at, folded, written });
            }
            let spoken = entry.spellings().map(Spoken::new);
            let telling = spoken.filter(|it| !it.words.is_empty() && it.whole.len() >= SHORTEST_TELLING_WORD);
            index.spoken.extend(telling.map(|spoken| (spoken, at)));
        }
        for (at, (Spoken { words, whole }, _)) in index.spoken.iter().enumerate() {
            let beginnings = (SHORTEST_BEGINNING..whole.len()).filter_map(|end| whole.get(..end)).map(str::to_owned);
            for form in shortened(&words[0]).chain(shortened(whole)).chain(beginnings) {
                let places = index.by_sound.entry(form).or_default();
                places.extend((places.last() != Some(&at)).then_some(at));
            }
        }
        index
    }

    /// The places of the entries that are mentioned.
    pub fn find(&self, written: &str, folded: &Folded) -> BTreeSet<usize> {
        let tokens: Vec<_> = folded.tokens().collect();
        let mut places: HashMap<&str, Vec<usize>> = HashMap::default();
        tokens.iter().zip(0..).for_each(|(token, at)| places.entry(token).or_default().push(at));
        let distinct: Vec<_> = places.into_iter().map(|(token, places)| (token, sound(token), places)).collect();
        let mut sounds = vec![""; tokens.len()];
        distinct.iter().for_each(|(_, sound, places)| places.iter().for_each(|&at| sounds[at] = sound));

        let (mut found, mut words) = (BTreeSet::new(), Vec::new());
        for (token, heard, places) in &distinct {
            let is_said = |name: &&Exact| {
                folded.as_str().contains(name.folded.as_str())
                    && name.written.as_ref().is_none_or(|word| written.contains(word))
            };
            found.extend(self.exact.get(*token).into_iter().flatten().filter(is_said).map(|name| name.entry));

            let candidates = self.starting_like(heard);
            let longest = candidates.iter().map(|(spoken, _)| spoken.words.len() + 1).max().unwrap_or_default();
            for &at in places.iter().filter(|_| longest > 0) {
                let mut letters = 0;
                words.clear();
                for end in (at + 1..=at + longest).take_while(|&end| end <= tokens.len()) {
                    // The break between two passages takes up a place, but has no sound.
                    words.extend((tokens[end - 1] != "\n").then_some(sounds[end - 1]));
                    letters += tokens[end - 1].len();
                    let joined = OnceCell::new();
                    let whole = || joined.get_or_init(|| sound(&tokens[at..end].join(" "))).as_str();
                    let fitting = candidates.iter().filter(|(spoken, _)| {
                        // A sound is no longer than its letters, and a near miss lacks at most one of them.
                        spoken.words.len().abs_diff(end - at) <= 1
                            && (spoken.words.len() == words.len() || letters + 1 >= spoken.whole.len())
                    });
                    found.extend(fitting.filter(|(spoken, _)| spoken.is_heard_as(&words, whole)).map(|(_, at)| at));
                }
            }
        }
        found
    }

    /// The spellings of which `heard` may be the first word, the whole or the beginning.
    fn starting_like(&self, heard: &str) -> Vec<&(Spoken, usize)> {
        let mut listed: Vec<_> = shortened(heard).filter_map(|form| self.by_sound.get(&form)).flatten().collect();
        listed.sort_unstable();
        listed.dedup();
        let close = |wanted: &str| heard.len().abs_diff(wanted.len()) <= 1 && strsim::osa_distance(heard, wanted) <= 1;
        let fits = |(Spoken { words, whole }, _): &&(Spoken, usize)| {
            heard.chars().next() == whole.chars().next()
                && ((heard.len() >= SHORTEST_BEGINNING && whole.starts_with(heard)) || close(&words[0]) || close(whole))
        };
        listed.into_iter().map(|&at| &self.spoken[at]).filter(fits).collect()
    }
}

/// `sound` itself, and with each of its letters left out in turn.
fn shortened(sound: &str) -> impl Iterator<Item = String> {
    let without = |(at, letter): (usize, char)| [&sound[..at], &sound[at + letter.len_utf8()..]].concat();
    sound.char_indices().map(without).chain([sound.to_owned()])
}

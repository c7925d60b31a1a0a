//! Finding the entries of a long list that some speech mentions, by looking up each word that is said.
//!
//! What this finds goes into prompts, so a change to it makes users pay for calls again.

use super::{Entry, Folded, is_title, sound, spelling::Spoken, without_article};
use foldhash::{HashMap, HashSet};
use std::{cell::OnceCell, collections::BTreeSet};

/// Shorter words are too often an everyday word by chance.
const SHORTEST_TELLING_WORD: usize = 5;
/// The shortest sound that counts as the beginning of a name heard as several words.
const SHORTEST_BEGINNING: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Mentions {
    /// For each byte, whether a mention can begin with it. A short list has most words passed over by this.
    openings: Vec<bool>,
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
        let sounds: HashSet<_> = index.spoken.iter().filter_map(|(spoken, _)| spoken.whole.chars().next()).collect();
        let opens = |byte: u8| {
            // A letter's sound depends only on the next one.
            let mut heard = ['a', 'e', 'h'].iter().map(|next| sound(&String::from_iter([byte as char, *next])));
            !byte.is_ascii() || byte == b'\'' || heard.any(|heard| heard.starts_with(|first| sounds.contains(&first)))
        };
        index.openings = (0..=u8::MAX).map(|byte| byte > b' ' && opens(byte)).collect();
        index.exact.keys().for_each(|token| index.openings[usize::from(token.as_bytes()[0])] = true);
        index
    }

    /// The places of the entries that are mentioned.
    pub fn find(&self, written: &str, folded: &Folded) -> BTreeSet<usize> {
        let (text, mut places) = (folded.as_str(), HashMap::<&str, Vec<usize>>::default());
        let pairs = text.as_bytes().array_windows().zip(1..);
        for (_, at) in pairs.filter(|&(&[before, first], _)| (before == b' ') & self.openings[usize::from(first)]) {
            let length = text[at..].bytes().take_while(|&byte| byte != b' ').count();
            places.entry(&text[at..at + length]).or_default().push(at);
        }

        let mut found = BTreeSet::new();
        for (token, places) in places {
            let is_said = |name: &&Exact| {
                folded.holds_folded(&name.folded) && name.written.as_ref().is_none_or(|word| written.contains(word))
            };
            found.extend(self.exact.get(token).into_iter().flatten().filter(is_said).map(|name| name.entry));
            for &(ref spoken, entry) in self.starting_like(&sound(token)) {
                if !found.contains(&entry) && places.iter().any(|&at| is_heard_at(spoken, &text[at..])) {
                    found.insert(entry);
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

/// Whether `speech` begins with a near miss of `spoken`, in as many words or in one more or fewer.
fn is_heard_at(spoken: &Spoken, speech: &str) -> bool {
    let (mut words, mut end, mut letters) = (Vec::new(), 0, 0);
    speech.split_terminator(' ').take(spoken.words.len() + 1).zip(1_usize..).any(|(token, count)| {
        // The break between two passages takes up a place, but has no sound.
        words.extend((token != "\n").then(|| sound(token)));
        (end, letters) = (end + token.len() + 1, letters + token.len());
        let whole = OnceCell::new();
        // A sound is no longer than its letters, and a near miss lacks at most one of them.
        count + 1 >= spoken.words.len()
            && (spoken.words.len() == words.len() || letters + 1 >= spoken.whole.len())
            && spoken.is_heard_as(&words, || whole.get_or_init(|| sound(&speech[..end - 1])).as_str())
    })
}

/// `sound` itself, and with each of its letters left out in turn.
fn shortened(sound: &str) -> impl Iterator<Item = String> {
    let without = |(at, letter): (usize, char)| [&sound[..at], &sound[at + letter.len_utf8()..]].concat();
    sound.char_indices().map(without).chain([sound.to_owned()])
}

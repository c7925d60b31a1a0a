//! What the table calls each speaker, which is mostly their character's name.

use crate::{dnd::talk::vocabulary::is_everyday, document::Unit, names::capitalized};
use foldhash::HashMap;

/// What people say before a name when they call on somebody.
const OPENERS: [&str; 12] = ["okay", "ok", "alright", "so", "and", "now", "then", "hey", "oh", "um", "uh", "next"];

const INTRODUCTIONS: [&str; 5] = ["I play ", "I'm playing ", "I am playing ", "y character is ", "y character, "];

/// One sign that `name` is what the table calls `speaker`.
#[derive(Debug)]
pub struct Call {
    pub name: String,
    pub speaker: String,
    /// Who used the name.
    pub by: String,
    /// The speaker said outright whom they play.
    pub is_introduction: bool,
}

/// Finds who answers when a name is called, and who says of a name what it does.
pub fn calls(units: &[Unit]) -> Vec<Call> {
    let names = Names::of(units);
    let turns: Vec<_> = units.chunk_by(|a, b| a.speaker == b.speaker).collect();
    let mut calls = Vec::new();
    for (at, turn) in turns.iter().enumerate() {
        let Some(by) = &turn[0].speaker else { continue };
        let mut add = |name: &str, speaker: &String, is_introduction| {
            calls.push(Call { name: capitalized(name), speaker: speaker.clone(), by: by.clone(), is_introduction });
        };
        let called = turn.iter().rev().take(3).find_map(|unit| names.last_called(&unit.text));
        if let Some((name, answerer)) = called.zip(turns.get(at + 1).and_then(|next| next[0].speaker.as_ref())) {
            add(name, answerer, false);
        }
        for text in turn.iter().map(|unit| &unit.text) {
            let introduced = INTRODUCTIONS.iter().find_map(|words| names.opening(text.split_once(words)?.1));
            introduced.inspect(|name| add(name, by, true));
            names.acting(text).inspect(|name| add(name, by, false));
        }
    }
    calls
}

/// For each word, how much more often it has a capital inside a sentence than not. "Wren" can be a name too.
struct Names(HashMap<String, isize>);

impl Names {
    fn of(units: &[Unit]) -> Self {
        let mut written: HashMap<&str, isize> = HashMap::default();
        for sentence in units.iter().flat_map(|unit| unit.text.split(['.', '!', '?', '"', ':'])) {
            words(sentence).skip(1).for_each(|word| *written.entry(word).or_default() += 1);
        }
        let mut capitals = HashMap::default();
        for (word, count) in written {
            *capitals.entry(word.to_lowercase()).or_default() +=
                if word.starts_with(char::is_uppercase) { count } else { -count };
        }
        Self(capitals)
    }

    fn has(&self, word: &str) -> bool {
        let is_capitalized = || self.0.get(&word.to_lowercase()).is_some_and(|balance| *balance > 0);
        let is_shouted = !word.contains(char::is_lowercase);
        let is_contraction = word.split_once(['\'', '’']).is_some_and(|(_, rest)| rest.len() < 3);
        word.len() > 1
            && word.starts_with(char::is_alphabetic)
            && !is_shouted
            && !is_contraction
            && (is_capitalized() || !is_everyday(word))
    }

    fn opening<'a>(&self, text: &'a str) -> Option<&'a str> {
        words(text).next().filter(|word| self.has(word))
    }

    /// A name that stands alone between punctuation marks, or before "you": `Okay Wren, go on.`
    fn last_called<'a>(&self, text: &'a str) -> Option<&'a str> {
        text.rsplit(['.', ',', '!', '?', '…', ';']).find_map(|clause| {
            let is_among = |list: &[&str], word: &str| list.iter().any(|listed| listed.eq_ignore_ascii_case(word));
            let mut words = words(clause).skip_while(|word| is_among(&OPENERS, word));
            let name = words.next().filter(|_| !clause.contains(['(', ')', '[', ']']))?;
            let is_called = words.next().is_none_or(|next| is_among(&["you", "you're", "your", "what", "roll"], next));
            (is_called && self.has(name)).then_some(name)
        })
    }

    /// The name in `Wren draws her bow`.
    fn acting<'a>(&self, text: &'a str) -> Option<&'a str> {
        let verb = words(text).nth(1)?;
        let acts = verb.len() > 3 && verb.ends_with('s') && verb.bytes().all(|byte| byte.is_ascii_lowercase());
        self.opening(text).filter(|name| acts && text.strip_prefix(name).is_some_and(|rest| rest.starts_with(' ')))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty())
}

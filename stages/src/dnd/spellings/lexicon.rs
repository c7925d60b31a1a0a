//! What a campaign already knows of names, and which of them speech is compared with.

use super::{
    Spelling,
    respell::settled,
    words::{Key, Words, tokens},
};
use crate::{
    dnd::talk::vocabulary::is_everyday,
    names::{is_title, without_article},
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// The names that the listener is given. All but the `subjects` are taken to be spelt rightly.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Lexicon {
    /// Each name or alias of a player character, with the speaker who plays it.
    pub party: Vec<(String, Option<String>)>,
    /// From the glossary, from imports and from corrections.
    pub names: Vec<String>,
    pub spells: Vec<String>,
    /// The NPCs, items and the like that the records name.
    pub subjects: Vec<String>,
    pub spellings: Vec<Spelling>,
    /// Pairs that are never to be proposed.
    pub dismissed: Vec<Spelling>,
}

/// A name, or one word of a name, that other words may be a mishearing of.
pub(super) struct Target<'a> {
    pub name: String,
    pub key: Key,
    pub source: Source,
    pub player: Option<&'a str>,
    /// What the user has already said to mean it.
    pub heard: Vec<Key>,
}

/// How a name is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// It is a player character's.
    Party,
    /// From the glossary, an import or a correction.
    Given,
    /// Someone at the table. What sounds most like them is no name in the game, and is not proposed.
    Speaker,
    /// From the catalog.
    Spell,
    /// No one has given it: it is only the commonest of some spellings.
    Heard,
}

impl Lexicon {
    /// Where two sources have a name, the first that is listed here counts.
    pub(super) fn targets<'a>(&'a self, speakers: impl Iterator<Item = &'a str>) -> Vec<Target<'a>> {
        let spellings = settled(&self.spellings);
        let party = self.party.iter().map(|(name, player)| (name.as_str(), Source::Party, player.as_deref()));
        let given = spellings.iter().map(|it| &it.name).chain(&self.names).map(|it| (it.as_str(), Source::Given, None));
        let speakers = speakers.map(|name| (name, Source::Speaker, None));
        let spells = self.spells.iter().map(|name| (name.as_str(), Source::Spell, None));

        let (mut targets, mut places) = (Vec::new(), HashMap::default());
        let misheard: foldhash::HashSet<_> = spellings
            .iter()
            .flat_map(|it| it.heard.iter().map(|heard| Key::of(heard)).filter(|heard| *heard != Key::of(&it.name)))
            .collect();
        for (name, source, player) in party.chain(given).chain(speakers).chain(spells) {
            let parts = match source {
                Source::Spell => Vec::new(),
                _ => telling_words(name, source != Source::Given),
            };
            for name in [without_article(name).to_owned()].into_iter().chain(parts) {
                let key = Key::of(&name);
                if !misheard.contains(&key) && !places.contains_key(&key) {
                    places.insert(key, targets.len());
                    targets.push(Target::new(name, source, player));
                }
            }
        }
        for Spelling { name, heard } in &spellings {
            if let Some(&at) = places.get(&Key::of(without_article(name))) {
                targets[at].heard.extend(heard.iter().map(|heard| Key::of(heard)));
            }
        }
        targets
    }
}

impl<'a> Target<'a> {
    pub fn new(name: String, source: Source, player: Option<&'a str>) -> Self {
        Self { key: Key::of(&name), name, source, player, heard: Vec::new() }
    }

    /// Of the name, and of all that is known to mean it.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.heard.iter().copied().chain([self.key])
    }
}

/// The words of `name` that may be said for it. An everyday word is one only in the name of a person.
pub(super) fn telling_words(name: &str, is_person: bool) -> Vec<String> {
    let tokens = tokens(name);
    let words = Words { text: name, tokens: &tokens };
    let is_telling = |&at: &usize| {
        let word = words.word(at);
        !is_everyday(word) || (is_person && tokens[at].capital && !is_title(word) && !words.is_grammar(at))
    };
    (0..tokens.len()).filter(is_telling).map(|at| words.word(at).to_owned()).collect()
}

//! The names that players may see, which a hidden one must not take with it.

use super::{
    speech::Speech,
    subjects::{HiddenSubject, Naming},
    words::{ids, is_plain, words},
};
use crate::share::chronicle::{Chronicle, Entry};
use foldhash::HashSet;
use stages::{
    chunk::WordId,
    dnd::{
        link::is_named,
        vocabulary::{is_grammar, is_kind_of_being},
    },
    names::{Sound, is_title, key, without_article},
};
use std::collections::BTreeSet;

/// Shorter parts of a name, such as "de", turn up anywhere.
const SHORTEST_PART: usize = 3;

/// The words of the names that players may see.
pub struct Shown {
    words: HashSet<WordId>,
    /// Those of items, places and the like.
    things: HashSet<WordId>,
    /// Those of people, and the whole of their names. A family name that others bear is no secret.
    people: HashSet<WordId>,
    /// Only those of the party, and of people with a full name. "Oda Double" is no other Oda.
    namesakes: HashSet<WordId>,
    party: HashSet<WordId>,
    /// The words of the names that the user gave, to the party and in the glossary, and those of the speakers' labels.
    given: HashSet<WordId>,
    /// The party and the people at the table are named all the time, and so are misheard in many ways.
    at_table: Vec<Sound>,
}

impl Shown {
    pub fn of(chronicle: &Chronicle, hidden: &[HiddenSubject], naming: &Naming) -> Self {
        let listings = chronicle.sessions.iter().flat_map(|it| &it.entries).filter(|it| it.is_listing() && !it.hidden);
        let is_local =
            |entry: &&Entry| hidden.iter().any(|it| entry.subject.is_some_and(|at| it.subjects.contains(&at)));
        let listings = listings.filter(|entry| !is_local(entry));
        let npcs = listings.clone().filter(|entry| entry.lists_person());
        let things = listings.clone().filter(|entry| !entry.lists_person());
        // "Oda's brother" does not make Oda known, and neither does "Lady Oda".
        let is_another = |name: &&str| {
            let telling = |name: &str| Vec::from_iter(name.split(' ').filter(|word| !is_title(word)).map(key));
            let is_kin = words(name).iter().any(|word| ["s", "of"].contains(&word.text));
            is_named(name)
                && !is_kin
                && hidden.iter().flat_map(|it| it.names()).all(|own| telling(own) != telling(name))
        };
        let party = chronicle.sessions.iter().flat_map(|session| session.table.characters().entries());
        let party: BTreeSet<_> = party.flat_map(|it| it.spellings()).collect();
        let people = npcs.filter_map(Entry::doer).filter(is_another).chain(party.iter().copied());
        let people: BTreeSet<_> = people.collect();
        let glossary = naming.glossary.entries().iter().flat_map(|entry| entry.spellings());
        let glossary = glossary.filter(|name| hidden.iter().flat_map(|it| it.names()).all(|own| own != *name));
        let all = people.iter().copied().chain(listings.filter_map(Entry::doer));
        let guests = chronicle.sessions.iter().flat_map(|session| &session.guests).map(String::as_str);
        let at_table = party.iter().copied().chain(guests).chain(naming.labels.iter().copied()).flat_map(words);
        let at_table: BTreeSet<_> = at_table.map(|word| word.text).collect();
        let is_full = |name: &&&str| name.split(' ').filter(|word| !is_plain(word)).count() > 1;
        Self {
            words: all.flat_map(ids).collect(),
            things: things.filter_map(Entry::doer).flat_map(ids).collect(),
            namesakes: whole_and_parts(people.iter().filter(is_full).chain(&party)),
            people: whole_and_parts(people.iter()),
            party: whole_and_parts(party.iter()),
            at_table: at_table.iter().map(|word| Sound::of(word)).collect(),
            given: at_table.into_iter().chain(glossary).flat_map(ids).collect(),
        }
    }

    pub fn has_word(&self, word: WordId) -> bool {
        self.words.contains(&word)
    }

    pub fn is_thing(&self, word: WordId) -> bool {
        self.things.contains(&word)
    }

    pub fn is_given(&self, word: WordId) -> bool {
        self.given.contains(&word)
    }

    /// How much `sound` is like the name of a player character, or of a person at the table.
    pub fn likeness_to_table(&self, sound: &Sound) -> f32 {
        self.at_table.iter().map(|name| name.likeness(sound)).fold(0.0, f32::max)
    }

    /// The words of the names of `subject` that could stand for it, and that no one else bears.
    pub fn telling_words<'a>(&self, subject: &'a HiddenSubject, speech: &Speech) -> BTreeSet<&'a str> {
        let parts = subject.names().flat_map(|name| parts(without_article(name), subject, speech));
        parts.filter(|part| !self.shares(subject, part, false)).collect()
    }

    /// Whether someone whom players know bears this name of `subject` too. Who is named after a place gives it away.
    pub fn shares(&self, subject: &HiddenSubject, name: &str, is_own: bool) -> bool {
        let bearers = match (subject.is_person, is_own) {
            (true, true) => &self.namesakes,
            (true, false) => &self.people,
            (false, _) => &self.party,
        };
        bearers.contains(&WordId::of(name))
    }

    pub fn is_person(&self, name: &str) -> bool {
        self.people.contains(&WordId::of(name))
    }

    /// Whether `form`, such as a plural of `name`, is another's name.
    pub fn is_word(&self, form: &[WordId], name: &str) -> bool {
        matches!(form, [word] if self.people.contains(word) && *word != WordId::of(name))
    }
}

fn whole_and_parts<'a>(names: impl Iterator<Item = &'a &'a str>) -> HashSet<WordId> {
    names.flat_map(|name| name.split(' ').chain([*name])).map(WordId::of).collect()
}

/// The words of a name that could stand for it, as "Oda" does for "Oda Fenwright".
fn parts<'a>(name: &'a str, subject: &HiddenSubject, speech: &Speech) -> Vec<&'a str> {
    // "Oda's brother" does not give Oda away, nor "Oda of Saltmere" the town, unless it is spoken of only with her.
    let is_only_with_it = |word| speech.sessions_with(WordId::of(word)).all(|it| subject.sessions.contains(&it));
    let all: Vec<_> = name.split([' ', ',']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let own = all.iter().position(|word| ["of", "from"].contains(word)).unwrap_or(all.len());
    let is_whole = all.len() == 1;
    let parts = all.into_iter().enumerate().filter(|&(at, word)| {
        let is_owner = word.ends_with("'s") || word.ends_with("’s");
        let is_lower_case = word.starts_with(char::is_lowercase);
        let is_common = is_title(word) || is_grammar(word) || is_kind_of_being(&key(word)) || is_lower_case;
        match subject.is_person && at < own {
            _ if is_owner || word.len() < SHORTEST_PART => false,
            _ if is_whole => !is_plain(word),
            true => !is_common,
            false => !is_plain(word) && is_only_with_it(word),
        }
    });
    parts.map(|(_, word)| word).collect()
}

//! Which names are secret, and where.

use crate::share::chronicle::{Chronicle, Entry, Session};
use stages::{
    dnd::records::{Npc, Occurrence},
    names::{Folded, Names, bare_key, is_proper, key, without_article},
};
use std::collections::HashSet;

pub struct HiddenNames {
    pub everywhere: Vec<String>,
    /// By session: "the guard" is someone else next week, and an NPC may be hidden in one session only.
    pub locally: Vec<Vec<String>>,
}

/// Shorter parts of a name, such as "de", turn up anywhere.
const SHORTEST_PART: usize = 3;

impl HiddenNames {
    pub fn of(chronicle: &Chronicle, glossary: &Names) -> Self {
        let listings =
            chronicle.sessions.iter().flat_map(|session| &session.entries).filter(|entry| entry.is_listing());
        let open: Vec<_> = listings.filter(|entry| !entry.hidden).collect();
        let open_subjects: HashSet<_> = open.iter().filter_map(|entry| entry.subject).collect();
        let open_names: HashSet<_> = open.iter().flat_map(|entry| entry.names()).map(bare_key).collect();
        let open_people = open.iter().filter(|entry| entry.is::<Npc>()).flat_map(|entry| entry.names());
        let people = open_people.chain(chronicle.sessions.iter().flat_map(seated));
        let open_words: HashSet<_> = people.flat_map(str::split_whitespace).map(key).collect();

        // Tables say "Oda" for "Oda Fenwright", but a family name that others bear is no secret.
        let is_shared = |name: &str| open_words.contains(&key(name));

        let mut hidden = Self { everywhere: Vec::new(), locally: Vec::new() };
        for session in &chronicle.sessions {
            let mut local: Vec<_> = session.hidden_names.iter().filter(|name| !is_shared(name)).cloned().collect();
            for entry in session.all_entries().filter(|entry| entry.hidden) {
                let is_open = entry.subject.is_some_and(|subject| open_subjects.contains(&subject));
                let names = names_in(entry, session);
                let listed = names.iter().filter(|_| !is_open).filter_map(|name| glossary.exact(name));
                let all = listed.flat_map(|listed| listed.spellings()).chain(names.iter().copied());
                for name in all.filter(|name| entry.doer() == Some(name) || !is_shared(name)) {
                    local.push(without_article(name).to_owned());
                    let is_person = entry.is::<Npc>() || !entry.is_listing();
                    let is_telling = is_proper(name) || (!is_person && entry.doer() == Some(name));
                    if is_telling && !open_names.contains(&bare_key(name)) {
                        hidden.everywhere.push(without_article(name).to_owned());
                        let parts = parts(name).filter(|part| is_person && !is_shared(part));
                        hidden.everywhere.extend(parts.map(str::to_owned));
                    }
                }
            }
            hidden.locally.push(local);
        }
        hidden
    }
}

/// The names that hiding `entry` hides. An event hides only one that a correction gives too.
fn names_in<'a>(entry: &'a Entry, session: &Session) -> Vec<&'a str> {
    let is_given = |name: &&str| session.hidden_names.iter().any(|given| bare_key(given) == bare_key(name));
    match entry.is_listing() {
        true => entry.names().collect(),
        false if entry.is::<Occurrence>() => Vec::new(),
        false => entry.doer().into_iter().filter(is_given).collect(),
    }
}

/// The words of a name that could stand for it. "Oda's brother" does not give Oda away.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let is_owner = |word: &str| Folded::new(word).tokens().any(|token| token == "'s");
    name.split_whitespace().filter(move |word| is_proper(word) && word.len() >= SHORTEST_PART && !is_owner(word))
}

/// The people at the table, and their characters.
fn seated(session: &Session) -> impl Iterator<Item = &str> {
    let party = session.table.party().iter();
    let party = party.flat_map(|member| member.aliases.iter().chain([&member.character]).chain(&member.player));
    party.chain(session.table.gms()).map(String::as_str)
}

//! Who and what is hidden, under every name that it goes by.

use super::words::{NameIndex, ids, is_plain, words};
use crate::{
    Result,
    share::chronicle::{Chronicle, Entry, Kind, Session},
};
use serde::Serialize;
use stages::{
    dnd::{
        link::is_named,
        spellings::{Spelling, all_spellings},
    },
    names::{Names, bare_key, without_article},
};
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub struct HiddenSubject {
    pub name: String,
    /// Its aliases, and the names of those that may be the same.
    pub other_names: BTreeSet<String>,
    /// How these names were misheard.
    pub heard: BTreeSet<String>,
    pub is_person: bool,
    /// Otherwise its names are secret only in the sessions of its records: "the guard" is someone else next week.
    pub is_hidden_everywhere: bool,
    pub sessions: BTreeSet<usize>,
    /// Its places among the chronicle's subjects.
    pub subjects: Vec<usize>,
}

/// A name that is hidden because it may be one that the user hid.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct AlsoHidden {
    /// The name that the user hid.
    pub with: String,
    pub name: String,
}

/// What the user has said about names.
pub struct Naming<'a> {
    pub glossary: Names,
    pub dismissed: &'a [Spelling],
    /// Saved and proposed. Proposing takes time, so it is asked for only when someone is hidden.
    pub spellings: &'a dyn Fn() -> Result<Vec<Spelling>>,
}

/// Also marks as hidden the records of every subject that may be one of these.
pub fn hidden_subjects(
    chronicle: &mut Chronicle,
    naming: &Naming,
    also: &mut BTreeSet<AlsoHidden>,
) -> Result<Vec<HiddenSubject>> {
    let mut all = by_records(chronicle);
    add_unlisted(&mut all, chronicle);
    let spellings = if all.is_empty() { Vec::new() } else { (naming.spellings)()? };
    let party: Vec<_> = chronicle.sessions.iter().map(|session| session.table.characters()).collect();
    let mut taken: HashSet<_> = all.iter().flat_map(|hidden| hidden.subjects.clone()).collect();
    let mut followers = HashSet::new();
    for hidden in all.iter_mut().filter(|hidden| hidden.is_hidden_everywhere) {
        let listed: Vec<_> = hidden.names().filter_map(|name| naming.glossary.exact(name)).collect();
        hidden.other_names.extend(listed.iter().flat_map(|entry| entry.spellings()).map(str::to_owned));
        let listen = |hidden: &HiddenSubject| {
            let names = hidden.names().flat_map(|name| name.split(' ').filter(|word| !is_plain(word)).chain([name]));
            let known: HashSet<_> = names.clone().map(bare_key).collect();
            let heard = names.flat_map(|name| all_spellings(name, &spellings));
            let is_anothers = |name: &String| {
                naming.glossary.exact(name).is_some() || party.iter().any(|party| party.exact(name).is_some())
            };
            BTreeSet::from_iter(heard.filter(|name| !known.contains(&bare_key(name)) && !is_anothers(name)))
        };
        hidden.heard = listen(hidden);
        for at in doubles(hidden, chronicle).into_iter().filter(|at| taken.insert(*at)) {
            let double = &chronicle.subjects[at];
            also.insert(AlsoHidden { with: hidden.name.clone(), name: double.name.clone() });
            hidden.other_names.extend(double.aliases.iter().chain([&double.name]).cloned());
            hidden.subjects.push(at);
            followers.insert(at);
        }
        hidden.heard = listen(hidden);
    }
    for (number, session) in chronicle.sessions.iter_mut().enumerate() {
        for entry in &mut session.entries {
            let Some(at) = entry.subject.filter(|at| followers.contains(at)) else { continue };
            entry.hidden = true;
            all.iter_mut().filter(|it| it.subjects.contains(&at)).for_each(|it| _ = it.sessions.insert(number));
        }
    }
    Ok(all)
}

impl HiddenSubject {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [&self.name].into_iter().chain(&self.other_names).map(String::as_str)
    }

    fn new(name: &str, is_person: bool) -> Self {
        let (other_names, heard, sessions, subjects) = Default::default();
        Self { name: name.to_owned(), other_names, heard, is_person, is_hidden_everywhere: false, sessions, subjects }
    }
}

fn by_records(chronicle: &Chronicle) -> Vec<HiddenSubject> {
    let listings = || {
        let sessions = chronicle.sessions.iter().enumerate();
        sessions.flat_map(|(at, session)| session.all_entries().filter(|it| it.is_listing()).map(move |it| (at, it)))
    };
    let shown = listings().filter(|(_, entry)| !entry.hidden);
    let shown: HashSet<_> = shown.filter_map(|(_, entry)| entry.subject).collect();
    let mut all = BTreeMap::new();
    for (number, entry) in listings().filter(|(_, entry)| entry.hidden) {
        let (session, subject) = (&chronicle.sessions[number], entry.subject.map(|at| &chronicle.subjects[at]));
        let name = subject.map_or(entry.doer().unwrap_or_default(), |subject| &subject.name);
        let is_person = entry.lane.subjects().is_some_and(|subjects| subjects.are_people);
        let hidden = all.entry((entry.subject, bare_key(name))).or_insert_with(|| HiddenSubject::new(name, is_person));
        let is_wholly_hidden = entry.subject.is_none_or(|at| !shown.contains(&at));
        hidden.sessions.insert(number);
        hidden.subjects = Vec::from_iter(entry.subject);
        hidden.other_names.extend(entry.names().map(str::to_owned));
        let is_one_of_a_kind = !is_person || is_named(name) || hidden.sessions.len() > 1 || is_title_in(entry, session);
        hidden.is_hidden_everywhere |= is_wholly_hidden && is_one_of_a_kind;
    }
    all.into_values().collect()
}

/// A correction's names stay secret where no record has them any longer.
fn add_unlisted(all: &mut Vec<HiddenSubject>, chronicle: &Chronicle) {
    let mut sessions = BTreeMap::<_, BTreeSet<_>>::new();
    for (number, session) in chronicle.sessions.iter().enumerate() {
        session.hidden_names.iter().for_each(|names| _ = sessions.entry(names).or_default().insert(number));
    }
    for (names, sessions) in sessions {
        let keys: HashSet<_> = names.iter().map(|name| bare_key(name)).collect();
        let is_it = |hidden: &HiddenSubject| keys.contains(&bare_key(&hidden.name));
        if !all.iter().any(is_it) {
            all.extend(names.first().map(|name| HiddenSubject::new(name, true)));
        }
        let is_everywhere = sessions.len() == chronicle.sessions.len();
        for hidden in all.iter_mut().filter(|hidden| is_it(hidden)) {
            hidden.other_names.extend(names.iter().cloned());
            hidden.is_hidden_everywhere |= is_everywhere;
            hidden.sessions.extend(sessions.iter().filter(|_| !is_everywhere));
        }
    }
}

/// Whether the lines that list someone write their title as a name.
fn is_title_in(entry: &Entry, session: &Session) -> bool {
    let mut title = NameIndex::default();
    title.insert(ids(without_article(entry.doer().unwrap_or_default())), ());
    let mut lines = entry.cited().map(|at| session.lines.at(at).text);
    lines.any(|line| title.find(line, &words(line)).any(|(found, ())| found.is_title()))
}

/// The subjects that may be `hidden` under another spelling.
fn doubles(hidden: &HiddenSubject, chronicle: &Chronicle) -> BTreeSet<usize> {
    let place = |id: &String| chronicle.subjects.iter().position(|it| it.id.as_ref() == Some(id));
    let own_ids: Vec<_> = hidden.subjects.iter().filter_map(|&at| chronicle.subjects[at].id.as_ref()).collect();
    let parts = || chronicle.duplicates.iter().filter(|pair| pair.reason == "part_of_name");
    let suggested = chronicle.duplicates.iter().filter_map(|pair| {
        let other = &pair.ids[1 - pair.ids.iter().position(|id| own_ids.contains(&id))?];
        // "Oda" is neither of two Odas, and a shared surname makes relatives.
        let is_only = || parts().filter(|other| other.ids.contains(&pair.ids[0])).count() == 1;
        (pair.reason == "sounds_alike" || (pair.reason == "part_of_name" && is_only())).then(|| place(other))?
    });

    let mut found = BTreeSet::from_iter(suggested);
    let (own, heard) = (bare_key(&hidden.name), HashSet::<_>::from_iter(hidden.heard.iter().map(|it| bare_key(it))));
    let is_title = hidden.is_person && !is_named(&hidden.name);
    for session in &chronicle.sessions {
        let listings = session.entries.iter().filter(|entry| entry.is_listing() && !entry.hidden);
        let same = listings.filter(|entry| {
            let name = entry.doer().unwrap_or_default();
            let is_person = entry.subject.is_some_and(|at| chronicle.subjects[at].kind == Kind::NPC);
            (heard.contains(&bare_key(name)) && !is_plain(name))
                || (is_title && is_person && bare_key(name) == own && is_title_in(entry, session))
        });
        found.extend(same.filter_map(|entry| entry.subject));
    }
    found
}

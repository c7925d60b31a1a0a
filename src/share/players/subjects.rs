//! Who and what is hidden, as the corrections and the records say.

use super::words::{NameIndex, ids, words};
use crate::{
    Campaign,
    campaign::Corrections,
    share::chronicle::{Chronicle, Entry, Session},
};
use stages::{
    dnd::{link::is_named, spellings::Spelling},
    names::{Names, bare_key, key, without_article},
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
    /// Its places among the chronicle's subjects, with those of the subjects that may be the same.
    pub subjects: Vec<usize>,
    /// Those others alone.
    pub doubles: Vec<usize>,
}

/// What the user has said about names, or has been told.
pub struct Naming<'a> {
    pub glossary: Names,
    /// Those of the speakers.
    pub labels: Vec<&'a str>,
    pub dismissed: &'a [Spelling],
    /// Those that are saved, and those that were last proposed.
    pub spellings: Vec<Spelling>,
}

impl<'a> Naming<'a> {
    pub fn of(campaign: &'a Campaign, corrections: &'a Corrections) -> Self {
        let settings = &campaign.settings;
        let mut naming = Self {
            glossary: settings.glossary.iter().cloned().collect(),
            labels: settings.labels().map(String::as_str).collect(),
            dismissed: &corrections.dismissed,
            spellings: corrections.spellings.clone(),
        };
        // A player character's mishearings are far too many to go with someone who only sounds the same.
        let party = settings.characters();
        for Spelling { name, mut heard } in campaign.spellings_last_proposed() {
            heard.retain(|heard| !naming.are_parted(&name, heard) && party.exact(&name).is_none());
            naming.spellings.push(Spelling { name, heard });
        }
        naming
    }

    /// Whether the user has said that `name` is not that of `subject`.
    pub fn parts(&self, subject: &HiddenSubject, name: &str) -> bool {
        subject.names().any(|own| self.are_parted(own, name))
    }

    /// Whether the user has said that these are two names.
    pub fn are_parted(&self, a: &str, b: &str) -> bool {
        let mut pairs = self.dismissed.iter().flat_map(|it| it.heard.iter().map(|heard| [key(&it.name), key(heard)]));
        pairs.any(|pair| pair == [key(a), key(b)] || pair == [key(b), key(a)])
    }
}

/// Those that the user has hidden, under the names that their records and the glossary give them.
pub fn hidden_subjects(chronicle: &Chronicle, naming: &Naming) -> Vec<HiddenSubject> {
    let mut all = by_records(chronicle);
    add_unlisted(&mut all, chronicle);
    // Someone who turns out to be a player character keeps a secret name, and the character's own is none.
    let is_party = |name: &str| chronicle.sessions.iter().any(|it| it.table.characters().exact(name).is_some());
    all.retain_mut(|hidden| {
        hidden.other_names.retain(|name| !hidden.is_person || !is_party(name));
        !(hidden.is_person && is_party(&hidden.name))
            || hidden.other_names.first().map(|other| hidden.name.clone_from(other)).is_some()
    });
    for hidden in all.iter_mut().filter(|hidden| hidden.is_hidden_everywhere) {
        let listed: Vec<_> = hidden.names().filter_map(|name| naming.glossary.exact(name)).collect();
        hidden.other_names.extend(listed.iter().flat_map(|entry| entry.spellings()).map(str::to_owned));
    }
    all
}

impl HiddenSubject {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [&self.name].into_iter().chain(&self.other_names).map(String::as_str)
    }

    fn new(name: &str, is_person: bool) -> Self {
        let (other_names, heard, sessions, subjects, doubles, is_hidden_everywhere) = Default::default();
        Self { name: name.to_owned(), other_names, heard, is_person, is_hidden_everywhere, sessions, subjects, doubles }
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
        let is_person = entry.lists_person();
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
pub fn is_title_in(entry: &Entry, session: &Session) -> bool {
    let mut title = NameIndex::default();
    title.insert(ids(without_article(entry.doer().unwrap_or_default())), ());
    let mut lines = entry.cited().map(|at| session.lines.at(at).text);
    lines.any(|line| title.find(line, &words(line)).any(|(found, ())| found.is_title()))
}

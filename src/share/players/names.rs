//! Telling where a text names someone or something hidden, and where it only has the same everyday word.

use super::{
    subjects::{AlsoHidden, HiddenSubject, Naming},
    words::{NameIndex, Use, ids, is_ordinary, is_plain, words},
};
use crate::share::chronicle::{Chronicle, Entry};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use stages::{
    chunk::WordId,
    dnd::{
        link::is_named,
        vocabulary::{is_everyday, is_grammar, is_kind_of_being},
    },
    names::{Sound, bare_key, is_title, key, near_miss, singular, without_article},
};
use std::{collections::BTreeSet, ops::RangeInclusive};

#[derive(Default)]
pub struct HiddenNames {
    index: NameIndex<Meaning>,
    subjects: Vec<HiddenSubject>,
    /// For each subject and session, the lines in and around its records.
    near: HashMap<(usize, usize), Vec<RangeInclusive<usize>>>,
}

/// Where a text stands.
#[derive(Clone, Copy)]
pub enum Whence<'a> {
    Anywhere,
    Session(usize),
    /// A session and a line.
    Line(usize, usize),
    Record(usize, &'a Entry),
}

struct Meaning {
    subject: usize,
    counts: Counts,
    is_local: bool,
}

/// When some words count as the subject's name.
#[derive(Clone, Copy, PartialEq)]
enum Counts {
    Always,
    /// They are everyday words, and all of a name: as a name, as a title, or as "the book" near its records.
    AsWhole,
    /// They are everyday words, and part of a name or a mishearing of it.
    AsName,
}

/// The distinct words of all transcripts, with the sessions that have them.
pub type Vocabulary<'a> = HashMap<WordId, (&'a str, Vec<usize>)>;

const NEAR_LINES: usize = 12;
/// Shorter parts of a name, such as "de", turn up anywhere.
const SHORTEST_PART: usize = 3;
/// Two invented words that are this alike, and not short, are one.
const LEAST_LIKENESS: f32 = 0.92;
const SHORT_SOUND: f32 = 3.6;

impl HiddenNames {
    pub fn of(
        subjects: Vec<HiddenSubject>,
        chronicle: &Chronicle,
        naming: &Naming,
        also: &mut BTreeSet<AlsoHidden>,
    ) -> Self {
        let mut names = Self::default();
        if subjects.is_empty() {
            return names;
        }
        let (shown, vocabulary) = (Shown::of(chronicle, &subjects, naming), vocabulary(chronicle));
        let invented = vocabulary.par_iter().filter(|(id, (word, _))| !shown.words.contains(*id) && !is_everyday(word));
        let invented: Vec<_> = invented.map(|(_, (word, _))| (*word, Sound::of(word))).collect();
        for (at, subject) in subjects.iter().enumerate() {
            let mut add = |name: &str, counts, is_local: bool| {
                let is_local = is_local || !subject.is_hidden_everywhere;
                for form in forms(name, counts)
                    .into_iter()
                    .filter(|form| counts != Counts::Always || !shown.is_word(form, name))
                {
                    names.index.insert(form, Meaning { subject: at, counts, is_local });
                }
            };
            let mut telling = BTreeSet::new();
            for name in subject.names() {
                let (bare, is_own) = (without_article(name), name == subject.name);
                let is_shared = shown.shares(subject, bare, is_own);
                let is_description = if subject.is_person { !is_named(name) } else { !is_own && is_plain(name) };
                match (is_shared, is_description || is_ordinary(bare)) {
                    (true, _) if is_own => add(bare, Counts::AsWhole, true),
                    (true, _) => {}
                    (false, true) => add(bare, Counts::AsWhole, is_description && !is_own),
                    (false, false) => add(bare, Counts::Always, false),
                }
                if subject.is_person && !is_shared && !is_description && bare != name {
                    add(name, Counts::Always, false);
                }
                telling.extend(parts(bare, subject, &vocabulary).filter(|part| !shown.shares(subject, part, false)));
            }
            telling
                .iter()
                .for_each(|part| add(part, if is_plain(part) { Counts::AsName } else { Counts::Always }, false));

            let is_dismissed = |word: &str| {
                let pairs = naming.dismissed.iter().flat_map(|it| it.heard.iter().map(move |heard| [&it.name, heard]));
                let is_own = |name: &str| subject.names().chain(telling.iter().copied()).any(|it| key(it) == key(name));
                pairs.flat_map(|[a, b]| [[a, b], [b, a]]).any(|[a, b]| key(a) == key(word) && is_own(b))
            };
            let sounds = telling.iter().filter(|part| subject.is_hidden_everywhere && !is_plain(part));
            let alike = sounds.flat_map(|part| sounding_like(part, &invented)).filter(|word| !is_dismissed(word));
            let heard = subject.heard.iter().map(String::as_str).filter(|it| !shown.people.contains(&WordId::of(it)));
            let known: HashSet<_> = subject.names().chain(telling.iter().copied()).map(key).collect();
            for name in heard.chain(alike).filter(|name| !known.contains(&key(name))) {
                add(name, if is_ordinary(name) { Counts::AsName } else { Counts::Always }, false);
                let is_new = |word: &str| !known.contains(&key(word));
                if name.split(' ').all(is_new) {
                    also.insert(AlsoHidden { with: subject.name.clone(), name: name.to_owned() });
                }
            }
        }
        for (number, session) in chronicle.sessions.iter().enumerate() {
            for entry in session.entries.iter().filter(|entry| entry.hidden) {
                let Some(at) = subjects.iter().position(|it| entry.subject.is_some_and(|at| it.subjects.contains(&at)))
                else {
                    continue;
                };
                let around = entry.spans.iter().map(|it| it.start().saturating_sub(NEAR_LINES)..=it.end() + NEAR_LINES);
                names.near.entry((at, number)).or_default().extend(around);
            }
        }
        Self { subjects, ..names }
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub fn are_in(&self, text: &str, whence: Whence) -> bool {
        !self.is_empty() && self.index.find(text, &words(text)).any(|(found, it)| self.counts(&found, it, whence))
    }

    /// The first of the names that are secret wherever and however they are written.
    pub fn beyond_doubt<'a>(&self, text: &'a str) -> Option<&'a str> {
        let words = if self.is_empty() { Vec::new() } else { words(text) };
        let mut found = self.index.find(text, &words);
        found.find(|(_, it)| it.counts == Counts::Always && !it.is_local).map(|(found, _)| &text[found.bytes()])
    }

    /// Whether a field that holds a name has, as a whole, that of a hidden subject.
    pub fn is_hidden(&self, name: &str, session: usize) -> bool {
        let is_whole = |found: &Use| key(&name[found.bytes()]) == bare_key(name);
        let is_here = |it: &Meaning| match it.counts {
            Counts::Always if !it.is_local => true,
            counts => counts != Counts::AsName && self.subjects[it.subject].sessions.contains(&session),
        };
        !self.is_empty() && self.index.find(name, &words(name)).any(|(found, it)| is_whole(&found) && is_here(it))
    }

    fn counts(&self, found: &Use, &Meaning { subject: at, counts, is_local }: &Meaning, whence: Whence) -> bool {
        let subject = &self.subjects[at];
        let session = match whence {
            Whence::Anywhere => None,
            Whence::Session(number) | Whence::Line(number, _) | Whence::Record(number, _) => Some(number),
        };
        let is_near = |line: usize| {
            let mut around = session.and_then(|number| self.near.get(&(at, number))).into_iter().flatten();
            around.any(|lines| lines.contains(&line))
        };
        let is_name =
            || if subject.is_person && is_named(&subject.name) { found.may_be_name() } else { found.is_name() };
        let is_title =
            || found.is_title() || (subject.is_person && !is_local && found.is_definite() && found.is_caseless());
        let refers_back = || match whence {
            Whence::Line(_, line) => found.is_definite() && is_near(line),
            Whence::Record(_, entry) => entry.cited().any(is_near),
            _ => false,
        };
        (!is_local || session.is_some_and(|number| subject.sessions.contains(&number)))
            && match counts {
                Counts::Always => true,
                Counts::AsWhole => is_name() || is_title() || refers_back(),
                Counts::AsName => is_name(),
            }
    }
}

/// The words of the names that players may see.
struct Shown {
    words: HashSet<WordId>,
    /// Those of people, and the whole of their names. A family name that others bear is no secret.
    people: HashSet<WordId>,
    /// Only those of the party, and of people with a full name. "Oda Double" is no other Oda.
    namesakes: HashSet<WordId>,
    party: HashSet<WordId>,
}

impl Shown {
    fn of(chronicle: &Chronicle, hidden: &[HiddenSubject], naming: &Naming) -> Self {
        let listings = chronicle.sessions.iter().flat_map(|it| &it.entries).filter(|it| it.is_listing() && !it.hidden);
        let is_local =
            |entry: &&Entry| hidden.iter().any(|it| entry.subject.is_some_and(|at| it.subjects.contains(&at)));
        let listings = listings.filter(|entry| !is_local(entry));
        let npcs = listings.clone().filter(|entry| entry.lane.subjects().is_some_and(|it| it.are_people));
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
        let all = people.iter().copied().chain(listings.filter_map(Entry::doer)).chain(glossary);
        let is_full = |name: &&&str| name.split(' ').filter(|word| !is_plain(word)).count() > 1;
        Self {
            words: all.flat_map(ids).collect(),
            namesakes: whole_and_parts(people.iter().filter(is_full).chain(&party)),
            people: whole_and_parts(people.iter()),
            party: whole_and_parts(party.iter()),
        }
    }

    /// Whether someone whom players know bears this name of `subject` too. Who is named after a place gives it away.
    fn shares(&self, subject: &HiddenSubject, name: &str, is_own: bool) -> bool {
        let bearers = match (subject.is_person, is_own) {
            (true, true) => &self.namesakes,
            (true, false) => &self.people,
            (false, _) => &self.party,
        };
        bearers.contains(&WordId::of(name))
    }

    /// Whether `form`, such as a plural of `name`, is another's name.
    fn is_word(&self, form: &[WordId], name: &str) -> bool {
        matches!(form, [word] if self.people.contains(word) && *word != WordId::of(name))
    }
}

fn whole_and_parts<'a>(names: impl Iterator<Item = &'a &'a str>) -> HashSet<WordId> {
    names.flat_map(|name| name.split(' ').chain([*name])).map(WordId::of).collect()
}

/// The name as it is, in the plural or the singular, and written as one word.
fn forms(name: &str, counts: Counts) -> Vec<Vec<WordId>> {
    let mut forms = vec![ids(name)];
    if counts != Counts::AsName {
        forms.push(ids(&format!("{name}s")));
    }
    if counts == Counts::Always && !is_everyday(&key(name)) {
        forms.push(vec![WordId::of(name)]);
    }
    if counts == Counts::Always && name.contains(' ') && singular(name) != key(name) {
        forms.push(ids(name.trim_end_matches('s')));
    }
    forms
}

/// The words of a name that could stand for it, as "Oda" does for "Oda Fenwright".
fn parts<'a>(name: &'a str, subject: &HiddenSubject, vocabulary: &Vocabulary) -> impl Iterator<Item = &'a str> {
    // "Oda's brother" does not give Oda away, nor "Oda of Saltmere" the town, unless it is spoken of only with her.
    let is_only_with_it = |word: &str| {
        let sessions = vocabulary.get(&WordId::of(word)).into_iter().flat_map(|(_, sessions)| sessions);
        sessions.into_iter().all(|session| subject.sessions.contains(session))
    };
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
    Vec::from_iter(parts.map(|(_, word)| word)).into_iter()
}

fn sounding_like<'a>(name: &str, invented: &[(&'a str, Sound)]) -> Vec<&'a str> {
    let own = Sound::of(name);
    let is_alike = |(word, sound): &&(&str, Sound)| {
        (own.length() > SHORT_SOUND && own.likeness(sound) >= LEAST_LIKENESS) || near_miss(word, name)
    };
    invented.par_iter().filter(is_alike).map(|(word, _)| *word).collect()
}

fn vocabulary(chronicle: &Chronicle) -> Vocabulary<'_> {
    let by_session = chronicle.sessions.par_iter().map(|session| {
        let words = session.lines.iter().flat_map(|line| words(line.text));
        HashMap::from_iter(words.map(|word| (word.id, word.text)))
    });
    let mut all = Vocabulary::default();
    for (number, words) in by_session.collect::<Vec<_>>().into_iter().enumerate() {
        words.into_iter().for_each(|(id, word)| all.entry(id).or_insert((word, Vec::new())).1.push(number));
    }
    all
}

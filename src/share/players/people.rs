//! Puts characters, or "GM", in place of the people at the table, in speakers' labels and in text.

use super::{
    speech::{Speech, is_cased},
    words::{NameIndex, Use, ids, is_ordinary, words},
};
use crate::{
    campaign::Settings,
    share::chronicle::{Chronicle, Entry, Session},
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use stages::{
    chunk::WordId,
    dnd::{
        lane::Holds,
        reference::{Catalog, Member, Table, is_joint},
        vocabulary::{is_everyday, is_grammar},
    },
    names::{is_title, key},
    read::is_anonymous,
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// The people of a campaign, while the chronicle still has every line.
pub struct People {
    /// By label, for the sessions that have nothing else for it.
    everywhere: BTreeMap<String, Shown>,
    /// By session and label.
    sessions: Vec<BTreeMap<String, Shown>>,
    /// By session, whether most of its lines are written with capitals.
    have_capitals: Vec<bool>,
    /// Surnames and fuller first names that the transcripts have, each with the first name that a label has.
    more_names: Vec<(String, WordId)>,
    /// The names of the story. Their words stay, though a person at the table may share one.
    story: Vec<Vec<WordId>>,
    story_words: HashSet<WordId>,
    /// The words of labels that this table mostly writes without a capital, though the word list lacks them.
    common: HashSet<WordId>,
}

/// What players see in place of a label. Where two labels share a name, the later kind has it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Shown {
    /// It is no one's real name.
    AsItIs,
    Someone,
    /// Numbered within a session, from 1.
    Guest(usize),
    /// A character, or the game master.
    Role(String),
}

/// How one session's people are shown.
struct Cast<'a> {
    /// With no replacement, the words stay. The flag is set for everyday words.
    names: NameIndex<(Option<String>, bool)>,
    story_words: &'a HashSet<WordId>,
    has_capitals: bool,
}

/// A label that is also an NPC's name, and has fewer of a session's lines than one in so many, is that NPC speaking.
const RARELY: usize = 30;

impl People {
    pub fn of(chronicle: &Chronicle, settings: &Settings, speech: &Speech) -> Self {
        let (characters, spells) =
            (settings.characters(), Catalog::with_homebrew(settings.spells.iter().cloned().collect()));
        let given: Vec<_> =
            settings.glossary.iter().chain(characters.entries()).flat_map(|it| it.spellings()).collect();
        let keys: HashSet<_> = given.iter().map(|name| key(name)).collect();
        let sessions: Vec<_> = chronicle.sessions.par_iter().map(|session| labels(session, settings, &keys)).collect();

        let is_person = |label: &&String| !is_anonymous(label) && !keys.contains(&key(label));
        let mut everywhere: BTreeMap<_, _> =
            settings.labels().filter(is_person).map(|it| (it.clone(), Shown::Someone)).collect();
        for (label, shown) in sessions.iter().flatten() {
            match shown {
                Shown::Role(_) => everywhere.insert(label.clone(), shown.clone()),
                Shown::Guest(_) => everywhere.insert(label.clone(), Shown::Guest(1)),
                _ => None,
            };
        }

        let people: HashSet<_> =
            everywhere.keys().chain(sessions.iter().flat_map(BTreeMap::keys)).flat_map(|it| ids(it)).collect();
        let is_another = |name: &&str| {
            let words = words(name);
            words.iter().any(|it| it.is_capital() && !people.contains(&it.id) && !is_title(it.text))
                && words.iter().all(|word| word.text != "s")
        };
        let listings = chronicle.sessions.iter().flat_map(|session| &session.entries).filter(|it| it.is_listing());
        let spells = spells.all().entries().iter().flat_map(|entry| entry.spellings()).filter(|it| it.contains(' '));
        let story: BTreeSet<_> = listings.filter_map(Entry::doer).filter(is_another).chain(given).map(ids).collect();
        let story_words = story.iter().flatten().copied().collect();
        let story =
            story.into_iter().chain(spells.map(ids)).filter(|name| name.iter().any(|word| people.contains(word)));
        let more_names = more_names(speech, &everywhere, &story_words);
        let has_capitals =
            |Session { lines, .. }: &Session| 2 * lines.iter().filter(|line| is_cased(line.text)).count() > lines.len();
        Self {
            everywhere,
            sessions,
            have_capitals: chronicle.sessions.par_iter().map(has_capitals).collect(),
            more_names,
            story: story.collect(),
            story_words,
            common: mostly_lower_case(speech, &people),
        }
    }

    /// Afterwards nothing in `chronicle` says who is at the table.
    pub fn replace(&self, chronicle: &mut Chronicle) {
        let sessions = chronicle.sessions.par_iter_mut().zip(&self.sessions).zip(&self.have_capitals);
        sessions
            .for_each(|((session, labels), &has_capitals)| self.cast(labels, has_capitals).replace_in(session, labels));
        let cast = self.cast(&BTreeMap::new(), true);
        let names = chronicle.subjects.iter_mut().flat_map(|it| it.aliases.iter_mut().chain([&mut it.name]));
        names.chain([&mut chronicle.name]).for_each(|name| *name = cast.text(name));
    }

    fn cast(&self, own: &BTreeMap<String, Shown>, has_capitals: bool) -> Cast<'_> {
        let labels = self.everywhere.iter().filter(|(label, _)| !own.contains_key(*label)).chain(own);
        let mut meanings = BTreeMap::<_, (BTreeSet<_>, bool)>::new();
        for (label, shown) in labels.filter(|(_, shown)| **shown != Shown::AsItIs) {
            for name in names_in(label) {
                let is_ordinary = is_ordinary(name) || self.common.contains(&WordId::of(name));
                // One evening's "Rose" is an everyday word on all the others.
                if !is_ordinary || own.contains_key(label) || !matches!(shown, Shown::Guest(_)) {
                    meanings.entry(ids(name)).or_insert((BTreeSet::new(), is_ordinary)).0.insert(shown);
                }
            }
        }
        for (name, first) in &self.more_names {
            let shown = meanings.get(&vec![*first]).map(|(shown, _)| shown.clone()).unwrap_or_default();
            meanings.entry(ids(name)).or_insert((shown, is_ordinary(name)));
        }
        let mut names = NameIndex::default();
        self.story.iter().for_each(|name| names.insert(name.clone(), (None, false)));
        for (name, (shown, is_ordinary)) in meanings {
            let is_shared = shown.iter().filter(|it| matches!(it, Shown::Role(_))).count() > 1;
            let shown = shown.last().filter(|_| !is_shared).unwrap_or(&&Shown::Someone).words();
            names.insert(name, (shown, is_ordinary));
        }
        Cast { names, story_words: &self.story_words, has_capitals }
    }
}

impl Shown {
    fn words(&self) -> Option<String> {
        match self {
            Self::AsItIs => None,
            Self::Someone => Some("someone".to_owned()),
            Self::Guest(1) => Some("Guest".to_owned()),
            Self::Guest(number) => Some(format!("Guest {number}")),
            Self::Role(role) => Some(role.clone()),
        }
    }
}

/// A session's speakers, and the other labels of those at its table. `given` has the keys of the story's names.
fn labels(session: &Session, settings: &Settings, given: &HashSet<String>) -> BTreeMap<String, Shown> {
    let table = &session.table;
    let role = |person: &str| {
        let played: Vec<_> = table.played_by(person).map(|member| member.character.as_str()).collect();
        match played[..] {
            _ if table.is_gm(person) => Some("GM".to_owned()),
            [] => table.character_of(person).map(str::to_owned),
            _ => Some(played.join("/")),
        }
    };
    let mut counts = BTreeMap::<_, usize>::new();
    session.lines.iter().filter_map(|line| line.speaker).for_each(|label| *counts.entry(label).or_default() += 1);
    let npcs = session.entries.iter().filter(|entry| entry.lists_person());
    let npcs: HashSet<_> = npcs.filter_map(Entry::doer).map(key).collect();
    let keys: HashSet<_> = counts.keys().map(|label| key(label)).collect();
    let (mut speakers, mut guests) = (Vec::from_iter(counts), 0);
    speakers.sort_by_key(|&(_, count)| Reverse(count));
    let speakers = speakers.into_iter().map(|(label, count)| {
        let is_npc = !table.seats(label) && npcs.contains(&key(label)) && count * RARELY < session.lines.len();
        let are_several = is_joint(label, |person| keys.contains(&key(person)) || table.seats(person));
        let stays =
            is_npc || are_several || is_anonymous(label) || (given.contains(&key(label)) && !table.seats(label));
        let shown = role(label).map(Shown::Role).or(stays.then_some(Shown::AsItIs)).unwrap_or_else(|| {
            guests += 1;
            Shown::Guest(guests)
        });
        (label.to_owned(), shown)
    });
    let mut labels: BTreeMap<_, _> = speakers.collect();
    let people = settings.people(&session.id, session.order).0;
    for (label, person) in settings.labels().filter_map(|label| Some((label, people.person(label)?))) {
        labels.extend(
            role(person).map(Shown::Role).or_else(|| labels.get(person).cloned()).map(|it| (label.clone(), it)),
        );
    }
    labels
}

/// A label, and those of its words by which a person may be called.
fn names_in(label: &str) -> impl Iterator<Item = &str> {
    let words = words(label);
    let is_unspaced = words.iter().all(|word| word.text.chars().count() == 1);
    let parts = words.into_iter().map(|word| word.text.trim_end_matches(|c: char| c.is_ascii_digit()));
    let parts = parts.filter(move |part| part.len() > 2 && !is_unspaced && !is_title(part));
    // A name comes before what a label adds to it, as in "Noor (she/her)" and "noor_phone".
    let is_added = |part: &str| is_grammar(part) || (part.starts_with(char::is_lowercase) && is_everyday(part));
    let parts = parts.enumerate().filter(move |(at, part)| *at == 0 || !is_added(part)).map(|(_, part)| part);
    parts.chain([label]).filter(|name| !Table::default().is_gm(name) && !is_anonymous(name))
}

/// A label may be "Kit", while the table also says "Kit Marlow" and "Kitty Marlow".
fn more_names(speech: &Speech, labels: &BTreeMap<String, Shown>, story: &HashSet<WordId>) -> Vec<(String, WordId)> {
    let first_names: HashMap<_, _> =
        labels.keys().filter_map(|it| names_in(it).next()).map(|it| (WordId::of(it), key(it))).collect();
    let pairs = speech.sessions.iter().flat_map(|row| row.said.windows(2));
    let pairs = pairs.filter(|pair| pair[0].is_capitalized() && pair[1].is_capitalized() && pair[1].is_joined());
    let mut counts = BTreeMap::<_, usize>::new();
    for [first, second] in pairs.map(|pair| [0, 1].map(|at| speech.terms[pair[at].term()].text.as_str())) {
        *counts.entry((first, second)).or_default() += 1;
    }
    let is_free = |word: &str| word.len() > 2 && !story.contains(&WordId::of(word)) && !is_grammar(word);
    let mut found = Vec::new();
    for (&(first, surname), _) in counts.iter().filter(|((_, surname), count)| **count > 1 && is_free(surname)) {
        let Some(name) = first_names.get(&WordId::of(first)) else { continue };
        let fuller =
            counts.keys().filter(|(other, its)| *its == surname && key(other).starts_with(name) && is_free(other));
        found.extend(fuller.map(|(other, _)| *other).chain([surname]).map(|it| (it.to_owned(), WordId::of(first))));
    }
    found
}

fn mostly_lower_case(speech: &Speech, among: &HashSet<WordId>) -> HashSet<WordId> {
    const LEAST_MORE: usize = 5;
    let terms = among.iter().filter_map(|&word| Some(&speech.terms[speech.place(word)?]));
    terms.filter(|term| term.in_lower_case >= term.capitalized + LEAST_MORE).map(|term| term.id).collect()
}

impl Cast<'_> {
    fn replace_in(&self, session: &mut Session, labels: &BTreeMap<String, Shown>) {
        // What lists a person at the table as someone in the story would list a character twice.
        let shown: HashSet<_> = labels.values().filter_map(Shown::words).collect();
        let is_person = |name: &str| !shown.contains(name) && shown.contains(&self.name(name));
        session.entries.retain(|entry| !entry.names().next().is_some_and(is_person));
        for (holds, text) in session.entries.iter_mut().flat_map(|entry| entry.fields.texts_mut()) {
            match holds {
                Holds::Value | Holds::Spell => {}
                Holds::Text => *text = self.text(text),
                _ => *text = self.name(text),
            }
        }
        let speakers: BTreeMap<_, _> =
            labels.iter().map(|(label, it)| (&**label, it.words().unwrap_or_else(|| self.name(label)))).collect();
        let lines =
            session.lines.rewritten(|_, line| (line.speaker.map(|label| &*speakers[label]), self.text(line.text)));
        session.lines = lines.into();
        session.id = self.text(&session.id);
        session.title = session.title.as_deref().map(|title| self.text(title));
        let party = session.table.party().iter().map(|member| Member { player: None, ..member.clone() });
        session.table = Table::new(Vec::new(), party.collect(), Vec::new());
    }

    fn text(&self, text: &str) -> String {
        self.replaced(text, |found| self.is_name(found))
    }

    /// For a text that may as a whole be a name, or several.
    fn name(&self, name: &str) -> String {
        let is_among = |found: &Use| {
            name.split([',', '&', '/', '+'])
                .flat_map(|it| it.split(" and "))
                .any(|it| key(it) == key(&name[found.bytes()]))
        };
        self.replaced(name, |found| self.is_name(found) || is_among(found))
    }

    fn is_name(&self, found: &Use) -> bool {
        found.has_capital_of_name() || found.is_person_spoken_to() || (!self.has_capitals && found.may_be_name())
    }

    /// `is_name` decides where the words are everyday ones.
    fn replaced(&self, text: &str, is_name: impl Fn(&Use) -> bool) -> String {
        let (words, mut replaced, mut done) = (words(text), String::new(), 0);
        for (found, (shown, is_ordinary)) in self.names.find(text, &words) {
            let bytes = found.bytes();
            let follows_a_name = || done > 0 && found.is_bare() && matches!(&text[done..bytes.start], " and " | " or ");
            if bytes.start < done || (*is_ordinary && !is_name(&found) && !follows_a_name()) {
                continue;
            }
            replaced.extend([&text[done..bytes.start], shown.as_deref().unwrap_or(&text[bytes.clone()])]);
            // The settings may have only a first name, and the surname after it gives as much away.
            let surname = found.after().filter(|next| {
                let is_unknown = next.text.len() > 2 && !is_grammar(next.text) && !self.story_words.contains(&next.id);
                shown.is_some() && next.is_capital() && is_unknown && !found.is_caseless()
            });
            done = surname.map_or(bytes.end, |surname| surname.end());
        }
        replaced + &text[done..]
    }
}

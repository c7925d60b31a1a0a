//! Who and what has a page of their own, and which entries belong on it.

use super::{Chronicle, Entry, Part, Place, Session, directory::Directory};
use stages::{
    dnd::{
        self,
        lane::{Holds, LaneRecord, Wording, Words},
        records::{Item, Npc, SpellCast},
    },
    names::{bare_key, is_proper},
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A player character, an NPC, an item, a place, a faction or a spell, across all sessions.
pub struct Subject {
    /// Its id in `out/campaign/`. A character has none.
    pub id: Option<String>,
    pub kind: Kind,
    pub name: String,
    pub aliases: Vec<String>,
    /// Who plays a character.
    pub players: Vec<String>,
    /// A character who is not in the party.
    pub is_guest: bool,
    /// Every entry that names it, in order.
    pub entries: Vec<Place>,
}

/// The player characters, or the subjects of one linked lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    /// Empty for the characters.
    pub lane: &'static str,
}

impl Kind {
    pub const CHARACTER: Self = Self { lane: "" };
    pub const NPC: Self = Self { lane: Npc::LANE };
    pub const ITEM: Self = Self { lane: Item::LANE };
    pub const SPELL: Self = Self { lane: SpellCast::LANE };

    pub fn all() -> impl Iterator<Item = Self> {
        let listed = dnd::lanes().iter().filter(|lane| lane.subjects().is_some());
        [Self::CHARACTER].into_iter().chain(listed.map(|lane| Self { lane: &lane.name })).chain([Self::SPELL])
    }

    pub fn singular(self) -> &'static str {
        let listed = dnd::lanes().iter().find(|lane| lane.name == self.lane).and_then(|lane| lane.subjects());
        listed.map_or(if self == Self::SPELL { "Spell" } else { "Character" }, |subjects| subjects.singular)
    }

    pub fn plural(self) -> String {
        format!("{}s", self.singular())
    }
}

impl Subject {
    pub fn new(kind: Kind, name: String, aliases: Vec<String>) -> Self {
        Self { id: None, kind, name, aliases, players: Vec::new(), is_guest: false, entries: Vec::new() }
    }

    /// Its name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    /// Its entries, a session at a time.
    pub fn by_session(&self) -> impl Iterator<Item = &[Place]> {
        self.entries.chunk_by(|a, b| a.0 == b.0)
    }

    /// A "guard", who is someone else in another session.
    pub fn is_nameless(&self) -> bool {
        self.kind == Kind::NPC && !is_proper(&self.name) && self.by_session().count() <= 1
    }
}

impl Chronicle {
    /// Words each entry, and lists it under the subjects that it names. Subjects with no entry go.
    pub fn cross_reference(&mut self) {
        self.drop_unused_subjects();
        let anywhere = Directory::of_campaign(&self.subjects);
        let (characters, guests) = (self.add_characters(), self.add_guests(&anywhere));
        for (number, session) in self.sessions.iter_mut().enumerate() {
            let here = Directory::of_session(session, &self.subjects);
            let named = |name: &str| match session.table.characters().exact(name) {
                Some(character) => characters.get(&character.name).copied(),
                None => here.find(name, &anywhere).or_else(|| guests.get(name).copied()),
            };
            for entry in session.entries.iter_mut().chain(&mut session.rejected) {
                (entry.headline, entry.details) = worded(entry, &named);
            }
            for (at, entry) in session.entries.iter().enumerate() {
                for subject in entry.named() {
                    let entries = &mut self.subjects[subject].entries;
                    if entries.last() != Some(&(number, at)) {
                        entries.push((number, at));
                    }
                }
            }
        }
    }

    /// With their places among the subjects.
    pub fn subjects_of(&self, kind: Kind) -> impl Iterator<Item = (usize, &Subject)> {
        self.subjects.iter().enumerate().filter(move |(_, subject)| subject.kind == kind)
    }

    /// The fullest description that a subject's records give, and that record. The first is often a mere mention.
    pub fn described(&self, subject: usize) -> Option<(Place, &str)> {
        let entries = self.subjects[subject].entries.iter().map(|&place| (place, self.entry(place)));
        let own = entries.filter(|(_, entry)| entry.subject == Some(subject) && entry.is_listing());
        let texts = own.filter_map(|(place, entry)| Some((place, entry.texts(|holds| holds == Holds::Text).next()?)));
        let texts = texts.filter(|(_, text)| !text.is_empty());
        texts.max_by_key(|&(place, text)| (!self.entry(place).is_unconfirmed, text.len()))
    }

    pub fn description(&self, subject: usize) -> &str {
        self.described(subject).map_or("", |(_, text)| text)
    }

    /// The name to file a subject under. That of someone nameless says where they were met, so that
    /// it never passes to another "guard".
    pub fn filing_name(&self, subject: &Subject) -> String {
        match subject.entries.first().filter(|_| subject.is_nameless()) {
            Some(&(session, _)) => format!("{} in {}", subject.name, self.sessions[session].id),
            None => subject.name.clone(),
        }
    }

    /// The link may have named a subject after a record that is gone, or after a glossary's true name.
    pub fn rename_subjects(&mut self) {
        let mut known = HashMap::<_, Vec<_>>::new();
        let entries = self.sessions.iter().flat_map(|session| &session.entries);
        for entry in entries.filter(|entry| entry.names().next().is_some()) {
            entry.subject.inspect(|&at| known.entry(at).or_default().extend(entry.names()));
        }
        for (at, names) in known {
            let (subject, keys) =
                (&mut self.subjects[at], names.iter().map(|name| bare_key(name)).collect::<HashSet<_>>());
            if !keys.contains(&bare_key(&subject.name)) {
                subject.name = names.first().copied().unwrap_or_default().to_owned();
            }
            subject
                .aliases
                .retain(|alias| keys.contains(&bare_key(alias)) && bare_key(alias) != bare_key(&subject.name));
        }
    }

    fn drop_unused_subjects(&mut self) {
        let mut places = vec![None; self.subjects.len()];
        let entries: Vec<&mut Entry> = self.sessions.iter_mut().flat_map(|session| &mut session.entries).collect();
        entries.iter().filter_map(|entry| entry.subject).for_each(|subject| places[subject] = Some(0));
        places.iter_mut().flatten().zip(0..).for_each(|(place, new)| *place = new);
        entries.into_iter().for_each(|entry| entry.subject = entry.subject.and_then(|old| places[old]));
        let mut places = places.iter();
        self.subjects.retain(|_| places.next().is_some_and(Option::is_some));
    }

    /// Returns each character's place among the subjects.
    fn add_characters(&mut self) -> HashMap<String, usize> {
        let mut places = HashMap::new();
        for member in self.sessions.iter().flat_map(|session| session.table.party()) {
            let at = *places.entry(member.character.clone()).or_insert_with(|| {
                self.subjects.push(Subject::new(Kind::CHARACTER, member.character.clone(), member.aliases.clone()));
                self.subjects.len() - 1
            });
            let players = &mut self.subjects[at].players;
            players.extend(member.player.clone().filter(|player| !players.contains(player)));
        }
        places
    }

    /// Returns the place among the subjects for each name of a guest's character. "Ann" is short for "Annika".
    fn add_guests(&mut self, others: &Directory) -> HashMap<String, usize> {
        // Players may get none of a guest's records.
        let is_named = |session: &Session, name: &str| {
            session.entries.iter().flat_map(|entry| entry.texts(Holds::is_name)).any(|it| it == name)
        };
        let names = self.sessions.iter().flat_map(|it| it.guests.iter().filter(|name| is_named(it, name)));
        let names: BTreeSet<_> = names.filter(|name| others.find(name, others).is_none()).collect();
        let mut places = HashMap::new();
        for name in names.into_iter().rev() {
            match self.subjects.last_mut().filter(|last| last.is_guest && last.name.starts_with(name)) {
                Some(fuller) => fuller.aliases.push(name.clone()),
                None => self
                    .subjects
                    .push(Subject { is_guest: true, ..Subject::new(Kind::CHARACTER, name.clone(), Vec::new()) }),
            }
            places.insert(name.clone(), self.subjects.len() - 1);
        }
        places
    }
}

/// The headline and the details of `entry`. `named` gives the subject whom a name means in its session.
fn worded(entry: &Entry, named: &dyn Fn(&str) -> Option<usize>) -> (Vec<Part>, Vec<Vec<Part>>) {
    let Wording { headline, details } = entry.fields.wording();
    let line = |words: Vec<Words>| {
        let parts = words.into_iter().map(|words| match words {
            Words::Plain(text) => Part::plain(text),
            Words::Subject(text) => Part { text, subject: entry.subject },
            Words::Name(text) => Part { subject: named(&text), text },
        });
        Some(parts.collect::<Vec<_>>()).filter(|parts| parts.iter().any(|part| !part.text.is_empty()))
    };
    let untitled = || vec![Part::plain("Untitled")];
    let mut headline = line(headline).unwrap_or_else(untitled);
    // In the headline, so that no page, note or search result can show the record without it.
    headline.extend(entry.is_unconfirmed.then(Part::unconfirmed));
    (headline, details.into_iter().filter_map(line).collect())
}

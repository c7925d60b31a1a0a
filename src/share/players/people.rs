//! Puts characters, or "GM", in place of the people at the table, in speakers' labels and in text.

use super::words::{NameIndex, Use, ids, is_ordinary, words};
use crate::{
    campaign::Settings,
    share::chronicle::{Chronicle, Entry, Session},
};
use foldhash::HashSet;
use rayon::prelude::*;
use stages::{
    chunk::WordId,
    dnd::{
        lane::Holds,
        reference::{Member, Table, is_joint},
        vocabulary::{is_everyday, is_grammar},
    },
    names::{is_title, key},
    read::is_anonymous,
};
use std::collections::{BTreeMap, BTreeSet};

/// The people of a campaign, while the chronicle still has every line.
pub struct People {
    /// Every label and name, with what players see in its place wherever a session has nothing else for it.
    shown_as: BTreeMap<String, String>,
    /// The names of the story. Their words stay, though a person at the table may share one.
    story: BTreeSet<String>,
    /// By session: each speaker, and what players see in their place.
    speakers: Vec<BTreeMap<String, String>>,
}

/// How one session's people are shown.
struct Cast<'a> {
    /// With `None`, the words stay.
    names: NameIndex<(Option<&'a str>, bool)>,
    story_words: HashSet<WordId>,
}

const GM: &str = "GM";
const GUEST: &str = "Guest";
/// For one who is ignored, and for a name that two people share.
const SOMEONE: &str = "someone";
/// A label that is also an NPC's name, and has fewer of a session's lines than one in so many, is that NPC speaking.
const RARELY: usize = 30;

impl People {
    pub fn of(chronicle: &Chronicle, settings: &Settings) -> Self {
        let glossary = settings.glossary.iter().flat_map(|entry| entry.spellings());
        let characters = settings.characters();
        let mut story: BTreeSet<_> = glossary.chain(characters.entries().iter().flat_map(|it| it.spellings())).map(str::to_owned).collect();
        let given: HashSet<_> = story.iter().map(|name| key(name)).collect();
        let speakers: Vec<_> = chronicle.sessions.par_iter().map(|session| speakers(session, &given)).collect();

        let mut shown_as = BTreeMap::new();
        shown_as.extend(settings.labels().map(|label| (label.clone(), SOMEONE.to_owned())));
        for (session, speakers) in chronicle.sessions.iter().zip(&speakers) {
            shown_as.extend(seated(session, settings).chain(speakers.clone()));
        }
        let is_person = |label: &String| !is_anonymous(label) && !is_joint(label, |_| true) && !given.contains(&key(label));
        shown_as.retain(|label, shown| label != shown && is_person(label));

        let listings = chronicle.sessions.iter().flat_map(|session| &session.entries).filter(|it| it.is_listing());
        let people: HashSet<_> = shown_as.keys().flat_map(|label| ids(label)).collect();
        let is_another = |name: &&str| words(name).iter().any(|it| it.is_capital() && !people.contains(&it.id) && !is_title(it.text));
        let is_possessive = |name: &&str| words(name).iter().any(|word| word.text == "s");
        story.extend(listings.filter_map(Entry::doer).filter(|it| is_another(it) && !is_possessive(it)).map(str::to_owned));
        Self { shown_as, story, speakers }
    }

    /// Afterwards nothing in `chronicle` says who is at the table.
    pub fn replace(&self, chronicle: &mut Chronicle, settings: &Settings) {
        chronicle.sessions.par_iter_mut().zip(&self.speakers).for_each(|(session, speakers)| {
            let mut shown_as = self.shown_as.clone();
            let here = seated(session, settings).chain(speakers.clone());
            shown_as.extend(here.filter(|(label, _)| self.shown_as.contains_key(label)));
            Cast::of(&shown_as, &self.story).replace_in(session, speakers);
        });
        let cast = Cast::of(&self.shown_as, &self.story);
        let names = chronicle.subjects.iter_mut().flat_map(|it| it.aliases.iter_mut().chain([&mut it.name]));
        names.chain([&mut chronicle.name]).for_each(|name| *name = cast.text(name));
    }
}

/// The labels that the settings give to those at this session's table.
fn seated<'a>(session: &'a Session, settings: &'a Settings) -> impl Iterator<Item = (String, String)> {
    let speakers = settings.people(&session.id).0;
    settings.labels().filter_map(move |label| Some((label.clone(), role(&session.table, speakers.person(label)?)?)))
}

fn role(table: &Table, person: &str) -> Option<String> {
    let played: Vec<_> = table.played_by(person).map(|member| member.character.as_str()).collect();
    match played[..] {
        _ if table.is_gm(person) => Some(GM.to_owned()),
        [] => table.character_of(person).map(str::to_owned),
        _ => Some(played.join("/")),
    }
}

/// `given` has the keys of the names that the settings know to be of the story.
fn speakers(session: &Session, given: &HashSet<String>) -> BTreeMap<String, String> {
    let mut counts = BTreeMap::<_, usize>::new();
    session.lines.iter().filter_map(|line| line.speaker).for_each(|label| *counts.entry(label).or_default() += 1);
    let npcs = session.entries.iter().filter(|entry| entry.lane.subjects().is_some_and(|it| it.are_people));
    let npcs: HashSet<_> = npcs.filter_map(Entry::doer).map(key).collect();
    let labels: HashSet<_> = counts.keys().map(|label| key(label)).collect();
    let mut guests = 0;
    let speakers = counts.iter().map(|(&label, &count)| {
        let is_npc = !session.table.seats(label) && npcs.contains(&key(label)) && count * RARELY < session.lines.len();
        let are_several = is_joint(label, |person| labels.contains(&key(person)) || session.table.seats(person));
        let stays = is_npc || are_several || is_anonymous(label) || given.contains(&key(label));
        let shown = role(&session.table, label).or(stays.then(|| label.to_owned())).unwrap_or_else(|| {
            guests += 1;
            if guests == 1 { GUEST.to_owned() } else { format!("{GUEST} {guests}") }
        });
        (label.to_owned(), shown)
    });
    speakers.collect()
}

impl<'a> Cast<'a> {
    fn of(shown_as: &'a BTreeMap<String, String>, story: &BTreeSet<String>) -> Self {
        let story_keys: HashSet<_> = story.iter().map(|name| key(name)).collect();
        let mut meanings = BTreeMap::new();
        for (label, shown) in shown_as {
            let words = words(label);
            let parts = words.iter().map(|word| word.text.trim_end_matches(|c: char| c.is_ascii_digit()));
            let is_unspaced = words.iter().all(|word| word.text.chars().count() == 1);
            let parts = parts.filter(|it| it.len() > 2 && !is_unspaced && !is_title(it) && !Table::default().is_gm(it));
            // A name comes before what a label adds to it, as in "Noor (she/her)" and "noor_phone".
            let parts = parts.enumerate().filter(|(at, it)| *at == 0 || !(is_grammar(it) || it.starts_with(char::is_lowercase) && is_everyday(it)));
            let names = parts.map(|(_, part)| part).chain([label.as_str()]);
            for name in names.filter(|name| !story_keys.contains(&key(name)) && !Table::default().is_gm(name)) {
                let (meaning, _) = meanings.entry(ids(name)).or_insert((shown.as_str(), is_ordinary(name)));
                if meaning != shown {
                    *meaning = if *meaning == SOMEONE { shown } else if shown == SOMEONE { meaning } else { GUEST };
                }
            }
        }
        let mut names = NameIndex::default();
        let people: HashSet<_> = meanings.keys().flatten().copied().collect();
        for name in story.iter().map(|name| ids(name)).filter(|name| name.iter().any(|word| people.contains(word))) {
            names.insert(name, (None, false));
        }
        for (name, (shown, is_ordinary)) in meanings {
            names.insert(name, (Some(shown), is_ordinary));
        }
        Self { names, story_words: story.iter().flat_map(|name| ids(name)).collect() }
    }

    fn replace_in(&self, session: &mut Session, speakers: &BTreeMap<String, String>) {
        // What lists a person at the table as someone in the story would list a character twice.
        let is_person = |name: &str| speakers.values().any(|shown| shown != name && *shown == self.text(name));
        session.entries.retain(|entry| !entry.names().next().is_some_and(is_person));
        for entry in &mut session.entries {
            let texts = entry.fields.texts_mut().into_iter().filter(|(holds, _)| !matches!(holds, Holds::Value | Holds::Spell));
            texts.for_each(|(holds, text)| *text = if holds.is_name() { self.name(text) } else { self.text(text) });
        }
        let shown: BTreeMap<_, _> = speakers.iter().map(|(label, it)| (&**label, if it == label { self.name(it) } else { it.clone() })).collect();
        session.lines = session.lines.rewritten(|line| (line.speaker.map(|label| &*shown[label]), self.text(line.text)));
        session.id = self.text(&session.id);
        session.title = session.title.as_deref().map(|title| self.text(title));
        let party = session.table.party().iter().map(|member| Member { player: None, ..member.clone() });
        session.table = Table::new(Vec::new(), party.collect(), Vec::new());
    }

    fn text(&self, text: &str) -> String {
        self.replaced(text, |found| found.may_be_name())
    }

    /// For a text that is known to be a name, or several.
    fn name(&self, name: &str) -> String {
        self.replaced(name, |found| found.may_be_name() || key(&name[found.bytes()]) == key(name) || is_joint(name, |_| true))
    }

    /// `is_name` decides where the words are everyday ones.
    fn replaced(&self, text: &str, is_name: impl Fn(&Use) -> bool) -> String {
        let (words, mut replaced, mut done) = (words(text), String::new(), 0);
        for (found, &(shown, is_ordinary)) in self.names.find(text, &words) {
            let bytes = found.bytes();
            if bytes.start < done || (is_ordinary && !is_name(&found)) {
                continue;
            }
            replaced.extend([&text[done..bytes.start], shown.unwrap_or(&text[bytes.clone()])]);
            // The settings may have only a first name, and the surname after it gives as much away.
            let surname = found.after().filter(|next| {
                let is_unknown = !is_everyday(next.text) && !self.story_words.contains(&next.id);
                shown.is_some() && next.is_capital() && is_unknown && !found.is_caseless()
            });
            done = surname.map_or(bytes.end, |surname| surname.end());
        }
        replaced + &text[done..]
    }
}

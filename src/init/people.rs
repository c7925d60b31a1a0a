//! Who sits at the table over all sessions, and as what.

use super::{
    characters::{Character, Evidence},
    labels::{self, Label, halves},
    surveyed::Surveyed,
};
use serde::Serialize;
use stages::{
    dnd::reference::{Voice, is_joint, likely_gm},
    names::{Folded, key},
    read::is_anonymous,
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

/// One person, under all their labels.
#[derive(Serialize)]
pub struct Speaker {
    pub label: String,
    pub other_labels: Vec<String>,
    pub sessions: usize,
    pub units: usize,
    pub guess: Guess,
    /// Two, where one followed the other.
    pub characters: Vec<Character>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Guess {
    Gm,
    Player,
    /// Someone who seldom comes, or says next to nothing.
    Guest,
    Bot,
    /// Several people at once.
    Joint,
    /// A diarizer's label.
    Anonymous,
}

impl Speaker {
    pub fn labels(&self) -> impl Iterator<Item = &String> {
        [&self.label].into_iter().chain(&self.other_labels)
    }
}

/// Everybody, those who say most first, and the usual GM's label. It also settles each session's GM.
pub fn of(sessions: &mut [Surveyed]) -> (Vec<Speaker>, Option<String>) {
    let mut speakers = speakers(sessions);
    let labels =
        speakers.iter().enumerate().flat_map(|(at, speaker)| speaker.labels().map(move |label| (key(label), at)));
    let people: HashMap<_, _> = labels.collect();
    let person = |label: &str| people[&key(label)];

    let mut wins = BTreeMap::<_, usize>::new();
    sessions.iter().filter_map(|session| session.gm.as_ref()).for_each(|gm| *wins.entry(person(gm)).or_default() += 1);
    // A diarizer's label is somebody else in each session.
    let lasting = wins.iter().filter(|(at, _)| wins.len() == 1 || speakers[**at].guess != Guess::Anonymous);
    let usual = lasting.max_by_key(|(at, count)| (**count, Reverse(**at))).map(|(at, _)| *at);
    for session in sessions.iter_mut().filter(|session| session.gm.is_some()) {
        let present =
            session.voices.iter().filter(|voice| Some(person(&voice.label)) == usual).max_by_key(|voice| voice.units);
        let gm = likely_gm(&session.voices, present.map(|voice| &*voice.label));
        session.gm = gm.map(|voice| speakers[person(&voice.label)].label.clone());
    }
    usual.inspect(|&at| speakers[at].guess = Guess::Gm);

    let mut evidence = Evidence::default();
    for (at, session) in sessions.iter().enumerate() {
        let is_gm = |label| session.gm.as_deref().map(person) == Some(person(label));
        // A GM says of every creature what it does, and answers whoever talks to one.
        for call in session.calls.iter().filter(|call| !is_gm(&call.by) || call.by != call.speaker) {
            let weight = if call.is_introduction { 4 } else { 1 + usize::from(is_gm(&call.by)) };
            evidence.add(&call.name, if is_gm(&call.speaker) { usize::MAX } else { person(&call.speaker) }, at, weight);
        }
    }
    let ids: Vec<_> = sessions.iter().map(|session| &*session.id).collect();
    let regulars =
        speakers.iter().enumerate().filter(|(_, speaker)| matches!(speaker.guess, Guess::Gm | Guess::Player));
    let names: Vec<_> = regulars.map(|(at, speaker)| (at, Folded::new(halves(&speaker.label).0))).collect();
    for (at, speaker) in speakers.iter_mut().enumerate().filter(|(_, speaker)| speaker.guess == Guess::Player) {
        let is_taken = |name: &str| names.iter().any(|(other, label)| *other != at && label.holds(name));
        speaker.characters = evidence.characters(at, &Vec::from_iter(speaker.labels().cloned()), is_taken, &ids);
    }
    let gm = usual.map(|at| speakers[at].label.clone());
    (speakers, gm)
}

fn speakers(sessions: &[Surveyed]) -> Vec<Speaker> {
    let mut by_key = BTreeMap::<_, Vec<(usize, &Voice)>>::new();
    for (at, session) in sessions.iter().enumerate() {
        session.voices.iter().for_each(|voice| by_key.entry(key(&voice.label)).or_default().push((at, voice)));
    }
    let is_joint = |label: &str| is_joint(label, |name| by_key.contains_key(&key(name)));
    let labels = by_key.values().map(|heard| Label {
        text: Some(&*heard[0].1.label).filter(|label| !is_joint(label) && !heard[0].1.is_bot).unwrap_or_default(),
        sessions: heard.iter().map(|(at, _)| *at).collect(),
    });
    let mut people = BTreeMap::<_, Vec<_>>::new();
    for (person, heard) in labels::people(&labels.collect::<Vec<_>>()).into_iter().zip(by_key.values()) {
        people.entry(person).or_default().push(heard);
    }

    let named = || sessions.iter().filter(|session| session.voices.iter().any(|voice| !is_anonymous(&voice.label)));
    let (all_sessions, all_units) = (named().count(), named().map(|session| session.units).sum());
    let speakers = people.into_values().map(|mut labels| {
        labels.sort_by_key(|heard| Reverse(heard.iter().map(|(_, voice)| voice.units).sum::<usize>()));
        let heard = || labels.iter().copied().flatten();
        let sessions_heard: BTreeSet<_> = heard().map(|(at, _)| *at).collect();
        let (label, units) = (&labels[0][0].1.label, heard().map(|(_, voice)| voice.units).sum::<usize>());
        // A player who runs one evening may put `DM` after their name for it.
        let titled = heard().filter(|(_, voice)| voice.is_titled()).count();
        let guess = match label {
            _ if heard().any(|(_, voice)| voice.is_bot) => Guess::Bot,
            _ if titled * 2 >= sessions_heard.len() => Guess::Gm,
            _ if is_anonymous(label) => Guess::Anonymous,
            _ if is_joint(label) => Guess::Joint,
            _ if sessions_heard.len() * 4 >= all_sessions && units * 200 >= all_units => Guess::Player,
            _ => Guess::Guest,
        };
        let other_labels = labels[1..].iter().map(|heard| heard[0].1.label.clone()).collect();
        Speaker {
            label: label.clone(),
            other_labels,
            sessions: sessions_heard.len(),
            units,
            guess,
            characters: Vec::new(),
        }
    });
    let mut speakers: Vec<_> = speakers.collect();
    speakers.sort_by_key(|speaker| Reverse(speaker.units));
    speakers
}

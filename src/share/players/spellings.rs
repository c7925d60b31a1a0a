//! Hiding a subject under every spelling, and with it the subjects that may be the same.

use super::{
    mishearings::{Candidates, USUAL_LENGTH},
    shown::Shown,
    speech::Speech,
    subjects::{HiddenSubject, Naming, hidden_subjects, is_title_in},
    words::{ids, is_plain},
};
use crate::{
    Campaign, Fixed, Result,
    share::chronicle::{Chronicle, Kind, Subject},
};
use rayon::prelude::*;
use serde::Serialize;
use stages::{
    dnd::{
        link::is_named,
        spellings::{Spelling, all_spellings},
    },
    names::{Sound, bare_key, is_title, likeness, without_article},
};
use std::collections::{BTreeSet, HashSet};

/// A name that is hidden because it may be one that the user hid.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct AlsoHidden {
    /// The name that the user hid.
    pub with: String,
    pub name: String,
}

impl AlsoHidden {
    /// A sentence for each name that the user hid, and one for the remedy. They have no full stops.
    pub fn in_words(all: &BTreeSet<Self>) -> Vec<String> {
        let sentence = |same: &[&Self]| {
            let names: Vec<_> = same.iter().map(|it| it.name.as_str()).collect();
            format!("Hidden with {}, since they may be the same: {}", same[0].with, names.join(", "))
        };
        let remedy = (!all.is_empty()).then(|| "`notarius names dismiss NAME HEARD` parts two names".to_owned());
        Vec::from_iter(all).chunk_by(|a, b| a.with == b.with).map(sentence).chain(remedy).collect()
    }
}

/// The names that the hide which was just `fixed` takes with it. `chronicle` is the game master's, and shows that hide.
pub fn hidden_with(chronicle: &Chronicle, campaign: &Campaign, fixed: &Fixed) -> Result<BTreeSet<AlsoHidden>> {
    let corrections = campaign.corrections()?;
    let naming = Naming::of(campaign, &corrections);
    let names: HashSet<_> = fixed.entries.iter().flat_map(|entry| entry.objects()).map(bare_key).collect();
    let mut entries = chronicle.sessions.iter().flat_map(|session| &session.entries);
    let listed = entries.find(|entry| entry.is_listing() && Some(&entry.id) == fixed.record.as_ref());
    let is_meant = |subject: &HiddenSubject| {
        let is_listed = listed.and_then(|entry| entry.subject).is_some_and(|at| subject.subjects.contains(&at));
        subject.is_hidden_everywhere && (is_listed || names.contains(&bare_key(&subject.name)))
    };
    let mut subjects = hidden_subjects(chronicle, &naming);
    if subjects.iter().any(is_meant) {
        widen(&mut subjects, chronicle, &naming, &Speech::of(chronicle));
    }
    subjects.retain(is_meant);
    Ok(subjects.iter().flat_map(|subject| also_hidden(subject, chronicle)).collect())
}

/// The records of a subject that may be a hidden one go as if the user had hidden them.
pub fn hide_doubles(chronicle: &mut Chronicle, subjects: &[HiddenSubject]) {
    let doubles: HashSet<_> = subjects.iter().flat_map(|subject| &subject.doubles).collect();
    let entries = chronicle.sessions.iter_mut().flat_map(|session| &mut session.entries);
    entries.for_each(|entry| entry.hidden |= entry.subject.is_some_and(|at| doubles.contains(&at)));
}

/// Gives each subject that is hidden everywhere its other spellings and its doubles.
pub fn widen(all: &mut [HiddenSubject], chronicle: &Chronicle, naming: &Naming, speech: &Speech) {
    let wide: Vec<_> = (0..all.len()).filter(|&at| all[at].is_hidden_everywhere).collect();
    if wide.is_empty() {
        return;
    }
    wide.iter().for_each(|&at| follow(all, at, &naming.spellings, chronicle, naming));

    let shown = Shown::of(chronicle, all, naming);
    let candidates = Candidates::of(speech, &shown);
    let listen = |&at: &usize| {
        let words = words_to_listen_for(&all[at], &shown, speech);
        let is_parted =
            |heard: &str| words.iter().any(|word| naming.are_parted(word, heard)) || naming.parts(&all[at], heard);
        let spellings = words.iter().map(|&word| {
            let mut heard = candidates.mishearings(word);
            heard.retain(|heard| !is_parted(heard));
            Spelling { name: word.to_owned(), heard }
        });
        Vec::from_iter(spellings)
    };
    let misheard: Vec<_> = wide.par_iter().map(listen).collect();
    wide.iter().zip(misheard).for_each(|(&at, spellings)| follow(all, at, &spellings, chronicle, naming));

    let shown = Shown::of(chronicle, all, naming);
    all.iter_mut().for_each(|subject| subject.heard.retain(|heard| !shown.is_person(heard)));
}

/// A short alias that is itself a mishearing is left out, since what sounds like it may be nothing like the name.
fn words_to_listen_for<'a>(subject: &'a HiddenSubject, shown: &Shown, speech: &Speech) -> Vec<&'a str> {
    const LIKENESS_OF_A_MISHEARING: f32 = 0.6;
    let name = without_article(&subject.name);
    let invented = shown.telling_words(subject, speech).into_iter().filter(|word| !is_plain(word));
    let (mut own, mut others): (Vec<_>, Vec<_>) = invented.partition(|word| name.contains(word));
    // Someone's whole name is misheard even if it is an everyday word.
    own.extend((subject.is_person && is_named(name) && is_plain(name) && !name.contains(' ')).then_some(name));
    let is_mishearing = |other: &str| own.iter().any(|word| likeness(word, other) >= LIKENESS_OF_A_MISHEARING);
    others.retain(|other| Sound::of(other).length() >= USUAL_LENGTH || !is_mishearing(other));
    [own, others].concat()
}

/// The names that go with `subject`, but for those that only put its own words beside one of the others.
pub fn also_hidden(subject: &HiddenSubject, chronicle: &Chronicle) -> BTreeSet<AlsoHidden> {
    let known: HashSet<_> = subject.names().flat_map(ids).collect();
    let heard = subject.heard.iter().filter(|name| ids(name).iter().all(|word| !known.contains(word)));
    let doubles = subject.doubles.iter().map(|&at| &chronicle.subjects[at].name);
    let mut seen = HashSet::new();
    let names = doubles.chain(heard).filter(|name| seen.insert(bare_key(name)));
    names.map(|name| AlsoHidden { with: subject.name.clone(), name: name.clone() }).collect()
}

/// Gives the subject at `at` its names under `spellings`, and the subjects that have those or are likely duplicates.
fn follow(all: &mut [HiddenSubject], at: usize, spellings: &[Spelling], chronicle: &Chronicle, naming: &Naming) {
    let taken: HashSet<_> = all.iter().flat_map(|hidden| hidden.subjects.clone()).collect();
    let hidden = &mut all[at];
    respell(hidden, spellings, chronicle, naming);
    let is_free = |at: &usize| !taken.contains(at) && !naming.parts(hidden, &chronicle.subjects[*at].name);
    let doubles: Vec<_> = doubles(hidden, chronicle).into_iter().filter(is_free).collect();
    hidden.other_names.extend(doubles.iter().flat_map(|&at| chronicle.subjects[at].names()).map(str::to_owned));
    for (number, session) in chronicle.sessions.iter().enumerate() {
        let has_double = session.entries.iter().any(|entry| entry.subject.is_some_and(|at| doubles.contains(&at)));
        hidden.sessions.extend(has_double.then_some(number));
    }
    hidden.subjects.extend(&doubles);
    hidden.doubles.extend(doubles);
    respell(hidden, spellings, chronicle, naming);
}

fn respell(hidden: &mut HiddenSubject, spellings: &[Spelling], chronicle: &Chronicle, naming: &Naming) {
    let names = hidden.names().flat_map(|name| name.split(' ').filter(|word| !is_plain(word)).chain([name]));
    let is_anothers = |name: &String| {
        let mut parties = chronicle.sessions.iter().map(|session| session.table.characters());
        naming.glossary.exact(name).is_some() || parties.any(|party| party.exact(name).is_some())
    };
    let heard = names.flat_map(|name| all_spellings(name, spellings).into_iter().filter(move |other| other != name));
    let heard: BTreeSet<_> = heard.filter(|name| !is_anothers(name) && !naming.parts(hidden, name)).collect();
    hidden.heard.extend(heard);
    let known: HashSet<_> = hidden.names().map(bare_key).collect();
    hidden.heard.retain(|name| !known.contains(&bare_key(name)));
}

/// The subjects that may be `hidden` under another spelling.
fn doubles(hidden: &HiddenSubject, chronicle: &Chronicle) -> BTreeSet<usize> {
    let place = |id: &String| chronicle.subjects.iter().position(|it| it.id.as_ref() == Some(id));
    let own_ids: Vec<_> = hidden.subjects.iter().filter_map(|&at| chronicle.subjects[at].id.as_ref()).collect();
    let parts = || chronicle.duplicates.iter().filter(|pair| pair.reason == "part_of_name");
    let suggested = chronicle.duplicates.iter().filter_map(|pair| {
        let other = &pair.ids[1 - pair.ids.iter().position(|id| own_ids.contains(&id))?];
        // "Oda" is neither of two Odas, and a shared surname makes relatives.
        let length = |&at: &usize| pair.names[at].split(' ').filter(|word| !is_title(word)).count();
        let part = &pair.ids[(0..2).min_by_key(length)?];
        let is_only = || parts().filter(|other| other.ids.contains(part)).count() == 1;
        (pair.reason == "sounds_alike" || (pair.reason == "part_of_name" && is_only())).then(|| place(other))?
    });

    let mut found = BTreeSet::from_iter(suggested);
    let (own, heard) = (bare_key(&hidden.name), HashSet::<_>::from_iter(hidden.heard.iter().map(|it| bare_key(it))));
    let is_heard = |subject: &Subject| {
        subject.kind != Kind::SPELL && heard.contains(&bare_key(&subject.name)) && !is_plain(&subject.name)
    };
    found.extend((0..chronicle.subjects.len()).filter(|&at| is_heard(&chronicle.subjects[at])));
    // Someone who is called by a title is a subject of their own in each session.
    for session in chronicle.sessions.iter().filter(|_| hidden.is_person && !is_named(&hidden.name)) {
        let people = session.entries.iter().filter(|entry| entry.lists_person() && !entry.hidden);
        let same = people.filter(|it| it.doer().is_some_and(|name| bare_key(name) == own) && is_title_in(it, session));
        found.extend(same.filter_map(|entry| entry.subject));
    }
    found
}

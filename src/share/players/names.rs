//! Telling where a text names someone or something hidden, and where it only has the same everyday word.

use super::{
    shown::Shown,
    speech::Speech,
    subjects::{HiddenSubject, Naming},
    words::{NameIndex, Use, ids, is_ordinary, is_plain, words},
};
use crate::share::chronicle::{Chronicle, Entry};
use foldhash::HashMap;
use stages::{
    chunk::WordId,
    dnd::{link::is_named, vocabulary::is_everyday},
    names::{bare_key, key, singular, without_article},
};
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct HiddenNames {
    index: NameIndex<Meaning>,
    subjects: Vec<HiddenSubject>,
    /// For each subject and session, the lines around its records, and the scenes that hold them.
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

const NEAR_LINES: usize = 12;

impl HiddenNames {
    pub fn of(subjects: Vec<HiddenSubject>, chronicle: &Chronicle, naming: &Naming, speech: &Speech) -> Self {
        let (mut names, shown) = (Self::default(), Shown::of(chronicle, &subjects, naming));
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
            }
            for part in shown.telling_words(subject, speech).into_iter().filter(|part| !naming.parts(subject, part)) {
                add(part, if is_plain(part) { Counts::AsName } else { Counts::Always }, false);
            }
            for name in &subject.heard {
                add(name, if is_ordinary(name) { Counts::AsName } else { Counts::Always }, false);
            }
        }
        for (number, session) in chronicle.sessions.iter().enumerate() {
            for entry in session.entries.iter().filter(|entry| entry.hidden) {
                let Some(at) = subjects.iter().position(|it| entry.subject.is_some_and(|at| it.subjects.contains(&at)))
                else {
                    continue;
                };
                let around = entry.spans.iter().map(|it| it.start().saturating_sub(NEAR_LINES)..=it.end() + NEAR_LINES);
                let scenes = session.entries.iter().filter(|it| it.scene().is_some()).flat_map(|it| &it.spans);
                let scenes = scenes.filter(|scene| entry.spans.iter().any(|own| scene.contains(own.start())));
                names.near.entry((at, number)).or_default().extend(around.chain(scenes.cloned()));
            }
        }
        Self { subjects, ..names }
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub fn may_start_with(&self, word: WordId) -> bool {
        self.index.has_start(word)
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

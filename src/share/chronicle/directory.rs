//! Which subject a name in a record means.

use super::{Kind, Session, Subject};
use stages::{
    dnd::link::is_named,
    names::{bare_key, is_proper},
};
use std::collections::HashMap;

/// For each name, its best claim, and the subject that has it. A name that two claim equally means neither.
#[derive(Default)]
pub struct Directory(HashMap<String, (Claim, Option<usize>)>);

/// A subject's own name comes before an alias, and then a person comes before anything else.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Claim {
    is_alias: bool,
    kind: Option<usize>,
}

impl Directory {
    /// The names that mean the same in any session, which "the guard" and "the inn" do not.
    pub fn of_campaign(subjects: &[Subject]) -> Self {
        let mut directory = Self::default();
        for (at, subject) in subjects.iter().enumerate().filter(|(_, it)| it.kind != Kind::SPELL) {
            let names = subject.names().enumerate();
            let names =
                names.filter(|(_, name)| if subject.kind == Kind::NPC { is_named(name) } else { is_proper(name) });
            directory.add(at, subject.kind, names);
        }
        directory
    }

    /// The names under which `session` lists its subjects.
    pub fn of_session(session: &Session, subjects: &[Subject]) -> Self {
        let mut directory = Self::default();
        for entry in session.entries.iter().filter(|entry| entry.is_listing()) {
            entry.subject.inspect(|&at| directory.add(at, subjects[at].kind, entry.names().enumerate()));
        }
        directory
    }

    /// `wider` is asked only about a name that no subject here has.
    pub fn find(&self, name: &str, wider: &Self) -> Option<usize> {
        let key = bare_key(name);
        self.0.get(&key).or_else(|| wider.0.get(&key))?.1
    }

    /// The name with the number 0 is the subject's own.
    fn add<'a>(&mut self, subject: usize, kind: Kind, names: impl Iterator<Item = (usize, &'a str)>) {
        let kind = Kind::all().position(|other| other == kind);
        for (number, name) in names {
            let claim = Claim { is_alias: number > 0, kind };
            let best = self.0.entry(bare_key(name)).or_insert((claim, Some(subject)));
            if claim < best.0 {
                *best = (claim, Some(subject));
            } else if claim == best.0 && best.1 != Some(subject) {
                best.1 = None;
            }
        }
    }
}

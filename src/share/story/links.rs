//! Finding subjects' names in a sentence, so that they can lead to dossiers.

use super::Story;
use crate::share::chronicle::{Kind, Part};
use stages::names::{is_proper, without_article};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    ops::Range,
};

/// Links each of some subjects once, where it is first named.
pub struct Linker<'a> {
    /// The longest first. A name that two subjects share has neither.
    names: Vec<(&'a str, Option<usize>)>,
    done: HashSet<usize>,
}

impl<'a> Story<'a> {
    /// The party is named too often to be linked, and so is the subject whose page it is.
    pub(super) fn linker(&self, subjects: impl Iterator<Item = usize>, own: Option<usize>) -> Linker<'a> {
        let (mut names, mut done) = (BTreeMap::new(), HashSet::from_iter(own));
        for at in subjects {
            let subject = &self.chronicle.subjects[at];
            done.extend((subject.kind == Kind::CHARACTER && !subject.is_guest).then_some(at));
            for name in subject.names().map(without_article).filter(|name| is_proper(name)) {
                names.entry(name).or_insert(Some(at)).take_if(|other| *other != at);
            }
        }
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|(name, _)| Reverse(name.len()));
        Linker { names, done }
    }
}

impl Linker<'_> {
    pub fn link(&mut self, text: &str) -> Vec<Part> {
        let mut found = Vec::<(Range<usize>, Option<usize>)>::new();
        for &(name, subject) in &self.names {
            for (start, _) in text.match_indices(name) {
                let end = start + name.len();
                let is_whole =
                    !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric);
                if is_whole && found.iter().all(|(other, _)| other.end <= start || end <= other.start) {
                    found.push((start..end, subject));
                }
            }
        }
        found.sort_by_key(|(range, _)| range.start);
        let (mut parts, mut rest) = (Vec::new(), 0);
        for (range, subject) in found.into_iter().filter(|(_, subject)| subject.is_some_and(|at| self.done.insert(at)))
        {
            parts.extend([
                Part::plain(&text[rest..range.start]),
                Part { text: text[range.clone()].to_owned(), subject },
            ]);
            rest = range.end;
        }
        parts.push(Part::plain(&text[rest..]));
        parts.retain(|part| !part.text.is_empty());
        parts
    }
}

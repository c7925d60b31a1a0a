//! Writing a rename, a merge or a rejection so that it reaches its subject and no other.

use super::{
    Within,
    subjects::{Meant, Subjects},
};
use crate::{
    Error, Result,
    campaign::{Corrections, Entry},
};
use stages::{
    dnd::link::is_named,
    names::{Names, bare_key, one_line},
};
use std::collections::{BTreeMap, HashSet};

pub struct ByName<'a> {
    pub subjects: &'a Subjects<'a>,
    pub corrections: &'a Corrections,
    /// The player characters of all sessions.
    pub party: Names,
    pub within: &'a Within,
}

impl ByName<'_> {
    pub fn reject(&self, given: &str) -> Result<Entry> {
        let meant = self.subjects.one(given, self.within, None)?;
        Ok(Entry { reject: Some(meant.subject.name.clone()), ..self.about(meant, self.within)? })
    }

    pub fn rename(&self, given: &str, to: &str) -> Result<Entry> {
        let (meant, to) = (self.subjects.one(given, self.within, None)?, one_line(to));
        let merge = format!("`notarius fix merge` makes {} part of it", meant.subject.name);
        if meant.is_person() && self.party.exact(&to).is_some() {
            return Err(Error::usage(format!("{to} is a player character")).hinting(merge));
        }
        for other in
            self.subjects.all().filter(|it| it.lane.name == meant.lane.name && it.subject.id != meant.subject.id)
        {
            let sessions = [meant, other].map(|it| self.subjects.only_session(it));
            let is_apart = *self.within != Within::EverySession
                && sessions.iter().all(Option::is_some)
                && sessions[0] != sessions[1];
            if !is_apart && self.subjects.bears(other, &to)? {
                return Err(Error::usage(format!("another {} is called {to}", meant.kind())).hinting(merge));
            }
        }
        // A session only tells which subject is meant: one subject has one name.
        let within = if *self.within == Within::EverySession { self.within } else { &Within::ItsOwn };
        let entry = self.about(meant, within)?;
        self.check_new_name(&to, entry.session.is_some() || self.subjects.has_only_a_given_name(meant)?)?;
        Ok(Entry { rename: Some(meant.subject.name.clone()), to: Some(to), ..entry })
    }

    pub fn merge(&self, given: &[String], into: &str) -> Result<Vec<Entry>> {
        // Where a name fits subjects of two kinds, the other names may tell which is meant.
        let fitting =
            given.iter().map(String::as_str).chain([into]).map(|it| self.subjects.fitting(it, self.within, None));
        let lane = fitting.filter(|all| all.iter().all(|it| it.lane.name == all[0].lane.name)).flatten().next();
        let merged = given.iter().map(|name| self.subjects.one(name, self.within, lane.map(|it| it.lane)));
        let mut merged = merged.collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        merged.retain(|meant| seen.insert(&meant.subject.id));
        let first = *merged.first().ok_or_else(|| Error::usage("there is nothing to merge"))?;

        let character = self.party.exact(into).filter(|_| first.is_person());
        let is_here = !self.subjects.fitting(into, self.within, Some(first.lane)).is_empty();
        let within = if is_here && *self.within != Within::EverySession { self.within } else { &Within::ItsOwn };
        let is_known = character.is_none() && !self.subjects.fitting(into, within, Some(first.lane)).is_empty();
        let stays = is_known.then(|| self.subjects.one(into, within, Some(first.lane))).transpose()?;
        if let Some(other) = merged.iter().chain(&stays).find(|other| other.lane.name != first.lane.name) {
            let kinds = [first, *other].map(|it| format!("{} is among the {}", it.subject.name, it.lane.name));
            return Err(Error::usage(kinds.join(", and ")).hinting("only subjects of one kind can be merged"));
        }
        let mut entries = Vec::new();
        let (into, into_extracted) = match (stays, character) {
            (Some(stays), _) if merged.len() == 1 && stays.subject.id == first.subject.id => {
                let name = &stays.subject.name;
                return Err(Error::usage(format!("`{}` and `{into}` are both {name} already", given[0]))
                    .hinting("`notarius fix rename` changes a subject's name"));
            }
            (Some(stays), _) => {
                merged.retain(|meant| meant.subject.id != stays.subject.id);
                (stays.subject.name.clone(), self.subjects.extracted(stays, &self.chosen())?)
            }
            (None, Some(character)) => (character.name.clone(), vec![character.name.clone()]),
            // The first takes a name that no one has, and keeps its id.
            (None, None) if *self.within == Within::ItsOwn && self.subjects.only_session(first).is_none() => {
                entries.push(self.rename(&merged.remove(0).subject.id, into)?);
                (one_line(into), entries[0].extracted.clone().unwrap_or_default())
            }
            (None, None) => {
                self.check_new_name(into, true)?;
                (one_line(into), vec![one_line(into)])
            }
        };
        let is_bound = stays.map_or(first.is_person() && !is_named(&into) && character.is_none(), |it| {
            self.subjects.only_session(it).is_some()
        });
        let mut only_session = stays.and_then(|stays| self.subjects.only_session(stays)).map(str::to_owned);
        for meant in merged {
            let entry = self.about(meant, self.within)?;
            let is_wide = *self.within == Within::EverySession || (stays.is_none() && entry.session.is_none());
            if is_bound
                && !is_wide
                && entry.session.as_ref().is_none_or(|own| only_session.get_or_insert(own.clone()) != own)
            {
                return Err(Error::usage(format!(
                    "`{into}` is only a description, which fits someone else in each session"
                ))
                .hinting("merge into a name, or give that subject one first with `notarius fix rename`"));
            }
            let (merge, into) = (Some(meant.subject.name.clone()), Some(into.clone()));
            entries.push(Entry { merge, into, into_extracted: Some(into_extracted.clone()), ..entry });
        }
        Ok(entries)
    }

    pub fn merge_pairs(&self, pairs: &[[String; 2]]) -> Result<Vec<Entry>> {
        // By the id of each subject that stays, those that become part of it.
        let mut groups = BTreeMap::<String, Vec<String>>::new();
        for pair in pairs {
            let [goes, stays] = pair.each_ref().map(|given| {
                let id = &self.subjects.one(given, self.within, None)?.subject.id;
                Ok::<_, Error>(groups.iter().find(|(_, parts)| parts.contains(id)).map_or(id, |group| group.0).clone())
            });
            let (goes, stays) = (goes?, stays?);
            if goes != stays {
                let parts = groups.remove(&goes).unwrap_or_default();
                groups.entry(stays).or_default().extend(parts.into_iter().chain([goes]));
            }
        }
        Ok(groups.iter().map(|(stays, parts)| self.merge(parts, stays)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// An entry that refers to the subject, and does nothing yet.
    fn about(&self, meant: Meant, within: &Within) -> Result<Entry> {
        let session = match within {
            Within::ItsOwn => self.subjects.only_session(meant),
            Within::Session(id) => Some(id.as_str()),
            Within::EverySession => None,
        };
        Ok(Entry {
            lane: Some(meant.lane.name.clone()),
            extracted: Some(self.subjects.extracted(meant, &self.chosen())?),
            cites: session.map(|session| self.subjects.first_line(meant, session)).transpose()?.flatten(),
            session: session.map(str::to_owned),
            ..Entry::default()
        })
    }

    /// `must_be_unused` for a subject that later corrections will know by nothing but this name.
    fn check_new_name(&self, name: &str, must_be_unused: bool) -> Result<()> {
        let respelt = self.corrections.respeller().name(name).into_owned();
        if respelt != name {
            return Err(Error::usage(format!("a spelling turns {name} into {respelt}"))
                .hinting("give that name, or take the spelling back with `notarius fix undo`"));
        }
        let mut earlier = self.corrections.entries.iter().flat_map(Entry::subject_names);
        match must_be_unused && is_named(name) && earlier.any(|used| bare_key(used) == bare_key(name)) {
            true => Err(Error::usage(format!("an earlier correction has the name {name} for another subject"))
                .hinting("choose another name; `notarius fix list` shows the corrections")),
            false => Ok(()),
        }
    }

    fn chosen(&self) -> HashSet<String> {
        self.corrections.entries.iter().filter_map(Entry::new_name).map(|name| bare_key(name)).collect()
    }
}

//! Which subject a user means, and how a correction is to refer to it.

use super::Within;
use crate::{Error, Result, runs::PublishedRun};
use stages::{
    dnd::{
        corrections::Passage,
        lane::Lane,
        link::{Origin, Subject, is_named},
    },
    names::{Folded, Names, bare_key, subject_key},
};
use std::{cmp::Reverse, collections::HashSet, sync::Arc};

/// The subjects of the last run.
pub struct Subjects<'a> {
    run: &'a PublishedRun<'a>,
    glossary: Names,
    lanes: Vec<(Arc<Lane>, Vec<Subject>)>,
}

#[derive(Clone, Copy)]
pub struct Meant<'a> {
    pub lane: &'a Lane,
    pub subject: &'a Subject,
}

/// A record's name and aliases as it was extracted, with its origin if a correction has reached it.
type Extracted<'a> = (String, Vec<String>, Option<&'a Origin>);

const MOST_LISTED: usize = 8;

impl<'a> Subjects<'a> {
    pub fn of(run: &'a PublishedRun<'a>, glossary: Names) -> Result<Self> {
        let listing = run.lanes().iter().filter(|lane| lane.subjects().is_some());
        let lanes = listing.map(|lane| Ok((lane.clone(), run.linked(&lane.name)?.map_or(Vec::new(), |it| it.records))));
        Ok(Self { run, glossary, lanes: lanes.collect::<Result<_>>()? })
    }

    pub fn all(&self) -> impl Iterator<Item = Meant<'_>> + Clone {
        self.lanes.iter().flat_map(|(lane, all)| all.iter().map(move |subject| Meant { lane, subject }))
    }

    /// By id, else by their own name, else by an alias. With a `lane`, its subjects come before those of the others.
    pub fn fitting(&self, given: &str, within: &Within, lane: Option<&Lane>) -> Vec<Meant<'_>> {
        let is_within = |it: &Meant| match within {
            Within::Session(id) => it.subject.appearances.iter().any(|appearance| appearance.session == *id),
            _ => true,
        };
        let id = given.trim().to_ascii_lowercase();
        let tests: [&dyn Fn(Meant) -> bool; 3] = [
            &|it| it.subject.id == id || it.subject.holds(&id),
            &|it| it.key(&it.subject.name) == it.key(given),
            &|it| it.subject.is_called(given),
        ];
        let tries = [lane, None].into_iter().flat_map(|lane| tests.map(|fits| (lane, fits)));
        let mut found = tries.map(|(lane, fits)| {
            let all = self.all().filter(is_within).filter(|it| lane.is_none_or(|lane| lane.name == it.lane.name));
            Vec::from_iter(all.filter(|it| fits(*it)))
        });
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Refuses a name that fits no subject, or several.
    pub fn one(&self, given: &str, within: &Within, lane: Option<&Lane>) -> Result<Meant<'_>> {
        let found = self.fitting(given, within, lane);
        let is_description = |it: &Meant| self.only_session(*it).is_some() && it.lane.name == found[0].lane.name;
        match &found[..] {
            [] => Err(Error::unknown("NPC, item or other subject", given, self.all().map(|it| &*it.subject.name))),
            [one] => Ok(*one),
            [first, ..] if *within == Within::EverySession && found.iter().all(is_description) => Ok(*first),
            _ => {
                let listed =
                    found.iter().take(MOST_LISTED).map(|it| format!("\n{}  {}", it.subject.id, it.described()));
                let more = if found.len() > MOST_LISTED { "\nand others, which are in out/campaign/" } else { "" };
                let or_all = match found.iter().all(is_description) {
                    true => ", or `--session ID`, or `--every-session` if all are one",
                    false => "",
                };
                Err(Error::usage(format!("`{given}` fits {} subjects", found.len()))
                    .hinting(format!("give the id of one{or_all}:{}{more}", listed.collect::<String>())))
            }
        }
    }

    /// The session of someone who has only a description, and so is someone else in any other.
    pub fn only_session<'m>(&self, meant @ Meant { subject, .. }: Meant<'m>) -> Option<&'m str> {
        let [only] = &subject.appearances[..] else { return None };
        let has_name = is_named(&subject.name) || self.glossary.exact(&subject.name).is_some();
        let is_wide = || self.origins(meant, &only.session).any(|origin| origin.everywhere);
        (meant.is_person() && !has_name && !is_wide()).then_some(&*only.session)
    }

    /// The names that the extractor gave its records, then those of their aliases that can mean no one else, for
    /// later sessions. It leaves out what was merged into it, so that undoing a merge still parts the two.
    ///
    /// `chosen` has the keys of the names that earlier corrections gave.
    pub fn extracted(&self, meant: Meant, chosen: &HashSet<String>) -> Result<Vec<String>> {
        let Meant { lane, subject } = meant;
        let (is_local, key) = (self.only_session(meant).is_some(), bare_key(&subject.name));
        let (mut names, mut aliases) = (Vec::new(), Vec::new());
        let mut is_renamed = false;
        for (name, others, origin) in self.records(meant)? {
            is_renamed |= origin.is_some_and(|origin| !origin.merged && bare_key(&name) != key);
            // A "guard" who was given a name is known by that name alone in other sessions.
            let is_bound = meant.is_person() && !is_local && !is_named(&name) && bare_key(&name) != key;
            if origin.is_none_or(|origin| !origin.merged && (origin.everywhere || !is_bound)) {
                names.push(name);
                aliases.extend(others.into_iter().filter(|alias| !is_local && meant.is_person() && is_named(alias)));
            }
        }
        names.extend((!is_renamed || names.is_empty()).then(|| subject.name.clone()));
        names.sort_by_key(|name| (*name != subject.name, Reverse(name.split(' ').count())));

        let others = self.all().filter(|other| other.lane.name == lane.name && other.subject.id != subject.id);
        let others = others.flat_map(|other| other.subject.aliases.iter().chain([&other.subject.name]));
        let files = self.run.manifest.sessions.iter().filter_map(|session| session.lanes.get(&lane.name));
        let is_anothers = |it: &&Origin| it.merged || !it.record.as_ref().is_some_and(|id| subject.holds(id));
        let origins = files.flat_map(|file| &file.summary.origins).filter(is_anothers);
        let others = others.chain(origins.flat_map(|origin| origin.aliases.iter().chain([&origin.name])));
        let others: Vec<_> = others.map(String::as_str).collect();
        let (said, keys) = (Folded::passages(others.iter().copied()), others.iter().map(|name| bare_key(name)));
        let taken: HashSet<_> = keys.chain(chosen.iter().cloned()).collect();
        names.extend(aliases.into_iter().filter(|alias| !said.holds(alias) && !taken.contains(&bare_key(alias))));
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(bare_key(name)));
        Ok(names)
    }

    /// Whether corrections can know it only by the name that they gave it, as with one session's "guard".
    pub fn has_only_a_given_name(&self, meant: Meant) -> Result<bool> {
        let is_bound = |origin: &Origin| origin.merged || (!origin.everywhere && !is_named(&origin.name));
        Ok(meant.is_person() && self.records(meant)?.iter().all(|(.., origin)| origin.is_some_and(is_bound)))
    }

    /// Whether one of its records is now called `name`.
    pub fn bears(&self, meant: Meant, name: &str) -> Result<bool> {
        let is_it = |own: &str| meant.key(own) == meant.key(name);
        let records = || Ok(self.records(meant)?.iter().any(|(own, _, origin)| origin.is_none() && is_it(own)));
        if meant.subject.is_called(name) && !is_it(&meant.subject.name) {
            records()
        } else {
            Ok(is_it(&meant.subject.name))
        }
    }

    /// The first line that its record in `session` cites, by which the session is known if it is renamed.
    pub fn first_line(&self, Meant { lane, subject }: Meant, session: &str) -> Result<Option<Passage>> {
        let (records, document) = (self.run.records(session, &lane.name)?, self.run.document_as_heard(session)?);
        let record = records.and_then(|(_, all)| all.records.into_iter().find(|record| subject.holds(&record.id)));
        Ok(record.zip(document).map(|(record, document)| Passage::first_cited(&document, &record.source_refs)))
    }

    fn records(&self, meant: Meant) -> Result<Vec<Extracted<'_>>> {
        let mut all = Vec::new();
        for appearance in &meant.subject.appearances {
            let origins: Vec<_> = self.origins(meant, &appearance.session).collect();
            all.extend(origins.iter().map(|&origin| (origin.name.clone(), origin.aliases.clone(), Some(origin))));
            let records = self.run.records(&appearance.session, &meant.lane.name)?.into_iter();
            for record in records.flat_map(|(_, all)| all.records).filter(|it| appearance.records.contains(&it.id)) {
                if origins.iter().all(|origin| origin.record.as_ref() != Some(&record.id)) {
                    let aliases = record.fields.aliases().into_iter().map(str::to_owned).collect();
                    all.push((record.fields.subject().unwrap_or_default().to_owned(), aliases, None));
                }
            }
        }
        Ok(all)
    }

    fn origins<'s>(
        &'s self,
        Meant { lane, subject }: Meant,
        session: &str,
    ) -> impl Iterator<Item = &'s Origin> + use<'s> {
        let own = subject.appearances.iter().filter(|it| it.session == session).flat_map(|it| &it.records);
        let all = self.run.entry(session, &lane.name).into_iter().flat_map(|file| &file.summary.origins);
        Vec::from_iter(all.filter(|origin| own.clone().any(|id| origin.record.as_ref() == Some(id)))).into_iter()
    }
}

impl Meant<'_> {
    pub fn is_person(self) -> bool {
        self.lane.subjects().is_some_and(|subjects| subjects.are_people)
    }

    pub fn kind(self) -> &'static str {
        self.lane.subjects().map_or("subject", |subjects| subjects.singular)
    }

    /// Names with one key are one subject.
    fn key(self, name: &str) -> String {
        subject_key(name, self.is_person())
    }

    fn described(self) -> String {
        let sessions = match &self.subject.appearances[..] {
            [only] => only.session.clone(),
            all => format!("{} sessions", all.len()),
        };
        format!("{} ({}, in {sessions})", self.subject.name, self.kind())
    }
}

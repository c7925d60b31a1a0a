//! Cuts a chronicle down to what players may see, before any page, export, index or answer is made of it.
//!
//! `subjects` and `names` say who is hidden and under which words, `lines` which lines go, `records` what stays of
//! the records, and `people` puts characters in place of those at the table. Each goes by what a lane's fields hold,
//! and by no list of lanes. Where in doubt, they leave out.

mod check;
mod copies;
mod freshness;
mod lines;
mod marks;
mod names;
mod people;
mod prose;
mod quotes;
mod records;
mod subjects;
mod titles;
mod words;

pub use marks::{Marked, Marks, digest_of_nothing};

use super::chronicle::{Chronicle, Entry, Session};
use crate::{Campaign, Error, Result, runs::PublishedRun};
use foldhash::HashSet;
use lines::Cut;
use names::{HiddenNames, Whence};
use people::People;
use quotes::Quotes;
use rayon::prelude::*;
use records::Cutting;
use serde::Serialize;
use stages::{
    chunk::WordId,
    dnd::{
        lane::{LaneRecord, Role},
        scenes::Scene,
        spellings::Proposal,
        vocabulary::is_everyday,
    },
    names::{Folded, bare_key, without_article},
    read::names::Title,
};
use std::{
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};
use store::Digest;
use subjects::{AlsoHidden, Naming};
use words::{ids, words};

/// What was left out, so that other text can be checked for it.
pub struct Secrets {
    pub withheld: Withheld,
    /// Equal for two exports that keep the same things from players.
    pub digest: Digest,
    pub marked: Marked,
    names: HiddenNames,
    lines: Quotes,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Withheld {
    pub records: usize,
    /// Those that are secret.
    pub lines: usize,
    /// The other lines that are left out.
    pub table_talk: usize,
    pub also: BTreeSet<AlsoHidden>,
}

/// In any session, so many words in a row are a quotation.
const QUOTED_WORDS: RangeInclusive<usize> = 5..=8;
const MOST_QUOTED_CHARS: usize = 200;

impl Secrets {
    /// Afterwards `chronicle` holds nothing that players may not see. It refuses if it cannot tell what that is.
    pub fn withhold(
        chronicle: &mut Chronicle,
        campaign: &Campaign,
        run: &PublishedRun,
        transcripts: bool,
    ) -> Result<Self> {
        let (settings, corrections) = (&campaign.settings, campaign.corrections()?);
        freshness::check(campaign, run, &corrections, chronicle)?;
        if transcripts {
            check_scenes(chronicle, run)?;
        }
        chronicle.sessions.iter_mut().for_each(hide_notes_of_hidden_sentences);
        let digest = marks::digest(chronicle);

        let spellings = || {
            let proposed = campaign.proposed_spellings()?;
            Ok(corrections.spellings.iter().cloned().chain(proposed.iter().map(Proposal::spelling)).collect())
        };
        let glossary = settings.glossary.iter().cloned().collect();
        let (naming, mut also) =
            (Naming { glossary, dismissed: &corrections.dismissed, spellings: &spellings }, BTreeSet::new());
        let subjects = subjects::hidden_subjects(chronicle, &naming, &mut also)?;
        let names = HiddenNames::of(subjects, chronicle, &naming, &mut also);
        let cuts = lines::cuts(chronicle, run, &corrections, &names)?;

        let count = |wanted: fn(Cut) -> bool| cuts.iter().flatten().filter(|cut| wanted(**cut)).count();
        let (lines, table_talk) = (count(|cut| cut > Cut::TableTalk), count(|cut| cut == Cut::TableTalk));
        let withheld = Withheld { records: count_records(chronicle), lines, table_talk, also };
        let (marked, people) = (Marked::of(chronicle, &cuts), People::of(chronicle, settings));
        let (lines, rare_words) = said_only_in_secret(chronicle, &cuts);
        let mut secrets = Self { withheld, digest, marked, names, lines };

        chronicle.sessions.par_iter_mut().zip(&cuts).enumerate().for_each(|(number, (session, cuts))| {
            Cutting { number, cuts, secrets: &secrets, rare_words: &rare_words }.cut(session);
        });
        rename_subjects(chronicle);
        people.replace(chronicle);
        secrets.clear_headings(chronicle, &rare_words);
        chronicle.sessions.par_iter_mut().for_each(|session| secrets.quote(session, transcripts));
        chronicle.duplicates.clear();
        chronicle.unapplied.clear();
        (chronicle.is_for_players, chronicle.has_transcripts) = (true, transcripts);
        secrets.withheld.records -= count_records(chronicle);
        Ok(secrets)
    }

    pub fn hides_nothing(&self) -> bool {
        self.digest == digest_of_nothing() && self.withheld.lines == 0 && self.names.is_empty()
    }

    /// Whether words that someone wrote in a note hold a hidden name, or quote a hidden line.
    pub fn are_in(&self, text: &str) -> bool {
        self.names.are_in(text, Whence::Anywhere) || self.lines.are_in(text)
    }

    /// The campaign's name, a session's id and the credit are no records, and can hold a hidden name all the same.
    fn clear_headings(&self, chronicle: &mut Chronicle, rare_words: &HashSet<WordId>) {
        if self.are_in(&chronicle.name) {
            Chronicle::UNNAMED.clone_into(&mut chronicle.name);
        }
        chronicle.extractors.retain(|model| !self.are_in(model));
        let mut taken = HashSet::default();
        for (at, session) in chronicle.sessions.iter_mut().enumerate() {
            let is_rare =
                |word: &words::Word| rare_words.contains(&word.id) && word.text.chars().all(char::is_alphabetic);
            let tells = self.names.are_in(&session.id, Whence::Session(at)) || words(&session.id).iter().any(is_rare);
            if tells || self.are_in(&session.id) {
                session.id = format!("Session {}", Title::of(&session.id).number.unwrap_or((at + 1).to_string()));
            }
            while !taken.insert(session.id.clone()) {
                session.id += " again";
            }
            session.hidden_names.clear();
        }
    }

    /// Gives each record its short quotation. Without `transcripts`, no other words of the lines are left.
    fn quote(&self, session: &mut Session, transcripts: bool) {
        let quotations = session.entries.iter().map(|entry| {
            // Evidence may begin well before the line that matters.
            let name = entry.fields.subject().map(without_article);
            let naming =
                entry.cited().find(|&at| name.is_some_and(|name| Folded::new(session.lines.at(at).text).holds(name)));
            let quotation = entry.quote_from(naming.unwrap_or(0), session, MOST_QUOTED_CHARS);
            let is_wide = matches!(entry.lane.role, Role::Scenes | Role::Recap(_));
            if is_wide || self.found_in(&quotation).is_some() { String::new() } else { quotation }
        });
        let quotations: Vec<_> = quotations.collect();
        session.entries.iter_mut().zip(quotations).for_each(|(entry, it)| entry.quotation = Some(it));
        if !transcripts {
            session.lines = session.lines.rewritten(|_| (None, String::new()));
        }
    }
}

/// Table talk is known by its scenes, so a transcript whose scenes are missing cannot be shown.
fn check_scenes(chronicle: &Chronicle, run: &PublishedRun) -> Result<()> {
    let lacks_scenes = |session: &&Session| {
        session.lines.len() > 0
            && (run.entry(&session.id, Scene::LANE).is_none()
                || session.gaps.iter().any(|(lane, _)| lane == Scene::LANE))
    };
    chronicle.sessions.iter().find(lacks_scenes).map_or(Ok(()), |session| {
        Err(Error::usage(format!("cannot tell table talk from play in {}, since scenes are missing there", session.id))
            .hinting(
                "leave out the transcripts, or run `notarius run --retry-failed` with the lane `scenes` switched on",
            ))
    })
}

/// A sentence of the recap that the user hides would otherwise be told again by the notes under it. Its scenes are
/// far wider than it, and lose only their summaries.
fn hide_notes_of_hidden_sentences(session: &mut Session) {
    let hidden: HashSet<_> = session.entries.iter().filter(|it| it.hidden).map(|it| it.id.as_str()).collect();
    let sentences = session.entries.iter().filter(|it| it.hidden && it.notes().all(|id| !hidden.contains(id)));
    let notes: HashSet<_> = sentences.flat_map(Entry::notes).map(str::to_owned).collect();
    session.entries.iter_mut().for_each(|entry| entry.hidden |= entry.scene().is_none() && notes.contains(&entry.id));
}

/// The runs of words that only secret lines have, and the rare words that only lines which are left out have.
fn said_only_in_secret(chronicle: &Chronicle, cuts: &[Vec<Cut>]) -> (Quotes, HashSet<WordId>) {
    let texts = |number: usize, wanted: fn(Cut) -> bool| {
        let lines = chronicle.sessions[number].lines.iter().zip(&cuts[number]);
        lines.filter(move |(_, cut)| wanted(**cut)).map(|(line, _)| line.text)
    };
    let all = |wanted| (0..cuts.len()).flat_map(move |number| texts(number, wanted));
    let mut quotes = Quotes::of(all(|cut| cut > Cut::TableTalk), QUOTED_WORDS);
    let rare = all(|cut| cut != Cut::Kept).flat_map(words).filter(|word| !is_everyday(word.text));
    let mut rare: HashSet<_> = rare.map(|word| word.id).collect();

    let shown = (0..cuts.len()).into_par_iter().map(|number| {
        let kept = || texts(number, |cut| cut == Cut::Kept);
        let party = chronicle.sessions[number].table.characters().entries().iter().flat_map(|entry| entry.spellings());
        let words = kept().chain(party).flat_map(ids).filter(|word| rare.contains(word));
        (Vec::from_iter(kept().flat_map(|text| quotes.found_in(text))), HashSet::from_iter(words))
    });
    for (runs, words) in shown.collect::<Vec<_>>() {
        quotes.forget(runs);
        words.iter().for_each(|word| _ = rare.remove(word));
    }
    (quotes, rare)
}

/// The link may have named a subject after a record that is gone, or after a glossary's true name.
pub fn rename_subjects(chronicle: &mut Chronicle) {
    let mut known = HashMap::<_, Vec<_>>::new();
    let entries = chronicle.sessions.iter().flat_map(|session| &session.entries);
    for entry in entries.filter(|entry| entry.names().next().is_some()) {
        entry.subject.inspect(|&at| known.entry(at).or_default().extend(entry.names()));
    }
    for (at, names) in known {
        let (subject, keys) =
            (&mut chronicle.subjects[at], names.iter().map(|name| bare_key(name)).collect::<HashSet<_>>());
        if !keys.contains(&bare_key(&subject.name)) {
            subject.name = names.first().copied().unwrap_or_default().to_owned();
        }
        subject.aliases.retain(|alias| keys.contains(&bare_key(alias)) && bare_key(alias) != bare_key(&subject.name));
    }
}

fn count_records(chronicle: &Chronicle) -> usize {
    chronicle.sessions.iter().map(|session| session.entries.len()).sum()
}

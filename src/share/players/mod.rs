//! Cuts a chronicle down to what players may see, before any page, export, index or answer is made of it.
//!
//! `subjects` and `spellings` say who is hidden and under which names, `names` where a text has those, `lines` which
//! lines go, and `records` what stays of the records. `people` puts characters in place of those at the table. Each
//! goes by what a lane's fields hold, and by no list of lanes. Where in doubt, they leave out.

mod check;
mod copies;
mod cut;
mod freshness;
mod lines;
mod marks;
mod mishearings;
mod names;
mod people;
mod prose;
mod quotes;
mod records;
mod shown;
mod speech;
mod spellings;
mod subjects;
mod titles;
mod words;

pub use marks::{Marked, Marks, digest_of_nothing};
pub use spellings::{AlsoHidden, hidden_with};

use super::chronicle::{Chronicle, Entry, Session};
use crate::{Campaign, Error, Result, runs::PublishedRun};
use cut::Cut;
use foldhash::HashSet;
use names::{HiddenNames, Whence};
use people::People;
use quotes::Quotes;
use rayon::prelude::*;
use records::Cutting;
use serde::Serialize;
use speech::Speech;
use stages::{
    chunk::WordId,
    dnd::{lane::LaneRecord, scenes::Scene},
    names::{Folded, without_article},
    read::names::Title,
};
use std::{collections::BTreeSet, ops::RangeInclusive};
use store::Digest;
use subjects::{Naming, hidden_subjects};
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

        let (naming, speech) = (Naming::of(campaign, &corrections), Speech::of(chronicle));
        let mut subjects = hidden_subjects(chronicle, &naming);
        spellings::widen(&mut subjects, chronicle, &naming, &speech);
        let also = subjects.iter().flat_map(|subject| spellings::also_hidden(subject, chronicle)).collect();
        spellings::hide_doubles(chronicle, &subjects);
        let names = HiddenNames::of(subjects, chronicle, &naming, &speech);
        let cuts = lines::cuts(chronicle, run, &corrections, &names, &speech)?;

        let count = |wanted: fn(Cut) -> bool| cuts.iter().flatten().filter(|cut| wanted(**cut)).count();
        let (lines, table_talk) = (count(Cut::is_secret), count(|cut| cut == Cut::TableTalk));
        let withheld = Withheld { records: count_records(chronicle), lines, table_talk, also };
        let (marked, people) = (Marked::of(chronicle, &cuts, &speech), People::of(chronicle, settings, &speech));
        let (lines, rare_words) = said_only_in_secret(chronicle, &cuts, &speech);
        let mut secrets = Self { withheld, digest, marked, names, lines };

        chronicle.sessions.par_iter_mut().zip(&cuts).enumerate().for_each(|(number, (session, cuts))| {
            Cutting {
                number,
                cuts,
                secrets: &secrets,
                speech: &speech,
                rare_words: &rare_words,
                keeps_transcript: transcripts,
            }
            .cut(session);
        });
        drop(speech);
        (chronicle.is_for_players, chronicle.has_transcripts) = (true, transcripts);
        chronicle.rename_subjects();
        people.replace(chronicle);
        secrets.clear_headings(chronicle, &rare_words);
        chronicle.sessions.par_iter_mut().for_each(|session| secrets.quote(session, transcripts));
        chronicle.duplicates.clear();
        chronicle.unapplied.clear();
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
            if entry.is_wide() {
                return String::new();
            }
            // Evidence may begin well before the line that matters.
            let name = entry.fields.subject().map(without_article);
            let naming =
                entry.cited().find(|&at| name.is_some_and(|name| Folded::new(session.lines.at(at).text).holds(name)));
            let quotation = entry.quote_from(naming.unwrap_or(0), session, MOST_QUOTED_CHARS);
            if self.found_in(&quotation).is_some() { String::new() } else { quotation }
        });
        let quotations: Vec<_> = quotations.collect();
        session.entries.iter_mut().zip(quotations).for_each(|(entry, it)| entry.quotation = Some(it));
        if !transcripts {
            session.lines = session.lines.rewritten(|_, _| (None, String::new())).into();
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
fn said_only_in_secret(chronicle: &Chronicle, cuts: &[Vec<Cut>], speech: &Speech) -> (Quotes, HashSet<WordId>) {
    let lines =
        |number: usize, wanted: fn(Cut) -> bool| (0..cuts[number].len()).filter(move |&at| wanted(cuts[number][at]));
    let sessions = || chronicle.sessions.iter().enumerate();
    let secret = sessions().flat_map(|(number, it)| lines(number, Cut::is_secret).map(|at| it.lines.at(at).text));
    let mut quotes = Quotes::of(secret, QUOTED_WORDS);
    let shown = (0..cuts.len()).into_par_iter();
    let shown = shown.flat_map_iter(|number| speech.quoted(number, lines(number, |cut| cut == Cut::Kept), &quotes));
    quotes.forget(shown.collect::<Vec<_>>());

    let mut is_shown = vec![false; speech.terms.len()];
    for (number, row) in speech.sessions.iter().enumerate() {
        let kept = lines(number, |cut| cut == Cut::Kept).flat_map(|at| row.lines(at..at + 1));
        kept.for_each(|said| is_shown[said.term()] = true);
    }
    let party = sessions().flat_map(|(_, it)| it.table.characters().entries()).flat_map(|entry| entry.spellings());
    party.flat_map(ids).filter_map(|word| speech.place(word)).for_each(|term| is_shown[term] = true);
    let rare = speech.terms.iter().zip(is_shown).filter(|(term, is_shown)| !is_shown && !term.is_everyday);
    (quotes, rare.map(|(term, _)| term.id).collect())
}

fn count_records(chronicle: &Chronicle) -> usize {
    chronicle.sessions.iter().map(|session| session.entries.len()).sum()
}

//! Searching a chronicle, for `notarius search` and for assistants.
//!
//! The site searches in the reader's browser, so `web/matching.js` does what [`matching`] does. A
//! browser test holds the two to the same results.

mod matching;

pub use matching::{Order, SMALL_WORDS};

use super::chronicle::{Chronicle, Place, clock, shortened};
use crate::{Error, Result};
use matching::{Index, Matches};
use serde::Serialize;

/// The words of a chronicle, ready for any number of searches.
pub struct Search {
    index: Index,
    /// What each text of the index stands for.
    targets: Vec<Target>,
}

#[derive(Clone, Copy)]
pub enum Target {
    Subject(usize),
    Record(Place),
    /// From that line to the one at this position.
    Lines(Place, usize),
}

pub struct Query<'a> {
    pub words: &'a str,
    pub session: Option<&'a str>,
    pub order: Order,
    /// Counted from 1.
    pub page: usize,
    /// How many records a page holds, and how many lines.
    pub page_size: usize,
}

/// One page of what a search found.
#[derive(Serialize)]
pub struct Found {
    /// Nothing holds every word, so these hold the rarer ones.
    pub is_partial: bool,
    pub total_records: usize,
    pub total_lines: usize,
    pub next_page: Option<usize>,
    /// Subjects and records.
    pub records: Vec<Hit>,
    pub lines: Vec<Hit>,
}

#[derive(Default, Serialize)]
pub struct Hit {
    /// A record's lane, a subject's kind, or `line`.
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// Such as `lines 12–14, 20`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub citation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// A subject's name, a record's headline, or a line's speaker.
    pub title: String,
    /// A long text is cut to the part around the first word found.
    pub text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

const MOST_QUERY_CHARS: usize = 300;
const MOST_SHOWN_CHARS: usize = 300;

impl Search {
    pub fn of(chronicle: &Chronicle) -> Self {
        let bytes = chronicle.sessions.iter().flat_map(|session| session.lines.iter()).map(|line| line.text.len());
        let (mut index, mut targets) = (Index::with_capacity(bytes.sum()), Vec::new());
        for (target, title, text) in records(chronicle) {
            index.add("", &format!("{title} {text}"), false);
            targets.push(target);
        }
        for (number, session) in chronicle.sessions.iter().enumerate().filter(|_| chronicle.has_transcripts) {
            for (at, line) in session.lines.iter().enumerate() {
                index.add(line.speaker.unwrap_or_default(), line.text, at > 0);
                targets.push(Target::Lines((number, at), at));
            }
        }
        Self { index, targets }
    }

    /// `chronicle` is the one that this was made of.
    pub fn find(&self, chronicle: &Chronicle, query: &Query) -> Result<Found> {
        if query.words.chars().count() > MOST_QUERY_CHARS {
            return Err(Error::usage(format!("a search can have at most {MOST_QUERY_CHARS} characters"))
                .hinting("give a few words"));
        }
        let session = query.session.map(|id| chronicle.session_number(id)).transpose()?;
        let is_wanted = |at: usize| session.is_none() || self.targets[at].session() == session;
        let matches = self.index.find(query.words, query.order, is_wanted);
        let targets = matches.texts.iter().map(|&[first, last]| match self.targets[first] {
            Target::Lines(place, at) => Target::Lines(place, at + last - first),
            target => target,
        });
        let (lines, records): (Vec<_>, Vec<_>) = targets.partition(|target| matches!(target, Target::Lines(..)));
        let skipped = query.page.saturating_sub(1).saturating_mul(query.page_size);
        let page = |targets: &[Target]| {
            targets.iter().skip(skipped).take(query.page_size).map(|&target| hit(chronicle, target, &matches)).collect()
        };
        let has_more = records.len().max(lines.len()).saturating_sub(skipped) > query.page_size;
        Ok(Found {
            is_partial: matches.is_partial,
            total_records: records.len(),
            total_lines: lines.len(),
            next_page: has_more.then(|| query.page + 1),
            records: page(&records),
            lines: page(&lines),
        })
    }
}

impl Target {
    pub fn session(self) -> Option<usize> {
        match self {
            Self::Subject(_) => None,
            Self::Record((session, _)) | Self::Lines((session, _), _) => Some(session),
        }
    }
}

/// All that is searched besides the lines, with titles and texts. The subjects come last, since
/// among equal matches the later one is listed first.
pub fn records(chronicle: &Chronicle) -> impl Iterator<Item = (Target, String, String)> {
    let sessions = chronicle.sessions.iter().enumerate();
    let records = sessions.flat_map(|(number, session)| (0..session.entries.len()).map(move |at| (number, at)));
    let targets = records.map(Target::Record).chain((0..chronicle.subjects.len()).rev().map(Target::Subject));
    targets.map(|target| {
        let (title, text) = wording(chronicle, target);
        (target, title, text)
    })
}

fn wording(chronicle: &Chronicle, target: Target) -> (String, String) {
    match target {
        Target::Subject(at) => (chronicle.subjects[at].name.clone(), chronicle.subjects[at].aliases.join(", ")),
        Target::Record(place) => {
            // Where there are no lines to search, a record's quotation stands for them.
            let entry = chronicle.entry(place);
            let quotation = entry.quotation.as_deref().filter(|_| !chronicle.has_transcripts).unwrap_or_default();
            (entry.title(), format!("{} {quotation}", entry.details_text()).trim().to_owned())
        }
        Target::Lines((session, first), last) => {
            let lines = &chronicle.sessions[session].lines;
            let text = Vec::from_iter((first..=last).map(|at| lines.at(at).text)).join(" ");
            (lines.at(first).speaker.unwrap_or_default().to_owned(), text)
        }
    }
}

fn hit(chronicle: &Chronicle, target: Target, matches: &Matches) -> Hit {
    let (title, text) = wording(chronicle, target);
    let session = target.session().map(|at| chronicle.sessions[at].id.clone());
    let hit = Hit { session, title: excerpt(&title, matches), text: excerpt(&text, matches), ..Hit::default() };
    match target {
        Target::Subject(at) => Hit { kind: chronicle.subjects[at].kind.singular().to_lowercase(), ..hit },
        Target::Record(place) => {
            let (entry, session) = (chronicle.entry(place), &chronicle.sessions[place.0]);
            let citation = entry.first_line().map(|_| entry.citation(session));
            let (id, kind) = (Some(entry.id.clone()), entry.lane.name.clone());
            Hit { kind, id, citation, time: entry.time(session), hidden: entry.hidden, ..hit }
        }
        Target::Lines((session, first), last) => {
            let [line, end] = [first, last].map(|at| chronicle.sessions[session].lines.at(at));
            let citation =
                if first == last { format!("line {}", line.id) } else { format!("lines {}–{}", line.id, end.id) };
            Hit { kind: "line".to_owned(), citation: Some(citation), time: line.start.map(clock), ..hit }
        }
    }
}

fn excerpt(text: &str, matches: &Matches) -> String {
    const WORDS_BEFORE: usize = 12;
    if text.chars().count() <= MOST_SHOWN_CHARS {
        return text.to_owned();
    }
    let pieces: Vec<_> = text.split_whitespace().collect();
    let start = matches.best_of(&pieces).saturating_sub(WORDS_BEFORE);
    format!("{}{}", if start > 0 { "…" } else { "" }, shortened(&pieces[start..].join(" "), MOST_SHOWN_CHARS))
}

//! A record of any lane, with its evidence found in the transcript.

use super::{Line, Session};
use stages::{
    dnd::{
        lane::{Fields, Holds, Lane, LaneRecord, Record, Role, Warning},
        recap::Sentence,
        scenes::Scene,
    },
    evidence::Positions,
};
use std::{ops::RangeInclusive, sync::Arc};

pub struct Entry {
    pub id: String,
    pub lane: Arc<Lane>,
    pub fields: Fields,
    /// Its place in its lane's file, which for a recap is the order of telling.
    pub position: usize,
    /// Positions among the session's lines: in order, and not overlapping.
    pub spans: Vec<RangeInclusive<usize>>,
    /// For a rejected record, the reason comes first.
    pub warnings: Vec<Warning>,
    pub hidden: bool,
    /// The lines that it cites do not bear it out.
    pub is_unconfirmed: bool,
    pub is_rejected: bool,
    /// The NPC, item or spell that the link files it under.
    pub subject: Option<usize>,
    /// Equal for the steps of one thread.
    pub thread: Option<usize>,
    /// For the last step of a thread: the id of the recap's sentence that closes it.
    pub closed_by: Option<String>,
    /// For players: all that may be quoted of its lines.
    pub quotation: Option<String>,
    /// What it says, in a line. Empty until the chronicle is cross-referenced, as are the details.
    pub headline: Vec<Part>,
    pub details: Vec<Vec<Part>>,
}

/// Some words, which may name a subject.
#[derive(Clone)]
pub struct Part {
    pub text: String,
    pub subject: Option<usize>,
}

impl Part {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), subject: None }
    }

    /// What follows the words of a record that its lines do not bear out.
    pub fn unconfirmed() -> Self {
        Self::plain(" (unconfirmed)")
    }

    pub fn joined(parts: &[Self]) -> String {
        parts.iter().map(|part| part.text.as_str()).collect()
    }
}

impl Entry {
    pub fn new(lane: &Arc<Lane>, record: Record<Fields>, positions: &Positions) -> Self {
        let is_unconfirmed = record.is_unconfirmed();
        let Record { id, fields, source_refs, warnings, hidden, .. } = record;
        let mut spans: Vec<_> = positions.spans(&source_refs).collect();
        spans.sort_by_key(|span| *span.start());
        spans.dedup_by(|next, span| {
            let touches = *next.start() <= span.end() + 1;
            if touches {
                *span = *span.start()..=*span.end().max(next.end());
            }
            touches
        });
        let (lane, headline, details) = (lane.clone(), Vec::new(), Vec::new());
        Self {
            id,
            lane,
            fields,
            position: 0,
            spans,
            warnings,
            hidden,
            is_unconfirmed,
            is_rejected: false,
            subject: None,
            thread: None,
            closed_by: None,
            quotation: None,
            headline,
            details,
        }
    }

    /// Whether it is a record of the built-in lane whose type is `T`.
    pub fn is<T: LaneRecord + 'static>(&self) -> bool {
        self.fields.get::<T>().is_some()
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.fields.get()
    }

    /// Whether it is a sentence of the recap.
    pub fn is_recap(&self) -> bool {
        !self.lane.written_from().is_empty()
    }

    /// Whether it cites too much to be quoted, as a scene or a sentence of the recap does.
    pub fn is_wide(&self) -> bool {
        matches!(self.lane.role, Role::Scenes | Role::Recap(_))
    }

    /// The ids of the records that a sentence of the recap rests on.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.fields.get::<Sentence>().into_iter().flat_map(|sentence| &sentence.notes).map(String::as_str)
    }

    /// The word for a scene's kind.
    pub fn scene_kind(&self) -> &str {
        self.scene().map_or("", |scene| scene.kind.as_str())
    }

    /// The texts of the fields that hold what is `wanted`.
    pub fn texts(&self, wanted: impl Fn(Holds) -> bool) -> impl Iterator<Item = &str> {
        self.fields.texts().into_iter().filter_map(move |(holds, text)| wanted(holds).then_some(text))
    }

    /// The name and aliases of the subject that it lists or tells of, unless that is a spell.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.texts(|holds| matches!(holds, Holds::OwnName | Holds::Aliases | Holds::Subject(_)))
    }

    /// Whether it lists a subject, rather than tells of an event.
    pub fn is_listing(&self) -> bool {
        self.lane.subjects().is_some()
    }

    pub fn lists_person(&self) -> bool {
        self.lane.subjects().is_some_and(|subjects| subjects.are_people)
    }

    /// Whom or what it is about: its first name.
    pub fn doer(&self) -> Option<&str> {
        self.texts(Holds::is_name).next()
    }

    pub fn title(&self) -> String {
        Part::joined(&self.headline)
    }

    /// The subjects that its headline and details name, perhaps more than once.
    pub fn named(&self) -> impl Iterator<Item = usize> {
        self.parts().filter_map(|part| part.subject)
    }

    /// A name from one of its fields, with the subject that it means.
    pub fn name(&self, name: &str) -> Part {
        let named = self.parts().find(|part| part.subject.is_some() && part.text == name);
        named.cloned().unwrap_or_else(|| Part::plain(name))
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.headline.iter().chain(self.details.iter().flatten())
    }

    pub fn details_text(&self) -> String {
        self.details.iter().map(|parts| Part::joined(parts)).collect::<Vec<_>>().join(" ")
    }

    pub fn first_line(&self) -> Option<usize> {
        self.spans.first().map(|span| *span.start())
    }

    /// The positions of the lines that it cites.
    pub fn cited(&self) -> impl Iterator<Item = usize> {
        self.spans.iter().cloned().flatten()
    }

    /// Such as `12–14` and `20`.
    pub fn line_numbers(&self, session: &Session) -> impl Iterator<Item = String> {
        self.spans.iter().map(|span| match (session.lines.at(*span.start()).id, session.lines.at(*span.end()).id) {
            (start, end) if start == end => start.to_string(),
            (start, end) => format!("{start}–{end}"),
        })
    }

    /// Such as `lines 12–14, 20`.
    pub fn citation(&self, session: &Session) -> String {
        self.citation_within(3, session)
    }

    /// It names so many passages at most, and counts the rest.
    pub fn citation_within(&self, passages: usize, session: &Session) -> String {
        let named: Vec<_> = self.line_numbers(session).take(passages).collect();
        let more = self.spans.len() - named.len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let are_several = named.len() > 1 || self.spans.first().is_some_and(|span| span.start() < span.end());
        format!("{} {}{more}", if are_several { "lines" } else { "line" }, named.join(", "))
    }

    pub fn time(&self, session: &Session) -> Option<String> {
        session.lines.at(self.first_line()?).start.map(clock)
    }

    /// The start of the cited lines, with their speakers. A long first line is taken up near what the record names.
    pub fn quote(&self, session: &Session, most_chars: usize) -> String {
        self.quotation.as_ref().map_or_else(|| self.quote_from(0, session, most_chars), |it| shortened(it, most_chars))
    }

    /// As [`Self::quote`], from the line at `first` on.
    pub fn quote_from(&self, first: usize, session: &Session, most_chars: usize) -> String {
        let (mut quote, mut last): (_, Option<Line>) = (String::new(), None);
        for line in self.cited().filter(|&at| at >= first).map(|at| session.lines.at(at)) {
            if quote.chars().count() > most_chars {
                break;
            }
            quote.extend(last.map(|_| ' '));
            if let Some(speaker) = line.speaker.filter(|_| last.is_none_or(|last| last.speaker != line.speaker)) {
                quote.extend([speaker, ": "]);
            }
            let text = if last.is_none() { self.near_name(line.text, most_chars / 2) } else { line.text };
            quote.extend([if text.len() < line.text.len() { "…" } else { "" }, text]);
            last = Some(line);
        }
        shortened(&quote, most_chars)
    }

    /// `text`, from at most `lead` bytes before the last of the record's names that it holds.
    fn near_name<'a>(&self, text: &'a str, lead: usize) -> &'a str {
        let lower = text.to_ascii_lowercase();
        let found = self.texts(Holds::is_name).filter_map(|name| lower.find(&name.to_ascii_lowercase())).last();
        let Some(earliest) = found.and_then(|at| at.checked_sub(lead)) else { return text };
        let space = text.bytes().skip(earliest).take(lead).position(|byte| byte == b' ');
        space.map_or(text, |space| &text[earliest + space + 1..])
    }
}

/// `1:02:03`.
pub fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

pub fn shortened(text: &str, most_chars: usize) -> String {
    let Some((cut, _)) = text.char_indices().nth(most_chars) else { return text.to_owned() };
    let at_word = text[..cut].rfind(' ').filter(|&space| space > cut / 2);
    format!("{}…", text[..at_word.unwrap_or(cut)].trim_end_matches([',', '.', ':', ';']))
}

//! The story's statements in Markdown, and the notes of threads.

use super::{Note, Notes, Property, kind, markup::escaped};
use crate::share::{
    chronicle::{Part, Place},
    story::{Section, Statement},
};
use std::collections::BTreeSet;

/// Where a statement stands, which decides how its links lead and whether it names its session.
#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Home,
    Session,
    Other,
}

impl Within {
    pub fn up(self) -> &'static str {
        if self == Self::Home { "" } else { "../" }
    }
}

impl Notes<'_> {
    pub(super) fn thread(&self, at: usize) -> Note {
        let thread = &self.story.threads[at];
        let history = self.sections(&self.story.history(at), "##", Within::Other);
        let body = format!("# {}\n\n{}.\n{history}", escaped(thread.title), escaped(&thread.standing()));
        let sessions = BTreeSet::from_iter(thread.steps.iter().map(|step| step.0));
        let properties = vec![
            kind("thread"),
            ("state", Property::One(if thread.is_open { "open" } else { "closed" }.to_owned())),
            ("sessions", Property::List(sessions.into_iter().map(|at| self.session_link(at)).collect())),
        ];
        Note { properties, body }
    }

    /// A session's recap, or its outline under headings of this `level`.
    pub(super) fn recap(&self, session: usize, level: &str, within: Within) -> String {
        let recap = self.story.recap(session);
        let sentence = |it: &Statement| self.words(&it.words, within) + &self.source(it.place, within, false);
        let paragraphs = recap.paragraphs.iter().map(|it| it.iter().map(sentence).collect::<Vec<_>>().join(" "));
        paragraphs.map(|text| format!("\n{text}\n")).collect::<String>() + &self.sections(&recap.outline, level, within)
    }

    pub(super) fn sections(&self, sections: &[Section], level: &str, within: Within) -> String {
        sections.iter().map(|it| format!("\n{level} {}\n{}", it.heading, self.list(it, within))).collect()
    }

    /// A section without its heading.
    pub(super) fn list(&self, section: &Section, within: Within) -> String {
        let list = |part: &[Statement]| -> String {
            part.iter().map(|statement| format!("- {}\n", self.statement(statement, within))).collect()
        };
        let (shown, rest) = section.statements.split_at(section.shown);
        format!("\n{}{}", list(shown), self.dialect.folded(&format!("{} more", rest.len()), &list(rest)))
    }

    pub(super) fn statement(&self, statement: &Statement, within: Within) -> String {
        let Statement { place, label, words, thread, detail } = statement;
        let label = if label.is_empty() { String::new() } else { format!("**{}:** ", escaped(label)) };
        let words = match thread {
            Some(at) => self.dialect.link(within.up(), &self.threads[*at], None, &Part::joined(words)),
            None => self.words(words, within),
        };
        let detail = if detail.is_empty() { String::new() } else { format!(" — {}", self.words(detail, within)) };
        format!("{label}{words}{detail}{}", self.source(*place, within, within != Within::Session))
    }

    /// In brackets, a link to each passage that a record cites. Without transcripts, the session's note quotes them.
    fn source(&self, place @ (number, _): Place, within: Within, names_session: bool) -> String {
        let (entry, session) = (self.chronicle.entry(place), &self.chronicle.sessions[number]);
        let link = |path, line, label: &str| self.dialect.link(within.up(), path, line, label);
        let spans = entry.spans.iter().zip(entry.line_numbers(session)).filter(|_| self.chronicle.has_transcripts);
        let passages = spans
            .map(|(span, label)| link(&self.transcripts[number], Some(session.lines.at(*span.start()).id), &label));
        let session = names_session.then(|| link(&self.sessions[number], None, &session.id));
        let hidden = entry.hidden.then(|| "*hidden from players*".to_owned());
        let all: Vec<_> = session.into_iter().chain(passages).chain(hidden).collect();
        if all.is_empty() { String::new() } else { format!(" ({})", all.join(", ")) }
    }
}

//! The story's statements as the templates take them, and the pages of threads.

use super::{Page, Site, cards::record_key, href};
use crate::share::{
    chronicle::{Entry, Place},
    story::{Section, Statement},
};
use minijinja::{Value, context};

impl Site<'_> {
    pub(super) fn all_threads(&self) -> Page {
        let open = self.story.threads.iter().filter(|thread| thread.is_open).count();
        let sections = self.sections(&self.story.all_threads());
        Page::overview("Threads", "threads.html", context! { sections, open, closed => self.threads.len() - open })
    }

    pub(super) fn thread(&self, at: usize) -> Page {
        let thread = &self.story.threads[at];
        let content = context! {
            standing => thread.standing(),
            steps => thread.steps.len(),
            sections => self.sections(&self.story.history(at)),
            sessions => self.by_session(&thread.steps),
        };
        Page { template: "thread.html", title: thread.title.to_owned(), section: "Threads".to_owned(), content }
    }

    pub(super) fn recap(&self, session: usize) -> Value {
        let recap = self.story.recap(session);
        let mut numbers = 1..;
        let paragraphs = recap.paragraphs.iter().map(|paragraph| {
            let sentences = paragraph.iter().zip(&mut numbers);
            sentences.map(|(sentence, number)| Value::from((number, self.statement(sentence)))).collect::<Value>()
        });
        context! { paragraphs => paragraphs.collect::<Value>(), outline => self.sections(&recap.outline) }
    }

    pub(super) fn sections(&self, sections: &[Section]) -> Value {
        sections.iter().map(|section| self.section(section)).collect()
    }

    pub(super) fn section(&self, Section { heading, statements, shown }: &Section) -> Value {
        let list = |part: &[Statement]| part.iter().map(|statement| self.statement(statement)).collect::<Value>();
        context! { heading => *heading, shown => list(&statements[..*shown]), folded => list(&statements[*shown..]) }
    }

    pub(super) fn statement(&self, statement: &Statement) -> Value {
        let (entry, session) = (self.chronicle.entry(statement.place), &self.chronicle.sessions[statement.place.0]);
        let citation = match self.chronicle.has_transcripts && entry.first_line().is_some() {
            true => entry.citation_within(1, session),
            false => entry.time(session).unwrap_or_else(|| "record".to_owned()),
        };
        context! {
            key => record_key(entry),
            label => &statement.label,
            words => self.parts(&statement.words),
            thread => statement.thread.map(|at| href(&self.threads[at])),
            detail => self.parts(&statement.detail),
            hidden => entry.hidden,
            session => &session.id,
            source => href(self.source_path(statement.place)),
            citation,
        }
    }

    /// A record's lines, or where those are not shown, its card, which quotes them. A sentence of the recap that also
    /// rests on a whole scene opens at its first other note, and not at the start of that scene.
    fn source_path(&self, place @ (session, _): Place) -> String {
        let (entry, entries) = (self.chronicle.entry(place), &self.chronicle.sessions[session].entries);
        let notes = entry.notes().filter_map(|id| entries.iter().find(|note| note.id == id));
        let note: &Entry = notes.min_by_key(|note| (note.scene().is_some(), note.first_line())).unwrap_or(entry);
        let start = note.first_line().filter(|at| entry.spans.first().is_some_and(|span| span.contains(at)));
        self.evidence_path_at(session, entry, start.or(entry.first_line()))
            .unwrap_or_else(|| format!("{}#r-{}", self.session_path(session), record_key(note)))
    }
}

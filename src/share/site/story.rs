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
        let section = |Section { heading, statements, shown }: &Section| {
            let (shown, folded) = statements.split_at(*shown);
            context! { heading => *heading, shown => self.statements(shown), folded => self.statements(folded) }
        };
        sections.iter().map(section).collect()
    }

    pub(super) fn statements(&self, statements: &[Statement]) -> Value {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    pub(super) fn statement(&self, statement: &Statement) -> Value {
        let (entry, session) = (self.chronicle.entry(statement.place), &self.chronicle.sessions[statement.place.0]);
        let citation = match self.chronicle.has_transcripts && entry.first_line().is_some() {
            true => entry.citation(session),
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

    /// A record's lines. Where those are not shown, its card, which quotes them. For a sentence of the recap, that is
    /// the card of the narrowest note under it.
    fn source_path(&self, place @ (session, _): Place) -> String {
        let entry = self.chronicle.entry(place);
        self.evidence_path(session, entry).unwrap_or_else(|| {
            let entries = &self.chronicle.sessions[session].entries;
            let notes = entry.notes().filter_map(|id| entries.iter().find(|note| note.id == id));
            let shown: &Entry = notes.min_by_key(|note| note.cited().count()).unwrap_or(entry);
            format!("{}#r-{}", self.session_path(session), record_key(shown))
        })
    }
}

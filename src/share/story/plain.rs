//! The story as plain data, for the terminal and `--json`.

use super::{Section, Statement, Story};
use crate::share::chronicle::Part;
use serde::Serialize;

#[derive(Serialize)]
pub struct PlainRecap {
    pub session: String,
    pub title: Option<String>,
    pub paragraphs: Vec<Vec<PlainStatement>>,
    pub outline: Vec<PlainSection>,
    /// A sentence for each stretch of lines whose records are missing.
    pub gaps: Vec<String>,
}

#[derive(Serialize)]
pub struct PlainSection {
    pub heading: &'static str,
    pub statements: Vec<PlainStatement>,
}

#[derive(Serialize)]
pub struct PlainStatement {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// That of the record behind it.
    pub id: String,
    pub session: String,
    /// Such as `12–14` and `20`.
    pub lines: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

impl Story<'_> {
    pub fn plain_recap(&self, session: usize) -> PlainRecap {
        let (recap, of) = (self.recap(session), &self.chronicle.sessions[session]);
        PlainRecap {
            session: of.id.clone(),
            title: recap.title.map(str::to_owned),
            paragraphs: recap.paragraphs.iter().map(|it| it.iter().map(|it| self.plain(it)).collect()).collect(),
            outline: self.plain_sections(&recap.outline),
            gaps: of.gap_notes(),
        }
    }

    pub fn plain_sections(&self, sections: &[Section]) -> Vec<PlainSection> {
        let plain = |Section { heading, statements, .. }: &Section| PlainSection {
            heading,
            statements: statements.iter().map(|statement| self.plain(statement)).collect(),
        };
        sections.iter().map(plain).collect()
    }

    pub fn plain(&self, statement: &Statement) -> PlainStatement {
        let (entry, session) = (self.entry(statement.place), &self.chronicle.sessions[statement.place.0]);
        PlainStatement {
            label: statement.label.clone(),
            text: Part::joined(&statement.words),
            detail: Part::joined(&statement.detail),
            id: entry.id.clone(),
            session: session.id.clone(),
            lines: entry.line_numbers(session).collect(),
            hidden: entry.hidden,
        }
    }
}

//! A chunk: the units behind an excerpt, and the way back from its line numbers to their ids.

use super::{Excerpt, Span, lines};
use crate::{
    document::{Document, Unit},
    evidence::{SourceRef, outside_excerpt},
};
use serde::Serialize;
use std::{ops::Range, sync::Arc};

/// A window on a document. It shows its own units alone.
#[derive(Clone, Debug)]
pub struct Chunk {
    document: Arc<Document>,
    span: Span,
    lines: Vec<Range<usize>>,
}

impl Chunk {
    pub fn new(document: Arc<Document>, span: Span) -> Self {
        let lines = lines::group(&document.units, span.shown.clone());
        Self { document, span, lines }
    }

    /// The whole document as one chunk.
    pub fn whole(document: Arc<Document>) -> Self {
        let all = 0..document.units.len();
        Self::new(document, Span { core: all.clone(), shown: all })
    }

    pub fn source_id(&self) -> &str {
        &self.document.source_id
    }

    /// The core and its context.
    pub fn units(&self) -> &[Unit] {
        &self.document.units[self.span.shown.clone()]
    }

    pub fn core(&self) -> &[Unit] {
        &self.document.units[self.span.core.clone()]
    }

    /// The numbers of the lines that make up the core.
    pub fn core_lines(&self) -> Range<i64> {
        let number = |position| self.lines.partition_point(|line| line.start < position) as i64 + 1;
        number(self.span.core.start)..number(self.span.core.end)
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Whether the line with this number is shown, but belongs to a neighbour's core.
    pub fn is_context(&self, line: i64) -> bool {
        (1..=self.lines.len() as i64).contains(&line) && !self.core_lines().contains(&line)
    }

    /// What is said in those of these lines that the chunk has.
    pub fn text_of_lines(&self, first: i64, last: i64) -> String {
        let place = |number: i64| number.clamp(0, self.lines.len() as i64) as usize;
        let lines = self.lines.get(place(first.saturating_sub(1))..place(last)).unwrap_or_default();
        let units = lines.iter().flat_map(|line| &self.document.units[line.clone()]);
        units.map(|unit| unit.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// What a prompt shows of this chunk.
    pub fn excerpt(&self) -> Excerpt {
        let lines = self.lines.iter().map(|line| &self.document.units[line.clone()]);
        Excerpt::new(lines.map(|units| (units[0].speaker.as_deref(), units.iter().map(|unit| unit.text.as_str()))))
    }

    /// All that tells two chunks with the same [excerpt](Self::excerpt) apart. The lengths divide its lines into units.
    pub fn beyond_excerpt(&self) -> impl Serialize {
        let units: Vec<_> = self.units().iter().map(|unit| (unit.id, unit.text.len())).collect();
        (self.source_id(), self.core_lines(), units)
    }

    /// A reference from one line of the excerpt to another. A number outside it stays invalid.
    pub fn reference(&self, first_line: i64, last_line: i64) -> SourceRef {
        let id = |number: i64, end: fn(&Range<usize>) -> usize| {
            let line = usize::try_from(number).ok().and_then(|number| self.lines.get(number.checked_sub(1)?));
            line.map_or(outside_excerpt(number), |line| self.document.units[end(line)].id)
        };
        SourceRef {
            source_id: self.source_id().to_owned(),
            start_unit_id: id(first_line, |line| line.start),
            end_unit_id: id(last_line, |line| line.end - 1),
        }
    }
}

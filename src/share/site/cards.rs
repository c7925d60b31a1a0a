//! A record as every page shows it.

use super::{Rendered, Site, href};
use crate::share::chronicle::{Entry, Part, Place};
use minijinja::{Value, context};
use stages::dnd::lane::Warning;

const MOST_QUOTED: usize = 180;

impl Site<'_> {
    /// A session's rejected entries follow its kept ones. A fault in the template comes out when the card is shown.
    pub(super) fn card(&self, (session, at): Place) -> Value {
        let render = || {
            let of = &self.chronicle.sessions[session];
            let entry = of.entries.get(at).unwrap_or_else(|| &of.rejected[at - of.entries.len()]);
            self.render_card(session, entry).map_or_else(Value::from, Value::from_safe_string)
        };
        self.cards[session][at].get_or_init(render).clone()
    }

    /// The script highlights all that the record cites. Without it, the first line is still found.
    pub(super) fn evidence_path(&self, session: usize, entry: &Entry) -> Option<String> {
        self.evidence_path_at(session, entry, entry.first_line())
    }

    /// As [`Self::evidence_path`], but it opens at the line whose position is `start`.
    pub(super) fn evidence_path_at(&self, session: usize, entry: &Entry, start: Option<usize>) -> Option<String> {
        let first = self.chronicle.sessions[session].lines.at(start.filter(|_| self.chronicle.has_transcripts)?).id;
        Some(format!("{}?record={}#L{first}", self.transcript_path(session), record_key(entry)))
    }

    pub(super) fn evidence(&self, session: usize, entry: &Entry) -> Option<Value> {
        let of = &self.chronicle.sessions[session];
        let link = self.evidence_path(session, entry).map(href);
        entry.first_line().map(|_| context! { href => link, citation => entry.citation(of), time => entry.time(of) })
    }

    fn render_card(&self, session: usize, entry: &Entry) -> Rendered<String> {
        let of = &self.chronicle.sessions[session];
        let messages = |doubts| {
            let those = entry.warnings.iter().filter(|warning| is_doubt(warning) == doubts);
            those.map(|warning| warning.message.as_str()).collect::<Value>()
        };
        let card = context! {
            id => &entry.id,
            key => record_key(entry),
            // A sentence's own place on its session's page is in the recap.
            anchor => if entry.is_recap() && !entry.is_rejected { "sentence" } else { "r" },
            lane => &entry.lane.name,
            headline => self.parts(&entry.headline),
            details => entry.details.iter().map(|detail| self.parts(detail)).collect::<Value>(),
            quote => (entry.details.is_empty() || !self.chronicle.has_transcripts).then(|| entry.quote(of, MOST_QUOTED)),
            evidence => self.evidence(session, entry),
            hidden => entry.hidden,
            is_rejected => entry.is_rejected,
            warnings => messages(true),
            repairs => messages(false),
            fields => entry.lane.fields.iter().map(|field| field.name.as_str()).collect::<Value>(),
        };
        self.templates.get_template("entry.html")?.render(context! { entry => card })
    }

    pub(super) fn parts(&self, parts: &[Part]) -> Value {
        parts.iter().map(|part| Value::from((&part.text, part.subject.map(|at| href(&self.subjects[at]))))).collect()
    }
}

/// Notes of routine tidying would drown the warnings that need a look.
pub(super) fn is_doubt(warning: &Warning) -> bool {
    !["merged_records", "reordered_source_refs", "duplicate_source_refs", "canonicalized_name"]
        .contains(&&*warning.code)
}

/// A record's id, as it may stand in a URL.
pub(super) fn record_key(entry: &Entry) -> String {
    entry.id.chars().filter(char::is_ascii_alphanumeric).collect()
}

//! The form that edits or adds a record. Its controls follow from the lane's fields.

use super::{Site, cards::record_key, href};
use crate::share::chronicle::{Entry, Kind, Session};
use minijinja::{Value, context, value::Serde};
use stages::dnd::lane::{Field, FieldType, Holds, JsonFields, Lane, spoken};
use std::collections::BTreeSet;

/// A form and what is typed in it.
pub struct RecordForm<'a> {
    /// Its place among the sessions.
    pub session: usize,
    pub lane: &'a Lane,
    /// `None` for a new record.
    pub entry: Option<&'a Entry>,
    /// A list has one text or object for each item, and every other field is a text.
    pub values: JsonFields,
    /// Such as `12-14, 20`.
    pub lines: String,
}

const MOST_LINES_SHOWN: usize = 40;

impl<'a> RecordForm<'a> {
    pub fn of(session: usize, of: &Session, lane: &'a Lane, entry: Option<&'a Entry>) -> Self {
        let mut saved = entry.map(|entry| entry.fields.to_json()).unwrap_or_default();
        let values = lane.fields.iter().map(|Field { name, kind, .. }| {
            let value = saved.remove(name).unwrap_or_default();
            let typed = match kind {
                FieldType::Texts | FieldType::Objects(_) => value.as_array().cloned().unwrap_or_default().into(),
                _ => spoken(&value).into(),
            };
            (name.clone(), typed)
        });
        let lines = entry.iter().flat_map(|entry| entry.line_numbers(of)).collect::<Vec<_>>().join(", ");
        Self { session, lane, entry, values: values.collect(), lines: lines.replace('–', "-") }
    }

    /// The same form as the browser sent it. `sent` gives the texts of the controls with a name.
    pub fn filled<'t>(&self, sent: impl Fn(&str) -> Vec<&'t str>) -> Self {
        let first = |name: &str| sent(name).first().map_or("", |text| text.trim());
        let values = self.lane.fields.iter().map(|Field { name, kind, .. }| {
            let control = format!("field.{name}");
            let value = match kind {
                FieldType::Texts => first(&control).lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
                FieldType::Objects(parts) => {
                    let columns: Vec<_> = parts.iter().map(|part| sent(&format!("{control}.{}", part.name))).collect();
                    let rows = 0..columns.iter().map(Vec::len).min().unwrap_or_default();
                    let rows = rows.map(|row| columns.iter().map(move |column| column[row].trim()));
                    let rows = rows.filter(|row| row.clone().any(|text| !text.is_empty()));
                    rows.map(|row| serde_json::Value::from_iter(parts.iter().map(|part| &part.name).zip(row))).collect()
                }
                _ => first(&control).into(),
            };
            (name.clone(), value)
        });
        Self { values: values.collect(), lines: first("lines").to_owned(), ..*self }
    }
}

impl Site<'_> {
    pub(super) fn record_form(&self, form: &RecordForm) -> Value {
        let session = &self.chronicle.sessions[form.session];
        let controls = form.lane.fields.iter().map(|field| {
            context! { value => Serde(&form.values[&field.name]), ..self.control(field, form.session) }
        });
        context! {
            session => self.session_link(form.session),
            session_page => self.session_path(form.session),
            transcript => href(self.transcript_path(form.session)),
            lane => &form.lane.name,
            controls => controls.collect::<Value>(),
            lines => &form.lines,
            entry => form.entry.map(|entry| context! {
                id => &entry.id,
                key => record_key(entry),
                title => entry.title(),
                hidden => entry.hidden,
                is_rejected => entry.is_rejected,
                warnings => entry.warnings.iter().map(|warning| warning.message.as_str()).collect::<Value>(),
                evidence => self.evidence(form.session, entry),
                lines => with_context(session, entry),
            }),
        }
    }

    fn control(&self, field: &Field, session: usize) -> Value {
        let (kind, choices): (_, Value) = match &field.kind {
            FieldType::OneOf(words) => ("choice", words.iter().map(String::as_str).collect()),
            FieldType::Scalar { json_type, .. } if json_type == "boolean" => ("choice", ["true", "false"].into()),
            FieldType::Scalar { .. } | FieldType::Count => ("number", Value::from(())),
            FieldType::Texts => ("list", Value::from(())),
            FieldType::Objects(parts) => ("rows", parts.iter().map(|part| self.control(part, session)).collect()),
            FieldType::Text { .. } if field.holds == Holds::Text => ("prose", Value::from(())),
            FieldType::Text { .. } => ("name", self.names_for(field.holds, session).into_iter().collect()),
        };
        context! { name => &field.name, meaning => &field.meaning, is_optional => field.kind.is_optional(), kind, choices }
    }

    /// What to suggest as the user types.
    fn names_for(&self, holds: Holds, session: usize) -> BTreeSet<&str> {
        let everywhere = |kind| self.chronicle.subjects_of(kind).map(|(_, subject)| subject.name.as_str());
        let listed = self.chronicle.sessions[session].entries.iter().filter(|entry| entry.is_listing());
        let here = |lane: &'static str| {
            listed.clone().filter(move |entry| entry.lane.name == lane).filter_map(|entry| entry.fields.subject())
        };
        match holds {
            Holds::Spell => everywhere(Kind::SPELL).collect(),
            Holds::Member => everywhere(Kind::CHARACTER).collect(),
            Holds::Creature | Holds::AnyName => everywhere(Kind::CHARACTER).chain(here(Kind::NPC.lane)).collect(),
            Holds::Subject(lane) => here(lane).collect(),
            _ => BTreeSet::new(),
        }
    }
}

/// The first cited lines, with a line before and after each passage.
fn with_context(session: &Session, entry: &Entry) -> Value {
    let near = entry.spans.iter().flat_map(|span| span.start().saturating_sub(1)..=span.end() + 1);
    let near: BTreeSet<_> = near.filter(|&at| at < session.lines.len()).collect();
    let lines = near.into_iter().take(MOST_LINES_SHOWN).map(|at| {
        let line = session.lines.at(at);
        let is_cited = entry.spans.iter().any(|span| span.contains(&at));
        Value::from((line.id, line.speaker.unwrap_or_default(), line.text, is_cited))
    });
    lines.collect()
}

//! What correcting needs of a lane, with its types put away.

use super::{Fields, form::Form};
use crate::{
    dnd::lane::{
        Known, Lane, Record, Renamer,
        validate::{Chain, ValidateSettings},
    },
    document::Document,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub trait Judge {
    fn lane(&self) -> &str;

    fn identity(&self, fields: &Fields) -> Vec<String>;

    /// `record` with `changes` made, tidied and validated as any record is; or why it is not valid.
    fn revise(&self, record: &Record<Fields>, changes: &Fields) -> Result<Record<Fields>, String>;

    /// Folds another report of the same thing into `kept`.
    fn absorb(&self, kept: &mut Fields, other: &Fields);
}

pub struct LaneJudge<'a, L> {
    lane: &'a L,
    chain: Chain<'a, L>,
    known: &'a Known<'a>,
    form: Form,
}

impl<'a, L: Lane> LaneJudge<'a, L> {
    /// `schema` is the lane's private one.
    pub fn new(
        lane: &'a L,
        schema: &str,
        settings: &'a ValidateSettings,
        document: &'a Document,
        known: &'a Known<'a>,
    ) -> Self {
        let chain = Chain::new(lane, settings, &document.source_id, &document.units, known);
        Self { lane, chain, known, form: Form::new(schema, lane.response_key()) }
    }
}

impl<L: Lane> Judge for LaneJudge<'_, L> {
    fn lane(&self) -> &str {
        self.lane.name()
    }

    fn identity(&self, fields: &Fields) -> Vec<String> {
        L::Fields::deserialize(fields).map(|fields| self.lane.identity(&fields)).unwrap_or_default()
    }

    fn revise(&self, record: &Record<Fields>, changes: &Fields) -> Result<Record<Fields>, String> {
        let fields = self.form.fill(&record.fields, changes)?;
        let mut fields = L::Fields::deserialize(fields).map_err(|error| format!("a field has an {error}"))?;
        self.lane.tidy(&mut fields);
        // The user's spelling is no mishearing.
        self.lane.rename(&mut fields, &mut Renamer::new(*self.known, false));
        let mut revised = Record::new(fields, record.source_refs.clone());
        self.chain.check(&mut revised).map_err(|fault| fault.message)?;
        Ok(Record { fields: untyped(&revised.fields), warnings: revised.warnings, corrected: true, ..record.clone() })
    }

    fn absorb(&self, kept: &mut Fields, other: &Fields) {
        if let (Ok(mut typed), Ok(other)) = (L::Fields::deserialize(&*kept), L::Fields::deserialize(other)) {
            self.lane.absorb(&mut typed, other);
            *kept = untyped(&typed);
        }
    }
}

fn untyped(fields: &impl Serialize) -> Fields {
    match serde_json::to_value(fields) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("a record's fields are an object"),
    }
}

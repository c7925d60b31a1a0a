//! The recap: a session's story, written from the records of other lanes and not from its transcript.

use super::{
    facts::Fact,
    lane::{
        Fault, Fields, Lane, LaneRecord, Record, RecordRules, Records, Role, Wording, Words, fields,
        schema::{list, object, of_type},
        whole_number,
    },
    moments::Moment,
    scenes::{Scene, SceneKind},
    threads::ThreadStep,
};
use crate::{evidence::Positions, names::one_line};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};

pub fn lane() -> Lane {
    Lane {
        role: Role::Recap(&[Scene::LANE, Fact::LANE, ThreadStep::LANE, Moment::LANE]),
        response_schema: |lane, _| {
            let number = || of_type("integer");
            // A model that has named its notes before it writes keeps closer to them.
            let sentence = object([
                ("paragraph", number()),
                ("notes", list(number())),
                ("text", of_type("string")),
                ("closes", list(number())),
            ]);
            object([(&*lane.name, object([("title", of_type("string")), ("sentences", list(sentence))]))])
        },
        ..Lane::of_notes::<Sentence>(&["text"])
    }
}

fields! {
    /// One sentence of a session's story. It cites the lines of the notes that it rests on.
    Sentence {
        /// Its paragraph's number, from 1.
        #[serde(deserialize_with = "whole_number")]
        paragraph: Option<i64> => Value,
        /// The sentence.
        text: String => Text,
        /// The ids of the scenes, facts, thread steps and moments that it rests on.
        notes: Vec<String> => Value,
        /// The ids of the thread steps whose matter it brings to an end.
        closes: Vec<String> => Value,
    }
}

impl RecordRules for Sentence {
    fn wording(&self) -> Wording {
        Wording::new([Words::plain(&self.text)])
    }
}

/// The records that a recap is written from, in the order of play.
pub struct Notes<'a>(Vec<&'a Record<Fields>>);

impl<'a> Notes<'a> {
    /// Table talk and retellings of earlier sessions are no part of this one's story.
    pub fn new(sources: impl IntoIterator<Item = &'a Records>, positions: &Positions) -> Self {
        let is_play = |scene: &Scene| matches!(scene.kind, SceneKind::Combat | SceneKind::Narrative);
        let records = sources.into_iter().flat_map(|source| &source.records);
        let mut notes: Vec<_> =
            records.filter(|record| record.fields.get().is_none_or(is_play) && !record.is_unconfirmed()).collect();
        notes.sort_by_cached_key(|note| positions.earliest(&note.source_refs));
        Self(notes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// It holds no line numbers, so that lines which shift ask nothing.
    pub fn text(&self) -> String {
        let lines = self.0.iter().zip(1..).map(|(note, number)| {
            let Wording { headline, details } = note.fields.wording();
            let lines =
                [headline].into_iter().chain(details).map(|line| line.iter().map(Words::text).collect::<String>());
            let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
            let lead = match (note.fields.get::<Scene>(), note.fields.get::<Moment>()) {
                (Some(_), _) => "Scene: ",
                (_, Some(_)) => "Moment: ",
                _ => "",
            };
            format!("{number}. {lead}{}", lines.join(" | "))
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The `map` stage of the recap.
    pub fn map(&self, lane: &Lane, response: &str) -> serde_json::Result<Records> {
        #[derive(Default, Deserialize)]
        struct Recap {
            title: String,
            sentences: Vec<Written>,
        }
        #[derive(Deserialize)]
        struct Written {
            paragraph: i64,
            text: String,
            notes: Vec<i64>,
            closes: Vec<i64>,
        }
        let mut response: HashMap<String, Recap> = serde_json::from_str(response)?;
        let Recap { title, sentences } = response.remove(&lane.name).unwrap_or_default();
        let mut recap = Records { title: Some(one_line(&title)).filter(|it| !it.is_empty()), ..Records::default() };
        for Written { paragraph, text, notes, closes } in sentences {
            let note = |&number: &i64| self.0.get(usize::try_from(number).ok()?.checked_sub(1)?);
            let steps = closes.iter().filter_map(note).filter(|note| note.fields.get::<ThreadStep>().is_some());
            let (notes, closes) = (notes.iter().filter_map(note), steps.map(|step| step.id.clone()).collect());
            let (ids, references) = (notes.clone().map(|note| note.id.clone()), notes.flat_map(|it| &it.source_refs));
            let mut fields =
                Fields::new(Sentence { paragraph: Some(paragraph.max(1)), text, notes: ids.collect(), closes });
            lane.tidy(&mut fields);
            match Record::new(fields, references.cloned().collect()) {
                record if record.source_refs.is_empty() => {
                    recap
                        .rejected
                        .push(record.reject(Fault::new("no_notes", "it rests on none of the session's notes")));
                }
                record => recap.records.push(record),
            }
        }
        Ok(recap)
    }
}

/// Leaves out each sentence that rests on one of the `rejected` notes, and hides those that rest on a `hidden` one.
pub fn follow_notes(mut recap: Records, rejected: &[String], hidden: &[String]) -> Records {
    let rests_on = |record: &Record<Fields>, ids: &[String]| {
        record.fields.get::<Sentence>().is_some_and(|sentence| sentence.notes.iter().any(|id| ids.contains(id)))
    };
    let fallen: Vec<_> = recap.records.extract_if(.., |record| rests_on(record, rejected)).collect();
    let fault = || Fault::new("rejected_note", "a correction rejects a note that it rests on");
    recap.rejected.extend(fallen.into_iter().map(|record| record.reject(fault())));
    recap.records.iter_mut().for_each(|record| record.hidden |= rests_on(record, hidden));
    recap
}

/// From the id of each thread step that the recap closes to that of the sentence which does.
pub fn endings(recap: &Records) -> BTreeMap<String, String> {
    let sentences = recap.records.iter().filter_map(|record| Some((&record.id, record.fields.get::<Sentence>()?)));
    sentences.flat_map(|(id, sentence)| sentence.closes.iter().map(|step| (step.clone(), id.clone()))).collect()
}

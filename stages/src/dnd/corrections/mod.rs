//! The user's corrections, laid over a lane's validated records.

mod anchor;
mod editor;
mod effects;
mod fates;
mod held;
mod hiding;
mod naming;
mod passage;
mod respelt;
mod settled;
mod slot;
mod used;

pub use anchor::Anchor;
pub use effects::Effects;
pub use fates::{Becomes, ByName, Called};
pub use held::{Held, Printed, Whereabouts};
pub use hiding::hide_new_names;
pub use passage::Passage;
pub use respelt::Respelt;
pub use settled::Settled;
pub use used::NamesUsed;

use super::{
    lane::{Holds, JsonFields, Lane, Records, short_id, validate::Chain},
    link::Origin,
};
use crate::document::{Document, UnitId};
use naming::Naming;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Correction {
    /// Names it among the [`Corrected::outcomes`].
    pub key: String,
    /// With none, it is tried on every session.
    pub session: Option<String>,
    /// No session has that id any longer.
    pub is_orphan: bool,
    /// With none, it is tried on every lane. For names, it is the lane that lists the subject.
    pub lane: Option<String>,
    pub act: Act,
    /// Its outcome is to say how it can be anchored.
    pub is_trial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Act {
    Reject(Target),
    Hide(Target),
    Set(Target, Edit),
    Add(Edit),
    /// With some lines of its session, if it is for one.
    ByName(ByName, Option<Passage>),
    /// Hides whoever or whatever has one of these names.
    HideNamed(Vec<String>),
}

/// The record that a correction is about. Where there is an anchor, it decides, since an id can pass to
/// another event when a line is repeated.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Target {
    pub id: String,
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    /// A text stands for whatever type its field has.
    pub fields: JsonFields,
    /// Replaces the evidence.
    pub cites: Option<Cites>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Cites {
    /// First and last ids, which hold only until the transcript changes.
    Units(Vec<[UnitId; 2]>),
    Passage(Passage),
}

/// One lane of one session, corrected.
#[derive(Clone, Debug)]
pub struct Corrected {
    pub records: Records,
    /// By the correction's key. One that found nothing here, and may belong elsewhere, has none.
    pub outcomes: Outcomes,
    /// What became of its subjects.
    pub effects: Effects,
    pub origins: Vec<Origin>,
}

pub type Outcomes = BTreeMap<String, Outcome>;

/// What became of a correction in one lane of one session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
#[schemars(rename = "outcome")]
pub struct Outcome {
    /// The record that it was applied to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    /// Why it does not apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// Only after a trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub anchor: Option<Anchor>,
    /// Only after a trial that gave [`Cites::Units`].
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub cites: Option<Passage>,
}

/// What one lane of one session is corrected with.
pub struct Correcting<'a> {
    /// Over the respelt transcript.
    pub validators: &'a Chain<'a>,
    /// The transcript as it was heard, which is what anchors describe.
    pub document: &'a Document,
    pub settled: &'a Settled,
    pub respelt: &'a Respelt,
    /// Those of the lane that grounds this one.
    pub effects: &'a Effects,
}

/// Applies the spellings, then the corrections of subjects, and then those of single records in their order.
pub fn correct(mut records: Records, with: Correcting) -> Corrected {
    let Correcting { validators, document, settled, respelt, effects } = with;
    records.title.iter_mut().for_each(|title| respelt.apply_to(title));
    let (mut editor, mut outcomes) = (editor::Editor::new(validators, records, document), Outcomes::new());
    // Before the rest, so that a new name unhides no one, and after, for the names that it brings in.
    hiding::follow(&mut editor, &settled.hidden, effects, &mut outcomes);
    Naming { settled, respelt, effects, outcomes: &mut outcomes }.follow_extracted(&mut editor);
    for correction in &settled.edits {
        outcomes.extend(editor.apply(correction).map(|outcome| (correction.key.clone(), outcome)));
    }
    if editor.slots.iter().any(|slot| slot.is_edited) {
        Naming { settled, respelt, effects, outcomes: &mut outcomes }.follow_typed(&mut editor);
    }
    hiding::follow(&mut editor, &settled.hidden, effects, &mut outcomes);
    Corrected { effects: Effects::of(&editor), origins: editor.origins(), records: editor.finish(), outcomes }
}

impl Correction {
    /// The id of the record that it adds.
    pub fn added_id(&self) -> Option<String> {
        let Act::Add(edit) = &self.act else { return None };
        Some(short_id(&json!([self.session, self.lane, edit]).to_string()))
    }

    fn is_for(&self, lane: &str) -> bool {
        self.lane.as_deref().is_none_or(|wanted| wanted == lane)
    }
}

impl Act {
    fn target(&self) -> Option<&Target> {
        match self {
            Self::Reject(target) | Self::Hide(target) | Self::Set(target, _) => Some(target),
            _ => None,
        }
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Reject(target) | Self::Hide(target) | Self::Set(target, _) => Some(target),
            _ => None,
        }
    }

    /// Lines of the session that it is about.
    fn passage(&self) -> Option<Passage> {
        match self {
            Self::Add(Edit { cites: Some(Cites::Passage(passage)), .. }) => Some(passage.clone()),
            Self::ByName(_, passage) => passage.clone(),
            _ => self.target()?.anchor.as_ref().map(Anchor::passage),
        }
    }

    /// Every name by which it knows a subject that it changes.
    fn subject_names(&self) -> Vec<&String> {
        let Self::ByName(ByName { subject, becomes }, _) = self else { return Vec::new() };
        let into = if let Becomes::Merged(into) = becomes { Some(into) } else { None };
        into.into_iter().chain([subject]).flat_map(|called| called.extracted.iter().chain([&called.name])).collect()
    }
}

impl Edit {
    /// The name that it gives to a subject which `lane` lists.
    fn own_name(&self, lane: &Lane) -> Option<&str> {
        self.fields.get(&lane.fields.iter().find(|field| field.holds == Holds::OwnName)?.name)?.as_str()
    }
}

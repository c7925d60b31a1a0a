//! The user's corrections, laid over a lane's validated records.

mod anchor;
mod editor;
mod naming;
mod passage;

pub use anchor::Anchor;
pub use naming::{Effects, settle_names};
pub use passage::Passage;

use super::{
    lane::{JsonFields, Lane, Records, short_id, validate::Chain},
    link::Merge,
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
    /// With none, it is tried on every lane. For names, `npcs` or `items` stands for the lanes that use them too.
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
    Merge(Merge),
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
    pub outcomes: BTreeMap<String, Outcome>,
    /// What became of its NPCs or items.
    pub effects: Effects,
}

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

/// Those of a session's `corrections` that can bear on these `records`, or `None` if the records stay as they are.
pub fn concerning<'a>(
    lane: &Lane,
    records: &Records,
    corrections: impl Iterator<Item = &'a Correction> + Clone,
    effects: &Effects,
) -> Option<Vec<Correction>> {
    let naming = Naming::of(lane);
    let is_for_lane = |correction: &Correction| correction.lane.as_deref().is_none_or(|wanted| wanted == lane.name);
    let added: Vec<_> = corrections.clone().filter(|c| is_for_lane(c)).filter_map(Correction::added_id).collect();
    let is_here = |correction: &Correction| match &correction.act {
        Act::Reject(target) | Act::Hide(target) | Act::Set(target, _) => {
            let holds = || added.contains(&target.id) || records.all().any(|record| record.id == target.id);
            is_for_lane(correction) && (target.anchor.is_some() || holds())
        }
        Act::Add(_) => is_for_lane(correction),
        Act::Merge(_) | Act::HideNamed(_) => false,
    };
    // An edit can bring in any name.
    let edits = corrections.clone().any(|c| matches!(c.act, Act::Set(..) | Act::Add(_)) && is_here(c));
    let mut used = naming.used_by(records.all());
    used.extend(effects.new_names(&used).map(|name| naming.key(name)).collect::<Vec<_>>());
    let uses = |name: &String| edits || used.contains(&naming.key(name));
    let names_one = |correction: &Correction| match &correction.act {
        Act::Merge(merge) => naming.follows(correction) && uses(&merge.name),
        Act::HideNamed(names) => naming.follows(correction) && names.iter().any(uses),
        _ => false,
    };
    let chosen: Vec<_> = corrections.clone().filter(|c| is_here(c) || names_one(c)).cloned().collect();
    (!chosen.is_empty() || effects.bear_on(&used)).then_some(chosen)
}

/// Applies `corrections` in their order. `effects` are those of the lane that grounds this one.
pub fn correct(
    validators: &Chain,
    records: Records,
    document: &Document,
    corrections: &[Correction],
    effects: &Effects,
) -> Corrected {
    let mut editor = editor::Editor::new(validators, records, document);
    let naming = Naming::of(validators.lane);
    let mut outcomes = BTreeMap::new();
    naming.follow_effects(&mut editor, effects);
    // Before the edits, so that a new name unhides no one, and after, for the names that they bring in.
    naming.follow_names(&mut editor, corrections, effects, &mut outcomes);
    for correction in corrections {
        outcomes.extend(editor.apply(correction).map(|outcome| (correction.key.clone(), outcome)));
    }
    naming.follow_names(&mut editor, corrections, effects, &mut outcomes);
    Corrected { effects: naming.effects(&editor), records: editor.finish(), outcomes }
}

impl Correction {
    /// The id of the record that it adds.
    pub fn added_id(&self) -> Option<String> {
        let Act::Add(edit) = &self.act else { return None };
        Some(short_id(&json!([self.session, self.lane, edit]).to_string()))
    }
}

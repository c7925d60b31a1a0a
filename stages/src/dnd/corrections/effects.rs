//! What corrections did to a session's subjects, for the lanes whose records name them.

use super::{editor::Editor, slot::name};
use crate::{dnd::lane::Records, names::subject_key};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// By the keys of the names as they were extracted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effects {
    renamed: BTreeMap<String, String>,
    hidden: BTreeSet<String>,
    rejected: BTreeSet<String>,
    are_things: bool,
}

impl Effects {
    pub(super) fn of(editor: &Editor) -> Self {
        let Some(subjects) = editor.lane().subjects() else { return Self::default() };
        let mut effects = Self { are_things: !subjects.are_people, ..Self::default() };
        for (at, slot) in editor.slots.iter().enumerate() {
            let now = &editor.slots[editor.survivor(at)];
            let (key, name) = (effects.key(&slot.was.name), name(&now.record.fields));
            if now.record.hidden {
                let is_secret = effects.are_things || !editor.is_character(name);
                effects.hidden.extend([key.clone()].into_iter().chain(is_secret.then(|| effects.key(name))));
            }
            if slot.was.kept && name != slot.was.name {
                effects.renamed.insert(key.clone(), name.to_owned());
            }
            if slot.was.kept && now.rejection.is_some() {
                effects.rejected.insert(key);
            }
        }
        // What the user rejects and then adds again is there.
        for slot in editor.slots.iter().filter(|slot| slot.rejection.is_none()) {
            effects.rejected.remove(&effects.key(&slot.was.name));
        }
        effects
    }

    /// Whether any of the `records` names a subject that was changed.
    pub fn bear_on(&self, records: &Records) -> bool {
        let is_changed = |name: &str| self.new_name(name).is_some() || self.hides(name) || self.rejects(name);
        let mut texts = records.all().flat_map(|record| record.fields.texts());
        self.renamed.len() + self.hidden.len() + self.rejected.len() > 0
            && texts.any(|(holds, name)| holds.is_name() && is_changed(name))
    }

    pub(super) fn new_name(&self, extracted: &str) -> Option<&str> {
        self.renamed.get(&self.key(extracted)).map(String::as_str)
    }

    pub(super) fn rejects(&self, extracted: &str) -> bool {
        self.rejected.contains(&self.key(extracted))
    }

    /// By its name as extracted or as corrected.
    pub(super) fn hides(&self, name: &str) -> bool {
        !self.hidden.is_empty() && self.hidden.contains(&self.key(name))
    }

    fn key(&self, name: &str) -> String {
        subject_key(name, !self.are_things)
    }
}

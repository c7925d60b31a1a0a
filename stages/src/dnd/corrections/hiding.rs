//! Hiding a subject by name, in every record that has or names it.

use super::{
    Act, Correction, Effects, Outcomes, Target,
    editor::Editor,
    fates::Fates,
    slot::name,
    used::{NamesUsed, listing_lanes},
};
use crate::{
    dnd::{lane::Holds, lanes, spellings::Respeller},
    names::{Names, bare_key, singular, subject_key},
};
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

/// One correction that hides by name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Hidden {
    key: String,
    /// The lane that lists the subject, if the correction says.
    lane: Option<String>,
    /// Its own name first.
    pub names: Vec<String>,
}

/// Each hidden name also hides all that the glossary, a spelling, a rename or a merge makes one with it.
pub(super) fn settle(
    corrections: &[&Correction],
    fates: &BTreeMap<String, Fates>,
    respeller: &Respeller,
    glossary: &Names,
) -> Vec<Hidden> {
    let hidden = corrections.iter().filter_map(|correction| {
        let Act::HideNamed(given) = &correction.act else { return None };
        let mut names = given.clone();
        names.extend(given.iter().map(|name| respeller.name(name).into_owned()));
        names.extend(given.iter().filter_map(|name| glossary.exact(name)).map(|entry| entry.name.clone()));
        for (_, fates) in fates.iter().filter(|(lane, _)| correction.is_for(lane)) {
            let now = names.iter().filter_map(|name| fates.of_extracted(name).filter(|fate| fate.everywhere));
            names.extend(Vec::from_iter(now.filter_map(|fate| fate.name.clone())));
            let keys: HashSet<_> = names.iter().map(|name| fates.key(name)).collect();
            let is_hidden = |name: &String| {
                let now = fates.of_extracted(name).and_then(|fate| fate.name.as_ref());
                now.is_some_and(|now| keys.contains(&fates.key(now)))
            };
            let by_name = corrections.iter().filter(|it| it.session.is_none()).flat_map(|it| it.act.subject_names());
            names.extend(by_name.filter(|name| is_hidden(name)).cloned());
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        Some(Hidden { key: correction.key.clone(), lane: correction.lane.clone(), names })
    });
    hidden.collect()
}

/// Has each hidden name also hide the name that is set for one of its records. That holds in every session, so it
/// needs the corrections of all.
pub fn hide_new_names(corrections: &mut [Correction]) {
    let set = corrections.iter().filter_map(|correction| {
        let Act::Set(Target { anchor: Some(anchor), .. }, edit) = &correction.act else { return None };
        let lane = lanes().iter().find(|lane| Some(&lane.name) == correction.lane.as_ref())?;
        Some((anchor.identity.first()?.clone(), edit.own_name(lane).filter(|new| !new.is_empty())?.to_owned()))
    });
    let set: Vec<_> = set.collect();
    for correction in corrections {
        let Act::HideNamed(names) = &mut correction.act else { continue };
        let new = set.iter().filter(|(was, _)| names.iter().any(|name| bare_key(name) == *was));
        names.extend(Vec::from_iter(new.map(|(_, new)| new.clone())));
    }
}

impl Hidden {
    pub fn may_be_among(&self, used: &NamesUsed) -> bool {
        let keys: HashSet<_> = self.names.iter().flat_map(|name| [singular(name), subject_key(name, true)]).collect();
        let mut names = used.by_listing.iter().filter(|(listing, _)| self.is_for(listing)).flat_map(|(_, names)| names);
        names.any(|name| keys.contains(&bare_key(name)) || keys.contains(&singular(name)))
    }

    fn is_for(&self, listing: &str) -> bool {
        self.lane.as_deref().is_none_or(|lane| lane == listing)
    }
}

/// Hides what has or names a hidden name, and what names a subject whose record is hidden.
pub(super) fn follow(editor: &mut Editor, hidden: &[Hidden], effects: &Effects, outcomes: &mut Outcomes) {
    let lane = editor.lane();
    let listing = lanes().iter().find(|other| other.name == lane.grounded_by().unwrap_or(&lane.name));
    let are_people = listing.and_then(|listing| listing.subjects()).is_none_or(|subjects| subjects.are_people);
    for hidden in hidden {
        let is_secret = |name: &&String| !editor.is_character(name) || **name == hidden.names[0];
        let names = hidden.names.iter().filter(is_secret);
        let keys: HashSet<_> = names.clone().map(|name| subject_key(name, are_people)).collect();
        // One word of a hidden name may be a relative's alias too.
        let telling = names.clone().take(1).chain(names.filter(|name| name.contains(' ')));
        let telling: HashSet<_> = telling.map(|name| subject_key(name, are_people)).collect();
        for slot in &mut editor.slots {
            let is_named = slot.record.fields.texts().into_iter().any(|(holds, name)| {
                let keys = match holds {
                    Holds::Aliases => &telling,
                    // Being someone's sister gives nothing of them away but their name.
                    Holds::Creature if lane.subjects().is_some() => return false,
                    _ => &keys,
                };
                listing_lanes(lane, holds).any(|listing| hidden.is_for(listing))
                    && keys.contains(&subject_key(name, are_people))
            });
            if is_named {
                slot.record.hidden = true;
                outcomes.entry(hidden.key.clone()).or_default();
            }
        }
    }
    let own = Effects::of(editor);
    for slot in &mut editor.slots {
        let fields = &slot.record.fields;
        let mut names = fields.texts().into_iter().filter(|(holds, _)| listing_lanes(lane, *holds).next().is_some());
        slot.record.hidden |= match lane.subjects() {
            Some(_) => own.hides(name(fields)),
            None => names.any(|(_, name)| effects.hides(name)),
        };
    }
}

//! Gives the names in one lane's records their corrected forms: first their spelling, then their subject's fate.

use super::{
    Act, Effects, Outcomes, Respelt, Settled,
    editor::Editor,
    fates::Fate,
    passage::only,
    slot::{name, spellings},
    used::listing_lanes,
};
use crate::{
    dnd::{
        lane::{Fields, Holds, Renamer},
        link::Origin,
    },
    names::bare_key,
};
use std::collections::{BTreeSet, HashSet};

pub(super) struct Naming<'a> {
    pub settled: &'a Settled,
    pub respelt: &'a Respelt,
    /// Those of the lane that grounds this one.
    pub effects: &'a Effects,
    pub outcomes: &'a mut Outcomes,
}

impl<'a> Naming<'a> {
    /// Corrects the records as the extractor gave them. Each name is looked up once, so two subjects can swap names.
    pub fn follow_extracted(&mut self, editor: &mut Editor) {
        // A record that the user gives another name is no longer its subject's.
        let renaming = self.settled.edits.iter().filter_map(|edit| match &edit.act {
            Act::Set(target, edit) => edit.own_name(editor.lane()).and_then(|_| editor.find(target).ok()),
            _ => None,
        });
        let set_apart: Vec<_> = renaming.map(|found| found[0]).collect();
        let all = 0..editor.slots.len();
        let mut changed: BTreeSet<_> = all.clone().filter(|&at| self.correct_texts(editor, at)).collect();
        let fates = all.filter(|at| !set_apart.contains(at)).filter_map(|at| Some((at, self.own_fate(editor, at)?)));
        for (at, fate) in Vec::from_iter(fates) {
            changed.extend(self.carry_out(editor, at, fate).then_some(at));
        }
        editor.renamed(changed);
    }

    /// Corrects the names that edits have brought in.
    pub fn follow_typed(&mut self, editor: &mut Editor) {
        let (lane, fates, mut changed) = (editor.lane(), &self.settled.fates, BTreeSet::new());
        for at in Vec::from_iter((0..editor.slots.len()).filter(|&at| editor.slots[at].is_edited)) {
            let slot = &editor.slots[at];
            let own = fates.get(&lane.name).filter(|_| slot.origin.is_none() && slot.rejection.is_none());
            if let Some(fate) = own.and_then(|fates| fates.of_typed(name(&slot.record.fields))) {
                changed.extend(self.carry_out(editor, at, fate).then_some(at));
            }
            for (holds, name) in others(&mut editor.slots[at].record.fields) {
                let fate = listing_lanes(lane, holds).find_map(|listing| fates.get(listing)?.of_typed(name));
                changed.extend(fate.is_some_and(|fate| self.rename(name, fate)).then_some(at));
            }
        }

        // A subject that an edit renamed is renamed in the others' relationships, unless someone still has its name.
        let effects = Effects::of(editor);
        let kept = editor.slots.iter().filter(|slot| slot.rejection.is_none());
        let taken: HashSet<_> = kept.map(|slot| bare_key(name(&slot.record.fields))).collect();
        for (at, slot) in editor.slots.iter_mut().enumerate() {
            for (_, name) in others(&mut slot.record.fields).filter(|(_, name)| !taken.contains(&bare_key(name))) {
                if let Some(new) = effects.new_name(name) {
                    new.clone_into(name);
                    changed.insert(at);
                }
            }
        }
        editor.renamed(changed);
    }

    /// Respells a record, and renames the others whom it names. Tells whether a name changed.
    fn correct_texts(&mut self, editor: &mut Editor, at: usize) -> bool {
        let (mut record, mut changed, mut falls) = (editor.slots[at].record.clone(), false, false);
        for (holds, text) in record.fields.texts_mut() {
            if holds.is_name() {
                let corrected = self.corrected_name(editor, at, holds, text, &mut falls);
                changed |= corrected != *text;
                *text = corrected;
            } else if holds == Holds::Text {
                self.respelt.apply_to(text);
            }
        }
        record.warnings.iter_mut().for_each(|warning| self.respelt.apply_to(&mut warning.message));
        editor.slots[at].record = record;
        if falls {
            editor.strike(at, "a correction rejects what it is about");
        }
        changed
    }

    /// `falls` is set if the record is about a subject that is rejected.
    fn corrected_name(&mut self, editor: &Editor, at: usize, holds: Holds, name: &str, falls: &mut bool) -> String {
        let (lane, known, is_about) = (editor.lane(), editor.known(), matches!(holds, Holds::Subject(_)));
        // The session's own subjects have been corrected already, and with more to go by.
        if is_about || holds == Holds::Creature {
            *falls |= is_about && self.effects.rejects(name);
            let listed = || known.registry.exact(name).map(|entry| &*entry.name).filter(|listed| *listed == name);
            if let Some(now) = self.effects.new_name(name).or_else(listed) {
                return now.to_owned();
            }
        }
        let mut respelt = self.respelt.name(name).unwrap_or(name).to_owned();
        let is_person = lane.subjects().is_some_and(|subjects| subjects.are_people);
        if respelt != name && !is_person && !matches!(holds, Holds::Creature | Holds::Member | Holds::Spell) {
            // An item called "Ruby" is no mishearing where its own lines speak of a ruby.
            let cited = editor.cited(at);
            if cited.holds(name) && !cited.holds(&respelt) {
                name.clone_into(&mut respelt);
            }
        }
        let fates = &self.settled.fates;
        let is_character = || holds == Holds::AnyName && known.table.characters().exact(&respelt).is_some();
        let mut listing = listing_lanes(lane, holds).filter(|_| is_another(holds) && !is_character());
        if let Some(fate) = listing.find_map(|listing| fates.get(listing)?.of_extracted(&respelt)) {
            *falls |= is_about && fate.name.is_none();
            self.rename(&mut respelt, fate);
        } else if respelt != name {
            // The right spelling may be short for a player character, or an alias in the glossary.
            Renamer::new(*known, false).canonicalize(holds, &mut respelt);
        }
        respelt
    }

    fn own_fate(&self, editor: &Editor, at: usize) -> Option<&'a Fate> {
        let fates = self.settled.fates.get(&editor.lane().name).filter(|_| editor.slots[at].rejection.is_none())?;
        let fields = &editor.slots[at].record.fields;
        let by_alias = |alias: &str| {
            let (fate, key) = (fates.of_alias(alias, name(fields))?, fates.key(alias));
            let kept = editor.slots.iter().filter(|slot| slot.rejection.is_none());
            only(kept.filter(|slot| spellings(&slot.record.fields).any(|it| fates.key(it) == key))).and(Some(fate))
        };
        fates.of_extracted(name(fields)).or_else(|| fields.aliases().into_iter().find_map(by_alias))
    }

    /// Renames or rejects the subject that the record at `at` lists. Tells whether its name changed.
    fn carry_out(&mut self, editor: &mut Editor, at: usize, fate: &Fate) -> bool {
        let slot = &mut editor.slots[at];
        let Some((name, aliases)) = slot.record.fields.names_mut() else { return false };
        let (former, &Fate { merged, everywhere, .. }) = (name.clone(), fate);
        slot.origin = Some(Origin { record: None, name: former.clone(), aliases: aliases.clone(), merged, everywhere });
        let is_renamed = self.rename(name, fate);
        aliases.extend(is_renamed.then_some(former));
        if fate.name.is_none() {
            editor.strike(at, "a correction rejects it");
        }
        is_renamed
    }

    /// Tells whether `name` changed.
    fn rename(&mut self, name: &mut String, fate: &Fate) -> bool {
        fate.corrections.iter().for_each(|key| _ = self.outcomes.entry(key.clone()).or_default());
        fate.name.as_ref().filter(|new| *new != name).map(|new| name.clone_from(new)).is_some()
    }
}

/// The names of others than the subject that the record lists.
fn others(fields: &mut Fields) -> impl Iterator<Item = (Holds, &mut String)> {
    fields.texts_mut().into_iter().filter(|(holds, _)| is_another(*holds))
}

fn is_another(holds: Holds) -> bool {
    holds.is_name() && !matches!(holds, Holds::OwnName | Holds::Aliases)
}

//! Corrections that go by name, and so reach every lane that names an NPC or an item.

use super::{
    Act, Correction, Outcome, Target,
    editor::{Editor, REJECTED},
    passage::only,
};
use crate::{
    dnd::{
        lane::{Fields, Holds, Lane, Record},
        lanes,
        link::Merge,
    },
    names::{Names, bare_key, is_proper, singular},
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What corrections did to a session's NPCs or items, by the keys of their names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effects {
    renamed: BTreeMap<String, String>,
    hidden: BTreeSet<String>,
    rejected: BTreeSet<String>,
}

/// How a lane's records name NPCs or items.
#[derive(Clone, Copy)]
pub(super) struct Naming<'a> {
    lane: &'a Lane,
    /// The lane that lists them. With none, the records may name any subject.
    listed_in: Option<&'a Lane>,
}

impl<'l> Naming<'l> {
    pub fn of(lane: &'l Lane) -> Self {
        let listed_in = lane.subjects().map(|_| lane).or_else(|| built_in(lane.grounded_by()?));
        Self { lane, listed_in }
    }

    pub fn lists_entities(self) -> bool {
        self.lane.subjects().is_some()
    }

    pub fn key(self, name: &str) -> String {
        let are_things = self.listed_in.and_then(Lane::subjects).is_some_and(|subjects| !subjects.are_people);
        if are_things { singular(name) } else { bare_key(name) }
    }

    /// Whether `correction` is about the kind of name that this lane uses.
    pub fn follows(self, correction: &Correction) -> bool {
        correction.lane.as_deref().zip(self.listed_in).is_none_or(|(wanted, listed_in)| wanted == listed_in.name)
    }

    /// The keys of all the names in `records`.
    pub fn used_by<'a>(self, records: impl Iterator<Item = &'a Record<Fields>>) -> HashSet<String> {
        let texts = records.flat_map(|record| record.fields.texts());
        texts.filter(|(holds, _)| self.is_followed(*holds)).map(|(_, name)| self.key(name)).collect()
    }

    /// Renames and rejects what names an NPC or item that was renamed or rejected.
    pub fn follow_effects(self, editor: &mut Editor, effects: &Effects) {
        for slot in editor.slots.iter_mut().filter(|slot| self.lane.is_about().is_some() && slot.rejection.is_none()) {
            if effects.rejected.contains(&self.key(name(&slot.record.fields))) {
                slot.rejection = Some((REJECTED.into(), "a correction rejects the NPC or item that it names".into()));
            }
        }
        self.rename(editor, |name| effects.renamed.get(&self.key(name)));
    }

    /// Carries out the merges, and hides what has or names a hidden name.
    pub fn follow_names(
        self,
        editor: &mut Editor,
        corrections: &[Correction],
        effects: &Effects,
        outcomes: &mut BTreeMap<String, Outcome>,
    ) {
        for correction in corrections {
            let applies = match &correction.act {
                Act::Merge(merge) => self.merge(editor, merge),
                Act::HideNamed(names) => {
                    // One word of a hidden name may be a relative's alias too.
                    let telling = names.iter().take(1).chain(names.iter().filter(|name| name.contains(' ')));
                    let keys = names.iter().map(|name| self.key(name)).collect();
                    self.hide(editor, &keys, &telling.map(|name| self.key(name)).collect())
                }
                _ => false,
            };
            if applies {
                outcomes.entry(correction.key.clone()).or_default();
            }
        }
        self.hide(editor, &effects.hidden, &BTreeSet::new());
        if self.lists_entities() {
            let Effects { renamed, hidden, .. } = self.effects(editor);
            // A relationship's target is renamed, unless someone still has that name.
            let kept = editor.slots.iter().filter(|slot| slot.rejection.is_none());
            let taken: HashSet<_> = kept.map(|slot| self.key(name(&slot.record.fields))).collect();
            self.rename(editor, |name| {
                Some(self.key(name)).filter(|key| !taken.contains(key)).and_then(|key| renamed.get(&key))
            });
            let doubles = editor.slots.iter_mut().filter(|slot| hidden.contains(&self.key(name(&slot.record.fields))));
            doubles.for_each(|slot| slot.record.hidden = true);
        }
    }

    pub fn effects(self, editor: &Editor) -> Effects {
        let mut effects = Effects::default();
        for (at, slot) in editor.slots.iter().enumerate().filter(|_| self.lists_entities()) {
            let now = &editor.slots[editor.survivor(at)];
            let (key, name) = (self.key(&slot.was.name), name(&now.record.fields));
            if now.record.hidden {
                effects.hidden.extend([key.clone(), self.key(name)]);
            }
            if slot.was.kept && now.rejection.is_some() {
                effects.rejected.insert(key);
            } else if slot.was.kept && name != slot.was.name {
                effects.renamed.insert(key, name.to_owned());
            }
        }
        let kept = editor.slots.iter().filter(|slot| slot.rejection.is_none() && self.lists_entities());
        kept.for_each(|slot| _ = effects.rejected.remove(&self.key(name(&slot.record.fields))));
        effects
    }

    fn merge(self, editor: &mut Editor, Merge { name: merged, into }: &Merge) -> bool {
        let key = self.key(merged);
        let mut applies = self.rename(editor, |name| (self.key(name) == key).then_some(into));
        if let Some(at) = self.bearer(editor, merged).filter(|_| self.lists_entities()) {
            applies = true;
            // The other may be in this session under a name of its own, and then takes the chosen one first.
            for at in self.bearer(editor, into).into_iter().chain([at]) {
                if let Some((name, aliases)) = editor.slots[at].record.fields.names_mut()
                    && name != into
                {
                    aliases.push(std::mem::replace(name, into.clone()));
                    editor.changed(at);
                }
            }
        }
        applies
    }

    /// The kept record with this name, or else the only one with it as an alias that is more than a description.
    fn bearer(self, editor: &Editor, wanted: &str) -> Option<usize> {
        let key = self.key(wanted);
        let kept = || (0..editor.slots.len()).filter(|&at| editor.slots[at].rejection.is_none());
        let fields = |at: &usize| &editor.slots[*at].record.fields;
        let by_alias = || only(kept().filter(|at| spellings(fields(at)).any(|alias| self.key(alias) == key)));
        kept().find(|at| self.key(name(fields(at))) == key).or_else(|| by_alias().filter(|_| is_proper(wanted)))
    }

    fn hide(self, editor: &mut Editor, keys: &BTreeSet<String>, as_alias: &BTreeSet<String>) -> bool {
        let mut applies = false;
        for slot in editor.slots.iter_mut().filter(|_| !keys.is_empty()) {
            let fields = &slot.record.fields;
            let is_named = match self.lists_entities() {
                true => {
                    keys.contains(&self.key(name(fields)))
                        || spellings(fields).any(|it| as_alias.contains(&self.key(it)))
                }
                false => self.subjects(fields).any(|name| keys.contains(&self.key(name))),
            };
            slot.record.hidden |= is_named;
            applies |= is_named;
        }
        applies
    }

    /// Renames others where the records name them, and tells whether any do.
    fn rename<'a>(self, editor: &mut Editor, new_name: impl Fn(&str) -> Option<&'a String>) -> bool {
        let mut any = false;
        for at in 0..editor.slots.len() {
            let mut changed = false;
            for (holds, name) in editor.slots[at].record.fields.texts_mut() {
                let is_another = self.is_followed(holds) && !matches!(holds, Holds::OwnName | Holds::Aliases);
                if let Some(new) = new_name(name).filter(|_| is_another) {
                    (any, changed) = (true, changed || name != new);
                    name.clone_from(new);
                }
            }
            if changed {
                editor.changed(at);
            }
        }
        any
    }

    /// The names of those whom a record gives away.
    fn subjects<'f>(self, fields: &'f Fields) -> impl Iterator<Item = &'f str> + use<'f, 'l> {
        let texts = fields.texts().into_iter();
        texts.filter(move |(holds, _)| self.is_followed(*holds)).map(|(_, name)| name)
    }

    fn is_followed(self, holds: Holds) -> bool {
        holds.is_name() && !matches!(holds, Holds::Member | Holds::Spell)
    }
}

impl Effects {
    pub(super) fn new_names(&self, used: &HashSet<String>) -> impl Iterator<Item = &String> {
        self.renamed.iter().filter(|(key, _)| used.contains(*key)).map(|(_, name)| name)
    }

    pub(super) fn bear_on(&self, used: &HashSet<String>) -> bool {
        self.renamed.keys().chain(&self.hidden).chain(&self.rejected).any(|key| used.contains(key))
    }
}

/// Makes each merge lead straight to the name that stays, and has each hidden name hide all that
/// merges, a new name or the glossary make one with it. Each lane can then follow a correction by itself.
pub fn settle_names(corrections: &mut [Correction], glossary: &Names) {
    let mut merges: Vec<(&Option<String>, &mut Merge)> = Vec::new();
    let (mut hides, mut renames) = (Vec::new(), Vec::new());
    for Correction { session, lane, act, .. } in corrections {
        match act {
            Act::Merge(merge) => {
                let (name, into) = (bare_key(&merge.name), bare_key(&merge.into));
                let onward = merges
                    .iter()
                    .rfind(|(only, it)| bare_key(&it.name) == into && (only.is_none() || *only == session));
                // A merge the other way round only changes which name stays.
                if let Some((_, earlier)) = onward.filter(|(_, earlier)| bare_key(&earlier.into) != name) {
                    merge.into.clone_from(&earlier.into);
                }
                for (only, earlier) in &mut merges {
                    if bare_key(&earlier.into) == name && (session.is_none() || *only == session) {
                        earlier.into.clone_from(&merge.into);
                    }
                }
                merges.push((session, merge));
            }
            Act::Set(Target { anchor: Some(anchor), .. }, edit) => {
                let naming =
                    lane.as_deref().and_then(built_in).map(Naming::of).filter(|naming| naming.lists_entities());
                let new = edit.fields.get("name").and_then(|name| name.as_str()).filter(|new| !new.is_empty());
                renames.extend(naming.zip(anchor.identity.first()).zip(new));
            }
            Act::HideNamed(names) => hides.push(names),
            _ => {}
        }
    }
    for names in hides {
        let holds = |names: &[String], name: &str| names.iter().any(|held| bare_key(held) == bare_key(name));
        let listed = names.iter().filter_map(|name| glossary.exact(name)).map(|entry| entry.name.clone());
        names.extend(listed.collect::<Vec<_>>());
        let renamed = renames.iter().filter(|((naming, was), _)| names.iter().any(|name| naming.key(name) == **was));
        names.extend(renamed.map(|&(_, new)| new.to_owned()).collect::<Vec<_>>());
        let wide = || merges.iter().filter(|(only, _)| only.is_none()).map(|(_, merge)| merge);
        let kept: Vec<_> = wide().filter(|merge| holds(names, &merge.name)).map(|merge| merge.into.clone()).collect();
        names.extend(kept);
        let merged = merges.iter().filter(|(only, merge)| only.is_none() && holds(names, &merge.into));
        names.extend(merged.map(|(_, merge)| merge.name.clone()).collect::<Vec<_>>());
    }
}

fn built_in(name: &str) -> Option<&'static Lane> {
    lanes().iter().find(|lane| lane.name == name).map(|lane| &**lane)
}

pub(super) fn name(fields: &Fields) -> &str {
    fields.subject().unwrap_or_default()
}

/// An NPC's or item's name, then its aliases.
pub(super) fn spellings(fields: &Fields) -> impl Iterator<Item = &str> {
    [name(fields)].into_iter().chain(fields.aliases())
}

pub(super) fn tidy_aliases(fields: &mut Fields) {
    let Some((name, aliases)) = fields.names_mut() else { return };
    let mut seen = HashSet::from([bare_key(name)]);
    aliases.retain(|alias| seen.insert(bare_key(alias)));
    aliases.sort_unstable();
}

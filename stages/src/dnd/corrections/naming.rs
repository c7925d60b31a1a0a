//! Corrections that go by name, and so reach every lane that names an NPC or an item.

use super::{
    Act, Correction, Fields, Outcome, Target,
    passage::only,
    sheet::{REJECTED, Sheet},
    texts,
};
use crate::{
    dnd::{lane::Record, link::Merge},
    names::{Entry, Names, bare_key, is_proper, singular},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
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
pub(super) struct Naming {
    /// The lane that lists them. A declared lane may name either.
    listed_in: Option<&'static str>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Its records are the NPCs or items.
    Lists,
    /// Each record is about the one in its `name`, and falls with it.
    IsAbout,
    /// These fields may hold such a name, or anyone else's.
    Mentions(&'static [&'static str]),
    /// Any field may.
    Declared,
}

impl Naming {
    pub fn of(lane: &str) -> Self {
        let (listed_in, role) = match lane {
            "npcs" => (Some("npcs"), Role::Lists),
            "npc_interactions" => (Some("npcs"), Role::IsAbout),
            "spells" => (Some("npcs"), Role::Mentions(&["caster"])),
            "combat_turns" => (Some("npcs"), Role::Mentions(&["actor", "targets"])),
            "items" => (Some("items"), Role::Lists),
            "item_occurrences" => (Some("items"), Role::IsAbout),
            "scenes" => (None, Role::Mentions(&[])),
            _ => (None, Role::Declared),
        };
        Self { listed_in, role }
    }

    pub fn lists_entities(self) -> bool {
        self.role == Role::Lists
    }

    pub fn key(self, name: &str) -> String {
        if self.listed_in == Some("items") { singular(name) } else { bare_key(name) }
    }

    /// Whether `correction` is about the kind of name that this lane uses.
    pub fn follows(self, correction: &Correction) -> bool {
        correction.lane.as_deref().zip(self.listed_in).is_none_or(|(wanted, listed_in)| wanted == listed_in)
    }

    /// The keys of all the names in `records`.
    pub fn used_by<'a>(self, records: impl Iterator<Item = &'a Record<Fields>>) -> HashSet<String> {
        let mut used = HashSet::new();
        for record in records {
            used.extend(self.subjects(&record.fields).map(|name| self.key(name)));
            let ties = record.fields.get("relationships").and_then(Value::as_array).into_iter().flatten();
            used.extend(ties.filter_map(|tie| tie["target"].as_str()).map(|name| self.key(name)));
        }
        used
    }

    /// Renames and rejects what names an NPC or item that was renamed or rejected.
    pub fn follow_effects(self, sheet: &mut Sheet, effects: &Effects) {
        for slot in sheet.slots.iter_mut().filter(|slot| self.role == Role::IsAbout && slot.rejection.is_none()) {
            if effects.rejected.contains(&self.key(name(&slot.record.fields))) {
                slot.rejection = Some((REJECTED.into(), "a correction rejects the NPC or item that it names".into()));
            }
        }
        self.rename(sheet, |name| effects.renamed.get(&self.key(name)));
    }

    /// Carries out the merges, and hides what has or names a hidden name.
    pub fn follow_names(
        self,
        sheet: &mut Sheet,
        corrections: &[Correction],
        effects: &Effects,
        outcomes: &mut BTreeMap<String, Outcome>,
    ) {
        for correction in corrections {
            let applies = match &correction.act {
                Act::Merge(merge) => self.merge(sheet, merge),
                Act::HideNamed(names) => {
                    // One word of a hidden name may be a relative's alias too.
                    let telling = names.iter().take(1).chain(names.iter().filter(|name| name.contains(' ')));
                    let keys = names.iter().map(|name| self.key(name)).collect();
                    self.hide(sheet, &keys, &telling.map(|name| self.key(name)).collect())
                }
                _ => false,
            };
            if applies {
                outcomes.entry(correction.key.clone()).or_default();
            }
        }
        self.hide(sheet, &effects.hidden, &BTreeSet::new());
        if self.lists_entities() {
            let Effects { renamed, hidden, .. } = self.effects(sheet);
            // A relationship's target is renamed, unless someone still has that name.
            let kept = sheet.slots.iter().filter(|slot| slot.rejection.is_none());
            let taken: HashSet<_> = kept.map(|slot| self.key(name(&slot.record.fields))).collect();
            self.rename(sheet, |name| {
                Some(self.key(name)).filter(|key| !taken.contains(key)).and_then(|key| renamed.get(&key))
            });
            let doubles = sheet.slots.iter_mut().filter(|slot| hidden.contains(&self.key(name(&slot.record.fields))));
            doubles.for_each(|slot| slot.record.hidden = true);
        }
    }

    pub fn effects(self, sheet: &Sheet) -> Effects {
        let mut effects = Effects::default();
        for (at, slot) in sheet.slots.iter().enumerate().filter(|_| self.lists_entities()) {
            let now = &sheet.slots[sheet.survivor(at)];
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
        let kept = sheet.slots.iter().filter(|slot| slot.rejection.is_none() && self.lists_entities());
        kept.for_each(|slot| _ = effects.rejected.remove(&self.key(name(&slot.record.fields))));
        effects
    }

    fn merge(self, sheet: &mut Sheet, Merge { name: merged, into }: &Merge) -> bool {
        let key = self.key(merged);
        let mut applies = self.rename(sheet, |name| (self.key(name) == key).then_some(into));
        if let Some(at) = self.bearer(sheet, merged).filter(|_| self.lists_entities()) {
            applies = true;
            // The other may be in this session under a name of its own, and then takes the chosen one first.
            for at in self.bearer(sheet, into).into_iter().chain([at]) {
                let fields = &mut sheet.slots[at].record.fields;
                if name(fields) != into {
                    let former = fields.insert("name".into(), into.as_str().into());
                    fields
                        .get_mut("aliases")
                        .and_then(Value::as_array_mut)
                        .into_iter()
                        .for_each(|all| all.extend(former.clone()));
                    sheet.changed(at);
                }
            }
        }
        applies
    }

    /// The kept record with this name, or else the only one with it as an alias that is more than a description.
    fn bearer(self, sheet: &Sheet, wanted: &str) -> Option<usize> {
        let key = self.key(wanted);
        let kept = || (0..sheet.slots.len()).filter(|&at| sheet.slots[at].rejection.is_none());
        let fields = |at: &usize| &sheet.slots[*at].record.fields;
        let by_alias = || only(kept().filter(|at| spellings(fields(at)).any(|alias| self.key(alias) == key)));
        kept().find(|at| self.key(name(fields(at))) == key).or_else(|| by_alias().filter(|_| is_proper(wanted)))
    }

    fn hide(self, sheet: &mut Sheet, keys: &BTreeSet<String>, as_alias: &BTreeSet<String>) -> bool {
        let mut applies = false;
        for slot in sheet.slots.iter_mut().filter(|_| !keys.is_empty()) {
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
    fn rename<'a>(self, sheet: &mut Sheet, new_name: impl Fn(&str) -> Option<&'a String>) -> bool {
        let mut any = false;
        for at in 0..sheet.slots.len() {
            let mut changed = false;
            for (field, value) in &mut sheet.slots[at].record.fields {
                let names: Vec<&mut Value> = match value {
                    Value::Array(ties) if self.lists_entities() => {
                        ties.iter_mut().filter_map(|tie| tie.get_mut("target")).collect()
                    }
                    _ if self.lists_entities() || !self.holds_names(field) => continue,
                    Value::Array(names) => names.iter_mut().collect(),
                    name => vec![name],
                };
                for name in names {
                    if let Some(new) = name.as_str().and_then(&new_name) {
                        (any, changed) = (true, changed || name != new);
                        *name = new.as_str().into();
                    }
                }
            }
            if changed {
                sheet.changed(at);
            }
        }
        any
    }

    /// The names of those whom a record gives away.
    fn subjects(self, fields: &Fields) -> impl Iterator<Item = &str> {
        fields.iter().filter(move |(field, _)| self.holds_names(field)).flat_map(|(_, value)| texts(value))
    }

    fn holds_names(self, field: &str) -> bool {
        match self.role {
            Role::Lists => ["name", "aliases"].contains(&field),
            Role::IsAbout => field == "name",
            Role::Mentions(fields) => fields.contains(&field),
            Role::Declared => true,
        }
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
                let naming = lane.as_deref().map(Naming::of).filter(|naming| naming.lists_entities());
                let new = Some(name(&edit.fields)).filter(|new| !new.is_empty());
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

/// The names in a session's `npcs` or `items`, against which the other lanes' corrections are checked.
pub fn registry(records: &[Record<Fields>]) -> Names {
    records.iter().map(|record| Entry::new(name(&record.fields), spellings(&record.fields).skip(1))).collect()
}

pub(super) fn name(fields: &Fields) -> &str {
    fields.get("name").and_then(Value::as_str).unwrap_or_default()
}

/// An NPC's or item's name, then its aliases.
pub(super) fn spellings(fields: &Fields) -> impl Iterator<Item = &str> {
    [name(fields)].into_iter().chain(fields.get("aliases").into_iter().flat_map(texts))
}

pub(super) fn tidy_aliases(fields: &mut Fields) {
    let mut seen = HashSet::new();
    let mut aliases: Vec<_> = spellings(fields).filter(|name| seen.insert(bare_key(name))).skip(1).collect();
    aliases.sort_unstable();
    let aliases = aliases.into();
    fields.insert("aliases".into(), aliases);
}

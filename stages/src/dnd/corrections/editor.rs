//! One lane's records in one session, while they are being corrected.

use super::{
    Act, Anchor, Cites, Correction, Edit, Outcome, Target,
    anchor::shared,
    passage::Lines,
    slot::{Original, Slot, name, spellings},
};
use crate::{
    dnd::{
        lane::{
            Fields, JsonFields, Known, Lane, Record, Records, Rejected, Renamer, Role,
            validate::{Chain, is_about_names},
        },
        link::Origin,
    },
    document::Document,
    evidence::{Positions, SourceRef},
    names::{Folded, bare_key},
};
use std::{
    cell::OnceCell,
    collections::{BTreeSet, HashSet},
};

const REJECTED: &str = "rejected_by_user";
const MERGED: &str = "merged_by_user";

pub(super) struct Editor<'a> {
    pub slots: Vec<Slot>,
    /// All but the records.
    rest: Records,
    validators: &'a Chain<'a>,
    document: &'a Document,
    positions: Positions,
    lines: OnceCell<Lines<'a>>,
    lists_entities: bool,
}

impl<'a> Editor<'a> {
    pub fn new(validators: &'a Chain<'a>, mut rest: Records, document: &'a Document) -> Self {
        let (records, rejected) = (std::mem::take(&mut rest.records), std::mem::take(&mut rest.rejected));
        let mut editor = Self {
            slots: Vec::new(),
            rest,
            validators,
            document,
            positions: Positions::of_units(&document.source_id, &document.units),
            lines: OnceCell::new(),
            lists_entities: validators.lane.subjects().is_some(),
        };
        records.into_iter().for_each(|record| editor.push(record, None));
        rejected.into_iter().for_each(|it| editor.push(it.record, Some((it.reason, it.message))));
        editor
    }

    /// Carries out a correction of one record. Those that go by name are for `naming`.
    pub fn apply(&mut self, correction: &Correction) -> Option<Outcome> {
        let done = match &correction.act {
            Act::Reject(target) => self.find(target).map(|found| self.reject(found[0])),
            Act::Hide(target) => self.find(target).map(|found| {
                found.iter().for_each(|&at| self.hide(at));
                found[0]
            }),
            Act::Set(target, edit) => self.find(target).and_then(|found| self.set(found[0], edit)),
            Act::Add(edit) => self.add(correction.added_id()?, edit),
            Act::ByName(..) | Act::HideNamed(_) => return None,
        };
        let at = match done {
            Ok(at) => at,
            Err(problem) => return Some(Outcome { problem: Some(problem), ..Outcome::default() }),
        };
        let mut outcome = Outcome { record: Some(self.slots[at].record.id.clone()), ..Outcome::default() };
        if correction.is_trial {
            outcome.anchor = Some(Anchor::of(&self.slots, at, self.lines(), self.lists_entities));
            if let Act::Set(_, Edit { cites: Some(cites), .. }) | Act::Add(Edit { cites: Some(cites), .. }) =
                &correction.act
            {
                let references = self.references(cites).unwrap_or_default();
                outcome.cites = Some(self.lines().passage(&self.positions.spans(&references).collect::<Vec<_>>()));
            }
        }
        Some(outcome)
    }

    pub fn lane(&self) -> &'a Lane {
        self.validators.lane
    }

    /// Someone hidden may be merged into a player character, whose own name is no secret.
    pub fn is_character(&self, name: &str) -> bool {
        self.known().table.characters().exact(name).is_some()
    }

    pub fn known(&self) -> &'a Known<'a> {
        self.validators.known
    }

    /// The respelt lines that the record at `at` cites.
    pub fn cited(&self, at: usize) -> Folded {
        let cited = self.validators.source_refs(&self.slots[at].record);
        cited.map_or_else(|_| Folded::new(""), |cited| cited.folded().clone())
    }

    /// Rejects the record at `at`, if it is kept.
    pub fn strike(&mut self, at: usize, message: &str) {
        self.slots[at].rejection.get_or_insert((REJECTED.into(), message.into()));
    }

    /// To be called when names have changed in these records. A name can make a record valid or invalid: a cast
    /// is now of a known spell, or an NPC turns out to be a player character.
    pub fn renamed(&mut self, changed: BTreeSet<usize>) {
        for &at in &changed {
            let slot = &mut self.slots[at];
            match &slot.rejection {
                None => {
                    let fault = slot.record.fields.check_shape(self.validators.known).err();
                    slot.rejection = fault.map(|fault| (fault.reason.into(), fault.message));
                    if slot.record.fields.check_membership(self.validators.known).is_ok() {
                        slot.record.warnings.retain(|warning| !is_about_names(&warning.code));
                    }
                }
                Some((reason, _)) if is_about_names(reason) => {
                    self.positions.canonicalize(&mut slot.record.source_refs);
                    slot.rejection.take_if(|_| self.validators.check(&mut slot.record).is_ok());
                }
                Some(_) => {}
            }
        }
        self.join_twins(changed);
    }

    /// How the records that a correction of their subject reached were named before.
    pub fn origins(&self) -> Vec<Origin> {
        let origins = self.slots.iter().enumerate().filter_map(|(at, slot)| {
            let now = &self.slots[self.survivor(at)];
            Some(Origin { record: now.rejection.is_none().then(|| now.record.id.clone()), ..slot.origin.clone()? })
        });
        origins.collect()
    }

    /// Where one of the `changed` records is now the same as another, they become one.
    fn join_twins(&mut self, changed: BTreeSet<usize>) {
        let mut moved = Vec::new();
        for at in changed.into_iter().rev() {
            self.slots[at].record.corrected = true;
            tidy_aliases(&mut self.slots[at].record.fields);
            let identity = self.identity(&self.slots[at].record.fields);
            let before = std::mem::replace(&mut self.slots[at].identity, identity);
            moved.extend((!self.is_same(&before, &self.slots[at].identity)).then_some(at));
        }
        // What was merged goes first, so that the record of the subject that stays keeps its id.
        moved.sort_by_key(|&at| !self.slots[at].origin.as_ref().is_some_and(|origin| origin.merged));
        for at in moved {
            let slot = &self.slots[at];
            if slot.rejection.is_none()
                && let Some(twin) = self.twin(&slot.identity, &slot.record.source_refs, Some(at))
            {
                // A subject's id goes with the name; an event keeps what the user wrote.
                if self.lists_entities { self.merge(at, twin) } else { self.merge(twin, at) }
            }
        }
    }

    pub fn finish(mut self) -> Records {
        if self.validators.lane.written_from().is_empty() {
            self.slots
                .sort_by_cached_key(|slot| self.positions.earliest(&slot.record.source_refs).unwrap_or(usize::MAX));
        }
        let mut all = self.rest;
        for Slot { record, rejection, .. } in self.slots {
            match rejection {
                None => all.records.push(record),
                Some((reason, message)) => {
                    all.rejected.push(Rejected { id: record.id.clone(), reason, message, record })
                }
            }
        }
        all
    }

    /// The record that the one at `at` is now part of, or itself.
    pub fn survivor(&self, mut at: usize) -> usize {
        while let Some(into) = self.slots[at].merged_into {
            at = into;
        }
        at
    }

    pub fn find(&self, Target { id, anchor }: &Target) -> Result<Vec<usize>, String> {
        let found = match anchor {
            None => self
                .slots
                .iter()
                .position(|slot| slot.record.id == *id)
                .map(|at| vec![at])
                .ok_or("no record has that id"),
            Some(anchor) if self.lists_entities => anchor.find_entity(&self.slots, id).map(|at| vec![at]),
            Some(anchor) => anchor.find_event(&self.slots, id, self.lines()),
        };
        Ok(found?)
    }

    fn reject(&mut self, at: usize) -> usize {
        let survivor = self.survivor(at);
        self.slots[survivor].rejection = Some((REJECTED.into(), "a correction rejects it".into()));
        at
    }

    fn hide(&mut self, at: usize) {
        for at in [at, self.survivor(at)] {
            self.slots[at].record.hidden = true;
        }
    }

    fn set(&mut self, at: usize, Edit { fields, cites }: &Edit) -> Result<usize, String> {
        let survivor = self.survivor(at);
        let mut record = self.slots[survivor].record.clone();
        if let Some(cites) = cites {
            self.check_evidence_is_free()?;
            record.source_refs = self.references(cites)?;
        }
        self.positions.canonicalize(&mut record.source_refs);
        let revised = self.revise(record, fields)?;
        let slot = &mut self.slots[survivor];
        // What comes back may be the double of a record that was there all along.
        if slot.rejection.take().is_some() {
            slot.identity.clear();
        }
        slot.origin.take_if(|_| name(&slot.record.fields) != name(&revised.fields));
        (slot.record, slot.is_edited) = (revised, true);
        self.join_twins([survivor].into());
        Ok(at)
    }

    fn add(&mut self, id: String, Edit { fields, cites }: &Edit) -> Result<usize, String> {
        self.check_evidence_is_free()?;
        let references = cites.as_ref().map(|cites| self.references(cites)).transpose()?.unwrap_or_default();
        let added = Record { id, ..Record::new(self.validators.lane.edited_fields(None, fields)?, references) };
        let mut record = self.revise(added, &JsonFields::new())?;
        tidy_aliases(&mut record.fields);
        // An extractor may since have found it too.
        if let Some(twin) = self.twin(&self.identity(&record.fields), &record.source_refs, None) {
            return self.set(twin, &Edit { fields: fields.clone(), cites: None });
        }
        if self.slots.iter().any(|slot| slot.record.id == record.id) {
            return Err("an earlier correction adds the same record".into());
        }
        self.push(record, None);
        let at = self.slots.len() - 1;
        self.slots[at].is_edited = true;
        Ok(at)
    }

    /// `record` with `changes` made, tidied and validated as any record is; or why it is not valid.
    fn revise(&self, mut record: Record<Fields>, changes: &JsonFields) -> Result<Record<Fields>, String> {
        let lane = self.validators.lane;
        record.fields = lane.edited_fields(Some(&record.fields), changes)?;
        // The user's spelling is no mishearing.
        record.fields.rename(&mut Renamer::new(*self.validators.known, false));
        lane.tidy(&mut record.fields);
        record.warnings.clear();
        self.validators.check(&mut record).map_err(|fault| fault.message)?;
        Ok(Record { corrected: true, ..record })
    }

    fn check_evidence_is_free(&self) -> Result<(), String> {
        match self.validators.lane.role {
            Role::Scenes => Err("scenes cover the session without overlap, so only their fields can be set".into()),
            _ => Ok(()),
        }
    }

    fn merge(&mut self, at: usize, into: usize) {
        let other = self.slots[at].record.clone();
        let kept = &mut self.slots[into].record;
        if self.lists_entities {
            self.validators.lane.absorb(&mut kept.fields, other.fields);
            tidy_aliases(&mut kept.fields);
        }
        kept.source_refs.extend(other.source_refs);
        self.positions.canonicalize(&mut kept.source_refs);
        (kept.corrected, kept.hidden) = (true, kept.hidden || other.hidden);
        let message = format!("a correction made it one with the record {}", kept.id);
        let slot = &mut self.slots[at];
        (slot.rejection, slot.merged_into) = (Some((MERGED.into(), message)), Some(into));
        // Under the name that stays, it would look as if that subject had been rejected.
        slot.record.fields.names_mut().into_iter().for_each(|(name, _)| name.clone_from(&slot.was.name));
        tidy_aliases(&mut slot.record.fields);
    }

    /// Another kept record of the same event, NPC or item.
    fn twin(&self, identity: &[String], references: &[SourceRef], except: Option<usize>) -> Option<usize> {
        let spans = |references| self.positions.spans(references).collect::<Vec<_>>();
        let are_notes = matches!(self.validators.lane.role, Role::Notes);
        (0..self.slots.len()).filter(|&at| Some(at) != except && !are_notes).find(|&at| {
            let Slot { rejection, identity: other, record, .. } = &self.slots[at];
            rejection.is_none()
                && self.is_same(other, identity)
                && (self.lists_entities || shared(&spans(&record.source_refs), &spans(references)) > 0)
        })
    }

    fn is_same(&self, a: &[String], b: &[String]) -> bool {
        if self.lists_entities { a.first() == b.first() } else { a == b }
    }

    fn references(&self, cites: &Cites) -> Result<Vec<SourceRef>, String> {
        let ranges = match cites {
            Cites::Units(ranges) => ranges.clone(),
            Cites::Passage(passage) => {
                let id = |at: Option<usize>| Some(self.document.units[at?].id);
                let ends = self.lines().ends(passage).into_iter().map(|[first, last]| Some([id(first)?, id(last)?]));
                let ends: Option<_> = ends.collect();
                ends.ok_or("the lines that it cites are not in the transcript, or cannot be told from others")?
            }
        };
        let reference = |[start_unit_id, end_unit_id]: [_; 2]| SourceRef {
            source_id: self.document.source_id.clone(),
            start_unit_id,
            end_unit_id,
        };
        let mut references = ranges.into_iter().map(reference).collect();
        self.positions.canonicalize(&mut references);
        Ok(references)
    }

    fn push(&mut self, record: Record<Fields>, rejection: Option<(String, String)>) {
        let identity = self.identity(&record.fields);
        let was = Original {
            identity: identity.clone(),
            name: name(&record.fields).to_owned(),
            spans: self.positions.spans(&record.source_refs).collect(),
            kept: rejection.is_none(),
        };
        self.slots.push(Slot { record, identity, rejection, merged_into: None, was, origin: None, is_edited: false });
    }

    fn identity(&self, fields: &Fields) -> Vec<String> {
        if self.lists_entities {
            spellings(fields).map(bare_key).collect()
        } else {
            self.validators.lane.identity(fields)
        }
    }

    fn lines(&self) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::new(&self.document.units))
    }
}

fn tidy_aliases(fields: &mut Fields) {
    let Some((name, aliases)) = fields.names_mut() else { return };
    let mut seen = HashSet::from([bare_key(name)]);
    aliases.retain(|alias| seen.insert(bare_key(alias)));
    aliases.sort_unstable();
}

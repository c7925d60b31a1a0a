//! The NPC lane: everyone in the world whom no player plays.

mod builtin;

use super::{
    lane::{
        Entity, Fault, Known, Lane, NormalizeSettings, Record, Renamer, Reported, merge_entities, required, respond,
        tidy_list, tidy_text,
    },
    reference::{Briefing, Registry},
};
use crate::{
    evidence::{Cited, Positions},
    names::{Entry, bare_key, key},
};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Npcs;

/// A non-player character.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Npc {
    /// The most specific name in the world.
    pub name: String,
    /// What else they were called.
    pub aliases: Vec<String>,
    /// Who they are, as far as the session tells.
    pub description: String,
    /// Their stated ties to others.
    pub relationships: Vec<Relationship>,
}

/// What an NPC is to someone else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relationship {
    /// The other person or group.
    pub target: String,
    /// The tie, such as "sister" or "employer".
    pub relationship: String,
}

impl Npcs {
    pub fn registry(records: &[Record<Npc>]) -> Registry {
        Registry::new(records, |npc| Entry::new(&npc.name, &npc.aliases), Vec::new())
    }
}

impl Lane for Npcs {
    type Fields = Npc;

    fn name(&self) -> &str {
        "npcs"
    }

    fn response_key(&self) -> &str {
        "npcs"
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        Some(respond(self.response_key(), &builtin::find(briefing)))
    }

    fn tidy(&self, npc: &mut Npc) {
        tidy_text(&mut npc.name);
        tidy_text(&mut npc.description);
        tidy_list(&mut npc.aliases);
        for tie in &mut npc.relationships {
            tidy_text(&mut tie.target);
            tidy_text(&mut tie.relationship);
        }
    }

    fn check_shape(&self, npc: &Npc, known: &Known) -> Result<(), Fault> {
        required("name", &npc.name)?;
        required("description", &npc.description)?;
        for tie in &npc.relationships {
            required("target", &tie.target)?;
            required("relationship", &tie.relationship)?;
        }
        let name = known.glossary.nearest(&npc.name).map_or(&npc.name, |entry| &entry.name);
        match known.table.seats(&npc.name) || known.table.seats(name) || known.member(name).is_some() {
            true => Err(Fault::new("not_an_npc", format!("{name:?} is a player character or a person at the table"))),
            false => Ok(()),
        }
    }

    fn missing_from(&self, cited: &Cited, npc: &Npc, known: &Known) -> Option<String> {
        known.missing_name(cited, &npc.name, &npc.aliases)
    }

    fn rename(&self, npc: &mut Npc, renamer: &mut Renamer) {
        // Keep what was said, which is how other chunks will be found to mention this NPC.
        npc.aliases.push(npc.name.clone());
        npc.aliases.retain(|alias| !renamer.known.table.seats(alias));
        renamer.by_glossary(&mut npc.name);
        npc.relationships.iter_mut().for_each(|tie| renamer.creature(&mut tie.target));
        drop_repeats(&mut npc.relationships);
    }

    fn identity(&self, npc: &Npc) -> Vec<String> {
        vec![bare_key(&npc.name)]
    }

    fn absorb(&self, kept: &mut Npc, other: Npc) {
        kept.aliases.extend(other.aliases);
        if other.description.len() > kept.description.len() {
            kept.description = other.description;
        }
        kept.relationships.extend(other.relationships);
        drop_repeats(&mut kept.relationships);
    }

    fn lists_entities(&self) -> bool {
        true
    }

    fn merge(
        &self,
        reports: Vec<Reported<Npc>>,
        positions: &Positions,
        settings: &NormalizeSettings,
        known: &Known,
    ) -> Vec<Record<Npc>> {
        merge_entities(self, reports, positions, settings, known)
    }
}

impl Entity for Npc {
    const IS_PERSON: bool = true;

    fn names(&mut self) -> (&mut String, &mut Vec<String>) {
        (&mut self.name, &mut self.aliases)
    }
}

fn drop_repeats(ties: &mut Vec<Relationship>) {
    let mut seen = HashSet::new();
    ties.retain(|tie| seen.insert((bare_key(&tie.target), key(&tie.relationship))));
}

//! The interaction lane: how each NPC figured in the session, stretch by stretch.

mod builtin;

use super::{
    lane::{Fault, Known, Lane, Renamer, kinds, known_kind, required, respond, tidy_text},
    reference::Briefing,
};
use crate::{evidence::Cited, names::key};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct NpcInteractions;

/// One NPC, in one way, over one continuous stretch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    /// The NPC's name in the session's `npcs`.
    pub name: String,
    /// How they figured.
    pub kind: InteractionKind,
}

kinds! {
    /// How an NPC figures in a stretch of play.
    InteractionKind {
        /// Talked about, but not there.
        Mentioned = "mentioned",
        /// There, without talking or fighting.
        Present = "present",
        /// Talks with the party.
        Dialogue = "dialogue",
        /// Fights on the party's side.
        CombatAlly = "combat_ally",
        /// Fights the party.
        CombatOpponent = "combat_opponent",
    }
}

impl Lane for NpcInteractions {
    type Fields = Interaction;

    fn name(&self) -> &str {
        "npc_interactions"
    }

    fn response_key(&self) -> &str {
        "interactions"
    }

    fn needs_registry_names(&self) -> bool {
        true
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        Some(respond(self.response_key(), &builtin::find(briefing)))
    }

    fn tidy(&self, interaction: &mut Interaction) {
        tidy_text(&mut interaction.name);
    }

    fn check_shape(&self, interaction: &Interaction, _: &Known) -> Result<(), Fault> {
        required("name", &interaction.name)?;
        known_kind("kind", interaction.kind.as_str(), InteractionKind::WORDS)
    }

    fn check_membership(&self, interaction: &Interaction, known: &Known) -> Result<(), Fault> {
        let message = || format!("{:?} is not among this session's NPCs", interaction.name);
        known.registered(&interaction.name).map(drop).ok_or_else(|| Fault::new("unknown_npc", message()))
    }

    fn missing_from(&self, cited: &Cited, interaction: &Interaction, known: &Known) -> Option<String> {
        known.missing_name(cited, &interaction.name, &[])
    }

    fn rename(&self, interaction: &mut Interaction, renamer: &mut Renamer) {
        let entry = renamer.known.registered(&interaction.name);
        renamer.set(&mut interaction.name, entry.map(|entry| entry.name.as_str()));
    }

    fn identity(&self, interaction: &Interaction) -> Vec<String> {
        vec![key(&interaction.name), interaction.kind.as_str().to_owned()]
    }
}

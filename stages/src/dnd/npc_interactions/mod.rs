//! The interaction lane: how each NPC figured in the session, stretch by stretch.

mod builtin;

use super::lane::{Fault, Known, Lane, RecordRules, Wording, Words, fields, kinds};

pub fn lane() -> Lane {
    Lane::of_events::<Interaction>(&["name", "kind"]).answered_under("interactions").with_builtin(builtin::find)
}

fields! {
    /// One NPC, in one way, over one continuous stretch.
    Interaction {
        /// The NPC's name in the session's `npcs`.
        name: String => Subject("npcs"),
        /// How they figured.
        kind: InteractionKind => Value,
    }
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

impl RecordRules for Interaction {
    fn check_membership(&self, known: &Known) -> Result<(), Fault> {
        let message = || format!("{:?} is not among this session's NPCs", self.name);
        known.registered(&self.name).map(drop).ok_or_else(|| Fault::new("unknown_npc", message()))
    }

    fn wording(&self) -> Wording {
        let how = match self.kind {
            InteractionKind::Mentioned => " is mentioned",
            InteractionKind::Dialogue => " talks with the party",
            InteractionKind::CombatAlly => " fights beside the party",
            InteractionKind::CombatOpponent => " fights the party",
            InteractionKind::Present | InteractionKind::Unknown(_) => " is present",
        };
        Wording::new([Words::subject(&self.name), Words::plain(how)])
    }
}

//! The combat lane: each turn of a fight, as declared and as it came out.

mod builtin;

use super::{
    lane::{
        Fault, Known, Lane, Renamer, counting_number, kinds, known_kind, required, respond, tidy_list, tidy_optional,
        tidy_text, whole_number,
    },
    reference::Briefing,
};
use crate::{
    evidence::Cited,
    names::{Folded, bare_key},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct CombatTurns;

/// A declaration in a fight, and its immediate result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CombatTurn {
    /// The character or creature who acts.
    pub actor: String,
    /// What sort of action it is.
    pub kind: TurnKind,
    /// The round, where someone states it.
    #[serde(deserialize_with = "whole_number")]
    pub round: Option<i64>,
    /// What the actor sets out to do.
    pub declaration: String,
    /// Whom it is aimed at.
    pub targets: Vec<String>,
    /// What came of it at once, if the transcript says.
    pub resolution: Option<String>,
}

kinds! {
    /// When in the order of a fight something is done.
    TurnKind {
        /// On the actor's own turn.
        Turn = "turn",
        /// In answer to something, out of turn.
        Reaction = "reaction",
        /// A legendary creature's extra action.
        LegendaryAction = "legendary_action",
        /// The lair's own action.
        LairAction = "lair_action",
        /// Anything else, such as a surprise attack.
        Other = "other",
    }
}

/// Shorter words, such as "the", turn up anywhere.
const SHORTEST_TELLING_WORD: usize = 4;

impl Lane for CombatTurns {
    type Fields = CombatTurn;

    fn name(&self) -> &str {
        "combat_turns"
    }

    fn response_key(&self) -> &str {
        "combat_turns"
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        Some(respond(self.response_key(), &builtin::find(briefing)))
    }

    fn tidy(&self, turn: &mut CombatTurn) {
        tidy_text(&mut turn.actor);
        tidy_text(&mut turn.declaration);
        tidy_list(&mut turn.targets);
        tidy_optional(&mut turn.resolution);
    }

    fn check_shape(&self, turn: &CombatTurn, _: &Known) -> Result<(), Fault> {
        required("actor", &turn.actor)?;
        known_kind("kind", turn.kind.as_str(), TurnKind::WORDS)?;
        required("declaration", &turn.declaration)?;
        counting_number("round", turn.round)
    }

    fn missing_from(&self, cited: &Cited, turn: &CombatTurn, known: &Known) -> Option<String> {
        let plays = |speaker: &str, character: &str| {
            known.table.character_of(speaker) == Some(character)
                || known.table.played_by(speaker).any(|member| member.character == character)
        };
        let own_line =
            known.member(&turn.actor).is_some_and(|actor| cited.speakers().any(|speaker| plays(speaker, actor)));
        if !own_line && let Some(actor) = known.missing_name(cited, &turn.actor, &[]) {
            return Some(format!("the actor {actor}"));
        }
        let (text, declaration) = (cited.folded(), Folded::new(&turn.declaration));
        let mut words = declaration.tokens().filter(|word| word.chars().count() >= SHORTEST_TELLING_WORD);
        (!words.any(|word| text.holds(word))).then(|| "any word of the declaration".to_owned())
    }

    fn rename(&self, turn: &mut CombatTurn, renamer: &mut Renamer) {
        renamer.creature(&mut turn.actor);
        turn.targets.iter_mut().for_each(|target| renamer.creature(target));
        tidy_list(&mut turn.targets);
    }

    fn identity(&self, turn: &CombatTurn) -> Vec<String> {
        vec![bare_key(&turn.actor), turn.kind.as_str().to_owned()]
    }

    /// A chunk's edge may have cut one report short, so the fuller text wins.
    fn absorb(&self, kept: &mut CombatTurn, other: CombatTurn) {
        kept.round = kept.round.or(other.round);
        if other.declaration.len() > kept.declaration.len() {
            kept.declaration = other.declaration;
        }
        if other.resolution.as_ref().map(String::len) > kept.resolution.as_ref().map(String::len) {
            kept.resolution = other.resolution;
        }
        kept.targets.extend(other.targets);
        tidy_list(&mut kept.targets);
    }
}

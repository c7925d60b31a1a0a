//! The combat lane: each turn of a fight, as declared and as it came out.

mod builtin;

use super::lane::{Known, Lane, RecordRules, Wording, Words, fields, kinds, whole_number};
use crate::{evidence::Cited, names::Folded};

pub fn lane() -> Lane {
    Lane::of_events::<CombatTurn>(&["actor", "kind"]).with_builtin(builtin::find)
}

fields! {
    /// A declaration in a fight, and its immediate result.
    CombatTurn {
        /// The character or creature who acts.
        actor: String => Creature,
        /// What sort of action it is.
        kind: TurnKind => Value,
        /// The round, where someone states it.
        #[serde(deserialize_with = "whole_number")]
        round: Option<i64> => Value,
        /// What the actor sets out to do.
        declaration: String => Text,
        /// Whom it is aimed at.
        targets: Vec<String> => Creature,
        /// What came of it at once, if the transcript says.
        resolution: Option<String> => Text,
    }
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

impl RecordRules for CombatTurn {
    fn missing_from(&self, cited: &Cited, known: &Known) -> Option<String> {
        let plays = |speaker: &str, character: &str| {
            known.table.character_of(speaker) == Some(character)
                || known.table.played_by(speaker).any(|member| member.character == character)
        };
        let own_line =
            known.member(&self.actor).is_some_and(|actor| cited.speakers().any(|speaker| plays(speaker, actor)));
        if !own_line && let Some(actor) = known.missing_name(cited, &self.actor, &[""; 0]) {
            return Some(format!("the actor {actor}"));
        }
        let (text, declaration) = (cited.folded(), Folded::new(&self.declaration));
        let mut words = declaration.tokens().filter(|word| word.chars().count() >= SHORTEST_TELLING_WORD);
        (!words.any(|word| text.holds(word))).then(|| "any word of the declaration".to_owned())
    }

    fn wording(&self) -> Wording {
        let verb = match self.kind {
            TurnKind::Turn => " takes a turn",
            TurnKind::Reaction => " reacts",
            TurnKind::LegendaryAction => " takes a legendary action",
            TurnKind::LairAction => " takes a lair action",
            TurnKind::Other | TurnKind::Unknown(_) => " acts",
        };
        let mut headline = vec![Words::name(&self.actor), Words::plain(verb)];
        for (at, target) in self.targets.iter().enumerate() {
            headline.extend([Words::plain(if at == 0 { ", targeting " } else { " and " }), Words::name(target)]);
        }
        headline.extend(self.round.map(|round| Words::Plain(format!(" (round {round})"))));
        let result = self.resolution.as_ref().map(|text| Words::Plain(format!("→ {text}")));
        Wording::new(headline).with_text(&self.declaration).with(result)
    }
}

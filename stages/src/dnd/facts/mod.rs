//! The fact lane: what the party learns, and what changes.

use super::lane::{Lane, RecordRules, Wording, Words, fields, heading, kinds};

pub fn lane() -> Lane {
    Lane::of_notes::<Fact>(&["kind"])
}

fields! {
    /// One thing that the party learns, or that changes.
    Fact {
        /// What sort of fact it is.
        kind: FactKind => Value,
        /// The fact, in one sentence.
        text: String => Text,
        /// The people, places, factions and items that it is about, the chief one first.
        about: Vec<String> => AnyName,
        /// Who told the party, if anyone did.
        source: Option<String> => AnyName,
    }
}

kinds! {
    /// What sort of thing a fact is.
    FactKind {
        /// Found or observed, and bearing on a mystery.
        Clue = "clue",
        /// Told to the party, and perhaps false.
        Claim = "claim",
        /// What someone wants, or why they act.
        Motive = "motive",
        /// How things stand in the world.
        Lore = "lore",
        /// Something of consequence that is done or decided.
        Deed = "deed",
        /// A new state or whereabouts.
        Change = "change",
        /// The death of the first one whom the fact is about.
        Death = "death",
    }
}

impl RecordRules for Fact {
    fn wording(&self) -> Wording {
        let source = self.source.iter().flat_map(|source| [Words::plain("Told by "), Words::name(source)]);
        Wording::new([Words::Plain(format!("{}: {}", heading(self.kind.as_str()), self.text))])
            .with_names("About ", &self.about)
            .with(source)
    }
}

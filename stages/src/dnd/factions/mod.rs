//! The faction lane: the organized groups of the world.

use super::lane::{Lane, RecordRules, Subjects, Wording, Words, fields};

pub fn lane() -> Lane {
    Lane::of_subjects::<Faction>(Subjects { singular: "Faction", are_people: false, standing: Vec::new })
}

fields! {
    /// A guild, gang, cult, house, army or government.
    Faction {
        /// Its most specific name.
        name: String => OwnName,
        /// What else it was called.
        aliases: Vec<String> => Aliases,
        /// What it is and wants, as far as the session tells.
        description: String => Text,
    }
}

impl RecordRules for Faction {
    fn wording(&self) -> Wording {
        Wording::new([Words::subject(&self.name)]).with_text(&self.description)
    }
}

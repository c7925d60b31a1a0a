//! The place lane: where the story happens.

use super::lane::{Lane, RecordRules, Subjects, Wording, Words, fields};

pub fn lane() -> Lane {
    Lane::of_subjects::<Place>(Subjects { singular: "Place", are_people: false, standing: Vec::new })
}

fields! {
    /// A region, settlement, building, ship or landmark.
    Place {
        /// Its most specific name.
        name: String => OwnName,
        /// What else it was called.
        aliases: Vec<String> => Aliases,
        /// What and where it is, as far as the session tells.
        description: String => Text,
    }
}

impl RecordRules for Place {
    fn wording(&self) -> Wording {
        Wording::new([Words::subject(&self.name)]).with_text(&self.description)
    }
}

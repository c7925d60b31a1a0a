//! The NPC lane: everyone in the world whom no player plays.

mod builtin;

use super::lane::{
    Fault, Known, Lane, RecordRules, Renamer, Subjects, Wording, Words, canonicalize_names, fields, heading,
};

pub fn lane() -> Lane {
    Lane::of_subjects::<Npc>(Subjects { singular: "NPC", are_people: true, standing: Vec::new })
        .with_builtin(builtin::find)
}

fields! {
    /// A non-player character.
    Npc {
        /// The most specific name in the world.
        name: String => OwnName,
        /// What else they were called.
        aliases: Vec<String> => Aliases,
        /// Who they are, as far as the session tells.
        description: String => Text,
        /// Their stated ties to others.
        relationships: Vec<Relationship> => Text,
    }
}

fields! {
    /// What an NPC is to someone else.
    Relationship {
        /// The other person or group.
        target: String => Creature,
        /// The tie, such as "sister" or "employer".
        relationship: String => Text,
    }
}

impl RecordRules for Npc {
    fn check_shape(&self, known: &Known) -> Result<(), Fault> {
        let name = known.glossary.nearest(&self.name).map_or(&self.name, |entry| &entry.name);
        match known.table.seats(&self.name) || known.table.seats(name) || known.member(name).is_some() {
            true => Err(Fault::new("not_an_npc", format!("{name:?} is a player character or a person at the table"))),
            false => Ok(()),
        }
    }

    fn rename(&mut self, renamer: &mut Renamer) {
        canonicalize_names(self, renamer);
        self.aliases.retain(|alias| !renamer.known.table.seats(alias));
    }

    fn wording(&self) -> Wording {
        let profile = Wording::new([Words::subject(&self.name)]).with_text(&self.description);
        self.relationships.iter().fold(profile, |profile, tie| {
            profile.with([Words::Plain(heading(&tie.relationship) + ": "), Words::name(&tie.target)])
        })
    }
}

//! The item lane: the things that the party came across.

mod builtin;

use super::{
    lane::{Known, Lane, RecordRules, Renamer, Subjects, Wording, Words, canonicalize_names, fields},
    reference::coins::{self, coin, coin_aliases},
};
use crate::evidence::Cited;

pub fn lane() -> Lane {
    Lane::of_subjects::<Item>(Subjects { singular: "Item", are_people: false, standing: coins::entries })
        .with_builtin(builtin::find)
}

fields! {
    /// A kind of object or coin.
    Item {
        /// Its most specific name, in the singular.
        name: String => OwnName,
        /// What else it was called.
        aliases: Vec<String> => Aliases,
        /// Its look, contents or powers, where the session tells.
        description: Option<String> => Text,
    }
}

impl RecordRules for Item {
    fn missing_from(&self, cited: &Cited, known: &Known) -> Option<String> {
        missing_item(cited, known, &self.name, &self.aliases)
    }

    fn rename(&mut self, renamer: &mut Renamer) {
        if let Some(coin) = coin(&self.name) {
            // An alias such as "coins" would make one item of gold and silver.
            self.aliases.clear();
            renamer.set(&mut self.name, Some(&coin));
        } else {
            canonicalize_names(self, renamer);
            self.aliases.retain(|alias| coin(alias).is_none());
        }
    }

    fn wording(&self) -> Wording {
        Wording::new([Words::subject(&self.name)]).with(self.description.as_ref().map(Words::plain))
    }
}

/// An item's name is often made from a description, so its chief noun will do: "twig" for "Scorched Twig".
pub(super) fn missing_item(cited: &Cited, known: &Known, name: &str, aliases: &[String]) -> Option<String> {
    let noun = name.split(" of ").next().and_then(|words| words.rsplit(' ').next()).map(str::to_owned);
    known.missing_name(
        cited,
        name,
        &coin_aliases(name).unwrap_or_else(|| aliases.iter().cloned().chain(noun).collect()),
    )
}

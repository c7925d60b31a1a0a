//! The spell lane: who cast what.

mod builtin;
mod catalog;

pub use catalog::Catalog;

use super::{
    lane::{Fault, Known, Lane, Renamer, required, respond, tidy_text},
    reference::Briefing,
};
use crate::{
    evidence::Cited,
    names::{bare_key, key},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spells;

/// One casting of a spell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpellCast {
    /// The character or creature who cast it.
    pub caster: String,
    /// Its name in the catalog.
    pub spell: String,
}

impl Lane for Spells {
    type Fields = SpellCast;

    fn name(&self) -> &str {
        "spells"
    }

    fn response_key(&self) -> &str {
        "spell_casts"
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        Some(respond(self.response_key(), &builtin::find(briefing)))
    }

    fn tidy(&self, cast: &mut SpellCast) {
        tidy_text(&mut cast.caster);
        tidy_text(&mut cast.spell);
    }

    fn check_shape(&self, cast: &SpellCast, _: &Known) -> Result<(), Fault> {
        required("caster", &cast.caster)?;
        required("spell", &cast.spell)
    }

    fn check_membership(&self, cast: &SpellCast, known: &Known) -> Result<(), Fault> {
        let message = || format!("{:?} is not in the catalog; add homebrew under [[spells]]", cast.spell);
        listed(cast, known).map(drop).ok_or_else(|| Fault::new("unknown_spell", message()))
    }

    fn missing_from(&self, cited: &Cited, cast: &SpellCast, known: &Known) -> Option<String> {
        let text = cited.folded();
        let named = |spell| known.catalog.is_some_and(|catalog| catalog.named_in(&text).exact(spell).is_some());
        (!text.holds(&cast.spell) && !listed(cast, known).is_some_and(named))
            .then(|| format!("the spell {:?}", cast.spell))
    }

    fn rename(&self, cast: &mut SpellCast, renamer: &mut Renamer) {
        renamer.creature(&mut cast.caster);
        let spell = listed(cast, &renamer.known);
        renamer.set(&mut cast.spell, spell);
    }

    fn identity(&self, cast: &SpellCast) -> Vec<String> {
        vec![bare_key(&cast.caster), key(&cast.spell)]
    }
}

fn listed<'a>(cast: &SpellCast, known: &Known<'a>) -> Option<&'a str> {
    known.catalog?.find(&cast.spell).map(|entry| entry.name.as_str())
}

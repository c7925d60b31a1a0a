//! The spell lane: who cast what.

mod builtin;

use super::lane::{Fault, Known, Lane, RecordRules, Wording, Words, fields};
use crate::evidence::Cited;

pub fn lane() -> Lane {
    Lane::of_events::<SpellCast>(&["caster", "spell"]).answered_under("spell_casts").with_builtin(builtin::find)
}

fields! {
    /// One casting of a spell.
    SpellCast {
        /// The character or creature who cast it.
        caster: String => Creature,
        /// Its name in the catalog.
        spell: String => Spell,
    }
}

impl RecordRules for SpellCast {
    fn check_membership(&self, known: &Known) -> Result<(), Fault> {
        let message = || {
            format!("{0:?} is not in the catalog; if it is homebrew, add `name = {0:?}` under [[spells]]", self.spell)
        };
        known.spell(&self.spell).map(drop).ok_or_else(|| Fault::new("unknown_spell", message()))
    }

    /// Someone says "cast" and then its name.
    fn stands_unlisted(&self, cited: &Cited) -> bool {
        let text = cited.folded();
        ["cast", "casts", "casting"].iter().any(|verb| text.holds(&format!("{verb} {}", self.spell)))
    }

    fn missing_from(&self, cited: &Cited, known: &Known) -> Option<String> {
        let text = cited.folded();
        let named = |spell| known.catalog.is_some_and(|catalog| catalog.named_in(&text).exact(spell).is_some());
        (!text.holds(&self.spell) && !known.spell(&self.spell).is_some_and(named))
            .then(|| format!("the spell {:?}", self.spell))
    }

    fn wording(&self) -> Wording {
        Wording::new([Words::name(&self.caster), Words::plain(" casts "), Words::subject(&self.spell)])
    }
}

//! The built-in rules for spells: which mentions of a spell are casts, whose, and which are one cast.

mod mention;

use super::SpellCast;
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Cue, Finder, Said, Talk, claim},
};
use mention::{CONFIRMS, Lead, Mention, TURN_LINES, confirmation};

static INSTEAD: Cue = Cue::new("instead/actually, i guess/mean, ^ no $");
static AGAIN: Cue = Cue::new("again/another");

/// One cast is talked about for this many lines.
const ECHO_LINES: usize = 20;
/// Three spells within this many words are being read off a sheet.
const LIST_WORDS: usize = 4;
/// A longer answer from the game master tells what the spell did.
const LONGEST_ASIDE: usize = 10;

struct Cast<'a> {
    caster: String,
    spell: &'a str,
    line: usize,
    word: usize,
}

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<SpellCast>> {
    let (talk, spells, npcs) = (Talk::new(briefing), Finder::new(briefing.catalog), Finder::new(briefing.registry));
    let recap = talk.recap().unwrap_or_default();
    let mut casts: Vec<Cast> = Vec::new();
    for (line, said) in talk.lines.iter().enumerate().filter(|(line, _)| !recap.contains(line)) {
        let named: Vec<_> = spells.all(said).collect();
        if named.windows(3).any(|three| three[2].0.start - three[0].0.end <= LIST_WORDS) {
            continue;
        }
        for mention in named.into_iter().filter_map(|(name, spell)| Mention::new(&talk, line, name, &spell.name)) {
            let declared = mention.declarer().map(str::to_owned);
            let is_declared = declared.is_some();
            let Some(caster) = declared.or_else(|| mention.narrated_caster(&npcs)) else { continue };
            let mut recent = casts.iter().rev().take_while(|old| old.line + ECHO_LINES >= line);
            if !recent.any(|old| old.spell == mention.spell && (!is_declared || old.is_repeated_by(&mention, &caster)))
            {
                casts.pop_if(|old| old.caster == caster && old.is_replaced_by(&mention));
                casts.push(Cast { caster, spell: mention.spell, line, word: mention.name.start });
            }
        }
    }
    let claims = casts.into_iter().map(|Cast { caster, spell, line, word }| {
        let last = confirmation(&talk, line).unwrap_or(line);
        claim(SpellCast { caster, spell: spell.to_owned() }, [talk.cited(line, word, last)])
    });
    claims.collect()
}

impl Cast<'_> {
    /// Whether `caster`'s declaration of the same spell only says this one over.
    fn is_repeated_by(&self, later: &Mention, caster: &str) -> bool {
        let (talk, is_cry) = (later.talk, later.lead == Lead::Alone);
        let is_anew = !is_cry && self.line + 1 < later.line && AGAIN.is_in(later.sentence());
        let calls = |at: usize| talk.called(at) == Some(caster) && talk.is_warlike(at);
        (self.caster == caster || is_cry) && !is_anew && !(self.line + 1..later.line).any(calls)
    }

    /// Whether this came to nothing before its caster thought better of it.
    fn is_replaced_by(&self, later: &Mention) -> bool {
        let resolves =
            |said: &Said| said.narrates() && (CONFIRMS.is_in(said.words) || said.words.len() > LONGEST_ASIDE);
        let between = &later.talk.lines[self.line..later.line];
        between.len() <= TURN_LINES && !between.iter().any(resolves) && INSTEAD.is_in(later.sentence())
    }
}

//! The built-in rules for spells: which mentions of a spell are casts, whose, and which are one cast.

mod mention;

use super::SpellCast;
use crate::dnd::{
    lane::Claim,
    reference::{Briefing, Catalog},
    talk::{Cue, Finder, Said, Talk, claim, vocabulary::DETERMINER},
};
use crate::names::{Sound, SoundIndex};
use mention::{CAST, COMPONENTS, CONFIRMS, INVOCATIONS, Lead, Mention, TURN_LINES, confirmation};
use std::{ops::Range, sync::LazyLock};

static INSTEAD: Cue = Cue::new("instead/actually, i guess/mean, ^ no $");
static AGAIN: Cue = Cue::new("again/another");

/// One cast is talked about for this many lines.
const ECHO_LINES: usize = 20;
/// Three spells within this many words are being read off a sheet.
const LIST_WORDS: usize = 4;
/// A longer answer from the game master tells what the spell did.
const LONGEST_ASIDE: usize = 10;
/// Shorter names sound like everyday words by chance.
const SHORTEST_MISHEARD: f32 = 4.0;
const LEAST_LIKENESS: f32 = 0.8;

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
        let mut named: Vec<_> = spells.all(said).map(|(name, spell)| (name, spell.name.as_str())).collect();
        named.extend(misheard(said, &named));
        let tokens = COMPONENTS.iter().chain(&INVOCATIONS).filter(|_| said.plays());
        named.extend(tokens.filter_map(|(cue, spell)| Some((cue.find(said.words)?, *spell))));
        named.sort_by_key(|(name, _)| name.start);
        if named.windows(3).any(|three| three[2].0.start <= three[0].0.end + LIST_WORDS) {
            continue;
        }
        for mention in named.into_iter().filter_map(|(name, spell)| Mention::new(&talk, line, name, spell)) {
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

/// The spells that sound like the words after a "cast", where those are none of the `named`.
fn misheard(said: &Said, named: &[(Range<usize>, &str)]) -> Vec<(Range<usize>, &'static str)> {
    static SOUNDS: LazyLock<SoundIndex<&str>> = LazyLock::new(|| {
        let entries = Catalog::official().entries().iter();
        entries.flat_map(|entry| entry.spellings().map(|name| (Sound::of(name), entry.name.as_str()))).collect()
    });
    let is_free = |cast: &Range<usize>| named.iter().all(|(name, _)| !(cast.end..cast.end + 3).contains(&name.start));
    let is_named = |cast: &Range<usize>| !DETERMINER.starts(said.after(cast.end, 1));
    let heard = CAST.find_all(said.words).filter(is_free).filter(is_named).filter_map(|cast| {
        let names = (1..=said.after(cast.end, 3).len()).map(|length| cast.end..cast.end + length);
        let alike = names.filter_map(|name| {
            let sound =
                Some(Sound::of(&said.phrase(name.clone()))).filter(|sound| sound.length() >= SHORTEST_MISHEARD)?;
            SOUNDS.alike(&sound, LEAST_LIKENESS).first().map(|&(spell, likeness)| (name, *spell, likeness))
        });
        alike.max_by(|a, b| a.2.total_cmp(&b.2)).map(|(name, spell, _)| (name, spell))
    });
    heard.collect()
}

impl Cast<'_> {
    /// Whether `caster`'s declaration of the same spell only says this one over.
    fn is_repeated_by(&self, later: &Mention, caster: &str) -> bool {
        let (talk, is_cry) = (later.talk, later.lead == Lead::Alone);
        let is_anew = !is_cry && self.line + 1 < later.line && AGAIN.is_in(later.sentence());
        let calls = |at: usize| talk.called(at) == Some(caster) && talk.is_warlike(at);
        (self.caster == caster || (is_cry && !later.is_taken_up()))
            && !is_anew
            && !(self.line + 1..later.line).any(calls)
    }

    /// Whether this came to nothing before its caster thought better of it.
    fn is_replaced_by(&self, later: &Mention) -> bool {
        let resolves =
            |said: &Said| said.narrates() && (CONFIRMS.is_in(said.words) || said.words.len() > LONGEST_ASIDE);
        let between = &later.talk.lines[self.line..later.line];
        between.len() <= TURN_LINES && !between.iter().any(resolves) && INSTEAD.is_in(later.sentence())
    }
}

//! The built-in rules for spells: a spell's name, and the words before it that make it a cast.

use super::SpellCast;
use crate::{
    chunk::Word,
    dnd::{
        lane::Claim,
        reference::Briefing,
        talk::{
            Cue, Finder, Mood, Said, Talk, claim,
            vocabulary::{DETERMINER, is_everyday},
        },
    },
};
use std::ops::Range;

static CAST: Cue = Cue::new("cast/casts/casting/recast/upcast/upcasting");
static USE: Cue = Cue::new(
    "use/uses/using/do/doing/try/fire/firing/shoot/throw/throwing/send/sending/pop/put/launch/unleash/release/\
     activate/summon/conjure/create/make/whisper/burn/invoke/channel/hurl, \
     fire/send/throw/put/let/set off/out/up/down/loose, hit/attack/blast/target/heal/touch/react/respond/try/go .. \
     with, give/giving him/her/them/you/myself/everyone, ritual for, start/starting/begin, let's go",
);
/// What comes before a spell's name when that is the verb: "I'm going to Fire Bolt him".
static SUBJECT: Cue = Cue::new("i/i'll/i'm/will/gonna/let's, going/like/want/action/reaction/ritual/slot to, and/then");
/// What can stand between the verb and the name.
static FILLER: Cue = Cue::new(
    "a/an/the/my/another/of/spell/cantrip/ritual/again/just/also/now/quickly/quick/quietly/very/little/good/old/uh/\
     um/like/twinned/quickened, first/second/third/fourth/fifth/sixth/seventh/eighth/ninth/1st/2nd/3rd/4th/5th/6th/\
     7th/8th/9th level, level #, at/as/action, bonus action, some/two/three/her/his, \
     blast+/shot+/bolt+/beam+/ray+/round of",
);
static AS_SPELL: Cue = Cue::new("spell/cantrip, as a ritual/reaction/bonus, at .. level, level #");
static AIMED: Cue = Cue::new("on/at/into/to/again/towards/against/him/her/it/them/myself/the/that/off/out/and");
static MEANS: Cue = Cue::new("action/reaction/okay/so/then/and/yeah/yes, all right");
static CONFIRMS: Cue =
    Cue::new("save/saves/saving/dc/damage/hit/hits/misses/fails/succeeds/attack/heal/heals/roll/slot, go for/ahead");
static TAKEN_UP: Cue = Cue::new("okay/alright/sure/perfect, all right, as you");
static INSTEAD: Cue = Cue::new("instead/actually, i guess/mean, ^ no $");
static AGAIN: Cue = Cue::new("again/another");
static POSSESSED: Cue = Cue::new("my/the");
static NOW: Cue = Cue::new("as/so/okay/right");
static YOU: Cue = Cue::new("you, you .. and");
static GOING_TO: Cue = Cue::new("going to, gonna/will, is going to, is gonna, would like to");

/// Everyday words that, used as a verb on someone, can only be the spell.
const VERBS: [&str; 6] = ["Banishment", "Bless", "Disintegrate", "Entangle", "Identify", "Hex"];
/// Spells that are used again on later turns without being cast again.
const LASTING: [&str; 10] = [
    "Bigby's Hand",
    "Call Lightning",
    "Dancing Lights",
    "Flame Blade",
    "Flaming Sphere",
    "Moonbeam",
    "Shadow Blade",
    "Spiritual Weapon",
    "Unseen Servant",
    "Hunter's Mark",
];
/// A class feature at most tables, whatever the catalog says.
const FEATURE: &str = "Divine Smite";
/// One cast is talked about for this many lines.
const ECHO_LINES: usize = 20;
/// Three spells within this many words are being read off a sheet.
const LIST_WORDS: usize = 4;
/// "You cast" later than this in a speech recalls a cast, and does not answer one.
const LONGEST_PREAMBLE: usize = 10;
const TURN_LINES: usize = 12;
const RESULT_LINES: usize = 5;

struct Cast<'a> {
    caster: String,
    spell: &'a str,
    line: usize,
}

/// How a spell's name is brought into its sentence.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    Cast,
    Use,
    Verb,
    Alone,
}

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<SpellCast>> {
    let (talk, spells, npcs) = (Talk::new(briefing), Finder::new(briefing.catalog), Finder::new(briefing.registry));
    let recap = talk.recap().unwrap_or_default();
    let mut casts: Vec<Cast> = Vec::new();
    for (line, said) in talk.lines.iter().enumerate().filter(|(line, _)| !recap.contains(line)) {
        let named: Vec<_> = spells.all(said).collect();
        let is_list = named.windows(3).any(|three| three[2].0.start - three[0].0.end <= LIST_WORDS);
        for (name, spell) in named.into_iter().filter(|_| !is_list) {
            let (spell, Some((lead, verb))) = (spell.name.as_str(), lead(said, &name)) else { continue };
            let declared = said.plays() && is_declared(&talk, line, &name, spell, lead, verb);
            let caster = match declared {
                true => Some(spoken_for(&talk, line, verb).to_owned()),
                false => narrated_caster(&talk, &npcs, line, verb).filter(|_| lead == Lead::Cast),
            };
            let Some(caster) = caster else { continue };
            let mut recent = casts.iter().rev().take_while(|old| old.line + ECHO_LINES >= line);
            let is_echo = recent.any(|old| {
                let anew = declared
                    && lead != Lead::Alone
                    && old.line + 1 < line
                    && AGAIN.is_in(&said.words[said.sentence_at(name.start)]);
                let next_turn = declared
                    && (old.line + 1..line)
                        .any(|at| talk.called(&talk.lines[at]) == Some(&caster) && talk.is_warlike(at));
                old.spell == spell && (old.caster == caster || !declared || lead == Lead::Alone) && !anew && !next_turn
            });
            if !is_echo {
                casts.pop_if(|old| old.caster == caster && is_replaced(&talk, old.line, line, name.start));
                casts.push(Cast { caster, spell, line });
            }
        }
    }
    let claims = casts.into_iter().map(|Cast { caster, spell, line }| {
        let end = confirmation(&talk, line).unwrap_or(line) + 1;
        claim(SpellCast { caster, spell: spell.to_owned() }, std::iter::once(line..end))
    });
    claims.collect()
}

/// How the name is led in, and the word at which the verb stands.
fn lead(said: &Said, name: &Range<usize>) -> Option<(Lead, usize)> {
    let mut before = said.before(name.start, 14);
    let first = name.start - before.len();
    loop {
        let verb = |cue: &Cue| cue.length_at_end(before).map(|length| first + before.len() - length);
        let adjoins = !said.words[first + before.len()].after_pause;
        if let Some(verb) = verb(&CAST) {
            return Some((Lead::Cast, verb));
        } else if let Some(verb) = verb(&USE) {
            return Some((Lead::Use, verb));
        } else if adjoins && SUBJECT.ends(before) && !DETERMINER.is_in(&said.words[first + before.len()..name.start]) {
            return Some((Lead::Verb, name.start));
        }
        match FILLER.length_at_end(before) {
            Some(length) => before = &before[..before.len() - length],
            None => break,
        }
    }
    // "I cast, let me see, Sanctuary."
    let broken_off = CAST.find(said.before(name.start, 6)).filter(|_| said.words[name.start].after_pause);
    if let Some(cast) = broken_off {
        return Some((Lead::Use, name.start - said.before(name.start, 6).len() + cast.start));
    }
    let unowned = !DETERMINER.ends(said.before(name.start, 1));
    (unowned && (said.words[first + before.len()].after_pause || MEANS.ends(before)))
        .then_some((Lead::Alone, name.start))
}

/// Whether a player's words are a cast of their own.
fn is_declared(talk: &Talk, line: usize, name: &Range<usize>, spell: &str, lead: Lead, verb: usize) -> bool {
    let said = &talk.lines[line];
    let (between, after) = (&said.words[verb..name.start], said.after(name.end, 5));
    let ends_clause = after.first().is_none_or(|word: &Word| word.after_pause);
    let is_plain = name.len() == 1 && is_everyday(said.word(name.start));
    let is_marked = (talk.cased
        && said.words[name.start].capital
        && !said.words[name.start].opens
        && (ends_clause || !after[0].capital))
        || AS_SPELL.starts(after);
    let named = !is_plain || is_marked;
    let (mood, confirmed) = (said.mood(verb), || confirmation(talk, line).is_some());
    let is_advice = mood == Mood::Bare && said.words[verb].opens && !said.word(verb).ends_with("ing");
    let fits = match lead {
        Lead::Cast => !is_advice || confirmed(),
        _ if spell == FEATURE || (LASTING.contains(&spell) && POSSESSED.is_in(between)) => false,
        Lead::Use => {
            (named || (between.len() == 1 && said.word(verb).starts_with("us")))
                && !is_advice
                && (mood != Mood::Bare || confirmed())
        }
        Lead::Verb => (named || (VERBS.contains(&spell) && AIMED.starts(after))) && (mood != Mood::Bare || confirmed()),
        Lead::Alone => {
            let own_turn =
                || talk.preceding(line, TURN_LINES).find_map(|(_, said)| talk.called(said)) == Some(talk.actor(line));
            let is_all = ends_clause
                && said.words[name.start].opens
                && talk.lines.get(line + 1).is_some_and(|next| next.narrates() && TAKEN_UP.starts(next.words));
            named
                && (ends_clause || AIMED.starts(after) || AS_SPELL.starts(after))
                && (confirmed() || own_turn() || is_all)
        }
    };
    fits && talk.is_done(line, verb, mood)
}

/// Whether the spell at word `name` of `line` takes the place of one that came to nothing in line `earlier`.
fn is_replaced(talk: &Talk, earlier: usize, line: usize, name: usize) -> bool {
    let said = &talk.lines[line];
    let is_resolved =
        |said: &Said| said.narrates() && (CONFIRMS.is_in(said.words) || said.words.len() > LONGEST_PREAMBLE);
    let is_open = line - earlier <= TURN_LINES && !talk.lines[earlier..line].iter().any(is_resolved);
    is_open && INSTEAD.is_in(&said.words[said.sentence_at(name)])
}

/// A player casts for their own character, unless they name an absent player's: "Oda is going to cast".
fn spoken_for<'a>(talk: &Talk<'a>, line: usize, verb: usize) -> &'a str {
    let said = &talk.lines[line];
    let mut named = talk.members.all(said).filter(|(name, _)| name.end <= verb && !said.words[name.end].after_pause);
    let subject = named.find(|(name, _)| {
        said.words[name.start].after_pause
            && (name.end == verb || GOING_TO.length(&said.words[name.end..]) == Some(verb - name.end))
    });
    subject.map_or_else(|| talk.actor(line), |(_, member)| &member.name)
}

/// The line in which the game master asks for the roll or tells the effect.
fn confirmation(talk: &Talk, line: usize) -> Option<usize> {
    talk.following(line, RESULT_LINES).find(|(_, said)| said.narrates() && CONFIRMS.is_in(said.words)).map(|(at, _)| at)
}

/// Who casts, where the game master tells it: "the witch casts", "as you cast".
fn narrated_caster(talk: &Talk, npcs: &Finder, line: usize, verb: usize) -> Option<String> {
    let said = Some(&talk.lines[line])
        .filter(|said| said.narrates() && !said.words[verb].quoted && !said.asks(verb) && !said.is_supposed(verb))?;
    let before = said.before(verb, 8);
    if let Some(length) = YOU.length_at_end(before) {
        let is_now = NOW.ends(&before[..before.len() - length]) || said.words[verb - length].after_pause;
        return talk.addressee(line, verb - length).filter(|_| is_now && verb < LONGEST_PREAMBLE).map(str::to_owned);
    }
    let is_present = said.word(verb).ends_with('s') || GOING_TO.ends(before);
    talk.subject(npcs, line, verb).filter(|_| is_present)
}

//! The built-in rules for combat: within a fight, who declares what, and what the game master makes of it.

use super::{CombatTurn, TurnKind};
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Cue, FOE_STRIKES, Finder, Mood, Said, Talk, claim, number},
};
use std::ops::Range;

static STRIKES: Cue = Cue::new(
    "attack/attacking/swing/swinging/strike/stab/slash/shoot/shooting/fire/firing/hit/punch/kick/throw/smash/smack/\
     bash/slice/cast/casting/blast/grapple/shove/smite/rage/heal, take a/another shot/swing/swipe/stab, \
     use/using my/a? action/reaction/bonus, use/take/make an/my/the attack/opportunity, fire/send/let off/out/loose, \
     go/going for, release/loose a/an/my/another bolt/arrow",
);
static MOVES: Cue =
    Cue::new("use/move/run/charge/dash/dodge/disengage/hide/drink/climb/jump/grab, hold/ready my/an action/attack");
static USE: Cue = Cue::new("use");
static CAST: Cue = Cue::new("cast");

static ASKS_ROLL: Cue = Cue::new(
    "roll .. attack/damage/hit, make .. attack+, go for it, saving throw, save, that hits/misses, ^ hits/misses",
);
static AT_FOE: Cue = Cue::new("at/on/against/into/toward/towards the/that/this/him/her/it/them/his/its");
static TO_HIT: Cue = Cue::new("to hit $");
static ROLL: Cue = Cue::new("to hit, plus/natural/damage/dc/advantage/disadvantage/rolled/it's/that's/is/was");
static VERDICT: Cue = Cue::new(
    "that/it/which hits/misses, ^ hits/misses/miss, hits/misses $, does/doesn't/not not? hit, \
     that's a hit/miss/failure/success, fails/succeeds/saves/failure, makes/made the/its/his/her save, goes wide, \
     no effect, bounces/glances off",
);
static EFFECT: Cue = Cue::new(
    "points/point of .. damage, take/takes/suffer/suffers # .. damage, piercing/slashing/bludgeoning damage, \
     is/falls/drops dead/unconscious/prone, dies/collapses/crumples, falls to the ground/floor, goes down",
);
static SUFFERS: Cue = Cue::new("you .. take/suffer #");
static TURN_ENDS: Cue = Cue::new("ends/finishes/end .. turn/go, top of the? round/order");
static REACTION: Cue = Cue::new("reaction, opportunity attack, attack of opportunity");
static LEGENDARY: Cue = Cue::new("legendary action+");
static LAIR: Cue = Cue::new("lair action+");
static ROUND: Cue = Cue::new("round #");
static NEW_ROUND: Cue = Cue::new("top of the round/order, next/new round");
static AIM: Cue =
    Cue::new("at/on/against/toward/towards/for/attack+/attacking/hit+/strike+/stab+/shoot+/punch/kick/bite+");

/// A result comes within this many lines of its declaration.
const RESULT_LINES: usize = 13;
const ROLL_LINES: usize = 4;

/// The blow that starts a fight is declared this many lines before the dice show one.
const FIRST_BLOW_LINES: usize = 15;

struct Declared {
    actor: String,
    kind: TurnKind,
    line: usize,
    sentence: Range<usize>,
    verb: usize,
    /// Whether it is an attack or a spell, rather than a move.
    strikes: bool,
    round: Option<i64>,
}

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<CombatTurn>> {
    let (talk, npcs) = (Talk::new(briefing), Finder::new(briefing.registry));
    let mut claims = Vec::new();
    for fight in talk.fights() {
        let turns = declarations(&talk, &npcs, fight.start.saturating_sub(FIRST_BLOW_LINES)..fight.end);
        for (at, turn) in turns.iter().enumerate() {
            let until = turns.get(at + 1).map_or((fight.end, 0), |next| (next.line, next.sentence.start));
            let (said, result) = (&talk.lines[turn.line], resolution(&talk, turn, until));
            let last = result.as_ref().map_or(turn.line, |(_, line)| *line);
            let fields = CombatTurn {
                actor: turn.actor.clone(),
                kind: turn.kind.clone(),
                round: turn.round,
                declaration: said.clip(turn.sentence.clone(), turn.verb.saturating_sub(24)..turn.verb + 26),
                targets: target(&talk, &npcs, said, turn).into_iter().collect(),
                resolution: result.map(|(text, _)| text),
            };
            claims.push(claim(fields, std::iter::once(turn.line..last + 1)));
        }
    }
    claims
}

/// One declaration for each turn: its first attack or spell, or else its first move.
fn declarations(talk: &Talk, npcs: &Finder, fight: Range<usize>) -> Vec<Declared> {
    let (mut turns, mut round, mut called) = (Vec::<Declared>::new(), None, None);
    // The turn in progress, which a reaction does not end.
    let mut open: Option<usize> = None;
    for line in fight {
        let said = &talk.lines[line];
        for sentence in said.sentences() {
            let words = &said.words[sentence.clone()];
            if said.narrates() {
                let stated = ROUND.find(words).and_then(|found| number(&words[found.start + 1..]));
                round = stated
                    .map(|(round, _)| round)
                    .filter(|&round| round > 0)
                    .or(round.filter(|_| !NEW_ROUND.is_in(words)));
                called = called.filter(|_| !TURN_ENDS.is_in(words));
                // Where no one is called on, a turn is over once the other side has struck back.
                open = open.filter(|&at| {
                    called.is_some()
                        || turns[at].line == line
                        || talk.lines[turns[at].line].narrates()
                        || !SUFFERS.is_in(words)
                });
            }
            let declared = by_player(talk, line, &sentence, called).or_else(|| by_foe(talk, npcs, line, &sentence));
            let Some((actor, verb, strikes)) = declared else { continue };
            let kinds = [
                (&LEGENDARY, TurnKind::LegendaryAction),
                (&LAIR, TurnKind::LairAction),
                (&REACTION, TurnKind::Reaction),
            ];
            let lead_in = &said.words[sentence.start.saturating_sub(4)..sentence.end];
            let kind = kinds.into_iter().find(|(cue, _)| cue.is_in(lead_in)).map_or(TurnKind::Turn, |(_, kind)| kind);
            let turn = Declared { actor, kind, line, sentence, verb, strikes, round };
            match open.map(|at| &mut turns[at]).filter(|old| old.actor == turn.actor && turn.kind == TurnKind::Turn) {
                Some(old) if strikes && !old.strikes => *old = turn,
                Some(_) => {}
                None => {
                    open = if turn.kind == TurnKind::Turn { Some(turns.len()) } else { open };
                    turns.push(turn);
                }
            }
        }
        if let Some(member) = talk.called(said) {
            called = Some(member);
            open = open.filter(|&at| turns[at].actor == member);
        }
    }
    turns
}

/// The actor, the verb, and whether it strikes. A mere move counts only from the player whose turn it is.
fn by_player(talk: &Talk, line: usize, sentence: &Range<usize>, called: Option<&str>) -> Option<(String, usize, bool)> {
    let said = Some(&talk.lines[line]).filter(|said| said.plays())?;
    let done = |cue: &Cue| {
        let mut verbs = cue.find_all(&said.words[sentence.clone()]).map(|verb| sentence.start + verb.start);
        verbs.find(|&verb| {
            let mood = said.mood(verb);
            let is_own = mood != Mood::Bare || (said.word(verb).ends_with("ing") && said.words[verb].opens);
            let breaks_off = verb + 1 == sentence.end && CAST.has(&said.words[verb]);
            is_own && !breaks_off && said.is_verb(verb) && talk.is_done(line, verb, mood)
        })
    };
    let is_called = called == Some(talk.actor(line));
    let is_rolled = || {
        let mut replies = talk
            .following(line, ROLL_LINES)
            .take_while(|(_, next)| next.narrates() || next.voice == said.voice || next.words.len() < 4);
        replies.any(|(_, next)| next.narrates() && ASKS_ROLL.is_in(next.opening(20)))
    };
    let moved = || {
        done(&MOVES)
            .map(|verb| (verb, USE.has(&said.words[verb]) && is_rolled()))
            .filter(|(_, rolled)| is_called || *rolled)
    };
    // "Fire Bolt at the archer" needs no known verb from someone who is then told to roll.
    let implied = || {
        let words = &said.words[sentence.clone()];
        let aim = sentence.start + AT_FOE.find(words).filter(|aim| aim.start > 0)?.start;
        let is_terse = said.mood(aim) == Mood::Bare && aim - sentence.start <= 4;
        let is_deed = (said.mood(aim) == Mood::Act || is_terse) && !ROLL.is_in(words);
        (is_deed && is_rolled()).then_some((sentence.start, true))
    };
    // The attack roll alone, where the attack was declared in no words that these rules know.
    let rolled = || {
        let is_judged = !said.narrates()
            && talk.lines.get(line + 1).is_some_and(|next| next.narrates() && VERDICT.is_in(next.opening(5)));
        (is_judged && TO_HIT.is_in(&said.words[sentence.clone()])).then_some((sentence.start, true))
    };
    let (verb, strikes) = done(&STRIKES).map(|verb| (verb, true)).or_else(moved).or_else(implied).or_else(rolled)?;
    Some((talk.actor(line).to_owned(), verb, strikes))
}

fn by_foe(talk: &Talk, npcs: &Finder, line: usize, sentence: &Range<usize>) -> Option<(String, usize, bool)> {
    let said = Some(&talk.lines[line]).filter(|said| said.narrates())?;
    let verb = sentence.start + FOE_STRIKES.find(&said.words[sentence.clone()])?.start;
    let is_told = !said.words[verb].quoted && !said.asks(verb) && !said.is_supposed(verb) && said.is_verb(verb);
    Some((talk.subject(npcs, line, verb).filter(|_| is_told)?, verb, true))
}

fn target(talk: &Talk, npcs: &Finder, said: &Said, turn: &Declared) -> Option<String> {
    let members = talk.members.all(said).map(|(words, member)| (words, member.name.clone()));
    let aimed = members.chain(talk.creatures(npcs, said)).filter(|(words, name)| {
        (turn.verb..turn.sentence.end).contains(&words.start)
            && AIM.ends(said.before(words.start, 1))
            && *name != turn.actor
    });
    aimed.min_by_key(|(words, _)| words.start).map(|(_, name)| name)
}

/// Whether it landed and what it did, as told before the line and word `until`; and the last line of that.
fn resolution(talk: &Talk, turn: &Declared, until: (usize, usize)) -> Option<(String, usize)> {
    let lines = talk.lines.iter().enumerate().skip(turn.line).take(if turn.strikes { RESULT_LINES } else { 0 });
    let sentences = lines.flat_map(|(line, said)| said.sentences().map(move |sentence| (line, said, sentence)));
    let (mut told, mut last) = (Vec::new(), turn.line);
    for (line, said, sentence) in
        sentences.filter(|(line, _, sentence)| (*line, sentence.start) > (turn.line, turn.sentence.start))
    {
        let words = &said.words[sentence.clone()];
        if (line, sentence.start) >= until || (said.narrates() && TURN_ENDS.is_in(words)) {
            break;
        }
        let is_suffered = !talk.lines[turn.line].narrates() && SUFFERS.is_in(words);
        if is_suffered {
            break;
        }
        let effect = EFFECT.is_in(words) && (said.narrates() || said.voice == talk.lines[turn.line].voice);
        let verdict = told.is_empty() && VERDICT.is_in(words) && (said.narrates() || talk.lines[turn.line].narrates());
        if (effect || verdict) && !said.asks(sentence.start) && !words[0].quoted {
            told.push(said.quote(sentence.clone()));
            last = line;
            if effect {
                break;
            }
        }
        if sentence.end == said.words.len()
            && talk.called(said).is_some_and(|member| member != turn.actor)
            && talk.is_warlike(line)
        {
            break;
        }
    }
    (!told.is_empty()).then(|| (told.join(" "), last))
}

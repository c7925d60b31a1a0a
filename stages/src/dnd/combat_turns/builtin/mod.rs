//! The built-in rules for combat: within a fight, who declares what, and what the game master makes of it.

mod declaration;
mod resolution;

use super::{CombatTurn, TurnKind};
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Cue, Finder, Talk, claim, number},
};
use declaration::{ASKS_ROLL, Declaration};
use resolution::{SUFFERS, TO_HIT, resolution};
use std::ops::Range;

static ROUND: Cue = Cue::new("round # $");
static NEW_ROUND: Cue = Cue::new("top of the round/order, next/new round");
static TURN_ENDS: Cue = Cue::new("ends/finishes/end .. turn/go, top of the? round/order");

/// The blow that starts a fight is declared up to this many lines before the dice show one.
const FIRST_BLOW_LINES: usize = 15;
/// A turn is cited from its call, if that was at most this many lines before the declaration.
const CALL_LINES: usize = 3;

/// A call says little of whose turn it is after this many lines.
const TURN_LINES: usize = 15;
/// A higher number is an initiative count.
const ROUNDS: Range<i64> = 1..15;

/// A line, and a word in it.
type Place = (usize, usize);

struct Turn {
    declaration: Declaration,
    round: Option<i64>,
    from: Place,
    /// Where the table goes on to someone else, or to another deed.
    until: Option<Place>,
}

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<CombatTurn>> {
    let (talk, npcs) = (Talk::new(briefing), Finder::new(briefing.registry));
    let (mut claims, mut done, mut begun) = (Vec::new(), 0, None);
    for fight in talk.fights() {
        let mut turns = turns(&talk, &npcs, fight.start.saturating_sub(FIRST_BLOW_LINES).max(done)..fight.end);
        turns.retain(|Turn { declaration, .. }| declaration.line >= fight.start || declaration.is_rolled);
        for Turn { declaration, round, from, until } in turns {
            let until = until.unwrap_or((fight.end, 0));
            // Where dice are rolled, a move is not what the turn was about.
            let mut replies =
                talk.lines[declaration.line..until.0.max(declaration.line)].iter().filter(|said| said.narrates());
            if !declaration.strikes && replies.any(|said| ASKS_ROLL.is_in(said.words)) {
                continue;
            }
            let (resolution, last) = resolution(&talk, &declaration, until).unzip();
            let cited = |(line, word): Place| talk.lines[line].speech.line_of(word);
            // Records are ordered by their first lines, so no call is cited from the line on which the last turn began.
            let first = Some(cited(from)).filter(|&first| Some(first) > begun).unwrap_or(cited(declaration.start()));
            let lines = first..cited(last.unwrap_or(declaration.end())).max(cited(declaration.end())) + 1;
            begun = Some(cited(declaration.start()));
            let (text, targets) = (declaration.text(&talk), declaration.target(&talk, &npcs).into_iter().collect());
            let Declaration { actor, kind, .. } = declaration;
            claims.push(claim(CombatTurn { actor, kind, round, declaration: text, targets, resolution }, [lines]));
        }
        done = fight.end;
    }
    claims
}

/// One declaration for each turn: the first attack or spell, or else the first move.
fn turns(talk: &Talk, npcs: &Finder, fight: Range<usize>) -> Vec<Turn> {
    let (mut turns, mut round) = (Vec::<Turn>::new(), None);
    let mut called: Option<(String, Place)> = None;
    // The turn in progress, which a reaction does not end.
    let mut open: Option<usize> = None;
    for line in fight {
        let said = &talk.lines[line];
        let foes: Vec<_> = if said.narrates() { talk.foes_called(npcs, said).collect() } else { Vec::new() };
        for sentence in said.sentences() {
            let (words, place) = (&said.words[sentence.clone()], (line, sentence.start));
            if said.narrates() {
                let stated = ROUND.find(words).and_then(|found| number(&words[found.start + 1..]));
                round = stated
                    .map(|(round, _)| round)
                    .or(round.filter(|_| !NEW_ROUND.is_in(words)))
                    .filter(|n| ROUNDS.contains(n));
                let foe = foes.iter().find(|(name, _)| sentence.contains(&name.start)).map(|(_, foe)| foe.as_str());
                let next = talk.called_in(line, sentence.clone()).or(foe);
                let is_another = next.is_some_and(|next| open.is_none_or(|at| turns[at].declaration.actor != next));
                if is_another || (TURN_ENDS.is_in(words) && !said.asks(sentence.start)) {
                    close(&mut turns, place);
                    open.take_if(|_| is_another);
                    called = next.map(|next| (next.to_owned(), place));
                }
                // Where no one is called on, a player's turn is over once the other side has struck back.
                let is_players = |at: usize| !talk.lines[turns[at].declaration.line].narrates();
                let is_uncalled = called.as_ref().is_none_or(|(_, at)| at.0 + TURN_LINES < line);
                open.take_if(|at| is_uncalled && is_players(*at) && SUFFERS.is_in(words));
            }
            let whose = called.as_ref().map(|(who, _)| &**who);
            let Some(new) = Declaration::find(talk, npcs, line, sentence, whose) else { continue };
            // Players plan aloud while they wait for their turn.
            let is_anothers = called.as_ref().is_some_and(|(who, at)| *who != new.actor && at.0 + CALL_LINES >= line);
            if is_anothers && !(said.narrates() || new.is_rolled || new.kind != TurnKind::Turn) {
                continue;
            }
            let is_turn = new.kind == TurnKind::Turn;
            match open.map(|at| &mut turns[at]).filter(|old| is_turn && old.declaration.actor == new.actor) {
                Some(old) if new.strikes && !old.declaration.strikes => {
                    old.from = if old.from.0 + CALL_LINES >= line { old.from } else { new.start() };
                    (old.declaration, old.until) = (new, None);
                }
                // A spell and the next deed have a result each.
                Some(old) if (new.is_spell || old.declaration.is_spell) && !TO_HIT.is_in(words) => {
                    _ = old.until.get_or_insert(place)
                }
                Some(_) => {}
                None => {
                    close(&mut turns, place);
                    open = is_turn.then_some(turns.len()).or(open);
                    let call =
                        called.as_ref().filter(|(who, at)| is_turn && *who == new.actor && at.0 + CALL_LINES >= line);
                    let from = call.map_or(new.start(), |(_, at)| *at);
                    turns.push(Turn { declaration: new, round, from, until: None });
                }
            }
        }
    }
    turns
}

/// No result is taken from beyond `place`.
fn close(turns: &mut [Turn], place: Place) {
    if let Some(last) = turns.last_mut() {
        last.until.get_or_insert(place);
    }
}

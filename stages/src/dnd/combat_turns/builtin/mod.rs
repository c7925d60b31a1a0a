//! The built-in rules for combat: within a fight, who declares what, and what the game master makes of it.

mod declaration;
mod resolution;

use super::{CombatTurn, TurnKind};
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Cue, Finder, Talk, claim, number},
};
use declaration::Declaration;
use resolution::{SUFFERS, TURN_ENDS, resolution};
use std::ops::Range;

static ROUND: Cue = Cue::new("round #");
static NEW_ROUND: Cue = Cue::new("top of the round/order, next/new round");

/// The blow that starts a fight is declared up to this many lines before the dice show one.
const FIRST_BLOW_LINES: usize = 15;

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<CombatTurn>> {
    let (talk, npcs) = (Talk::new(briefing), Finder::new(briefing.registry));
    let (mut claims, mut done) = (Vec::new(), 0);
    for fight in talk.fights() {
        let turns = turns(&talk, &npcs, fight.start.saturating_sub(FIRST_BLOW_LINES).max(done)..fight.end);
        for (at, (turn, round)) in turns.iter().enumerate() {
            let until = turns.get(at + 1).map_or((fight.end, 0), |(next, _)| next.place());
            let (resolution, last) = resolution(&talk, turn, until).unzip();
            let fields = CombatTurn {
                actor: turn.actor.clone(),
                kind: turn.kind.clone(),
                round: *round,
                declaration: turn.text(&talk),
                targets: turn.target(&talk, &npcs).into_iter().collect(),
                resolution,
            };
            claims.push(claim(fields, std::iter::once(turn.line..last.unwrap_or(turn.line) + 1)));
        }
        done = fight.end;
    }
    claims
}

/// One declaration for each turn, with its round: the first attack or spell, or else the first move.
fn turns(talk: &Talk, npcs: &Finder, fight: Range<usize>) -> Vec<(Declaration, Option<i64>)> {
    let (mut turns, mut round, mut called) = (Vec::<(Declaration, _)>::new(), None, None);
    // The turn in progress, which a reaction does not end.
    let mut open: Option<usize> = None;
    for line in fight {
        let said = &talk.lines[line];
        for sentence in said.sentences() {
            let words = &said.words[sentence.clone()];
            if said.narrates() {
                let stated = ROUND.find(words).and_then(|found| number(&words[found.start + 1..]));
                round = stated.map(|(round, _)| round).or(round.filter(|_| !NEW_ROUND.is_in(words))).filter(|&n| n > 0);
                called.take_if(|_| TURN_ENDS.is_in(words));
                // Where no one is called on, a player's turn is over once the other side has struck back.
                open.take_if(|at| {
                    called.is_none() && !talk.lines[turns[*at].0.line].narrates() && SUFFERS.is_in(words)
                });
            }
            let Some(new) = Declaration::find(talk, npcs, line, sentence, called) else { continue };
            let is_turn = new.kind == TurnKind::Turn;
            match open.map(|at| &mut turns[at].0).filter(|old| is_turn && old.actor == new.actor) {
                Some(old) if new.strikes && !old.strikes => *old = new,
                Some(_) => {}
                None => {
                    open = is_turn.then_some(turns.len()).or(open);
                    turns.push((new, round));
                }
            }
        }
        if let Some(member) = talk.called(said) {
            called = Some(member);
            open.take_if(|at| turns[*at].0.actor != member);
        }
    }
    turns
}

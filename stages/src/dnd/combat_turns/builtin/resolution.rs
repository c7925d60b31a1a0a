//! What comes of a declaration at once.

use super::{super::TurnKind, Declaration, Place};
use crate::dnd::talk::{Cue, FOE_STRIKES, Talk, number};

pub(super) static VERDICT: Cue = Cue::new(
    "that/which/just/both/definitely hits/misses/hit/miss, hits/misses you/him/her/it, ^ hits/misses/miss, hits/misses $, \
     does/doesn't/not not? hit, that's a hit/miss/failure/success, fails/succeeds/failure, he/she/it/one saves, \
     makes/made the/its/his/her save, goes wide, no effect, bounces/glances off, \
     makes it $, doesn't/not make it, you're fine $",
);
static COMES_TO_NOTHING: Cue = Cue::new("miss/misses/wide/bounces/glances/fine, doesn't/not hit, no effect");
static EFFECT: Cue = Cue::new(
    "points/point of .. damage/healing, is/falls/drops dead/unconscious, he's/she's/it's dead/down $, \
     falls/knocked prone, dies/collapses/crumples, falls to the ground/floor, goes down",
);
static HARM: Cue = Cue::new(
    "damage/piercing/slashing/bludgeoning/necrotic/radiant/psychic/force/fire/cold/poison/thunder/lightning/acid",
);
static FOR: Cue = Cue::new("for # $, total $");
pub(super) static TO_HIT: Cue = Cue::new("to hit $");
pub(super) static SUFFERS: Cue = Cue::new("you .. take/suffer #");
static STRIKES_BACK: Cue = Cue::new("attack/opportunity/rebuke/riposte/swing/strike/hit");
static UNSETTLED: Cue = Cue::new("if/would/unless/roll");

/// A result comes within this many lines of its declaration.
const RESULT_LINES: usize = 13;
/// A bare number, or one with "for" or "total", is at most this many words.
const NUMBER_WORDS: usize = 3;

/// Whether it landed and what it did, as told before `until`; and where that ends.
pub(super) fn resolution(talk: &Talk, turn: &Declaration, until: Place) -> Option<(String, Place)> {
    let declarer = Some(&talk.lines[turn.line]).filter(|_| turn.strikes)?;
    // What follows a parry or a ward is the result of the blow that it answers.
    let words = &declarer.words[turn.start().1..=turn.end().1];
    if turn.kind == TurnKind::Reaction && !STRIKES_BACK.is_in(words) {
        return None;
    }
    let lines = talk.lines.iter().enumerate().skip(turn.line).take(RESULT_LINES);
    let sentences = lines.flat_map(|(line, said)| said.sentences().map(move |sentence| (line, said, sentence)));
    let (mut told, mut total) = (Vec::new(), None);
    for (line, said, sentence) in sentences.filter(|(line, _, sentence)| (*line, sentence.start) > turn.end()) {
        let (words, is_own) = (&said.words[sentence.clone()], said.voice == declarer.voice);
        let harms = HARM.find_all(words).any(|harm| number(&words[harm.start.saturating_sub(1)..]).is_some());
        // A turn can change hands without a call: the other side strikes, or another player rolls.
        let is_anothers = match said.narrates() {
            true => !declarer.narrates() && (SUFFERS.is_in(words) || FOE_STRIKES.is_in(words)),
            false => !is_own && (TO_HIT.is_in(words) || harms),
        };
        if (line, sentence.start) >= until || is_anothers {
            break;
        } else if said.asks(sentence.start) || words[0].quoted || UNSETTLED.is_in(words) {
            continue;
        }
        let is_effect = (said.narrates() || is_own) && (harms || EFFECT.is_in(words));
        let is_verdict = (said.narrates() || declarer.narrates()) && told.is_empty() && VERDICT.is_in(words);
        // A number that is all its speaker says is the damage, unless someone goes on to say that in full.
        let is_number = words.len() <= NUMBER_WORDS && (0..words.len()).any(|at| number(&words[at..]).is_some());
        let quote = || (said.quote(sentence.clone()), (line, sentence.end - 1));
        if is_own && is_number && (FOR.is_in(words) || (said.words.len() == 1 && !told.is_empty())) {
            total = Some(quote());
        } else if is_effect || is_verdict {
            total.take_if(|_| harms);
            told.extend(total.take().into_iter().chain([quote()]));
            if is_effect || COMES_TO_NOTHING.is_in(words) {
                break;
            }
        }
    }
    told.extend(total);
    let last = told.last()?.1;
    Some((told.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join(" "), last))
}

//! What comes of a declaration at once.

use super::Declaration;
use crate::dnd::talk::{Cue, Talk};

pub(super) static VERDICT: Cue = Cue::new(
    "that/it/which hits/misses, ^ hits/misses/miss, hits/misses $, does/doesn't/not not? hit, \
     that's a hit/miss/failure/success, fails/succeeds/saves/failure, makes/made the/its/his/her save, goes wide, \
     no effect, bounces/glances off",
);
static EFFECT: Cue = Cue::new(
    "points/point of .. damage, take/takes/suffer/suffers # .. damage, piercing/slashing/bludgeoning damage, \
     is/falls/drops dead/unconscious, falls/knocked prone, dies/collapses/crumples, falls to the ground/floor, \
     goes down",
);
pub(super) static TO_HIT: Cue = Cue::new("to hit $");
pub(super) static SUFFERS: Cue = Cue::new("you .. take/suffer #");
pub(super) static TURN_ENDS: Cue = Cue::new("ends/finishes/end .. turn/go, top of the? round/order");

static IF: Cue = Cue::new("if");

/// A result comes within this many lines of its declaration.
const RESULT_LINES: usize = 13;

/// Whether it landed and what it did, as told before the line and word `until`; and the last line of that.
pub(super) fn resolution(talk: &Talk, turn: &Declaration, until: (usize, usize)) -> Option<(String, usize)> {
    let declarer = Some(&talk.lines[turn.line]).filter(|_| turn.strikes)?;
    let lines = talk.lines.iter().enumerate().skip(turn.line).take(RESULT_LINES);
    let sentences = lines.flat_map(|(line, said)| said.sentences().map(move |sentence| (line, said, sentence)));
    let (mut told, mut last) = (Vec::new(), turn.line);
    for (line, said, sentence) in sentences.filter(|(line, _, sentence)| (*line, sentence.start) > turn.place()) {
        let (words, is_own) = (&said.words[sentence.clone()], said.voice == declarer.voice);
        // A blow that a player takes, or another player's roll, belongs to another turn.
        let is_anothers =
            !declarer.narrates() && (SUFFERS.is_in(words) || (!is_own && said.plays() && TO_HIT.is_in(words)));
        if (line, sentence.start) >= until || is_anothers || (said.narrates() && TURN_ENDS.is_in(words)) {
            break;
        }
        let is_statement = !said.asks(sentence.start) && !words[0].quoted && !IF.starts(words);
        let is_effect = is_statement && (said.narrates() || is_own) && EFFECT.is_in(words);
        let is_verdict = is_statement && (said.narrates() || declarer.narrates()) && VERDICT.is_in(words);
        if is_effect || (is_verdict && told.is_empty()) {
            told.push(said.quote(sentence.clone()));
            last = line;
        }
        let calls_another = || talk.called(said).is_some_and(|member| member != turn.actor) && talk.is_warlike(line);
        if is_effect || (sentence.end == said.words.len() && calls_another()) {
            break;
        }
    }
    (!told.is_empty()).then(|| (told.join(" "), last))
}

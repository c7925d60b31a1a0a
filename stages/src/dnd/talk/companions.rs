//! The signs that a name belongs to the players' side: a guest's character, an assumed or misheard name, or a
//! familiar.

use super::{
    Cue, Said, Talk,
    vocabulary::{ENDS, TURN},
};
use std::ops::Range;

pub static I_AM: Cue = Cue::new("i'm, i am, my name is, name's, call me");
pub(super) static ASKS_NAME: Cue =
    Cue::new("what's/is/was your/his/her name, your/his/her name $, your name again/is, who are you, call you $");
static DECLARED: Cue = Cue::new("will/is/was going, will just/then/also/run/move/fly/go/stay");

/// So many words may come before the name whose turn has just ended, and after the one whose turn begins.
const LEAD_WORDS: usize = 6;
const TRAILING_WORDS: usize = 2;

// Signs of a familiar.
static KEPT: Cue = Cue::new(
    "familiar $, my/your familiar/pet/steed/mount/companion/cat/owl/dog/horse/bear/bird/hawk/raven/rat/wolf, \
     have a/this cat/owl/dog/horse/familiar/pet, unseen servant, pet+/petting/scoop+ up?, pick+ up",
);
static BIDS: Cue = Cue::new("send/sending/summon/summoned/resummon/dismiss/snap/command");
static ROLLS_FOR: Cue = Cue::new("check/roll/save/attack for");
static THROUGH: Cue = Cue::new("through/into/from");
static SENSES: Cue = Cue::nouns("eye sense vision view ear");
static BEASTLY: Cue = Cue::new(
    "flies/flaps/flutters/perches/scurries/skitters/scampers/darts/purrs/meows/hoots/barks/curls/curled/perched/\
     swims/vanishes/reappears",
);

impl Talk<'_> {
    /// Whether the name in line `at` is one that a player gives as their own, or whose deeds they declare.
    pub(super) fn is_played(&self, at: usize, name: &Range<usize>) -> bool {
        let said = &self.lines[at];
        let (before, after) = (said.before(name.start, 5), said.after(name.end, 3));
        let (opens, possessive) = (said.words[name.start].after_pause, said.words[name.end - 1].possessive);
        let was_asked = || self.preceding(at, 3).any(|(_, asker)| asker.narrates() && ASKS_NAME.is_in(asker.words));
        let is_given = I_AM.ends(before) && !opens || (name.start <= 1 && opens && was_asked());
        let is_declared = opens && DECLARED.starts(after) && !said.asks(name.start);
        !possessive && !said.narrates() && (is_given || is_declared)
    }

    /// Whether the name's turn ends with what a player has just said, or begins with what one says next.
    pub(super) fn takes_a_players_turn(&self, at: usize, name: &Range<usize>) -> bool {
        let said = &self.lines[at];
        let is_players = |line: Option<&Said>| line.is_some_and(|said| !said.narrates());
        let has_turn = said.words[name.end - 1].possessive && TURN.starts(said.after(name.end, 1));
        let is_played = || match ENDS.ends(said.before(name.start, 2)) {
            true => name.start <= LEAD_WORDS && is_players(self.lines[..at].last()),
            false => said.words.len() - name.end <= TRAILING_WORDS && is_players(self.lines.get(at + 1)),
        };
        said.narrates() && has_turn && is_played()
    }

    /// Whether someone who is not in the party list answers to the name in line `at`.
    pub(super) fn calls_a_guest(&self, at: usize, name: &Range<usize>) -> bool {
        let said = &self.lines[at];
        said.is_apart(name) && self.lines.get(at + 1).is_some_and(|next| next.is_guest && next.voice != said.voice)
    }
}

/// Whether the words around a name make it a familiar's or a pet's.
pub fn is_familiar(said: &Said, name: &Range<usize>) -> bool {
    let (before, after) = (said.before(name.start, 6), said.after(name.end, 4));
    let lends_senses = said.words[name.end - 1].possessive && SENSES.starts(after) && THROUGH.ends(before);
    let is_bidden = (said.plays() && BIDS.ends(before)) || ROLLS_FOR.ends(before);
    KEPT.is_in(said.before(name.start, 5)) || is_bidden || lends_senses || BEASTLY.is_in(after)
}

//! Things changing hands: what the rules for goods and for money share.

use super::{Cue, Mood, Said, Talk};
use crate::dnd::reference::PARTY;
use std::ops::Range;

/// Something that happens to an item or to coins.
#[derive(Clone)]
pub struct Dealing<'a> {
    pub name: String,
    pub quantity: Option<i64>,
    pub change: Change<'a>,
    pub lines: Range<usize>,
    /// The word of the first line at which the thing is named.
    pub word: usize,
}

/// With the holders, each a member or the party.
#[derive(Clone, Copy, PartialEq)]
pub enum Change<'a> {
    Seen,
    Gained(&'a str),
    Lost(&'a str),
    UsedUp(&'a str),
    Passed(&'a str, &'a str),
}

pub(super) static TO: Cue = Cue::new("to, over/back to");
static YOU: Cue = Cue::new("you, to/for you");
static YOURS: Cue = Cue::new("you take/keep/have it/them, it's yours");
pub(super) static AND: Cue = Cue::new("and/plus about/around/roughly/the?, as well as");

/// A table repeats a deal within this many lines, as it is agreed, done and written down.
const ECHO_LINES: usize = 15;

impl<'a> Talk<'a> {
    /// What happens to goods other than coins, with the most telling report of each dealing.
    pub fn goods_dealings(&self) -> Vec<Dealing<'a>> {
        let mut kept: Vec<Dealing> = Vec::new();
        for dealing in self.in_play(self.goods()) {
            let mut recent = kept.iter_mut().rev().take_while(|old| old.lines.end + ECHO_LINES > dealing.lines.start);
            match recent.find(|old| old.is_echoed_by(&dealing)) {
                Some(old) => old.sharpen(&dealing),
                None => kept.push(dealing),
            }
        }
        kept
    }

    /// Whether the player of line `at` does what the verb at word `verb` says.
    pub(super) fn does(&self, at: usize, verb: usize) -> bool {
        let mood = self.lines[at].mood(verb);
        self.lines[at].plays() && mood == Mood::Act && self.is_done(at, verb, mood)
    }

    /// The change when the player of line `at` gives `thing` away. "You" is whoever was just named, or replies.
    pub(super) fn given(&self, at: usize, verb: usize, thing: &Range<usize>) -> Option<Change<'a>> {
        let (said, giver) = (&self.lines[at], self.actor(at));
        let after = said.after(thing.end, 4);
        let named = |word: usize| self.member_at(said, word).map(|(_, member)| member);
        let mut taker = (verb + 1..thing.start).find_map(named).or_else(|| named(thing.end + TO.length(after)?));
        if taker.is_none()
            && (YOU.is_in(&said.words[verb..thing.start])
                || YOU.starts(after)
                || YOURS.is_in(said.after(thing.end, 12)))
        {
            let replier = self.lines.get(at + 1).filter(|next| !next.narrates()).map(|_| self.actor(at + 1));
            taker = (thing.start.saturating_sub(12)..verb).rev().find_map(named).or(replier);
            // Where speech is in quotation marks, an NPC who was given something would use them.
            let is_answered = || !said.marks_speech || self.answer(at).is_none_or(|(_, said)| said.has_quotation());
            if taker.is_none() && !is_answered() {
                return None;
            }
        }
        match taker {
            Some(taker) => (taker != giver && giver != PARTY).then_some(Change::Passed(giver, taker)),
            None => Some(Change::Lost(giver)),
        }
    }

    pub(super) fn in_play(&self, mut dealings: Vec<Dealing<'a>>) -> Vec<Dealing<'a>> {
        let recap = self.recap().unwrap_or_default();
        dealings.retain(|Dealing { lines, word, .. }| {
            !recap.contains(&lines.start) && !self.is_table_talk(lines.start, *word)
        });
        dealings
    }
}

impl Change<'_> {
    pub(super) fn is_outlay(self) -> bool {
        matches!(self, Self::Lost(_) | Self::Passed(..))
    }
}

impl Dealing<'_> {
    /// Takes from a later report of the same dealing who it was that gained or paid.
    pub(super) fn sharpen(&mut self, later: &Self) {
        if let (Change::Gained(PARTY), Change::Gained(_)) | (Change::Lost(PARTY), Change::Lost(_)) =
            (self.change, later.change)
        {
            (self.change, self.lines.end) = (later.change, self.lines.end.max(later.lines.end));
        }
    }

    pub(super) fn is_for_another(&self, later: &Self) -> bool {
        matches!((self.change, later.change), (Change::Passed(_, first), Change::Passed(_, second)) if first != second)
    }

    fn is_echoed_by(&self, later: &Self) -> bool {
        let same_way = match (self.change, later.change) {
            (_, Change::Seen) | (Change::Gained(_), Change::Gained(_)) | (Change::Lost(_), Change::Lost(_)) => true,
            (earlier, later) => earlier == later,
        };
        same_way
            && self.name == later.name
            && (self.quantity == later.quantity || self.quantity.and(later.quantity).is_none())
    }
}

/// Whether what starts at word `next` continues a list whose last entry ended at word `end`.
pub(super) fn continues_list(said: &Said, end: usize, next: usize) -> bool {
    let between = &said.words[end.min(next)..next];
    !said.words[next].opens && AND.length(between).unwrap_or(0) == between.len()
}

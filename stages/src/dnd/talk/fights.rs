//! The signs of a fight, and where one starts and ends.

use super::{Cue, Said, Talk};
use std::ops::Range;

static INITIATIVE: Cue = Cue::new(
    "roll/rolling for/some/your? initiative, roll me/us initiative, give me initiative, \
     initiative order/rolls/please, into/in initiative, get initiative, ^ initiative $",
);
/// Said only while turns are taken, or blows land.
static ORDER: Cue = Cue::new(
    "you're/you are? up $, you're up first/next/now/again, you're on deck, your/their/its turn, \
     ends/finishes .. turn/go, end of .. turn, top/end/bottom of the? round/order/initiative, next round, round #, \
     that's my turn, end my turn, attack of opportunity, opportunity attack, legendary/lair action+, \
     death save/saves/saving, roll for/your/some/the? damage",
);
/// Said mostly in a fight.
static BLOW: Cue = Cue::new(
    "to hit $, to hit you/for, that/it hits/misses $, that hits/misses, ^ hits/misses/miss $, does/doesn't not? hit, \
     hits $, points/point of .. damage, piercing/slashing/bludgeoning/necrotic/radiant/psychic/force/fire/cold/\
     poison/thunder damage, bonus action, my/your action/movement/reaction, attack roll, \
     roll to/an/for/your attack/hit, sneak/second/extra attack, make an/your attack, armor/armour class, your ac, \
     in/into melee, going to attack, i attack",
);
/// Said anywhere, but enough to show that a fight goes on.
static ECHO: Cue = Cue::new(
    "damage/attack/attacks/melee/action/turn/disadvantage/concentration/prone/initiative/range/d4/d6/d8/d10/d12, \
     saving throw, hit points",
);
static OVER: Cue = Cue::new(
    "out of initiative/combat, end of the? combat/fight/encounter/initiative, \
     combat/fight/battle/encounter is/has over/ended/done, combat/fight's/combat's ends/over, \
     ends the? combat/fight/encounter, combat/fight/battle .. to an end, drop/dropping initiative",
);
static CALL: Cue = Cue::new("you're/you are? up/next, your turn/go, what do/would/are you, back to you, go ahead");
static HAND_OVER: Cue = Cue::new("brings/goes/over/back/on us/it? to, it's/is/now/then/next");
static TURN: Cue = Cue::new("turn/go");

/// Table talk interrupts a fight for at most this many lines.
const LONGEST_LULL: usize = 30;
/// A sign farther than this from the rest is talk before or after the fight.
const LONGEST_STRAY: usize = 10;
const LEAST_WEIGHT: usize = 6;
/// The last blow is described within this many lines.
const AFTERMATH: usize = 4;

#[derive(Clone, Copy)]
struct Sign {
    line: usize,
    weight: usize,
    starts: bool,
    ends: bool,
}

impl<'a> Talk<'a> {
    /// The lines of each fight, as far as the excerpt shows it.
    pub fn fights(&self) -> Vec<Range<usize>> {
        let signs: Vec<_> = self.lines.iter().enumerate().filter_map(|(at, said)| sign(at, said)).collect();
        let runs = signs.chunk_by(|a, b| !a.ends && b.line - a.line <= a.lull());
        runs.filter_map(|run| self.fight(run)).collect()
    }

    /// Whether line `at` sounds like a fight.
    pub fn is_warlike(&self, at: usize) -> bool {
        sign(at, &self.lines[at]).is_some_and(|sign| sign.weight > 0)
    }

    pub fn opens_fight(&self, at: usize) -> bool {
        sign(at, &self.lines[at]).is_some_and(|sign| sign.starts)
    }

    pub fn closes_fight(&self, at: usize) -> bool {
        sign(at, &self.lines[at]).is_some_and(|sign| sign.ends)
    }

    /// The member whom the game master calls on at the end of a line.
    pub fn called(&self, said: &Said) -> Option<&'a str> {
        let (name, member) = self.members.all(said).last().filter(|_| said.narrates())?;
        let (before, after) = (said.before(name.start, 4), &said.words[name.end..]);
        let calls = CALL.starts(after)
            || CALL.ends(before)
            || after.is_empty()
            || (HAND_OVER.ends(before) && (after.len() < 3 || TURN.starts(after)));
        calls.then_some(member.name.as_str())
    }

    fn fight(&self, run: &[Sign]) -> Option<Range<usize>> {
        let telling: Vec<_> = run.iter().filter(|sign| sign.weight > 0).collect();
        let strays = |sign: &Sign, from: &Sign, edge: usize| {
            sign.weight < 2 && !sign.ends && sign.line.abs_diff(from.line).min(sign.line.abs_diff(edge)) > LONGEST_STRAY
        };
        let mut run = &telling[..];
        while let [first, second, ..] = run
            && strays(first, second, 0)
        {
            run = &run[1..];
        }
        while let [.., before, last] = run
            && strays(last, before, self.lines.len())
        {
            run = &run[..run.len() - 1];
        }
        let (first, last) = (run.first()?, run.last()?);
        let just_begun = !last.ends && run.iter().any(|sign| sign.starts && sign.line + sign.lull() > self.lines.len());
        let weight: usize = run.iter().map(|sign| sign.weight).sum();
        let told = self.following(last.line, AFTERMATH).filter(|(_, said)| !last.ends && said.narrates());
        let end = told.max_by_key(|(_, said)| said.words.len()).map_or(last.line, |(at, _)| at) + 1;
        match weight >= LEAST_WEIGHT {
            true => Some(first.line..end),
            false => just_begun.then_some(first.line..self.lines.len()),
        }
    }
}

impl Sign {
    /// Setting out a map and taking down the order fill the first lull.
    fn lull(&self) -> usize {
        if self.starts { 2 * LONGEST_LULL } else { LONGEST_LULL }
    }
}

fn sign(line: usize, said: &Said) -> Option<Sign> {
    let unquoted = |cue: &Cue| cue.find_all(said.words).any(|found| !said.words[found.start].quoted);
    let ends = said.narrates() && unquoted(&OVER);
    let starts = said.narrates() && !ends && unquoted(&INITIATIVE);
    let weight = 3 * usize::from(starts) + 2 * usize::from(unquoted(&ORDER)) + usize::from(ends || unquoted(&BLOW));
    (weight > 0 || unquoted(&ECHO)).then_some(Sign { line, weight, starts, ends })
}

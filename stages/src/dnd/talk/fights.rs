//! The signs of a fight, and where one starts and ends.

use super::{Cue, FOE_STRIKES, Talk, Voice};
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
     death save/saves/saving, roll for/your/some/the? damage, turn order, whose/who's turn, who's up/next $",
);
/// Said mostly in a fight.
static BLOW: Cue = Cue::new(
    "to hit $, to hit you/for, that/it hits/misses $, that hits/misses, ^ hits/misses/miss $, does/doesn't not? hit, \
     hits $, points/point of .. damage, piercing/slashing/bludgeoning/necrotic/radiant/psychic/force/fire/cold/\
     poison/thunder damage, bonus action, my/your action/movement/reaction, attack roll, \
     roll to/an/for/your attack/hit, sneak/second/extra attack, make an/your attack, armor/armour class, your ac, \
     in/into melee, going to attack, i .. attack/swing, what's the/your spell? save? dc, take/takes/for # damage, \
     bloodied, fails/failed/makes/made the/its/his/her save, doesn't/does not? make it $, half damage",
);
/// Said anywhere, but enough to show that a fight goes on.
static ECHO: Cue = Cue::new(
    "damage/attack/attacks/melee/action/turn/disadvantage/concentration/prone/initiative/range/d4/d6/d8/d10/d12, \
     saving throw, hit points, hp/ac/dc/crit/save",
);
static OVER: Cue = Cue::new(
    "out of initiative/combat, end of the? combat/fight/encounter/initiative, \
     combat/fight/battle/encounter is/has over/ended/done, combat/fight's/combat's ends/over, \
     ends the? combat/fight/encounter, combat/fight/battle .. to an end, drop/dropping initiative",
);
/// Said mostly when no one is fighting.
static PEACE: Cue = Cue::new(
    "perception/investigation/insight/persuasion/deception/survival/history/arcana check, long/short rest, \
     gold/silver/copper pieces, hour+/days later, next morning/day, loot/search the/his/her/their, you .. arrive",
);

/// Talk interrupts a fight for at most this many lines, of which a sign of peace counts as several.
const LONGEST_LULL: usize = 35;
const PEACE_LINES: usize = 20;
/// A fight that is surely one on both sides can be interrupted for this long.
const LONGEST_CHAT: usize = 150;
/// Each unit of a sign's weight makes up for this many lines without one.
const LINES_PER_WEIGHT: usize = 20;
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

impl Talk<'_> {
    /// The lines of each fight.
    pub fn fights(&self) -> &[Range<usize>] {
        self.briefing.outline.fights.get_or_init(|| self.find_fights())
    }

    pub fn is_in_fight(&self, at: usize) -> bool {
        self.fights().iter().any(|fight| fight.contains(&at))
    }

    fn find_fights(&self) -> Vec<Range<usize>> {
        let signs: Vec<_> = (0..self.lines.len()).filter_map(|at| self.sign(at)).collect();
        let peace = |lines: Range<usize>| self.lines[lines].iter().filter(|said| PEACE.is_in(said.words)).count();
        let goes_on = |a: &Sign, b: &Sign| {
            let lull = a.line + 1..b.line;
            !a.ends && lull.len() <= a.lull() && lull.len() + PEACE_LINES * peace(lull) <= a.lull()
        };
        let mut fights: Vec<_> = signs.chunk_by(goes_on).filter_map(|run| self.fight(run)).collect();
        // Only a word that one is over, that another starts, or of something peaceful parts two fights that are near.
        fights.dedup_by(|next, fight| {
            let edges = fight.end.saturating_sub(1)..next.end.min(next.start + LONGEST_LULL);
            let is_parted = signs
                .iter()
                .any(|sign| edges.contains(&sign.line) && (sign.starts || (sign.ends && sign.line < next.start)));
            let is_one = !is_parted
                && next.start <= fight.end + LONGEST_CHAT
                && peace(fight.end..next.start.max(fight.end)) == 0;
            fight.end = if is_one { next.end } else { fight.end };
            is_one
        });
        fights
    }

    /// Whether line `at` sounds like a fight.
    pub fn is_warlike(&self, at: usize) -> bool {
        self.sign(at).is_some_and(|sign| sign.weight > 0)
    }

    fn sign(&self, line: usize) -> Option<Sign> {
        let said = &self.lines[line];
        let unquoted = |cue: &Cue| cue.find_all(said.words).any(|found| !said.words[found.start].quoted);
        let ends = said.narrates() && unquoted(&OVER);
        let starts = said.narrates() && !ends && unquoted(&INITIATIVE);
        // Where a map keeps the order, a bare name is all that calls a turn.
        let last = said.words.iter().rposition(|word| word.after_pause).unwrap_or(0);
        let is_call = said.voice == Voice::Gm
            && (1..=3).contains(&(said.words.len() - last))
            && self.called_in(line, last..said.words.len()).is_some();
        let is_blow = ends || is_call || unquoted(&BLOW) || (said.narrates() && unquoted(&FOE_STRIKES));
        let weight = 4 * usize::from(starts) + 2 * usize::from(unquoted(&ORDER)) + usize::from(is_blow);
        (weight > 0 || unquoted(&ECHO)).then_some(Sign { line, weight, starts, ends })
    }

    /// The stretch of a run in which signs come thickest. What lies outside it is talk before or after the fight.
    fn fight(&self, run: &[Sign]) -> Option<Range<usize>> {
        let (mut best, mut open) = (None::<(usize, &Sign, &Sign)>, None::<(usize, &Sign, &Sign)>);
        for sign in run.iter().filter(|sign| sign.weight > 0) {
            // What comes well before the call for initiative is seldom part of the fight.
            let lull = |last: &Sign| (sign.line - last.line) * if sign.starts { 3 } else { 1 };
            let kept = open.and_then(|(worth, first, last)| Some((worth.checked_sub(lull(last))?, first)));
            let (worth, first) = kept.unwrap_or((0, sign));
            open = Some((worth + sign.weight * LINES_PER_WEIGHT, first, sign));
            best = [best, open].into_iter().flatten().max_by_key(|(worth, ..)| *worth);
        }
        let (worth, first, last) = best?;
        let told = self.following(last.line, AFTERMATH).filter(|(_, said)| !last.ends && said.narrates());
        let end = told.max_by_key(|(_, said)| said.words.len()).map_or(last.line, |(at, _)| at) + 1;
        (worth >= LEAST_WEIGHT * LINES_PER_WEIGHT).then_some(first.line..end)
    }
}

impl Sign {
    /// Setting out a map and taking down the order fill the first lull.
    fn lull(&self) -> usize {
        if self.starts { 2 * LONGEST_LULL } else { LONGEST_LULL }
    }
}

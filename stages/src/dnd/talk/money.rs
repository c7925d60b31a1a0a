//! Coins that are handed over, got, shared out or found.

use super::{
    Change, Cue, Dealing, Talk,
    prices::{COSTS, HAGGLE_LINES, HOW_MUCH, REACH},
    sums::{METAL, Sum, sums},
};
use crate::dnd::item_occurrences::PARTY;
use std::ops::Range;

// What a player says.
static PAYS: Cue = Cue::new(
    "pay/give/hand/pass/toss/throw/slip/slide/flip/drop/put/place/leave/tip/spend/push/donate/slap/lay/set/send/lend/\
     bet/produce/cover/handle/include/contribute, paying/giving/handing/passing/tossing/slipping/sliding/dropping/\
     putting/leaving, count/fork/shell out/over, take/pull out, mark/cross off, chip/pitch in, will/i'll do",
);
static OFFERS: Cue = Cue::new("i'll/will give/pay you");
static HERE_IS: Cue = Cue::new("here's, here is/are, here you go");
static FOR_YOU: Cue = Cue::new("here you go, for you $");
static TAKES: Cue = Cue::new("take/taking/pocket/keep/grab/collect/add/scoop");
static ASKS_FOR: Cue = Cue::new("i/i'll/we/we'll/let's/i'd/to .. take/get/buy/need/like/spend");
static WORTH: Cue = Cue::new("worth");

// What the game master says.
static CHARGES: Cue = Cue::new(
    "mark/deduct/subtract, cross/take/knock off, you pay/spend/hand/give/lose/drop/put/place, takes/collects the/your",
);
static GRANTS: Cue = Cue::new(
    "you .. find/get/receive/gather/collect/earn/gain/count/recover, to find/gather/pull/pilfer/collect, have found, \
     hands/gives/pays/tosses/passes/slides you/over, pushes/slides/hands it, counts/pulls/contains/containing/add, \
     total of/between, total .. was/is",
);
static HOLDS: Cue = Cue::new("there's, there is/are, inside, they/he/she have/has, purse/pouch/bag/chest/sack with/of");
static SUPPOSES: Cue = Cue::new("if/unless/don't/not/could");
static RATE: Cue = Cue::new("per/if/worth, a/an head/night/day/week/person/hour");

// What either says of a share.
static EACH: Cue = Cue::new("each/apiece, a piece/person, per person, for/to each/everybody/everyone");
static GETS_EACH: Cue = Cue::new("everybody/everyone/each gets/get/takes/take/got, split/divvy/divide");
static TAKINGS: Cue = Cue::new("split/splitting/divvy/divide/divided/reward/loot/bounty/ways");

/// Takings are shared out within this many lines of being spoken of.
const SHARING_LINES: usize = 4 * HAGGLE_LINES;

impl<'a> Talk<'a> {
    pub(super) fn money(&self) -> Vec<Dealing<'a>> {
        let mut dealings = Vec::new();
        for (at, said) in self.lines.iter().enumerate() {
            for sum in sums(said) {
                let at_once = |change: Option<Change<'a>>| Some((change?, at));
                let change = at_once(self.paid_or_taken(at, &sum.words)).or_else(|| self.narrated(at, &sum));
                let Some((change, last)) = change.or_else(|| at_once(self.shared_out(at, &sum.words))) else {
                    continue;
                };
                let dealing =
                    |(name, quantity)| Dealing { name, quantity: Some(quantity), change, lines: at..last + 1 };
                dealings.extend(sum.amounts.into_iter().map(dealing));
            }
        }
        dealings
    }

    fn paid_or_taken(&self, at: usize, sum: &Range<usize>) -> Option<Change<'a>> {
        let said = Some(&self.lines[at]).filter(|said| said.plays())?;
        let before = said.before(sum.start, REACH);
        let done = |verbs: &Cue| {
            let verb = sum.start - before.len() + verbs.find_all(before).last()?.start;
            self.does(at, verb).then_some(verb)
        };
        if WORTH.starts(said.after(sum.end, 1)) {
            // Whoever orders ten gold worth of ink pays ten gold.
            let is_ordered = ASKS_FOR.is_in(before) && !said.is_supposed(sum.start) && self.is_unopposed(at);
            is_ordered.then(|| Change::Lost(self.actor(at)))
        } else if let Some(verb) = done(&PAYS) {
            let is_mere_offer = OFFERS.is_in(said.before(sum.start, REACH + 2)) && self.accepted(at).is_none();
            self.given(at, verb, sum).filter(|_| !is_mere_offer)
        } else if HERE_IS.is_in(said.before(sum.start, 4)) || FOR_YOU.starts(&said.words[sum.end..]) {
            self.given(at, sum.start, sum)
        } else {
            done(&TAKES).filter(|verb| sum.start - verb <= 3).map(|_| Change::Gained(self.actor(at)))
        }
    }

    /// The change that the game master tells of, and the line that settles it.
    fn narrated(&self, at: usize, sum: &Sum) -> Option<(Change<'a>, usize)> {
        let Range { start, end } = sum.words;
        let said = Some(&self.lines[at]).filter(|said| said.narrates() && !said.asks(start))?;
        let (before, after) = (said.before(start, REACH), said.after(end, 2));
        let is_told = !said.words[start].quoted && !SUPPOSES.is_in(before);
        let nearest = |cue: &Cue| cue.find_all(before).last().map(|found| found.end);
        // Of a price for one and a total, the total is paid.
        let is_unit_price = EACH.starts(after) && METAL.is_in(&said.words[end..]);
        if is_unit_price || RATE.starts(after) || WORTH.is_in(before) {
            None
        } else if is_told && CHARGES.is_in(before) {
            Some((Change::Lost(self.addressee(at, start).unwrap_or(PARTY)), at))
        } else if is_told && nearest(&GRANTS) > nearest(&COSTS) && !HOW_MUCH.is_in(before) {
            Some((Change::Gained(PARTY), at))
        } else if is_told && HOLDS.is_in(before) {
            Some((Change::Seen, at))
        } else {
            self.price_paid(at, sum)
        }
    }

    /// Each member's share of the party's takings.
    fn shared_out(&self, at: usize, sum: &Range<usize>) -> Option<Change<'a>> {
        let said = &self.lines[at];
        let of_takings =
            || self.lines[at.saturating_sub(SHARING_LINES)..=at].iter().any(|said| TAKINGS.is_in(said.words));
        let is_share =
            GETS_EACH.is_in(said.before(sum.start, 2 * REACH)) || (EACH.starts(said.after(sum.end, 4)) && of_takings());
        let is_stated = !said.asks(sum.start) && !said.is_supposed(sum.start) && !said.words[sum.start].quoted;
        (is_share && is_stated).then_some(Change::Gained(PARTY))
    }
}

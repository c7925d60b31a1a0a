//! Coins that are handed over, got, shared out or found.

use super::{
    Change, Cue, Dealing, Talk,
    dealings::AND,
    prices::{COSTS, HAGGLE_LINES, ORDERS, REACH},
    sums::{EACH, METAL, Sum, sums},
};
use crate::dnd::reference::PARTY;
use std::ops::Range;

// What a player says.
static PAYS: Cue = Cue::new(
    "pay/give/hand/pass/toss/throw/slip/slide/flip/flick/drop/put/place/leave/tip/spend/push/donate/slap/lay/set/\
     send/lend/plop/plunk/press/produce/cover/handle/include/contribute/bet/wager/raise/ante/deduct/subtract, paying/\
     giving/handing/passing/tossing/throwing/slipping/sliding/dropping/putting/leaving/spending/sending/betting, \
     count/fork/shell out/over, mark/marking/cross off, chip/pitch in, will/i'll do, in for",
);
static SELLS: Cue = Cue::new("sell");
static BUYS: Cue = Cue::new("buy/purchase");
static OFFERS: Cue = Cue::new("i'll/will give/pay/sell you, sell .. to you");
static HERE_IS: Cue = Cue::new("here's, here is/are, here/there you go, ^ here $");
static FOR_YOU: Cue = Cue::new("here/there you go, for you $, for your trouble+/time");
static TAKES: Cue = Cue::new("take/taking/pocket/keep/grab/collect/receive/add/scoop");
static ELSEWHERE: Cue = Cue::new("back/off/out, and put/place");
static ASKS_FOR: Cue = Cue::new("i/i'll/we/we'll/let's/i'd/to .. take/get/buy/need/like/spend");
static PART: Cue = Cue::new("of the/those/my/your");
static WORTH: Cue = Cue::new("worth");

// What the game master says.
static CHARGES: Cue = Cue::new(
    "mark/deduct/subtract, cross/take/knock off, you .. pay/spend/hand/give/lose/drop/put/place/toss, \
     takes/collects/pockets/accepts the/your",
);
static GRANTS: Cue = Cue::new(
    "you .. find/get/receive/gather/collect/earn/gain/count/recover/win/won, \
     you're/are .. given/handed/paid/awarded, to find/gather/pull/pilfer/collect/scrounge, have found, \
     gets/nets/earns you, back to you, hands/gives/pays/tosses/passes/slides/throws you/over/each, \
     pushes/slides/hands it, counts/pulls/add",
);
static HANDS_OVER: Cue = Cue::new(
    "here's/here is? your, as promised/agreed, your winnings/prize, hands/tosses/slides/pushes/passes/drops/sets/\
     places .. pouch/purse/sack/bag/coin+/money, counts/count out",
);
static HOLDS: Cue = Cue::new(
    "there's, there is/are, inside, contain+/containing/holds, they/he/she have/has, \
     purse/pouch/bag/chest/sack with/of",
);
static SUPPOSES: Cue = Cue::new("if/unless/don't/not/could, would have, get to, can get/buy/have");
/// What makes a sum a promise, a debt or a value, rather than coins on the table.
static ON_PAPER: Cue = Cue::new(
    "worth/value/valued/debt/owe+/owed/bail/bounty/offer+/offered/offering/willing/discount/pot/salary/wage+/payment/\
     reward, being/be/get paid, component+/requires/consumes/handbook, sell+/go/goes for, i/i'll raise/bet/wager, raising/raises, can/could sell, pay/paying/give you/them, will/would/i'll/we'll/can/to pay, upon/when/once .. return/done/bring",
);
static FOR: Cue = Cue::new("for");
static DIFFERS: Cue = Cue::new("by/than/minus");
static RATE: Cue = Cue::new("per/if/worth/discount, a/an head/night/day/week/month/hour, so far");

// What anyone says.
static GETS_EACH: Cue = Cue::new("everybody/everyone/each gets/get/takes/take/got, split/divvy/divide");
static SEARCHES: Cue = Cue::new(
    "loot/looting/search/searching/rifle/rifling/pickpocket/pockets, investigation check, you find, count it/them",
);
static SHARES: Cue = Cue::new("split/splitting/divvy/divide/divided/reward/loot/ways");
static ANEW: Cue = Cue::new("another/also/too/additional/again/extra, as well");
static CORRECTS: Cue = Cue::new("make it/that, actually/sorry/instead");

/// The talk stays on one matter for at most this many lines, and so may say a sum over.
const MATTER_LINES: usize = 30;

impl<'a> Talk<'a> {
    /// What happens to coins.
    pub fn money_dealings(&self) -> Vec<Dealing<'a>> {
        let mut dealings = Vec::new();
        for (at, said) in self.lines.iter().enumerate() {
            for sum in sums(said) {
                let change = self.continued(dealings.last(), at, &sum.words);
                let change =
                    change.or_else(|| self.paid_or_taken(at, &sum.words)).or_else(|| self.shared_out(at, &sum.words));
                let Some((change, last, times)) =
                    change.map(|change| (change, at, 1)).or_else(|| self.narrated(at, &sum))
                else {
                    continue;
                };
                for (name, quantity) in sum.amounts {
                    let dealing = Dealing {
                        name,
                        quantity: Some(quantity.saturating_mul(times)),
                        change,
                        lines: at..last + 1,
                        word: sum.words.start,
                    };
                    self.enter(&mut dealings, dealing, &sum.words);
                }
            }
        }
        self.in_play(dealings)
    }

    /// Adds `new`, unless it says an earlier dealing over or adds earlier ones up.
    fn enter(&self, dealings: &mut Vec<Dealing<'a>>, new: Dealing<'a>, sum: &Range<usize>) {
        let (at, said) = (new.lines.start, &self.lines[new.lines.start]);
        let says = |cue: &Cue| cue.is_in(said.before(sum.start, REACH)) || cue.is_in(said.after(sum.end, 3));
        let recent = dealings.iter().rposition(|old| old.lines.end + MATTER_LINES <= at).map_or(0, |stale| stale + 1);
        let is_other_payer = |old: &Dealing| {
            let first = &self.lines[old.lines.start];
            let both_pay = old.change.is_outlay() && new.change.is_outlay();
            both_pay && !first.narrates() && !said.narrates() && (first.voice != said.voice || old.is_for_another(&new))
        };
        let mut total = 0;
        for old in dealings[recent..].iter_mut().rev().filter(|old| old.name == new.name) {
            total += old.quantity.unwrap_or(0);
            if old.quantity == new.quantity {
                let is_next_step = matches!(
                    (old.change, new.change),
                    (Change::Gained(_), Change::Passed(..)) | (Change::Seen, Change::Gained(_))
                );
                if is_next_step || is_other_payer(old) || (says(&ANEW) && old.lines.start < at) {
                    break;
                }
                return old.sharpen(&new);
            } else if said.narrates() && Some(total) == new.quantity {
                return;
            }
        }
        if said.narrates() && new.change.is_outlay() && says(&CORRECTS) {
            let is_quote = |old: &Dealing| old.change.is_outlay() && self.lines[old.lines.start].narrates();
            dealings.pop_if(|old| is_quote(old) && old.lines.start < at && old.lines.end + HAGGLE_LINES > at);
        }
        dealings.push(new);
    }

    /// "And three silver" goes the way of the sum that its speaker has just named.
    fn continued(&self, last: Option<&Dealing<'a>>, at: usize, sum: &Range<usize>) -> Option<Change<'a>> {
        let said = &self.lines[at];
        let is_own = |last: &Dealing| last.lines.start + 2 >= at && self.lines[last.lines.start].voice == said.voice;
        let is_near = |last: &Dealing| sum.start <= 2 || (last.lines.start == at && !said.narrates());
        let goes_on = AND.ends(said.before(sum.start, 2)) && !said.asks(sum.start);
        last.filter(|last| goes_on && is_own(last) && is_near(last)).map(|last| last.change)
    }

    fn paid_or_taken(&self, at: usize, sum: &Range<usize>) -> Option<Change<'a>> {
        let said = Some(&self.lines[at]).filter(|said| said.plays())?;
        let (before, after) = (said.before(sum.start, REACH), said.after(sum.end, 3));
        let done = |verbs: &Cue| {
            let verb = sum.start - before.len() + verbs.find_all(before).last()?.start;
            self.does(at, verb).then_some(verb)
        };
        if PART.ends(before) || EACH.starts(after) {
            None
        } else if WORTH.starts(after) {
            // Whoever orders ten gold worth of ink pays ten gold.
            let is_wanted = ASKS_FOR.is_in(before) || (sum.start <= 1 && self.is_shopping(at));
            let is_ordered = is_wanted && !said.is_supposed(sum.start) && self.is_unopposed(at);
            is_ordered.then(|| Change::Lost(self.actor(at)))
        } else if let Some(verb) = done(&PAYS) {
            let is_mere_offer = OFFERS.is_in(said.before(sum.start, REACH + 2)) && self.accepted(at).is_none();
            self.given(at, verb, sum).filter(|_| !is_mere_offer)
        } else if FOR.ends(before) && done(&SELLS).is_some() && !OFFERS.is_in(said.before(sum.start, 2 * REACH)) {
            Some(Change::Gained(self.actor(at)))
        } else if FOR.ends(before) && done(&BUYS).is_some() {
            Some(Change::Lost(self.actor(at)))
        } else if HERE_IS.is_in(said.before(sum.start, 4)) || FOR_YOU.starts(&said.words[sum.end..]) {
            self.given(at, sum.start, sum)
        } else {
            let verb = done(&TAKES).filter(|&verb| sum.start - verb <= 3);
            verb.filter(|_| !ELSEWHERE.starts(after)).map(|_| Change::Gained(self.actor(at)))
        }
    }

    /// The change that the game master tells of, the line that settles it, and how many times the sum is paid.
    fn narrated(&self, at: usize, sum: &Sum) -> Option<(Change<'a>, usize, i64)> {
        let Range { start, end } = sum.words;
        let said = Some(&self.lines[at]).filter(|said| said.narrates())?;
        // Loot is read out as a list, so its verb may lie far back.
        let (clause, before, after) = (said.before(start, 3 * REACH), said.before(start, REACH), said.after(end, 2));
        let is_stated = !said.asks(start) && !SUPPOSES.is_in(before);
        let is_told = is_stated && !said.is_spoken(start);
        let nearest = |cue: &Cue| cue.find_all(clause).last().map(|found| found.end);
        let is_granted = || GRANTS.is_in(clause) && !self.is_shopping(at);
        let is_loot = || self.is_about(at, &SEARCHES, 2 * HAGGLE_LINES);
        let is_handed = || is_stated && self.is_about(at, &HANDS_OVER, 0) && !self.is_shopping(at);
        // Of a price for one and a total, the total is paid.
        let is_unit_price = EACH.starts(after) && METAL.is_in(&said.words[end..]);
        let is_on_paper = ON_PAPER.is_in(said.before(start, 2 * REACH)) && nearest(&ON_PAPER) >= nearest(&COSTS);
        let is_confirmed = || said.asks(start) && self.accepted(at).is_some();
        // No price is asked in three kinds of coin.
        let is_hoard = sum.amounts.len() > 2;
        let change = if is_unit_price || (is_on_paper && !is_handed()) || RATE.starts(after) || DIFFERS.ends(before) {
            return None;
        } else if CHARGES.is_in(before) && nearest(&CHARGES) >= nearest(&GRANTS) && (is_told || is_confirmed()) {
            Change::Lost(self.addressee(at, start).unwrap_or(PARTY))
        } else if COSTS.is_in(clause) && nearest(&COSTS) > nearest(&GRANTS) {
            return self.price_paid(at, sum);
        } else if !FOR.is_in(said.before(start, 3))
            && (is_handed() || (is_told && (is_hoard || is_granted() || is_loot())))
        {
            Change::Gained(PARTY)
        } else if is_told && HOLDS.is_in(clause) {
            if self.is_shopping(at) { return None } else { Change::Seen }
        } else {
            return self.price_paid(at, sum);
        };
        Some((change, at, 1))
    }

    /// Each member's share of the party's takings.
    fn shared_out(&self, at: usize, sum: &Range<usize>) -> Option<Change<'a>> {
        let said = &self.lines[at];
        let is_share = GETS_EACH.is_in(said.before(sum.start, 2 * REACH))
            || (EACH.starts(said.after(sum.end, 4)) && self.is_about(at, &SHARES, MATTER_LINES));
        let is_stated = !said.asks(sum.start) && !said.is_supposed(sum.start) && !said.words[sum.start].quoted;
        (is_share && is_stated && !self.is_shopping(at)).then_some(Change::Gained(PARTY))
    }

    /// Whether `matter` comes up in line `at` or the `lines` before it, and no purchase since.
    fn is_about(&self, at: usize, matter: &Cue, lines: usize) -> bool {
        let talk = self.lines[at.saturating_sub(lines)..=at].iter().rev();
        talk.take_while(|said| !COSTS.is_in(said.words) && !ORDERS.is_in(said.words))
            .any(|said| matter.is_in(said.words))
    }
}

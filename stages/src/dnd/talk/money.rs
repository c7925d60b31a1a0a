//! Coins: a sum paid, got or found, against a sum that is only quoted, promised or counted.

use super::{
    Change, Cue, Dealing, Said, Talk,
    dealings::continues_list,
    number, things,
    vocabulary::{DETERMINER, GRAMMAR},
};
use crate::dnd::{item_occurrences::PARTY, items::coin};
use std::ops::Range;

static METAL: Cue = Cue::new("gold/silver/copper/platinum/electrum piece+/coin+?, gp/sp/cp/pp");
static MORE: Cue = Cue::new("more/extra/whole");
static WORTH: Cue = Cue::new("worth");
static ASKS_FOR: Cue = Cue::new("i/i'll/we/we'll/let's/i'd/to .. take/get/buy/need/like/spend");
static PAID: Cue = Cue::new("thank you, mark .. off");
static ONE: Cue = Cue::new("a/another single?");
static NOT_COIN: Cue =
    Cue::nouns("star chain thread wire bar plate trim leaf tooth statue cup bowl dragon band inlay color");
static PAYS: Cue = Cue::new(
    "pay/paying/give/giving/hand/handing/pass/toss/tossing/throw/slip/slide/flip/drop/put/place/leave/tip/spend/push/\
     donate/slap/lay/set, count/fork/shell out/over, take out the, mark/cross off, \
     produce/cover/handle/include/contribute, chip/pitch in, will do, i'll do",
);
static OFFERS: Cue = Cue::new("i'll/will give/pay you");
static HERE_IS: Cue = Cue::new("here's, here is/are, here you go");
static FOR_YOU: Cue = Cue::new("here you go, for you $");
static HOW_MUCH: Cue = Cue::new("how much, price/cost/charge");
static TAKES: Cue = Cue::new("take/taking/pocket/keep/grab/collect/add/scoop");
static CHARGES: Cue = Cue::new(
    "mark/cross/take/knock off, mark, deduct/subtract, you pay/spend/hand/give/lose, takes/collects the/your, \
     you drop/put/place",
);
static GRANTS: Cue = Cue::new(
    "you .. find/get/receive/gather/collect/earn/gain/count/recover, hands/gives/pays/tosses/passes/slides you/over, \
     counts/pulls out, contains/containing, add, total of, to find/gather, total .. was/is, total between, \
     counts/pulls, to pull/pilfer/gather/collect, have found, pushes/slides/hands it, you each/all? get",
);
static HOLDS: Cue = Cue::new("there's, there is/are, inside, they/he/she have/has, purse/pouch/bag/chest/sack with/of");
static COSTS: Cue = Cue::new(
    "run/runs/cost/costs/put/puts/set/sets you, that'll/that/it'll/it will/would? be, comes/come to, cost+, \
     that's/it's, that/it is, sold for, run/runs about, put it/that at, make it, that/it is/was also/about, \
     for around/about, total cost, cost at, be about, will/would be, we'll/i'd/i'll say, run/runs, \
     put/puts/set .. at/back/about, price",
);
static QUOTES: Cue = Cue::new("is/are/for about/around?");
static SUPPOSES: Cue = Cue::new("if/unless/don't/not/could");
static EACH: Cue = Cue::new("each/apiece, a piece");
static BILLS: Cue = Cue::new("that'll/it'll/will/to run/cost/put/set/be, comes to");
static ACCEPTS: Cue = Cue::new(
    "i'll/we'll/i/we will? take/buy it/them/that/one/two/both/those/the, ^ deal/sold/done $, a good? deal, \
     here you go/are, there you go, i/i'll/we pay, hand/hands it/them over, mark/marked it/that off/down, \
     i/i'll give it/him/her/them, i/we have/got that/it, that's fine/fair, takes the/your money/coin+/gold/silver, \
     no problem, i/we can do that, let's do it/that, i'll buy/pay/cover/handle/get, \
     seems/sounds .. fair/good/reasonable, worth it",
);
static ASSENTS: Cue = Cue::new(
    "okay/alright/sure/fine/great/perfect/excellent/thanks/yeah/yes, all right, thank you, got it, reasonable",
);
static SHARES: Cue = Cue::new("everybody/everyone/each gets/get/takes/take, split/divvy/divide");
static SELLS: Cue = Cue::new("i/i'll/we/we'll/to sell, buy .. off/from me/us, give me/us for");
static ORDERS: Cue = Cue::new(
    "i'll/we'll/will take/have/get/buy/purchase a/an/the/one/two/three/it/them/that/some/both, \
     can/could i/we get/have/buy, i'd/would like a/an/the/one/two/some, like/want/going to buy/purchase, ring .. up",
);
static BALKS: Cue = Cue::new(
    "too much/expensive/rich/steep, can't afford, don't have, how about, would you take/do, no thanks/thank, \
     never mind, ^ no/nope $, i'll/we'll pass, not paying/worth, think about it, come back, maybe later",
);
static RATE: Cue = Cue::new("per, a/an head/night/day/week/person/hour, if");

const SMALL_CHANGE: [&str; 2] = ["Copper Piece", "Silver Piece"];
/// How many words can lie between a verb and its sum.
const REACH: usize = 7;
/// A price is taken up within this many lines, or not at all.
const HAGGLE_LINES: usize = 6;

/// Amounts said together, such as "three gold and five silver".
struct Sum {
    words: Range<usize>,
    amounts: Vec<(String, i64)>,
}

impl<'a> Talk<'a> {
    pub(super) fn money(&self) -> Vec<Dealing<'a>> {
        let mut dealings = Vec::new();
        for (at, said) in self.lines.iter().enumerate() {
            for sum in sums(said) {
                let by_player = || self.paid_or_taken(at, &sum.words).map(|change| (change, at));
                let Some((change, last)) = by_player().or_else(|| self.narrated(at, &sum)) else { continue };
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
        let last = |cue: &Cue| cue.find_all(before).last().map(|verb| sum.start - before.len() + verb.start);
        if WORTH.starts(said.after(sum.end, 1)) {
            // Whoever orders ten gold worth of ink pays ten gold.
            let is_ordered = ASKS_FOR.is_in(before) && !said.is_supposed(sum.start) && self.is_unopposed(at);
            return is_ordered.then(|| Change::Lost(self.actor(at)));
        }
        if let Some(verb) = last(&PAYS).filter(|&verb| self.does(at, verb)) {
            let refused = OFFERS.is_in(said.before(sum.start, REACH + 2)) && self.accepted(at).is_none();
            return self.given(at, verb, sum).filter(|_| !refused);
        }
        if HERE_IS.is_in(said.before(sum.start, 4)) || FOR_YOU.starts(&said.words[sum.end..]) {
            return self.given(at, sum.start, sum);
        }
        if SHARES.is_in(said.before(sum.start, 2 * REACH)) && !said.asks(sum.start) && !said.is_supposed(sum.start) {
            return Some(Change::Gained(PARTY));
        }
        last(&TAKES)
            .filter(|&verb| sum.start - verb <= 3 && self.does(at, verb))
            .map(|_| Change::Gained(self.actor(at)))
    }

    /// The change, and the line that settles it.
    fn narrated(&self, at: usize, Sum { words: sum, amounts }: &Sum) -> Option<(Change<'a>, usize)> {
        let said = Some(&self.lines[at]).filter(|said| said.narrates() && !said.asks(sum.start))?;
        let (before, voiced) = (said.before(sum.start, REACH), said.words[sum.start].quoted);
        let is_told = !voiced && !SUPPOSES.is_in(before);
        let nearest = |cue: &Cue| cue.find_all(before).last().map(|found| found.end);
        // Of a price for one and a total, the total is paid.
        let is_unit_price = EACH.starts(said.after(sum.end, 2)) && METAL.is_in(&said.words[sum.end..]);
        if is_unit_price
            || RATE.starts(said.after(sum.end, 2))
            || WORTH.starts(said.after(sum.end, 1))
            || WORTH.is_in(before)
        {
            None
        } else if is_told && CHARGES.is_in(before) {
            Some((Change::Lost(self.addressee(at, sum.start).unwrap_or(PARTY)), at))
        } else if is_told && nearest(&GRANTS) > nearest(&COSTS) && !HOW_MUCH.is_in(before) {
            Some((Change::Gained(PARTY), at))
        } else if is_told && HOLDS.is_in(before) {
            Some((Change::Seen, at))
        } else {
            let is_answer =
                before.len() <= 2 && self.preceding(at, HAGGLE_LINES).any(|(_, said)| HOW_MUCH.is_in(said.words));
            let is_price = COSTS.is_in(before) || is_answer || (voiced && before.is_empty());
            // No one stops to agree to a bill of small change, or to one for what they have ordered.
            let is_trifle =
                BILLS.is_in(before) && amounts.iter().all(|(coin, _)| SMALL_CHANGE.contains(&coin.as_str()));
            let is_ordered = is_price
                && self.preceding(at, 2 * HAGGLE_LINES).any(|(_, said)| said.plays() && ORDERS.is_in(said.words));
            let is_settled = is_trifle || is_ordered || (is_price && PAID.is_in(&said.words[sum.end..]));
            let settled = self
                .accepted(at)
                .filter(|_| is_price || QUOTES.ends(before))
                .or_else(|| (is_settled && self.is_unopposed(at)).then_some(at))?;
            let dealer = if self.lines[settled].plays() { self.actor(settled) } else { PARTY };
            let sells =
                self.lines[at.saturating_sub(2)..=settled].iter().any(|said| said.plays() && SELLS.is_in(said.words));
            Some((if sells { Change::Gained(dealer) } else { Change::Lost(dealer) }, settled))
        }
    }

    /// The line that takes up the price of line `at`.
    fn accepted(&self, at: usize) -> Option<usize> {
        let first_reply = self.following(at, 2).find(|(_, said)| said.plays()).map(|(line, _)| line);
        let assents = |said: &Said| ASSENTS.is_in(said.opening(2)) && !said.asks(said.words.len() - 1);
        let mut replies = self.haggling(at);
        replies
            .find(|(line, said)| ACCEPTS.is_in(said.words) || (Some(*line) == first_reply && assents(said)))
            .map(|(line, _)| line)
    }

    fn is_unopposed(&self, at: usize) -> bool {
        at + 1 < self.lines.len() && self.haggling(at).count() == self.following(at, HAGGLE_LINES).count()
    }

    /// The replies to the price of line `at`, until someone balks or names another.
    fn haggling(&self, at: usize) -> impl Iterator<Item = (usize, &Said<'a>)> {
        let price = |said: &Said| sums(said).pop().map(|sum| sum.amounts);
        let asked = price(&self.lines[at]);
        self.following(at, HAGGLE_LINES).take_while(move |(_, said)| {
            !BALKS.is_in(said.words) && price(said).is_none_or(|other| Some(other) == asked)
        })
    }
}

fn sums(said: &Said) -> Vec<Sum> {
    let mut sums: Vec<Sum> = Vec::new();
    for metal in METAL.find_all(said.words) {
        let more = usize::from(MORE.ends(said.before(metal.start, 1)));
        let before = said.before(metal.start - more, 6);
        let counted = (0..before.len())
            .find_map(|from| number(&before[from..]).filter(|(_, length)| from + length == before.len()));
        let next = said.after(metal.end, 1).first().filter(|word| !word.after_pause);
        // "A silver" is a coin, and "a silver mask" is not.
        let alone = metal.len() > 1 || next.is_none_or(|word| GRAMMAR.has(word) || DETERMINER.has(word));
        let Some((quantity, length)) = counted.or_else(|| Some((1, ONE.length_at_end(before).filter(|_| alone)?)))
        else {
            continue;
        };
        let length = length + more;
        let is_money = quantity > 0 && !next.is_some_and(|word| NOT_COIN.has(word) || things::NOUN.has(word));
        let Some(name) = coin(said.word(metal.start)).filter(|_| is_money) else { continue };
        match sums.last_mut().filter(|sum| {
            continues_list(said, sum.words.end, metal.start - length)
                && sum.amounts.iter().all(|(coin, _)| *coin != name)
        }) {
            Some(sum) => {
                sum.words.end = metal.end;
                sum.amounts.push((name, quantity));
            }
            None => sums.push(Sum { words: metal.start - length..metal.end, amounts: vec![(name, quantity)] }),
        }
    }
    sums
}

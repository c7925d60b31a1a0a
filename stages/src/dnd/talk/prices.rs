//! A price that is quoted, against a price that is paid.

use super::{
    Change, Cue, Said, Talk, number,
    sums::{EACH, Sum, sums},
};
use crate::dnd::reference::PARTY;

pub(super) static COSTS: Cue = Cue::new(
    "how much is/are/for/does/do/would/will, cost+/price+/priced/fee/toll/fare/admission/charge, run/runs you/about, \
     put/puts/set/sets you, put/puts it/that/them at, for sale, that'll/it'll be, that/it will be, mark .. off",
);
/// What leads up to a price, though to other sums too.
static QUOTES: Cue = Cue::new(
    "that's/it's/that'd/is/are/be/for/at/about/around/say/just/only/additional/another/also, make it, comes/come to, \
     total of",
);
static FOR: Cue = Cue::new("for/to/each/apiece/please/total/then, a piece/person/try/go/game/shot/throw, from each");
static HOW_MUCH: Cue = Cue::new("how much, price/cost/charge/buy/purchase");
pub(super) static ORDERS: Cue = Cue::new(
    "i'll/we'll/will take/have/get/buy/purchase a/an/the/one/two/three/it/them/that/some/both, \
     can/could i/we get/have/buy, i'd/would like a/an/the/one/two/some, like/want/going to buy/purchase, ring .. up, \
     i/we buy/order/purchase",
);
static SELLS: Cue = Cue::new("i/i'll/we/we'll/to sell, buy .. off/from me/us, give me/us for");
static ACCEPTS: Cue = Cue::new(
    "i'll/we'll/will take/buy it/them/that/one/two/three/four/both/those/the, i/we buy, i'll buy/pay/cover/handle/get, \
     i/we pay, ^ deal/sold/done $, a good? deal, no problem, worth it, that's fine/fair, \
     seems/sounds .. fair/good/reasonable, i/we can do that, let's do it/that, i'll do it/that, \
     i/we have/got that/it, here you go/are, i'm in $, works for me, take care of it, hand/hands it/them over, \
     i/i'll give it/him/her/them, mark/marked it/that off/down",
);
static TAKES: Cue = Cue::new("take/buy/get/want");
static ASSENTS: Cue = Cue::new(
    "okay/alright/sure/fine/great/perfect/excellent/thanks/yeah/yep/yes/reasonable, all right, thank you, got it, \
     there you",
);
static RECEIPT: Cue = Cue::new(
    "mark .. off/down, takes/pockets/accepts/snatches the/your money/coin+/gold/silver/copper, \
     you give/hand/pay .. the money/coin+/gold/silver, pleasure doing business, ^ deal/sold $",
);
static COLLECTS: Cue = Cue::new("thank you, from each");
static NO: Cue = Cue::new("^ no/nope $");
static BALKS: Cue = Cue::new(
    "too much/rich/steep, expensive/pricey, can't afford, don't have, not have, how about, would you take/do, \
     no thanks/thank, never mind, i'll/we'll pass, not paying/worth, think about it, come back, maybe later, \
     persuasion check",
);

/// How many words can lie between a verb and its sum.
pub(super) const REACH: usize = 7;
/// A price is taken up within this many lines, or not at all.
pub(super) const HAGGLE_LINES: usize = 6;
/// No one stops to agree to a bill of up to this many gold pieces.
const HANDFUL: i64 = 5;

impl<'a> Talk<'a> {
    /// If the game master's `sum` is a price that gets paid: the change, the line that settles it, and how
    /// many times it is paid.
    pub(super) fn price_paid(&self, at: usize, sum: &Sum) -> Option<(Change<'a>, usize, i64)> {
        let (said, start) = (&self.lines[at], sum.words.start);
        let (before, after, rest) =
            (said.before(start, REACH), said.after(sum.words.end, 3), &said.words[sum.words.end..]);
        let is_price = COSTS.is_in(said.before(start, 2 * REACH))
            || FOR.starts(after)
            || ((before.len() <= 2 || QUOTES.ends(before)) && (said.words[start].quoted || self.is_shopping(at)));
        // Of several prices in one speech, the last is the one to pay.
        let is_last = sums(said).last().is_some_and(|last| last.amounts == sum.amounts);
        if !is_last || !(is_price || before.is_empty() || QUOTES.ends(before)) {
            return None;
        }
        let is_offered = |said: &Said| said.plays() && SELLS.is_in(said.words);
        let is_sale = self.preceding(at, HAGGLE_LINES).any(|(_, said)| is_offered(said));
        // A small bill is paid without a word, unless it only answers a question.
        let is_asked = self.preceding(at, 2).any(|(_, said)| HOW_MUCH.is_in(said.words));
        let is_due =
            (is_trifle(sum) && !is_asked) || self.follows_order(at) || RECEIPT.is_in(rest) || COLLECTS.is_in(rest);
        let unopposed = || (is_price && is_due && !is_sale && !said.asks(start) && self.is_unopposed(at)).then_some(at);
        let settled = self.accepted(at).or_else(unopposed)?;

        let taker = &self.lines[settled];
        let dealer = if taker.plays() { self.actor(settled) } else { PARTY };
        let change = if is_sale && !COSTS.is_in(before) { Change::Gained(dealer) } else { Change::Lost(dealer) };
        // A price for each is paid as many times as the buyer says.
        let count = TAKES.find(taker.words).and_then(|takes| number(taker.after(takes.end, 1)).map(|(count, _)| count));
        let count = count.or(is_trifle(sum).then_some(1));
        Some((change, settled, if EACH.starts(after) { count? } else { 1 }))
    }

    /// The line that takes up the price of line `at`.
    pub(super) fn accepted(&self, at: usize) -> Option<usize> {
        let first_reply = self.following(at, 2).find(|(_, said)| said.plays()).map(|(line, _)| line);
        let assents = |said: &Said| ASSENTS.is_in(said.opening(2)) && !said.asks(said.words.len() - 1);
        let accepts = |(line, said): &(usize, &Said)| {
            ACCEPTS.is_in(said.words) || RECEIPT.is_in(said.words) || (Some(*line) == first_reply && assents(said))
        };
        self.haggling(at).find(accepts).map(|(line, _)| line)
    }

    pub(super) fn is_unopposed(&self, at: usize) -> bool {
        let replies = self.following(at, HAGGLE_LINES / 2).count();
        replies > 0 && self.haggling(at).count() >= replies
    }

    /// Whether something has just been ordered, or its price asked.
    pub(super) fn is_shopping(&self, at: usize) -> bool {
        let asks = |said: &Said| HOW_MUCH.is_in(said.words) || ORDERS.is_in(said.words);
        self.preceding(at, HAGGLE_LINES).any(|(_, said)| asks(said))
    }

    /// Whether something was ordered since the last sum was named.
    fn follows_order(&self, at: usize) -> bool {
        let mut since = self.preceding(at, 2 * HAGGLE_LINES).take_while(|(_, said)| sums(said).is_empty());
        since.any(|(_, said)| said.plays() && ORDERS.is_in(said.words))
    }

    /// The replies to the price of line `at`, until someone balks or names another.
    fn haggling(&self, at: usize) -> impl Iterator<Item = (usize, &Said<'a>)> {
        let price = |said: &Said| sums(said).pop().map(|sum| sum.amounts);
        let asked = price(&self.lines[at]);
        self.following(at, HAGGLE_LINES).take_while(move |(line, said)| {
            let refuses = BALKS.is_in(said.words) || (*line == at + 1 && NO.is_in(said.opening(3)));
            !refuses && price(said).is_none_or(|other| Some(other) == asked)
        })
    }
}

fn is_trifle(sum: &Sum) -> bool {
    sum.amounts.iter().all(|(coin, quantity)| match coin.as_str() {
        "Copper Piece" | "Silver Piece" => true,
        coin => coin == "Gold Piece" && *quantity <= HANDFUL,
    })
}

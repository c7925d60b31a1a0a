//! A price that is quoted, against a price that is paid.

use super::{
    Change, Cue, Said, Talk,
    sums::{Sum, sums},
};
use crate::dnd::item_occurrences::PARTY;

pub(super) static COSTS: Cue = Cue::new(
    "run/runs/cost+/price, put/puts/set/sets you, put/puts/set .. at/back/about, that'll/it'll/will/would be, \
     be about, comes/come to, that's/it's, that/it is, that/it was also/about, sold for, for around/about, make it, \
     we'll/i'd/i'll say",
);
static QUOTES: Cue = Cue::new("is/are/for about/around?");
static BILLS: Cue = Cue::new("that'll/it'll/will/to run/cost/put/set/be, comes to");
pub(super) static HOW_MUCH: Cue = Cue::new("how much, price/cost/charge");
static ORDERS: Cue = Cue::new(
    "i'll/we'll/will take/have/get/buy/purchase a/an/the/one/two/three/it/them/that/some/both, \
     can/could i/we get/have/buy, i'd/would like a/an/the/one/two/some, like/want/going to buy/purchase, ring .. up",
);
static SELLS: Cue = Cue::new("i/i'll/we/we'll/to sell, buy .. off/from me/us, give me/us for");
static ACCEPTS: Cue = Cue::new(
    "i'll/we'll/i/we will? take/buy it/them/that/one/two/both/those/the, i'll buy/pay/cover/handle/get, i/we pay, \
     ^ deal/sold/done $, a good? deal, no problem, worth it, that's fine/fair, seems/sounds .. fair/good/reasonable, \
     i/we can do that, let's do it/that, i/we have/got that/it, here you go/are, there you go, \
     hand/hands it/them over, i/i'll give it/him/her/them, mark/marked it/that off/down, \
     takes the/your money/coin+/gold/silver",
);
static ASSENTS: Cue =
    Cue::new("okay/alright/sure/fine/great/perfect/excellent/thanks/yeah/yes/reasonable, all right, thank you, got it");
static RECEIPT: Cue = Cue::new("thank you, mark .. off");
static BALKS: Cue = Cue::new(
    "too much/expensive/rich/steep, can't afford, don't have, how about, would you take/do, no thanks/thank, \
     never mind, ^ no/nope $, i'll/we'll pass, not paying/worth, think about it, come back, maybe later",
);

const SMALL_CHANGE: [&str; 2] = ["Copper Piece", "Silver Piece"];
/// How many words can lie between a verb and its sum.
pub(super) const REACH: usize = 7;
/// A price is taken up within this many lines, or not at all.
pub(super) const HAGGLE_LINES: usize = 6;

impl<'a> Talk<'a> {
    /// If the game master's `sum` is a price that gets paid: the change, and the line that settles it.
    pub(super) fn price_paid(&self, at: usize, sum: &Sum) -> Option<(Change<'a>, usize)> {
        let said = &self.lines[at];
        let before = said.before(sum.words.start, REACH);
        let is_answer =
            before.len() <= 2 && self.preceding(at, HAGGLE_LINES).any(|(_, said)| HOW_MUCH.is_in(said.words));
        let is_price = COSTS.is_in(before) || is_answer;
        let may_be_price = is_price || QUOTES.ends(before) || (before.is_empty() && said.words[sum.words.start].quoted);
        // No one stops to agree to a bill of small change, or to one for what they have just ordered.
        let is_trifle =
            BILLS.is_in(before) && sum.amounts.iter().all(|(coin, _)| SMALL_CHANGE.contains(&coin.as_str()));
        let is_due = is_trifle || (is_price && (self.follows_order(at) || RECEIPT.is_in(&said.words[sum.words.end..])));
        let unopposed = || (is_due && self.is_unopposed(at)).then_some(at);
        let settled = self.accepted(at).filter(|_| may_be_price).or_else(unopposed)?;

        let dealer = if self.lines[settled].plays() { self.actor(settled) } else { PARTY };
        let sells =
            self.lines[at.saturating_sub(2)..=settled].iter().any(|said| said.plays() && SELLS.is_in(said.words));
        Some((if sells { Change::Gained(dealer) } else { Change::Lost(dealer) }, settled))
    }

    /// The line that takes up the price of line `at`.
    pub(super) fn accepted(&self, at: usize) -> Option<usize> {
        let first_reply = self.following(at, 2).find(|(_, said)| said.plays()).map(|(line, _)| line);
        let assents = |said: &Said| ASSENTS.is_in(said.opening(2)) && !said.asks(said.words.len() - 1);
        let accepts =
            |(line, said): &(usize, &Said)| ACCEPTS.is_in(said.words) || (Some(*line) == first_reply && assents(said));
        self.haggling(at).find(accepts).map(|(line, _)| line)
    }

    pub(super) fn is_unopposed(&self, at: usize) -> bool {
        at + 1 < self.lines.len() && self.haggling(at).count() == self.following(at, HAGGLE_LINES).count()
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
        self.following(at, HAGGLE_LINES).take_while(move |(_, said)| {
            !BALKS.is_in(said.words) && price(said).is_none_or(|other| Some(other) == asked)
        })
    }
}

//! The run's caps. A call in flight counts at the most that it could cost.

use crate::model::{Failure, Limits, Price};
use std::sync::{Arc, Mutex};
use store::{Usage, lock};

/// US dollars, for calls that leave the machine, unless `--max-cost` says otherwise.
const DEFAULT_COST: f64 = 5.0;
/// For calls that leave the machine at an unknown price, unless `--max-calls` says otherwise.
const DEFAULT_CALLS: u64 = 500;

pub struct Budget {
    max_calls: Option<u64>,
    max_cost: Option<f64>,
    spending: Spending,
}

/// What counts towards the caps so far. Runs that are given clones of one are capped together.
#[derive(Clone, Debug, Default)]
pub struct Spending(Arc<Mutex<Tallies>>);

/// What a call needs of the budget.
#[derive(Clone, Copy)]
pub struct Reservation {
    remote: bool,
    /// `None` where the price is unknown.
    pub dollars: Option<f64>,
}

impl Reservation {
    /// For a call with at most so many tokens of prompt and of output.
    pub fn new(remote: bool, price: Option<Price>, prompt: u64, output: u64) -> Self {
        let plain = Usage { input: prompt, output, ..Usage::default() };
        let written = Usage { cache_write: prompt, output, ..Usage::default() };
        Self { remote, dollars: price.map(|price| price.of(plain).max(price.of(written))) }
    }

    /// A campaign's own settings can state a price of nothing, and that must not lift every cap.
    fn is_unpriced(&self) -> bool {
        self.dollars.is_none_or(|dollars| dollars == 0.0)
    }
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        let Limits { max_calls, max_cost, .. } = *limits;
        Self { max_calls, max_cost, spending: limits.spending.clone().unwrap_or_default() }
    }

    /// Refuses if the call could pass a cap. It may fit once the calls in flight have been settled.
    pub fn reserve(&mut self, reservation: Reservation) -> Result<(), Failure> {
        let (max_calls, max_cost, mut spent) = (self.max_calls, self.max_cost, lock(&self.spending.0));
        let dollars = reservation.dollars.unwrap_or(0.0);
        let reached = |cap: String, flag: &str| {
            Err(Failure::new(format!("stopped at {cap}"))
                .hint(format!("run again to go on, or allow more with `{flag}`; `notarius plan` shows what remains")))
        };
        let next = || format!("as the next call could cost up to ${dollars:.4}");
        match max_calls {
            Some(most) if spent.all.calls >= most => return reached(format!("the cap of {most} calls"), "--max-calls"),
            None if reservation.remote && reservation.dollars.is_none() && max_cost.is_some() => {
                return Err(Failure::new("the model's price is unknown, so `--max-cost` cannot be kept")
                    .hint("set `price` in the model's profile, or give `--max-calls` too"));
            }
            None if reservation.remote && reservation.is_unpriced() && spent.remote.unpriced_calls >= DEFAULT_CALLS => {
                let cap = format!("the default cap of {DEFAULT_CALLS} calls to a model without a price");
                return reached(cap, "--max-calls");
            }
            _ => {}
        }
        match max_cost {
            Some(most) if dollars > 0.0 && spent.all.dollars + dollars > most => {
                return reached(format!("the cap of ${most}, {}", next()), "--max-cost");
            }
            None if reservation.remote && spent.remote.dollars + dollars > DEFAULT_COST => {
                return reached(format!("the default cap of ${DEFAULT_COST}, {}", next()), "--max-cost");
            }
            _ => {}
        }
        for tally in spent.of(reservation) {
            tally.calls += 1;
            tally.unpriced_calls += u64::from(reservation.is_unpriced());
            tally.dollars += dollars;
        }
        Ok(())
    }

    /// Replaces the reservation by what the call cost.
    pub fn settle(&mut self, reservation: Reservation, dollars: f64) {
        lock(&self.spending.0)
            .of(reservation)
            .for_each(|tally| tally.dollars += dollars - reservation.dollars.unwrap_or(0.0));
    }

    /// For a request that reached no server.
    pub fn refund(&mut self, reservation: Reservation) {
        self.settle(reservation, 0.0);
        for tally in lock(&self.spending.0).of(reservation) {
            tally.calls -= 1;
            tally.unpriced_calls -= u64::from(reservation.is_unpriced());
        }
    }
}

#[derive(Debug, Default)]
struct Tallies {
    all: Tally,
    /// The calls that leave the machine.
    remote: Tally,
}

impl Tallies {
    fn of(&mut self, reservation: Reservation) -> impl Iterator<Item = &mut Tally> {
        [Some(&mut self.all), reservation.remote.then_some(&mut self.remote)].into_iter().flatten()
    }
}

#[derive(Debug, Default)]
struct Tally {
    calls: u64,
    unpriced_calls: u64,
    dollars: f64,
}

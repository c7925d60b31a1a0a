//! How fast one service is called, and when to give up on a call or on the service.

use crate::model::wire::{Complaint, Trouble};
use std::time::{Duration, Instant};

/// A service that asks for a longer wait stops the run, which can be started again at no cost.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// This many errors in a row slow every call, whatever their kind.
const STREAK: u32 = 8;
/// This many calls given up, with nothing answered meanwhile, mean that the service is at fault.
const HOPELESS: u32 = 3;

pub struct Pace {
    concurrency: usize,
    /// Halved by each pause, and won back one answer at a time.
    allowed: usize,
    pub in_flight: usize,
    pub paused_until: Option<Instant>,
    answers: u64,
    /// Both since the last answer.
    errors: u32,
    given_up: u32,
}

/// One request's failed tries.
#[derive(Default)]
pub struct Tries {
    count: u32,
    /// The service's number of answers at the first of them.
    answers_then: u64,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    RetryAt(Instant),
    FailCall,
    StopRun,
}

impl Pace {
    pub fn new(concurrency: usize) -> Self {
        Self { concurrency, allowed: concurrency, in_flight: 0, paused_until: None, answers: 0, errors: 0, given_up: 0 }
    }

    pub fn has_slot(&mut self, now: Instant) -> bool {
        self.paused_until.take_if(|until| *until <= now);
        self.paused_until.is_none() && self.in_flight < self.allowed
    }

    pub fn answered(&mut self) {
        self.answers += 1;
        (self.errors, self.given_up) = (0, 0);
        self.allowed = self.concurrency.min(self.allowed + 1);
    }

    pub fn judge(&mut self, complaint: &Complaint, tries: &mut Tries, now: Instant) -> Verdict {
        let most = match complaint.trouble {
            Trouble::TooLong | Trouble::Rejected => return Verdict::FailCall,
            Trouble::BadKey | Trouble::NoMoney | Trouble::UnknownModel | Trouble::BadSetting | Trouble::Redirected => {
                return Verdict::StopRun;
            }
            Trouble::Busy => 10,
            Trouble::Unreachable if self.answers == 0 => 3,
            Trouble::Glitch | Trouble::Garbled | Trouble::Unreachable => 6,
            // Each may have been billed.
            Trouble::TimedOut => 2,
        };
        if tries.count == 0 {
            tries.answers_then = self.answers;
        }
        tries.count += 1;
        self.errors += 1;
        let everyone = matches!(complaint.trouble, Trouble::Busy | Trouble::Unreachable);
        if tries.count >= most {
            let silent = self.answers == tries.answers_then;
            self.given_up += u32::from(silent);
            return if silent && (everyone || self.given_up >= HOPELESS) {
                Verdict::StopRun
            } else {
                Verdict::FailCall
            };
        }
        let backoff = (Duration::from_millis(250) * (1 << (tries.count - 1))).min(Duration::from_secs(30));
        let delay = complaint.delay.unwrap_or(backoff);
        if delay > LONGEST_WAIT {
            return Verdict::StopRun;
        }
        if everyone || complaint.delay.is_some() || self.errors >= STREAK {
            if self.paused_until.is_none() {
                self.allowed = self.allowed.div_ceil(2);
            }
            self.paused_until = self.paused_until.max(Some(now + delay));
        }
        // After the pause, so that calls which always fail cannot keep the others from their turn.
        Verdict::RetryAt(now + delay + delay / 4)
    }
}

//! How fast one service is called, and when to give up on a call or on the service.

use crate::model::wire::{ErrorKind, ServiceError};
use std::time::{Duration, Instant};

/// A service that asks for a longer wait stops the run, which can be started again at no cost.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// This many errors in a row slow every call, whatever their kind.
const ERRORS_IN_A_ROW: u32 = 8;
/// This many calls given up, with nothing answered meanwhile, mean that the service is at fault.
const MOST_GIVEN_UP: u32 = 3;
/// This many requests refused in the same words, before any is answered, mean that a setting is at fault.
const MOST_REFUSED_ALIKE: u32 = 5;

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
    /// The words of the last 400, and how many in a row had them.
    refusals: (String, u32),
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
        Self {
            concurrency,
            allowed: concurrency,
            in_flight: 0,
            paused_until: None,
            answers: 0,
            errors: 0,
            given_up: 0,
            refusals: Default::default(),
        }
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

    /// Takes a refusal that keeps coming before any answer for a bad setting, whatever its words.
    pub fn diagnose(&mut self, error: &mut ServiceError) {
        if error.kind == ErrorKind::Rejected && error.status == Some(400) && self.answers == 0 {
            // Words with digits may be a request's id.
            let words = error.message.split(' ').filter(|word| !word.contains(char::is_numeric)).collect::<String>();
            let count = if words == self.refusals.0 { self.refusals.1 + 1 } else { 1 };
            self.refusals = (words, count);
            if count >= MOST_REFUSED_ALIKE {
                error.kind = ErrorKind::BadSetting;
            }
        }
    }

    pub fn judge(&mut self, error: &ServiceError, tries: &mut Tries, now: Instant) -> Verdict {
        let most = match error.kind {
            ErrorKind::TooLong | ErrorKind::Rejected => return Verdict::FailCall,
            ErrorKind::BadKey
            | ErrorKind::NoMoney
            | ErrorKind::UnknownModel
            | ErrorKind::BadSetting
            | ErrorKind::Redirected => {
                return Verdict::StopRun;
            }
            ErrorKind::Busy => 10,
            ErrorKind::Unreachable if self.answers == 0 => 3,
            ErrorKind::Transient | ErrorKind::Garbled | ErrorKind::Unreachable => 6,
            // Each may have been billed.
            ErrorKind::TimedOut => 2,
        };
        if tries.count == 0 {
            tries.answers_then = self.answers;
        }
        tries.count += 1;
        self.errors += 1;
        let everyone = matches!(error.kind, ErrorKind::Busy | ErrorKind::Unreachable);
        if tries.count >= most {
            let silent = self.answers == tries.answers_then;
            self.given_up += u32::from(silent);
            return if silent && (everyone || self.given_up >= MOST_GIVEN_UP) {
                Verdict::StopRun
            } else {
                Verdict::FailCall
            };
        }
        let backoff = (Duration::from_millis(250) * (1 << (tries.count - 1))).min(Duration::from_secs(30));
        let delay = error.delay.unwrap_or(backoff);
        if delay > LONGEST_WAIT {
            return Verdict::StopRun;
        }
        if everyone || error.delay.is_some() || self.errors >= ERRORS_IN_A_ROW {
            if self.paused_until.is_none() {
                self.allowed = self.allowed.div_ceil(2);
            }
            self.paused_until = self.paused_until.max(Some(now + delay));
        }
        // After the pause, so that calls which always fail cannot keep the others from their turn.
        Verdict::RetryAt(now + delay + delay / 4)
    }
}

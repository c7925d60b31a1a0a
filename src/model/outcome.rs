//! What comes of a question.

use std::{ops::AddAssign, time::Duration};
use store::{Reply, Usage};

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// Compact JSON that passes the request's schema.
    pub json: String,
    /// It was bought for this ask, even if another member of its pack has the call in `spent`.
    pub is_new: bool,
    /// This ask's share of what was bought: nothing if the answer was recalled or shared.
    pub spent: Spend,
    /// Every stored attempt at the question, whenever it was bought.
    pub worth: Spend,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    pub hint: Option<String>,
    /// The whole run was stopped, and this question is not at fault.
    pub stopped: bool,
    /// Replies were paid for and are of no use, and no run asks again by itself. Otherwise there was no answer.
    pub is_gap: bool,
    pub spent: Spend,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Recalled {
    Answer(Answer),
    /// The stored replies are of no use, and nothing says to ask again.
    Failed(Failure),
    Missing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spend {
    /// Requests that reached the server, whatever it answered.
    pub calls: u64,
    pub usage: Usage,
    /// US dollars, summed over the calls whose price is known.
    pub cost: Option<f64>,
    /// Time spent in those requests.
    pub waited: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// Questions that the dispatcher has answered or failed.
    pub done: usize,
    /// Requests, each of which may be for several questions.
    pub in_flight: usize,
    /// Requests that are neither done nor in flight.
    pub queued: usize,
    pub spend: Spend,
}

impl Failure {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None, stopped: false, is_gap: false, spent: Spend::default() }
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(super) fn stopping(self) -> Self {
        Self { stopped: true, ..self }
    }

    pub(super) fn leaving_gap(self) -> Self {
        Self { is_gap: true, ..self }
    }

    pub(super) fn too_long(detail: &str) -> Self {
        Self::new(format!("the prompt is too long for the model: {detail}")).hint(
            "lower `max_bytes` under `[chunks]` in notarius.toml, or give the model a larger context window and \
             state it in the profile's `context_tokens`",
        )
    }
}

impl From<&store::Error> for Failure {
    fn from(error: &store::Error) -> Self {
        Self::new(error.to_string()).hint(error.hint()).stopping()
    }
}

impl Spend {
    pub(super) fn of(replies: &[Reply]) -> Self {
        let mut total = Self::default();
        for reply in replies {
            let calls = reply.share.is_none_or(|share| share.has_call).into();
            total += Self { calls, usage: reply.usage, cost: reply.cost, waited: Duration::ZERO };
        }
        total
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.usage += other.usage;
        self.cost = other.cost.map(|cost| cost + self.cost.unwrap_or(0.0)).or(self.cost);
        self.waited += other.waited;
    }
}

/// A server's or model's words, made fit for one line of a message.
pub(super) fn excerpt(text: &str, most: usize) -> String {
    let mut letters = text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let mut line: String = letters.by_ref().take(most).collect();
    line.extend(letters.next().map(|_| '…'));
    line
}

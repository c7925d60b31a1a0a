//! The questions that are being bought, and the requests that are being made for them.

use super::{Answerer, pace::Tries, queue::Rank};
use crate::model::{Answer, Failure, Spend, pack::Pack};
use store::{Key, Reply};

/// One request, from its place in the queue until its reply is on disk.
pub struct Job {
    pub pack: Pack,
    pub rank: Rank,
    /// The index of its service.
    pub pool: usize,
    pub tries: Tries,
    /// In flight or being recorded, so that a stop leaves it to finish.
    pub underway: bool,
}

/// One question, from its first asker until it is answered or has failed.
pub struct Purchase {
    pub rank: Rank,
    pub replies: Vec<Reply>,
    /// How many of the replies were there before this run chose to ask afresh.
    pub ignored: usize,
    /// One of the replies was bought in this run.
    pub is_new: bool,
    pub spent: Spend,
    pub askers: Vec<Answerer>,
}

impl Job {
    /// That of its first member. No question is in two requests at once.
    pub fn key(&self) -> Key {
        self.pack.members[0].question.key()
    }
}

impl Purchase {
    /// The first asker is the one who paid.
    pub fn resolve(mut self, result: Result<Answer, Failure>) {
        for asker in self.askers.drain(1..) {
            asker.send(result.clone());
        }
        let Self { spent, is_new, .. } = self;
        let result = result.map(|answer| Answer { spent, is_new, ..answer });
        self.askers.swap_remove(0).send(result.map_err(|failure| Failure { spent, ..failure }));
    }
}

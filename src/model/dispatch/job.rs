//! A question that is being bought.

use super::{Answerer, pace::Tries, queue::Rank};
use crate::model::{
    Answer, Failure, Provider, Question, Spend,
    question::{most_tokens_in, tokens_in},
    standing::Attempt,
};
use store::Reply;

pub struct Job {
    pub question: Question,
    pub rank: Rank,
    /// The index of its service.
    pub pool: usize,
    pub attempt: Attempt,
    pub tries: Tries,
    pub replies: Vec<Reply>,
    /// How many of the replies were there before this run chose to ask afresh.
    pub forgiven: usize,
    /// In flight or being recorded, so that a stop leaves it to finish.
    pub underway: bool,
    pub spent: Spend,
    pub askers: Vec<Answerer>,
}

impl Job {
    pub fn new(question: Question, rank: Rank, asker: Answerer) -> Self {
        Self {
            question,
            rank,
            pool: 0,
            attempt: Attempt::default(),
            tries: Tries::default(),
            replies: Vec::new(),
            forgiven: 0,
            underway: false,
            spent: Spend::default(),
            askers: vec![asker],
        }
    }

    /// Refuses a prompt that cannot fit the window that the profile states.
    pub fn check_size(&self) -> Result<(), Failure> {
        let (profile, bytes) = (&self.question.profile, self.attempt.bytes(&self.question));
        // Old versions of Ollama cut a prompt whatever they are told, so there the count must not err low.
        let tokens = if profile.provider == Provider::Ollama { most_tokens_in(bytes) } else { tokens_in(bytes) };
        match profile.window() {
            Some(window) if tokens >= window.into() => {
                Err(Failure::too_long(&format!("about {tokens} tokens, for a window of {window}")))
            }
            _ => Ok(()),
        }
    }

    /// The first asker is the one who paid.
    pub fn resolve(mut self, result: Result<Answer, Failure>) {
        for asker in self.askers.drain(1..) {
            let _ = asker.send(result.clone());
        }
        let spent = self.spent;
        let result = result.map(|answer| Answer { spent, ..answer }).map_err(|failure| Failure { spent, ..failure });
        let _ = self.askers.swap_remove(0).send(result);
    }
}

//! Divides the reply to a pack, and what it cost, among the members.

use super::{
    Price,
    pack::Pack,
    reading::{self, Part},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use store::{Ending, Flaw, Key, Reply, Share, Usage};

/// All that is needed of a request to divide its reply. A batch export stores it in this form.
#[derive(Serialize, Deserialize)]
pub(super) struct Members {
    #[serde(rename = "members")]
    pub entries: Vec<Entry>,
    /// The length of the whole prompt.
    pub bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub key: Key,
    pub attempt: u32,
    /// The length of the messages that only this member needed.
    pub own_bytes: usize,
    pub schema: Arc<Value>,
}

impl Members {
    pub fn of(pack: &Pack) -> Self {
        let members = pack.members.iter().map(|member| Entry {
            key: member.question.key(),
            attempt: member.attempt.number,
            own_bytes: member.own_bytes(),
            schema: member.question.request.schema.value.clone(),
        });
        Self { entries: members.collect(), bytes: pack.bytes() }
    }

    /// Each member's reply, as the journal keeps it. Their calls, tokens and cost sum to those of `whole`.
    pub fn divide(&self, whole: &Reply, prompt_was_cut: bool, price: Option<Price>) -> Vec<(Key, Reply)> {
        let parts = match prompt_was_cut || whole.ending == Ending::Refused {
            true => self.entries.iter().map(|_| Part::Absent).collect(),
            false => self.parts(whole),
        };
        let is_sound = |part: &Part| matches!(part, Part::Sound(_));
        // The call is counted with an answer if possible, since only answers say what they are worth.
        let carrier = parts.iter().position(is_sound).unwrap_or(0);
        // A reply that went wrong is kept whole, once, for `explain` to show.
        let keeper = parts.iter().position(|part| matches!(part, Part::Faulty));
        let keeper = keeper.or_else(|| parts.iter().position(|part| !is_sound(part)));
        let bills = self.bills(whole.usage, whole.cost, &self.output_weights(whole, &parts, keeper), price);

        let members = self.entries.len() as u32;
        let replies = self.entries.iter().zip(parts).zip(bills).enumerate();
        let replies = replies.map(|(at, ((entry, part), (usage, cost)))| {
            let kept = || if keeper == Some(at) { whole.text.clone() } else { String::new() };
            let (text, ending, flaw) = match part {
                _ if prompt_was_cut => (kept(), whole.ending, Some(Flaw::PromptCut)),
                Part::Sound(text) => (text, Ending::Complete, None),
                _ if members == 1 => (kept(), whole.ending, None),
                Part::Faulty => (kept(), whole.ending, Some(Flaw::Faulty)),
                Part::Absent => (kept(), whole.ending, Some(Flaw::Absent)),
            };
            let (model, share) = (whole.model.clone(), Some(Share { members, has_call: at == carrier, flaw }));
            (entry.key, Reply { attempt: entry.attempt, text, ending, model, usage, cost, share })
        });
        replies.collect()
    }

    /// Tokens and cost for each member. Input goes by each one's own messages and an equal part of the shared ones.
    pub fn bills(
        &self,
        usage: Usage,
        cost: Option<f64>,
        output_weights: &[u64],
        price: Option<Price>,
    ) -> Vec<(Usage, Option<f64>)> {
        let shared = self.bytes.saturating_sub(self.entries.iter().map(|entry| entry.own_bytes).sum());
        let input_weights: Vec<_> =
            self.entries.iter().map(|entry| (entry.own_bytes + shared / self.entries.len()) as u64).collect();
        let usages = (0..self.entries.len()).map(|at| Usage {
            input: portion(usage.input, &input_weights, at),
            cache_read: portion(usage.cache_read, &input_weights, at),
            cache_write: portion(usage.cache_write, &input_weights, at),
            output: portion(usage.output, output_weights, at),
        });
        let value =
            |usage: Usage| price.map_or_else(|| (usage.prompt() + usage.output) as f64, |price| price.of(usage));
        let fraction =
            |own| if value(usage) > 0.0 { value(own) / value(usage) } else { 1.0 / self.entries.len() as f64 };
        usages.map(|own| (own, cost.map(|cost| cost * fraction(own)))).collect()
    }

    fn parts(&self, whole: &Reply) -> Vec<Part> {
        match &self.entries[..] {
            // A reply to one question is kept as the model wrote it.
            [only] if whole.ending == Ending::Complete || reading::read(&whole.text, &only.schema).is_ok() => {
                vec![Part::Sound(whole.text.clone())]
            }
            [_] => vec![Part::Faulty],
            all => reading::split(&whole.text, &all.iter().map(|entry| &*entry.schema).collect::<Vec<_>>()),
        }
    }

    /// The length of each sound part. The rest of the reply is charged to the member that keeps it.
    fn output_weights(&self, whole: &Reply, parts: &[Part], keeper: Option<usize>) -> Vec<u64> {
        let length = |part: &Part| if let Part::Sound(text) = part { text.len() } else { 0 };
        let rest = whole.text.len().saturating_sub(parts.iter().map(length).sum());
        parts.iter().enumerate().map(|(at, part)| if keeper == Some(at) { rest } else { length(part) } as u64).collect()
    }
}

/// The part of `total` that falls to one of the weights. The parts sum to `total` exactly.
fn portion(total: u64, weights: &[u64], at: usize) -> u64 {
    // Each weight counts one more, so that they cannot all be zero.
    let up_to = |end: usize| weights[..end].iter().map(|&weight| u128::from(weight) + 1).sum::<u128>();
    let mark = |end| (u128::from(total) * up_to(end) / up_to(weights.len())) as u64;
    mark(at + 1) - mark(at)
}

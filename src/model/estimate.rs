//! What questions would cost, without asking them.

use super::{Question, question::tokens_in};
use std::collections::HashSet;
use store::{Digest, Usage};

/// A guess at one answer, with some reasoning before it.
const OUTPUT_TOKENS: u32 = 600;

/// Takes questions in the order in which they would be asked, and so knows which prefixes would be cached by then.
#[derive(Default)]
pub struct Estimator {
    written: HashSet<Digest>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub usage: Usage,
    /// US dollars, where the price is known.
    pub cost: Option<f64>,
}

impl Estimator {
    pub fn estimate(&mut self, question: &Question) -> Estimate {
        let (mut cache_read, mut kept) = (0, 0);
        for prefix in &question.prefixes {
            kept = prefix.tokens;
            if !self.written.insert(prefix.digest) {
                cache_read = prefix.tokens;
            }
        }
        let input_tokens = tokens_in(question.bytes());
        let output = OUTPUT_TOKENS.min(question.profile.output_limit()).into();
        let usage = Usage { input: input_tokens - kept, cache_read, cache_write: kept - cache_read, output };
        let cost = question.profile.known_price().map(|price| price.of(usage));
        Estimate { usage, cost }
    }
}

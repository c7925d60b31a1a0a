//! What questions would cost, without asking them.

use super::{Models, Question, Spend, pack::Pack, shares::Members};
use std::collections::{HashMap, HashSet};
use store::{Digest, Key, Usage};

/// A guess at the reasoning before an answer, and at one question's answer.
const REASONING_TOKENS: u64 = 300;
const ANSWER_TOKENS: u64 = 300;

/// Takes questions in the order in which they would be asked, and so knows which prefixes would be cached by then.
pub struct Estimator {
    models: Models,
    met: HashSet<Key>,
    cached: HashSet<Digest>,
}

impl Estimator {
    pub fn new(models: &Models) -> Self {
        Self { models: models.clone(), met: HashSet::new(), cached: HashSet::new() }
    }

    /// Each question's share of the requests that releasing these together would make. It is `None` for a question
    /// that the journal settles or that was met before. One member of each pack carries the call.
    pub fn estimate(&mut self, questions: &[Question]) -> Result<Vec<Option<Spend>>, store::Error> {
        let new = questions.iter().filter(|question| self.met.insert(question.key()));
        let mut shares = HashMap::new();
        for pack in self.models.0.run.packs(new)? {
            let (usage, price) = (self.usage(&pack), pack.profile.known_price());
            let (cost, members) = (price.map(|price| price.of(usage)), Members::of(&pack));
            let bills = members.bills(usage, cost, &vec![1; pack.members.len()], price);
            for (at, (entry, (usage, cost))) in members.entries.iter().zip(bills).enumerate() {
                shares.insert(entry.key, Spend { calls: (at == 0).into(), usage, cost, ..Spend::default() });
            }
        }
        Ok(questions.iter().map(|question| shares.remove(&question.key())).collect())
    }

    fn usage(&mut self, pack: &Pack) -> Usage {
        let (mut cache_read, mut kept) = (0, 0);
        for prefix in &pack.prefixes {
            kept = prefix.tokens;
            if !self.cached.insert(prefix.digest) {
                cache_read = prefix.tokens;
            }
        }
        let input = pack.profile.tokens_in(pack.bytes()) - kept;
        let output = REASONING_TOKENS + ANSWER_TOKENS * pack.members.len() as u64;
        Usage {
            input,
            cache_read,
            cache_write: kept - cache_read,
            output: output.min(pack.profile.output_limit().into()),
        }
    }
}

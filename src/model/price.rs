//! What tokens cost.

use serde::Deserialize;
use std::{collections::HashMap, sync::LazyLock};
use store::Usage;

/// US dollars per million tokens. The cache prices default to `input`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

static LISTED: LazyLock<HashMap<String, Price>> = LazyLock::new(|| {
    let table: HashMap<String, Price> = toml::from_str(include_str!("prices.toml")).expect("the price list is valid");
    table.into_iter().map(|(name, price)| (name.replace('.', "-"), price)).collect()
});

impl Price {
    /// OpenRouter puts the vendor before a model's name, and writes every version with a dot.
    pub fn listed(model: &str) -> Option<Self> {
        LISTED.get(&model.rsplit('/').next()?.replace('.', "-")).copied()
    }

    pub(super) fn halved(self) -> Self {
        let half = |rate: f64| rate / 2.0;
        let Self { input, output, cache_read, cache_write } = self;
        Self {
            input: half(input),
            output: half(output),
            cache_read: cache_read.map(half),
            cache_write: cache_write.map(half),
        }
    }

    pub(super) fn of(&self, usage: Usage) -> f64 {
        let dollars = usage.input as f64 * self.input
            + usage.cache_read as f64 * self.cache_read.unwrap_or(self.input)
            + usage.cache_write as f64 * self.cache_write.unwrap_or(self.input)
            + usage.output as f64 * self.output;
        dollars / 1e6
    }

    pub(super) fn is_valid(&self) -> bool {
        let rates = [Some(self.input), Some(self.output), self.cache_read, self.cache_write];
        rates.into_iter().flatten().all(|rate| rate.is_finite() && rate >= 0.0)
    }
}

//! A first idea of what a model would cost, before there are settings for `plan` to go by.

use crate::model::Price;
use serde::Serialize;

/// The model that the draft offers.
pub const PROVIDER: &str = "anthropic";
pub const MODEL: &str = "claude-haiku-5-5";

const BYTES_PER_TOKEN: f64 = 4.0;

/// Tokens billed for each token of transcript, as `plan` estimates them for a long campaign.
const INPUT_PER_TOKEN: f64 = 2.5;
const OUTPUT_PER_TOKEN: f64 = 1.3;

/// In US dollars.
#[derive(Serialize)]
pub struct Cost {
    pub model: &'static str,
    /// For a session of average length.
    pub session: f64,
    pub campaign: f64,
}

impl Cost {
    /// `bytes` is the size of all that is said in the `sessions`.
    pub fn of(bytes: usize, sessions: usize) -> Option<Self> {
        let price = Price::listed(MODEL)?;
        let campaign =
            bytes as f64 / BYTES_PER_TOKEN * (INPUT_PER_TOKEN * price.input + OUTPUT_PER_TOKEN * price.output) / 1e6;
        Some(Self { model: MODEL, session: campaign / sessions.max(1) as f64, campaign })
    }
}

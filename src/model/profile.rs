//! A `[models.NAME]` table of the settings.

use super::{
    Price, Provider,
    provider::{Caching, claude_version, gpt_version},
};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use stages::prompt::Layout;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub provider: Provider,
    /// The model, as the service names it.
    pub name: String,
    pub base_url: Option<String>,
    /// Any text. Changing it says that the same name now means another model.
    pub revision: Option<String>,
    pub concurrency: Option<usize>,
    #[serde(default)]
    pub layout: Layout,
    /// In `one-pass`, the most lanes that one request asks for.
    pub lanes_per_call: Option<usize>,
    pub temperature: Option<f64>,
    /// The reasoning effort in the service's own words, such as `none` or `low`.
    pub reasoning: Option<String>,
    pub max_output_tokens: Option<u32>,
    pub context_tokens: Option<u32>,
    /// How often a malformed reply is sent back to be put right.
    pub repairs: Option<u32>,
    /// Seconds that one request may take.
    pub timeout: Option<f64>,
    /// A chat-completions service's name for a cheaper or faster class of calls, such as `flex`.
    pub service_tier: Option<String>,
    pub price: Option<Price>,
}

/// The part of a profile that decides what a reply says, and so enters its key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Identity {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
}

impl Profile {
    /// The first setting with a bad value, and what is wrong with it.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        let require = |key, holds: bool, rule: &str| if holds { Ok(()) } else { Err((key, format!("`{key}` {rule}"))) };
        require("name", !self.name.trim().is_empty(), "must name a model")?;
        if let Some(url) = &self.base_url {
            parse_url(url, &["http", "https"]).map_err(|problem| ("base_url", format!("`base_url` {problem}")))?;
        }
        require("concurrency", (1..=1024).contains(&self.concurrency()), "must be from 1 to 1024")?;
        require("lanes_per_call", self.lanes_per_call != Some(0), "must be at least 1")?;
        if let Some(temperature) = self.temperature {
            require("temperature", (0.0..=2.0).contains(&temperature), "must be from 0 to 2")?;
            require("temperature", self.provider != Provider::Anthropic, "is refused by Anthropic; remove it")?;
            let reasons = self.provider == Provider::OpenAi
                && gpt_version(&self.name) >= Some((5, 0))
                && self.reasoning.as_deref() != Some("none");
            require("temperature", !self.always_reasons(), "is refused by this model; remove it")?;
            require("temperature", !reasons, "is refused by this model unless `reasoning = \"none\"` is set too")?;
        }
        let is_word = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase());
        let efforts = "must be an effort such as \"none\", \"low\", \"medium\" or \"high\"";
        require("reasoning", self.reasoning.as_deref().is_none_or(is_word), efforts)?;
        let is_refused = self.always_reasons() && self.reasoning.as_deref() == Some("none");
        require("reasoning", !is_refused, "cannot be \"none\" for this model; use \"low\"")?;
        if let Some(tier) = &self.service_tier {
            let has_tiers = !matches!(self.provider, Provider::Anthropic | Provider::Ollama);
            require("service_tier", has_tiers, "is not offered by this provider; remove it")?;
            require("service_tier", is_word(tier), "must be a tier such as \"flex\"")?;
        }
        require("max_output_tokens", self.output_limit() > 0, "must be at least 1")?;
        require("context_tokens", self.context_tokens.is_none_or(|window| window >= 256), "must be at least 256")?;
        require("repairs", self.repair_limit() <= 5, "must be from 0 to 5")?;
        let within_a_day = |seconds| seconds > 0.0 && seconds <= 86_400.0;
        require("timeout", self.timeout.is_none_or(within_a_day), "must be in seconds, above 0 and at most 86400")?;
        require("price", self.price.is_none_or(|price| price.is_valid()), "must be in dollars, and not negative")
    }

    pub fn identity(&self) -> Identity {
        Identity {
            name: self.name.clone(),
            revision: self.revision.clone(),
            temperature: self.temperature,
            reasoning: self.reasoning.clone(),
        }
    }

    /// How many requests may be in flight.
    pub fn concurrency(&self) -> usize {
        self.concurrency.unwrap_or(match self.provider {
            // It answers one at a time, and the others would only run down their timeout.
            Provider::Ollama => 1,
            Provider::OpenAiCompatible => 4,
            _ => 16,
        })
    }

    /// Reasoning counts against this, so it is far more than an answer needs.
    pub(super) fn output_limit(&self) -> u32 {
        self.max_output_tokens.unwrap_or(if self.provider.is_local() { 8192 } else { 16_384 })
    }

    /// Ollama is always told its window, since its default one is smaller than a prompt.
    pub(super) fn window(&self) -> Option<u32> {
        self.context_tokens.or((self.provider == Provider::Ollama).then_some(32_768))
    }

    /// By a rule of thumb: four bytes to a token, and two and a half from Claude 4.7 on.
    pub(super) fn tokens_in(&self, bytes: usize) -> u64 {
        if claude_version(&self.name) >= Some((4, 7)) { bytes as u64 * 2 / 5 } else { bytes as u64 / 4 }
    }

    pub(super) fn repair_limit(&self) -> usize {
        self.repairs.unwrap_or(2) as usize
    }

    pub(super) fn time_limit(&self) -> Duration {
        let stated = self.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let is_slow = self.provider.is_local() || self.service_tier.as_deref() == Some("flex");
        stated.unwrap_or(Duration::from_mins(if is_slow { 30 } else { 10 }))
    }

    /// What a call costs in the profile's tier. The list says nothing of other tiers than these.
    pub(super) fn known_price(&self) -> Option<Price> {
        self.price.or_else(|| match self.service_tier.as_deref() {
            Some("flex") if self.provider == Provider::OpenAi => Price::listed(&self.name).map(Price::halved),
            None | Some("default" | "auto" | "flex") => Price::listed(&self.name),
            Some(_) => None,
        })
    }

    /// The price that a batch costs half of.
    pub(super) fn standard_price(&self) -> Option<Price> {
        self.price.or_else(|| Price::listed(&self.name))
    }

    /// Ollama passes the requests for such a model on to its own cloud, though it is called on this machine.
    pub(super) fn is_ollama_cloud(&self) -> bool {
        let name = self.name.trim().to_lowercase();
        self.provider.is_local() && (name.ends_with("-cloud") || name.ends_with(":cloud"))
    }

    fn always_reasons(&self) -> bool {
        match self.provider {
            Provider::OpenAi => self.name.contains("-sol") && gpt_version(&self.name) >= Some((6, 1)),
            Provider::Anthropic => self.name.contains("opus") && claude_version(&self.name) >= Some((5, 5)),
            _ => false,
        }
    }

    pub(super) fn caching(&self) -> Caching {
        self.provider.caching(&self.name)
    }

    /// The identity, as the journal keeps it beside each request.
    pub(super) fn settings(&self) -> String {
        serde_json::to_string(&self.identity()).expect("an identity is plain data")
    }
}

/// The error never repeats the text, which may hold a secret.
pub(super) fn parse_url(text: &str, schemes: &[&str]) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| schemes.contains(&url.scheme()) && url.has_host());
    let url = url.ok_or_else(|| format!("must be a URL that starts with {}://", schemes.join(":// or ")))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err("must hold no user name, password, `?` or `#`; a key goes in NOTARIUS_API_KEY".into());
    }
    Ok(url)
}

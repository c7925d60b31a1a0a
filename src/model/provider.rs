//! What sets the services apart, other than their wire formats.

use serde::Deserialize;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Anthropic,
    OpenRouter,
    Gemini,
    Ollama,
    #[serde(rename = "openai-compatible")]
    OpenAiCompatible,
}

/// How a service's prompt cache behaves for one model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Caching {
    /// It keeps only the prefixes that a request marks. Otherwise it keeps all by itself.
    pub marked: bool,
    /// In tokens: a shorter prefix is not kept, or not worth counting on.
    pub smallest: u64,
    pub lifetime: Duration,
}

impl Provider {
    pub(super) const ALL: [Self; 6] =
        [Self::OpenAi, Self::Anthropic, Self::OpenRouter, Self::Gemini, Self::Ollama, Self::OpenAiCompatible];

    pub(super) fn default_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai",
            Self::Ollama => "http://localhost:11434",
            Self::OpenAiCompatible => "http://localhost:8080/v1",
        }
    }

    /// The variable whose key belongs to the host of [`default_url`](Self::default_url), and to no other.
    pub(super) fn key_variable(self) -> Option<&'static str> {
        match self {
            Self::OpenAi => Some("OPENAI_API_KEY"),
            Self::Anthropic => Some("ANTHROPIC_API_KEY"),
            Self::OpenRouter => Some("OPENROUTER_API_KEY"),
            Self::Gemini => Some("GEMINI_API_KEY"),
            Self::Ollama | Self::OpenAiCompatible => None,
        }
    }

    /// A server that users run themselves, wherever it stands.
    pub(super) fn is_local(self) -> bool {
        matches!(self, Self::Ollama | Self::OpenAiCompatible)
    }

    pub(super) fn caching(self, model: &str) -> Caching {
        let marked = match self {
            Self::Anthropic | Self::OpenRouter => true,
            Self::OpenAi => has_explicit_cache(model),
            Self::Gemini | Self::Ollama | Self::OpenAiCompatible => false,
        };
        let smallest = match (self, claude_version(model)) {
            (Self::Ollama | Self::OpenAiCompatible, _) => 1024,
            _ if model.contains("gemini-2.5") => 2048,
            _ if model.contains("gemini-") || self == Self::Gemini => 4096,
            (_, Some(version)) => smallest_for_claude(model, version),
            (_, None) => 1024,
        };
        let minutes = if self.is_local() || has_explicit_cache(model) { 30 } else { 5 };
        Caching { marked, smallest, lifetime: Duration::from_mins(minutes) }
    }
}

/// Whether this is one of OpenAI's models that take `prompt_cache_options`. Earlier ones refuse the field.
pub(super) fn has_explicit_cache(model: &str) -> bool {
    gpt_version(model) >= Some((5, 6))
}

/// `(6, 1)` for `gpt-6.1-terra` and for `openai/gpt-6.1-terra`.
pub(super) fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let version = model.trim_start_matches("openai/").strip_prefix("gpt-")?.split('-').next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// `(4, 7)` for `claude-opus-4-7`, `claude-opus-4-7-20260416` and `anthropic/claude-opus-4.7`.
pub(super) fn claude_version(model: &str) -> Option<(u32, u32)> {
    let words = model.split_once("claude-")?.1.split(['-', '.', ':', '@']);
    let mut numbers = words.filter(|word| word.len() <= 2).filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

fn smallest_for_claude(model: &str, version: (u32, u32)) -> u64 {
    let family = ["opus", "haiku", "fable"].into_iter().find(|family| model.contains(family));
    match (family, version) {
        (_, (6.., _) | (5, 5..)) | (Some("opus"), (5, _)) | (Some("fable"), _) => 512,
        (Some("opus"), (4, 7..)) => 2048,
        (Some("opus" | "haiku"), (4, 5 | 6)) => 4096,
        _ => 1024,
    }
}

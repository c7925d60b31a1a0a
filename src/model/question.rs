//! A request under a profile, and the key that its replies are kept under.

use super::{Profile, Provider};
use stages::prompt::{Layout, Request, Role};
use std::sync::Arc;
use store::{Digest, Hasher, Key, Usage};

#[derive(Clone, Debug)]
pub struct Question {
    pub(super) request: Request,
    pub(super) profile: Arc<Profile>,
    /// One for each boundary that the service's cache would keep, shortest first.
    pub(super) prefixes: Vec<Prefix>,
    key: Key,
}

/// The start of a prompt, up to a cache boundary.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    /// Equal where a prompt cache would see the same thing.
    pub digest: Digest,
    /// The index of the last message in it.
    pub message: usize,
    pub tokens: u64,
}

impl Question {
    /// The key is frozen, since every journal in existence depends on it. It is [`Hasher`] over these fields:
    ///
    /// 1. `notarius.reply.1`;
    /// 2. the model's name, then `revision`, `temperature` and `reasoning`, each empty when unset (the temperature
    ///    as the eight little-endian bytes of its `f64`);
    /// 3. for each message, its role (`system` or `user`) and the blake3 of its text;
    /// 4. the schema's name and JSON;
    /// 5. `bump`, as four little-endian bytes.
    pub fn new(request: Request, profile: &Arc<Profile>, bump: u32) -> Self {
        let temperature = profile.temperature.map(f64::to_le_bytes);
        let mut hasher = Hasher::default();
        hasher
            .field("notarius.reply.1")
            .field(&profile.name)
            .field(profile.revision.as_deref().unwrap_or(""))
            .field(temperature.as_ref().map_or(&[][..], |bytes| bytes))
            .field(profile.reasoning.as_deref().unwrap_or(""));

        let schema_in_prefix = !profile.provider.is_local() && sends_schema(&request, profile);
        let smallest = profile.caching().smallest;
        let (mut prefixes, mut bytes) = (Vec::new(), 0);
        for (index, message) in request.messages.iter().enumerate() {
            hasher.field(role_name(message.role)).field(message.text.blake3());
            bytes += message.text.len();
            if message.boundary && tokens_in(bytes) >= smallest {
                let digest = match schema_in_prefix {
                    true => Hasher::default().field(hasher.finish()).field(&request.schema.json).finish(),
                    false => hasher.finish(),
                };
                prefixes.push(Prefix { digest, message: index, tokens: tokens_in(bytes) });
            }
        }
        let key = hasher.field(&request.schema.name).field(&request.schema.json).field(bump.to_le_bytes()).finish();
        Self { request, profile: profile.clone(), prefixes, key: Key(key) }
    }

    pub fn key(&self) -> Key {
        self.key
    }

    /// The model's name, as its service has it.
    pub fn model(&self) -> &str {
        &self.profile.name
    }

    /// Sorting by this keeps each model's questions together, and among them those that start alike.
    pub fn sort_key(&self) -> impl Ord + use<> {
        let texts: Vec<_> = self.request.messages.iter().map(|message| message.text.shared()).collect();
        (self.profile.name.clone(), texts, self.key.0.0)
    }

    pub(super) fn bytes(&self) -> usize {
        self.request.messages.iter().map(|message| message.text.len()).sum()
    }

    /// Whether a server that reports this usage shortened the prompt in silence, as LM Studio and Ollama's `/v1` can.
    pub(super) fn was_cut(&self, usage: Usage) -> bool {
        let read = (usage.input + usage.cache_read + usage.cache_write) as usize;
        let letters = || self.request.messages.iter().map(|message| message.text.chars().count()).sum::<usize>();
        // No window is so small that a cut leaves under 1,024 tokens, and no tokenizer gets six letters into a token
        // of transcript. Bytes go first, as they are far quicker to count.
        self.profile.provider == Provider::OpenAiCompatible
            && (1024..self.bytes() / 6).contains(&read)
            && read < letters() / 6
    }

    pub(super) fn sends_schema(&self) -> bool {
        sends_schema(&self.request, &self.profile)
    }
}

/// Hosted services count the schema parameter into the cached prefix, which would keep the lanes from sharing a
/// transcript. There the schema travels in the prompt alone.
fn sends_schema(request: &Request, profile: &Profile) -> bool {
    profile.provider.is_local() || request.layout == Layout::LaneFirst
}

pub(super) fn role_name(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
    }
}

/// The usual rule of thumb, which errs low for transcripts.
pub(super) fn tokens_in(bytes: usize) -> u64 {
    bytes as u64 / 4
}

/// A count that real tokenizers seldom pass.
pub(super) fn most_tokens_in(bytes: usize) -> u64 {
    bytes as u64 * 2 / 5
}

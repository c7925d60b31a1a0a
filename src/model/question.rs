//! A request under a profile, and the key that its replies are kept under.

use super::Profile;
use stages::prompt::{Request, Role};
use std::sync::Arc;
use store::{Hasher, Key};

/// One lane's request as if it were asked alone. Its key does not depend on what it travels with.
#[derive(Clone, Debug)]
pub struct Question {
    pub(super) request: Request,
    pub(super) profile: Arc<Profile>,
    key: Key,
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
        for message in &request.messages {
            hasher.field(role_name(message.role)).field(message.text.blake3());
        }
        let key = hasher.field(&request.schema.name).field(&request.schema.json).field(bump.to_le_bytes()).finish();
        Self { request, profile: profile.clone(), key: Key(key) }
    }

    pub fn key(&self) -> Key {
        self.key
    }
}

pub(super) fn role_name(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
    }
}

/// A count that the model's tokenizer seldom passes.
pub(super) fn most_tokens_in(profile: &Profile, bytes: usize) -> u64 {
    profile.tokens_in(bytes) * 8 / 5
}

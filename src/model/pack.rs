//! The questions that travel in one request, and the request that they make together.

use super::{
    Profile, Provider, Question,
    question::{most_tokens_in, role_name},
    reading,
    standing::Attempt,
};
use foldhash::HashMap;
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};
use stages::prompt::{Layout, Message, Role, SchemaSize, Text};
use std::sync::Arc;
use store::{Asked, Digest, Hashed, Hasher};

/// No provider takes more cache markers in one request.
const MOST_BOUNDARIES: usize = 4;
/// OpenAI's limit on the properties of a schema. No other service states a lower one.
const MOST_PROPERTIES: usize = 5000;
/// Anthropic's limit on the properties of a schema that allow several types.
const MOST_UNIONS_FOR_CLAUDE: usize = 16;

/// One request, in no provider's terms yet.
pub(super) struct Pack {
    pub profile: Arc<Profile>,
    /// In the order of asking. There is at least one.
    pub members: Vec<Member>,
    /// Role and text, ending on a user's turn.
    pub messages: Vec<(&'static str, Text)>,
    pub schema: Box<RawValue>,
    /// One for each boundary that the service's cache would keep, shortest first.
    pub prefixes: Vec<Prefix>,
}

/// A question that has no answer yet, and how it is to be asked next.
pub(super) struct Member {
    pub question: Question,
    pub attempt: Attempt,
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

impl Pack {
    /// The requests for questions that were released together. Each question joins the first that it fits.
    pub fn all(members: Vec<Member>) -> Vec<Self> {
        let mut groups: Vec<Vec<Member>> = Vec::new();
        let mut alike: HashMap<Vec<[u8; 32]>, Vec<usize>> = HashMap::default();
        for member in members {
            let shared = member.question.request.messages.iter().filter(|message| !message.own);
            let candidates = alike.entry(shared.map(|message| message.text.blake3()).collect()).or_default();
            match candidates.iter().copied().find(|&at| member.may_join(&groups[at])) {
                Some(at) => groups[at].push(member),
                None => {
                    candidates.extend((member.most_members() > 1).then_some(groups.len()));
                    groups.push(vec![member]);
                }
            }
        }
        groups.into_iter().flat_map(|members| Self::of(members).within_window()).collect()
    }

    pub fn of(members: Vec<Member>) -> Self {
        let first = &members[0];
        let (own, schema) = match &members[..] {
            [only] => (only.question.request.messages.clone(), to_raw_value(only.schema())),
            all => (interleave(all), to_raw_value(&reading::Union(&Vec::from_iter(all.iter().map(Member::schema))))),
        };
        let (profile, schema) = (first.question.profile.clone(), schema.expect("a schema is JSON"));
        let messages = own.iter().map(|message| (role_name(message.role), message.text.clone()));
        let messages = messages.chain(first.attempt.follow_up.iter().cloned()).collect();
        let mut pack = Self { profile, members, messages, schema, prefixes: Vec::new() };
        pack.prefixes = pack.prefixes_of(&own);
        pack
    }

    pub fn schema_name(&self) -> &str {
        if let [only] = &self.members[..] { &only.question.request.schema.name } else { "answers" }
    }

    /// Two smaller requests in place of one that has several members.
    pub fn halves(self) -> [Self; 2] {
        let mut first = self.members;
        let second = first.split_off(first.len().div_ceil(2));
        [first, second].map(Self::of)
    }

    pub fn bytes(&self) -> usize {
        self.messages.iter().map(|(_, text)| text.len()).sum()
    }

    /// The prompt's tokens and the window, if the profile states a window that the prompt cannot fit.
    pub fn overflow(&self) -> Option<(u64, u32)> {
        let tokens = match self.profile.provider {
            // Old versions of Ollama cut a prompt whatever they are told, so there the count must not err low.
            Provider::Ollama => most_tokens_in(&self.profile, self.bytes()),
            _ => self.profile.tokens_in(self.bytes()),
        };
        self.profile.window().filter(|&window| tokens >= window.into()).map(|window| (tokens, window))
    }

    /// Whether the service would take the schema as a parameter. The prompt spells it out in any case.
    pub fn can_send_schema(&self) -> bool {
        fits(schema_size(&self.members), &self.profile)
    }

    /// Hosted services count the schema parameter into the cached prefix, so in `transcript-first` it would keep the
    /// lanes from sharing a transcript.
    pub fn sends_schema(&self) -> bool {
        let is_shared_by_lanes = self.members[0].question.request.layout == Layout::TranscriptFirst;
        (self.profile.provider.is_local() || !is_shared_by_lanes) && self.can_send_schema()
    }

    /// The request as the journal keeps it.
    pub fn asked(&self) -> Asked {
        let hashed = |text: &Text| Hashed { digest: Digest(text.blake3()), text: text.shared() };
        let messages = self.messages.iter().map(|(role, text)| ((*role).to_owned(), hashed(text)));
        Asked { settings: self.profile.settings().into(), messages: messages.collect() }
    }

    fn within_window(self) -> Vec<Self> {
        match self.members.len() > 1 && self.overflow().is_some() {
            true => self.halves().into_iter().flat_map(Self::within_window).collect(),
            false => vec![self],
        }
    }

    fn prefixes_of(&self, messages: &[Message]) -> Vec<Prefix> {
        let mut hasher = Hasher::default();
        hasher.field(self.profile.settings());
        if !self.profile.provider.is_local() && self.sends_schema() {
            hasher.field(self.schema.get());
        }
        let (mut prefixes, mut bytes, smallest) = (Vec::new(), 0, self.profile.caching().smallest);
        for (index, message) in messages.iter().enumerate() {
            hasher.field(message.text.blake3());
            bytes += message.text.len();
            let tokens = self.profile.tokens_in(bytes);
            if message.boundary && tokens >= smallest {
                prefixes.push(Prefix { digest: hasher.finish(), message: index, tokens });
            }
        }
        prefixes.split_off(prefixes.len().saturating_sub(MOST_BOUNDARIES))
    }
}

impl Member {
    pub fn schema(&self) -> &Value {
        &self.question.request.schema.value
    }

    /// The length of the messages that are in the request for this member alone.
    pub fn own_bytes(&self) -> usize {
        self.question.request.messages.iter().filter(|message| message.own).map(|message| message.text.len()).sum()
    }

    fn most_members(&self) -> usize {
        let Question { request, profile, .. } = &self.question;
        let most = if request.layout == Layout::OnePass { profile.lanes_per_call } else { Some(1) };
        most.into_iter().chain(self.attempt.most_members).min().unwrap_or(usize::MAX)
    }

    fn may_join(&self, group: &[Self]) -> bool {
        let is_taken = |key: &String| group.iter().any(|other| reading::keys(other.schema()).any(|own| own == key));
        group.len() < self.most_members()
            && group[0].attempt.most_members == self.attempt.most_members
            && group[0].question.profile == self.question.profile
            && fits(schema_size(group) + self.question.request.schema.size, &self.question.profile)
            && !reading::keys(self.schema()).any(is_taken)
    }
}

/// The shared messages once, and in each place between them the own messages of every member.
fn interleave(members: &[Member]) -> Vec<Message> {
    let mut rests: Vec<_> = members.iter().map(|member| member.question.request.messages.iter().peekable()).collect();
    let mut messages: Vec<Message> = Vec::new();
    loop {
        let own: Vec<_> =
            rests.iter_mut().flat_map(|rest| std::iter::from_fn(|| rest.next_if(|message| message.own))).collect();
        let shared: Vec<_> = rests.iter_mut().filter_map(Iterator::next).collect();
        for (kept, all) in [(&own[..], &own), (&shared[..shared.len().min(1)], &shared)] {
            for (at, &message) in kept.iter().enumerate() {
                let role = if messages.is_empty() { message.role } else { Role::User };
                // One boundary after the last of them stands for those of all the members.
                let boundary = at + 1 == kept.len() && all.iter().any(|message| message.boundary);
                messages.push(Message { role, boundary, ..message.clone() });
            }
        }
        if shared.is_empty() {
            return messages;
        }
    }
}

/// Whether the service takes a schema of this size as a parameter.
fn fits(size: SchemaSize, profile: &Profile) -> bool {
    let is_claude = profile.provider == Provider::Anthropic || profile.name.contains("claude");
    size.properties <= MOST_PROPERTIES && (!is_claude || size.unions <= MOST_UNIONS_FOR_CLAUDE)
}

fn schema_size(members: &[Member]) -> SchemaSize {
    members.iter().fold(SchemaSize::default(), |sum, member| sum + member.question.request.schema.size)
}

//! The three wire formats. Requests are serialized straight from the prompt's own strings.

mod anthropic;
mod error;
mod ollama;
pub(super) mod openai;

pub(super) use error::{ErrorKind, ServiceError, is_stated};

use super::{Price, Profile, Provider, pack::Pack};
use serde::{Serialize, Serializer};
use serde_json::{Value, ser::Formatter, value::RawValue};
use stages::prompt::Text;
use std::io::{self, Write};
use store::{Ending, Reply, Usage};

/// A pack, and how it is sent this time.
pub(super) struct Call<'a> {
    pub pack: &'a Pack,
    /// The indices of the messages that end a prefix for the cache to keep or read.
    pub marks: &'a [usize],
    /// Whether the schema is a parameter, besides standing in the prompt.
    pub with_schema: bool,
    pub service_tier: Option<&'a str>,
}

/// What the model said.
pub(super) struct Received {
    text: String,
    stop: Stop,
    model: Option<String>,
    usage: Usage,
    /// As the service itself reckons it.
    cost: Option<f64>,
}

pub(super) type Reader = fn(&[u8]) -> Result<Received, ServiceError>;

impl Call<'_> {
    pub fn body(&self) -> Vec<u8> {
        let capacity = self.pack.bytes() * 9 / 8 + 2048;
        match self.pack.profile.provider {
            Provider::Anthropic => json(&anthropic::body(self), capacity),
            Provider::Ollama => json(&ollama::body(self), capacity),
            _ => json(&openai::body(self), capacity),
        }
    }
}

/// The only way to serialize a body, or something that holds one.
pub(super) fn json(request: &impl Serialize, capacity: usize) -> Vec<u8> {
    let mut json = serde_json::Serializer::with_formatter(Vec::with_capacity(capacity), Verbatim);
    request.serialize(&mut json).expect("a request is plain data");
    json.into_inner()
}

pub(super) fn reader(provider: Provider) -> Reader {
    match provider {
        Provider::Anthropic => anthropic::read,
        Provider::Ollama => ollama::read,
        _ => openai::read,
    }
}

pub(super) fn read(reader: Reader, status: u16, body: &[u8]) -> Result<Received, ServiceError> {
    if !(200..300).contains(&status) {
        return Err(ServiceError::in_body(status, body));
    }
    let received = reader(body)?;
    if received.stop == Stop::Complete && received.text.trim().is_empty() && received.usage.output == 0 {
        // A model that is still being loaded can answer so.
        return Err(ServiceError::unfinished(ErrorKind::Transient, "the reply is empty"));
    }
    Ok(received)
}

/// A figure, however a server or a tool has written it: an odd one must not cost the reply around it.
pub(super) fn figure(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| (0.0..=u32::MAX.into()).contains(number))
}

fn count(value: &Value) -> u64 {
    figure(value).unwrap_or(0.0) as u64
}

impl Received {
    /// All that the server wrote, and that may be stored.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        self.model.iter_mut().chain([&mut self.text])
    }

    /// Services add a date to the name that was asked for.
    pub fn is_from(&self, profile: &Profile) -> bool {
        self.model.as_ref().is_some_and(|model| model.starts_with(&profile.name))
    }

    /// `model` and `limit` are the name and the output limit that the request stated.
    pub fn into_reply(self, model: &str, price: Option<Price>, limit: u32) -> Reply {
        Reply {
            attempt: 0,
            text: self.text,
            ending: match self.stop {
                Stop::Complete => Ending::Complete,
                Stop::Truncated => Ending::Truncated { limit },
                Stop::Refused => Ending::Refused,
            },
            model: self.model.unwrap_or_else(|| model.to_owned()),
            usage: self.usage,
            cost: self.cost.or_else(|| Some(price?.of(self.usage))),
            share: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Complete,
    Truncated,
    Refused,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Joined(Joined<'a>),
    Parts(Vec<Part<'a>>),
}

/// Texts as one string, with a blank line between them.
struct Joined<'a>(Vec<&'a Text>);

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Part<'a> {
    text: &'a str,
    #[serde(flatten)]
    mark: Option<Mark>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    CacheControl { r#type: &'static str },
    PromptCacheBreakpoint { mode: &'static str },
}

const EPHEMERAL: Mark = Mark::CacheControl { r#type: "ephemeral" };

impl<'a> Call<'a> {
    fn messages(&self) -> impl Iterator<Item = (&'static str, &'a Text)> + use<'a> {
        self.pack.messages.iter().map(|(role, text)| (*role, text))
    }

    /// Each message as its own part, marked where it ends a prefix.
    fn parts(&self, mark: Mark) -> impl Iterator<Item = (&'static str, Part<'a>)> {
        let messages = self.messages().enumerate();
        messages
            .map(move |(index, (role, text))| (role, Part { text, mark: self.marks.contains(&index).then_some(mark) }))
    }

    /// Plain strings in alternating roles, which the chat templates of local models may demand.
    fn joined_turns(&self) -> Vec<Turn<'a>> {
        let turns = by_role(self.messages());
        turns.into_iter().map(|(role, texts)| Turn { role, content: Content::Joined(Joined(texts)) }).collect()
    }

    fn schema(&self) -> Option<&'a RawValue> {
        self.with_schema.then_some(&self.pack.schema)
    }
}

/// Gathers neighbours of one role into a turn.
fn by_role<T>(messages: impl Iterator<Item = (&'static str, T)>) -> Vec<(&'static str, Vec<T>)> {
    let mut turns: Vec<(&str, Vec<T>)> = Vec::new();
    for (role, message) in messages {
        match turns.last_mut() {
            Some((last, turn)) if *last == role => turn.push(message),
            _ => turns.push((role, vec![message])),
        }
    }
    turns
}

impl Serialize for Joined<'_> {
    /// Only for [`Verbatim`], to which it hands a finished JSON string as bytes.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let texts = self.0.iter().flat_map(|text| [br"\n\n", text.escaped()]).skip(1);
        let quote = [&b"\""[..]];
        serializer.serialize_bytes(&quote.into_iter().chain(texts).chain(quote).collect::<Vec<_>>().concat())
    }
}

/// Writes bytes as they are, so that a transcript which several requests hold is escaped only once.
struct Verbatim;

impl Formatter for Verbatim {
    fn write_byte_array<W: Write + ?Sized>(&mut self, writer: &mut W, json: &[u8]) -> io::Result<()> {
        writer.write_all(json)
    }
}

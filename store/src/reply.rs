//! What the journal keeps of a model call.

use crate::Digest;
use serde::{Deserialize, Serialize};
use std::{
    ops::{AddAssign, Deref},
    sync::Arc,
};

/// One paid reply. The replies under one key are a first answer and its repairs or retries, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// Counts the replies under one key from 0.
    pub attempt: u32,
    /// As the model wrote it.
    pub text: String,
    pub ending: Ending,
    /// The model that the server said had answered.
    pub model: String,
    pub usage: Usage,
    /// US dollars, where the price was known.
    pub cost: Option<f64>,
    /// Its part in the call. The first release stored none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<Share>,
}

/// One call can answer several keys. Each then has a reply with its own part of the text, tokens and cost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// How many keys the call was for.
    pub members: u32,
    /// True for exactly one of them, so that the call is counted once.
    pub has_call: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaw: Option<Flaw>,
}

/// Why a reply is of no use, where its own text and ending do not show it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// This key's part of the call's text is malformed or unfinished.
    Faulty,
    /// The call's text has no part for this key.
    Absent,
    /// The server seems to have read only part of the request.
    PromptCut,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Complete,
    /// Cut off under this output limit.
    Truncated {
        limit: u32,
    },
    Refused,
}

/// Tokens billed. The three kinds of input do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// The request that a reply answered. The default stands for one that is not known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Asked {
    /// The model and its settings, in a form that only the caller understands.
    pub settings: Arc<str>,
    /// Role and text. The journal stores each distinct text once.
    pub messages: Vec<(String, Hashed)>,
}

/// A text and its digest, so that a caller who has the digest need not have it taken again.
#[derive(Clone, Debug, PartialEq)]
pub struct Hashed {
    pub digest: Digest,
    pub text: Arc<str>,
}

impl<T: Into<Arc<str>>> From<T> for Hashed {
    fn from(text: T) -> Self {
        let text = text.into();
        Self { digest: Digest::of(text.as_bytes()), text }
    }
}

impl Deref for Hashed {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Usage {
    /// The three kinds of input together.
    pub fn prompt(&self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cache_read += other.cache_read;
        self.cache_write += other.cache_write;
        self.output += other.output;
    }
}

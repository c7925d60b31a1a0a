//! Prompts: from a manifest and its files to a provider-neutral request.

mod request;

pub use request::{Layout, Message, Request, Role, Schema};

//! Prompts: from a manifest and its files to a provider-neutral request.

mod manifest;
mod render;
mod request;
mod text;

pub use manifest::{Library, Loader, PromptError, Subject, is_named};
pub use render::{Prompt, Slot};
pub use request::{Layout, Message, Request, Role, Schema, SchemaSize, all_properties, properties};
pub use text::{Text, Texts};

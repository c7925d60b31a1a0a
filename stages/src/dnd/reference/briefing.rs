//! All that an extractor is told about one chunk.

use super::Table;
use crate::{
    chunk::Excerpt,
    names::{Entry, Names, one_line},
    prompt::{Prompt, Request, Schema, Slot},
};
use std::{borrow::Cow, sync::Arc};

/// A model gets this as a prompt, and the built-in rules get it as it is.
#[derive(Clone, Copy, Debug)]
pub struct Briefing<'a> {
    pub excerpt: &'a Excerpt,
    pub table: &'a Table,
    pub glossary: &'a Names,
    /// The NPCs or items of this chunk; empty for a lane that no registry grounds.
    pub registry: &'a Names,
    /// The spells named in this chunk, with the variants met here; empty outside the spell lane.
    pub catalog: &'a Names,
}

impl Briefing<'_> {
    /// `script` is this briefing's excerpt, and `people` lists its own or, where a layout shares them, the session's.
    pub fn request(&self, script: &str, people: &str, prompt: &Prompt, schema: &Arc<Schema>) -> Request {
        let listed = |names: &Names| bullets(names.entries().iter().map(Entry::described)).into();
        prompt.render(schema, self.excerpt.rendered(), |slot| match slot {
            Slot::Transcript => Cow::Borrowed(script),
            Slot::Table => Cow::Borrowed(people),
            Slot::Glossary => listed(self.glossary),
            Slot::Registry => listed(self.registry),
            Slot::Catalog => listed(self.catalog),
            Slot::Schema | Slot::Notes => Cow::Borrowed(""),
        })
    }
}

/// One line each, so that no name or note can pass for a line of the transcript.
pub(super) fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {}", one_line(&item))).collect::<Vec<_>>().join("\n")
}

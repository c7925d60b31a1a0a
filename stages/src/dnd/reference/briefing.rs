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
    /// The prompt's transcript is this briefing's excerpt by construction, so only emptiness is left to check.
    pub fn request(&self, prompt: &Prompt, schema: &Arc<Schema>) -> Result<Request, String> {
        if self.excerpt.is_empty() {
            return Err("the chunk has no units".into());
        }
        Ok(prompt.render(schema, self.excerpt.rendered(), |slot| match slot {
            Slot::Transcript => Cow::Borrowed(self.excerpt.numbered()),
            Slot::Table => Cow::Borrowed(self.table.described.get_or_init(|| self.people()).as_str()),
            Slot::Glossary => bullets(self.glossary.entries().iter().map(described)).into(),
            Slot::Registry => bullets(self.registry.entries().iter().map(described)).into(),
            Slot::Catalog => bullets(self.catalog.entries().iter().map(described)).into(),
            Slot::Schema => Cow::Borrowed(""),
        }))
    }

    fn people(&self) -> String {
        let gms = self.table.gms().iter().map(|gm| format!("{gm} is the game master"));
        let party = self.table.party().iter().map(|member| {
            let character = described(&Entry::new(&member.character, &member.aliases));
            match &member.player {
                Some(player) => format!("{player} plays {character}"),
                None => format!("{character} is in the party"),
            }
        });
        bullets(gms.chain(party).chain(self.table.guests().iter().map(|guest| format!("{guest} is a guest"))))
    }
}

fn described(entry: &Entry) -> String {
    let mut text = entry.name.clone();
    if !entry.aliases.is_empty() {
        text += &format!(" (also: {})", entry.aliases.join(", "));
    }
    if let Some(note) = &entry.note {
        text += &format!(": {note}");
    }
    text
}

/// One line each, so that no name or note can pass for a line of the transcript.
fn bullets(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {}", one_line(&item))).collect::<Vec<_>>().join("\n")
}

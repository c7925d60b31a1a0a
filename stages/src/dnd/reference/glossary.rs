//! The part of the glossary that some speech mentions.

use crate::{chunk::Excerpt, names::Names};

/// The entries that `excerpt` mentions: by name or alias, misspelt, or by the first of several names.
pub fn mentioned(glossary: &Names, excerpt: &Excerpt) -> Names {
    if glossary.is_empty() { Names::default() } else { glossary.mentioned_in(excerpt.numbered(), excerpt.folded()) }
}

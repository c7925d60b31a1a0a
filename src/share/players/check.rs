//! The last check: finished bytes are searched for every hidden name and line.

use super::Secrets;
use crate::{Error, Result};
use regex::Regex;
use std::{borrow::Cow, sync::LazyLock};

impl Secrets {
    /// Fails if `bytes`, or the `path` that they go by, hold a hidden name or quote a hidden line. The path's
    /// extension says how to read them. The error names what was found, so it is not for players to see.
    pub fn check(&self, path: &str, bytes: &[u8]) -> Result<()> {
        // The site's own style sheet and scripts are the same for every campaign.
        if (self.names.is_empty() && self.lines.is_empty()) || path.starts_with("assets/") {
            return Ok(());
        }
        let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        let text = String::from_utf8_lossy(bytes);
        let text = match extension {
            "html" => without_markup(&text).into(),
            "js" | "json" => unescaped(&text),
            _ => Cow::Borrowed(&*text),
        };
        let text = html_escape::decode_html_entities(&text);
        let found = stem
            .split('/')
            .chain(text.split(['\n', '"']))
            .filter(|it| !it.is_empty())
            .find_map(|piece| self.found_in(piece));
        found.map_or(Ok(()), |found| {
            Err(Error::usage(format!("`{path}` would show players {found}")).hinting(
                "nothing was written; if it comes from the settings, as a lane's or a character's name does, change it there",
            ))
        })
    }

    /// What `text` holds that is secret beyond doubt, in words.
    pub fn found_in(&self, text: &str) -> Option<String> {
        let name = self.names.beyond_doubt(text).map(|name| format!("the hidden name `{name}`"));
        name.or_else(|| self.lines.are_in(text).then(|| "the words of a hidden line".to_owned()))
    }
}

/// The text of a page and the values of its attributes, without the words of HTML itself, which an NPC may share.
fn without_markup(page: &str) -> String {
    const OURS: [&str; 6] = ["class=", "style=", "rel=", "role=", "type=", "name="];
    let mut text = String::with_capacity(page.len());
    for (tag, after) in page.split('<').map(|piece| piece.split_once('>').unwrap_or(("", piece))) {
        let mut pieces = tag.split('"');
        while let (Some(key), Some(value)) = (pieces.next(), pieces.next()) {
            if !OURS.iter().any(|ours| key.ends_with(ours)) {
                text.extend(["\n", value]);
            }
        }
        text.extend(["\n", after]);
    }
    text
}

fn unescaped(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\(u[0-9a-fA-F]{4}|[nrt\\])").expect("it is valid"));
    ESCAPE.replace_all(json, " ")
}

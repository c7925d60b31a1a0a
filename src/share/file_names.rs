//! File names made from what people and models call things.

use stages::names::Folded;
use std::collections::HashMap;

/// Gives out the stems of one folder's files. They are safe on Windows, macOS and Linux, in a URL's
/// path once spaces are gone, and in a wikilink.
#[derive(Default)]
pub struct Stems {
    /// How often each was asked for, blind to case and accents as some file systems are.
    taken: HashMap<String, usize>,
}

const LONGEST_BYTES: usize = 80;

impl Stems {
    /// `Old Maud's "Boat"` as `Old Mauds Boat`.
    pub fn claim(&mut self, name: &str) -> String {
        let wanted = stem(name);
        let mut stem = wanted.clone();
        while self.taken.contains_key(&folded(&stem)) {
            let count = self.taken.entry(folded(&wanted)).or_default();
            *count += 1;
            stem = format!("{wanted} {count}");
        }
        self.taken.insert(folded(&stem), 1);
        stem
    }

    /// As `old-mauds-boat`.
    pub fn claim_slug(&mut self, name: &str) -> String {
        self.claim(&name.to_lowercase()).replace(' ', "-")
    }
}

fn stem(name: &str) -> String {
    let name = name.replace(['\'', '’'], "");
    let words =
        name.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_').map(|word| word.trim_matches(['-', '_']));
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let stem = stem[..stem.floor_char_boundary(LONGEST_BYTES)].trim_end();
    match folded(stem).trim().as_bytes() {
        [] => "unnamed".to_owned(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9'] => {
            format!("{stem}_")
        }
        _ => stem.to_owned(),
    }
}

fn folded(stem: &str) -> String {
    Folded::new(stem).as_str().to_owned()
}

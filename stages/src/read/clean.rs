//! Removes the differences between files that their readers cannot see.

use crate::names::breaks_line;
use regex::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A unit's text or label: trimmed, on one line, composed (NFC), and free of invisible characters.
pub fn speech(text: String) -> String {
    if is_printable_ascii(&text) {
        let trimmed = text.trim_ascii();
        return if trimmed.len() == text.len() { text } else { trimmed.to_owned() };
    }
    let visible: String = uncoloured(&text).chars().filter_map(visible).collect();
    let composed = if is_nfc(&visible) { visible } else { visible.nfc().collect() };
    let lines: Vec<_> = composed.split(breaks_line).map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join(" ").replace('\t', " ")
}

/// A whole file with `\n` for its line ends, and with no invisible character to hide a time or a label.
pub fn page(text: &str) -> String {
    let mut page = String::with_capacity(text.len());
    for line in uncoloured(text).split_inclusive('\n') {
        let ended = line.strip_suffix('\n');
        // Windows programs that translate line ends twice write `\r\r\n`.
        match ended.map_or(line, |line| line.trim_end_matches('\r')) {
            line if is_printable_ascii(line) => page.push_str(line),
            line => page.extend(line.chars().filter_map(|c| if c == '\r' { Some('\n') } else { visible(c) })),
        }
        page.extend(ended.map(|_| '\n'));
    }
    page
}

fn is_printable_ascii(text: &str) -> bool {
    // A fold has no early exit, so it compiles to vector instructions.
    text.bytes().fold(true, |printable, byte| printable & (b' '..=b'~').contains(&byte))
}

/// Output saved from a terminal keeps its colour codes.
fn uncoloured(text: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("the pattern is valid"));
    if text.contains('\x1b') { COLOUR.replace_all(text, "") } else { Cow::Borrowed(text) }
}

/// Joiners are kept: emoji and several scripts need them.
fn visible(c: char) -> Option<char> {
    match c {
        ' '..='~' | '\t' => Some(c),
        '\u{a0}' | '\u{2007}' | '\u{202f}' => Some(' '),
        '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        _ => (breaks_line(c) || !c.is_control()).then_some(c),
    }
}

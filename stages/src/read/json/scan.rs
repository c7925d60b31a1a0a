//! One pass over JSON before it is parsed.

use crate::read::fault::{Fault, line_after};
use crate::read::limits;
use std::borrow::Cow;

/// What Python writes for numbers that JSON cannot hold.
const NOT_NUMBERS: [&str; 4] = ["NaN", "-NaN", "Infinity", "-Infinity"];

/// Holds the text to the limits, and writes `null` for each bare `NaN` or `Infinity`.
pub fn strict(text: &str) -> Result<Cow<'_, str>, Fault> {
    let bytes = text.as_bytes();
    let mut repaired = String::new();
    let (mut at, mut copied, mut depth, mut containers) = (0, 0, 0_usize, 0);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at = closing_quote(bytes, at + 1),
            b'{' | b'[' => {
                depth += 1;
                containers += 1;
                limits::JSON_DEPTH.check(depth).map_err(|fault| fault.at(line_after(&text[..at])))?;
                limits::JSON_CONTAINERS.check(containers)?;
            }
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'N' | b'I' | b'-' => {
                if let Some(word) = NOT_NUMBERS.iter().find(|word| text[at..].starts_with(**word)) {
                    repaired.extend([&text[copied..at], "null"]);
                    copied = at + word.len();
                    at = copied - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    Ok(if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(repaired + &text[copied..]) })
}

fn closing_quote(bytes: &[u8], mut at: usize) -> usize {
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + found] == b'"' {
            return at + found;
        }
        at += found + 2;
    }
    bytes.len()
}

//! Numbers and sentences, made fit for a screen of 80 columns.

use super::screen::safe;
use crate::engine::Bill;
pub use crate::numbers::{counted, number};
use console::{measure_text_width, truncate_str};
use serde_json::Value;

pub const WIDTH: usize = 80;
/// What a terminal of 24 lines has left beside the command and the next prompt.
pub const SCREEN_LINES: usize = 22;

/// `text` after `lead`, broken at spaces, with later lines indented as far. A no-break space keeps
/// two words together, and is printed as a plain one.
pub fn wrapped(lead: &str, text: &str) -> String {
    let indent = " ".repeat(measure_text_width(lead));
    let options = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&safe(text), options).replace('\u{a0}', " ") + "\n"
}

/// `text` after `lead`, cut short to one line.
pub fn clipped(lead: &str, text: &str) -> String {
    format!("{lead}{}\n", truncate_str(&safe(text), WIDTH.saturating_sub(measure_text_width(lead)).max(1), "…"))
}

/// To about three digits, as in `12.4k`.
pub fn rounded(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        _ if seconds < 0.9995 => format!("{:.0} ms", seconds * 1e3),
        ..10 if seconds.fract() > 0.0 => format!("{seconds:.1} s"),
        whole @ ..120 => format!("{whole} s"),
        whole @ ..7200 => format!("{} min", (whole + 30) / 60),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// Small sums keep the digits that show that they are not nothing.
pub fn dollars(amount: f64) -> String {
    format!("${amount:.*}", if amount > 0.0 && amount < 0.01 { 4 } else { 2 })
}

pub fn cost_suffix(bill: &Bill) -> String {
    bill.cost.map(|cost| format!(", {}", dollars(cost))).unwrap_or_default()
}

pub fn is_stated(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
}

/// A JSON value without its punctuation.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => fields.values().map(plain).collect::<Vec<_>>().join(": "),
        other => other.to_string(),
    }
}

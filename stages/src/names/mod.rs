//! Comparing names, and finding them in speech.

mod folded;
mod list;
mod spelling;
mod titles;

pub use folded::{Folded, key};
pub use list::{Entry, Names};
pub use spelling::{near_miss, sound};
pub use titles::{is_proper, is_title, without_article};

/// `text` on one line, with single spaces between its words.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

//! Counts as people read them, on the screen and on a page.

/// With commas between the thousands.
pub fn number(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

/// Such as `1 call` or `1,200 calls`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

//! Numbers as people say them.

use crate::chunk::{Word, WordId};
use std::sync::LazyLock;

/// In words, as "three thousand two hundred and forty five" has.
pub const LONGEST_NUMBER: usize = 7;

/// The number with which `words` start, and how many words it takes: "two hundred and five" takes four.
pub fn number(words: &[Word]) -> Option<(i64, usize)> {
    let (mut total, mut group, mut length) = (0, 0, 0);
    // The next word must be worth less than this, unless it multiplies.
    let mut room = i64::MAX;
    for (at, word) in words.iter().enumerate().take_while(|(at, word)| *at == 0 || !word.after_pause) {
        match value(word) {
            Some(100) if word.digits.is_none() && group < 100 => (group, room) = (group.max(1) * 100, 100),
            Some(1000) if word.digits.is_none() && total == 0 => (total, group, room) = (group.max(1) * 1000, 0, 1000),
            Some(value) if value < room && (at == 0 || word.digits.is_none()) => {
                group += value;
                room = if value >= 20 && word.digits.is_none() { 10 } else { 0 };
            }
            None if at == length && (100..=1000).contains(&room) && word.id == WordId::of("and") => continue,
            _ => break,
        }
        length = at + 1;
    }
    (length > 0).then_some((total + group, length))
}

fn value(word: &Word) -> Option<i64> {
    static NAMED: LazyLock<Vec<(WordId, i64)>> = LazyLock::new(|| {
        let names = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
            seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand";
        names.split(' ').map(WordId::of).zip((1..20).chain((20..=100).step_by(10)).chain([1000])).collect()
    });
    word.digits.map(i64::from).or_else(|| NAMED.iter().find(|(id, _)| *id == word.id).map(|(_, value)| *value))
}

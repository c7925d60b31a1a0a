//! Amazon Transcribe's words, where its result has no segments.

use super::value::Value;
use crate::document::Unit;
use crate::read::draft;
use serde::Deserialize;

/// A word or a punctuation mark.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item<'a> {
    #[serde(borrow)]
    start_time: Value<'a>,
    end_time: Value<'a>,
    speaker_label: Option<String>,
    alternatives: Vec<Value<'a>>,
}

/// Who speaks from when.
#[derive(Deserialize)]
pub struct Ranges<'a> {
    #[serde(borrow)]
    segments: Vec<Item<'a>>,
}

pub fn words(items: Vec<Item<'_>>, ranges: Option<Ranges<'_>>) -> Vec<Unit> {
    let ranges = ranges.map(|ranges| ranges.segments).unwrap_or_default();
    let mut words: Vec<Unit> = Vec::with_capacity(items.len());
    for item in items {
        let text = item.alternatives.first().and_then(|best| best.get("content").string()).unwrap_or_default();
        let start = item.start_time.time();
        // Only punctuation has no time.
        if let (Some(word), None) = (words.last_mut(), start) {
            word.text.push_str(&text);
            continue;
        }
        let begun = &ranges[..ranges.partition_point(|range| range.start_time.time() <= start)];
        let speaker = item.speaker_label.as_deref().or_else(|| begun.last()?.speaker_label.as_deref());
        words.push(draft::unit(speaker, &text, start, item.end_time.time()));
    }
    words
}

//! The tags and entities inside a cue.

use crate::read::{label::Label, unmarked};
use html_escape::decode_html_entities;
use regex::Regex;
use std::sync::LazyLock;

/// Only the tags that captions use, since speech may hold `<sighs>` or `a < b`.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let tags = [
        r"<v(?:\.[^ \t<>]*)?[ \t]+(?<voice>[^<>]*)>",
        r"</?(?i-u:[cibuv]|ruby|rt|em|strong)(?:\.[^ \t<>]*)?>",
        r"</?(?i-u:font|span|lang)(?:[ .][^<>]*)?>",
        r"(?<break><(?i-u:br) ?/?>)",
        r"<[0-9]+:[0-9:.]+>",
        r"\{\\[^{}]*\}",
    ];
    Regex::new(&tags.join("|")).expect("the pattern is valid")
});

/// A line of a cue as the viewer sees it, or the part of one that a voice tag opens.
#[derive(Default, PartialEq)]
pub struct Row {
    voice: Option<String>,
    pub text: String,
}

impl Row {
    pub fn label(&self) -> Option<Label<'_>> {
        match &self.voice {
            Some(voice) => Label::marked(voice, &self.text),
            None => Label::split(&self.text),
        }
    }
}

pub fn rows(lines: &[&str]) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in lines {
        let mut row = Row::default();
        let mut from = 0;
        for tag in TAG.captures_iter(line) {
            let whole = tag.get_match();
            row.text.push_str(&line[from..whole.start()]);
            from = whole.end();
            if let Some(voice) = tag.name("voice") {
                let voice = Some(decode_html_entities(voice.as_str()).into_owned());
                rows.extend(finished(std::mem::replace(&mut row, Row { voice, text: String::new() })));
            } else if tag.name("break").is_some() {
                rows.extend(finished(std::mem::take(&mut row)));
            }
        }
        row.text.push_str(&line[from..]);
        rows.extend(finished(row));
    }
    rows
}

/// Older Teams transcripts put the name alone on the top row of each cue.
pub fn voice_top_rows(cues: &mut [Vec<Row>]) {
    fn name(rows: &[Row]) -> Option<&str> {
        let top = rows.first().filter(|top| rows.len() > 1 && top.label().is_none() && !top.text.starts_with('['));
        top.map(|top| top.text.as_str()).filter(|text| unmarked::is_name(text))
    }
    if unmarked::are_names(cues.iter().map(|rows| name(rows))) {
        for rows in cues.iter_mut().filter(|rows| name(rows).is_some()) {
            let top = rows.remove(0);
            rows[0].voice = Some(top.text);
        }
    }
}

fn finished(row: Row) -> Option<Row> {
    let text = decode_html_entities(&row.text).trim().to_owned();
    (row.voice.is_some() || !text.is_empty()).then_some(Row { text, ..row })
}

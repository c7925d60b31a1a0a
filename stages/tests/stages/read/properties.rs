use super::formats::FIXTURES;
use super::{attempt, said, webvtt};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;
use std::collections::HashSet;

const NAMES: &[&str] = &["Noor", "Björn Ek", "wren_42", "GM", "Kit (he/him)"];
const WORDS: &[&str] =
    &["the", "Mill", "says:", "12", "10:30", "&", "é", "語", "\"no\"", "it's", "(sighs)", "so,", "x<y", "Go."];
const MARKS: &[&str] = &[
    "\n",
    "\n\n",
    "\r",
    ":",
    ": ",
    "**",
    "[",
    "]",
    "(",
    "<v ",
    "<u>",
    ">",
    " --> ",
    "\"",
    "{",
    "}",
    ",",
    "NaN",
    "é",
    "：",
    "\u{2028}",
    "\u{85}",
    "&#10;",
    "\\n",
    "00:00",
    "9223372036854775807",
    "1e308",
    "# ",
    "---\n",
    "\t",
];

fn conversation() -> impl Strategy<Value = Vec<(&'static str, String)>> {
    vec((select(NAMES), vec(select(WORDS), 1..12).prop_map(|words| words.join(" ") + ".")), 2..20)
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_conversation_reads_back_the_same_from_every_format(turns in conversation()) {
        let each = |write: fn(&str, &str) -> String| -> Vec<_> { turns.iter().map(|(who, text)| write(who, text)).collect() };
        let files = [
            each(|who, text| json!({"speaker": who, "text": text}).to_string()).join("\n"),
            webvtt(&each(|who, text| format!("{who}: {text}"))),
            webvtt(&each(|who, text| format!("<v {who}>{}</v>", text.replace(' ', "\n")))),
            format!("speaker\ttext\n{}", each(|who, text| format!("{who}\t{text}\n")).concat()),
            each(|who, text| format!("{who}: {text}\n")).concat(),
            each(|who, text| format!("**{who}:** {text}\n\n")).concat(),
            each(|who, text| format!("[00:00:01] {who}: {text}\n")).concat(),
            each(|who, text| format!("{who} 00:00:01 {text}\n")).concat(),
            each(|who, text| format!("{who}  0:01\n{text}\n\n")).concat(),
        ];
        for file in files {
            prop_assert_eq!(said(&file), each(|who, text| format!("{who}|{text}")), "{}", file);
        }
    }

    #[test]
    fn no_word_is_lost_however_the_lines_are_wrapped(turns in conversation(), every in 1..6_usize) {
        let wrap = |(who, text): &(&str, String)| {
            let words: Vec<_> = text.split(' ').collect();
            format!("{who}: {}", words.chunks(every).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n"))
        };
        let wrapped: Vec<_> = turns.iter().map(wrap).collect();
        let letters = |text: String| text.replace(|c: char| !c.is_alphabetic(), "");
        for file in [webvtt(&wrapped), wrapped.join("\n")] {
            prop_assert_eq!(letters(said(&file).concat()), letters(wrapped.concat()), "{}", file);
        }
    }

    #[test]
    fn a_damaged_file_gives_sound_units_or_a_refusal(
        fixture in any::<Index>(),
        edits in vec((any::<Index>(), 0..20_usize, select(MARKS)), 1..6),
    ) {
        let mut bytes = fixture.get(FIXTURES).bytes.to_vec();
        for (at, removed, mark) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), mark.bytes());
        }
        let mut ids = HashSet::new();
        for unit in attempt(&bytes).map(|reading| reading.units).unwrap_or_default() {
            prop_assert!(unit.id >= 0 && ids.insert(unit.id));
            prop_assert!(!unit.text.is_empty() && unit.text == unit.text.trim());
            let has_break = unit.text.contains(|c: char| c.is_control() || c == '\u{2028}');
            prop_assert!(!has_break && unit.start.is_none_or(f64::is_finite));
        }
    }

    #[test]
    fn a_word_inserted_in_unpunctuated_text_moves_only_nearby_cuts(words in vec(0..500_u16, 600), at in any::<Index>()) {
        let mut words: Vec<_> = words.iter().map(|word| format!("w{word}")).collect();
        let before = said(words.join(" "));
        prop_assert_eq!(before.join(" ").replace('|', ""), words.join(" "));
        words.insert(at.index(words.len()), "suddenly".into());
        let changed = said(words.join(" ")).iter().filter(|unit| !before.contains(unit)).count();
        prop_assert!(before.len() > 10 && changed <= 4, "{changed} of {} changed", before.len());
    }
}

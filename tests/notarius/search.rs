//! `notarius search`. A browser test holds the site's search to the same results.

use crate::table::Table;
use serde_json::Value;

pub const TALK: &str = "\
Ysane: The plan went poorly.
Ysane: Orlo waves from the quay, poorlo and all.
Ysane: Captain Ambrosine keeps the second key.
Noor: The key is second to none, said Ambrosene’s mate.
Ysane: Orlon draws a longblade.
Noor: A blade for Ka'thuun, and a Crème bun on the Straße.
Ysane: 明日は東京へ行く。 ΟΔΟΣ 4711
";

/// One for each rule.
pub const QUERIES: [&str; 13] = [
    "Ambrossine",
    "ambrosine",
    "Abmrosine's",
    "Orlo",
    "blade",
    "“second key”",
    "who has the second key?",
    "where is Ambrosine skulking",
    "the",
    "noor key",
    "kathuun creme strasse",
    "東京 οδος",
    "4712",
];

fn table() -> Table {
    let table = Table::empty();
    table.write("notarius.toml", "gm = 'Ysane'\n[[party]]\nplayer = 'Noor'\ncharacter = 'Wren'\n");
    table.write("sessions/s1.txt", TALK);
    table.run();
    table
}

fn citations(found: &Value) -> Vec<String> {
    let hits = found["lines"].as_array().unwrap().iter();
    hits.map(|hit| format!("{} {}", hit["session"].as_str().unwrap(), hit["citation"].as_str().unwrap())).collect()
}

#[test]
fn lines_are_found_through_misspellings_and_ranked_by_how_close_they_are() {
    let table = table();
    let expected: [&[u8]; 13] =
        [&[3, 4], &[3, 4], &[3, 4], &[2, 5], &[6, 5], &[3], &[4, 3], &[3, 4], &[6, 4, 3, 2, 1], &[4], &[6], &[7], &[]];
    for (words, lines) in QUERIES.into_iter().zip(expected) {
        let found = table.json(&["search", words]);
        assert_eq!(citations(&found), Vec::from_iter(lines.iter().map(|line| format!("s1 line {line}"))), "{words}");
        assert_eq!(found["is_partial"], words.ends_with("skulking"), "{words}");
    }
    assert_eq!(citations(&table.json(&["search", "second", "key"])), ["s1 line 3", "s1 line 4"]);
    assert_eq!(table.json(&["search", "Noor"])["total_lines"], 0);
    assert_eq!(table.json(&["search", "\"third key\" Ambrosine"])["total_lines"], 0);
}

/// Captions, as speech-to-text cuts them.
pub const CUES: &str = "\
Ysane: Behind the altar lies a silver
Ysane: thimble
Ysane: of great age, wrapped in grey
Noor: wool socks are what I need.
";

#[test]
fn a_phrase_is_found_across_the_lines_of_one_speaker() {
    let table = table();
    table.write("sessions/s2.txt", CUES);
    table.run();
    let search = |words| citations(&table.json(&["search", words]));
    assert_eq!(search("\"silver thimble\""), ["s2 lines 1–2"]);
    assert_eq!(search("silver thimbel of great age"), ["s2 lines 1–3"]);
    assert_eq!(search("thimble"), ["s2 line 2"]);
    assert!(search("\"grey wool\"").is_empty() && search("\"4711 behind\"").is_empty());
    let found = table.json(&["search", "silver thimble"]);
    assert_eq!(found["lines"][0]["text"], "Behind the altar lies a silver thimble");
}

#[test]
fn hits_are_ordered_filtered_and_paged() {
    let table = table();
    table.write("sessions/s2.txt", TALK.replace("4711", "815"));
    table.run();
    let search = |options: &str| table.json(&[vec!["search", "key"], options.split(' ').collect()].concat());
    assert_eq!(citations(&search("--order oldest --limit 3")), ["s1 line 3", "s1 line 4", "s2 line 3"]);
    assert_eq!(search("--limit 3")["next_page"], 2);
    let last = search("--order newest --limit 3 --page 2");
    assert_eq!((citations(&last), &last["next_page"]), (vec!["s1 line 3".to_owned()], &Value::Null));
    assert_eq!(citations(&search("--session s1")), ["s1 line 4", "s1 line 3"]);
    assert!(table.say(&["search", "key", "--session", "s3"]).err.contains("no session `s3`"));
    assert_eq!(table.say(&["search", &"key ".repeat(100)]).status, 2);
}

#[test]
fn a_long_line_is_cut_to_the_words_that_were_found() {
    let table = table();
    let filler = "We walk on past the hedges. ".repeat(40);
    table.edit("s1", |lines| lines.push(format!("Ysane: {filler}A heron stands there. {filler}")));
    table.run();
    let found = table.json(&["search", "the heron"]);
    let text = found["lines"][0]["text"].as_str().unwrap();
    assert!(text.contains("A heron stands") && text.len() < 320, "{text}");
}

#[test]
fn players_do_not_find_what_is_hidden() {
    let table = Table::with_model();
    table.run();
    table.json(&["fix", "hide", "Tolliver"]);
    assert!(table.say(&["search", "Toliver"]).out.contains("Tolliver"));
    assert!(!table.say(&["search", "Toliver", "--players"]).out.contains("Tolliver"));
    assert!(table.say(&["search", "Marguerite", "--players"]).out.contains("Marguerite"));
}

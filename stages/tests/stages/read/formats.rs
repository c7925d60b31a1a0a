//! One invented scene, as each producer would write it.

use super::{reading, said, starts, turns};
use notarius_stages::read::{self, Source};

const SCENE: [(&str, &str, f64); 4] = [
    ("Noor", "The mill wheel stops, and a miller in grey waves you in.", 3598.0),
    ("Björn", "Ketch asks: is the flour & salt for sale?", 3601.5),
    ("Noor", "She nods. \"Nine silver.\"", 3605.25),
    ("Wren", "12", 3610.0),
];

pub struct Fixture {
    pub name: &'static str,
    pub bytes: &'static [u8],
    has_speakers: bool,
    start: fn(f64) -> Option<f64>,
}

macro_rules! fixtures {
    ($($name:literal $has_speakers:literal $start:expr;)*) => {
        &[$(Fixture {
            name: $name,
            bytes: include_bytes!(concat!("../../fixtures/read/", $name)),
            has_speakers: $has_speakers,
            start: $start,
        }),*]
    };
}

pub const FIXTURES: &[Fixture] = fixtures! {
    "segments.json" true Some;
    "segments.jsonl" true Some;
    "whisper_cpp.json" false Some;
    "assemblyai.json" true Some;
    "deepgram.json" true Some;
    "elevenlabs.json" true Some;
    "zoom.vtt" true Some;
    "teams.vtt" true Some;
    "utf16.srt" true Some;
    "whisper.tsv" false Some;
    "sheet.csv" true Some;
    "faster_whisper.txt" false Some;
    "whisper_cpp.txt" false Some;
    "tasmas.txt" true Some;
    "bracket_time.txt" true whole_seconds;
    "time_colon.txt" true whole_seconds;
    "name_time.txt" true whole_seconds;
    "otter.txt" true whole_seconds;
    "timed.md" true whole_seconds;
    "bold.md" true |_| None;
    "headings.md" true |_| None;
    "labelled.txt" true |_| None;
    "plain.txt" false |_| None;
};

fn whole_seconds(start: f64) -> Option<f64> {
    Some(start.floor())
}

impl Fixture {
    fn text(&self) -> String {
        read::text(Source { name: self.name, bytes: self.bytes }).unwrap().replace("\r\n", "\n")
    }
}

#[test]
fn every_format_gives_the_same_scene_without_the_help_of_a_file_name() {
    for fixture in FIXTURES {
        let read = reading(fixture.bytes);
        let turn = |(speaker, text, _)| format!("{}|{text}", if fixture.has_speakers { speaker } else { "" });
        assert_eq!(turns(&read), SCENE.map(turn), "{}", fixture.name);
        assert_eq!(starts(&read), SCENE.map(|(_, _, start)| (fixture.start)(start)), "{}", fixture.name);
    }
}

#[test]
fn a_file_saved_another_way_gives_the_same_units() {
    for fixture in FIXTURES {
        let text = fixture.text();
        let saved = [
            format!("\u{feff}{text}").into_bytes(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            format!("\n\n{text}\n\n").into_bytes(),
            text.trim_end().into(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r\r\n").into_bytes(),
            text.replace('\n', " \n").into_bytes(),
            text.replace('ö', "o\u{308}").into_bytes(),
            text.replace("Noor", "\u{200e}Noor\u{200b}").replace("mill ", "mill\u{a0}").into_bytes(),
            text.replace("wheel", "\u{1b}[32mwheel\u{1b}[0m").replace('\u{1b}', escape(fixture)).into_bytes(),
        ];
        for (way, bytes) in saved.iter().enumerate() {
            assert_eq!(reading(bytes).units, reading(fixture.bytes).units, "{}, way {way}", fixture.name);
        }
    }
}

fn escape(fixture: &Fixture) -> &'static str {
    if fixture.name.contains(".json") { "\\u001b" } else { "\u{1b}" }
}

#[test]
fn a_title_on_top_is_not_speech() {
    let titles = [
        "The old mill",
        "# The old mill",
        "Session 4: the old mill",
        "The Long Thaw: Into the Mill",
        "The old mill\n============",
        "Title: The old mill\nDate: 2031-05-17\nPlayers: Björn, Wren",
        "Exported on 17 May 2031.",
        "2031-05-17 20:15:00",
    ];
    let takes_a_title = |name: &str| !name.contains(".json") && !["plain.txt", "bold.md"].contains(&name);
    for fixture in FIXTURES.iter().filter(|fixture| takes_a_title(fixture.name)) {
        for (title, gap) in titles.iter().flat_map(|title| [(title, "\n"), (title, "\n\n")]) {
            let titled = reading(format!("{title}{gap}{}", fixture.text()));
            assert_eq!(titled.units, reading(fixture.bytes).units, "{} under {title:?}{gap:?}", fixture.name);
        }
    }
}

#[test]
fn a_blank_line_after_every_line_changes_nothing() {
    for fixture in FIXTURES.iter().filter(|fixture| fixture.name != "teams.vtt") {
        assert_eq!(said(fixture.text().replace('\n', "\n\n")), said(fixture.bytes), "{}", fixture.name);
    }
}

#[test]
fn quotes_in_whispers_table_are_speech_unless_a_spreadsheet_doubled_them() {
    let table = "start\tend\ttext\n0\t900\t\"Halt, he says\n900\t1800\t\"Run.\"\n1800\t2700\t\"I say \"\"no\"\".\"\n";
    assert_eq!(said(table), ["|\"Halt, he says", "|\"Run.\"", "|I say \"no\"."]);
}

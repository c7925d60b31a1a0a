//! The files that people bring, through a whole run.

use crate::table::{Table, speech};
use serde_json::json;
use std::fs;

pub fn webvtt<T: AsRef<str>>(cues: impl IntoIterator<Item = T>) -> String {
    let cue = |(text, at): (T, u32)| format!("\n{at:02}:00.000 --> {at:02}:01.000\n{}\n", text.as_ref());
    std::iter::once("WEBVTT\n".into()).chain(cues.into_iter().zip(0..).map(cue)).collect()
}

/// Each line of a session as captions of three words, with its speaker.
fn fragments(session: &str) -> Vec<(String, String)> {
    let cut = |(speaker, text): (&str, &str)| {
        Vec::from_iter(Vec::from_iter(text.split(' ')).chunks(3).map(|words| (speaker.to_owned(), words.join(" "))))
    };
    session.lines().filter_map(|line| line.split_once(": ")).flat_map(cut).collect()
}

fn replace(table: &Table, old: &str, new: &str, text: String) {
    fs::remove_file(table.path(old)).unwrap();
    table.write(new, text);
}

#[test]
fn a_folder_of_tracks_is_one_session_and_other_files_get_one_line() {
    let table = Table::empty();
    table.write("notarius.toml", "gm = 'ilse'\n[[party]]\nplayer = 'noor'\ncharacter = 'Wren'\n");
    table.write("night/1-ilse_0.vtt", webvtt(["A gate.", "It burns."]));
    table.write("night/2-noor_0.vtt", webvtt(["I cast Fire Bolt."]));
    ["night/info.txt", "night/1-ilse_0.flac", "night/.DS_Store", "map.png"]
        .iter()
        .for_each(|name| table.write(name, "?"));
    let said = table.say(&["run"]);
    assert_eq!((said.status, said.err.lines().filter(|line| !line.contains("`builtin`")).count()), (0, 1), "{said:?}");
    let cast = &table.records("night", "spells")[0];
    assert_eq!((&cast["caster"], &cast["source_refs"][0]["start_unit_id"]), (&json!("Wren"), &json!(2)));
}

#[test]
fn two_recordings_with_one_id_fail_their_session_and_are_both_named() {
    let table = Table::with_model();
    table.write("sessions/s1.vtt", webvtt(["Noor: Hello."]));
    let said = table.say(&["run"]);
    assert!(said.status == 1 && said.err.contains("s1.txt") && said.err.contains("s1.vtt"), "{said:?}");
    assert!(!table.records("s2", "spells").is_empty());
}

#[test]
fn an_unreadable_transcript_fails_only_its_own_session() {
    let table = Table::with_model();
    table.write("sessions/s3.txt", b"Noor: Hello.\nIlse: Caf\xe9.\n");
    table.write("sessions/s4.json", format!("{{\"segments\": {}", "[".repeat(100)));
    fs::File::create(table.path("sessions/s5.txt")).unwrap().set_len(300 << 20).unwrap();
    let said = table.say(&["run"]);
    let causes = ["s3.txt, line 2", "s4.json, line 1: past the limit", "s5.txt: past the limit of 256 MiB"];
    assert!(said.status == 1 && causes.iter().all(|cause| said.err.contains(cause)), "{said:?}");
    assert!(!table.records("s2", "spells").is_empty());
}

#[test]
fn one_long_line_without_speakers_is_cut_into_chunks_and_yields_records() {
    let table = Table::empty();
    let walk =
        |steps: std::ops::Range<u32>| steps.map(|step| format!("We walk on to stone {step}. ")).collect::<String>();
    table.write("s1.txt", format!("{}You receive 30 gold pieces. {}", walk(0..3300), walk(3300..6600)));
    let (report, _) = table.run();
    assert!(report.stages.iter().any(|row| row.stage == "extract" && row.counts.computed > 8));
    assert_eq!(table.records("s1", "item_occurrences")[0]["source_refs"][0]["start_unit_id"], 3301);
}

#[test]
fn converting_a_file_or_renaming_its_labels_costs_no_call() {
    let table = Table::with_model();
    table.run();
    let lines = speech("s1", 80).replace("Noor:", "NOOR:").replace("Ysane:", "SPEAKER_04:");
    replace(&table, "sessions/s1.txt", "sessions/s1.vtt", webvtt(lines.lines()));
    table.add_settings("[sessions.s1]\nspeakers = { SPEAKER_04 = 'ysane' }");
    assert_eq!(table.run().1, []);
}

#[test]
fn captions_of_a_few_words_share_lines_in_any_format() {
    let table = Table::with_model();
    let size = |calls: Vec<crate::model::Call>| calls.iter().map(|call| call.prompt.len()).sum::<usize>();
    fs::remove_file(table.path("sessions/s2.txt")).unwrap();
    let whole = size(table.run().1);
    let cues = fragments(&speech("s1", 80));
    let captions = webvtt(cues.iter().map(|(speaker, text)| format!("<v {speaker}>{text}")));
    replace(&table, "sessions/s1.txt", "sessions/s1.vtt", captions);
    assert!(size(table.run().1) < whole * 3 / 2);

    let segments = Vec::from_iter(cues.iter().map(|(speaker, text)| json!({"speaker": speaker, "text": text})));
    replace(&table, "sessions/s1.vtt", "sessions/s1.json", json!(segments).to_string());
    assert_eq!(table.run().1, []);
}

use super::{attempt, webvtt};
use notarius_stages::read::{self, Source};

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, line: Option<usize>, cause: &str) {
    let error = attempt(bytes).map(|reading| reading.units.len()).unwrap_err();
    assert!(error.cause.contains(cause), "{error}");
    assert_eq!((error.file.as_str(), error.line), ("night", line), "{error}");
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    assert_refused(b"Noor: Hi.\r\nBj\xf6rn: Hi.", Some(2), "UTF-8");
    assert_refused(b"N\0o\0o\0r\0", Some(1), "UTF-16 without a byte-order mark");
}

#[test]
fn a_file_without_speech_is_refused() {
    assert_refused("", None, "empty");
    for silent in [" \n", "WEBVTT\n\n", r#"{"text": "", "segments": []}"#, "start\tend\ttext\n"] {
        assert_refused(silent, None, "no speech");
    }
}

#[test]
fn a_damaged_file_is_refused_whole() {
    assert_refused("{\"segments\": [\n{\"text\": \"a\"},\n{\"text\": \"b", Some(3), "cut off");
    assert_refused("{\"utterances\":\n[{\"text\": \"a\"},\n{\"text\": [1]}]}", Some(3), "not a string");
    assert_refused("{\"segments\": [{\"text\": \"a\"}]}\n{\"segments\": []}", Some(2), "more text follows");
    assert_refused("The mill\n{\"segments\": [{\"text\": \"a\"}]}", Some(1), "not valid JSON");
    assert_refused(webvtt(&["One."]) + "\n00:02.000 --> 00:0x.000\nTwo.", Some(6), "times");
    assert_refused(webvtt(&["One."]) + "\n00:02.0", Some(6), "cut off");
    assert_refused("start\tend\ttext\n\n0\tsoon\tOne.", Some(3), "not a time");
    assert_refused("Speaker;Start\nNoor;4\n", Some(1), "no `text` column");
}

#[test]
fn a_duplicate_id_is_refused_with_its_place() {
    let segments = "[{\"id\": 2, \"text\": \"a\"},\n{\"id\": 1, \"text\": \"b\"},\n{\"id\": \"2\", \"text\": \"c\"}]";
    assert_refused(segments, Some(3), "id 2, on entries 1 and 3");
    assert_refused("id,speaker,text\n1,Noor,a\n1,Wren,b\n", Some(3), "id 1");
}

#[test]
fn other_json_is_not_taken_for_a_transcript() {
    assert_refused(r#"{"wren_42": "Wren"}"#, None, "not a transcript");
    assert_refused(r#"[{"level": 3}]"#, Some(1), "`text`");
    assert_refused(r#"{"status": "error", "error": "No\u001b audio.", "text": null}"#, None, "\"No audio.\"");
    assert!(read::file(Source { name: "night.json", bytes: b"Bad gateway" }).is_err());
}

#[test]
fn a_document_is_refused_with_the_advice_to_save_it_as_text() {
    for opening in [&b"PK\x03\x04\xff"[..], b"%PDF-1.7", b"{\\rtf1 Noor: Hi.}", b"<!DOCTYPE html>"] {
        assert!(attempt(opening).unwrap_err().hint.contains("save it as text"));
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(format!("{{\"metadata\": {}", "[".repeat(100_000)), Some(1), "64 levels");
    assert_refused(format!("[{{\"speaker\": \"{}\", \"text\": \"a\"}}]", "x".repeat(257)), None, "256 bytes");
    assert_refused("\n".repeat(2_000_001), None, "2000000 lines");
    assert_refused("a\n".repeat(1_000_001), None, "1000000 lines of text");
    assert_refused("a".repeat((16 << 20) + 1), Some(1), "bytes in a line");
    assert_refused(vec![0; read::MAX_FILE_BYTES as usize + 1], None, "256 MiB in a file");
}

/// Twelve turns, each written from its speaker and its second.
fn turns_as(write: impl Fn(&str, usize) -> String) -> String {
    (0..12).map(|at| write(["Ilse", "Noor", "Kit"][at % 3], at)).collect()
}

#[test]
fn speakers_that_would_be_lost_are_named() {
    assert_refused(turns_as(|name, at| format!("{name},\"Door {at}, then.\"\n")), None, "Ilse");
    assert_refused(turns_as(|name, _| format!(r#"{{"text": "Go.", "meta": {{"who": "{name}"}}}}"#)), None, "who");
    let unknown = turns_as(|name, _| format!(r#"{{"text": "Go.", "speaker": "Unknown", "participant": "{name}"}}"#));
    assert_refused(unknown, None, "participant");
    assert_refused(format!("speaker,seat,text\n{}", turns_as(|name, _| format!("Room,{name},Go.\n"))), None, "seat");

    let labelled = turns_as(|name, at| format!("{name}: Door {at}.\n"));
    let above = turns_as(|name, at| format!("{name}  00:{at:02}\nGate {at}.\n\n"));
    assert_refused(labelled.repeat(2) + &above, None, "Ilse  00:00");
    assert_refused(above.repeat(2) + &labelled, None, "Ilse: Door 0.");
}

#[test]
fn bullets_timecodes_and_plain_headers_are_read_and_not_refused() {
    for text in [
        turns_as(|name, at| format!("- **{name}** (00:00:{at:02}): Door {at}.\n")),
        format!("Who,When,Said\n{}", turns_as(|name, at| format!("{name},{at},Door {at}.\n"))),
        format!("Name,Start Time,Text\n{}", turns_as(|name, at| format!("{name},00:00:{at:02}:00,Door {at}.\n"))),
    ] {
        let unit = &attempt(&text).unwrap().units[4];
        assert_eq!((unit.speaker.as_deref(), &*unit.text, unit.start), (Some("Noor"), "Door 4.", Some(4.0)), "{text}");
    }
}

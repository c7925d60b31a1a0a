use super::{ids, turns, webvtt};
use notarius_stages::read::{self, ReadError, Reading, Source};
use serde_json::json;

fn merge(files: &[(&str, &str)]) -> Result<Reading, ReadError> {
    read::session("s4", &files.iter().map(|(name, text)| Source { name, bytes: text.as_bytes() }).collect::<Vec<_>>(), true)
}

fn track(segments: &[(Option<f64>, &str)]) -> String {
    let segment = |(id, (start, text))| json!({"id": id, "start": start, "text": text});
    json!({ "segments": segments.iter().copied().enumerate().map(segment).collect::<Vec<_>>() }).to_string()
}

#[test]
fn tracks_merge_by_time_and_take_their_speakers_from_their_names() {
    let noor = track(&[(Some(1.0), "One."), (None, "Two."), (Some(9.0), "Four.")]);
    let wren = track(&[(Some(5.0), "Three.")]);
    let files = [("1-noor.k_0.ogg.words.json", &*noor), ("2-wren_42.json", &wren), ("3-music.json", &track(&[]))];
    let read = merge(&files).unwrap();
    assert_eq!(turns(&read), ["noor.k|One.", "noor.k|Two.", "wren_42|Three.", "noor.k|Four."]);
    assert_eq!(ids(&read), [1, 2, 3, 4]);
}

#[test]
fn a_track_in_several_formats_and_a_merged_copy_count_once() {
    let files = [
        ("1-noor.json", &*track(&[(Some(0.0), "One.")])),
        ("1-noor.txt", "One."),
        ("1-noor.vtt", &webvtt(&["One."])),
        ("transcript.txt", "Noor: One."),
    ];
    let read = merge(&files).unwrap();
    assert_eq!((turns(&read), read.warnings.len()), (vec!["noor|One.".into()], 3));
}

#[test]
fn a_file_that_cannot_be_merged_fails_the_folder_by_name() {
    let sound = track(&[(Some(0.0), "One.")]);
    for bad in ["Two.", "{\"segments\": [", &webvtt(&["Noor: Two.", "Wren: Three."])] {
        assert_eq!(merge(&[("1-noor.json", &sound), ("2-wren.txt", bad)]).unwrap_err().file, "s4/2-wren.txt");
    }
    assert_eq!(merge(&[("1-noor.json", &track(&[]))]).unwrap_err().file, "s4");
}

#[test]
fn a_folder_with_one_transcript_of_everybody_is_that_transcript() {
    let read = merge(&[("meeting.vtt", &webvtt(&["Noor: One.", "Wren: Two."]))]).unwrap();
    assert_eq!(turns(&read), ["Noor|One.", "Wren|Two."]);
}

#[test]
fn only_what_is_plainly_no_transcript_is_passed_over() {
    for name in
        ["1-noor.FLAC", "info.txt", ".DS_Store", "s4.txt~", "~$s4.docx", "README.md", "notarius.toml", "Thumbs.db"]
    {
        assert!(read::passed_over(name).is_some(), "{name}");
    }
    for name in ["s4", "s4.docx", "s4.pdf", "1-noor.flac.json", "information.txt"] {
        assert_eq!(read::passed_over(name), None, "{name}");
    }
}

#[test]
fn a_session_is_named_without_its_last_extension() {
    assert_eq!(["s4.json", "4.5.txt", "s4"].map(read::stem), ["s4", "4.5", "s4"]);
}

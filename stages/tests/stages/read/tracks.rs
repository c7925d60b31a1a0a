use super::{ids, starts, turns, webvtt};
use notarius_stages::read::{self, ReadError, Reading, Source};
use serde_json::json;

fn merge(files: &[(&str, &str)]) -> Result<Reading, ReadError> {
    read::session(
        "s4",
        &files.iter().map(|(name, text)| Source { name, bytes: text.as_bytes() }).collect::<Vec<_>>(),
        true,
    )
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
fn a_file_that_cannot_be_merged_fails_the_folder_by_name() {
    let sound = track(&[(Some(0.0), "One.")]);
    for bad in ["Two.", "{\"segments\": [", &webvtt(&["Noor: Two.", "Wren: Three."])] {
        assert_eq!(merge(&[("1-noor.json", &sound), ("2-wren.txt", bad)]).unwrap_err().file, "2-wren.txt");
    }
    assert_eq!(merge(&[("1-noor.json", &track(&[]))]).unwrap_err().file, "s4");
}

#[test]
fn each_part_goes_on_from_the_end_of_the_one_before() {
    let (first, second) = (webvtt(&["One.", "Two."]), webvtt(&["Three."]));
    let sources =
        [("part1.vtt", &first), ("part2.vtt", &second)].map(|(name, text)| Source { name, bytes: text.as_bytes() });
    let read = read::session("s4", &sources, false).unwrap();
    assert_eq!((turns(&read), ids(&read)), (vec!["|One.".into(), "|Two.".into(), "|Three.".into()], vec![1, 2, 3]));
    assert_eq!(starts(&read), [0.0, 1.0, 2.0].map(Some));
}

#[test]
fn parts_of_tracks_are_merged_each_by_itself_and_keep_a_clock_that_ran_on() {
    let at = |start, text| track(&[(Some(start), text)]);
    let files = [
        ("a/1-noor.json", &*at(9.0, "Two.")),
        ("a/2-wren.json", &at(1.0, "One.")),
        ("b/1-noor.json", &at(991.0, "Three.")),
        ("c/2-wren.json", &at(1005.0, "Four.")),
    ];
    let read = merge(&files).unwrap();
    assert_eq!(turns(&read), ["wren|One.", "noor|Two.", "noor|Three.", "wren|Four."]);
    assert_eq!(starts(&read), [1.0, 9.0, 1000.0, 1005.0].map(Some));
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

use super::{ids, reading, said, starts, turns};
use serde_json::{Value, json};

fn with_ids(ids: &[Value]) -> String {
    json!({ "segments": ids.iter().map(|id| json!({ "id": id, "text": "Hm." })).collect::<Vec<_>>() }).to_string()
}

#[test]
fn ids_come_from_the_file_and_missing_ones_follow_the_largest() {
    assert_eq!(ids(&reading(with_ids(&[json!(7), json!(null), json!("0"), json!(-2), json!(3.0)]))), [7, 8, 0, 9, 3]);
    assert_eq!(ids(&reading(with_ids(&[json!("a"), json!("a")]))), [1, 2]);
    assert_eq!(ids(&reading(with_ids(&[json!(i64::MAX), json!(null), json!(1)]))), [i64::MAX, 2, 1]);
}

#[test]
fn a_key_that_is_not_read_changes_nothing() {
    let plain = r#"{"segments": [{"id": 4, "start": 1.5, "end": null, "speaker": "Bj\u00f6rn", "text": " \"Hm.\""}]}"#;
    assert_eq!(said(plain), ["Björn|\"Hm.\""]);
    assert_eq!(reading(plain.replace("\"id\"", "\"seek\": 0, \"id\"")), reading(plain));
}

#[test]
fn pythons_nan_is_null_outside_strings() {
    let read = reading(r#"{"segments": [{"start": NaN, "end": -Infinity, "speaker": NaN, "text": "\"NaN\" is odd"}]}"#);
    assert_eq!((turns(&read), starts(&read)), (vec!["|\"NaN\" is odd".into()], vec![None]));
}

#[test]
fn speakers_may_be_numbers_or_objects_and_are_never_inherited() {
    let list = json!([{"speaker": 0, "text": "a"}, {"text": "b"}, {"speaker": {"name": " Wren "}, "text": 12}]);
    assert_eq!(said(list.to_string()), ["0|a", "|b", "Wren|12"]);
}

#[test]
fn every_kind_of_line_break_becomes_one_space() {
    let text = " a \r\n\r\n b\u{2028}c\u{85}d\u{b}e\u{2029}";
    assert_eq!(said(json!([{ "text": text }, { "text": " \n" }]).to_string()), ["|a b c d e"]);
}

#[test]
fn a_segment_without_text_is_made_of_its_words_or_reported() {
    let list = json!([{"words": [{"text": "So"}, {"text": "[*]"}, {"word": " yes."}]}, {"txet": "Lost?"}]);
    let read = reading(list.to_string());
    assert_eq!(turns(&read), ["|So yes."]);
    assert!(read.warnings[0].contains("without a `text`"));
}

#[test]
fn words_without_speakers_form_timed_sentences() {
    let words = [("Go", 1.0), ("on.", 1.5), ("Now.", 2.5)].map(|(word, start)| json!({"word": word, "start": start}));
    let read = reading(json!({ "words": words }).to_string());
    assert_eq!((turns(&read), starts(&read)), (vec!["|Go on.".into(), "|Now.".into()], vec![Some(1.0), Some(2.5)]));
}

#[test]
fn a_huge_segment_is_split_at_sentences_and_its_neighbours_keep_their_ids() {
    let list = json!([{"id": 5, "speaker": "Noor", "text": "It rains. ".repeat(2000)}, {"id": 6, "text": "Still?"}]);
    let read = reading(list.to_string());
    assert_eq!(turns(&read)[..2000], ["Noor|It rains."; 2000]);
    assert_eq!([ids(&read)[0], ids(&read)[1], ids(&read)[2000]], [5, 7, 6]);
}

#[test]
fn discord_gives_what_people_and_dice_bots_wrote_timed_from_the_first_of_it() {
    let message = |kind: &str, time: &str, is_bot: bool, content: &str, embeds: Value| {
        let author = json!({"name": "account", "nickname": "Ketch", "isBot": is_bot});
        json!({"type": kind, "timestamp": format!("2031-05-17T{time}"), "author": author, "content": content, "embeds": embeds})
    };
    let roll = json!([{"title": "Attack", "description": "A hit.", "fields": [{"name": "Damage", "value": "7"}]}]);
    let messages = [
        message("GuildMemberJoin", "19:00:00+02:00", false, "Joined the server.", json!([])),
        message("Default", "19:30:00+02:00", false, "", json!([])),
        message("Reply", "20:00:00+02:00", false, "See\nhttps://example.com", json!([{"title": "A page"}])),
        message("20", "18:00:01.25Z", true, "", roll),
    ];
    let read = reading(json!({"guild": {}, "messages": messages}).to_string());
    assert_eq!(turns(&read), ["Ketch|See https://example.com", "account|Attack A hit. Damage: 7"]);
    assert_eq!(starts(&read), [Some(0.0), Some(1.25)]);
}

#[test]
fn the_unit_of_bare_times_shows_in_the_pace_of_speech() {
    for per_second in [1, 100, 1000] {
        let segment = |start: i32| json!({"start": start * per_second, "stop": (start + 3) * per_second, "text": "We cross the old bridge at dusk, one by one."});
        assert_eq!(starts(&reading(json!({"segments": [segment(2), segment(7)]}).to_string())), [Some(2.0), Some(7.0)]);
    }
}

#[test]
fn words_take_their_speakers_from_ranges_of_time() {
    let word = |start: &str, text: &str| json!({"start_time": start, "alternatives": [{"content": text}]});
    let items =
        json!([word("1.0", "Halt"), {"alternatives": [{"content": "!"}]}, word("2.0", "Why"), word("2.5", "so")]);
    let ranges =
        json!([{"start_time": "1.0", "speaker_label": "spk_0"}, {"start_time": "2.0", "speaker_label": "spk_1"}]);
    let results = json!({"transcripts": [], "speaker_labels": {"segments": ranges}, "items": items});
    assert_eq!(said(json!({ "results": results }).to_string()), ["spk_0|Halt!", "spk_1|Why so"]);
}

#[test]
fn timed_speech_is_found_under_any_key() {
    let file =
        json!({"tags": [{"text": "fantasy"}], "data": {"rows": [{"start": 1, "nickname": "Noor", "text": "Hm."}]}});
    assert_eq!(said(file.to_string()), ["Noor|Hm."]);
}

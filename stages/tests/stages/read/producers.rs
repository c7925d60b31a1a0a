//! One scene in the layouts that put a name beside a time, or in brackets, with no colon to mark it.

use super::{attempt, reading, said, starts, turns};
use serde_json::json;

const SCENE: [(&str, &str); 7] = [
    ("Ólafur Þór", "The bridge is out, and the river is high."),
    ("jo.march", "Plan: we swim."),
    ("Mei O'Hara (she/her)", "At 10:30 at night? No."),
    ("Ólafur Þór", "A sign reads: no swimming."),
    ("jo.march", "17"),
    ("Ólafur Þór", "Roll Athletics."),
    ("Mei O'Hara (she/her)", "Okay"),
];

/// `turn` holds `NAME`, `TEXT`, and `SS` for a second that goes up by five.
fn written(head: &str, turn: &str, foot: &str) -> String {
    let fill = |(at, (name, text)): (usize, (&str, &str))| {
        turn.replace("SS", &format!("{:02}", at * 5)).replace("NAME", name).replace("TEXT", text)
    };
    format!("{head}{}{foot}", SCENE.into_iter().enumerate().map(fill).collect::<String>())
}

fn scene() -> [String; 7] {
    SCENE.map(|(name, text)| format!("{name}|{text}"))
}

#[test]
fn every_layout_gives_the_same_speakers_words_and_times() {
    for (head, turn, foot) in [
        ("Audio file\nnight.mp3\n\nTranscript\n", "00:00:SS NAME\nTEXT\n", ""),
        ("", "[00:SS] NAME\nTEXT\n\n", ""),
        ("", "NAME (00:SS):\nTEXT\n\n", ""),
        ("", "NAME\n00:SS\nTEXT\n\n", ""),
        ("", "00:SS\nNAME\nTEXT\n\n", ""),
        ("", "[00:00:SS] [NAME] TEXT\n", ""),
        ("", "[00:00:SS] <NAME> TEXT\n", ""),
        ("", "19:02:SS From NAME to Everyone:\n\tTEXT\n", ""),
        ("", "19:02:SS\t From  NAME : TEXT\n", ""),
        ("", "0:0:SS.0 --> 0:0:SS.950\nNAME\nTEXT\n", ""),
        ("", "00:00:SS,000 --> 00:00:SS,900 [NAME]\nTEXT\n\n", ""),
        ("Ólafur Þór started transcription\n\n", "NAME   0:SS\nTEXT\n\n", "Ólafur Þór stopped transcription\n"),
        ("=====\nGuild: Us\nChannel: table\n=====\n", "[3/14/2031 8:00:SS PM] NAME\nTEXT\n\n", "Exported 7 message(s)"),
        ("", "{0:SS} NAME: TEXT\n", ""),
        ("", "[ 0mSSs - 0mSSs900ms ] NAME: TEXT\n", ""),
        ("", "NAME (0 minutes SS seconds): TEXT\n", ""),
        ("", "NAME 0 minutes SS seconds\nTEXT\n", ""),
        ("", "NAME: TEXT [00:SS]\n", ""),
        ("The gate\n\nAudio file: gate.mp3\n\n", "NAME: [00:00:SS] TEXT\n\n", ""),
        ("", "### 00:SS - 00:59\n**NAME:** TEXT\n\n", ""),
        ("# Gate\n\n**Language:** en\n\n", "## NAME\n\n**[00:00:SS]** TEXT\n\n", "## Summary\n- **Duration:** 0:35\n"),
        ("", "NAME\n[00:00:SS] TEXT\n\n", ""),
        ("", "[3/14/2031, 8:00:SS PM] NAME\nTEXT\n------------\n", ""),
        ("", "2031-03-14 20:00:SS NAME\nTEXT\n\n", ""),
        ("", "NAME — Today at 8:00:SS PM\nTEXT\n", ""),
        ("", "[14/03/2031, 20:00:SS] NAME: TEXT\n", ""),
        ("", "NAME, [14.03.2031 20:00:SS]\nTEXT\n\n", ""),
        ("", "NAME - 0:SS - TEXT\n", ""),
        ("", "{\"talker\": \"NAME\", \"text\": \"TEXT\", \"start\": \"0:SS\"}\n", ""),
        ("--- Log opened Fri Mar 14\n", "20:00:SS <NAME> TEXT\n", "--- Log closed Fri Mar 14\n"),
        ("Sender,Date,Body\n", "NAME,2031-03-14T20:00:SS+01:00,\"TEXT\"\n", ""),
        ("| Time | Speaker | Text |\n|---|---|---|\n", "| 0:SS | NAME | TEXT |\n", ""),
        ("", "{\"author_name\": \"NAME\", \"body\": \"TEXT\", \"ts\": 19000000SS000}\n", ""),
        ("timestamp,author,message\n", "2031-03-14T20:00:SS+01:00,NAME,\"TEXT\"\n", ""),
    ] {
        let reading = reading(written(head, turn, foot));
        assert_eq!(turns(&reading), scene(), "{turn}");
        assert_eq!(starts(&reading)[..2], [Some(0.0), Some(5.0)], "{turn}");
    }
}

#[test]
fn layouts_without_times_and_whatever_frames_them_give_the_same_speakers_and_words() {
    for (head, turn, foot) in [
        ("", "NAME:\nTEXT\n\n", ""),
        ("", "NAME\nTEXT\n\n", ""),
        ("", "NAME - TEXT\n", ""),
        ("WEBVTT\n\n", "NAME: TEXT\n\n", ""),
        (
            "## Talk time\n- **jo.march**: 20%\n\n1. **Fix Names**: they are guesses\n## Transcript\n",
            "**NAME:** TEXT\n",
            "",
        ),
        ("Ask for a recap of this. Keep the names.\n\n---\n", "**NAME:** TEXT\n\n", "---\n*Made by a script.*\n"),
        ("Model: large\nDuration: 00:35\n\n", "NAME: TEXT\n", "\nTotal words: 31\n"),
        ("", "**NAME:** TEXT\n", "## Shares\n- **jo.march:** 20%\n- **Ólafur Þór:** 50%\n"),
    ] {
        assert_eq!(said(written(head, turn, foot)), scene(), "{head}{turn}{foot}");
    }
}

#[test]
fn a_layout_that_no_reader_knows_is_refused_with_what_is_left_of_it() {
    for (turn, cause) in [
        ("00:00:SS:12 00:00:SS:20\nNAME\nTEXT\n", "times, such as \"00:00:00\""),
        ("<font color=\"red\">NAME: TEXT</font><br />\n", "markup"),
        ("SS,NAME,\"TEXT\"\n", "markup"),
        ("NAME » TEXT\n", "names, such as \"Ólafur Þór\""),
        ("0.SS NAME: TEXT\n", "labels"),
        ("Speaker: NAME\nText: TEXT\n", "fields"),
        ("{\"wer\": \"NAME\", \"text\": \"TEXT\"}\n", "the field \"wer\""),
    ] {
        let error = attempt(written("", turn, "")).map(|reading| turns(&reading)).unwrap_err();
        assert!(error.cause.contains(cause), "{turn}: {error}");
    }
    assert!(attempt(written("start,wer,text\n", "SS,NAME,\"TEXT\"\n", "")).unwrap_err().cause.contains("\"wer\""));
    assert_eq!(reading(written("", "{\"sentiment\": \"NAME\", \"text\": \"TEXT\"}\n", "")).units.len(), 7);
}

#[test]
fn a_list_with_speakers_is_preferred_to_the_same_words_without() {
    let segments = SCENE.map(|(name, text)| json!({"speaker": name, "text": text}));
    let chunks = SCENE.map(|(_, text)| json!({"text": text}));
    assert_eq!(said(json!({"speakers": segments, "chunks": chunks}).to_string()), scene());
    assert_eq!(said(json!({"status": "COMPLETED", "results": {"audio_segments": segments}}).to_string()), scene());
}

#[test]
fn short_speech_and_sound_effects_name_nobody() {
    for text in [
        "00:00:01 Yes\n00:00:02 Fire Bolt\n00:00:03 Yes\n00:00:04 Fire Bolt\nagain\n00:00:05 Nineteen\n",
        "[00:01] [laughs] no\n[00:02] we go\n[00:03] [Music] on\n[00:04] [laughs] fine\n[00:05] [Music] so\n",
        "0:01\nfire bolt\n0:02\nnineteen\n0:03\nfire bolt\n0:04\nnineteen\n",
    ] {
        assert!(reading(text).units.iter().all(|unit| unit.speaker.is_none()), "{text}");
    }
}

#[test]
fn a_saved_caption_that_ends_in_a_time_is_speech() {
    let captions = "[Noor] 19:00:01\nWhen?\n\n[Kit] 19:00:05\n[laughs] 19:30\n\n[Noor] 19:00:09\nFine.\n";
    assert_eq!(said(captions), ["Noor|When?", "Kit|[laughs] 19:30", "Noor|Fine."]);
}

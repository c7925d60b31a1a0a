//! Telling speech from prose, and choosing among a session's files.

use super::{formats::FIXTURES, webvtt};
use notarius_stages::read::{
    Source,
    choose::{self, Candidate, Choice, Kind},
};

fn kind(name: &str, text: &str) -> Kind {
    Kind::of(Source { name, bytes: text.as_bytes() })
}

/// The files to read with `+` between parts and `&` between tracks, or the choices with `or` between them.
fn chosen(files: &[(&str, &str)]) -> String {
    let candidate = |(path, text): &(&str, &str)| Candidate::new(path, Some(text.as_bytes()), kind(path, text), false);
    let candidates: Vec<_> = files.iter().map(candidate).collect();
    let names = |places: &[usize], mark| Vec::from_iter(places.iter().map(|&at| files[at].0)).join(mark);
    match choose::among(&Vec::from_iter(&candidates)) {
        Choice::Clear { files, are_tracks } => names(&files, if are_tracks { " & " } else { " + " }),
        Choice::Unclear(choices) => Vec::from_iter(choices.iter().map(|files| names(files, " + "))).join(" or "),
    }
}

/// Lines that share no run of words with those of another `topic`.
fn talk(topic: &str, labelled: bool) -> Vec<String> {
    let label = |at: usize| if labelled { ["Ilse: ", "Noor: "][at % 2] } else { "" };
    (0..12).map(|at| format!("{}Do you see {topic} number {at}, or {topic}?", label(at))).collect()
}

#[test]
fn no_transcript_is_taken_for_prose() {
    for fixture in FIXTURES {
        assert!(Kind::of(Source { name: fixture.name, bytes: fixture.bytes }) > Kind::Plain, "{}", fixture.name);
    }
    assert_eq!(kind("s4.txt", "Ich klopfe an das Tor.\nNiemand antwortet dir.\n"), Kind::Plain);
}

#[test]
fn prose_is_never_speech() {
    for (name, text) in [
        ("s4.txt", "The party reached the gate and paid the toll. \"Are you sure?\" asked the warden."),
        ("s4.txt", "We reached the gate at dusk, and I paid the toll with the last of our silver."),
        ("s4.txt", "Date: 17 May\nPlayers: Noor, Kit\n\nThe party crossed the river and met a ferryman."),
        (
            "s4.md",
            "# Prep\n\n**Location:** Gate\n\n## Scene 1\n> You see a gate. What do you do?\n- **Warden:** bored\n",
        ),
        ("s4.md", "# Vierter Abend\n\nDie Gruppe erreichte das Tor.\n"),
    ] {
        assert_eq!(kind(name, text), Kind::Prose, "{text}");
    }
    assert_eq!(kind("s4.json", r#"{"segments": [{"start": 1, "speaker": "A"}]}"#), Kind::Foreign);
}

#[test]
fn of_one_recording_the_corrected_or_richest_whole_file_is_read() {
    let (gate, bare) = (talk("gate", true), talk("gate", false));
    let (captions, text, half) = (webvtt(&gate), gate.join("\n"), gate[..4].join("\n"));
    assert_eq!(chosen(&[("a.txt", &text), ("a.vtt", &captions)]), "a.vtt");
    assert_eq!(chosen(&[("a.cleaned.txt", &text), ("a.vtt", &captions)]), "a.cleaned.txt");
    assert_eq!(chosen(&[("raw/a.txt", &text), ("edited/a.txt", &text)]), "edited/a.txt");
    assert_eq!(chosen(&[("a.cleaned.txt", &half), ("a.txt", &text)]), "a.txt");
    assert_eq!(chosen(&[("a (1).txt", &text), ("a.txt", &text)]), "a.txt");
    assert_eq!(chosen(&[("a (1).txt", &text), ("a.txt", &half)]), "a (1).txt");
    assert_eq!(chosen(&[("recording.vtt", &webvtt(&bare)), ("named by a tool.txt", &text)]), "named by a tool.txt");
    assert_eq!(chosen(&[("a.cleaned.json", "{\"segments\": [{\"text\""), ("a.txt", &text)]), "a.cleaned.json");
    assert_eq!(chosen(&[("chat.txt", &talk("pizza", true).join("\n")), ("call.vtt", &captions)]), "call.vtt");
}

#[test]
fn parts_follow_each_other_and_tracks_lie_side_by_side() {
    let [gate, ford, mill] = ["gate", "ford", "mill"].map(|topic| webvtt(&talk(topic, false)));
    assert_eq!(
        chosen(&[("part10.vtt", &mill), ("part2.vtt", &ford), ("part1.vtt", &gate)]),
        "part1.vtt + part2.vtt + part10.vtt"
    );
    assert_eq!(
        chosen(&[("after break.vtt", &ford), ("before break.vtt", &gate)]),
        "before break.vtt + after break.vtt"
    );
    assert_eq!(chosen(&[("s4b.vtt", &ford), ("s4a.vtt", &gate)]), "s4a.vtt + s4b.vtt");
    let restarted = [("GMT20310517-233000.vtt", &*gate), ("GMT20310518-004500.vtt", &ford)];
    assert_eq!(chosen(&restarted), "GMT20310517-233000.vtt + GMT20310518-004500.vtt");
    assert_eq!(chosen(&[("ilse.vtt", &gate), ("noor.vtt", &ford)]), "ilse.vtt & noor.vtt");
    assert_eq!(chosen(&[("mic1.vtt", &gate), ("mic2.vtt", &ford)]), "mic1.vtt & mic2.vtt");

    let merged = [talk("gate", true), talk("ford", true)].concat().join("\n");
    let craig = [("1-ilse.txt", "Hm."), ("1-ilse.vtt", &gate), ("2-noor.vtt", &ford), ("transcript.txt", &merged)];
    assert_eq!(chosen(&craig), "1-ilse.vtt & 2-noor.vtt");
    assert_eq!(chosen(&[("part1.vtt", &gate), ("part2.vtt", &ford), ("whole.txt", &merged)]), "whole.txt");
}

#[test]
fn different_recordings_that_are_no_parts_are_left_to_the_user() {
    let [gate, ford] = ["gate", "ford"].map(|topic| webvtt(&talk(topic, true)));
    assert_eq!(chosen(&[("GMT20310510.vtt", &gate), ("GMT20310517.vtt", &ford)]), "GMT20310510.vtt or GMT20310517.vtt");
    assert_eq!(chosen(&[("call (1).vtt", &gate), ("call.vtt", &ford)]), "call (1).vtt or call.vtt");
}

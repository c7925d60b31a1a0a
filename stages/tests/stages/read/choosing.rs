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
    assert_eq!(chosen(&[("7/game continued.vtt", &ford), ("7/game.vtt", &gate)]), "7/game.vtt + 7/game continued.vtt");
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

#[test]
fn no_stretch_of_talk_is_passed_over() {
    let lines = Vec::from_iter(
        (0..200).map(|at| format!("{}: Do you see door {at} or gate {at}, um?", ["Ilse", "Noor"][at % 2])),
    );
    let whole = lines.join("\n");
    for partial in [lines[..170].join("\n"), [&lines[..80], &lines[110..]].concat().join("\n")] {
        assert_eq!(chosen(&[("a.cleaned.txt", &partial), ("a.txt", &whole)]), "a.txt");
        assert_eq!(chosen(&[("part1.cleaned.txt", &partial), ("raw.txt", &whole)]), "raw.txt");
    }
    assert_eq!(chosen(&[("a.cleaned.txt", &whole.replace(", um", "")), ("a.txt", &whole)]), "a.cleaned.txt");
    let (early, late) = (lines[..160].join("\n"), lines[100..].join("\n"));
    assert_eq!(chosen(&[("laptop.txt", &early), ("phone.txt", &late)]), "laptop.txt or phone.txt");
}

/// Numbered lines of talk, with no phrase in two of them.
fn doors(numbers: impl Iterator<Item = usize>) -> Vec<String> {
    numbers.map(|at| format!("{}: Is door {at} by gate {at}?", ["Ilse", "Noor"][at % 2])).collect()
}

#[test]
fn copies_that_each_lack_another_stretch_are_left_to_the_user() {
    let without = |gap: std::ops::Range<usize>| doors((0..200).filter(|at| !gap.contains(at))).join("\n");
    let (early, late, whole) = (without(40..60), without(140..160), without(0..0));
    assert_eq!(chosen(&[("a (1).txt", &early), ("a.txt", &late)]), "a (1).txt or a.txt");
    assert_eq!(chosen(&[("a.cleaned.txt", &early), ("a.txt", &late)]), "a.cleaned.txt or a.txt");
    assert_eq!(chosen(&[("a (1).txt", &early), ("a (2).txt", &whole), ("a.txt", &late)]), "a (2).txt");
    let second = doors(200..260).join("\n");
    assert_eq!(
        chosen(&[("part1 (1).txt", &early), ("part1.txt", &late), ("part2.txt", &second)]),
        "part1 (1).txt + part2.txt or part1.txt + part2.txt"
    );
    // Words that were put right are not missing.
    let reworded = doors((0..200).map(|at| if (40..60).contains(&at) { at + 1000 } else { at })).join("\n");
    assert_eq!(chosen(&[("a.cleaned.txt", &reworded), ("a.txt", &whole)]), "a.cleaned.txt");
}

#[test]
fn much_talk_beside_a_surer_transcript_is_not_taken_for_notes() {
    let (call, rest) = (webvtt(&doors(0..50)), doors(50..100).join("\n"));
    assert_eq!(chosen(&[("call.vtt", &call), ("rest.md", &rest)]), "call.vtt or rest.md");
    let track = |topic| webvtt(&talk(topic, false));
    let (ilse, noor) = (track("gate"), track("ford"));
    let tracks = [("1-ilse.vtt", &*ilse), ("2-noor.vtt", &noor)];
    assert_eq!(chosen(&[&tracks[..], &[("rest.txt", &rest)]].concat()), "1-ilse.vtt + 2-noor.vtt or rest.txt");
    // Somebody's track is missing, and the merged transcript has their talk.
    let merged = [talk("gate", true), doors(50..100), talk("ford", true)].concat().join("\n");
    assert_eq!(chosen(&[&tracks[..], &[("merged.txt", &merged)]].concat()), "merged.txt");
}

#[test]
fn timed_notes_beside_tracks_are_nobodys_track() {
    let (ilse, noor) = (webvtt(&talk("gate", false)), webvtt(&talk("ford", false)));
    let marks = "[00:05:00] a great line\n[00:15:00] cut this\n";
    let files = [("1-ilse.vtt", &*ilse), ("2-noor.vtt", &noor), ("marks.txt", marks)];
    assert_eq!(chosen(&files), "1-ilse.vtt & 2-noor.vtt");
}

#[test]
fn prose_and_talk_are_told_apart_in_any_language() {
    for prose in [
        "Die Gruppe erreichte abends die Furt. Dort verlangte ein Fährmann drei Münzen. Niemand wollte sie ihm geben.",
        "Le groupe est arrivé au gué. « Qui va payer ? » a demandé le passeur fatigué. Personne ne lui a répondu.",
        "一行は夕方に渡し場に着いた。船頭は銀貨三枚を求めた。誰も払おうとはしなかった。",
    ] {
        assert_eq!(kind("s4.txt", prose), Kind::Prose, "{prose}");
    }
    let talk =
        "Ihr steht an der Furt.\nWas macht ihr?\nIch rufe.\nKommt jemand?\nNein.\nWie tief ist es?\nSehr tief.\n";
    assert_eq!([kind("s4.txt", talk), kind("s4.md", talk)], [Kind::Speech; 2]);
}

#[test]
fn tracks_give_way_to_a_whole_transcript_if_one_is_missing() {
    let line = |at: usize| format!("Is door {at} by gate {at} or wall {at}?");
    let track = |voice: usize, end: usize| webvtt(&Vec::from_iter((voice..end).step_by(3).map(line)));
    let labelled = (0..180).map(|at| format!("{}: {}", ["Ilse", "Noor", "Kit"][at % 3], line(at)));
    let (whole, bare) = (Vec::from_iter(labelled).join("\n"), Vec::from_iter((0..180).map(line)).join("\n"));
    let (ilse, noor, kit, cut_off) = (track(0, 177), track(1, 177), track(2, 177), track(2, 90));
    for call in [&whole, &bare] {
        let files = [("1-ilse.vtt", &*ilse), ("2-noor.vtt", &noor), ("transcript.txt", call)];
        let with = |track| chosen(&[&files[..], &[("3-kit.vtt", track)]].concat());
        assert_eq!([chosen(&files), with(&cut_off)], ["transcript.txt"; 2]);
        assert_eq!(with(&kit), "1-ilse.vtt & 2-noor.vtt & 3-kit.vtt");
    }
}

#[test]
fn a_part_whose_talk_another_holds_is_not_joined_again() {
    let [first, second, both, most] = [0..50, 50..100, 0..100, 5..100].map(|lines| doors(lines).join("\n"));
    let parts = [("part1.txt", &*first), ("part2.txt", &second), ("part3.txt", &second)];
    assert_eq!(chosen(&parts), "part1.txt + part2.txt");
    assert_eq!(chosen(&[parts[0], ("part2.txt", &both)]), "part2.txt");
    assert_eq!(chosen(&[parts[0], ("part2.txt", &most)]), "part1.txt + part2.txt");
}

#[test]
fn long_speech_needs_no_spaces_but_a_list_of_names_is_none() {
    assert_eq!(kind("a.txt", &"では川を渡ってみます\n橋の向こうに灯りが見えてきました\n".repeat(200)), Kind::Speech);
    assert_eq!(kind("a.txt", &String::from_iter((0..900).map(|at| format!("oak{at}\n")))), Kind::Plain);
}

use super::{ids, reading, said, starts, turns, webvtt};

#[test]
fn scrolling_captions_give_each_line_once_and_keep_repeated_speech() {
    let read = reading(
        "WEBVTT\nKind: captions\n\n\
         00:01.000 --> 00:02.990\n \nopen<00:00:01.500><c> it</c>\n\n\
         00:02.990 --> 00:03.000\nopen it\n \n\n\
         00:03.000 --> 00:03.990\nopen it\nno\n\n\
         00:03.990 --> 00:04.000\nno\n \n\n\
         00:04.000 --> 00:04.990\nno\nno\n\n\
         00:04.990 --> 00:05.000\nno\n \n\n\
         00:09.000 --> 00:10.000\n \nno\n",
    );
    assert_eq!(turns(&read), ["|open it", "|no", "|no", "|no"]);
    assert_eq!(starts(&read), [1.0, 3.0, 4.0, 9.0].map(Some));
}

#[test]
fn captions_that_scroll_without_word_times_give_each_line_once() {
    assert_eq!(
        said(webvtt(&["up", "up\nthe", "the\nstairs", "stairs\nquietly"])),
        ["|up", "|the", "|stairs", "|quietly"]
    );
}

#[test]
fn a_line_redrawn_to_underline_each_word_comes_once_for_each_time_it_is_said() {
    let cues = ["<u>Go</u> on.", "Go on.", "Go <u>on.</u>", "<u>Go</u> on.", "Go <u>on.</u>"];
    assert_eq!(said(webvtt(&cues)), ["|Go on.", "|Go on."]);
}

#[test]
fn equal_cues_in_ordinary_captions_are_all_kept_with_a_warning() {
    let read = reading(webvtt(&["Thanks."; 5]));
    assert_eq!(turns(&read), ["|Thanks."; 5]);
    assert!(read.warnings[0].contains("5 times"));
}

#[test]
fn a_name_given_only_at_a_change_holds_for_the_cues_below() {
    let cues = ["NOOR: The door", "creaks. One", "Rule: no torches.", "WREN: Fine,", "I go in.", ">> Me too."];
    let expected =
        ["NOOR|The door", "NOOR|creaks. One", "NOOR|Rule: no torches.", "WREN|Fine,", "WREN|I go in.", "|>> Me too."];
    assert_eq!(said(webvtt(&[&cues[..], &["NOOR: Good.", "WREN: Yes.", "NOOR: Go."]].concat()))[..6], expected);
}

#[test]
fn a_cue_that_a_program_left_unlabelled_has_no_speaker() {
    assert_eq!(said(webvtt(&["[SPEAKER_01]: Who?", "Me.", "Not me."])), ["SPEAKER_01|Who?", "|Me.", "|Not me."]);
    let meeting = ["Noor: One.", "Noor: Two.", "Three.", "Wren: Four.", "Wren: Five."];
    assert_eq!(said(webvtt(&meeting))[2], "|Three.");
    for gappy in [
        ["Noor: One.", "Noor: Two.", "Three.", "Four.", "Wren: Five."],
        ["Wren: One.", "Noor: Two.", "Three.", "Four.", "Noor: Five."],
    ] {
        assert_eq!(said(webvtt(&gappy))[2..4], ["|Three.", "|Four."]);
    }
}

#[test]
fn a_colon_in_speech_makes_no_speaker() {
    let cues = ["We go on.", "Plan: we run.", "This is the deal: gold.", "At 10:30 we stop.", "Fine.", "Agreed."];
    assert_eq!(said(webvtt(&cues)), cues.map(|cue| format!("|{cue}")));
    assert_eq!(
        said(webvtt(&["Noor: I cast Cold\nSnap: six damage.", "Wren: Ow."]))[0],
        "Noor|I cast Cold Snap: six damage."
    );
}

#[test]
fn display_names_are_kept_as_written() {
    let names = ["Noor K. (she/her)", "wren_42", "Björn’s phone", "Ana de la Cruz", "李明", "kit"];
    assert_eq!(said(webvtt(&names.map(|name| format!("{name}: Hello.")))), names.map(|name| format!("{name}|Hello.")));
}

#[test]
fn two_speakers_in_one_cue_are_two_units() {
    assert_eq!(said(webvtt(&["<v Noor>Ready?</v> <v.loud Wren>Yes!</v>"])), ["Noor|Ready?", "Wren|Yes!"]);
    assert_eq!(said(webvtt(&["- NOOR: Ready?\n- WREN: Yes!"])), ["NOOR|Ready?", "WREN|Yes!"]);
}

#[test]
fn only_caption_tags_are_removed() {
    let cue = r#"{\an8}<font color="red"><b>3 < 5</b></font> <sighs> &lt;i&gt; R&D caf&eacute;&#10;&#x21;"#;
    assert_eq!(said(webvtt(&[cue])), ["|3 < 5 <sighs> <i> R&D café !"]);
}

#[test]
fn a_number_is_speech_unless_it_numbers_the_next_cue() {
    let squeezed = "1\n00:00:01,000 --> 00:00:02,000\n2\n2\n00:00:02,000 --> 00:00:03,000\nA hit.\n\nA hard one.\n";
    assert_eq!(said(squeezed), ["|2", "|A hit. A hard one."]);
}

#[test]
fn cue_numbers_are_ids_unless_they_restart() {
    let subrip = |numbers: [u8; 3]| numbers.map(|n| format!("{n}\n00:00:01,000 --> 00:00:02,000\nHm.\n\n")).concat();
    assert_eq!(ids(&reading(subrip([4, 5, 9]))), [4, 5, 9]);
    assert_eq!(ids(&reading(subrip([1, 2, 1]))), [1, 2, 3]);
}

#[test]
fn a_short_fraction_counts_milliseconds_only_among_unpadded_times() {
    assert_eq!(starts(&reading("WEBVTT\n\n0:1:2.80 --> 0:1:3.0\nHm.\n")), [Some(62.08)]);
    assert_eq!(starts(&reading("WEBVTT\n\n00:01:02.80 --> 00:01:03.00\nHm.\n")), [Some(62.8)]);
}

#[test]
fn speech_outside_any_cue_is_kept_or_reported() {
    let read = reading(
        "WEBVTT\nLanguage: en\nHello all.\n\n00:01.000 --> 00:02.000\nOne.\n\nTwo.\n00:02.000 --> 00:03.000\nThree.",
    );
    assert_eq!(turns(&read), ["|One. Two.", "|Three."]);
    assert!(read.warnings[0].contains("Hello all."));
}

#[test]
fn a_voice_that_lost_its_times_is_not_taken_for_the_next_cues_name() {
    let text =
        webvtt(&["<v Ilse>Who goes?</v>\n\n<v Noor>I do.</v>", "<v Ilse>Pass.</v>"]).replace("do.</v>\n", "do.</v>");
    assert_eq!(said(text), ["Ilse|Who goes?", "Noor|I do.", "Ilse|Pass."]);
}

use super::{reading, said, starts, turns};

#[test]
fn a_wrapped_line_continues_the_unit_above_even_with_a_colon() {
    let wrapped = [
        "and waits.",
        "order: first the rogue.",
        "The sign reads: keep out.",
        "Best guess: a trap.",
        "Note: it is locked.",
        "10:30 at the latest.",
        "https://example.com has the map.",
    ];
    for line in wrapped {
        let text = format!("Noor: Hello.\nWren: Hi.\nNoor: The miller explains the whole\n{line}\nWren: Right.\n");
        assert_eq!(said(text)[2..], [format!("Noor|The miller explains the whole {line}"), "Wren|Right.".into()]);
    }
}

#[test]
fn among_timed_turns_an_untimed_stray_label_is_speech() {
    let text = "[00:01] Noor: You find a chest.\nLoot: nine silver.\n[00:09] Wren: Mine.\n";
    assert_eq!(said(text), ["Noor|You find a chest. Loot: nine silver.", "Wren|Mine."]);
}

#[test]
fn someone_who_speaks_once_is_a_speaker() {
    assert_eq!(
        said("Wren: 12\nNoor: A hit\nkit: Nice.\nNoor: Next."),
        ["Wren|12", "Noor|A hit", "kit|Nice.", "Noor|Next."]
    );
}

#[test]
fn speech_above_the_first_label_is_kept_and_a_title_is_reported() {
    let body = "[SPEAKER_00]: Yes.\n[SPEAKER_01]: Good.\n";
    assert_eq!(said(format!("Time to begin.\n{body}"))[0], "|Time to begin.");
    assert!(reading(format!("The old mill\n{body}")).warnings[0].contains("The old mill"));
}

#[test]
fn a_label_may_stand_above_its_text() {
    assert_eq!(said("Noor:\nCome in.\nSit.\n\nWren:\nThanks.\n"), ["Noor|Come in. Sit.", "Wren|Thanks."]);
    assert_eq!(said("Noor (00:05):\nCome in.\n\nWren (00:09):\nThanks.\n"), ["Noor|Come in.", "Wren|Thanks."]);
}

#[test]
fn a_marker_times_the_lines_below_it() {
    let read = reading(
        "May 17, 2031\nMill: part two - Transcript\n00:00:00\n \nNoor: In.\nWren: Out.\n00:05:00\nNoor: Up.\n\
         Transcription ended after 00:06:00\n",
    );
    assert_eq!(turns(&read), ["Noor|In.", "Wren|Out.", "Noor|Up."]);
    assert_eq!(starts(&read), [0.0, 0.0, 300.0].map(Some));
}

#[test]
fn speech_that_ends_in_a_time_opens_no_turn() {
    let text = "Noor  0:01\nWe stop at 10:30\n\nWren  0:05\n10:45\n\n0:09\nFine.\n";
    assert_eq!(said(text), ["Noor|We stop at 10:30", "Wren|10:45", "|Fine."]);
}

#[test]
fn times_of_day_count_from_the_first_unit_and_pass_midnight() {
    let texts = [
        "[Noor] 23:59:00\nLate.\n\n[Wren] 00:01:00\nLater.\n",
        "[11:59 PM] Noor: Late.\n[12:01 AM] Wren: Later.\n",
        "[2031-05-17 23:59:00] Noor: Late.\n[2031-05-18 00:01:00] Wren: Later.\n",
    ];
    for text in texts {
        assert_eq!(said(text), ["Noor|Late.", "Wren|Later."]);
        assert_eq!(starts(&reading(text)), [Some(0.0), Some(120.0)]);
    }
}

#[test]
fn a_text_without_line_breaks_is_split_at_sentences() {
    let expected = ["|Dr. Ash pays 2.5 gold.", "|\"Why?\"", "|好。", "|Nobody knows"];
    assert_eq!(said("Dr. Ash pays 2.5 gold. \"Why?\" 好。Nobody knows\n"), expected);
    assert_eq!(said(r#"{"text": " Go. Now."}"#), ["|Go.", "|Now."]);
}

#[test]
fn text_without_spaces_or_variety_is_still_split_and_none_is_lost() {
    for text in ["語".repeat(20_000), "la ".repeat(20_000)] {
        let units = reading(&text).units;
        assert!(units.iter().all(|unit| unit.text.len() <= 2000));
        assert_eq!(units.iter().flat_map(|unit| unit.text.split(' ')).collect::<String>(), text.replace(' ', ""));
    }
}

#[test]
fn a_name_among_a_diarizers_labels_or_the_gms_is_a_speaker() {
    let otter = "Speaker 1  0:01\nOne.\n\nSpeaker 2  0:02\nTwo.\n\nWren Ash  0:03\nThree.\n";
    assert_eq!(said(otter)[2], "Wren Ash|Three.");
    assert_eq!(said("GM: It rains\nand rains.\n".repeat(9) + "Wren: I wait.")[9], "Wren|I wait.");
}

#[test]
fn speech_that_resembles_a_heading_or_a_footer_is_kept() {
    let text = "Noor: Sit.\n## Wren: I sit.\nMeeting ended after the miller threw us out.\nNoor: Good.\n";
    assert_eq!(said(text)[1], "Wren|I sit. Meeting ended after the miller threw us out.");
}

#[test]
fn a_short_line_above_a_long_one_is_a_title_only_in_plain_text() {
    let long = "It rains. ".repeat(120);
    assert_eq!(said(format!("The old mill\n\n{long}")), ["|It rains."; 120]);
    assert_eq!(said(format!("Kit: (coughs)\n\n{}", format!("Noor: {long}\n\n").repeat(6)))[0], "Kit|(coughs)");
}

#[test]
fn a_remark_after_a_bold_name_does_not_hide_the_speaker() {
    let text = "**Ilse:** Who goes?\n\n**Noor** (as Wren): A friend.\n\n**Ilse:** Pass.\n";
    assert_eq!(said(text), ["Ilse|Who goes?", "Noor|(as Wren): A friend.", "Ilse|Pass."]);
}

#[test]
fn a_heading_that_reads_like_speech_is_left_out_with_a_warning() {
    let reading = reading("Ilse: Who goes?\n## The gate\nNoor: I do.\n# of guards is three.\nIlse: Pass.\n");
    assert_eq!(reading.units.len(), 3);
    assert!(matches!(&reading.warnings[..], [warning] if warning.contains("of guards")), "{:?}", reading.warnings);
}

#[test]
fn a_note_between_turns_names_no_speaker() {
    for note in ["Loot: nine silver.", "**XP gained:** 300"] {
        let text = format!("Noor: You find a chest.\n{note}\nWren: Mine.\nNoor: Fine.\nKit: No.\n");
        assert_eq!(said(text), [&format!("Noor|You find a chest. {note}"), "Wren|Mine.", "Noor|Fine.", "Kit|No."]);
    }
}

#[test]
fn someone_who_speaks_only_in_the_first_or_last_section_is_kept() {
    let text = "Kit: Hello.\n## The gate\nNoor: In.\nWren: Out.\nNoor: Up.\nWren: Down.\n---\nBram: Goodbye.\n";
    assert_eq!(said(text).len(), 6);
}

#[test]
fn a_time_that_a_page_repeats_in_words_counts_once() {
    for text in [
        "0:01\n1 second\nso we wait\n1:06\n1 minute, 6 seconds\n10 minutes\n",
        "0:011 secondso we wait\n1:061 minute, 6 seconds10 minutes\n",
    ] {
        assert_eq!(said(text), ["|so we wait", "|10 minutes"]);
        assert_eq!(starts(&reading(text)), [Some(1.0), Some(66.0)]);
    }
    let teams =
        "NK\nNoor Khan\n0 minutes 4 seconds0:04\nNoor Khan 0 minutes 4 seconds\nIn.\nNoor Khan 1 minute\nOut.\n";
    assert_eq!(said(teams), ["Noor Khan|In.", "Noor Khan|Out."]);
}

#[test]
fn a_nickname_in_brackets_speaks_whoever_is_addressed() {
    let text = "<ilse> Halt.\n<noor> ilse: why?\n<ilse> noor: toll.\n<noor> Fine.\n";
    assert_eq!(said(text), ["ilse|Halt.", "noor|ilse: why?", "ilse|noor: toll.", "noor|Fine."]);
}

#[test]
fn speech_with_commas_and_no_spaces_is_not_taken_for_a_table() {
    assert_eq!(said("好的,我们走吧,快点\n".repeat(5)).len(), 5);
}

#[test]
fn a_name_beside_every_time_is_a_speaker_though_none_speaks_twice() {
    assert_eq!(said("Ilse\n7:00 PM\nWho goes?\nNoor\n7:01 PM\nI do.\n"), ["Ilse|Who goes?", "Noor|I do."]);
}

#[test]
fn settings_between_two_rules_on_top_are_not_speech() {
    let text = "---\ntitle: The ford\nscribe: Kit\n---\nIlse: who goes\nNoor: i do\nIlse: pass\n";
    assert_eq!(said(text), ["Ilse|who goes", "Noor|i do", "Ilse|pass"]);
}

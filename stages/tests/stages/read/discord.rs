//! Discord's text exports.

use super::{reading, starts, turns};

fn export(messages: &[(&str, &str, &str)]) -> String {
    let body: String = messages.iter().map(|(time, name, text)| format!("[{time}] {name}\n{text}\n\n\n")).collect();
    format!("=====\nGuild: Us\nChannel: play\nTopic: Be kind.\n=====\n\n{body}=====\nExported 9 message(s)\n=====\n")
}

#[test]
fn attachments_reactions_previews_and_notices_are_not_speech() {
    let texts = [
        "The door opens.\n\n{Attachments}\nhttps://example.com/a.png\n\n{Reactions}\n🎲 (2)",
        "\n\n{Stickers}\nhttps://example.com/b.png",
        "Pinned a message.",
        "See https://example.com\n\n{Embed}\nA page\nIts summary",
        "\n\n{Embed}\nWren makes a check!\n1d20 = 6\nhttps://example.com/wren.png",
    ];
    let reading = reading(export(&texts.map(|text| ("3/14/2031 8:00 PM", "ilse", text))));
    let spoken = ["ilse|The door opens.", "ilse|See https://example.com", "ilse|Wren makes a check! 1d20 = 6"];
    assert_eq!(turns(&reading), spoken);
    assert_eq!(reading.warnings, [""; 0]);
}

#[test]
fn labels_and_headings_inside_a_message_stay_its_text() {
    let post = "# Dawn\nGuard: Halt.\nCook: Let them in.\nGuard: No.";
    let reading = reading(export(&[("3/14/2031 8:00 PM", "ilse (pinned)", post)]));
    assert_eq!(turns(&reading), ["ilse|# Dawn Guard: Halt. Cook: Let them in. Guard: No."]);
}

#[test]
fn days_between_posts_count_in_any_order_of_day_and_month() {
    for times in [
        ["3/1/2031 11:00 PM", "3/3/2031 1:00 AM"],
        ["01/03/2031 23:00", "03/03/2031 01:00"],
        ["27.02.2031 23:00", "01.03.2031 01:00"],
        ["2031-03-01 23:00", "2031-03-03 01:00"],
        ["01-Mar-31 11:00 pm", "03-Mar-31 01:00 am"],
    ] {
        let reading = reading(export(&times.map(|time| (time, "ilse", "Onward."))));
        assert_eq!(starts(&reading), [Some(0.0), Some(26.0 * 3600.0)], "{times:?}");
    }
}

#[test]
fn a_first_post_with_a_broken_header_is_not_lost_in_silence() {
    let reading = reading(export(&[("at dusk", "ilse", "Halt."), ("3/14/2031 8:00 PM", "noor", "No.")]));
    assert!(reading.warnings[0].contains("at dusk"), "{:?}", reading.warnings);
}

//! `notarius init`.

use crate::table::{Table, files};
use serde_json::json;

/// A short evening, in which the first of `labels` runs the game.
fn evening([gm, one, two]: [&str; 3]) -> String {
    let turns = [
        (one, "I walk up to the gate and knock, and then I knock again, a good deal louder than before."),
        (gm, "You hear a bolt slide back. What do you do?"),
        (two, "I cast Fire Bolt."),
        (gm, "Make a ranged attack."),
    ];
    json!({"segments": turns.map(|(speaker, text)| json!({"speaker": speaker, "text": text}))}).to_string()
}

fn settings(table: &Table) -> toml::Table {
    table.read("notarius.toml").parse().unwrap()
}

#[test]
fn the_draft_names_the_gm_and_runs_as_it_is() {
    let table = Table::example();
    std::fs::remove_file(table.path("notarius.toml")).unwrap();
    let said = table.say(&["init"]);
    assert!(["s03", "`Name: text` lines", "Priya"].iter().all(|shown| said.out.contains(shown)), "{said:?}");
    assert_eq!(settings(&table), "name = 'campaign'\ngm = ['Renske']".parse().unwrap());
    assert!(table.read("notarius.toml").contains("# player = \"Kwame\""));
    table.run();
}

#[test]
fn labels_that_change_get_a_gm_in_each_session() {
    let table = Table::empty();
    table.write("1.json", evening(["SPEAKER_00", "SPEAKER_01", "SPEAKER_02"]));
    table.write("night 2.5.json", evening(["SPEAKER_02", "SPEAKER_00", "SPEAKER_01"]));
    table.json(&["init"]);
    let sessions = &settings(&table)["sessions"];
    assert_eq!(sessions["1"]["speakers"], toml::toml! { SPEAKER_00 = "GM" }.into());
    assert_eq!(sessions["night 2.5"]["speakers"], toml::toml! { SPEAKER_02 = "GM" }.into());
    table.run();
}

#[test]
fn an_evening_that_a_player_runs_gets_its_own_gm() {
    let table = Table::empty();
    table.write("1.json", evening(["Ilse", "Noor", "Kit"]));
    table.write("2.json", evening(["Ilse", "Noor", "Noor, Kit"]));
    table.write("3.json", evening(["Noor", "Ilse", "Kit"]));
    table.json(&["init"]);
    assert_eq!(settings(&table)["gm"][0].as_str(), Some("Ilse"));
    assert_eq!(settings(&table)["sessions"], "3 = { gm = ['Noor'] }".parse::<toml::Table>().unwrap().into());
    assert!(!table.read("notarius.toml").contains("Noor, Kit"));
}

#[test]
fn a_long_campaign_fits_a_screen_and_only_its_regulars_are_drafted_as_players() {
    let table = Table::empty();
    for night in 1..=40 {
        let third = if night % 2 == 0 { "Kit".to_owned() } else { format!("Visitor {night}") };
        table.write(&format!("{night}.json"), evening(["Ilse", "Noor", &third]));
        table.write(&format!("broken {night}.json"), "{");
    }
    let said = table.say(&["init"]);
    assert!(said.out.lines().count() <= 22 && said.err.lines().count() <= 12, "{said:?}");
    assert!(said.out.contains("1 and 39 more") && said.out.contains("unreadable"), "{said:?}");
    let draft = table.read("notarius.toml");
    assert_eq!(draft.matches("# player = ").count(), 2, "{draft}");
    assert!(draft.contains("# guests = [\"Visitor 1\", "), "{draft}");
    assert_eq!(table.json(&["init"])["speakers"].as_array().unwrap().len(), 23);
}

#[test]
fn a_run_reports_unknown_people_and_not_their_joint_labels() {
    let table = Table::empty();
    table.write(
        "1.txt",
        "Ilse: Who goes?\nNoor: I do.\nKit: And I.\nNoor, Kit: We do.\nALL: Hurrah.\nOkafor, Ada: Not I.\n",
    );
    table.json(&["init"]);
    let notice = table.say(&["run"]).err;
    assert!(["\"Noor\"", "\"Kit\"", "\"Okafor, Ada\""].iter().all(|label| notice.contains(label)), "{notice}");
    assert!(!notice.contains("Noor, Kit") && !notice.contains("ALL"), "{notice}");
}

#[test]
fn odd_labels_stay_text_and_bots_are_only_suggested() {
    let table = Table::empty();
    table.write("1.json", evening(["O'Neil \"Boss\" \\", "x\nmodel = 'other'", "Dice Bot"]));
    table.write("2.json", evening(["O'NEIL \"BOSS\" \\", "Talbot", "dice bot"]));
    assert_eq!(table.json(&["init"])["speakers"].as_array().unwrap().len(), 4);
    let settings = settings(&table);
    assert_eq!(settings.len(), 2);
    assert_eq!(settings["gm"][0].as_str(), Some("O'Neil \"Boss\" \\"));
    assert!(table.read("notarius.toml").contains("# ignore = [\"Dice Bot\"]"));
    table.run();
}

#[test]
fn settings_are_never_overwritten_and_unreadable_files_are_named() {
    let table = Table::empty();
    table.write("1.json", evening(["Ilse", "Noor", "Kit"]));
    table.write("2.json", "{\"segments\": [");
    table.write("notarius.toml", "not even TOML");
    let said = table.say(&["init"]);
    assert!(said.err.contains("2.json") && said.out.contains("Ilse"), "{said:?}");
    assert_eq!(table.read("notarius.toml"), "not even TOML");
}

#[test]
fn a_folder_without_transcripts_gets_no_draft() {
    let table = Table::empty();
    assert_eq!(table.say(&["init"]).status, 2);
    assert!(files(&table.dir()).is_empty());
}

#[test]
fn the_example_is_written_whole_or_not_at_all() {
    let table = Table::empty();
    table.json(&["init", "--example", "new/demo"]);
    assert!(files(&table.path("new/demo")) == files(&Table::example().dir()));

    table.write("used/sessions/s02.txt", "mine");
    assert_eq!(table.say(&["init", "--example", "used"]).status, 2);
    assert_eq!(files(&table.path("used")), [("sessions/s02.txt".into(), b"mine".into())].into());
}

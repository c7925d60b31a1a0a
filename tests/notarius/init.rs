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
    let settings = settings(&table);
    assert_eq!((&settings["gm"], settings.get("transcripts")), (&["Renske"].to_vec().into(), None));
    let party = settings["party"].as_array().unwrap().iter();
    let mut party: Vec<_> =
        party.map(|member| ["player", "character"].map(|key| member[key].as_str().unwrap())).collect();
    party.sort();
    assert_eq!(party, [["Anders", "Tobermory"], ["Kwame", "Hobb"], ["Priya", "Larkspur"], ["Ximena", "Zinnia"]]);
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
        table.write(
            &format!("{night}.json"),
            evening(["Ilse", "Noor", &third]).replace("gate", &format!("gate {night}")),
        );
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
fn a_folder_without_a_readable_session_gets_no_draft() {
    for (path, text) in
        [("map.png", "?"), ("20310517/summary.md", "# Summary\n\nThe party paid."), ("1.json", "{\"text")]
    {
        let table = Table::empty();
        table.write(path, text);
        let said = table.say(&["init"]);
        assert!(said.status == 2 && said.err.contains(path.split('/').next().unwrap()), "{said:?}");
        assert_eq!(files(&table.dir()).len(), 1);
    }
}

#[test]
fn drafting_afresh_keeps_every_earlier_file() {
    let table = Table::empty();
    table.write("1.json", evening(["Ilse", "Noor", "Kit"]));
    table.write("notarius.toml", "gm = 'Duration'");
    for _ in 0..2 {
        table.json(&["init", "--force"]);
    }
    assert_eq!(settings(&table)["gm"][0].as_str(), Some("Ilse"));
    assert_eq!(
        [table.read("notarius.toml.old"), table.read("notarius.toml.2.old")],
        ["gm = 'Duration'".into(), table.read("notarius.toml")]
    );
}

#[test]
fn one_persons_labels_are_joined_and_namesakes_are_kept_apart() {
    let table = Table::empty();
    table.write("1.json", evening(["Ilse Varn", "Noor Khan (she/her)", "Sam"]));
    table.write("2.json", evening(["Ilse's iPad", "noor_77", "Sam Reed"]));
    table.write("3.json", evening(["Ilse Varn", "Noor K.", "Sam Okafor"]));
    table.write("4.json", evening(["Ilse Varn", "Kit", "Kit Marlow"]));
    table.write("5.json", evening(["DM", "Kit", "Noor Khan"]));
    let found = table.json(&["init"]);
    let people = found["speakers"].as_array().unwrap().iter();
    let mut sizes: Vec<_> = people
        .map(|person| (person["label"].as_str().unwrap()[..2].to_lowercase(), person["sessions"].as_u64().unwrap()))
        .collect();
    sizes.sort();
    let expected = [("dm", 1), ("il", 4), ("ki", 1), ("ki", 2), ("no", 4), ("sa", 1), ("sa", 1), ("sa", 1)];
    assert_eq!(sizes, expected.map(|(start, sessions)| (start.to_owned(), sessions)));
    let settings = settings(&table);
    assert_eq!((&settings["gm"], settings.get("sessions")), (&["Ilse Varn", "DM"].to_vec().into(), None));
    assert_eq!(settings["speakers"]["Ilse's iPad"].as_str(), Some("Ilse Varn"));
}

#[test]
fn characters_are_whom_the_table_calls_on_and_a_successor_gets_its_sessions() {
    let table = Table::empty();
    for (night, noors) in ["Wren", "Wren", "Wren", "Ysmay", "Ysmay"].iter().enumerate() {
        let round = format!(
            "Ilse: You see Tolliver at gate {night}. What do you do, {noors}?\nNoor: Tolliver, let us in.\nIlse: He does not.\n\
             Noor: Kit, your dog is barking.\nKit (Brannoch): Sorry.\nBram: I wait.\n"
        );
        table.write(&format!("s{night}.txt"), round.repeat(2));
    }
    let said = table.say(&["init"]);
    let expected = "party = [{ player = 'Noor', character = 'Wren', until = 's2' }, { player = 'Noor', character = 'Ysmay', from = 's3' }]";
    assert_eq!(settings(&table)["party"], expected.parse::<toml::Table>().unwrap()["party"]);
    assert!(
        table.read("notarius.toml").contains("# character = \"Brannoch\"") && said.out.contains("Brannoch?"),
        "{said:?}"
    );
    table.run();
}

#[test]
fn the_model_that_it_prices_is_ready_to_be_enabled() {
    let table = Table::empty();
    table.write("1.txt", crate::table::speech("s1", 3000));
    let cost = table.json(&["init"])["cost"]["session"].as_f64().unwrap();
    table.write("notarius.toml", table.read("notarius.toml").replace("# model", "model"));
    let planned = table.json(&["plan"])["estimate"]["cost"].as_f64().unwrap();
    assert!(cost > planned / 2.0 && cost < planned * 2.0, "{cost} against {planned}");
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

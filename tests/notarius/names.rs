//! Spellings: how they are proposed, accepted and imported, what they reach, and that they cost nothing.

use crate::{
    corrections::{column, fix, id},
    model::Instead,
    publishing::assert_outputs_conform,
    subjects::{meeting, who},
    table::{Table, files},
};
use serde_json::json;

/// `NAME = HEARD` for each proposal.
fn proposed(table: &Table) -> Vec<String> {
    let proposals = table.campaign().proposed_spellings().unwrap();
    proposals.iter().flat_map(|it| it.heard.iter().map(|heard| format!("{} = {}", it.name, heard.text))).collect()
}

#[test]
fn a_spelling_reaches_names_text_and_every_export_but_no_prompt_and_no_transcript() {
    let table = meeting(&[&["Izenbart", "Rennet"], &["Eason Bard"]]);
    table.edit("s1", |lines| lines.extend(["Ysane: Rennet, you're up.".into(), "Noor: I try Madge Hand.".into()]));
    table.model.script(|call| {
        Some(Instead::Say(call.answer().replace("Eason_Bard", "Eason Bard").replace("A local.", "Izenbart's kin.")))
    });
    table.run();
    let transcript = table.read("sessions/s1.txt");
    fix(&table, &["spelling", "Isembard", "izenbart", "Eason Bard"]);
    fix(&table, &["spelling", "Wren", "Rennet"]);
    assert!(table.records("s1", "spells").is_empty());
    fix(&table, &["spelling", "Mage Hand", "Madge Hand"]);

    assert_eq!(who(&table), ["Isembard 12"]);
    assert_eq!(column(&table, "s1", "npcs", "description"), json!(["Isembard's kin."]));
    assert_eq!(column(&table, "s1", "combat_turns", "actor"), json!(["Wren"]));
    assert_eq!(column(&table, "s1", "spells", "spell"), json!(["Mage Hand"]));
    for command in [&["report"][..], &["export", "csv"], &["export", "obsidian"], &["export", "transcripts"]] {
        let to = table.path(&format!("../{}", command.concat()));
        table.json(&[command, &["--to", to.to_str().unwrap()]].concat());
        let text = String::from_utf8_lossy(&files(&to).into_values().flatten().collect::<Vec<_>>()).into_owned();
        assert!(text.contains("In walks Isembard") && !text.contains("walks Izenbart"), "{command:?}");
    }
    assert_eq!(table.read("sessions/s1.txt"), transcript);
    assert_outputs_conform(&table);
    table.cold_copy().run();
    assert!(table.model.take_calls().iter().all(|call| !call.prompt.contains("Isembard")));
}

#[test]
fn the_story_follows_spellings_and_the_corrections_of_every_kind_of_subject() {
    let table = Table::in_one_pass();
    let lines = "Ysane: We reach Saltmere, seat of the Eel Guild.\nYsane: We learn that Saltmere owes Tolliver boats.\n\
                 Noor: We must find Tolliver.\nNoor: I cast Madge Hand.\n";
    table.write("sessions/s1.txt", lines);
    table.model.script(|call| Some(Instead::Say(call.answer().replace("A long walk", "Tolliver's boats"))));
    table.run();
    fix(&table, &["rename", "Saltmere", "Brinemere"]);
    fix(&table, &["reject", "Eel Guild"]);
    fix(&table, &["spelling", "Taliver", "Tolliver"]);
    fix(&table, &["spelling", "Mage Hand", "Madge Hand"]);
    assert_eq!(column(&table, "s1", "places", "name"), json!(["Brinemere"]));
    assert_eq!(column(&table, "s1", "facts", "about"), json!([["Brinemere"]]));
    assert_eq!(column(&table, "s1", "spells", "warnings"), json!([[]]));
    assert!(table.records("s1", "factions").is_empty());
    for file in ["sessions/s1/recap.json", "sessions/s1/facts.json", "campaign/threads.json"] {
        let text = table.read(&format!("out/{file}"));
        assert!(text.contains("Taliver") && !text.contains("Tolliver"), "{text}");
    }
    table.assert_equals_a_cold_run();
    assert!(
        table.model.take_calls().iter().all(|call| !["Taliver", "Brinemere"].iter().any(|it| call.prompt.contains(it)))
    );
}

#[test]
fn a_built_in_lane_beside_a_model_does_not_pass_a_spelling_on_to_it() {
    let table = Table::with_model();
    table.add_settings("[lanes.npcs]\nmodel = 'builtin'\n[lanes.scene_chunker]\nmodel = 'builtin'");
    table.edit("s1", |lines| lines[7] = "Ysane: A dwarf named Izenbart walks in. Izenbart says, \"Hello.\"".into());
    table.run();
    fix(&table, &["spelling", "Isembard", "Izenbart"]);
    assert!(who(&table).contains(&"Isembard 1".to_owned()));
}

#[test]
fn the_built_in_rules_read_the_respelt_lines_and_earlier_corrections_stay() {
    let table = Table::empty();
    table.write("notarius.toml", "gm = 'Ysane'\n[[party]]\nplayer = 'Noor'\ncharacter = 'Wren'\n");
    let lines =
        "Ysane: A dwarf named Izenbart walks in. Izenbart says, \"Hello.\"\nNoor: I cast Madge Hand.\nYsane: Okay.";
    table.write("sessions/s1.txt", lines);
    table.run();
    fix(&table, &["set", &id(&table, "s1", "npcs", 0), "description=A smith."]);
    fix(&table, &["spelling", "Mage Hand", "Madge Hand"]);
    fix(&table, &["spelling", "Isembard", "Izenbart"]);
    assert_eq!(column(&table, "s1", "spells", "spell"), json!(["Mage Hand"]));
    assert_eq!(
        (who(&table), column(&table, "s1", "npcs", "description")),
        (vec!["Isembard 1".into()], json!(["A smith."]))
    );
    assert_eq!(table.say(&["explain", &id(&table, "s1", "spells", 0)]).status, 0);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_thing_keeps_an_everyday_name_that_is_also_heard_for_a_person() {
    let table = Table::with_model();
    table.run();
    fix(&table, &["spelling", "Lanthorn", "Lantern"]);
    assert_eq!(column(&table, "s1", "items", "name"), json!(["lantern"]));
}

#[test]
fn a_hidden_npc_stays_hidden_when_respelt_or_renamed() {
    let table = meeting(&[&["Izenbart"], &["Isambert", "Oda"]]);
    fix(&table, &["hide", "Izenbart"]);
    fix(&table, &["spelling", "Isembard", "Izenbart", "Isambert"]);
    fix(&table, &["rename", "Isembard", "Tolliver"]);
    assert_eq!(column(&table, "s2", "npc_interactions", "hidden"), json!([true, null]));
}

#[test]
fn proposals_are_counted_after_a_run_until_they_are_accepted_or_dismissed() {
    let table = meeting(&[&["Isembard", "Kathryn"], &["Isembard", "Kathryn"], &["Izembard", "Cathrin"]]);
    assert_eq!(proposed(&table), ["Isembard = Izembard", "Kathryn = Cathrin"]);
    let shown = table.json(&["names"])["suggestions"][0]["heard"][0].clone();
    assert_eq!(json!([shown["count"], shown["examples"][0]["session"]]), json!([3, "s3"]));
    assert!(table.say(&["run"]).err.contains("2 proposed spellings"));

    table.json(&["names", "dismiss", "Kathryn", "Cathrin"]);
    assert!(table.say(&["run"]).err.contains("1 proposed spelling"));
    assert_eq!(table.say(&["names", "accept", "Kathryn"]).status, 2);
    table.json(&["names", "accept"]);
    assert_eq!(who(&table), ["Cathrin 3", "Isembard 123", "Kathryn 12"]);
    assert_eq!(table.output("campaign/npcs.json")["likely_duplicates"], json!([]));
    assert!(proposed(&table).is_empty() && !table.say(&["run"]).err.contains("proposed"));
}

#[test]
fn a_table_and_a_folder_of_notes_are_imported_once_even_before_a_run() {
    let table = Table::with_model();
    table.write("fixes.csv", "wrong,right\nTolliver,Taliver\n");
    table.write("../notes/People/Margarite.md", "");
    table.write("../notes/.trash/Tolliver.md", "");
    for path in ["fixes.csv", "../notes", "fixes.csv", "../notes"] {
        table.json(&["names", "import", path]);
    }
    assert_eq!(table.campaign().fixes().unwrap().len(), 2);
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_eq!(who(&table), ["Marguerite 12", "Taliver 12"]);
    assert_eq!(proposed(&table), ["Margarite = Marguerite"]);
}

#[test]
fn a_correction_recomputes_only_the_sessions_that_it_bears_on() {
    let table = meeting(&[&["Izenbart"], &["Oda"], &["Hesper"]]);
    let computed_after = |correction: &str| {
        let file = std::fs::read_to_string(table.path("corrections.toml")).unwrap_or_default();
        table.write("corrections.toml", format!("{file}\n[[fix]]\n{correction}\n"));
        let (report, calls) = table.run();
        assert!(calls.is_empty());
        let computed = |stage: &str| {
            report.stages.iter().filter(|row| row.stage == stage).map(|row| row.counts.computed).sum::<u64>()
        };
        (computed("respell"), computed("correct"))
    };
    // Each of these people is in one session's `npcs` and `npc_interactions`.
    assert_eq!(computed_after("spelling = 'Isembard'\nheard = ['Izenbart']"), (1, 2));
    assert_eq!(computed_after("rename = 'Oda'\nto = 'Odile'"), (0, 2));
    assert_eq!(computed_after("spelling = 'Vesper'\nheard = ['Hesper']"), (1, 2));
    assert_eq!(computed_after("spelling = 'Quill'\nheard = ['Kwil']"), (0, 0));
    assert_eq!(who(&table), ["Isembard 1", "Odile 2", "Vesper 3"]);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_spelling_that_changes_no_record_says_whether_any_line_has_its_words() {
    let table = meeting(&[&["Oda"]]);
    table.edit("s1", |lines| lines.push("Noor: Is it far to Ombersly?".into()));
    table.run();
    assert!(table.say(&["fix", "spelling", "Ombersley", "Umbersly"]).out.contains("No line changed"));
    let said = table.say(&["fix", "spelling", "Ombersley", "Ombersly"]).out;
    assert!(said.contains("lines of the transcripts") && !said.contains("No line changed"), "{said}");
}

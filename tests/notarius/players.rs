//! `--players`: nothing hidden gets out, and nothing else is lost.

use crate::{
    model::Instead,
    sharing::{FORMATS, played},
    table::Table,
};
use notarius::RunOptions;
use serde_json::json;
use std::{collections::BTreeMap, fs};

const PLAYERS: &[&str] = &["--players"];
const OBSIDIAN: &[&str] = FORMATS[1];

#[track_caller]
fn assert_no_trace(folder: &BTreeMap<String, String>, secrets: &[&str]) {
    for (path, text) in folder {
        let all = format!("{path}\n{text}").to_lowercase();
        assert!(
            !secrets.iter().any(|secret| all.contains(&secret.to_lowercase())),
            "{path} holds one of {secrets:?}:\n{text}"
        );
    }
}

fn hide_first(table: &Table, session: &str, lane: &str, more: &[&str]) -> String {
    let id = table.records(session, lane)[0]["id"].as_str().unwrap().to_owned();
    table.json(&[&["fix", "hide", &id], more].concat());
    id
}

#[test]
fn a_hidden_npc_leaves_no_trace_even_of_earlier_exports() {
    let table = Table::with_model();
    table.add_settings("[[glossary]]\nname = 'Tolliver Quince'\naliases = ['Tolliver', 'the Magpie']");
    table.edit("s1", |lines| {
        lines.push("Noor: Was QUINCE's hat in the hall? I cast Light.".into());
        lines.push("Ysane: Some speak of the magpie.".into());
        lines.push("Noor: I cast Tolliver Surprise.".into());
    });
    fs::rename(table.path("sessions/s2.txt"), table.path("sessions/s2 tolliver unmasked.txt")).unwrap();
    table.model.script(|call| match call.key {
        "summary" => {
            Some(Instead::Say(json!({"kind": "narrative", "title": "Of Tolliver", "summary": "A road."}).to_string()))
        }
        "npcs" => {
            let tie = r#""Marguerite","aliases":[],"description":"A local.","relationships":["#;
            Some(Instead::Say(
                call.answer().replace(tie, &format!(r#"{tie}{{"target":"Quince","relationship":"spy"}}"#)),
            ))
        }
        _ => None,
    });
    table.run();
    for (at, command) in FORMATS.into_iter().enumerate() {
        assert!(table.share(command, &format!("to{at}"), &[]).values().any(|text| text.contains("Quince")));
    }
    let id =
        table.output("campaign/npcs.json")["records"][1]["appearances"][0]["records"][0].as_str().unwrap().to_owned();
    table.json(&["fix", "hide", &id]);
    for (at, command) in FORMATS.into_iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), PLAYERS);
        assert_no_trace(
            &folder,
            &["tolliver", "quince", "magpie", "milestone s1-7", "milestone s2-27", &id, "notarius fix"],
        );
        assert!(folder.values().any(|text| text.contains("Marguerite says hello at milestone s1-47")));
    }
}

#[test]
fn a_hidden_event_takes_its_lines_and_the_text_that_rests_on_them() {
    let table = Table::with_model();
    table.model.script(|call| match call.key {
        "summary" if call.prompt.contains("That is s1-3.") => Some(Instead::Say(
            json!({"kind": "narrative", "title": "Arson", "summary": "Wren starts a blaze."}).to_string(),
        )),
        "npcs" if call.prompt.contains("s1-") => {
            Some(Instead::Say(call.answer().replace("A local.", "Heard: cast Fire Bolt. That is s1-3.")))
        }
        _ => None,
    });
    table.run();
    let id = hide_first(&table, "s1", "spells", &[]);
    for (at, command) in FORMATS.into_iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), PLAYERS);
        assert_no_trace(&folder, &[&id, "is s1-3.", "arson", "blaze"]);
        assert!(
            ["is s2-3.", "Tolliver", "On the road"].iter().all(|kept| folder.values().any(|text| text.contains(kept)))
        );
    }
    // The numbers leave no gap to wonder about, and still lead to the right lines.
    let plain = table.texts("to2");
    assert!(plain["npcs/tolliver.md"].contains("[line 7](../transcripts/s1-transcript.md#l7)"));
    assert!(plain["transcripts/s1-transcript.md"].contains("`7` **Ysane:** Tolliver says"));
}

#[test]
fn an_npc_hidden_in_one_session_is_still_met_in_the_others() {
    let table = played();
    hide_first(&table, "s2", "npcs", &["--only-here"]);
    let plain = table.share(FORMATS[2], "plain", PLAYERS);
    assert_no_trace(&plain, &["milestone s2-7", "milestone s2-27"]);
    assert!(plain["npcs/tolliver.md"].contains("milestone s1-7") && !plain["npcs/tolliver.md"].contains("s2"));
}

#[test]
fn a_relative_of_a_hidden_npc_keeps_the_family_name() {
    let table = Table::with_model();
    table.model.script(|call| {
        let named =
            call.answer().replace(r#""Tolliver","aliases":[]"#, r#""Tolliver Vane","aliases":["Tolliver","Vane"]"#);
        let named = named.replace(r#""Marguerite","aliases":[]"#, r#""Marguerite Vane","aliases":["Marguerite"]"#);
        (call.key == "npcs").then_some(Instead::Say(named))
    });
    table.run();
    table.json(&["fix", "hide", "Tolliver Vane"]);
    let plain = table.share(FORMATS[2], "plain", PLAYERS);
    assert_no_trace(&plain, &["tolliver"]);
    assert!(plain["npcs/marguerite-vane.md"].contains("milestone s1-47"));
}

#[test]
fn another_formats_files_in_the_folder_are_taken_back() {
    let table = played();
    table.share(FORMATS[0], "shared", &[]);
    table.json(&["fix", "hide", "Tolliver"]);
    assert_no_trace(&table.share(FORMATS[3], "shared", PLAYERS), &["tolliver"]);
    let both = table.share(FORMATS[0], "shared", PLAYERS);
    assert!(both.contains_key("spells.csv") && both.contains_key("index.html"));
    assert!(!both.contains_key("campaign/pipeline.html") && !both.contains_key("campaign/review.html"));

    table.share(FORMATS[3], "shared/mine", &[]);
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "another export");
}

#[test]
fn the_players_folder_does_not_take_the_game_masters_copy() {
    let table = played();
    table.json(&["fix", "hide", "Tolliver"]);
    table.share(FORMATS[0], "shared", PLAYERS);
    table.assert_refuses(FORMATS[0], "shared", &[], "--players");
}

#[test]
fn a_correction_that_no_run_has_seen_is_waited_for() {
    let table = played();
    table.write("corrections.toml", "[[fix]]\nhide = 'Tolliver'\n");
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "notarius run");
    assert!(table.try_share(FORMATS[0], "site", &[]).err.contains("not in force"));
    table.run();
    assert_no_trace(&table.share(FORMATS[0], "shared", PLAYERS), &["tolliver"]);
}

#[test]
fn a_hide_that_no_longer_applies_is_refused() {
    let table = played();
    hide_first(&table, "s1", "spells", &[]);
    table.edit("s1", |lines| lines[3] = "Noor: I quietly set the barn alight.".into());
    table.run();
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "not in force");
}

#[test]
fn a_stale_lane_is_refused_since_its_lines_may_have_moved() {
    let table = played();
    hide_first(&table, "s1", "spells", &[]);
    table.edit("s1", |lines| lines.insert(0, "Ysane: One more line, before all the others.".into()));
    table.model.script(|call| (call.key == "spell_casts").then_some(Instead::Refuse(400)));
    table.run_with(&RunOptions::default());
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "s1/spells");
    assert!(table.share(FORMATS[0], "site", &[])["sessions/s1.html"].contains("left from an earlier run"));
}

#[test]
fn words_in_a_hidden_npcs_note_are_neither_shown_nor_lost() {
    let table = played();
    table.share(OBSIDIAN, "vault", &[]);
    let append = |path: &str, words: &str| table.write(path, table.read(path) + words);
    append("vault/NPCs/Tolliver.md", "He is the traitor.\n");
    append("vault/NPCs/Marguerite.md", "Fond of pears. Works for Tolliver.\n");
    table.json(&["fix", "hide", "Tolliver"]);
    table.assert_refuses(OBSIDIAN, "vault", PLAYERS, "Marguerite.md");
    table.change("vault/NPCs/Marguerite.md", " Works for Tolliver.", "");
    table.assert_refuses(OBSIDIAN, "vault", PLAYERS, "Tolliver.md");
    fs::rename(table.path("vault/NPCs/Tolliver.md"), table.path("vault/Traitor.md")).unwrap();
    table.assert_refuses(OBSIDIAN, "vault", PLAYERS, "Traitor.md");

    fs::rename(table.path("vault/Traitor.md"), table.path("Traitor.md")).unwrap();
    let vault = table.share(OBSIDIAN, "vault", PLAYERS);
    assert_no_trace(&vault, &["tolliver", "traitor"]);
    assert!(vault["NPCs/Marguerite.md"].contains("Fond of pears."));
}

#[test]
fn a_hidden_npc_stays_hidden_under_a_new_name() {
    let table = played();
    let id = hide_first(&table, "s1", "npcs", &[]);
    let hidden = table.records("s1", "npcs")[0]["name"].clone();
    let other = if hidden == "Tolliver" { "Marguerite" } else { "Tolliver" };
    table.json(&["fix", "set", &id, "name=Lord Vane"]);
    table.json(&["fix", "merge", other, "Lord Vane"]);
    assert_no_trace(&table.share(FORMATS[0], "shared", PLAYERS), &["vane", "tolliver", "marguerite"]);
}

#[test]
fn a_players_own_words_outlast_a_merge() {
    let table = played();
    table.share(OBSIDIAN, "vault", PLAYERS);
    table.write("vault/NPCs/Tolliver.md", table.read("vault/NPCs/Tolliver.md") + "We owe him.\n");
    table.json(&["fix", "merge", "Tolliver", "Marguerite"]);
    assert!(table.share(OBSIDIAN, "vault", PLAYERS)["NPCs/Tolliver.md"].contains("We owe him."));
}

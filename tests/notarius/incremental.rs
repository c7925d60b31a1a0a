//! A change recomputes only what it can affect: each test changes one thing and lists what ran.

use crate::{
    model::Call,
    table::{LANES, Table, computed, speech},
};
use notarius::RunReport;
use serde_json::json;
use std::{
    collections::{BTreeSet, HashSet},
    fs,
};

fn warm() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

fn set(names: &[&str]) -> BTreeSet<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn asked(calls: &[Call]) -> BTreeSet<String> {
    calls.iter().map(|call| call.key.to_owned()).collect()
}

fn sessions_touched(report: &RunReport) -> Vec<&str> {
    report.sessions.iter().filter(|row| row.counts.computed > 0).map(|row| row.session.as_str()).collect()
}

#[test]
fn a_cold_run_fills_every_lane_and_asks_nothing_twice() {
    let table = Table::with_model();
    let (report, calls) = table.run();
    assert_eq!(report.model_calls as usize, calls.len());
    assert_eq!(calls.iter().collect::<HashSet<_>>().len(), calls.len());
    for lane in LANES {
        assert!(!table.records("s1", lane).is_empty(), "{lane}");
    }
    let cited: Vec<_> = table.records("s1", "spells").iter().map(|cast| cast["source_refs"].clone()).collect();
    assert_eq!(cited, [4, 24, 44, 64].map(|id| json!([{"source_id": "s1", "start_unit_id": id, "end_unit_id": id}])));
}

#[test]
fn an_unchanged_run_counts_every_node_as_a_hit() {
    let table = Table::with_model();
    let nodes = |report: &RunReport| report.stages.iter().map(|row| row.counts.nodes).collect::<Vec<_>>();
    let (cold, _) = table.run();
    let (again, calls) = table.run();
    assert_eq!((computed(&again), calls.len()), (set(&[]), 0));
    assert_eq!(nodes(&again), nodes(&cold));
    assert!(again.stages.iter().all(|row| row.counts.hits == row.counts.nodes));
}

#[test]
fn a_file_saved_again_with_the_same_words_is_only_read() {
    let table = warm();
    table.write(
        "sessions/s1.txt",
        format!("\u{feff}{}", table.read("sessions/s1.txt").replace('\n', "\r\n\r\n").replace("walk on", "walk  on")),
    );
    assert_eq!(computed(&table.run().0), set(&["read"]));
}

#[test]
fn another_format_with_times_and_falling_ids_costs_no_call() {
    let table = warm();
    let text = table.read("sessions/s1.txt");
    let segments = text.lines().zip(0..).map(|(line, at)| {
        let (speaker, text) = line.split_once(": ").unwrap();
        json!({"id": 1000 - 3 * at, "start": at * 2, "speaker": speaker.to_uppercase(), "text": text})
    });
    fs::remove_file(table.path("sessions/s1.txt")).unwrap();
    table.write("sessions/s1.json", json!({"segments": segments.collect::<Vec<_>>()}).to_string());
    let (report, calls) = table.run();
    assert_eq!((calls.len(), sessions_touched(&report)), (0, vec!["s1"]));
    let starts: Vec<_> =
        table.records("s1", "spells").iter().map(|cast| cast["source_refs"][0]["start_unit_id"].clone()).collect();
    assert_eq!(starts, [991, 931, 871, 811]);
}

#[test]
fn a_bumped_policy_reruns_its_stage_alone() {
    let table = warm();
    for (policy, stage) in [("mapping", "map"), ("normalize", "normalize"), ("validate", "validate")] {
        table.campaign().bump(&format!("npcs.{policy}")).unwrap();
        let (report, calls) = table.run();
        assert_eq!((computed(&report), calls.len()), (set(&[&format!("npcs.{stage}")]), 0));
        assert!(report.stages.iter().all(|row| row.counts.unchanged == row.counts.computed));
    }
}

#[test]
fn a_bumped_extract_asks_that_lane_afresh() {
    let table = warm();
    table.campaign().bump("items.extract").unwrap();
    let (report, calls) = table.run();
    assert_eq!((computed(&report), asked(&calls)), (set(&["items.extract"]), set(&["items"])));
}

#[test]
fn a_policy_setting_changes_its_own_lane_for_free() {
    let table = warm();
    table.campaign().bump("spells.normalize").unwrap();
    table.add_settings("[lanes.spells.normalize]\nmerge_within = 500");
    let (report, calls) = table.run();
    assert!(calls.is_empty());
    assert!(
        report
            .stages
            .iter()
            .all(|row| row.counts.computed == 0 || row.lane.as_deref().is_none_or(|lane| lane == "spells"))
    );
    assert_eq!(table.records("s1", "spells").len(), 3, "the two Fire Bolts are one");
}

#[test]
fn an_edited_line_asks_only_about_the_chunks_that_hold_it() {
    let table = warm();
    let ids = |table: &Table| {
        LANES.map(|lane| table.records("s1", lane).iter().map(|record| record["id"].clone()).collect::<Vec<_>>())
    };
    let before = ids(&table);
    table.edit("s1", |lines| lines.insert(30, "Noor: Sorry, muted.".into()));
    let (report, calls) = table.run();
    assert!(!calls.is_empty() && calls.iter().all(|call| call.prompt.contains("Sorry, muted.")));
    assert_eq!(sessions_touched(&report), ["s1"]);
    assert_eq!(ids(&table), before);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_lanes_prompt_asks_that_lane_alone_and_undoing_it_computes_nothing() {
    let table = warm();
    table.write("prompts/spells/task.md", "List the spells.");
    assert_eq!(asked(&table.run().1), set(&["spell_casts"]));
    fs::remove_dir_all(table.path("prompts")).unwrap();
    assert_eq!(computed(&table.run().0), set(&[]));
}

#[test]
fn a_glossary_or_catalog_entry_asks_only_where_it_is_mentioned() {
    let table = Table::with_model();
    table.edit("s2", |lines| lines[40] = "Noor: I try Hedgewalk. Take that, Ombersley.".into());
    table.run();
    assert_eq!(table.output("sessions/s2/spells.json")["rejected"][0]["reason"], "unknown_spell");

    table.add_settings("[[glossary]]\nname = 'Unheardof'");
    assert_eq!(computed(&table.run().0), set(&["slice", "scene_chunker.slice", "link"]));

    table.add_settings("[[glossary]]\nname = 'Ombersley'");
    let calls = table.run().1;
    assert!(!calls.is_empty() && calls.iter().all(|call| call.prompt.contains("Take that, Ombersley")));

    table.add_settings("[[spells]]\nname = 'Hedgewalk'");
    let calls = table.run().1;
    assert_eq!(asked(&calls), set(&["spell_casts"]));
    assert!(calls.iter().all(|call| call.prompt.contains("I try Hedgewalk")));
    assert!(table.records("s2", "spells").iter().any(|cast| cast["spell"] == "Hedgewalk"));
}

#[test]
fn a_new_npc_asks_grounded_lanes_only_where_it_is_named() {
    let table = Table::with_model();
    table.edit("s1", |lines| lines[75] = "Noor: I still do not trust Quillon at all.".into());
    table.run();
    table.edit("s1", |lines| lines[1] = "Ysane: Quillon says that the gate is shut.".into());
    let calls = table.run().1;
    let elsewhere: Vec<_> = calls.into_iter().filter(|call| !call.prompt.contains("gate is shut")).collect();
    assert_eq!(asked(&elsewhere), set(&["spell_casts", "combat_turns", "interactions"]));
    assert!(elsewhere.iter().all(|call| call.prompt.contains("do not trust Quillon")));
}

#[test]
fn interactions_are_not_asked_about_a_chunk_without_npcs() {
    let table = Table::with_model();
    ["s1", "s2"].iter().for_each(|session| table.edit(session, |lines| lines.retain(|line| !line.contains(" says "))));
    let keys = asked(&table.run().1);
    assert!(keys.contains("spell_casts") && keys.contains("occurrences") && !keys.contains("interactions"));
}

#[test]
fn a_new_session_and_a_character_who_joins_in_it_touch_no_other() {
    let table = warm();
    table.write("sessions/s10.txt", speech("s10", 30));
    table.add_settings("[[party]]\nplayer = 'Ilse'\ncharacter = 'Bram'\nfrom = 's10'");
    let (report, calls) = table.run();
    assert_eq!(sessions_touched(&report), ["s10"]);
    assert!(calls.iter().all(|call| call.prompt.contains("s10-")));
    assert_eq!(table.campaign().sessions().unwrap(), ["s1", "s2", "s10"]);
}

#[test]
fn settings_that_cannot_change_a_reply_compute_nothing() {
    let table = warm();
    table.write(
        "notarius.toml",
        table.read("notarius.toml").replace("/v1'", "/v1/'\nconcurrency = 2\nmax_output_tokens = 999"),
    );
    assert_eq!(computed(&table.run().0), set(&[]));
}

#[test]
fn a_lost_database_costs_no_call() {
    let table = warm();
    let before = table.outputs();
    fs::remove_dir_all(table.path(".notarius/db")).unwrap();
    let (report, calls) = table.run();
    assert!(calls.is_empty() && computed(&report).contains("spells.map"));
    assert_eq!(table.outputs(), before);
}

#[test]
fn a_lane_can_run_on_scenes() {
    let table = warm();
    let before = table.records("s1", "spells");
    table.add_settings("[lanes.spells]\nchunker = 'scenes'");
    let calls = table.run().1;
    assert_eq!(asked(&calls), set(&["spell_casts"]));
    assert_eq!(calls.len(), table.records("s1", "scenes").len() + table.records("s2", "scenes").len());
    let casts =
        |records: &[serde_json::Value]| records.iter().map(|cast| cast["source_refs"].clone()).collect::<Vec<_>>();
    assert_eq!(casts(&table.records("s1", "spells")), casts(&before));
}

#[test]
fn the_lane_first_layout_gives_the_same_records_from_one_prefix_per_session() {
    let table = warm();
    let before = table.records("s1", "combat_turns");
    table.write("notarius.toml", table.read("notarius.toml").replace("transcript-first", "lane-first"));
    let calls = table.run().1;
    let of_lane = calls.iter().filter(|call| call.key == "combat_turns" && call.prompt.contains("s1-"));
    let prefixes: Vec<_> = of_lane.map(|call| call.prompt.split("\n[1] ").next().unwrap()).collect();
    assert!(prefixes.len() > 1 && prefixes.iter().all(|prefix| *prefix == prefixes[0]));
    assert_eq!(table.records("s1", "combat_turns"), before);
}

#[test]
fn the_built_in_rules_weigh_a_name_over_the_whole_session_whatever_the_chunks() {
    let table = Table::example();
    table.add_settings("[chunks]\nmax_bytes = 500\ncontext_lines = 0\n");
    let rowing = "Kwame: I row for a while.\nAnders: I bail for a while.\n".repeat(40);
    let sign = "Renske: As you land, Oswin nods. \"Well?\"\n";
    table.write("sessions/s04.txt", format!("{sign}{rowing}{sign}"));
    table.run();
    let names: Vec<_> = table.records("s04", "npcs").into_iter().map(|npc| npc["name"].clone()).collect();
    assert_eq!(names, ["Oswin"]);
}

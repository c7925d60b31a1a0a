//! `out/campaign/`: what it joins, and when it is made again.

use crate::{model::Instead, table::Table};
use notarius::{RunOptions, RunReport};
use serde_json::{Value, json};

fn linked(report: &RunReport) -> u64 {
    report.stages.iter().find(|row| row.stage == "link" && row.lane.is_none()).unwrap().counts.computed
}

fn stale(table: &Table) -> Vec<String> {
    let files = table.output("manifest.json")["campaign"].as_object().unwrap().clone();
    files.into_iter().filter(|(_, file)| file["stale"] == true).map(|(name, _)| name).collect()
}

#[test]
fn every_record_of_the_linked_lanes_is_pointed_at_once() {
    let table = Table::with_model();
    table.run();
    let sources = [
        ("npcs", "records", "npcs"),
        ("npcs", "events", "npc_interactions"),
        ("spells", "events", "spells"),
        ("items", "records", "items"),
        ("items", "events", "item_occurrences"),
    ];
    for ((file, list, lane), session) in sources.into_iter().flat_map(|source| [(source, "s1"), (source, "s2")]) {
        let subjects = table.output(&format!("campaign/{file}.json"))["records"].as_array().unwrap().clone();
        let seen =
            subjects.iter().flat_map(|it| it["appearances"].as_array().unwrap()).filter(|it| it["session"] == session);
        let pointers = seen.flat_map(|it| it[list].as_array().unwrap());
        let mut pointed: Vec<_> = pointers.map(|it| it.get("id").unwrap_or(it).to_string()).collect();
        let mut ids: Vec<_> = table.records(session, lane).iter().map(|record| record["id"].to_string()).collect();
        pointed.sort();
        ids.sort();
        assert!(!ids.is_empty() && pointed == ids, "{session}/{lane}");
    }
    let npcs = table.output("campaign/npcs.json");
    let names: Vec<&Value> = npcs["records"].as_array().unwrap().iter().map(|npc| &npc["name"]).collect();
    assert_eq!(json!(names), json!(["Marguerite", "Tolliver"]));
}

#[test]
fn only_the_file_whose_lanes_changed_is_linked_again() {
    let table = Table::with_model();
    assert_eq!((linked(&table.run().0), linked(&table.run().0)), (3, 0));
    table.edit("s1", |lines| lines[3] = "Noor: I cast Light.".into());
    assert_eq!(linked(&table.run().0), 1);
    assert!(table.read("out/campaign/spells.json").contains("Light"));
    table.assert_equals_a_cold_run();
}

#[test]
fn a_failed_lane_is_linked_from_its_last_good_file_and_marked_stale() {
    let table = Table::with_model();
    table.run();
    let before = table.read("out/campaign/spells.json");
    table.edit("s1", |lines| lines[3] = "Noor: I cast Light.".into());
    table.model.script(|call| (call.key == "spell_casts").then_some(Instead::Refuse(400)));
    table.run_with(&RunOptions::default());
    assert_eq!((table.read("out/campaign/spells.json"), stale(&table)), (before, vec!["spells".to_owned()]));
}

#[test]
fn a_run_of_one_session_still_links_the_others() {
    let table = Table::with_model();
    table.run();
    let before = table.outputs();
    table.json(&["run", "--session", "s2"]);
    assert_eq!(table.outputs(), before);
}

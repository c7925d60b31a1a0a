//! Lanes that a user declares in the settings.

use crate::{
    model::Instead,
    publishing::assert_outputs_conform,
    table::{Table, computed},
};
use serde_json::json;

const FINDS: &str = "[lanes.finds]\ntask = 'List what is found.'\nfields = { title = 'string' }";

#[test]
fn adding_a_lane_asks_for_that_lane_alone_with_the_shared_prefix() {
    let table = Table::with_model();
    let (_, earlier) = table.run();
    table.add_settings(FINDS);
    let (report, calls) = table.run();
    assert!(
        report
            .stages
            .iter()
            .all(|row| row.counts.computed == 0 || row.lane.as_deref().is_none_or(|lane| lane == "finds"))
    );
    assert_eq!(calls.len(), earlier.iter().filter(|call| call.key == "npcs").count());
    for call in calls {
        let (prefix, _) = call.prompt.split_once("Task: List what is found.").unwrap();
        assert!(earlier.iter().any(|other| other.prompt.starts_with(prefix)));
    }
    let lines: Vec<_> = table
        .records("s1", "finds")
        .iter()
        .map(|find| (find["title"].clone(), find["source_refs"][0]["end_unit_id"].clone()))
        .collect();
    assert_eq!(lines, [15, 35, 55, 75].map(|line| (json!("lantern"), json!(line))));
    assert_outputs_conform(&table);

    table.campaign().bump("finds.normalize").unwrap();
    assert_eq!(computed(&table.run().0), ["finds.normalize".to_owned()].into());
}

#[test]
fn a_program_reads_its_records_into_a_type_of_its_own() {
    #[derive(serde::Deserialize)]
    struct Find {
        title: String,
    }
    let table = Table::with_model();
    table.add_settings(FINDS);
    table.run();
    let finds = table.campaign().declared_records::<Find>("s1", "finds").unwrap().records;
    assert_eq!(Vec::from_iter(finds.iter().map(|find| &*find.fields.title)), ["lantern"; 4]);
    assert!(table.campaign().declared_records::<Find>("s1", "spells").is_err());
}

#[test]
fn its_records_face_the_same_checks() {
    let table = Table::with_model();
    table.write("sessions/s1.txt", "Ysane: Will you find my cat?\nNoor: We will.\n");
    table.write("prompts/quests/task.md", "List each quest.");
    table.add_settings(
        "[lanes.quests]\nfields = { title = 'string', giver = 'string?', status = ['offered', 'accepted'] }\nidentity = ['title', 'status']",
    );
    let quest = |status: &str, line: i64| json!({"title": "Find the cat", "giver": " ", "status": status, "source_refs": [{"start_unit_id": 1, "end_unit_id": line}]});
    let reply =
        json!({"records": [quest("Accepted", 2), quest("accepted", 2), quest("forgotten", 1), quest("offered", 9)]})
            .to_string();
    table.model.script(move |call| {
        let reply = if call.prompt.contains("my cat") { reply.clone() } else { r#"{"records": []}"#.into() };
        call.prompt.contains("List each quest.").then_some(Instead::Say(reply))
    });
    table.run();
    let file = table.output("sessions/s1/quests.json");
    let [quest] = &table.records("s1", "quests")[..] else { panic!("{file}") };
    assert_eq!((&quest["status"], &quest["giver"]), (&json!("accepted"), &json!(null)));
    let reasons: Vec<_> = file["rejected"].as_array().unwrap().iter().map(|rejected| &rejected["reason"]).collect();
    assert_eq!(reasons, ["unknown_kind", "invalid_source_refs"]);
}

#[test]
fn the_built_in_rules_skip_it_with_a_notice() {
    let table = Table::with_model();
    table.add_settings(FINDS);
    let said = table.say(&["run", "--model", "builtin"]);
    assert!(said.status == 0 && said.err.contains("`finds` needs a model"), "{said:?}");
    assert!(table.path("out/sessions/s1/npcs.json").exists() && !table.path("out/sessions/s1/finds.json").exists());
}

#[test]
fn the_shipped_lanes_can_be_pasted_into_the_settings() {
    let table = Table::with_model();
    table.add_settings(include_str!("../../examples/lanes.toml"));
    table.model.script(|call| (call.key == "records").then(|| Instead::Say(r#"{"records": []}"#.into())));
    let lanes: Vec<_> = table.run().0.records.into_iter().map(|total| total.lane).collect();
    assert!(lanes.ends_with(&["locations".into(), "quests".into()]), "{lanes:?}");
}

#[test]
fn a_slot_in_a_task_is_blamed_on_the_settings() {
    let table = Table::with_model();
    table.add_settings(&FINDS.replace("what is found", "each {{ thing }}"));
    let said = table.say(&["run"]);
    assert!(said.status == 2 && said.err.contains("notarius.toml, line"), "{said:?}");
}

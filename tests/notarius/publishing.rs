//! What `out/` holds, and what a run does to files that it finds there.

use crate::{
    model::Instead,
    table::{LANES, Table, computed, files},
};
use notarius::{RunOptions, Selection, Status};
use serde_json::{Value, json};
use std::{fs, path::Path};

fn warm() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

fn only(lanes: &[&str], sessions: &[&str]) -> RunOptions {
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    RunOptions {
        selection: Selection { lanes: owned(lanes), sessions: owned(sessions), ..Selection::default() },
        ..RunOptions::default()
    }
}

fn stale_lanes(table: &Table) -> Vec<String> {
    let manifest = table.output("manifest.json");
    let sessions = manifest["sessions"].as_array().unwrap().iter();
    let stale = sessions.flat_map(|session| {
        let lanes = session["lanes"].as_object().unwrap().iter().filter(|(_, lane)| lane["stale"] == true);
        lanes.map(|(lane, _)| format!("{}/{lane}", session["id"].as_str().unwrap()))
    });
    stale.collect()
}

/// The schema of each file: its own name's, or the one that all session files share.
pub fn assert_outputs_conform(table: &Table) {
    let (folder, mut schemas, mut compiler) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas/durable"), boon::Schemas::new(), boon::Compiler::new());
    for (path, text) in table.outputs() {
        let own = folder.join(if path.starts_with("sessions/") { path.rsplit('/').next().unwrap() } else { &path });
        let schema = if own.exists() || !path.starts_with("sessions/") { own } else { folder.join("session.json") };
        let schema = compiler.compile(schema.to_str().unwrap(), &mut schemas).unwrap();
        let output: Value = serde_json::from_str(&text).unwrap();
        schemas.validate(&output, schema).unwrap_or_else(|error| panic!("{path}: {error:#}"));
    }
}

#[test]
fn every_output_conforms_to_its_durable_schema() {
    let scripted = Table::with_model();
    scripted.edit("s1", |lines| lines[5] = "Noor: I cast No Such Spell.".into());
    for table in [scripted, Table::example()] {
        table.run();
        assert_outputs_conform(&table);
    }
}

#[test]
fn the_example_has_every_lane_and_every_kind_of_item_event_with_no_model() {
    let table = Table::example();
    assert_eq!(table.run().0.model_calls, 0);
    let all = |lane| ["s01", "s02", "s03"].iter().flat_map(|session| table.records(session, lane)).collect::<Vec<_>>();
    for lane in LANES {
        assert!(!all(lane).is_empty(), "{lane}");
        assert_eq!(table.output(&format!("sessions/s01/{lane}.json"))["extractor"], "builtin");
    }
    for kind in ["discovered", "acquired", "lost", "consumed", "transferred"] {
        assert!(all("item_occurrences").iter().any(|event| event["kind"] == kind), "{kind}");
    }
}

#[test]
fn the_manifest_names_sources_models_and_fingerprints() {
    let table = warm();
    let before = table.output("manifest.json");
    assert_eq!(before["models"]["spells"], "scripted");
    assert_eq!(
        before["sessions"][0]["sources"]["s1.txt"],
        blake3::hash(table.read("sessions/s1.txt").as_bytes()).to_string()
    );

    table.campaign().bump("spells.mapping").unwrap();
    table.run();
    let after = table.output("manifest.json");
    let fingerprints = after["fingerprints"].as_object().unwrap().iter();
    let changed: Vec<_> =
        fingerprints.filter(|(name, value)| before["fingerprints"][name] != **value).map(|(name, _)| name).collect();
    assert_eq!(changed, ["extract:spells:dnd/spells:mapping_policy"]);
}

#[test]
fn a_file_whose_bytes_are_right_is_not_written_again() {
    let table = warm();
    let file = fs::File::options().write(true).open(table.path("out/sessions/s1/spells.json")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    table.edit("s1", |lines| lines.push("Noor: Good night.".into()));
    table.run();
    assert_eq!(
        fs::metadata(table.path("out/sessions/s1/spells.json")).unwrap().modified().unwrap(),
        std::time::UNIX_EPOCH
    );
}

#[test]
fn a_deleted_output_is_restored_and_an_altered_one_is_first_set_aside() {
    let table = warm();
    let before = table.outputs();
    fs::remove_file(table.path("out/sessions/s1/npcs.json")).unwrap();
    table.write("out/sessions/s2/spells.json", "my own notes");
    table.write("out/manifest.json", table.read("out/manifest.json") + "\n");
    let (report, _) = table.run();
    assert!(computed(&report).is_empty());
    assert_eq!(table.outputs(), before);
    let aside = files(&table.path(".notarius/set-aside"));
    assert_eq!(aside.keys().collect::<Vec<_>>(), ["2/manifest.json", "2/sessions/s2/spells.json"]);
    assert_eq!(aside["2/sessions/s2/spells.json"], b"my own notes");
    assert!(report.notices.iter().any(|notice| notice.contains("notarius fix")));
}

#[test]
fn a_removed_sessions_outputs_go_and_other_peoples_files_stay() {
    for keep_store in [true, false] {
        let table = warm();
        table.write("out/sessions/s2/my-notes.json", "{}");
        fs::remove_file(table.path("sessions/s2.txt")).unwrap();
        if !keep_store {
            fs::remove_dir_all(table.path(".notarius")).unwrap();
        }
        assert_eq!(table.json(&["run", "--yes"])["notices"], serde_json::json!([]));
        assert_eq!(files(&table.path("out/sessions/s2")).into_keys().collect::<Vec<_>>(), ["my-notes.json"]);
    }
}

#[test]
fn a_manifest_from_someone_else_cannot_reach_outside_out() {
    let table = warm();
    table.write("precious/npcs.json", table.read("out/sessions/s2/npcs.json"));
    table.write(
        "out/manifest.json",
        table.read("out/manifest.json").replace("\"id\": \"s2\"", "\"id\": \"../../precious\""),
    );
    fs::remove_dir_all(table.path(".notarius")).unwrap();
    table.json(&["run", "--yes"]);
    assert!(table.path("precious/npcs.json").exists());
}

#[test]
fn a_lane_with_a_failed_chunk_keeps_its_last_good_file_marked_stale() {
    let table = warm();
    let before = table.read("out/sessions/s1/spells.json");
    table.edit("s1", |lines| lines.insert(0, "Ysane: Hesper says beware.".into()));
    table.model.script(|call| (call.key == "spell_casts").then_some(Instead::Refuse(400)));
    let (report, _) = table.run_with(&RunOptions::default());
    assert_eq!((report.status, &report.failures[0].places), (Status::Failed, &vec!["s1/spells".to_owned()]));
    assert_eq!(table.read("out/sessions/s1/spells.json"), before);
    assert_eq!(table.records("s1", "npcs")[0]["name"], "Hesper");
    assert_eq!(stale_lanes(&table), ["s1/spells"]);

    table.model.script(|_| None);
    assert!(table.run().1.iter().all(|call| call.key == "spell_casts"));
    table.assert_equals_a_cold_run();
}

#[test]
fn a_selection_runs_what_it_needs_and_leaves_the_rest_as_it_was() {
    let table = warm();
    let before = table.outputs();
    ["s1", "s2"].iter().for_each(|session| table.edit(session, |lines| lines.insert(0, "Noor: I cast Light.".into())));
    let (report, calls) = table.run_with(&only(&["spells"], &["s1"]));
    assert_eq!(report.status, Status::Complete);
    assert!(calls.iter().all(|call| ["npcs", "spell_casts"].contains(&call.key) && call.prompt.contains("s1-")));
    let changed: Vec<_> = table
        .outputs()
        .into_iter()
        .filter(|(path, text)| path.starts_with("sessions/") && before[path] != *text)
        .collect();
    assert_eq!(
        changed.iter().map(|(path, _)| path).collect::<Vec<_>>(),
        ["sessions/s1/npcs.json", "sessions/s1/spells.json"]
    );
    assert_eq!(
        stale_lanes(&table),
        ["s1/combat_turns", "s1/item_occurrences", "s1/items", "s1/npc_interactions", "s1/scenes"]
    );

    table.run();
    table.assert_equals_a_cold_run();
}

#[test]
fn a_lane_that_is_switched_off_is_not_asked_and_its_files_go() {
    let table = warm();
    table.add_settings("[lanes.scenes]\nenabled = false");
    table.edit("s1", |lines| lines.insert(0, "Noor: Hello.".into()));
    assert!(table.run().1.iter().all(|call| !["summary", "scene_starts"].contains(&call.key)));
    assert!(!table.path("out/sessions/s1/scenes.json").exists());
    table.assert_equals_a_cold_run();
}

#[test]
fn an_invalid_record_is_rejected_with_its_reason_and_its_neighbours_stay() {
    let table = Table::with_model();
    table.write("sessions/s1.txt", "Noor: I cast Light.\nOdile: It glows.\n");
    let cast = |spell: &str, line: i64| json!({"caster": "Wren", "spell": spell, "source_refs": [{"start_unit_id": line, "end_unit_id": line}]});
    let reply = json!({"spell_casts": [cast("Light", 3), cast("light", 1), cast("Glowworm", 2)]}).to_string();
    table.model.script(move |call| {
        (call.key == "spell_casts" && call.prompt.contains("It glows")).then(|| Instead::Say(reply.clone()))
    });
    let (report, _) = table.run();
    let file = table.output("sessions/s1/spells.json");
    let reasons: Vec<_> = file["rejected"].as_array().unwrap().iter().map(|rejected| &rejected["reason"]).collect();
    assert_eq!(reasons, ["unknown_spell", "invalid_source_refs"]);
    assert_eq!(table.records("s1", "spells").iter().map(|cast| &cast["spell"]).collect::<Vec<_>>(), ["Light"]);
    assert_eq!(report.records.iter().find(|total| total.lane == "spells").unwrap().rejected, 2);
}

#[test]
#[cfg(unix)]
fn a_session_renamed_only_in_case_keeps_its_outputs_on_a_disk_that_ignores_case() {
    let table = warm();
    fs::rename(table.path("sessions/s1.txt"), table.path("sessions/S1.txt")).unwrap();
    if !table.path("out/sessions/S1").exists() {
        std::os::unix::fs::symlink("s1", table.path("out/sessions/S1")).unwrap();
    }
    assert_eq!(table.run().0.notices, [""; 0]);
    assert_eq!(table.output("sessions/S1/spells.json")["session"], "S1");
}

//! For each kind of change: `plan` foresees what it costs, and `explain` names it.

use crate::table::{Table, computed, files, speech};
use notarius::{RunOptions, RunReport, Selection};
use serde_json::{Value, json};
use std::{collections::BTreeSet, fs};

fn warm() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

fn whys(said: &Value) -> BTreeSet<String> {
    let reruns = said["reruns"].as_array().unwrap().iter();
    reruns.flat_map(|rerun| rerun["why"].as_array().unwrap()).map(|why| why.as_str().unwrap().to_owned()).collect()
}

/// Plans, runs and explains, and checks that all three agree on `causes` and on the calls.
#[track_caller]
fn foreseen(table: &Table, causes: &[&str]) -> RunReport {
    let untouched = || (table.outputs(), files(&table.path(".notarius/runs")));
    let before = untouched();
    table.model.take_calls();
    let plan = table.json(&["plan"]);
    assert!(table.model.take_calls().is_empty() && untouched() == before);

    let (report, calls) = table.run();
    let causes: BTreeSet<_> = causes.iter().map(|&cause| cause.to_owned()).collect();
    let explained = table.json(&["explain"]);
    assert_eq!((whys(&plan), whys(&explained)), (causes.clone(), causes.clone()));
    assert_eq!(plan["undone"], explained["undone"]);
    let text = table.say(&["explain"]).out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(causes.iter().all(|cause| text.contains(cause)), "{text}");
    let explained_nodes: u64 = report.reruns.iter().map(|rerun| rerun.total().nodes).sum();
    assert_eq!(explained_nodes, report.stages.iter().map(|row| row.counts.computed).sum::<u64>());

    let [min, expected] = ["min", "expected"].map(|bound| plan["model_calls"][bound].as_u64().unwrap() as usize);
    assert!(min <= calls.len() && (min == 0) == calls.is_empty(), "{min} for {}", calls.len());
    assert!(expected.abs_diff(calls.len()) <= calls.len() / 2, "{expected} for {}", calls.len());
    if calls.is_empty() {
        let planned: Vec<notarius::StageRow> = serde_json::from_value(plan["stages"].clone()).unwrap();
        assert_eq!(computed(&RunReport { stages: planned, ..RunReport::default() }), computed(&report));
    }
    report
}

#[test]
fn a_first_run_is_planned_without_leaving_a_file() {
    let table = Table::with_model();
    let before = files(&table.dir());
    let plan = table.json(&["plan"]);
    assert_eq!(files(&table.dir()), before);
    assert!(plan["model_calls"]["min"].as_u64() < plan["model_calls"]["expected"].as_u64());
    foreseen(&table, &["the first run"]);
}

#[test]
fn a_plan_prices_its_calls() {
    let table = Table::with_model();
    table.add_settings("price = { input = 1000.0, output = 0.0 }");
    let estimate = table.json(&["plan"])["estimate"]["cost"].as_f64().unwrap();
    let cost = table.run().0.spent.cost.unwrap();
    assert!((0.6..1.5).contains(&(estimate / cost)), "{estimate} for {cost}");
}

#[test]
fn nothing_changed_or_a_file_saved_again() {
    let table = warm();
    foreseen(&table, &[]);
    table.write("sessions/s1.txt", table.read("sessions/s1.txt").replace('\n', "\r\n"));
    foreseen(&table, &["s1: saved again with the same words"]);
}

#[test]
fn new_times_and_new_ids() {
    let table = Table::with_model();
    let save = |first_id: usize, step: usize| {
        let text = speech("s1", 80);
        let segments = text.lines().filter_map(|line| line.split_once(": ")).enumerate();
        let segments = segments.map(
            |(at, (speaker, text))| json!({"id": first_id + at, "start": at * step, "speaker": speaker, "text": text}),
        );
        table.write("sessions/s1.json", json!({"segments": segments.collect::<Vec<_>>()}).to_string());
    };
    fs::remove_file(table.path("sessions/s1.txt")).unwrap();
    save(1, 2);
    table.run();
    save(1, 3);
    foreseen(&table, &["s1: new times for the same words"]);
    save(500, 3);
    foreseen(&table, &["s1: new line ids for the same words"]);
    assert_eq!(table.json(&["diff"])["changes"], json!([]));
}

#[test]
fn a_policy_bumped_or_set() {
    let table = warm();
    for policy in ["spells.mapping", "npcs.normalize", "items.validate", "items.extract"] {
        table.campaign().bump(policy).unwrap();
        foreseen(&table, &[&format!("{policy} was bumped")]);
        assert!(table.say(&["explain"]).out.contains("all unchanged"));
    }
    table.add_settings("[lanes.spells.normalize]\nmerge_within = 500");
    foreseen(&table, &["spells.normalize: merge_within went from 0 to 500"]);
}

#[test]
fn a_correction() {
    let table = warm();
    let id = table.records("s1", "spells")[0]["id"].as_str().unwrap().to_owned();
    // `fix` runs by itself, so the correction is made elsewhere.
    let other = table.cold_copy();
    other.run();
    assert_eq!(other.say(&["fix", "set", &id, "caster=Tolliver"]).status, 0);
    table.write("corrections.toml", other.read("corrections.toml"));
    foreseen(&table, &["the corrections changed in s1"]);
    let changes = table.json(&["diff"])["changes"].clone();
    assert_eq!(changes[0]["differences"][0], json!({"field": "caster", "was": "Wren", "now": "Tolliver"}));
    fs::remove_file(table.path("corrections.toml")).unwrap();
    assert_eq!(foreseen(&table, &[]).undone, ["the corrections changed in s1"]);
}

#[test]
fn a_line_edited_inserted_or_deleted() {
    let table = warm();
    table.edit("s1", |lines| lines[40..42].iter_mut().for_each(|line| line.push_str(" Or so.")));
    foreseen(&table, &["s1: lines 41-42 changed"]);
    table.edit("s2", |lines| lines.insert(30, "Noor: Sorry, muted.".into()));
    foreseen(&table, &["s2: line 31 inserted"]);
    table.edit("s1", |lines| _ = lines.remove(8));
    foreseen(&table, &["s1: line 9 deleted"]);

    fs::remove_dir_all(table.path(".notarius/db")).unwrap();
    assert!(table.say(&["explain", "--run", "2"]).out.contains("s1: lines 41-42 changed"));
    foreseen(&table, &["the database was rebuilt"]);
}

#[test]
fn a_prompt_and_its_undoing() {
    let table = warm();
    table.write("prompts/spells/task.md", "List the spells.");
    foreseen(&table, &["spells.prompt changed"]);
    fs::remove_dir_all(table.path("prompts")).unwrap();
    assert_eq!(foreseen(&table, &[]).undone, ["spells.prompt changed"]);
    table.write("prompts/shared/system.md", "You keep the minutes.");
    foreseen(&table, &["`prompt` of 8 lanes changed"]);
}

#[test]
fn a_glossary_or_catalog_entry() {
    let table = warm();
    table.add_settings("[[glossary]]\nname = 'Marguerite'\nnote = 'a miller'");
    assert!(foreseen(&table, &["the glossary changed: Marguerite added"]).model_calls > 0);
    table.add_settings("[[spells]]\nname = 'Hedgewalk'");
    foreseen(&table, &["the spell catalog changed: Hedgewalk added"]);

    table.json(&["store", "gc"]);
    table.write("notarius.toml", table.read("notarius.toml").replace("a miller", "a baker"));
    foreseen(&table, &["the glossary changed: Marguerite edited"]);
    table.write("notarius.toml", table.read("notarius.toml").replace("Hedgewalk", "Hedgestep"));
    foreseen(&table, &["the spell catalog changed: Hedgestep added; Hedgewalk removed"]);
}

#[test]
fn new_sessions_and_then_the_party() {
    let table = warm();
    table.write("sessions/s3.txt", speech("s3", 30));
    table.write("sessions/s10.txt", speech("s10", 30));
    foreseen(&table, &["s3, s10: new, not run before"]);
    table.add_settings("[[party]]\nplayer = 'Ilse'\ncharacter = 'Bram'\nfrom = 's10'");
    foreseen(&table, &["the party changed in s10: Bram added"]);
    table.add_settings("[[party]]\nplayer = 'Jun'\ncharacter = 'Sable'");
    foreseen(&table, &["the party changed in 4 sessions: Sable added"]);
    fs::remove_file(table.path("sessions/s3.txt")).unwrap();
    foreseen(&table, &["s3: removed"]);
}

#[test]
fn another_model_layout_or_chunker() {
    let table = warm();
    let settings = table.read("notarius.toml");
    table.add_settings("[lanes.spells]\nchunker = 'scenes'");
    foreseen(&table, &["spells.chunker changed"]);
    table.write("notarius.toml", &settings);
    table.run();
    table.write("notarius.toml", settings.replace("model = 'test'", "model = 'builtin'"));
    foreseen(&table, &["the model went from scripted to builtin"]);
    table.write("notarius.toml", settings.replace("'scripted'", "'scripted'\nrevision = 'b'"));
    foreseen(&table, &["the model went from builtin to scripted@b"]);
}

#[test]
fn work_that_an_earlier_run_left() {
    let table = warm();
    table.edit("s1", |lines| lines[40].push_str(" Or so."));
    let selection = Selection { lanes: vec!["items".into()], ..Selection::default() };
    table.run_with(&RunOptions { selection, ..RunOptions::default() });
    foreseen(&table, &["an earlier run failed here, was stopped, or left this out"]);
}

#[test]
fn a_lane_that_a_capped_run_did_not_reach_is_not_called_new() {
    let table = Table::with_model();
    table.run_with(&RunOptions { max_calls: Some(1), ..RunOptions::default() });
    foreseen(&table, &["an earlier run failed here, was stopped, or left this out"]);
}

#[test]
fn a_new_layout_is_named_as_the_setting_that_it_is() {
    let table = warm();
    table.write("notarius.toml", table.read("notarius.toml").replace("transcript-first", "lane-first"));
    foreseen(&table, &["`prompt` of 8 lanes: layout went from transcript-first to lane-first"]);
}

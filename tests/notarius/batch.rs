//! `batch export` and `batch import`, with the scripted model standing in for the service.

use crate::{model::Call, shared_cache::SharedFolder, table::Table};
use serde_json::{Value, json};
use std::fs;

/// Exports a wave, and gives its requests.
fn export(table: &Table, options: &[&str]) -> Vec<Value> {
    let exported = table.json(&[&["batch", "export", "wave.jsonl"], options].concat());
    let files = exported["files"].as_array().unwrap().iter();
    files.flat_map(|file| requests_in(table, file["path"].as_str().unwrap())).collect()
}

fn requests_in(table: &Table, path: &str) -> Vec<Value> {
    table.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn result_saying(request: &Value, text: &str) -> String {
    let response = json!({"status_code": 200, "body": Call::of(&request["body"]).completion(text)});
    json!({"id": "r", "custom_id": request["custom_id"], "response": response, "error": null}).to_string()
}

fn results(requests: &[Value]) -> Vec<String> {
    requests.iter().map(|request| result_saying(request, &Call::of(&request["body"]).answer())).collect()
}

fn import(table: &Table, results: &[String]) -> Value {
    table.write("results.jsonl", results.join("\n"));
    table.json(&["batch", "import", "results.jsonl"])
}

/// Answers wave after wave, and gives the results of each.
fn complete(table: &Table) -> Vec<Vec<String>> {
    let wave = || Some(results(&export(table, &[]))).filter(|results| !results.is_empty());
    std::iter::from_fn(wave).inspect(|results| _ = import(table, results)).take(6).collect()
}

fn assert_nothing_is_left_to_buy(table: &Table) {
    assert_eq!(table.run().1, []);
    table.assert_equals_a_cold_run();
}

#[test]
fn two_waves_buy_what_a_live_run_would_and_nothing_else() {
    let table = Table::with_model();
    let waves = complete(&table);
    assert_eq!(table.model.take_calls(), []);
    assert_eq!(waves.len(), 2);
    assert_eq!(waves.concat().len(), table.cold_copy().run().1.len());
    assert!(table.say(&["batch", "export", "wave.jsonl"]).out.contains("Nothing remains"));
    assert_nothing_is_left_to_buy(&table);
}

#[test]
fn an_export_is_the_same_every_time_and_keeps_to_the_selection() {
    let table = Table::with_model();
    let all = export(&table, &[]);
    assert_eq!(export(&table.cold_copy(), &[]), all);
    let part = export(&table, &["--session", "s2", "--lane", "spells"]);
    let calls: Vec<_> = part.iter().map(|request| Call::of(&request["body"])).collect();
    assert!(!calls.is_empty() && calls.iter().all(|call| call.key == "npcs" && call.prompt.contains("s2-")));
}

#[test]
fn results_may_be_partial_repeated_foreign_and_saved_by_any_editor() {
    let table = Table::with_model();
    let requests = export(&table, &[]);
    let all = results(&requests);
    let failed = json!({"custom_id": requests[3]["custom_id"], "response": null, "error": {"message": "expired"}});
    let foreign = all[0].replace(requests[0]["custom_id"].as_str().unwrap(), "request-1");
    let lines = [&all[2], &all[0], "", &all[2], &foreign, &failed.to_string()];
    table.write("a.jsonl", format!("\u{feff}{}\r\n", lines.join("\r\n")));
    table.write("b.jsonl", &all[1]);

    let said = table.json(&["batch", "import", "a.jsonl", "b.jsonl"]);
    assert_eq!([&said["stored"], &said["repeated"], &said["foreign"], &said["failed"]["expired"]], [3, 1, 1, 1]);
    let next = export(&table, &[]);
    assert_eq!(said["remaining"]["ready"], next.len());
    assert!(next.contains(&requests[3]) && requests[..3].iter().all(|answered| !next.contains(answered)));
}

#[test]
fn results_that_a_tool_has_rewritten_are_all_stored() {
    let table = Table::with_model();
    let all = results(&export(&table, &[]));
    let array: Value = serde_json::from_str(&format!("[{}]", all.join(","))).unwrap();
    let lines = all.join("\n");
    for bytes in [
        array.to_string().into_bytes(),
        format!("{array:#}").into(),
        lines.replace(r#""status_code":200"#, r#""status_code":200.0"#).into(),
        lines
            .replace(r#""status_code":200"#, r#""status_code":"200""#)
            .replace(r#""error":null"#, r#""error":"""#)
            .into(),
        format!("\u{feff}{lines}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let copy = table.cold_copy();
        copy.write("results.json", bytes);
        assert_eq!(copy.json(&["batch", "import", "results.json"])["stored"], all.len());
    }
}

#[test]
fn a_reply_that_cannot_be_read_fails_the_import_and_is_named() {
    let table = Table::with_model();
    let all = results(&export(&table, &[]));
    let (unknown, latin) = (all[1].replace("choices", "output"), all[2].replace(r#""id":"r""#, r#""id":"é""#));
    let text = [&*all[0], &unknown, &latin, &all[3]].join("\n");
    table.write("odd.jsonl", text.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    let said = table.say(&["batch", "import", "odd.jsonl"]);
    assert!(said.status == 1 && said.out.contains("Stored 2 "), "{said:?}");
    assert!(said.err.contains("odd.jsonl:2") && said.err.contains("odd.jsonl:3"), "{said:?}");
}

#[test]
fn a_file_cut_short_gives_up_its_whole_lines_and_names_the_other() {
    let table = Table::with_model();
    let all = results(&export(&table, &[]));
    table.write("cut.jsonl", format!("{}\n{}", all[0], &all[1][..90]));
    let said = table.say(&["batch", "import", "cut.jsonl"]);
    assert!(said.status == 1 && said.out.contains("Stored 1 ") && said.err.contains("cut.jsonl:2"), "{said:?}");
    for wrong in ["wave.jsonl", "notarius.toml", "absent.jsonl"] {
        let said = table.say(&["batch", "import", wrong]);
        assert!(said.status == 2 && said.err.contains(wrong), "{said:?}");
    }
}

#[test]
fn a_malformed_result_is_repaired_in_later_waves_and_then_waits_to_be_retried() {
    let table = Table::with_model();
    table.add_settings("repairs = 1");
    let first = export(&table, &["--lane", "npcs"]);
    import(&table, &[&[result_saying(&first[0], "Gladly!")], &results(&first[1..])[..]].concat());
    let [repair] = &export(&table, &["--lane", "npcs"])[..] else { panic!("not one repair") };
    assert!(Call::of(&repair["body"]).prompt.contains("Gladly!"));

    let said = import(&table, &[result_saying(repair, "Gladly!")]);
    assert_eq!(said["remaining"]["failures"][0]["nodes"], 1);
    assert!(export(&table, &["--lane", "npcs"]).is_empty());
    import(&table, &results(&export(&table, &["--retry-failed"])));
    complete(&table);
    assert_nothing_is_left_to_buy(&table);
}

#[test]
fn every_wave_may_come_in_one_file_in_any_order() {
    let table = Table::with_model();
    let mut all = complete(&table.cold_copy()).concat();
    all.reverse();
    let said = import(&table, &all);
    assert_eq!([&said["stored"], &said["unasked"], &said["remaining"]["ready"]], [all.len(), 0, 0]);
    assert_nothing_is_left_to_buy(&table);
}

#[test]
fn results_for_a_transcript_since_edited_serve_when_the_edit_is_undone() {
    let table = Table::with_model();
    let (all, before) = (complete(&table.cold_copy()).concat(), table.read("sessions/s1.txt"));
    table.write("sessions/s1.txt", before.replace("hedges", "ditches"));
    assert_ne!(import(&table, &all)["unasked"], 0);
    assert_eq!(import(&table, &all)["repeated"], all.len());
    table.write("sessions/s1.txt", before);
    assert_nothing_is_left_to_buy(&table);
}

#[test]
fn each_model_has_a_file_and_needs_neither_key_nor_trust() {
    let table = Table::with_model();
    table.add_settings(
        "[models.far]\nprovider = 'openai'\nname = 'large'\nbase_url = 'https://models.invalid/v1'\n[lanes.items]\nmodel = 'far'",
    );
    let all = export(&table, &[]);
    for (path, model) in [("wave.jsonl", "large"), ("wave.part2.jsonl", "scripted")] {
        assert!(requests_in(&table, path).iter().all(|request| request["body"]["model"] == model));
    }
    import(&table, &results(&all));
    complete(&table);
    assert!(!table.path("wave.part2.jsonl").exists());
}

#[test]
fn an_export_overwrites_nothing_but_an_export() {
    let table = Table::with_model();
    let paid = results(&export(&table, &[]));
    table.write("results.jsonl", paid.join("\n"));
    for path in ["results.jsonl", "sessions/s1.txt", "notarius.toml"] {
        let before = table.read(path);
        assert_eq!(table.say(&["batch", "export", path]).status, 2);
        assert_eq!(table.read(path), before);
    }
}

#[test]
fn the_built_in_rules_have_nothing_to_export() {
    let table = Table::example();
    let said = table.say(&["batch", "export", "wave.jsonl"]);
    assert!(said.status == 2 && said.err.contains("needs a model"), "{said:?}");
    assert!(!table.path("wave.jsonl").exists());
}

#[test]
fn batch_files_and_journals_beside_the_transcripts_are_no_sessions() {
    let table = Table::with_model();
    for name in ["s1.txt", "s2.txt"] {
        fs::rename(table.path("sessions").join(name), table.path(name)).unwrap();
    }
    fs::remove_dir(table.path("sessions")).unwrap();
    table.json(&["batch", "export", "first.txt"]);
    complete(&table);
    fs::copy(table.path(".notarius/journal"), table.path("replies")).unwrap();
    assert_eq!(table.campaign().sessions().unwrap(), ["s1", "s2"]);
}

#[test]
fn an_export_leaves_out_what_the_shared_cache_holds_and_a_run_shares_what_was_imported() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    first.json(&["run", "--session", "s1"]);
    let requests = export(&second, &[]);
    assert!(!requests.is_empty() && requests.iter().all(|request| !Call::of(&request["body"]).prompt.contains("s1-")));

    folder.unplug();
    assert_eq!(import(&second, &results(&requests))["stored"], requests.len());
    let said = second.say(&["batch", "export", "next.jsonl"]);
    assert!(said.status == 1 && said.err.contains("--no-remote") && !second.path("next.jsonl").exists(), "{said:?}");

    folder.plug_in();
    complete(&second);
    assert_eq!((second.run().1, first.run().1), (vec![], vec![]));
    assert_eq!(first.outputs(), second.outputs());
}

#[test]
fn a_file_for_openai_holds_no_more_tokens_than_may_be_queued() {
    let table = Table::with_model();
    table.write("notarius.toml", table.read("notarius.toml").replace("openai-compatible", "openai"));
    let all = export(&table, &[]);
    let files = table.json(&["batch", "export", "wave.jsonl", "--queue-tokens", "20000"])["files"].take();
    let texts: Vec<_> =
        files.as_array().unwrap().iter().map(|file| table.read(file["path"].as_str().unwrap())).collect();
    assert!(texts.len() > 1 && texts.iter().all(|text| text.len() / 4 < 20_000));
    assert_eq!(texts.concat().lines().count(), all.len());
}

#[test]
fn packs_are_imported_backwards_twice_and_after_the_campaign_has_changed() {
    let table = Table::in_one_pass();
    let (mut all, settings) = (results(&export(&table, &[])), table.read("notarius.toml"));
    all.reverse();
    table.campaign().bump("spells.extract").unwrap();
    table.edit("s1", |lines| lines[0] = "Ysane: We begin somewhere else.".into());
    assert_eq!(import(&table, &all)["stored"], all.len());
    assert_eq!(import(&table, &all)["repeated"], all.len());
    let next: Vec<_> = export(&table, &["--session", "s2"]).iter().map(|request| Call::of(&request["body"])).collect();
    assert!(next.iter().any(|call| call.asks("spell_casts")) && !next.iter().any(|call| call.asks("npcs")));

    table.write("notarius.toml", settings);
    complete(&table);
    assert_nothing_is_left_to_buy(&table);
}

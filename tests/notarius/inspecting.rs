//! `diff`, `explain RECORD_ID`, `stats`, `graph` and `run --watch`, and the manners of all commands.

use crate::{
    model::Instead,
    table::{Table, speech},
};
use notarius::RunOptions;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    sync::{Mutex, mpsc},
};

fn warm() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

/// Each as `KIND LANE: FIRST CITED LINE`.
fn changes(table: &Table, args: &[&str]) -> Vec<String> {
    let diff = table.json(&[&["diff"], args].concat());
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |it: &Value| format!("{} {}: {}", word(&it["change"]), word(&it["lane"]), it["evidence"][0]["id"]);
    diff["changes"].as_array().unwrap().iter().map(line).collect()
}

fn id(record: &Value) -> &str {
    record["id"].as_str().unwrap()
}

/// Ends the process even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn shifted_lines_are_no_change_and_the_right_twin_is_removed() {
    let table = Table::with_model();
    table.edit("s1", |lines| [25, 45, 65].into_iter().for_each(|at| lines[at] = "Noor: I cast Light.".into()));
    table.run();
    table.edit("s1", |lines| lines.insert(5, "Noor: Sorry, muted.".into()));
    table.run();
    assert_eq!(changes(&table, &[]), [""; 0]);
    table.edit("s1", |lines| lines[26] = "Noor: I cast Sleep.".into());
    table.run();
    assert_eq!(changes(&table, &[]), ["added spells: 27", "removed spells: 27"]);
    assert_eq!(changes(&table, &["3", "1"]), ["added spells: 26", "removed spells: 27"]);
    assert_eq!(changes(&table, &["1", "--session", "s2"]), [""; 0]);
}

#[test]
fn a_reworded_line_or_field_is_a_change_of_the_same_record() {
    let table = warm();
    table.edit("s1", |lines| lines[11] = "Ysane: Wren, you're up, so be quick.".into());
    table.run();
    assert_eq!(changes(&table, &[]), ["changed combat_turns: 12"]);
    assert!(table.say(&["diff"]).out.contains("so be quick"));

    table.model.script(|call| Some(Instead::Say(call.answer().replace("you're up", "so you're up"))));
    table.campaign().bump("combat_turns.extract").unwrap();
    table.run();
    let diff = table.json(&["diff"]);
    assert_eq!(diff["policies"], json!(["combat_turns.extract was bumped"]));
    assert_eq!(diff["changes"].as_array().unwrap().len(), 8);
    assert_eq!(
        diff["changes"][0]["differences"],
        json!([{"field": "declaration", "was": "you're up", "now": "so you're up"}])
    );
    assert!(table.say(&["diff"]).out.lines().count() < 24);
    assert_eq!(table.say(&["diff", "--all"]).out.matches("now: so you're up").count(), 8);
}

#[test]
fn a_stale_file_is_read_against_the_transcript_that_it_cites() {
    let table = warm();
    let cast = table.records("s1", "spells")[0].clone();
    table.edit("s1", |lines| lines.insert(0, "Noor: Sorry, muted.".into()));
    table.model.script(|call| (call.key == "spell_casts").then_some(Instead::Refuse(400)));
    table.run_with(&RunOptions::default());
    assert!(table.say(&["explain", id(&cast)]).out.contains("[4] Noor: I cast Fire Bolt."));
    table.model.script(|_| None);
    table.run();
    assert_eq!(changes(&table, &["--lane", "spells"]), [""; 0]);
}

#[test]
fn a_record_is_explained_down_to_the_prompt_and_reply() {
    let table = Table::with_model();
    table.add_settings("[lanes.finds]\ntask = 'List what is found.'\nfields = { title = 'string' }");
    let calls = table.run().1;
    for (lane, line) in [("spells", "I cast Fire Bolt. That is s2-3."), ("finds", "in chest s2-14.")] {
        let record = table.records("s2", lane)[0].clone();
        let explained = table.json(&["explain", &id(&record)[..8], "--prompt"]);
        assert_eq!(explained["record"], record);
        assert!(explained["evidence"][0]["text"].as_str().unwrap().ends_with(line));
        assert!(explained["policies"].as_array().unwrap().iter().any(|it| it["name"] == format!("{lane}.mapping")));
        let attempt = &explained["exchanges"][0]["attempts"][0];
        let prompt: Vec<_> =
            attempt["prompt"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect();
        let call = calls.iter().find(|call| call.prompt == prompt.join("\n\n")).expect("the model was sent this");
        assert!(call.prompt.contains(line));
        assert_eq!(attempt["reply"]["text"], call.answer());
    }
    for (unknown, complaint) in [("", "begins with"), ("nosuchid", "has no record")] {
        let said = table.say(&["explain", unknown]);
        assert!(said.status == 2 && said.err.contains(complaint) && said.err.contains("hint:"), "{said:?}");
    }
}

#[test]
fn a_rejected_record_names_its_validator_even_after_it_is_gone() {
    let table = Table::with_model();
    table.edit("s2", |lines| lines[40] = "Noor: I try Hedgewalk.".into());
    table.run();
    let rejected = table.output("sessions/s2/spells.json")["rejected"][0].clone();
    table.add_settings("[[spells]]\nname = 'Hedgewalk'");
    table.run();
    let explained = table.json(&["explain", id(&rejected)]);
    let verdicts: Vec<_> = explained["validators"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["passed", "rejected", "not reached", "not reached", "not reached"]);
    assert_eq!(explained["run"], 1);
    let difference = &table.json(&["diff"])["changes"][0]["differences"][0];
    assert_eq!([&difference["was"], &difference["now"]], ["rejected: unknown_spell", "kept"]);
}

#[test]
fn the_built_in_rules_show_their_response() {
    let table = Table::example();
    table.run();
    let cast = table.records("s01", "spells")[0].clone();
    let response = table.json(&["explain", id(&cast), "--prompt"])["exchanges"][0]["builtin"].clone();
    assert!(response.as_str().unwrap().contains(cast["spell"].as_str().unwrap()));
}

#[test]
fn stats_and_the_graph_show_where_a_run_recomputed() {
    let table = warm();
    table.campaign().bump("spells.mapping").unwrap();
    let run = table.say(&["run"]).out;
    assert!(run.lines().any(|line| line.starts_with("map ") && line.ends_with(" spells")), "{run}");
    let history = table.json(&["stats", "--history"])["runs"].clone();
    assert_eq!([&history[0]["why"][0], &history[1]["why"][0]], ["the first run", "spells.mapping was bumped"]);
    assert_eq!(history[1]["saved"]["tokens"], history[0]["spent"]["tokens"]);

    let dot = table.say(&["graph"]).out;
    assert!(dot.contains(r#""spells.map" [label="map\n0% of"#) && dot.contains(r#""npcs.map" [label="map\n100% of"#));
    assert!(dot.contains(r#""npcs.slice" -> "spells.extract";"#));
    let mermaid = table.say(&["graph", "--format", "mermaid"]).out;
    assert_eq!(mermaid.matches(" --> ").count(), dot.matches(" -> ").count());
}

#[test]
fn during_a_run_stats_answers_and_plan_says_who_holds_the_store() {
    let table = Table::with_model();
    let (gate, opened) = mpsc::channel::<()>();
    let opened = Mutex::new(opened);
    table.model.script(move |_| opened.lock().unwrap().recv().ok().and(None));
    let mut run = Running(table.command(&["run"]).stdout(Stdio::null()).spawn().unwrap());
    while table.say(&["stats"]).status != 0 {
        assert!(run.0.try_wait().unwrap().is_none());
    }
    assert_eq!(table.json(&["stats"])["status"], "running");
    let mut plan = Running(table.command(&["plan"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let notice = BufReader::new(plan.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(notice.contains("waiting for"), "{notice}");
    drop(gate);
    assert!(run.0.wait().unwrap().success() && plan.0.wait().unwrap().success());
}

#[test]
fn watching_runs_once_for_each_change_and_outlives_bad_settings() {
    let table = Table::with_model();
    let mut command = table.command(&["run", "--watch", "--json"]);
    let mut watch = Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let mut reports = BufReader::new(watch.0.stdout.take().unwrap()).lines();
    let mut why =
        || serde_json::from_str::<Value>(&reports.next().unwrap().unwrap()).unwrap()["reruns"][0]["why"][0].clone();
    let mut notices = BufReader::new(watch.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(why(), "the first run");

    let settings = table.read("notarius.toml");
    table.add_settings("[[glossary");
    assert!(notices.any(|line| line.contains("error:") && line.contains("notarius.toml")));
    table.write("notarius.toml", settings + "[[glossary]]\nname = 'Unheardof'");
    assert_eq!(why(), "the glossary changed: Unheardof added");
    assert_eq!(table.say(&["plan"]).err, "", "the store is free");
    table.write("sessions/s3.txt", speech("s3", 10));
    assert_eq!(why(), "s3: new, not run before");

    if cfg!(unix) {
        std::process::Command::new("kill").args(["-INT", &watch.0.id().to_string()]).status().unwrap();
        assert!(watch.0.wait().unwrap().success());
        assert_eq!(table.campaign().report(None).unwrap().run, 3);
    }
}

#[test]
fn output_is_plain_fits_the_screen_and_ends_quietly_on_a_closed_pipe() {
    let table = warm();
    table.model.script(|call| Some(Instead::Say(call.answer().replace("you're up", r"\u001b[2J\u202e\u009b up"))));
    table
        .edit("s1", |lines| lines[1] = format!("Ysane: Bram, you're up. \u{1b}]0;x\u{7} {}", "And so on. ".repeat(20)));
    table.run();
    let turn = table.records("s1", "combat_turns")[0].clone();
    let commands: [&[&str]; 8] = [
        &["diff"],
        &["explain"],
        &["explain", id(&turn)],
        &["stats"],
        &["stats", "--by", "lane"],
        &["stats", "--history"],
        &["plan"],
        &["run"],
    ];
    let is_plain = |text: &str| text.chars().all(|c| c == '\n' || !(c.is_control() || c == '\u{202e}'));
    assert!(is_plain(&table.say(&["explain", id(&turn), "--prompt"]).out));
    for args in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let out = table.say(args).out;
        assert!(is_plain(&out) && out.lines().count() < 24, "{args:?}: {out}");
        assert!(out.lines().all(|line| line.chars().count() <= 80), "{args:?}: {out}");
        let closed = table.command(args).stdout(writer).output().unwrap();
        assert!(closed.status.success() && closed.stderr.is_empty(), "{args:?}: {closed:?}");
    }
}

#[test]
fn completions_know_the_commands_and_need_no_campaign() {
    let table = Table::empty();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = table.say(&["completions", shell]).out;
        assert!(script.contains("explain") && script.contains("max-cost"), "{shell}");
    }
}

#[test]
fn diff_shows_a_change_at_the_end_of_a_long_cited_line() {
    let table = Table::with_model();
    let line = |ending| format!("Noor: I cast Bless. {} {ending}", "And then I wait a while.".repeat(8));
    for ending in ["Quietly.", "Loudly."] {
        table.edit("s1", |lines| lines[0] = line(ending));
        table.run();
    }
    let shown = table.say(&["diff", "--lane", "spells"]).out;
    assert!(shown.contains("Quietly.") && shown.contains("Loudly."), "{shown}");
}

//! The stop before a run asks again about lines that a model has read.

use crate::table::{Table, speech};
use notarius::{Event, RepurchaseReason, RunOptions};
use std::{fs, sync::Mutex};

const PRICE: &str = "price = { input = 0.1, output = 0.5 }";

/// Long enough that reading it again takes over fifty calls.
fn long_campaign(profile: &str) -> Table {
    let table = Table::in_one_pass();
    table.add_settings(profile);
    table.write("sessions/s1.txt", speech("s1", 2000));
    table
}

fn change(table: &Table, from: &str, to: &str) {
    table.write("notarius.toml", table.read("notarius.toml").replace(from, to));
}

/// A run must stop with these words, and leave all as it was.
pub fn assert_asks_first(table: &Table, words: &[&str]) {
    let before = table.outputs();
    table.model.take_calls();
    let said = table.say(&["run"]);
    assert!(said.status == 1 && words.iter().chain(&["--yes"]).all(|word| said.err.contains(word)), "{said:?}");
    assert_eq!((table.model.take_calls(), table.outputs()), (vec![], before));
}

#[test]
fn a_setting_that_would_buy_much_again_needs_a_yes_and_what_is_meant_needs_none() {
    let table = long_campaign(PRICE);
    table.run();
    let settings = table.read("notarius.toml");
    for (from, to, cause) in [
        ("context_lines = 2", "context_lines = 3", "chunk"),
        ("'Wren'", "'Merle'", "party"),
        ("[chunks]", "[[glossary]]\nname = 'hedges'\nnote = 'They bite.'\n[chunks]", "glossary"),
    ] {
        change(&table, from, to);
        assert_asks_first(&table, &[cause, "$"]);
        table.write("notarius.toml", &settings);
    }

    table.edit("s2", |lines| lines[30] = "Ysane: You reach Quernhithe.".into());
    table.add_settings("[[glossary]]\nname = 'Quernhithe'");
    table.campaign().bump("spells.extract").unwrap();
    assert!(table.run().1.len() > 50);

    change(&table, "context_lines = 2", "context_lines = 3");
    table.json(&["run", "--session", "s2", "--lane", "items"]);
    assert_asks_first(&table, &["chunk"]);
    assert_eq!(table.say(&["run", "--yes", "--max-calls", "1"]).status, 1);
    assert!(table.run().1.len() > 50, "one yes holds for the runs that finish the work");
}

#[test]
fn a_setting_needs_no_yes_where_calls_are_free_or_the_model_changes_too() {
    let table = long_campaign("");
    let run = || table.json(&["run", "--lane", "npcs"])["model_calls"].as_u64().unwrap();
    run();
    change(&table, "context_lines = 2", "context_lines = 3");
    assert!(run() > 50);
    change(&table, "context_lines = 3", "context_lines = 4");
    table.add_settings(&format!("{PRICE}\nrevision = '2'"));
    assert!(run() > 50);
}

#[test]
fn a_lost_journal_is_not_bought_again_unasked_whatever_else_is_lost_or_run_meanwhile() {
    for lost in [&["journal"][..], &["journal", "db"], &["journal", "readings.json"], &[""]] {
        let table = Table::in_one_pass();
        let bought = table.run().1.len();
        table.json(&["store", "export", "replies.journal"]);
        for path in lost.iter().map(|name| table.path(".notarius").join(name)) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        }
        assert_asks_first(&table, &["journal", &format!("{} calls", table.json(&["plan"])["model_calls"]["expected"])]);
        table.json(&["run", "--model", "builtin"]);
        assert_asks_first(&table, &["journal"]);
        assert!(table.say(&["batch", "export", "wave.jsonl"]).err.contains("journal that held the replies"));
        let first = table.json(&["run", "--yes", "--session", "s1"])["model_calls"].as_u64().unwrap();
        assert!((1..bought as u64).contains(&first));
        assert_asks_first(&table, &["journal"]);

        table.json(&["store", "import", "replies.journal"]);
        assert_eq!(table.run().1, []);
    }
}

#[test]
fn a_reply_that_damage_has_cost_is_bought_again_without_a_question() {
    let table = Table::with_model();
    table.write("sessions/s3.txt", speech("s3", 400));
    table.run();
    let journal = fs::read(table.path(".notarius/journal")).unwrap();
    table.write(".notarius/journal", &journal[..journal.len() - 9]);
    assert_eq!(table.run().1.len(), 1);
}

#[test]
fn whoever_watches_a_run_can_say_yes() {
    let table = Table::with_model();
    let bought = table.run().1.len();
    fs::remove_dir_all(table.path(".notarius")).unwrap();
    let reasons = Mutex::new(Vec::new());
    let report = table.campaign().run_watched(&RunOptions::default(), &|event| {
        if let Event::Repurchase(repurchase) = event {
            reasons.lock().unwrap().extend(repurchase.reasons.clone());
            repurchase.accept();
        }
    });
    assert_eq!(report.unwrap().model_calls, bought as u64);
    assert_eq!(reasons.into_inner().unwrap(), [RepurchaseReason::LostJournal]);
}

#[test]
fn an_unknown_speaker_is_named_once_and_before_the_first_payment() {
    let table = Table::with_model();
    table.add_settings(PRICE);
    table.edit("s2", |lines| lines[40] = "Ottmar: May I join you?".into());
    let copy = table.cold_copy();
    let notices = Mutex::new(Vec::new());
    let watcher = |event: Event| {
        if let Event::Notice(notice) = event {
            notices.lock().unwrap().push((notice.contains("Ottmar"), table.model.take_calls().len()));
        }
    };
    table.campaign().run_watched(&RunOptions::default(), &watcher).unwrap();
    assert_eq!(notices.into_inner().unwrap(), [(true, 0)]);
    assert_eq!(copy.say(&["run"]).err.matches("map to no one").count(), 1);
}

#[test]
fn after_a_change_of_model_a_plan_expects_every_answer_to_be_mapped_and_validated() {
    let table = Table::in_one_pass();
    table.run();
    table.add_settings("revision = '2'");
    let plan = table.campaign().plan(&Default::default()).unwrap();
    let rows: Vec<_> = plan.stages.iter().filter(|row| ["map", "validate"].contains(&row.stage.as_str())).collect();
    assert!(!rows.is_empty() && rows.iter().all(|row| row.counts.hits == 0), "{rows:?}");
    assert!(plan.reruns.iter().all(|rerun| rerun.why.concat().contains("model")), "{:?}", plan.reruns);
}

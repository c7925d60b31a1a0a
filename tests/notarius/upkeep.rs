//! `store verify`, `gc`, `export` and `import`.

use crate::table::{Table, computed, files};
use std::fs;
use store::{Digest, Store};

fn size(table: &Table) -> usize {
    files(&table.path(".notarius")).values().map(Vec::len).sum()
}

fn edit_and_run(table: &Table, word: &str) {
    table.edit("s1", |lines| lines[30] = format!("Ysane: {word} says good morning."));
    table.run();
}

#[test]
fn gc_keeps_the_last_two_runs_and_every_reply() {
    let table = Table::with_model();
    ["Ansel", "Berit", "Cosmo", "Dagny"].iter().for_each(|name| edit_and_run(&table, name));
    let before = size(&table);
    assert_eq!(table.json(&["store", "gc"])["runs_kept"], serde_json::json!([3, 4]));
    assert!(size(&table) < before);
    assert_eq!(table.json(&["store", "gc"])["results_dropped"], 0);

    fs::remove_dir_all(table.path("out")).unwrap();
    for (name, is_kept) in [("Dagny", true), ("Cosmo", true), ("Ansel", false)] {
        edit_and_run(&table, name);
        let report = table.campaign().report(None).unwrap();
        assert_eq!((report.model_calls, computed(&report).is_empty()), (0, is_kept), "{name}");
        assert_eq!(report.notices, [""; 0]);
    }
    table.assert_equals_a_cold_run();
}

#[test]
fn every_published_file_is_in_the_store_after_a_lost_database_and_gc() {
    let table = Table::with_model();
    table.run();
    fs::remove_dir_all(table.path(".notarius/db")).unwrap();
    table.run();
    table.json(&["store", "gc"]);
    let store = Store::open(&table.path(".notarius"), |_| ()).unwrap();
    for (path, bytes) in files(&table.path("out")) {
        assert!(store.has_blob(Digest::of(&bytes)).unwrap(), "{path}");
    }
}

#[test]
fn gc_after_runs_of_a_part_keeps_the_rest() {
    let table = Table::with_model();
    table.run();
    for _ in 0..2 {
        table.json(&["run", "--session", "s1", "--lane", "npcs"]);
    }
    table.json(&["store", "gc"]);
    assert_eq!(computed(&table.run().0), [].into());
}

#[test]
fn gc_drops_the_oldest_reports_and_the_numbers_go_on() {
    let table = Table::with_model();
    table.run();
    (2..=60).for_each(|run| table.write(&format!(".notarius/runs/{run}.json"), "{}"));
    assert_eq!(table.json(&["store", "gc"])["reports_dropped"], 9);
    let statuses = ["1", "2", "10", "11"].map(|run| table.say(&["stats", run]).status);
    assert_eq!(statuses, [0, 2, 2, 0], "the one finished run is kept, however old");
    assert_eq!(table.run().0.run, 61);
}

#[test]
fn exported_replies_spare_another_store_every_call() {
    let table = Table::with_model();
    let (bought, file) = (table.run().1.len(), table.path("replies.journal"));
    assert_eq!(table.json(&["store", "export", "replies.journal"])["replies"], bought);
    let copy = table.cold_copy();
    for added in [bought, 0] {
        assert_eq!(copy.json(&["store", "import", file.to_str().unwrap()])["added"], added);
    }
    assert_eq!(copy.run().1, []);
    assert_eq!(copy.outputs(), table.outputs());
}

#[test]
fn an_export_destroys_no_reply_and_no_other_file() {
    let table = Table::with_model();
    table.run();
    table.json(&["store", "export", "replies.journal"]);
    let copy = table.cold_copy();
    for path in ["replies.journal", "notarius.toml"] {
        let before = fs::read(copy.path(path)).unwrap();
        assert_eq!(copy.say(&["store", "export", path]).status, 2);
        assert_eq!(fs::read(copy.path(path)).unwrap(), before);
    }
    for path in ["notarius.toml", "absent"] {
        let said = copy.say(&["store", "import", path]);
        assert!(said.status == 2 && said.err.contains(path), "{said:?}");
    }
}

#[test]
fn no_store_is_made_where_there_is_no_campaign() {
    let table = Table::empty();
    assert_eq!(table.say(&["store", "verify"]).status, 2);
    assert!(files(&table.dir()).is_empty());
}

#[test]
fn with_another_machine_s_journal_the_records_are_that_machine_s() {
    let table = Table::with_model();
    let other = table.cold_copy();
    table.run();
    table.model.script(crate::shared_cache::another_opinion);
    other.run();
    assert_ne!(table.outputs(), other.outputs());
    fs::copy(other.path(".notarius/journal"), table.path(".notarius/journal")).unwrap();

    let said = table.say(&["store", "verify"]);
    assert!(said.status == 1 && !said.out.contains("sound") && said.err.contains("journal"), "{said:?}");
    let (report, calls) = table.run();
    assert!(calls.is_empty() && report.notices.concat().contains("journal"));
    assert_eq!(table.outputs(), other.outputs());
    assert_eq!(table.json(&["store", "verify"])["journal_lost"], false);
}

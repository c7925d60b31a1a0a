//! A session's own `model` and `ignore` hold, or the run stops, whatever is done to its file.

use crate::table::{Table, speech};
use std::fs;

fn with_table(table: &str) -> Table {
    let campaign = Table::in_one_pass();
    campaign.add_settings(table);
    campaign
}

const PRIVATE: &str = "[sessions.s2]\nmodel = 'builtin'";

#[track_caller]
fn assert_stops(table: &Table, session: &str) {
    table.model.take_calls();
    for command in [&["run", "--yes"][..], &["plan"]] {
        let said = table.say(command);
        assert!(said.status == 2 && said.err.contains("notarius.toml") && said.err.contains(session), "{said:?}");
    }
    assert_eq!(table.model.take_calls(), []);
}

fn rename(table: &Table, from: &str, to: &str) {
    fs::rename(table.path(&format!("sessions/{from}.txt")), table.path(&format!("sessions/{to}.txt"))).unwrap();
}

#[test]
fn a_renamed_session_is_known_with_or_without_an_earlier_run() {
    for (name, has_run) in [("crypt", true), ("crypt", false), ("s3", true), ("s3", false), ("s02", false)] {
        let table = with_table(PRIVATE);
        has_run.then(|| table.run());
        rename(&table, "s2", name);
        assert_stops(&table, "s2");
        table.change("notarius.toml", "[sessions.s2]", &format!("[sessions.{name}]"));
        assert!(table.run().1.iter().all(|call| !call.prompt.contains("s2-")));
    }
}

#[test]
fn a_mistyped_id_stops_the_run() {
    for id in ["S2", "s02", "s22", "session2", "2", "ss2", "crypt", "'s2.txt'"] {
        assert_stops(&with_table(&format!("[sessions.{id}]\nmodel = 'builtin'")), "s2");
    }
}

#[test]
fn the_name_of_one_of_a_sessions_files_is_not_its_id() {
    let table = with_table("[sessions.'s2.cleaned']\nmodel = 'builtin'");
    table.write("sessions/s2.cleaned.txt", table.read("sessions/s2.txt"));
    assert_stops(&table, "`s2`");
}

#[test]
fn a_copy_is_known_though_its_lines_are_broken_elsewhere() {
    let table = with_table(PRIVATE);
    table.write("sessions/s7.txt", table.read("sessions/s2.txt").replace(" and ", "\nNoor: and "));
    assert_stops(&table, "`s7`");
    table.add_settings("[sessions.s7]\nmodel = 'test'");
    table.run();
}

#[test]
fn a_session_is_known_after_another_has_taken_its_id() {
    let table = with_table(PRIVATE);
    table.run();
    rename(&table, "s2", "s3");
    table.write("sessions/s2.txt", speech("new", 40));
    assert_eq!(table.say(&["run", "--session", "s1"]).status, 0);
    assert_stops(&table, "`s3`");
}

#[test]
fn ignored_speakers_are_guarded_too() {
    let table = with_table("[sessions.s2]\nignore = 'Child'");
    table.edit("s2", |lines| lines.push("Child: I need a glass of water.".into()));
    table.run();
    rename(&table, "s2", "s5");
    assert_stops(&table, "`s5`");
    table.add_settings("[sessions.s5]\nignore = []");
    table.run();
}

#[test]
fn a_session_that_is_still_to_come_or_is_gone_stops_nothing() {
    with_table("[sessions.s3]\nmodel = 'builtin'").run();
    let table = with_table(PRIVATE);
    table.run();
    fs::remove_file(table.path("sessions/s2.txt")).unwrap();
    table.write("sessions/s3.txt", speech("s3", 40));
    table.run();
}

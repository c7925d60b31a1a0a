//! What users stored with a release opens whole. Never regenerate a fixture: add one for each new format.

use crate::{
    buying_again::assert_asks_first,
    table::{Table, files},
};
use notarius::{RunOptions, Selection, Status, records::Npc};
use std::path::Path;

/// The campaign has prompts of its own, so that the shipped ones are free to change.
fn format_1() -> Table {
    restored("format-1", |path| path.replace("stored/", ".notarius/").replace("published/", "out/sessions/s1/"))
}

/// Version 0.1.0 made it with the prompts that it shipped: a run, three corrections, an edit to `s2`, another run, and
/// an Obsidian export to which the user added a line.
fn first_release() -> Table {
    restored("release-0.1", |path| path.replace("dot-", "."))
}

fn restored(fixture: &str, place: fn(&str) -> String) -> Table {
    let table = Table::empty();
    for (path, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/notarius/fixtures").join(fixture)) {
        table.write(&place(&path), bytes);
    }
    table.add_settings(&format!("base_url = '{}'", table.model.url));
    table
}

/// This pins the cuts, the rendering, the reply keys and the record ids together. The fixture's own journal is from when
/// a prompt listed the whole party, so `replies` has the same answers to the prompts as they are rendered now.
#[test]
fn stored_replies_still_answer_and_stored_corrections_still_apply() {
    let table = format_1();
    table.json(&["store", "import", "replies"]);
    let selection = Selection { lanes: vec!["npcs".into()], ..Selection::default() };
    let (report, calls) = table.run_with(&RunOptions { selection, ..RunOptions::default() });
    assert_eq!((report.status, calls.len()), (Status::Complete, 0));
    let npcs = table.campaign().records::<Npc>("s1").unwrap().records;
    let found: Vec<_> = npcs.iter().map(|npc| (&*npc.id, &*npc.fields.name)).collect();
    assert_eq!(found, [("6e90f76a313a", "Tolliver Reed"), ("6b0a73d4acc6", "Marguerite")]);
    assert_eq!(npcs[1].fields.description, "The miller's wife.");
}

#[test]
fn a_stored_run_and_its_records_can_still_be_read() {
    let table = format_1();
    assert_eq!(table.json(&["stats"])["model_calls"], 3);
    assert!(table.say(&["explain"]).out.contains("3 calls"));
    assert_eq!(table.campaign().records::<Npc>("s1").unwrap().records.len(), 2);
}

const USERS_WORDS: &str = "She knows more about the wheel than she lets on.";

#[test]
fn a_campaign_of_the_first_release_can_be_inspected_and_shared_before_any_new_run() {
    let table = first_release();
    for (command, words) in [
        ("stats", &["8 model calls"][..]),
        ("stats 1", &["17 model calls"]),
        ("explain", &["s2: line 6 changed"]),
        ("diff", &["+ e9b6034b79fd s2 spells: Wren, Shield", "- edc69cd53262 s2 spells: Wren, Bless", "I cast Bless."]),
        ("explain 8c5525c2eeaa", &["The miller's widow.", "nobody has ground corn"]),
        ("explain 18920d66de14 --prompt", &["[8] Noor", r#""spell": "Fire Bolt""#]),
        ("explain 63a1ea6cb0c3", &["Mage Hand", "rejected"]),
        ("fix list", &["reject 63a1ea6cb0c3", "set 8c5525c2eeaa", "hide Tolliver"]),
        ("store verify", &["sound: 25 replies"]),
        ("report --to site", &[]),
        ("export obsidian --to vault", &[]),
    ] {
        let said = table.say(&Vec::from_iter(command.split(' ')));
        assert!(said.status == 0 && words.iter().all(|word| said.out.contains(word)), "{command}: {said:?}");
        assert!(!said.out.contains("not in force") && said.err.is_empty(), "{command}: {said:?}");
    }
    let site =
        String::from_utf8_lossy(&files(&table.path("site")).into_values().collect::<Vec<_>>().concat()).into_owned();
    assert!(["widow", "Fire Bolt", "halfway in"].iter().all(|words| site.contains(words)));
    let note = table.read("vault/NPCs/Marguerite.md");
    assert_eq!([USERS_WORDS, "The miller's widow."].map(|words| note.matches(words).count()), [1, 1], "{note}");
    assert_eq!(table.model.take_calls(), []);
}

#[test]
fn a_campaign_of_the_first_release_can_be_corrected_before_any_new_run() {
    let table = first_release();
    let said = table.say(&["fix", "reject", "18920d66de14"]);
    assert!(said.status == 0 && table.read("corrections.toml").contains("firebolt"), "{said:?}");
    assert_eq!(table.model.take_calls(), []);
    table.json(&["run", "--yes"]);
    assert_eq!(table.records("s1", "spells").len(), 0);
}

#[test]
fn the_first_run_after_the_upgrade_asks_and_then_keeps_the_corrections_and_the_user_s_notes() {
    let table = first_release();
    assert_asks_first(&table, &["upgrade", "$"]);
    table.json(&["run", "--yes", "--session", "s1"]);
    assert_asks_first(&table, &["upgrade"]);
    assert_eq!(table.json(&["run", "--yes"])["unapplied_corrections"], serde_json::json!([]));
    assert_eq!(table.run().1, []);

    let spells: Vec<_> = table.records("s1", "spells").into_iter().map(|cast| cast["spell"].clone()).collect();
    let npcs = table.records("s2", "npcs");
    assert_eq!(spells, ["Fire Bolt"]);
    assert!(npcs[0]["description"] == "The miller's widow." && npcs[1]["hidden"] == true, "{npcs:?}");
    table.json(&["export", "obsidian", "--to", "vault"]);
    assert_eq!(table.read("vault/NPCs/Marguerite.md").matches(USERS_WORDS).count(), 1);
    table.json(&["diff"]);
}

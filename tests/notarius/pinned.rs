//! What users stored with a release opens whole. Never regenerate a fixture: add one for each new format.

use crate::table::{Table, files};
use notarius::{RunOptions, Selection, Status, records::Npc};
use std::path::Path;

/// The campaign has prompts of its own, so that the shipped ones are free to change.
fn format_1() -> Table {
    let table = Table::empty();
    for (path, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/notarius/fixtures/format-1")) {
        table.write(&path.replace("stored/", ".notarius/").replace("published/", "out/sessions/s1/"), bytes);
    }
    table.add_settings(&format!("base_url = '{}'", table.model.url));
    table
}

/// This pins the cuts, the rendering, the reply keys and the record ids together.
#[test]
fn stored_replies_still_answer_and_stored_corrections_still_apply() {
    let table = format_1();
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

//! Corrections reach the outputs, cost no call, and stay with their event.

use crate::{
    model::Instead,
    publishing::assert_outputs_conform,
    table::{Table, computed},
};
use notarius::{RunOptions, RunReport};
use serde_json::{Value, json};

fn warm() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

pub fn id(table: &Table, session: &str, lane: &str, nth: usize) -> String {
    table.records(session, lane)[nth]["id"].as_str().unwrap().to_owned()
}

/// A fix that must succeed, leave `out/` current and call no model.
pub fn fix(table: &Table, args: &[&str]) -> Value {
    table.model.take_calls();
    let said = table.json(&[&["fix"], args].concat());
    assert_eq!((&said["out_is_current"], table.model.take_calls().len()), (&json!(true), 0));
    said
}

pub fn column(table: &Table, session: &str, lane: &str, field: &str) -> Value {
    table.records(session, lane).iter().map(|record| record[field].clone()).collect()
}

/// The first cited unit of each cast in `s1`.
fn cast_lines(table: &Table) -> Value {
    table.records("s1", "spells").iter().map(|cast| cast["source_refs"][0]["start_unit_id"].clone()).collect()
}

fn rejected(table: &Table, lane: &str) -> Value {
    table.output(&format!("sessions/s1/{lane}.json"))["rejected"].clone()
}

fn unapplied(report: &RunReport) -> Vec<usize> {
    report.unapplied_corrections.iter().map(|fix| fix.number).collect()
}

/// Another model, whose casts are the usual ones after `change`.
fn change_model(table: &Table, change: fn(&mut Value)) {
    table.write("notarius.toml", table.read("notarius.toml").replace("name = 'scripted", "name = 'scripted-next"));
    table.model.script(move |call| {
        let mut answer: Value = serde_json::from_str(&call.answer()).unwrap();
        answer.get_mut("spell_casts")?.as_array_mut()?.iter_mut().for_each(change);
        Some(Instead::Say(answer.to_string()))
    });
}

#[test]
fn a_rejection_recomputes_only_its_lane_and_names_its_cause() {
    let table = warm();
    let cast = id(&table, "s1", "spells", 1);
    table.write("corrections.toml", format!("[[fix]]\nreject = '{cast}'\n"));
    let (report, calls) = table.run();
    assert_eq!(json!([computed(&report), calls.len()]), json!([["correct", "link", "publish"], 0]));
    let by_session: Vec<_> = report.sessions.iter().map(|row| row.counts.computed).collect();
    assert_eq!(by_session, [2, 0]);
    let causes: Vec<_> =
        report.reruns.iter().flat_map(|rerun| &rerun.causes).map(|it| json!(it)["input"].clone()).collect();
    assert_eq!(causes, ["corrections:s1"]);
    assert_eq!(cast_lines(&table), json!([4, 44, 64]));
    let gone = &rejected(&table, "spells")[0];
    assert_eq!(json!([gone["id"], gone["reason"]]), json!([cast, "rejected_by_user"]));
    assert!(!table.read("out/campaign/spells.json").contains(&cast));
    assert!(computed(&table.run().0).is_empty());
}

#[test]
fn every_kind_survives_insertions_a_bump_and_a_model_that_cites_other_lines() {
    let table = warm();
    fix(&table, &["reject", &id(&table, "s1", "spells", 0)]);
    let changed = id(&table, "s1", "spells", 0);
    fix(&table, &["set", &changed, "spell=light"]);
    assert_eq!(id(&table, "s1", "spells", 0), changed);
    fix(&table, &["hide", &id(&table, "s1", "spells", 1)]);
    let added = fix(&table, &["add", "s1", "spells", "spell=Shield", "caster=Wren", "--units", "70-71"]);
    assert_eq!(added["record"], id(&table, "s1", "spells", 3));

    table.edit("s1", |lines| {
        [69, 44, 23, 0].into_iter().for_each(|at| lines.insert(at, format!("Noor: Pass the dice {at}.")))
    });
    table.json(&["policy", "bump", "spells.normalize"]);
    change_model(&table, |cast| {
        let start = &mut cast["source_refs"][0]["start_unit_id"];
        *start = json!((start.as_u64().unwrap() - 1).max(1));
    });
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_ne!(id(&table, "s1", "spells", 0), changed);
    assert_eq!(column(&table, "s1", "spells", "spell"), json!(["Light", "Bless", "Fire Bolt", "Shield"]));
    assert_eq!(column(&table, "s1", "spells", "hidden"), json!([null, true, null, null]));
    assert_eq!(column(&table, "s1", "spells", "corrected"), json!([true, null, null, true]));
    assert_eq!(cast_lines(&table)[3], 74);
    assert_outputs_conform(&table);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_correction_stays_with_its_own_of_several_equal_lines() {
    let table = Table::with_model();
    let same = "Noor: I cast Light.";
    table.edit("s1", |lines| [3, 23, 43, 63].into_iter().for_each(|at| lines[at] = same.into()));
    table.run();
    fix(&table, &["reject", &id(&table, "s1", "spells", 1)]);

    // The id now belongs to the inserted cast.
    table.edit("s1", |lines| lines.insert(20, same.into()));
    table.run();
    assert_eq!(cast_lines(&table), json!([4, 21, 45, 65]));

    table.edit("s1", |lines| _ = lines.remove(24));
    assert_eq!(unapplied(&table.run().0), [1]);
    assert_eq!(cast_lines(&table), json!([4, 21, 44, 64]));
}

#[test]
fn a_correction_survives_a_word_fixed_in_its_line() {
    let table = warm();
    fix(&table, &["reject", &id(&table, "s1", "spells", 1)]);
    table.edit("s1", |lines| lines[23] = lines[23].replace("That is", "This is"));
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_eq!(cast_lines(&table), json!([4, 44, 64]));
}

#[test]
fn one_that_no_longer_applies_is_reported_on_every_run_and_returns_with_its_event() {
    let table = warm();
    fix(&table, &["hide", &id(&table, "s1", "spells", 1)]);
    let (transcript, written) = (table.read("sessions/s1.txt"), table.read("corrections.toml"));
    table.edit("s1", |lines| _ = lines.remove(23));
    for _ in 0..2 {
        assert_eq!(table.json(&["run"])["unapplied_corrections"][0]["action"], "hide");
    }
    assert!(table.say(&["run"]).err.contains("fix 1 in corrections.toml"));
    assert!(table.json(&["fix", "list"])["corrections"][0]["problem"].is_string());
    table.write("sessions/s1.txt", transcript);
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_eq!(table.read("corrections.toml"), written);
}

#[test]
fn an_extractor_that_catches_up_with_a_correction_makes_no_double() {
    let table = warm();
    fix(&table, &["set", &id(&table, "s1", "spells", 0), "spell=Light"]);
    fix(&table, &["add", "s1", "spells", "caster=Wren", "spell=Light", "--units", "24"]);
    change_model(&table, |cast| cast["spell"] = json!("Light"));
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_eq!(cast_lines(&table), json!([4, 24, 44, 64]));
}

#[test]
fn an_invalid_fix_is_refused_with_its_reason_and_changes_nothing() {
    let table = warm();
    let (cast, gold, before) =
        (id(&table, "s1", "spells", 0), id(&table, "s1", "item_occurrences", 0), table.outputs());
    let refusals: [(&[&str], &str); 11] = [
        (&["set", &cast, "spell=Turnip Storm"], "catalog"),
        (&["set", &cast, "castor=Wren"], "`caster`"),
        (&["set", &gold, "quantity=many"], "integer"),
        (&["set", &gold, "kind=lost"], "`from`"),
        (&["add", "s1", "spells", "caster=Wren", "spell=Bless", "--units", "900"], "900"),
        (&["add", "s1", "spells", "caster=Wren", "--units", "9"], "`spell` is missing"),
        (&["add", "s1", "npc_interactions", "name=Nobody", "kind=present", "--units", "9"], "Nobody"),
        (&["add", "s9", "spells", "caster=Wren", "--units", "9"], "s9"),
        (&["reject", "000000000000"], "000000000000"),
        (&["merge", "Toliver", "Marguerite"], "`Tolliver`"),
        (&["merge", "Tolliver", "lantern"], "item"),
    ];
    for (args, reason) in refusals {
        let said = table.say(&[&["fix"], args].concat());
        assert!(said.status == 2 && said.err.contains(reason), "{args:?}: {said:?}");
    }
    assert!(!table.path("corrections.toml").exists() && table.outputs() == before);
}

#[test]
fn a_record_whose_transcript_went_since_the_last_run_is_refused() {
    let table = warm();
    let cast = id(&table, "s1", "spells", 0);
    std::fs::remove_file(table.path("sessions/s1.txt")).unwrap();
    let said = table.say(&["fix", "reject", &cast]);
    assert!(said.status == 2 && said.err.contains(&cast) && !table.path("corrections.toml").exists(), "{said:?}");
}

#[test]
fn set_brings_back_what_a_validator_or_the_user_rejected() {
    let table = Table::with_model();
    table.edit("s1", |lines| lines[5] = "Noor: I try Turnip Storm.".into());
    table.run();
    let cast = rejected(&table, "spells")[0]["id"].as_str().unwrap().to_owned();
    fix(&table, &["set", &cast, "spell=Sleet Storm"]);
    fix(&table, &["reject", &cast]);
    assert_eq!(cast_lines(&table), json!([4, 24, 44, 64]));
    fix(&table, &["set", &cast]);
    assert_eq!((id(&table, "s1", "spells", 1), rejected(&table, "spells")), (cast, json!([])));
}

#[test]
fn a_renamed_merged_or_rejected_npc_is_followed_by_the_other_lanes_and_by_no_prompt() {
    let table = Table::with_model();
    table.edit("s1", |lines| lines[11] = "Ysane: Tolliver, you're up.".into());
    table.run();
    fix(&table, &["set", &id(&table, "s1", "npcs", 0), "name=Tolliver Quill"]);
    assert_eq!(column(&table, "s1", "npc_interactions", "name")[0], "Tolliver Quill");
    assert_eq!(column(&table, "s1", "combat_turns", "actor")[0], "Tolliver Quill");
    assert_eq!(column(&table, "s2", "npcs", "name")[0], "Tolliver");

    fix(&table, &["merge", "Tolliver Quill", "Marguerite"]);
    fix(&table, &["merge", "Marguerite", "Tolliver"]);
    for session in ["s1", "s2"] {
        assert_eq!(column(&table, session, "npcs", "name"), json!(["Tolliver"]));
        assert_eq!(column(&table, session, "npc_interactions", "name"), json!(vec!["Tolliver"; 4]));
    }
    assert_eq!(table.output("campaign/npcs.json")["records"][0]["aliases"], json!(["Marguerite", "Tolliver Quill"]));

    fix(&table, &["reject", &id(&table, "s2", "npcs", 0)]);
    assert!(table.records("s2", "npc_interactions").is_empty());
    assert_outputs_conform(&table);
    table.assert_equals_a_cold_run();
    assert!(table.model.take_calls().iter().all(|call| !call.prompt.contains("Quill")));
}

#[test]
fn a_hidden_npc_is_hidden_in_every_session_even_a_later_one() {
    let table = warm();
    fix(&table, &["hide", &id(&table, "s1", "npcs", 0)]);
    table.write("sessions/s3.txt", crate::table::speech("s3", 80));
    table.run();
    for session in ["s1", "s2", "s3"] {
        assert_eq!(column(&table, session, "npcs", "hidden"), json!([true, null]));
        assert_eq!(column(&table, session, "npc_interactions", "hidden"), json!([true, true, null, null]));
    }
    fix(&table, &["undo", "Tolliver"]);
    fix(&table, &["hide", &id(&table, "s1", "npcs", 0), "--only-here"]);
    assert_eq!(column(&table, "s1", "npc_interactions", "hidden")[0], true);
    assert!(!table.read("out/sessions/s2/npcs.json").contains("hidden"));
}

#[test]
fn a_hide_that_leaves_a_gap_is_not_counted_as_in_force() {
    let table = warm();
    table.write("corrections.toml", format!("[[fix]]\nhide = '{}'\n", id(&table, "s1", "npcs", 0)));
    assert_eq!(unapplied(&table.run().0), [1], "the NPC still shows in s2");

    table.write("corrections.toml", "[[fix]]\nhide = 'Tolliver'\n");
    let mut only_s1 = RunOptions::default();
    only_s1.selection.sessions.push("s1".into());
    assert_eq!(unapplied(&table.run_with(&only_s1).0), [1], "s2 was left out");
    assert_eq!(table.run().0.unapplied_corrections, []);
}

#[test]
fn a_declared_lane_is_corrected_like_any_other() {
    let table = Table::with_model();
    table.add_settings("[lanes.finds]\ntask = 'List the finds.'\nfields = { title = 'string' }");
    table.run();
    fix(&table, &["set", &id(&table, "s1", "finds", 0), "title=Brass lamp"]);
    fix(&table, &["reject", &id(&table, "s1", "finds", 1)]);
    fix(&table, &["add", "s1", "finds", "title=Hedges", "--units", "1"]);
    assert_eq!(column(&table, "s1", "finds", "title"), json!(["Hedges", "Brass lamp", "lantern", "lantern"]));
    assert_eq!(table.say(&["fix", "set", &id(&table, "s1", "finds", 0), "title="]).status, 2);
}

#[test]
fn fix_and_undo_keep_the_comments_and_undo_restores_the_outputs() {
    let table = warm();
    let before = table.outputs();
    table.write("corrections.toml", "# Heard again on the tape.\r\n");
    fix(&table, &["reject", &id(&table, "s1", "spells", 0)]);
    fix(&table, &["set", &id(&table, "s2", "item_occurrences", 0), "quantity=", "to=Wren"]);
    assert!(table.read("corrections.toml").starts_with("# Heard again on the tape.\r\n\r\n[[fix]]\r\n"));
    fix(&table, &["undo", "1"]);
    assert_eq!(column(&table, "s2", "item_occurrences", "quantity")[0], json!(null));
    fix(&table, &["undo"]);
    assert_eq!((table.read("corrections.toml").trim(), table.outputs()), ("# Heard again on the tape.", before));
}

#[test]
fn a_fix_is_saved_but_buys_nothing_while_other_work_is_unpaid() {
    let table = warm();
    table.edit("s2", |lines| lines[3] = "Noor: I cast Light.".into());
    let said = table.json(&["fix", "reject", &id(&table, "s1", "spells", 0)]);
    assert_eq!((&said["out_is_current"], table.model.take_calls().len()), (&json!(false), 0));
    table.run();
    assert_eq!(cast_lines(&table), json!([24, 44, 64]));
}

#[test]
fn entries_written_by_hand_or_by_an_earlier_version_apply() {
    let table = warm();
    let entries = "[[fix]]\nadd = 'item_occurrences'\nsession = 's1'\ncites.quote = 'step s1-0'\n\
        fields = { name = 'gold', kind = 'lost', quantity = 3, from = 'Wren' }\n\n\
        [[fix]]\nreject = '000000000000'\nsession = 's1'\nlane = 'spells'\nanchor.identity = ['wren', 'magehand']\n\
        anchor.quote = 'I cast Mage Hand. That is s1-23.'\nanchor.marks = ['a2ba664c.add3703a1a7314689781d6b0.1']\n";
    table.write("corrections.toml", entries);
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_eq!(column(&table, "s1", "item_occurrences", "quantity")[0], 3);
    assert_eq!(cast_lines(&table), json!([4, 44, 64]));
}

#[test]
fn a_fault_in_the_file_names_its_line_and_changes_nothing() {
    let table = warm();
    let before = table.outputs();
    let faults =
        ["rejct = 'abc'", "set = 'abc'", "merge = 'Tolliver'", "hide = \u{201c}Tolliver\u{201d}", "add = 'spells'"];
    for fault in faults {
        table.write("corrections.toml", format!("[[fix]]\nhide = 'Marguerite'\n\n[[fix]]\n{fault}\n"));
        let said = table.say(&["run"]);
        assert!(said.status == 2 && said.err.contains("corrections.toml, line 5"), "{said:?}");
    }
    assert_eq!(table.outputs(), before);
}

#[test]
fn hiding_reaches_a_short_name_but_not_a_relative_who_shares_it() {
    let table = Table::with_model();
    table.edit("s2", |lines| lines[5] = "Ysane: Quill says nothing.".into());
    table.model.script(|call| {
        let surnamed = |answer: String, name: &str| {
            answer.replace(&format!(r#""{name}","aliases":[]"#), &format!(r#""{name} Quill","aliases":["Quill"]"#))
        };
        Some(Instead::Say(["Tolliver", "Marguerite"].into_iter().fold(call.answer(), surnamed)))
    });
    table.run();
    fix(&table, &["hide", "Tolliver Quill"]);
    assert_eq!(column(&table, "s2", "npcs", "name"), json!(["Quill", "Tolliver Quill", "Marguerite Quill"]));
    assert_eq!(column(&table, "s2", "npcs", "hidden"), json!([true, true, null]));
}

#[test]
fn an_npc_is_found_by_name_or_by_its_linked_id() {
    let table = warm();
    let linked = table.output("campaign/npcs.json")["records"].clone();
    let [first, second] = [0, 1].map(|at| linked[at]["id"].as_str().unwrap());
    let refused = table.say(&["fix", "set", linked[0]["name"].as_str().unwrap(), "description=Tall."]);
    let in_s2 = linked[0]["appearances"][1]["records"][0].as_str().unwrap();
    assert!(refused.status == 2 && refused.err.contains(&format!("{in_s2} in s2")), "{refused:?}");

    fix(&table, &["hide", first]);
    assert_eq!(table.output("campaign/npcs.json")["records"][0]["appearances"][1]["hidden"], true);
    let merged = fix(&table, &["merge", in_s2, second]);
    assert_eq!([&merged["fix"]["merge"], &merged["fix"]["into"]], [&linked[0]["name"], &linked[1]["name"]]);

    fix(&table, &["add", "s1", "npcs", "name=Oda", "description=A guide.", "--units", "1–2"]);
    fix(&table, &["reject", "oda"]);
    assert!(!table.read("out/campaign/npcs.json").contains("Oda"));
}

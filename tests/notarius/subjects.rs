//! A correction by name acts on one subject, in all its sessions, and on no other.

use crate::{
    corrections::{column, fix, id},
    model::Instead,
    publishing::assert_outputs_conform,
    table::Table,
};
use notarius::{Fix, Within};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Sessions `s1`, `s2` and so on, in which these NPCs speak. Each is `NAME=ALIAS=ALIAS`.
pub fn meeting(sessions: &[&[&str]]) -> Table {
    let table = Table::with_model();
    std::fs::remove_file(table.path("sessions/s2.txt")).unwrap();
    sessions.iter().zip(1..).for_each(|(people, number)| write_session(&table, number, people));
    // The scripted model reports the word before "says", so each NPC is one word with `_` for a space.
    table.model.script(|call| {
        let mut answer: Value = serde_json::from_str(&call.answer()).unwrap();
        let lists = answer.as_object_mut()?.values_mut().filter_map(Value::as_array_mut);
        for record in lists.flatten().filter(|record| record["name"].is_string()) {
            let mut names = Vec::from_iter(record["name"].as_str()?.split("__").map(|name| name.replace('_', " ")));
            record["name"] = names.remove(0).into();
            record.get_mut("aliases").into_iter().for_each(|aliases| *aliases = json!(names));
        }
        Some(Instead::Say(answer.to_string()))
    });
    table.run();
    table
}

fn write_session(table: &Table, number: usize, people: &[&str]) {
    let lines = people.iter().map(|names| {
        let (name, word) = (names.split('=').next().unwrap(), names.replace('=', "__").replace(' ', "_"));
        format!(
            "Ysane: In walks {name}, and {word} says hello on day {number}.\nNoor: I greet {name} on day {number}.\n"
        )
    });
    table.write(&format!("sessions/s{number}.txt"), lines.collect::<String>());
}

fn linked(table: &Table) -> Vec<Value> {
    table.output("campaign/npcs.json")["records"].as_array().unwrap().clone()
}

/// `NAME SESSIONS` for each NPC.
pub fn who(table: &Table) -> Vec<String> {
    let line = |npc: Value| {
        let sessions = npc["appearances"].as_array().unwrap().iter().map(|it| &it["session"].as_str().unwrap()[1..]);
        format!("{} {}", npc["name"].as_str().unwrap(), sessions.collect::<String>())
    };
    linked(table).into_iter().map(line).collect()
}

fn refusal(table: &Table, args: &[&str]) -> String {
    let before = table.outputs();
    let said = table.say(&[&["fix"], args].concat());
    assert!(said.status == 2 && table.outputs() == before, "{said:?}");
    said.err
}

#[test]
fn a_merge_takes_the_subject_of_that_name_and_not_those_with_the_alias() {
    let table = meeting(&[&["Oda Quill=Oda"], &["Oda Fenwright=Oda"], &["Oda"]]);
    let ids: Vec<_> = linked(&table).iter().map(|npc| npc["id"].as_str().unwrap().to_owned()).collect();
    let said = fix(&table, &["merge", "Oda", "Oda Fenwright"]);
    assert_eq!(who(&table), ["Oda Fenwright 23", "Oda Quill 1"]);
    assert_eq!(linked(&table)[0]["id"], ids[1]);
    assert_eq!(json!([said["changes"]["sessions"], said["changes"]["names_gone"]]), json!([["s3"], ["Oda"]]));

    let refused = refusal(&table, &["merge", "Oda", "Oda Quill"]);
    assert!(refused.contains(&ids[1]) && refused.contains(&ids[2]), "{refused}");
    table.write("corrections.toml", "[[fix]]\nmerge = 'Oda'\ninto = 'Oda Fenwright'\nlane = 'npcs'\n");
    table.run();
    assert_eq!(who(&table), ["Oda Fenwright 23", "Oda Quill 1"], "as written by hand");
}

#[test]
fn a_rename_and_a_rejection_hold_in_later_sessions() {
    let table = meeting(&[&["Hesper Quill=Hesper", "Gizmo"], &["Hesper", "Gizmo"]]);
    let first = linked(&table)[1]["id"].clone();
    fix(&table, &["rename", "Hesper", "Hesper O’Quill, Jr."]);
    fix(&table, &["reject", "Gizmo"]);
    write_session(&table, 3, &["Hesper", "Gizmo"]);
    write_session(&table, 4, &["Lady Hesper=Hesper Quill"]);
    table.run();
    assert_eq!((who(&table), &linked(&table)[0]["id"]), (vec!["Hesper O’Quill, Jr. 1234".into()], &first));
    assert_eq!(column(&table, "s3", "npc_interactions", "name"), json!(["Hesper O’Quill, Jr."]));
    assert_outputs_conform(&table);
    table.assert_equals_a_cold_run();

    let whole = table.outputs();
    table.json(&["run", "--session", "s2"]);
    assert_eq!(table.outputs(), whole);
}

#[test]
fn subjects_can_be_merged_into_a_new_name_or_a_player_character() {
    let table = meeting(&[&["Izenbart", "Rennet"], &["Isambert"]]);
    table.edit("s1", |lines| lines.push("Ysane: Rennet, you're up.".into()));
    table.run();
    fix(&table, &["merge", "Izenbart", "Isambert", "Isembard"]);
    fix(&table, &["merge", "Rennet", "Wren"]);
    assert_eq!(who(&table), ["Isembard 12"]);
    assert_eq!(column(&table, "s1", "combat_turns", "actor"), json!(["Wren"]));
    assert_eq!(column(&table, "s1", "npc_interactions", "name"), json!(["Isembard"]));
    assert!(refusal(&table, &["rename", "Isembard", "Wren"]).contains("player character"));
}

#[test]
fn the_record_that_is_merged_away_keeps_its_name_and_the_other_its_id() {
    let table = meeting(&[&["Izenbart", "Isembard"]]);
    let stays = id(&table, "s1", "npcs", 1);
    fix(&table, &["merge", "Izenbart", "Isembard"]);
    let file = table.output("sessions/s1/npcs.json");
    assert_eq!(json!([file["records"][0]["id"], file["rejected"][0]["record"]["name"]]), json!([stays, "Izenbart"]));
}

#[test]
fn a_description_is_one_sessions_unless_every_session_is_meant() {
    let table = meeting(&[&["ferryman", "Oda"], &["ferryman"], &["ferryman"]]);
    assert!(refusal(&table, &["merge", "ferryman", "Oda"]).contains("3 subjects"));
    fix(&table, &["rename", "ferryman", "Tolliver", "--session", "s2"]);
    fix(&table, &["rename", "Tolliver", "Tolliver Reed"]);
    assert_eq!(who(&table), ["ferryman 1", "ferryman 3", "Oda 1", "Tolliver Reed 2"]);
    fix(&table, &["merge", "ferryman", "Oda", "--every-session"]);
    assert_eq!(who(&table), ["Oda 13", "Tolliver Reed 2"]);
    fix(&table, &["rename", "Oda", "Hesper"]);
    assert!(refusal(&table, &["rename", "Tolliver Reed", "Oda"]).contains("earlier correction"));
}

#[test]
fn two_subjects_can_swap_names_and_an_undo_does_not_join_them() {
    let table = meeting(&[&["Hesper", "Oda"]]);
    assert!(refusal(&table, &["rename", "Hesper", "Oda"]).contains("fix merge"));
    for [old, new] in [["Hesper", "Tolliver"], ["Oda", "Hesper"], ["Tolliver", "Oda"]] {
        fix(&table, &["rename", old, new]);
    }
    assert_eq!(column(&table, "s1", "npc_interactions", "name"), json!(["Oda", "Hesper"]));
    assert!(refusal(&table, &["undo", "1"]).contains("fix 2"));
    fix(&table, &["undo", "1-3"]);
    assert_eq!(column(&table, "s1", "npc_interactions", "name"), json!(["Hesper", "Oda"]));
}

#[test]
fn items_are_subjects_too() {
    let table = Table::with_model();
    table.run();
    fix(&table, &["rename", "lanterns", "Storm Lantern"]);
    fix(&table, &["rename", "Gold Piece", "Crown"]);
    assert_eq!(column(&table, "s2", "items", "name"), json!(["Storm Lantern"]));
    assert_eq!(column(&table, "s2", "item_occurrences", "name")[0], "Crown");
    fix(&table, &["reject", "Crown"]);
    assert!(table.records("s1", "item_occurrences").is_empty());
}

#[test]
fn a_renamed_session_keeps_its_corrections_and_no_other_takes_them() {
    let table = meeting(&[&["guard", "Oda", "Hesper"], &["guard", "Oda", "Hesper"]]);
    fix(&table, &["rename", "guard", "Tolliver", "--session", "s1"]);
    fix(&table, &["reject", &id(&table, "s1", "npcs", 1)]);
    std::fs::rename(table.path("sessions/s1.txt"), table.path("sessions/s0.txt")).unwrap();
    assert_eq!(table.run().0.unapplied_corrections, []);
    assert_eq!(who(&table), ["guard 2", "Hesper 02", "Oda 2", "Tolliver 0"]);

    std::fs::remove_file(table.path("sessions/s0.txt")).unwrap();
    assert_eq!(table.run().0.unapplied_corrections.len(), 2);
    assert_eq!(who(&table), ["guard 2", "Hesper 2", "Oda 2"]);
}

#[test]
fn a_title_is_one_subject_only_where_the_table_uses_it_as_a_name() {
    let table = meeting(&[&["the Widow", "the guard"], &["the Widow", "the guard"], &["the Captain"]]);
    assert_eq!(who(&table), ["the Captain 3", "the guard 1", "the guard 2", "the Widow 12"]);
    fix(&table, &["hide", &id(&table, "s1", "npcs", 0)]);
    assert_eq!(column(&table, "s2", "npcs", "hidden"), json!([true, null]));
}

#[test]
fn what_the_glossary_calls_a_place_is_no_npc() {
    let table = meeting(&[&["Ombersley", "Oda"]]);
    table.add_settings("[[glossary]]\nname = 'Ombersley'\nkind = 'place'\n[[glossary]]\nname = 'Oda'\nkind = 'npc'");
    table.run();
    assert_eq!(who(&table), ["Oda 1"]);
    assert_eq!(table.output("sessions/s1/npcs.json")["rejected"][0]["reason"], "other_kind");
}

#[test]
fn the_users_words_in_a_note_follow_its_subject() {
    let table = meeting(&[&["Izenbart", "Isembard", "Hespar"]]);
    let vault = table.path("../vault");
    let export = || table.json(&["export", "obsidian", "--to", vault.to_str().unwrap()]);
    export();
    for name in ["Izenbart", "Isembard", "Hespar"] {
        let path = format!("../vault/NPCs/{name}.md");
        table.write(&path, table.read(&path) + &format!("\nMy words on {name}.\n"));
    }
    fix(&table, &["merge", "Izenbart", "Isembard"]);
    fix(&table, &["spelling", "Hesper", "Hespar"]);
    for _ in 0..2 {
        export();
        assert!(table.read("../vault/NPCs/Isembard.md").ends_with("My words on Isembard.\n\nMy words on Izenbart.\n"));
        assert!(table.read("../vault/NPCs/Hesper.md").ends_with("%%\n\nMy words on Hespar.\n"));
        assert_eq!(std::fs::read_dir(vault.join("NPCs")).unwrap().count(), 2);
    }
}

/// For each interaction, the name of the NPC that it is filed under, and all that are filed with it.
fn filing(table: &Table) -> BTreeMap<String, (String, BTreeSet<String>)> {
    let mut filed = BTreeMap::new();
    for npc in linked(table) {
        let (name, mut ids) = (npc["name"].as_str().unwrap(), BTreeSet::new());
        for appearance in npc["appearances"].as_array().unwrap() {
            ids.extend(appearance["events"].as_array().unwrap().iter().map(|event| event["id"].to_string()));
        }
        filed.extend(ids.iter().map(|id| (id.clone(), (name.to_owned(), ids.clone()))));
    }
    filed
}

const PEOPLE: [&str; 9] = [
    "Oda",
    "Oda Quill=Oda=Quill",
    "Oda Reed=Oda",
    "Hesper Quill=Quill=Hes",
    "Hes",
    "Quill",
    "Josk=Magpie",
    "Magpie",
    "guard",
];
const NAMES: [&str; 9] = ["Oda", "Oda Quill", "Quill", "Hes", "Josk", "Magpie", "guard", "Tolliver", "Isembard"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, max_shrink_iters: 0, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_sequence_of_merges_renames_and_undos_moves_a_subject_that_it_did_not_name(
        sessions in prop::collection::vec(prop::sample::subsequence(&PEOPLE[..], 1..4), 4),
        steps in prop::collection::vec((0..5, any::<prop::sample::Index>(), any::<prop::sample::Index>()), 10),
    ) {
        let table = meeting(&Vec::from_iter(sessions.iter().map(Vec::as_slice)));
        let (campaign, at_first) = (table.campaign(), table.outputs());
        // For each correction in the file, the interactions of the subjects that it named.
        let mut made: Vec<BTreeSet<String>> = Vec::new();
        for (kind, one, other) in steps {
            let (npcs, before) = (linked(&table), filing(&table));
            let [a, b] = [one, other].map(|pick| pick.get(&npcs)["id"].as_str().unwrap().to_owned());
            let events = |npc: &Value| BTreeSet::from_iter(before.keys().filter(|id| npc.to_string().contains(*id)).cloned());
            let (own, others, within) = (events(one.get(&npcs)), events(other.get(&npcs)), Within::ItsOwn);
            let (fix, mut named) = match kind {
                0 | 1 => (Fix::Rename { name: a, to: (*other.get(&NAMES)).into(), within }, own),
                2 | 3 => (Fix::Merge { names: vec![a], into: b, within }, &own | &others),
                _ if made.is_empty() => continue,
                _ => (Fix::Undo(Some((one.index(made.len()) + 1).to_string())), made[one.index(made.len())].clone()),
            };
            let Ok(fixed) = campaign.fix(&fix, |_| {}) else {
                prop_assert_eq!(filing(&table), before, "{:?} was refused", fix);
                continue;
            };
            let (after, file) = (filing(&table), table.read("corrections.toml"));
            match &fix {
                Fix::Undo(_) => {
                    made.remove(fixed.corrections[0].0 - 1);
                    // What has since been merged with its subjects is theirs, but nothing else may join them.
                    named = named.iter().flat_map(|id| before[id].1.clone()).collect();
                    prop_assert!(named.iter().all(|id| after[id].1.is_subset(&before[id].1)), "{:?}\n{}", fix, file);
                }
                _ => {
                    made.resize(fixed.corrections[0].0, named.clone());
                    let name = if let Fix::Rename { to, .. } = &fix { to } else { &before[others.first().unwrap()].0 };
                    prop_assert!(named.iter().all(|id| after[id] == (name.clone(), named.clone())), "{:?}\n{}", fix, file);
                }
            }
            for id in before.keys().filter(|id| !named.contains(*id)) {
                prop_assert_eq!(&after[id], &before[id], "{:?}\n{}", fix, file);
            }
        }
        if !made.is_empty() {
            campaign.fix(&Fix::Undo(Some(format!("1-{}", made.len()))), |_| {}).unwrap();
        }
        prop_assert_eq!(table.outputs(), at_first);
    }
}

//! `notarius score`.

use crate::table::Table;
use serde_json::{Value, json};

/// A campaign whose one session, `s1`, has units with these ids.
fn campaign(ids: impl Iterator<Item = i64>) -> Table {
    let table = Table::empty();
    let segments: Vec<_> = ids.map(|id| json!({"id": id, "speaker": "Noor", "text": format!("Line {id}.")})).collect();
    table.write("sessions/s1.json", json!({"segments": segments}).to_string());
    table.write("notarius.toml", "[[party]]\ncharacter = 'Wren'\naliases = ['Wren Alder']\n");
    table
}

/// Each record is its fields, and the first and last unit that it cites.
fn publish(table: &Table, lane: &str, records: &[(Value, i64, i64)]) {
    let records = records.iter().cloned().map(|(mut record, start, end)| {
        record["source_refs"] = json!([{"source_id": "s1", "start_unit_id": start, "end_unit_id": end}]);
        record
    });
    table.write(&format!("out/sessions/s1/{lane}.json"), json!({"records": Vec::from_iter(records)}).to_string());
}

fn score(table: &Table, labels: Value) -> Value {
    table.write("labels/s1.json", labels.to_string());
    table.json(&["score", "labels", "--mistakes"])
}

fn cast(caster: &str, spell: &str, unit: i64) -> Value {
    json!({"caster": caster, "spell": spell, "unit": unit})
}

fn shares(measure: &Value) -> [f64; 2] {
    ["precision", "recall"].map(|share| measure[share].as_f64().unwrap())
}

#[test]
fn casts_pair_off_one_to_one_within_the_window() {
    let table = campaign(1..=300);
    let records = [("Wren", "Bless", 40), ("Wren", "Bless", 70), ("Wren", "Bless", 200), ("A bandit", "Bless", 10)];
    let mut records = Vec::from(records.map(|(caster, spell, unit)| (cast(caster, spell, 0), unit, unit)));
    records.push((cast("Wren", "Tasha's Hideous Laughter", 0), 250, 250));
    publish(&table, "spells", &records);
    // Pairing the first label with its nearest record would leave the second without one.
    let labels = [("Bless", 45), ("Bless", 10), ("Bless", 169), ("hideous laughter", 280)];
    let scores = score(&table, json!({"spells": labels.map(|(spell, unit)| cast("Wren Alder", spell, unit))}));
    assert_eq!(
        scores,
        json!({"spells": {
            "precision": 0.75, "recall": 0.75, "f1": 0.75, "found": 4, "labelled": 4,
            "misses": [{"session": "s1", "what": "Wren Alder casts Bless", "unit": 169, "line": "Noor: Line 169."}],
            "false_records": [{"session": "s1", "what": "Wren casts Bless", "unit": 200, "line": "Noor: Line 200."}],
        }})
    );
    assert!(table.say(&["score", "labels", "--mistakes"]).out.contains("Noor: Line 169."));
}

#[test]
fn npcs_pair_off_by_a_word_that_is_no_title() {
    let table = campaign(1..=9);
    let names = ["Ida Thrale", "Ida", "Captain Orrin", "Peregrine"];
    publish(&table, "npcs", &names.map(|name| (json!({"name": name}), 1, 1)));
    let scores =
        score(&table, json!({"npcs": {"present": ["Ída", "Thrale", "Captain Hale"], "mentioned": ["Peregrine"]}}));
    assert_eq!(shares(&scores["npcs"]), [0.75, 2.0 / 3.0]);
}

#[test]
fn only_counted_coins_that_change_hands_are_judged() {
    let table = campaign(1..=200);
    let coins = [("acquired", json!(5)), ("discovered", json!(5)), ("lost", json!(null)), ("lost", json!(6))];
    let records =
        coins.map(|(kind, quantity)| (json!({"name": "Gold Piece", "kind": kind, "quantity": quantity}), 9, 9));
    publish(&table, "item_occurrences", &records);
    let labels = json!([{"coin": "gp", "quantity": 5.0, "unit": "49"}, {"coin": "sp", "quantity": 6, "unit": 9}]);
    assert_eq!(shares(&score(&table, json!({"coins": labels}))["coins"]), [0.5, 0.5]);
}

#[test]
fn distance_goes_by_position_where_ids_do_not_increase() {
    let table = campaign((1..=50).chain(1001..=1010).chain(51..=200));
    publish(&table, "combat_turns", &[1001, 1005, 52, 150].map(|unit| (json!({"actor": "Wren"}), unit, unit)));
    publish(&table, "scenes", &[(json!({"kind": "combat"}), 1001, 60), (json!({"kind": "recap"}), 1, 50)]);
    let fights = json!([{"start_unit": 41, "end_unit": 1010}, {"start_unit": 181, "end_unit": 200}]);
    let scores = score(&table, json!({"combats": fights}));
    assert_eq!(shares(&scores["combat"]), [0.75, 0.5]);
    assert_eq!(shares(&scores["combat_scenes"]), [0.5, 0.25]);
}

#[test]
fn a_faulty_label_is_refused_with_its_file_and_place() {
    let table = campaign(1..=9);
    publish(&table, "spells", &[]);
    for (labels, place) in [
        ("{\"spells\": [\n{\"caster\": \"Wren\", \"unit\": 3}]}", "missing field `spell` at line 2"),
        ("{\"coins\": [\n\n{\"coin\": \"doubloon\", \"quantity\": 1, \"unit\": 3}]}", "line 3"),
        ("{\"combats\": [{\"start_unit\": 5, \"end_unit\": 2}]}", "entry 1 of `combats`"),
    ] {
        table.write("labels/s1.json", labels);
        let said = table.say(&["score", "labels"]);
        assert!(said.status == 2 && said.err.contains("s1.json") && said.err.contains(place), "{said:?}");
    }
}

#[test]
fn the_example_is_scored_on_the_chosen_sessions_once_it_has_run() {
    let table = Table::example();
    assert!(table.say(&["score", "labels"]).err.contains("notarius run"));
    table.run();
    table.write("labels/s02.json", json!({"spells": [cast("Zinnia", "Wish", 1)]}).to_string());
    let labelled = |bounds: &[&str]| table.json(&[&["score", "labels"], bounds].concat())["spells"]["labelled"].clone();
    assert_eq!([labelled(&[]), labelled(&["--until", "s1"]), labelled(&["--from", "s02"])], [15, 14, 1]);
    assert!(table.json(&["score", "labels", "--until", "s01"])["spells"]["f1"].as_f64().unwrap() > 0.8);
}

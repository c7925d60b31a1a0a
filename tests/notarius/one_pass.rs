//! The default layout: what travels together, what is asked alone, and what becomes of a reply.

use crate::{
    model::{Call, Instead},
    table::{LANES, Table},
};
use notarius::RunOptions;
use serde_json::{Value, json};

fn of_chunks(calls: &[Call]) -> Vec<&Call> {
    calls.iter().filter(|call| !call.said("(.)").is_empty()).collect()
}

/// One short session, in which the model gives `parts` in place of its usual answers.
fn answered(transcript: &str, parts: Value) -> Table {
    let table = Table::in_one_pass();
    table.write("sessions/s1.txt", transcript);
    std::fs::remove_file(table.path("sessions/s2.txt")).unwrap();
    table.model.script(move |call| Some(Instead::Say(call.answer_with(parts.clone()))));
    table.run();
    table
}

fn lines(record: &Value) -> Vec<[u64; 2]> {
    let ends = |range: &Value| ["start_unit_id", "end_unit_id"].map(|end| range[end].as_u64().unwrap());
    record["source_refs"].as_array().unwrap().iter().map(ends).collect()
}

#[test]
fn a_chunk_is_sent_once_and_gives_the_records_of_a_staged_layout() {
    let (table, staged) = (Table::in_one_pass(), Table::with_model());
    table.edit("s2", |lines| lines.push("Noor: For the hedges!".into()));
    let (calls, _) = (table.run().1, staged.run());
    let chunks = of_chunks(&calls);
    assert!(chunks.len() > 4 && chunks.iter().all(|call| call.keys.len() == 12));
    assert_eq!(calls.len() - chunks.len(), 2, "each session's names and recap share a request");
    let explained = table.say(&["explain", table.records("s1", "spells")[0]["id"].as_str().unwrap(), "--prompt"]).out;
    assert!(explained.contains("\"moments\":"), "`explain` shows the request as it was sent");
    for lane in LANES {
        assert_eq!(table.records("s1", lane), staged.records("s1", lane), "{lane}");
    }
}

#[test]
fn a_bump_a_prompt_or_a_new_lane_asks_for_that_lane_alone() {
    let table = Table::in_one_pass();
    let chunks = of_chunks(&table.run().1).len();
    let asked = || table.run().1.into_iter().map(|call| call.keys).collect::<Vec<_>>();

    table.campaign().bump("spells.extract").unwrap();
    assert_eq!(asked(), vec![["spell_casts"]; chunks]);
    table.write("prompts/combat_turns/task.md", "List the turns.");
    assert_eq!(asked(), vec![["combat_turns"]; chunks]);
    table.add_settings("[lanes.finds]\ntask = 'List what is found.'\nfields = { title = 'string' }");
    assert_eq!(asked(), vec![["finds"]; chunks]);
    assert_eq!(table.records("s1", "finds")[0]["title"], "lantern");
    for policy in ["npcs.mapping", "npcs.normalize", "npcs.validate", "items.validate", "spells.validate"] {
        table.campaign().bump(policy).unwrap();
        assert!(asked().is_empty(), "{policy}");
    }
}

#[test]
fn a_new_name_asks_about_its_own_chunk_and_the_sessions_names() {
    let table = Table::in_one_pass();
    table.run();
    table.edit("s1", |lines| lines[48] = "Ysane: Hesper says that the bridge is out, step s1-48.".into());
    let calls = table.run().1;
    assert!(of_chunks(&calls).iter().all(|call| call.prompt.contains("Hesper")));
    assert!(calls.len() <= 3 && calls.last().unwrap().keys == ["same_npcs"], "{} calls", calls.len());
    table.assert_equals_a_cold_run();
}

#[test]
fn a_new_member_costs_only_the_chunks_where_they_appear() {
    let table = Table::in_one_pass();
    table.edit("s2", |lines| lines[30] = "Ilse: I wait by the gate.".into());
    table.run();
    table.add_settings("[[party]]\nplayer = 'Ilse'\ncharacter = 'Bram'\naliases = ['the smith']");
    let calls = table.run().1;
    assert!(!calls.is_empty() && calls.iter().all(|call| call.prompt.contains("Bram: I wait by the gate")));
    assert!(calls.iter().all(|call| !call.prompt.contains("the smith") && !call.prompt.contains("Ilse")));
}

#[test]
fn a_quotation_is_checked_against_the_lines_that_it_cites() {
    let cast = |spell, lines, quote| json!({"caster": "Wren", "spell": spell, "lines": lines, "quote": quote});
    let table = answered(
        "Ysane: The gull dives.\nNoor: I, um, cast FIRE BOLT at it.\nYsane: It falls.\nNoor: Then Bless on everyone.\n",
        json!({"spell_casts": [
            cast("Fire Bolt", "2-3", "I cast fire bolt"),
            cast("Bless", "1", "Bless on everyone"),
            cast("Shield", "3", "I cast Shield"),
        ]}),
    );
    let file = table.output("sessions/s1/spells.json");
    let record = |spell| file["records"].as_array().unwrap().iter().find(|record| record["spell"] == spell).unwrap();
    assert_eq!((lines(record("Fire Bolt")), &record("Fire Bolt")["warnings"]), (vec![[2, 3]], &json!([])));
    assert_eq!(lines(record("Bless")), [[1, 1], [4, 4]]);
    assert_eq!(record("Bless")["warnings"][0]["code"], "added_source_ref");
    assert_eq!(file["rejected"][0]["reason"], "quote_not_found");
}

#[test]
fn a_record_is_unconfirmed_only_if_its_lines_lack_the_thing() {
    let item = |name| json!({"name": name, "aliases": [], "description": null, "lines": "1", "quote": "you pocket"});
    let table = answered(
        "Ysane: So you pocket two potions of healing and a twig that the storm scorched.\nNoor: Good.\n",
        json!({"items": [item("Potion of Healing"), item("Scorched Twig"), item("Iron Key")]}),
    );
    let warned = table.records("s1", "items").into_iter().filter(|item| item["warnings"] != json!([]));
    assert_eq!(Value::from_iter(warned.map(|item| item["name"].clone())), json!(["Iron Key"]));
    assert!(table.say(&["run"]).out.contains("1 of them unconfirmed"));
}

#[test]
fn the_model_joins_names_and_picks_the_spelling_but_adds_none() {
    let transcript =
        "Ysane: Captain says halt.\nYsane: Oriel says she commands here.\nYsane: Oreo says go.\nYsane: Pim says hi.\n";
    let names = |best| {
        let same = json!({"same_npcs": [{"names": ["Captain", "Oreo", "Oriel", "Nobody"], "best": best}]});
        let table = answered(transcript, same);
        let of = |lane| Value::from_iter(table.records("s1", lane).iter().map(|record| record["name"].clone()));
        (of("npcs"), of("npc_interactions"))
    };
    let (npcs, met) = names("Oriel");
    assert_eq!(npcs, json!(["Oriel", "Pim"]));
    assert!(met.as_array().unwrap().iter().all(|name| name == "Oriel" || name == "Pim"), "{met}");
    let (npcs, _) = names("Oriel Vantage");
    assert!(npcs.as_array().unwrap().len() == 2 && npcs[0] != "Oriel Vantage");
}

#[test]
fn a_scene_that_crosses_a_chunks_edge_is_one() {
    let table = Table::in_one_pass();
    table.run();
    let scenes: Vec<_> = table.records("s1", "scenes").iter().flat_map(lines).collect();
    assert_eq!(scenes, [[1, 17], [18, 37], [38, 57], [58, 77], [78, 80]]);
}

#[test]
fn records_under_a_key_that_was_not_asked_for_are_not_lost() {
    let table = Table::in_one_pass();
    let misplaced = |call: &Call| call.answer().replace("\"spell_casts\":", "\"spell_casts\":[],\"spells\":");
    table.model.script(move |call| (call.keys.len() > 1).then(|| Instead::Say(misplaced(call))));
    table.run();
    assert_eq!(table.records("s1", "spells").len(), 4);
}

#[test]
fn a_lane_that_stays_beyond_repair_is_a_gap_and_spoils_no_other() {
    let table = Table::in_one_pass();
    let spoilt = |call: &Call| Instead::Say(call.answer_with(json!({"spell_casts": "none today"})));
    table.model.script(move |call| call.prompt.contains("That is s1-43").then(|| spoilt(call)));
    assert_eq!(table.say(&["run"]).status, 1);

    let spells = table.output("sessions/s1/spells.json");
    let gap = |end: &str| spells["gaps"][0][end].as_u64().unwrap();
    assert!((gap("start_unit_id")..=gap("end_unit_id")).contains(&44), "{spells}");
    assert!(spells["records"].as_array().unwrap().iter().any(|record| lines(record) == [[4, 4]]));
    assert_eq!(table.records("s1", "combat_turns").len(), 4);
    assert!(table.run_with(&RunOptions::default()).1.is_empty(), "the gap is not bought again");

    table.model.script(|_| None);
    let calls = table.run_with(&RunOptions { retry_failed: true, ..RunOptions::default() }).1;
    assert!(calls.iter().all(|call| call.keys == ["spell_casts"]));
    table.assert_equals_a_cold_run();
}

#[test]
fn a_first_model_is_the_one_cause_of_its_run_and_each_lane_shows_its_share() {
    let table = Table::in_one_pass();
    table.say(&["run", "--model", "builtin"]);
    let (report, _) = table.run();
    let causes = Vec::from_iter(report.reruns.iter().flat_map(|rerun| &rerun.why));
    assert_eq!(causes, ["the model went from builtin to scripted"]);
    let by_lane = table.say(&["stats", "--by", "lane"]).out;
    assert!(by_lane.split_once("calls").unwrap().1.contains("moments"), "{by_lane}");
}

#[test]
fn a_plan_says_that_its_calls_would_lack_a_key() {
    let table = Table::in_one_pass();
    table.add_settings("[models.hosted]\nprovider = 'anthropic'\nname = 'claude-haiku-5-5'");
    let said = table.say(&["plan", "--model", "hosted"]);
    assert!(said.err.contains("ANTHROPIC_API_KEY is not set"), "{}", said.err);
}

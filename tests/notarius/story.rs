//! The recap and the campaign's threads: what they hold, and what they cost.

use crate::{
    model::{Instead, Model},
    table::Table,
};
use serde_json::{Value, json};

/// Sessions `s1` to `sN`, each of which opens a thread. The second also closes that of the first.
pub fn campaign(sessions: usize) -> Table {
    let table = Table::in_one_pass();
    (1..=sessions).for_each(|number| table.write(&format!("sessions/s{number}.txt"), session(number)));
    table
}

fn session(number: usize) -> String {
    let closing = if number == 2 { "Noor: We did mend bell 1.\n" } else { "" };
    format!(
        "Ysane: We reach Saltmere, seat of the Eel Guild.\nYsane: We learn that Tolliver owes {number} boats.\n\
         Noor: We must mend bell {number}.\nNoor: For the eels!\n{closing}"
    )
}

fn texts(table: &Table, session: &str) -> Vec<String> {
    table.records(session, "recap").iter().map(|sentence| sentence["text"].as_str().unwrap().to_owned()).collect()
}

fn threads(table: &Table) -> Vec<(String, String, usize)> {
    let file: notarius::records::ThreadsFile = serde_json::from_value(table.output("campaign/threads.json")).unwrap();
    let threads = file.records.into_iter();
    threads.map(|thread| (thread.title, format!("{:?}", thread.state), thread.history.len())).collect()
}

#[test]
fn a_sentence_cites_the_lines_of_its_notes_and_one_with_none_is_rejected() {
    let table = campaign(2);
    let sentences = json!([
        {"paragraph": 1, "text": "They heard of the debt and swore to mend the bell.", "notes": [2, 3]},
        {"paragraph": 2, "text": "A dragon watched them.", "notes": [99]},
    ]);
    let recap = json!({"recap": {"title": "The bell", "sentences": sentences}});
    table.model.script(move |call| Some(Instead::Say(call.answer_with(recap.clone()))));
    let calls = table.run().1;
    assert!(calls.iter().filter(|call| call.asks("recap")).all(|call| !call.prompt.contains("We learn that")));

    let file = table.output("sessions/s1/recap.json");
    let notes = ["facts", "threads"].map(|lane| table.records("s1", lane).remove(0));
    assert_eq!(file["title"], "The bell");
    assert_eq!(file["records"][0]["notes"], Value::from_iter(notes.iter().map(|note| note["id"].clone())));
    let cited = file["records"][0]["source_refs"].as_array().unwrap();
    assert_eq!((&cited[0]["start_unit_id"], &cited[cited.len() - 1]["end_unit_id"]), (&json!(2), &json!(3)));
    let explained = table.say(&["explain", file["records"][0]["id"].as_str().unwrap(), "--prompt"]).out;
    assert!(explained.contains("owes 1 boats") && explained.contains("A dragon watched them"), "{explained}");
    assert_eq!((texts(&table, "s1").len(), &file["rejected"][0]["reason"]), (1, &json!("no_notes")));
}

#[test]
fn table_talk_is_not_among_the_notes() {
    let table = campaign(2);
    let scene = json!({"start": 1, "continues": false, "kind": "meta", "title": "Pizza", "summary": "They order."});
    table.model.script(move |call| Some(Instead::Say(call.answer_with(json!({"scenes": [scene]})))));
    assert!(table.run().1.iter().all(|call| !call.prompt.contains("Pizza")));
    assert_eq!(table.records("s1", "scenes")[0]["title"], "Pizza");
}

#[test]
fn rejecting_a_note_takes_its_sentence_out_and_asks_nothing() {
    let table = campaign(2);
    table.run();
    let told = |table: &Table| texts(table, "s1").iter().any(|text| text.contains("owes 1 boats"));
    assert!(told(&table));
    table.write("corrections.toml", format!("[[fix]]\nreject = {}\n", table.records("s1", "facts")[0]["id"]));
    assert!(table.run().1.is_empty() && !told(&table));
    table.write("corrections.toml", "");
    assert!(table.run().1.is_empty() && told(&table));
}

#[test]
fn steps_are_one_thread_by_title_or_by_the_models_word() {
    let table = campaign(3);
    table.run();
    let thread = |title: &str, state: &str, steps| (title.to_owned(), state.to_owned(), steps);
    let by_title =
        [thread("mend bell 1", "Closed", 2), thread("mend bell 2", "Open", 1), thread("mend bell 3", "Open", 1)];
    assert_eq!(threads(&table), by_title);

    table.model.script(|call| Some(Instead::Say(call.answer_with(json!({"same_threads": [{"entries": [2, 4, 77]}]})))));
    table.campaign().bump("threads.extract").unwrap();
    table.run();
    assert_eq!(threads(&table), [thread("mend bell 1", "Closed", 2), thread("mend bell 2", "Open", 2)]);

    table.write("corrections.toml", format!("[[fix]]\nreject = {}\n", table.records("s2", "threads")[1]["id"]));
    assert!(table.run().1.is_empty());
    assert_eq!(threads(&table)[0], thread("mend bell 1", "Open", 1));
}

#[test]
fn a_recap_closes_a_thread_that_ended_within_its_session() {
    let table = campaign(3);
    let sentence = json!({"paragraph": 1, "text": "They mended it.", "notes": [4], "closes": [2, 3]});
    let recap = json!({"recap": {"title": "Mended", "sentences": [sentence]}});
    table
        .model
        .script(move |call| call.prompt.contains("bell 3").then(|| Instead::Say(call.answer_with(recap.clone()))));
    table.run();
    let (last, id) =
        (|| table.output("campaign/threads.json")["records"][2].clone(), &table.records("s3", "recap")[0]["id"]);
    assert_eq!((&last()["state"], &last()["closed_by"]), (&json!("closed"), id));
    table.json(&["export", "markdown", "--to", "notes"]);
    let pages = crate::table::files(&table.path("notes"));
    let page = pages.iter().find(|(path, _)| path.to_lowercase().replace('-', " ").contains("mend bell 3")).unwrap().1;
    let page = String::from_utf8_lossy(page);
    assert!(page.contains("Closed quest") && page.contains("They mended it"), "{page}");
    table.write("corrections.toml", format!("[[fix]]\nreject = {id}\n"));
    assert!(table.run().1.is_empty() && last()["state"] == "open");
}

#[test]
fn a_new_or_edited_session_costs_its_own_calls_and_two_more() {
    let table = campaign(26);
    table.run();
    for (number, text) in [(27, session(27)), (3, session(3).replace("mend", "ring"))] {
        table.write(&format!("sessions/s{number}.txt"), text);
        let (links, own): (Vec<_>, Vec<_>) = table.run().1.into_iter().partition(|call| call.asks("same_threads"));
        assert_eq!((links.len(), own.len()), (2, 2));
        assert!(
            own.iter().all(|call| call.prompt.contains(&format!("bell {number}")) && !call.prompt.contains("bell 4"))
        );
    }
    table.assert_equals_a_cold_run();
}

#[test]
fn a_session_with_its_own_model_gives_nothing_to_anothers_request() {
    let (table, private) = (campaign(3), Model::start());
    table.write("sessions/s2.txt", "Ysane: Vesk says hush.\nNoor: We must bury Vesk.\nNoor: We must mourn Vesk.\n");
    table.add_settings(&format!(
        "[models.own]\nprovider = 'openai-compatible'\nbase_url = '{}'\nname = 'scripted'\n[sessions.s2]\nmodel = 'own'",
        private.url
    ));
    let (usual, own) = (table.run().1, private.take_calls());
    assert!(usual.iter().any(|call| call.asks("same_threads")) && own.iter().any(|call| call.asks("recap")));
    assert!(usual.iter().all(|call| !call.prompt.contains("Vesk")));
    assert!(own.iter().all(|call| !call.prompt.contains("mend bell")));
    assert_eq!(threads(&table).len(), 4);
}

#[test]
fn places_and_factions_are_linked_across_sessions() {
    let table = campaign(2);
    table.run();
    for (lane, name) in [("places", "Saltmere"), ("factions", "Eel Guild")] {
        let file = table.output(&format!("campaign/{lane}.json")).to_string();
        assert!(file.matches(name).count() == 1 && file.contains("\"s1\"") && file.contains("\"s2\""), "{file}");
    }
}

#[test]
fn a_users_lane_takes_the_place_of_the_storys_of_that_name() {
    let table = campaign(2);
    table.add_settings("[lanes.threads]\ntask = 'List the yarn.'\nfields = { colour = 'string' }");
    let yarn = json!({"threads": [{"colour": "eel grey", "lines": "1", "quote": "Eel Guild"}]});
    table.model.script(move |call| Some(Instead::Say(call.answer_with(yarn.clone()))));
    assert!(table.run().1.iter().all(|call| !call.asks("same_threads")));
    assert_eq!(table.records("s1", "threads")[0]["colour"], "eel grey");
    assert!(!table.path("out/campaign/threads.json").exists());
}

#[test]
fn the_built_in_rules_say_once_what_they_skip() {
    let table = Table::example();
    let says = || table.run().0.notices.iter().filter(|notice| notice.contains("recap")).count();
    assert_eq!((says(), says()), (1, 0));
}

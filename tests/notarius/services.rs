//! Caps, refusals, profiles, trust and keys, through the binary.

use crate::{
    model::{Instead, Model},
    table::{Said, Table, files},
};
use serde_json::{Value, json};

fn assert_one_error(said: &Said, cause: &str) {
    assert!(said.status == 1 && said.err.contains(cause), "{said:?}");
    assert_eq!(
        ["error:", "hint:"].map(|label| said.err.lines().filter(|line| line.starts_with(label)).count()),
        [1, 1]
    );
}

fn move_server(table: &Table, url: &str) {
    table.write("notarius.toml", table.read("notarius.toml").replace(&table.model.url, url));
}

#[test]
fn caps_count_the_calls_in_flight_and_the_next_run_goes_on() {
    let table = Table::with_model();
    table.add_settings("concurrency = 32\nmax_output_tokens = 500\nprice = { input = 100, output = 100 }");
    let needed = table.cold_copy().run().1.len();

    assert_one_error(&table.say(&["run", "--max-calls", "3"]), "--max-calls");
    assert_eq!(table.model.take_calls().len(), 3);

    let said = table.say(&["run", "--max-cost", "1.50", "--json"]);
    assert_one_error(&said, "--max-cost");
    let cost = serde_json::from_str::<Value>(&said.out).unwrap()["spent"]["cost"].as_f64().unwrap();
    assert!((1.0..=1.5).contains(&cost), "{cost}");
    assert_eq!(3 + table.model.take_calls().len() + table.run().1.len(), needed);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_bad_key_is_one_error_after_one_round_of_calls() {
    let table = Table::with_model();
    table.model.script(|call| Some(Instead::Complain(401, format!("bad key in request {}", call.prompt.len()))));
    assert_one_error(&table.say(&["run"]), "NOTARIUS_API_KEY");
    assert!(table.model.take_calls().len() <= 4);
}

#[test]
fn a_dead_server_is_one_error() {
    let table = Table::with_model();
    // A connection's own end holds a port on which nothing listens.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connection = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let dead = connection.local_addr().unwrap().to_string();
    move_server(&table, &format!("http://{dead}/v1"));
    assert_one_error(&table.say(&["run"]), &dead);
}

#[test]
fn a_useless_reply_is_paid_for_once_until_a_retry_is_asked_for() {
    let table = Table::with_model();
    table.model.script(|call| (call.key == "spell_casts").then(|| Instead::Say("No spells today.".into())));
    assert_one_error(&table.say(&["run"]), "--retry-failed");
    table.model.script(|_| None);
    table.model.take_calls();
    assert_one_error(&table.say(&["run"]), "malformed");
    assert_eq!(table.model.take_calls(), []);

    table.json(&["run", "--retry-failed"]);
    assert!(table.model.take_calls().iter().all(|call| call.key == "spell_casts"));
    assert_eq!(table.run().1, []);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_sessions_profile_comes_before_a_lanes() {
    let (table, for_spells, private) = (Table::with_model(), Model::start(), Model::start());
    for (name, Model { url, .. }) in [("spells", &for_spells), ("private", &private)] {
        table.add_settings(&format!(
            "[models.{name}]\nprovider = 'openai-compatible'\nname = '{name}'\nbase_url = '{url}'"
        ));
    }
    table.add_settings("[lanes.spells]\nmodel = 'spells'\n[sessions.s2]\nmodel = 'private'");
    let (usual, spells, private) = (table.run().1, for_spells.take_calls(), private.take_calls());
    assert!(usual.iter().all(|call| call.key != "spell_casts" && !call.prompt.contains("s2-")));
    assert!(spells.iter().all(|call| call.key == "spell_casts" && !call.prompt.contains("s2-")));
    assert!(!spells.is_empty() && private.iter().any(|call| call.asks("spell_casts")));
    assert!(private.iter().all(|call| !call.prompt.contains("s1-")));
}

#[test]
fn an_untrusted_url_is_refused_before_anything_is_done() {
    let (table, url) = (Table::with_model(), "https://models.invalid/v1");
    table.add_settings(&format!("[models.far]\nprovider = 'openai'\nname = 'far'\nbase_url = '{url}'"));
    table.add_settings("[sessions.s2]\nmodel = 'far'");
    // With a cap of no calls, the URL is never contacted, trusted or not.
    let run = || table.say(&["run", "--max-calls", "0"]);
    let (before, said) = (files(&table.dir()), run());
    assert!(said.status == 2 && said.err.contains(&format!("notarius trust {url}")), "{said:?}");
    assert_eq!(files(&table.dir()), before);

    table.json(&["trust", url]);
    assert_eq!(table.json(&["trust", "list"]), json!({"urls": [url]}));
    assert_one_error(&run(), "cap of 0 calls");
    assert_eq!(table.json(&["trust", "remove", url]), json!({"urls": []}));
    assert_eq!(run().status, 2);
    assert_eq!([table.say(&["trust", "remove", url]).status, table.say(&["trust", "models"]).status], [2, 2]);
}

#[test]
fn a_key_that_the_server_repeats_is_in_no_file_and_no_output() {
    const KEY: &str = "sk-made-up-4f9c2d71e8";
    let table = Table::with_model();
    table.model.script(|call| match call.key {
        "spell_casts" => Some(Instead::Complain(400, format!("no spells for {KEY}"))),
        "npcs" => Some(Instead::Say(call.answer().replace("A local.", KEY))),
        "summary" => Some(Instead::Say(format!("Your key is {KEY}."))),
        _ => None,
    });
    let commands =
        ["run", "run --json", "stats --json", "batch export wave.jsonl --retry-failed", "store export replies"];
    let printed = commands.map(|command| {
        let said = Said::from(
            table.command(&Vec::from_iter(command.split(' '))).env("NOTARIUS_API_KEY", KEY).output().unwrap(),
        );
        said.out + &said.err
    });
    assert!(printed[0].contains("no spells for") && printed.iter().all(|text| !text.contains(KEY)), "{printed:?}");
    for (path, bytes) in files(table.dir().parent().unwrap()) {
        assert!(!String::from_utf8_lossy(&bytes).contains(KEY), "{path}");
    }
}

/// Other systems take their roots from nowhere that a test can set.
#[cfg(target_os = "linux")]
#[test]
fn over_tls_nothing_is_sent_unless_the_system_trusts_the_certificate() {
    let table = Table::with_model();
    let ((url, certificate), (_, another)) = (table.model.over_tls(), table.model.over_tls());
    move_server(&table, &url);
    let run_trusting = |certificate: &str| {
        table.write("../roots.pem", certificate);
        let mut command = table.command(&["run"]);
        Said::from(
            command.env("SSL_CERT_FILE", table.path("../roots.pem")).env_remove("SSL_CERT_DIR").output().unwrap(),
        )
    };
    assert_one_error(&run_trusting(&another), "certificate");
    assert_eq!(table.model.take_calls(), []);
    assert_eq!(run_trusting(&certificate).status, 0);
    assert!(!table.records("s1", "spells").is_empty());
}

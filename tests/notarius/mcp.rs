//! `notarius mcp`.

use crate::table::{Table, files};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

/// The few messages of the protocol that these tests need.
struct Assistant {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Assistant {
    fn of(table: &Table, options: &[&str]) -> Self {
        let mut command = table.command(&[&["mcp"], options].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut assistant = Self { replies: BufReader::new(server.stdout.take().unwrap()), server };
        let client = json!({"name": "test", "version": "1"});
        assistant
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        assistant.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        assistant
    }

    fn ask(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(result["isError"], false, "{result}");
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Assistant {
    /// The server ends when its input does.
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}

#[test]
fn an_assistant_follows_a_citation_to_its_lines_and_changes_nothing() {
    let table = Table::with_model();
    let mut assistant = Assistant::of(&table, &[]);
    assert!(assistant.refusal("search", json!({"query": "lantern"})).contains("notarius run"));
    table.run();
    let before = table.outputs();

    let found = assistant.ask("search", json!({"query": "who cast Mage Hnad?", "session": "s1"}));
    assert_eq!(
        (&found["records"][0]["title"], &found["records"][0]["citation"]),
        (&json!("Wren casts Mage Hand"), &json!("line 24"))
    );
    let lines = assistant.ask("lines", json!({"session": "s1", "from": 24, "to": 24}));
    assert_eq!(lines["lines"][0]["text"], "I cast Mage Hand. That is s1-23.");
    assert_eq!(assistant.ask("sessions", json!({}))["sessions"][1]["id"], "s2");
    let recap = assistant.ask("recap", json!({}));
    assert!(recap["session"] == "s2" && recap["recap"][0]["citation"].is_string(), "{recap}");
    let dossier = assistant.ask("dossier", json!({"name": "tolliver"}));
    assert_eq!((&dossier["name"], &dossier["kind"]), (&json!("Tolliver"), &json!("NPC")));
    let entries = dossier["dossier"].as_array().unwrap();
    assert!(["s1", "s2"].iter().all(|id| entries.iter().any(|entry| entry["session"] == *id)), "{dossier}");

    assert!(assistant.refusal("dossier", json!({"name": "Toliver"})).contains("did you mean `Tolliver`"));
    assert!(assistant.refusal("lines", json!({"session": "s1", "from": 900})).contains("1 to 80"));
    assert!(assistant.refusal("search", json!({"words": "lantern"})).contains("query"));
    assert!(table.outputs() == before && table.model.take_calls().is_empty());
}

#[test]
fn the_story_is_told_with_its_citations() {
    let table = crate::story::campaign(2);
    table.run();
    let mut assistant = Assistant::of(&table, &[]);
    let threads = assistant.ask("open_threads", json!({}));
    let step = &threads["steps"][0];
    assert!(threads["open_threads"] == 1 && step["heading"].as_str().unwrap().contains("bell 2"), "{threads}");
    assert_eq!((&step["session"], &step["citation"]), (&json!("s2"), &json!("line 3")));

    let recap = assistant.ask("recap", json!({"session": "s1"}));
    assert_eq!(recap["title"], table.output("sessions/s1/recap.json")["title"]);
    let texts = |sentences: &[Value]| Vec::from_iter(sentences.iter().map(|sentence| sentence["text"].clone()));
    assert_eq!(texts(recap["recap"].as_array().unwrap()), texts(&table.records("s1", "recap")));
    assert_eq!(assistant.ask("dossier", json!({"name": "Saltmere"}))["kind"], "Place");
}

#[test]
fn a_session_with_a_model_of_its_own_is_kept_from_the_assistant_unless_asked_for() {
    let table = Table::with_model();
    table.add_settings("[sessions.s2]\nmodel = 'builtin'");
    table.edit("s2", |lines| lines.push("Ysane: A man named Osric waves. Osric says, \"Good day.\"".into()));
    table.run();
    let mut assistant = Assistant::of(&table, &[]);
    let found = assistant.ask("search", json!({"query": "Osric"}));
    assert!(found["total_records"] == 0 && found["total_lines"] == 0, "{found}");
    assert!(!assistant.refusal("dossier", json!({"name": "Osrick"})).contains("`Osric`"));
    assistant.refusal("lines", json!({"session": "s2", "from": 1}));
    assert_eq!(assistant.ask("recap", json!({}))["session"], "s1");
    assert_eq!(assistant.ask("sessions", json!({}))["private_sessions_left_out"], 1);

    let found = Assistant::of(&table, &["--with-private-sessions"]).ask("search", json!({"query": "Osric"}));
    assert!(found["total_records"] != 0 && found["total_lines"] == 1, "{found}");
}

#[test]
fn a_long_range_comes_whole_in_bounded_pages() {
    let table = Table::empty();
    let long = "We walk on past the hedges. ".repeat(900) + "And here we stop.";
    table.write("sessions/s1.txt", format!("{}Noor: {long}\n", crate::table::speech("s1", 300)));
    table.run();
    let mut assistant = Assistant::of(&table, &[]);
    let (mut page, mut lines) = (json!(1), Vec::new());
    while !page.is_null() {
        let reply = assistant.ask("lines", json!({"session": "s1", "from": 1, "to": i64::MAX, "page": page}));
        assert!(reply.to_string().len() < 15_000);
        lines.extend(reply["lines"].as_array().unwrap().clone());
        page = reply["next_page"].clone();
    }
    assert!(lines.iter().take(300).zip(1..).all(|(line, id)| line["line"] == id));
    let rest: String = lines[300..].iter().map(|line| line["text"].as_str().unwrap()).collect();
    assert_eq!(rest.replace(' ', ""), long.replace(' ', ""));
}

#[test]
fn a_players_assistant_loses_a_name_as_soon_as_it_is_hidden() {
    let table = Table::with_model();
    table.run();
    let mut assistant = Assistant::of(&table, &["--players"]);
    assert_eq!(assistant.ask("dossier", json!({"name": "Tolliver"}))["name"], "Tolliver");

    table.write("corrections.toml", "[[fix]]\nhide = 'Tolliver'\n");
    assert!(!assistant.refusal("search", json!({"query": "hello"})).contains("Tolliver"));
    table.run();
    let said = [
        assistant.refusal("dossier", json!({"name": "Toliver"})),
        assistant.ask("search", json!({"query": "hello"})).to_string(),
        assistant.ask("recap", json!({})).to_string(),
        assistant
            .request("tools/call", json!({"name": "lines", "arguments": {"session": "s1", "from": 1}}))
            .to_string(),
    ];
    assert!(said.iter().all(|reply| !reply.contains("Tolliver")) && said[1].contains("Marguerite"), "{said:?}");
}

#[test]
#[ignore = "needs Node.js, and `npm install` in tests/mcp-client"]
fn the_official_typescript_client_is_answered() {
    let table = Table::with_model();
    table.run();
    let before = files(&table.path("out"));
    let calls = json!([
        {"name": "search", "arguments": {"query": "Margerite"}},
        {"name": "lines", "arguments": {"session": "s9", "from": 1}},
    ]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp-client/ask.js");
    let mut node = Command::new("node");
    node.args([script, &calls.to_string(), env!("CARGO_BIN_EXE_notarius"), "mcp", "-C"]).arg(table.dir());
    let said: Value = serde_json::from_slice(&node.stderr(Stdio::inherit()).output().unwrap().stdout).unwrap();
    let tools = said["tools"].as_array().unwrap();
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert_eq!(tools[0]["inputSchema"]["required"], json!(["query"]));
    assert_eq!(said["answers"][0]["structuredContent"]["records"][0]["title"], "Marguerite");
    assert_eq!(said["answers"][1]["isError"], true);
    assert!(files(&table.path("out")) == before);
}

//! A short session through a real server, which is named by the environment. See `docs/models.md`.

use crate::table::Table;
use serde_json::Value;
use std::env;

const SESSION: &str = "\
Ysane: The ferry bumps against the landing. An old woman called Hesper waves you over.
Noor: I ask her whether anyone has crossed tonight.
Ysane: Hesper says that two riders went north, and she hands you a brass lantern.
Noor: I take the lantern and pay her five gold.
Ysane: Something snarls in the reeds. Roll initiative. Wren, you're up.
Noor: I cast Fire Bolt at the wolf. Seventeen to hit, for eight damage.
Ysane: That hits, and the wolf runs off into the dark.
";

#[test]
#[ignore = "needs a chat-completions server at NOTARIUS_TEST_URL"]
fn a_real_server_reuses_the_transcript_across_lanes_and_is_never_asked_twice() {
    let url = env::var("NOTARIUS_TEST_URL").expect("NOTARIUS_TEST_URL names the server");
    let name = env::var("NOTARIUS_TEST_MODEL").unwrap_or_else(|_| "any".into());
    let table = Table::empty();
    table.write("sessions/s1.txt", SESSION);
    table.write(
        "notarius.toml",
        format!(
            "model = 'real'\ngm = 'Ysane'\n[[party]]\nplayer = 'Noor'\ncharacter = 'Wren'\n[models.real]\n\
             provider = 'openai-compatible'\nbase_url = '{url}'\nname = '{name}'\n\
             concurrency = 1\ntemperature = 0\nmax_output_tokens = 400\nrepairs = 0"
        ),
    );
    table.json(&["trust", &url]);
    let run = || serde_json::from_str::<Value>(&table.say(&["run", "--json"]).out).unwrap();

    let first = run();
    // A weak model may fail a lane, but only by a reply of its own.
    let failures = first["failures"].as_array().unwrap();
    assert!(failures.iter().all(|failure| failure["message"].as_str().unwrap().contains("reply")), "{failures:?}");
    let asked = first["stages"].as_array().unwrap().iter().filter(|row| row["spent"]["calls"].as_u64() > Some(0));
    let tokens = asked.map(|row| (&row["lane"], &row["spent"]["tokens"]));
    let tokens: Vec<_> = tokens.inspect(|(lane, tokens)| println!("{lane}: {tokens}")).collect();
    println!("records: {}\nfailures: {}", first["records"], first["failures"]);

    // The first call finds a prefix only if the server is warm, and a scene may be less than the whole chunk.
    let reusing = tokens.iter().filter(|(_, tokens)| tokens["cache_read"].as_u64() > Some(SESSION.len() as u64 / 4));
    assert!(reusing.count() >= tokens.len().saturating_sub(2).max(2), "{tokens:?}");
    crate::publishing::assert_outputs_conform(&table);

    let (outputs, second) = (table.outputs(), run());
    assert_eq!((&second["model_calls"], &second["failures"]), (&0.into(), &first["failures"]));
    assert_eq!(table.outputs(), outputs);
}

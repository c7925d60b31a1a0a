//! A short session through a real server, which is named by the environment. See `docs/models.md`.

use crate::table::Table;
use serde_json::Value;
use std::env;
use store::Journal;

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
#[ignore = "needs a server at NOTARIUS_TEST_URL"]
fn a_real_server_takes_a_pack_and_is_never_asked_twice() {
    let url = env::var("NOTARIUS_TEST_URL").expect("NOTARIUS_TEST_URL names the server");
    let name = env::var("NOTARIUS_TEST_MODEL").unwrap_or_else(|_| "any".into());
    let provider = env::var("NOTARIUS_TEST_PROVIDER").unwrap_or_else(|_| "openai-compatible".into());
    let table = Table::empty();
    table.write("sessions/s1.txt", SESSION);
    table.write(
        "notarius.toml",
        format!(
            "model = 'real'\ngm = 'Ysane'\n[[party]]\nplayer = 'Noor'\ncharacter = 'Wren'\n[models.real]\n\
             provider = '{provider}'\nbase_url = '{url}'\nname = '{name}'\nconcurrency = 1\ntemperature = 0\n\
             context_tokens = 8192\nmax_output_tokens = 200\nrepairs = 0"
        ),
    );
    table.json(&["trust", &url]);
    // Few lanes, since a weak model on a small machine takes a while over each.
    let command = ["run", "--json", "--lane", "npcs", "--lane", "spells", "--lane", "items"];
    let run = || serde_json::from_str::<Value>(&table.say(&command).out).unwrap();

    let first = run();
    println!("spent: {}\nrecords: {}\nfailures: {}", first["spent"], first["records"], first["failures"]);
    // A weak model may leave a gap, but only by a reply of its own.
    let failures = first["failures"].as_array().unwrap();
    assert!(failures.iter().all(|failure| failure["message"].as_str().unwrap().contains("reply")), "{failures:?}");
    let journal = Journal::open(table.path(".notarius/journal")).unwrap();
    let replies: Vec<_> = journal.keys().unwrap().into_iter().flat_map(|key| journal.replies(key).unwrap()).collect();
    replies.iter().for_each(|reply| println!("{:?} {:?} {:.60}", reply.share, reply.ending, reply.text));
    assert!(
        replies.iter().any(|reply| reply.share.is_some_and(|share| share.members == 3) && reply.usage.prompt() > 0)
    );
    assert!(
        replies.iter().all(|reply| reply.text.is_empty() || reply.text.trim_start().starts_with('{')),
        "the schema must hold"
    );
    crate::publishing::assert_outputs_conform(&table);

    let (outputs, second) = (table.outputs(), run());
    assert_eq!((&second["model_calls"], &second["failures"]), (&0.into(), &first["failures"]));
    assert_eq!(table.outputs(), outputs);
}

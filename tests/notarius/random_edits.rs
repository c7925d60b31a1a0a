//! After any history of edits, bumps and reverts, a warm run equals a cold one and nothing was bought twice.

use crate::table::{LANES, Table, files, speech};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, HashSet},
    fs,
};

#[derive(Clone, Debug)]
enum Change {
    Insert(usize, usize, usize),
    Rewrite(usize, usize, usize),
    Delete(usize, usize),
    Bump(usize, usize),
    Setting(usize),
    Prompt(usize),
    ToggleSession,
    /// Gives a line of the JSON session another speaker.
    Relabel(usize, usize),
    Correct(usize, usize),
    /// Between the model and the built-in rules.
    SwitchExtractor,
    LoseOutput(usize),
    /// Back to the sources as they were before an earlier change.
    Revert(usize),
}

const LINES: [&str; 10] = [
    "Ysane: We reach Saltmere, seat of the Eel Guild.",
    "Noor: We must find the ferry. Onward!",
    "Noor: We did find the ferry.",
    "Ysane: We learn that Tolliver owes money.",
    "Noor: I cast Hedgewalk.",
    "Ysane: Hesper says that Tolliver lies.",
    "Ysane: Later, night falls on the long road north.",
    "Ilse: Yeah.",
    "Ysane: You find a key and 9 gold.",
    "Noor: and then we",
];
const SETTINGS: [&str; 6] = [
    "[[glossary]]\nname = 'Tolliver Reed'\naliases = ['Tolliver']",
    "[[spells]]\nname = 'Hedgewalk'",
    "[[party]]\nplayer = 'Ilse'\ncharacter = 'Bram'\nfrom = 's2'",
    "[lanes.combat_turns.normalize]\nmerge_within = 25",
    "[lanes.items]\nchunker = 'scenes'",
    "[lanes.finds]\ntask = 'List what is found.'\nfields = { title = 'string' }",
];
/// The lines of the session that is kept as JSON, where a speaker can be null.
const SPOKEN: [&str; 4] = ["I cast Fire Bolt at the gull.", "It hits.", "I cast Bless.", "You find a key and 9 gold."];
const POLICIES: [&str; 4] = ["extract", "mapping", "normalize", "validate"];
/// The response key of each of [`LANES`].
const KEYS: [&str; 7] = ["npcs", "spell_casts", "combat_turns", "interactions", "items", "occurrences", "summary"];

fn change() -> impl Strategy<Value = Change> {
    let place = || (0..2usize, 0..1000usize, 0..LINES.len());
    prop_oneof![
        3 => place().prop_map(|(session, at, line)| Change::Insert(session, at, line)),
        2 => place().prop_map(|(session, at, line)| Change::Rewrite(session, at, line)),
        2 => place().prop_map(|(session, at, _)| Change::Delete(session, at)),
        3 => (0..LANES.len(), 0..POLICIES.len()).prop_map(|(lane, policy)| Change::Bump(lane, policy)),
        2 => (0..SETTINGS.len()).prop_map(Change::Setting),
        1 => (0..LANES.len()).prop_map(Change::Prompt),
        1 => Just(Change::ToggleSession),
        3 => (0..SPOKEN.len(), 0..4usize).prop_map(|(at, speaker)| Change::Relabel(at, speaker)),
        3 => (0..LANES.len(), 0..100usize).prop_map(|(lane, at)| Change::Correct(lane, at)),
        2 => Just(Change::SwitchExtractor),
        1 => (0..100usize).prop_map(Change::LoseOutput),
        3 => (0..100usize).prop_map(Change::Revert),
    ]
}

type Sources = BTreeMap<String, Vec<u8>>;

fn sources(table: &Table) -> Sources {
    files(&table.dir())
        .into_iter()
        .filter(|(path, _)| !path.starts_with("out/") && !path.starts_with(".notarius/"))
        .collect()
}

fn apply(table: &Table, change: &Change, history: &[Sources]) {
    let edit = |session: usize, at: usize, change: &dyn Fn(&mut Vec<String>, usize)| {
        table.edit(["s1", "s2"][session], |lines| change(lines, at % lines.len()));
    };
    match *change {
        Change::Insert(session, at, line) => edit(session, at, &|lines, at| lines.insert(at, LINES[line].into())),
        Change::Rewrite(session, at, line) => edit(session, at, &|lines, at| lines[at] = LINES[line].into()),
        Change::Delete(session, at) => edit(session, at, &|lines, at| _ = lines.remove(at)),
        Change::Bump(lane, policy) => {
            _ = table.campaign().bump(&format!("{}.{}", LANES[lane], POLICIES[policy])).unwrap()
        }
        Change::Setting(at) if table.read("notarius.toml").contains(SETTINGS[at]) => {}
        Change::Setting(at) => table.add_settings(SETTINGS[at]),
        Change::Prompt(lane) => table.write(&format!("prompts/{}/task.md", LANES[lane]), "Do your best."),
        Change::ToggleSession => {
            fs::remove_file(table.path("sessions/s3.txt"))
                .unwrap_or_else(|_| table.write("sessions/s3.txt", speech("s3", 25)));
        }
        Change::Relabel(at, speaker) => {
            let mut session: Value = serde_json::from_str(&table.read("sessions/s0.json")).unwrap();
            session["segments"][at]["speaker"] = json!(["?", null, "Noor", "Ysane"])[speaker].clone();
            table.write("sessions/s0.json", session.to_string());
        }
        Change::Correct(lane, at) => {
            let records = table.records(["s1", "s2"][at % 2], LANES[lane]);
            let Some(record) = records.get(at % records.len().max(1)) else { return };
            let fix = format!("[[fix]]\n{} = {}\n", ["reject", "hide"][at / 2 % 2], record["id"]);
            let earlier = fs::read_to_string(table.path("corrections.toml")).unwrap_or_default();
            table.write("corrections.toml", earlier + &fix);
        }
        Change::SwitchExtractor => {
            let (settings, names) = (table.read("notarius.toml"), ["model = 'test'", "model = 'builtin'"]);
            let at = usize::from(!settings.contains(names[0]));
            table.write("notarius.toml", settings.replace(names[at], names[1 - at]));
        }
        Change::LoseOutput(at) => {
            let outputs = table.outputs();
            fs::remove_file(table.path("out").join(outputs.keys().nth(at % outputs.len()).unwrap())).unwrap();
        }
        Change::Revert(at) => {
            sources(table).keys().for_each(|path| fs::remove_file(table.path(path)).unwrap());
            history[at % history.len()].iter().for_each(|(path, bytes)| table.write(path, bytes));
        }
    }
}

/// Every lane is on.
fn with_json_session(layout: &str) -> Table {
    let table = Table::in_one_pass();
    table.add_settings(&format!("layout = '{layout}'"));
    let speakers = ["?", "Ysane"].into_iter().cycle();
    let segments = SPOKEN.iter().zip(speakers).map(|(text, speaker)| json!({"speaker": speaker, "text": text}));
    table.write("sessions/s0.json", json!({"segments": segments.collect::<Vec<_>>()}).to_string());
    table
}

#[test]
fn a_speaker_called_question_mark_is_not_taken_for_none() {
    let table = with_json_session("one-pass");
    for change in [Change::SwitchExtractor, Change::Relabel(0, 1)] {
        apply(&table, &change, &[]);
        table.run();
    }
    table.assert_equals_a_cold_run();
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn a_warm_run_equals_a_cold_one_and_no_request_is_sent_twice(
        layout in prop::sample::select(&["one-pass", "transcript-first"]),
        changes in prop::collection::vec(change(), 6..12),
    ) {
        let table = with_json_session(layout);
        let (mut history, mut sent) = (Vec::new(), HashSet::new());
        for change in [None].into_iter().chain(changes.iter().map(Some)) {
            change.inspect(|change| apply(&table, change, &history));
            history.push(sources(&table));
            let policies = table.campaign().policies().unwrap();
            for call in table.run().1 {
                let bump = |key: &&str| {
                    let key = key.trim_start_matches("same_");
                    let lane = KEYS.iter().position(|known| *known == key).map_or(key, |at| LANES[at]);
                    policies.iter().find(|policy| policy.name == format!("{lane}.extract"))?.bump
                };
                let bumps: Vec<_> = call.keys.iter().map(bump).collect();
                prop_assert!(sent.insert((call, bumps)), "a request was sent again after {change:?}");
            }
            if matches!(change, Some(Change::Relabel(..))) {
                table.assert_equals_a_cold_run();
            }
        }
        table.assert_equals_a_cold_run();
    }
}

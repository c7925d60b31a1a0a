//! After any history of edits, bumps and reverts, a warm run equals a cold one and nothing was bought twice.

use crate::table::{LANES, Table, files, speech};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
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
    LoseOutput(usize),
    /// Back to the sources as they were before an earlier change.
    Revert(usize),
}

const LINES: [&str; 6] = [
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

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn a_warm_run_equals_a_cold_one_and_no_request_is_sent_twice(changes in prop::collection::vec(change(), 6..12)) {
        let table = Table::with_model();
        let (mut history, mut sent) = (Vec::new(), HashSet::new());
        for change in [None].into_iter().chain(changes.iter().map(Some)) {
            change.inspect(|change| apply(&table, change, &history));
            history.push(sources(&table));
            let policies = table.campaign().policies().unwrap();
            for call in table.run().1 {
                let lane = KEYS.iter().position(|key| *key == call.key).map(|at| format!("{}.extract", LANES[at]));
                let bump = policies.iter().find(|policy| Some(&policy.name) == lane.as_ref()).and_then(|policy| policy.bump);
                prop_assert!(sent.insert((call, bump)), "a request was sent again after {change:?}");
            }
        }
        table.assert_equals_a_cold_run();
    }
}

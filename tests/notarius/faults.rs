//! Interrupts, kills, damaged files and rivals for the store, met by the binary.

use crate::table::{Said, Table, files};
use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    sync::{
        Arc, RwLock,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
};

/// The calls in flight under the scripted model's profile.
const SLOTS: usize = 4;
const ANSWERED: usize = 10;

fn start(table: &Table) -> Child {
    table.command(&["run", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Starts a run, answers its first calls, and calls `meanwhile` once every slot waits for the model.
fn stalled<T>(table: &Table, meanwhile: impl FnOnce(Child) -> T) -> T {
    let (gate, count, (arrived, arrivals)) = (Arc::new(RwLock::new(())), AtomicUsize::new(0), mpsc::channel());
    let (_closed, gate) = (gate.write().unwrap(), gate.clone());
    table.model.script(move |_| {
        if count.fetch_add(1, Ordering::Relaxed) >= ANSWERED {
            let _ = arrived.send(());
            drop(gate.read());
        }
        None
    });
    let run = start(table);
    arrivals.iter().take(SLOTS).for_each(drop);
    meanwhile(run)
}

fn calls_of_a_cold_run(table: &Table) -> usize {
    table.cold_copy().run().1.len()
}

/// Changes the journal, and deletes the database so that the next run needs every reply.
fn damage_journal(table: &Table, damage: impl FnOnce(&mut Vec<u8>)) {
    let mut journal = fs::read(table.path(".notarius/journal")).unwrap();
    damage(&mut journal);
    table.write(".notarius/journal", journal);
    fs::remove_dir_all(table.path(".notarius/db")).unwrap();
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_what_arrived_and_says_how_to_go_on() {
    let table = Table::with_model();
    let said = stalled(&table, |run| {
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
        Said::from(run.wait_with_output().unwrap())
    });
    assert!(said.status == 1 && said.out.contains(r#""status":"stopped""#), "{said:?}");
    assert!(said.err.matches("error:").count() == 1 && said.err.contains("run again"), "{said:?}");
    assert_eq!(table.run().1.len(), calls_of_a_cold_run(&table) - ANSWERED);
    table.assert_equals_a_cold_run();
}

#[test]
fn a_kill_costs_no_reply_that_was_recorded() {
    let table = Table::with_model();
    stalled(&table, |mut run| {
        // The run appends a reply just after it has refilled that reply's slot.
        let journal = || fs::read(table.path(".notarius/journal")).unwrap();
        while String::from_utf8_lossy(&journal()).matches(r#"{"reply":"#).count() < ANSWERED {
            std::thread::yield_now();
        }
        run.kill().and_then(|()| run.wait()).unwrap();
    });
    assert_eq!(table.run().1.len(), calls_of_a_cold_run(&table) - ANSWERED);
    table.assert_equals_a_cold_run();
}

#[test]
fn runs_at_once_take_turns_and_pay_once() {
    let table = Table::with_model();
    let runs = stalled(&table, |first| {
        let mut runs = vec![start(&table), start(&table)];
        for run in &mut runs {
            let note = BufReader::new(run.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
            assert!(note.contains("waiting") && note.contains(&first.id().to_string()), "{note}");
        }
        runs.push(first);
        runs
    });
    runs.into_iter().for_each(|run| assert!(run.wait_with_output().unwrap().status.success()));
    assert_eq!(table.model.take_calls().len(), calls_of_a_cold_run(&table));
    table.assert_equals_a_cold_run();
}

#[test]
fn a_torn_journal_costs_its_last_reply_and_is_mended_by_the_next() {
    let table = Table::with_model();
    table.run();
    damage_journal(&table, |journal| journal.truncate(journal.len() - 20));
    let said = table.say(&["run"]);
    assert!(said.status == 0 && said.err.contains("unfinished entry"), "{said:?}");
    assert_eq!(table.model.take_calls().len(), 1);
    assert_eq!(table.json(&["store", "verify"])["journal_damage"], 0);
    table.assert_equals_a_cold_run();
}

#[test]
fn damage_within_the_journal_costs_that_reply_and_is_reported_until_verified() {
    let table = Table::with_model();
    let bought = table.run().1.len();
    damage_journal(&table, |journal| {
        // The replies come in any order, and the loss of one that others wait on would cost more by the estimate.
        let spells = br#"{\"spell_casts\":["#;
        let first = journal.windows(spells.len()).position(|bytes| bytes == spells).unwrap();
        journal[first] ^= 1;
    });
    let said = table.say(&["run"]);
    assert!(said.status == 0 && said.err.contains("damaged entry") && said.err.contains("store verify"), "{said:?}");
    assert_eq!(table.model.take_calls().len(), 1);
    table.assert_equals_a_cold_run();
    for damage in [1, 0] {
        let verified = table.json(&["store", "verify"]);
        assert_eq!([&verified["journal_damage"], &verified["replies"]], [damage, bought]);
    }
}

#[test]
fn any_command_that_meets_a_damaged_database_rebuilds_it_without_a_call() {
    let table = Table::with_model();
    table.run();
    let (outputs, database) = (table.outputs(), files(&table.path(".notarius/db")));
    let halve: fn(&[u8]) -> Vec<u8> = |bytes| bytes[..bytes.len() / 2].to_vec();
    let garble = |bytes: &[u8]| bytes.iter().zip(0..).map(|(byte, at)| byte ^ u8::from(at % 50 == 49)).collect();
    let commands = ["run", "plan", "batch export wave.jsonl", "store gc", "store verify"];
    for (damage, victim) in [(halve, ""), (garble, ""), (garble, "values")] {
        for command in commands {
            fs::remove_dir_all(table.path(".notarius/db")).unwrap();
            for (path, bytes) in &database {
                let bytes = if path.starts_with(victim) { damage(bytes) } else { bytes.clone() };
                table.write(&format!(".notarius/db/{path}"), bytes);
            }
            let said = table.say(&command.split(' ').collect::<Vec<_>>());
            assert!(said.status == 0 && said.err.contains("set aside"), "{command}: {said:?}");
            assert!(!said.err.contains("panic") && table.model.take_calls().is_empty(), "{command}: {said:?}");
        }
        assert_eq!(table.run().1, []);
        assert_eq!(table.outputs(), outputs);
    }
}

#[cfg(unix)]
#[test]
fn a_disk_without_room_for_replies_stops_the_run_before_it_buys_any() {
    let table = Table::with_model();
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -f 2000 && exec "$0" run"#, env!("CARGO_BIN_EXE_notarius")]);
    let said = Said::from(limited.current_dir(table.dir()).output().unwrap());
    assert!(said.status == 1 && said.err.contains("free some disk space"), "{said:?}");
    assert_eq!(table.model.take_calls(), []);
    table.run();
    table.assert_equals_a_cold_run();
}

//! A damaged database never gives a wrong value, and never costs a reply.

use crate::support::*;
use notarius_store::{Error, Store};
use std::{fs, mem, path::Path};

const RESULTS: usize = 600;

/// Two runs, so that sled has both a snapshot and a log to replay.
fn fill(dir: &Path) {
    for half in [0..RESULTS / 2, RESULTS / 2..RESULTS] {
        let store = open(dir);
        half.for_each(|number| store.put_result(key(number), text(number, 60).as_bytes()).unwrap());
        answer(store.journal(), 0, 0, "paid for");
        store.close().unwrap();
    }
}

/// Reads everything as a run would, and counts what is missing.
fn recompute(store: &Store) -> usize {
    let mut missing = 0;
    for number in 0..RESULTS {
        let expected = text(number, 60).into_bytes();
        match store.result(key(number)) {
            Ok(Some(found)) => assert_eq!(found, expected),
            Ok(None) => {
                store.put_result(key(number), &expected).unwrap();
                missing += 1;
            }
            Err(Error::Damaged { .. }) => {
                store.reset().unwrap();
                return recompute(store);
            }
            Err(other) => panic!("{other}"),
        }
    }
    missing
}

#[test]
fn damage_to_any_file_is_harmless_or_reported_and_prints_no_panic() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.clear(),
        |bytes| bytes.fill(0),
        |bytes| bytes.iter_mut().skip(30).step_by(4099).for_each(|byte| *byte ^= 0x55),
        |bytes| bytes.iter_mut().skip(9000).step_by(4099).for_each(|byte| *byte ^= 0x55),
    ];
    in_child(&[], folder().path(), |_| {
        let mut reported = 0;
        for (damage, prefix) in
            damages.iter().flat_map(|damage| ["", "conf", "db", "snap", "values"].map(|p| (damage, p)))
        {
            let dir = folder();
            fill(dir.path());
            for (path, mut bytes) in files(&dir.path().join("db")) {
                if path.file_name().unwrap().to_str().unwrap().starts_with(prefix) {
                    damage(&mut bytes);
                    fs::write(path, bytes).unwrap();
                }
            }
            // A run tries this first, and a try that fails must not hide the damage from the next.
            let store = Store::open_if_ready(dir.path()).unwrap_or_else(|| open(&dir));
            let (missing, notices) = (recompute(&store), store.take_notices().len());
            // With every file blanked, nothing shows that there ever was a database.
            assert!(missing == 0 || notices == 1 || prefix.is_empty(), "{prefix} lost results in silence");
            reported += notices;
            assert_eq!(answers(store.journal(), 0), ["paid for"]);
            store.close().unwrap();
            assert_eq!(recompute(&open(&dir)), 0);
        }
        assert!(reported >= 10);
    });
}

#[test]
fn a_reset_keeps_the_lock_the_journal_and_only_the_latest_damaged_database() {
    let dir = folder();
    fill(dir.path());
    let store = open(&dir);
    store.reset().unwrap();
    store.put_result(key(0), b"put between the resets").unwrap();
    store.reset().unwrap();
    assert_eq!(store.result(key(0)).unwrap(), None);
    assert!(Store::holder(dir.path()).is_some());
    assert_eq!(answers(store.journal(), 0), ["paid for"]);
    assert!(fs::read(dir.path().join("db.damaged/values")).unwrap().is_empty());
    assert_eq!(store.take_notices().len(), 2);
    assert!(store.take_notices().is_empty());
}

#[test]
fn a_killed_run_keeps_its_replies_and_what_earlier_runs_computed() {
    let dir = folder();
    in_child(&[], dir.path(), |dir| {
        fill(dir);
        let store = open(dir);
        (0..5).for_each(|seed| _ = put_blob(&store, &text(seed, 300_000)));
        answer(store.journal(), 1, 0, "never synced");
        mem::forget(store);
    });
    fs::write(dir.path().join("db/snap.00000000FFFFFFFF.generating"), "cut short").unwrap();
    let store = open(&dir);
    let blob = put_blob(&store, "written over what was never committed");
    store.close().unwrap();
    let store = open(&dir);
    assert_eq!((recompute(&store), answers(store.journal(), 1)), (0, vec!["never synced".to_owned()]));
    assert!(store.blob(blob).is_ok() && store.take_notices().is_empty());
}

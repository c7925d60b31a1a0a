//! `gc` and `verify`.

use crate::support::*;
use notarius_store::Verified;
use std::{collections::HashSet, fs};

#[test]
fn gc_gives_back_the_space_of_all_but_live_values_pointers_and_replies() {
    let dir = folder();
    let store = open(&dir);
    store.reset().unwrap();
    let blobs = [0, 1, 2].map(|seed| put_blob(&store, &text(seed, 400_000)));
    (0..4).for_each(|number| store.put_result(key(number), b"value").unwrap());
    store.set_pointer("last", blobs[0]).unwrap();
    answer(store.journal(), 3, 0, "paid for");

    let reclaimed = store.gc(&HashSet::from([key(0), key(99)]), &HashSet::from([blobs[0]])).unwrap();
    assert_eq!((reclaimed.results_dropped, reclaimed.blobs_dropped), (3, 2));
    assert!(reclaimed.bytes_after + 100_000 < reclaimed.bytes_before, "{reclaimed:?}");
    assert!(!dir.path().join("db.damaged").exists());
    store.put_result(key(5), b"after").unwrap();
    store.close().unwrap();

    let store = open(&dir);
    assert_eq!(store.blob(store.pointer("last").unwrap().unwrap()).unwrap(), text(0, 400_000).as_bytes());
    assert_eq!([0, 1, 5].map(|number| store.result(key(number)).unwrap().is_some()), [true, false, true]);
    assert_eq!(store.verify().unwrap(), Verified { results: 2, blobs: 1, replies: 1, ..Verified::default() });
}

#[test]
fn a_gc_killed_between_its_renames_loses_nothing() {
    let dir = folder();
    open(&dir).put_result(key(0), b"value").unwrap();
    fs::rename(dir.path().join("db"), dir.path().join("db.old")).unwrap();
    fs::create_dir(dir.path().join("db.new")).unwrap();
    fs::write(dir.path().join("db.new/values"), "half a copy").unwrap();
    let store = open(&dir);
    store.gc(&HashSet::from([key(0)]), &HashSet::new()).unwrap();
    assert_eq!(store.result(key(0)).unwrap().unwrap(), b"value");
}

#[test]
fn verify_resets_a_database_with_one_bad_value() {
    let dir = folder();
    open(&dir).put_result(key(0), b"soon garbled").unwrap();
    garble(&dir.path().join("db/values"), "garbled");
    let store = open(&dir);
    assert_eq!(store.verify().unwrap(), Verified { database_reset: true, ..Verified::default() });
    assert_eq!(store.verify().unwrap(), Verified::default());
}

#[test]
fn verify_cuts_damage_out_of_the_journal_and_keeps_each_original() {
    let dir = folder();
    let store = open(&dir);
    for (number, text) in ["first", "second", "third"].into_iter().enumerate() {
        answer(store.journal(), number, 0, text);
    }
    store.journal().replace(key(2), &[(asked("again"), reply(0, "replacement"))]).unwrap();
    let mut originals = Vec::new();
    for (victim, remaining) in [("second", 2), ("first", 1)] {
        garble(&journal_path(&dir), victim);
        let damaged = fs::read(journal_path(&dir)).unwrap();
        let verified = store.verify().unwrap();
        assert_eq!((verified.journal_damage, verified.replies), (1, remaining));
        originals.push((verified.journal_original.unwrap(), damaged));
    }
    answer(store.journal(), 1, 0, "asked again");
    store.close().unwrap();

    originals.iter().for_each(|(path, bytes)| assert_eq!(&fs::read(path).unwrap(), bytes));
    let journal = journal_in(&dir);
    assert_eq!([answers(&journal, 1), answers(&journal, 2)], [["asked again"], ["replacement"]]);
    assert_eq!((journal.generation().unwrap(), journal.take_notices()), (1, vec![]));
}

#[test]
fn cutting_out_damage_changes_the_version_of_the_replies_and_keeps_the_rest_of_a_call() {
    let dir = folder();
    let store = open(&dir);
    let replies = ["first", "second", "third"].into_iter().enumerate().map(|(at, text)| (key(at), reply(0, text)));
    store.journal().append_call(&asked("all three"), &replies.collect::<Vec<_>>()).unwrap();
    let before = store.replies_version().unwrap();
    garble(&journal_path(&dir), "third");
    assert_eq!(store.verify().unwrap().replies, 2);
    drop(store);
    let store = open(&dir);
    assert!(store.replies_version().unwrap() != before && !store.has_lost_journal());
    assert_eq!(store.journal().keys().unwrap().len(), 2);
}

#[test]
fn a_journal_that_was_deleted_cut_short_or_swapped_is_noticed_until_results_rest_on_it() {
    let filled = |text: &str| {
        let dir = folder();
        let store = open(&dir);
        (0..3).for_each(|number| answer(store.journal(), number, 0, if number == 0 { text } else { "alike" }));
        store.put_result(key(0), b"value").unwrap();
        let version = store.replies_version().unwrap();
        (fs::read(journal_path(&dir)).unwrap(), version, dir)
    };
    let (ours, theirs) = (filled("heads").0, filled("tails").0);
    for other in [&[], &ours[..ours.len() / 2], &theirs] {
        let (_, before, dir) = filled("heads");
        fs::write(journal_path(&dir), other).unwrap();
        assert!(open(&dir).verify().is_ok_and(|found| found.journal_lost || found.journal_damage > 0));
        let version = open(&dir).replies_version().unwrap();
        open(&dir).put_result(key(1), b"value").unwrap();
        let store = open(&dir);
        assert!(version != before && store.replies_version().unwrap() == version && !store.has_lost_journal());
    }
    let (_, before, dir) = filled("heads");
    answer(&journal_in(&dir), 9, 0, "A journal that has only grown is the same one.");
    assert_eq!(open(&dir).replies_version().unwrap(), before);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_keeps_its_permissions() {
    use notarius_store::{Staged, replace_file};
    use std::os::unix::fs::PermissionsExt;
    let dir = folder();
    let (store, path) = (open(&dir), dir.path().join("private"));
    answer(store.journal(), 0, 0, "soon garbled");
    garble(&journal_path(&dir), "garbled");
    fs::write(&path, "").unwrap();
    for path in [&path, &journal_path(&dir)] {
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }
    replace_file(&path, "new").unwrap();
    Staged::new(dir.path(), |file| file.write_all(b"newer")).unwrap().place(&path).unwrap();
    let original = store.verify().unwrap().journal_original.unwrap();
    for path in [path, journal_path(&dir), original] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

//! Blobs, results, pointers, the lock, the format version and the plain files.

use crate::support::*;
use notarius_store::{Digest, Error, History, Store, remove_leftovers, replace_file};
use std::{fs, sync::mpsc, thread};

#[test]
fn values_of_every_size_read_back_before_and_after_reopening() {
    let dir = folder();
    let texts = [0, 1, 511, 512, 70_000, 900_000, 3].map(|length| text(length, length));
    let store = open(&dir);
    for (number, text) in texts.iter().enumerate() {
        store.set_pointer(&number.to_string(), put_blob(&store, text)).unwrap();
        store.put_result(key(number), text.as_bytes()).unwrap();
    }
    let check = |store: Store| {
        for (number, text) in texts.iter().enumerate() {
            let digest = store.pointer(&number.to_string()).unwrap().unwrap();
            assert_eq!(store.blob(digest).unwrap(), text.as_bytes());
            assert_eq!(store.result(key(number)).unwrap().unwrap(), text.as_bytes());
        }
        assert!(store.take_notices().is_empty());
        store.close().unwrap();
    };
    check(store);
    check(open(&dir));
}

#[test]
fn an_absent_result_is_a_miss_but_an_absent_blob_is_damage() {
    let dir = folder();
    let store = open(&dir);
    store.put_result(key(1), b"not a blob").unwrap();
    assert_eq!(store.result(key(2)).unwrap(), None);
    assert_eq!(store.pointer("last").unwrap(), None);
    assert!(!store.has_blob(key(1).0).unwrap());
    assert!(matches!(store.blob(key(1).0), Err(Error::Damaged { .. })));
}

#[test]
fn a_blob_put_under_the_wrong_digest_is_never_served() {
    let dir = folder();
    let store = open(&dir);
    store.put_blob(Digest::of(b"one"), b"another").unwrap();
    assert!(matches!(store.blob(Digest::of(b"one")), Err(Error::Damaged { .. })));
}

#[test]
fn the_latest_result_and_pointer_stand() {
    let dir = folder();
    for round in 0..3 {
        let store = open(&dir);
        store.put_result(key(0), &[round as u8]).unwrap();
        store.set_pointer("last", key(round).0).unwrap();
    }
    let store = open(&dir);
    assert_eq!(store.result(key(0)).unwrap(), Some(vec![2]));
    assert_eq!(store.pointer("last").unwrap(), Some(key(2).0));
    assert_eq!(store.verify().unwrap().results, 1);
}

#[test]
fn a_blob_put_again_takes_no_more_space() {
    let dir = folder();
    let sizes = [1, 5].map(|times| {
        let store = open(&dir);
        (0..times).for_each(|_| _ = put_blob(&store, &text(1, 5_000).repeat(2)));
        store.close().unwrap();
        fs::metadata(dir.path().join("db/values")).unwrap().len()
    });
    assert_eq!(sizes[0], sizes[1]);
    assert!(sizes[0] < 7_000, "it is compressed");
}

#[test]
fn threads_and_successive_runs_add_to_one_store() {
    let dir = folder();
    for run in 0..2 {
        let store = &open(&dir);
        thread::scope(|scope| {
            for first in (0..4).map(|thread| run * 4000 + thread * 1000) {
                scope.spawn(move || {
                    (first..first + 1000).for_each(|n| store.put_result(key(n), &n.to_le_bytes()).unwrap())
                });
            }
        });
    }
    let store = open(&dir);
    (0..8000).for_each(|number| assert_eq!(store.result(key(number)).unwrap().unwrap(), number.to_le_bytes()));
}

#[test]
fn a_second_opener_hears_who_holds_the_store_and_waits() {
    let dir = folder();
    assert_eq!(Store::holder(dir.path()), None);
    let first = open(&dir);
    let us = format!("process {}", std::process::id());
    let holder = if cfg!(windows) { "another process" } else { &us };
    assert_eq!(Store::holder(dir.path()).unwrap(), holder);
    thread::scope(|scope| {
        let (tell, told) = mpsc::channel();
        let second = scope.spawn(|| Store::open(dir.path(), move |who| tell.send(who.to_owned()).unwrap()).unwrap());
        assert_eq!(told.recv().unwrap(), holder);
        first.put_result(key(1), b"late").unwrap();
        first.close().unwrap();
        assert_eq!(second.join().unwrap().result(key(1)).unwrap().unwrap(), b"late");
    });
    assert_eq!(Store::holder(dir.path()), None);
}

#[test]
fn opening_if_ready_neither_creates_a_store_nor_waits_for_one() {
    let dir = folder();
    assert!(Store::open_if_ready(dir.path()).is_none());
    assert_eq!(files(dir.path()), []);

    let first = open(&dir);
    first.put_result(key(1), b"kept").unwrap();
    assert!(Store::open_if_ready(dir.path()).is_none());
    first.close().unwrap();

    let second = Store::open_if_ready(dir.path()).unwrap();
    assert_eq!(second.result(key(1)).unwrap().unwrap(), b"kept");
    assert!(Store::holder(dir.path()).is_some());
}

#[test]
fn a_new_store_states_its_format_and_hides_from_git() {
    let dir = folder();
    let path = dir.path().join("campaign/.notarius");
    open(&path).close().unwrap();
    assert_eq!(fs::read_to_string(path.join("format")).unwrap(), "1\n");
    assert_eq!(fs::read_to_string(path.join(".gitignore")).unwrap(), "*\n");
}

#[test]
fn a_format_that_is_not_ours_is_refused_untouched() {
    for (format, remedy) in [("2\n", "upgrade"), ("two", "delete")] {
        let dir = folder();
        fs::write(dir.path().join("format"), format).unwrap();
        let before = files(dir.path());
        assert!(Store::open_if_ready(dir.path()).is_none());
        assert!(Store::open(dir.path(), |_| ()).err().unwrap().hint().contains(remedy));
        assert_eq!(files(dir.path()), before);
    }
}

#[test]
fn history_is_read_and_rewritten_while_the_store_is_held() {
    let dir = folder();
    let history = History::at(dir.path());
    assert!(history.numbers().unwrap().is_empty());
    let _held = open(&dir);
    for (number, document) in [(10, "[]"), (2, "{\"done\":false}"), (2, "{}")] {
        history.write(number, document.as_bytes()).unwrap();
    }
    fs::write(dir.path().join("runs/notes.json"), "").unwrap();
    assert_eq!(history.numbers().unwrap(), [2, 10]);
    assert_eq!(history.read(2).unwrap(), b"{}");
    assert!(history.read(3).unwrap_err().to_string().contains("3.json"));
}

#[test]
fn a_replaced_file_is_like_any_other_and_leaves_nothing_behind() {
    let dir = folder();
    let (plain, replaced) = (dir.path().join("plain"), dir.path().join("some/where/replaced"));
    fs::write(&plain, "kept").unwrap();
    replace_file(&replaced, "the longer first version").unwrap();
    replace_file(&replaced, "second").unwrap();
    assert!(replace_file(dir.path().join("some"), "over a folder").is_err());
    assert_eq!(fs::metadata(&plain).unwrap().permissions(), fs::metadata(&replaced).unwrap().permissions());
    let expected = [(plain, b"kept".to_vec()), (replaced, b"second".to_vec())];
    assert_eq!(files(dir.path()), expected);

    fs::write(dir.path().join(".notarius-tmp-a1B2c3"), "left by a kill").unwrap();
    remove_leftovers(dir.path()).unwrap();
    assert_eq!(files(dir.path()), expected);
}

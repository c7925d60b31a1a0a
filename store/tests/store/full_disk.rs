//! A limit on the size of files stands in for a full disk.

use crate::support::*;
use notarius_store::Error;

/// Shells count blocks of 512 or 1,024 bytes, so the limit is 300 or 600 KB.
const LIMITED: &[&str] = &["sh", "-c", "trap '' XFSZ; ulimit -f 600; exec \"$@\"", "sh"];

fn assert_full(error: Error) {
    assert!(matches!(error, Error::Io { .. }) && error.hint().contains("disk space"), "{error}");
}

#[test]
fn a_failed_append_leaves_the_journal_usable() {
    let dir = folder();
    in_child(LIMITED, dir.path(), |dir| {
        let store = open(dir);
        answer(store.journal(), 1, 0, "before");
        assert_full(store.journal().append(key(2), &asked("question 2"), &reply(0, &text(0, 700_000))).unwrap_err());
        answer(store.journal(), 2, 0, "after");
    });
    let journal = journal_in(&dir);
    assert_eq!([answers(&journal, 1), answers(&journal, 2)], [["before"], ["after"]]);
    assert_eq!(journal.asked(key(2), 0).unwrap(), Some(asked("question 2")));
    assert!(journal.take_notices().is_empty());
}

#[test]
fn no_room_for_values_or_for_their_index_is_not_damage() {
    let dir = folder();
    in_child(LIMITED, dir.path(), |dir| {
        for (name, count, length) in [("values", 1, 2_000_000), ("index", 20_000, 0)] {
            open(dir.join(name)).put_result(key(0), b"earlier").unwrap();
            let store = open(dir.join(name));
            let put = (1..=count).try_for_each(|number| store.put_result(key(number), text(0, length).as_bytes()));
            assert_full(put.and(store.close()).unwrap_err());
        }
    });
    for name in ["values", "index"] {
        let store = open(dir.path().join(name));
        assert_eq!(store.result(key(0)).unwrap().unwrap(), b"earlier");
        assert!(!store.verify().unwrap().database_reset);
    }
}

//! What a sound journal keeps.

use crate::support::*;
use std::{fs, thread};

#[test]
fn replies_come_back_by_attempt_and_the_first_for_an_attempt_stands() {
    let dir = folder();
    let journal = journal_in(&dir);
    answer(&journal, 1, 1, "repaired");
    answer(&journal, 1, 0, "malformed");
    answer(&journal, 1, 0, "too late");
    for journal in [journal, journal_in(&dir)] {
        assert_eq!(journal.replies(key(1)).unwrap(), [reply(0, "malformed"), reply(1, "repaired")]);
        assert_eq!(journal.asked(key(1), 1).unwrap(), Some(asked("question 1")));
        assert_eq!(journal.asked(key(1), 2).unwrap(), None);
        assert!(answers(&journal, 2).is_empty());
        assert_eq!(journal.keys().unwrap(), [key(1)]);
    }
}

#[test]
fn a_text_that_requests_share_is_stored_once_and_compressed() {
    let dir = folder();
    let shared = asked(&text(0, 200_000).repeat(2));
    for number in 0..7 {
        journal_in(&dir).append(key(number), &shared, &reply(0, "{}")).unwrap();
    }
    assert!(fs::metadata(journal_path(&dir)).unwrap().len() < 300_000);
    assert_eq!(journal_in(&dir).asked(key(6), 0).unwrap(), Some(shared));
}

#[test]
fn concurrent_appends_and_syncs_all_arrive() {
    let dir = folder();
    let journal = &journal_in(&dir);
    thread::scope(|scope| {
        for first in (0..8).map(|thread| thread * 50) {
            scope.spawn(move || {
                for number in first..first + 50 {
                    answer(journal, number, 0, &text(number, 900));
                    journal.sync().unwrap();
                }
            });
        }
    });
    let journal = journal_in(&dir);
    (0..400).for_each(|number| assert_eq!(answers(&journal, number), [text(number, 900)]));
}

#[test]
fn a_replacement_supersedes_every_attempt_and_is_counted() {
    let dir = folder();
    let journal = journal_in(&dir);
    assert_eq!(journal.generation().unwrap(), 0);
    (0..3).for_each(|attempt| answer(&journal, 1, attempt, "ours"));
    journal.replace(key(1), &[(asked("their question"), reply(0, "theirs"))]).unwrap();
    answer(&journal, 1, 1, "retried");
    for journal in [journal, journal_in(&dir)] {
        assert_eq!(journal.generation().unwrap(), 1);
        assert_eq!(answers(&journal, 1), ["theirs", "retried"]);
        assert_eq!(journal.asked(key(1), 0).unwrap(), Some(asked("their question")));
    }
    assert!(String::from_utf8_lossy(&fs::read(journal_path(&dir)).unwrap()).contains("ours"));
}

#[test]
fn the_generation_is_read_without_scanning() {
    let dir = folder();
    let journal = journal_in(&dir);
    answer(&journal, 1, 0, "early");
    journal.replace(key(2), &[(asked("question"), reply(0, "theirs"))]).unwrap();
    garble(&journal_path(&dir), "early");
    let store = open(&dir);
    assert_eq!(store.journal().generation().unwrap(), 1);
    assert!(store.take_notices().is_empty(), "a scan would have met the damage");
    store.journal().keys().unwrap();
    assert_eq!(store.take_notices().len(), 1);
}

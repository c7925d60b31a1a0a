//! The journal's format is frozen. Never regenerate the fixture: users have files like it.

use crate::support::*;
use notarius_store::{Asked, Ending, Reply};
use std::fs;

const FIXTURE: &[u8] = include_bytes!("fixtures/format-1.journal");

fn cut_off() -> Reply {
    Reply { ending: Ending::Truncated { limit: 64 }, cost: None, ..reply(0, "{\"spell_casts\": [\n") }
}

fn refused() -> Reply {
    Reply { ending: Ending::Refused, ..reply(1, "Désolé.") }
}

fn long_request() -> Asked {
    asked(&"[1] GM: The door is shut.\n".repeat(40))
}

#[test]
fn a_journal_of_format_1_is_read() {
    let dir = folder();
    fs::write(journal_path(&dir), FIXTURE).unwrap();
    let journal = journal_in(&dir);
    assert_eq!(journal.generation().unwrap(), 1);
    assert_eq!(journal.replies(key(1)).unwrap(), [cut_off(), refused()]);
    assert_eq!(journal.replies(key(2)).unwrap(), [reply(0, "theirs")]);
    assert_eq!(journal.asked(key(3), 0).unwrap(), Some(long_request()));
    assert!(journal.take_notices().is_empty());
}

/// The fixture goes on with a compressed text, whose bytes another version of zstd may choose differently.
#[test]
fn format_1_is_what_is_written() {
    let dir = folder();
    let journal = journal_in(&dir);
    journal.append(key(1), &asked("question 1"), &cut_off()).unwrap();
    journal.append(key(1), &asked("question 1"), &refused()).unwrap();
    answer(&journal, 2, 0, "ours");
    journal.replace(key(2), &[(asked("question 2"), reply(0, "theirs"))]).unwrap();
    let written = fs::read(journal_path(&dir)).unwrap();
    assert!(written.len() > 2000 && FIXTURE.starts_with(&written));
}

#[test]
fn the_replies_of_one_call_share_its_list_of_messages_and_take_it_into_an_export() {
    let (dir, other) = (folder(), folder());
    let journal = journal_in(&dir);
    journal.append_call(&asked("both"), &[(key(1), reply(0, "first")), (key(2), reply(0, "second"))]).unwrap();
    assert_eq!(fs::read(journal_path(&dir)).unwrap(), include_bytes!("fixtures/one-call.journal"));

    journal.export(journal_path(&other)).unwrap();
    for journal in [journal, journal_in(&other)] {
        assert_eq!([1, 2].map(|number| journal.asked(key(number), 0).unwrap()), [0; 2].map(|_| Some(asked("both"))));
    }
}

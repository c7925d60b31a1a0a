//! Export and import.

use crate::support::*;
use notarius_store::{Error, Imported, Journal};
use std::fs;

#[test]
fn an_import_adds_new_keys_whole_and_leaves_ours_alone() {
    let (theirs, ours) = (folder(), folder());
    let (from, to, file) = (journal_in(&theirs), journal_in(&ours), theirs.path().join("new folder/replies"));
    for (number, attempt) in [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0)] {
        answer(&from, number, attempt, "theirs");
    }
    from.replace(key(3), &[(asked("question 3"), reply(0, "replaced"))]).unwrap();
    answer(&to, 1, 0, "ours");
    assert_eq!(from.export(&file).unwrap(), 5);
    assert_eq!(to.import(&file).unwrap(), Imported { added: 3, known: 2, damaged: 0 });
    assert_eq!([1, 2, 3].map(|number| answers(&to, number).join(" ")), ["ours", "theirs theirs", "replaced"]);
    assert_eq!(to.asked(key(2), 1).unwrap(), Some(asked("question 2")));
    assert_eq!(to.generation().unwrap(), 0);

    let before = files(ours.path());
    assert_eq!(to.import(&file).unwrap(), Imported { added: 0, known: 5, damaged: 0 });
    assert_eq!(to.import(journal_path(&ours)).unwrap().added, 0);
    assert_eq!(files(ours.path()), before);
}

#[test]
fn a_damaged_file_gives_what_is_sound_and_is_not_changed() {
    let (theirs, ours) = (folder(), folder());
    answer(&journal_in(&theirs), 1, 0, "garbled");
    answer(&journal_in(&theirs), 2, 0, "sound");
    garble(&journal_path(&theirs), "garbled");
    garble(&journal_path(&theirs), "question 2");
    let before = files(theirs.path());
    let imported = journal_in(&ours).import(journal_path(&theirs)).unwrap();
    assert_eq!(imported, Imported { added: 1, known: 0, damaged: 1 });
    assert_eq!(answers(&journal_in(&ours), 2), ["sound"]);
    assert_eq!(files(theirs.path()), before);
}

#[test]
fn another_kind_of_file_is_neither_imported_nor_overwritten() {
    let dir = folder();
    let (journal, notes) = (journal_in(&dir), dir.path().join("notes.txt"));
    answer(&journal, 1, 0, "ours");
    fs::write(&notes, "GM: Roll for initiative.").unwrap();
    let theirs = dir.path().join("theirs");
    answer(&Journal::open(&theirs).unwrap(), 2, 0, "only there");
    let before = files(dir.path());
    assert!(matches!(journal.import(&notes), Err(Error::NotAJournal { .. })));
    assert!(journal.import(dir.path().join("absent")).unwrap_err().to_string().contains("absent"));
    for occupied in [notes, theirs, journal_path(&dir), dir.path().to_owned()] {
        assert!(matches!(journal.export(occupied), Err(Error::Occupied { .. })));
    }
    assert_eq!(files(dir.path()), before);
}

#[test]
fn an_export_may_be_empty_and_may_replace_an_earlier_one() {
    let (dir, other) = (folder(), folder());
    let (journal, file) = (journal_in(&dir), dir.path().join("replies"));
    for count in 0..3 {
        assert_eq!(journal.export(&file).unwrap(), count);
        assert_eq!(journal_in(&other).import(&file).unwrap().added, count.min(1));
        answer(&journal, count, 0, "one more");
    }
}

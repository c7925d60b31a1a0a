//! A torn or garbled journal loses the entry that was hit, and no other.

use crate::support::*;
use std::fs;
use tempfile::TempDir;

/// Three replies to one request, and the file's length after each.
fn three_replies(dir: &TempDir) -> (Vec<u8>, [usize; 3]) {
    let journal = journal_in(dir);
    let ends = [0, 1, 2].map(|number| {
        journal.append(key(number), &asked("the question"), &reply(0, "the answer")).unwrap();
        fs::read(journal_path(dir)).unwrap().len()
    });
    (fs::read(journal_path(dir)).unwrap(), ends)
}

#[test]
fn a_tail_torn_at_any_byte_is_reported_and_then_written_over() {
    let dir = folder();
    let (bytes, ends) = three_replies(&dir);
    for length in ends[1] + 1..ends[2] {
        fs::write(journal_path(&dir), &bytes[..length]).unwrap();
        let journal = journal_in(&dir);
        assert_eq!((journal.keys().unwrap().len(), journal.take_notices().len()), (2, 1));
        journal.append(key(2), &asked("the question"), &reply(0, "the answer")).unwrap();
        assert_eq!(fs::read(journal_path(&dir)).unwrap(), bytes);
    }
}

#[test]
fn any_byte_flipped_or_dropped_loses_only_its_entry_and_says_so() {
    let dir = folder();
    let (bytes, ends) = three_replies(&dir);
    for at in ends[0]..ends[2] {
        let (mut flipped, mut dropped) = (bytes.clone(), bytes.clone());
        flipped[at] ^= 0x55;
        dropped.remove(at);
        for damaged in [flipped, dropped] {
            fs::write(journal_path(&dir), damaged).unwrap();
            let (journal, lost) = (journal_in(&dir), if at < ends[1] { 1 } else { 2 });
            assert_eq!([0, 1, 2].map(|number| answers(&journal, number).is_empty()), [false, lost == 1, lost == 2]);
            assert_eq!(journal.take_notices().len(), 1);
            answer(&journal, lost, 0, "asked again");
            assert_eq!(answers(&journal_in(&dir), lost), ["asked again"]);
        }
    }
}

#[test]
fn a_long_stretch_of_noise_is_passed_over() {
    let dir = folder();
    let (bytes, ends) = three_replies(&dir);
    for noise in [vec![0; 300_000], vec![0xFF; 300_000], bytes[ends[0]..ends[0] + 60].repeat(5000)] {
        fs::write(journal_path(&dir), [&bytes[..ends[0]], &noise, &bytes[ends[0]..], &noise].concat()).unwrap();
        assert_eq!(journal_in(&dir).keys().unwrap().len(), 3);
    }
}

#[test]
fn a_damaged_message_loses_no_reply_and_heals_when_sent_again() {
    let dir = folder();
    three_replies(&dir);
    garble(&journal_path(&dir), "the question");
    let journal = journal_in(&dir);
    assert_eq!((journal.keys().unwrap().len(), journal.asked(key(0), 0).unwrap()), (3, None));
    journal.append(key(3), &asked("the question"), &reply(0, "another")).unwrap();
    assert_eq!(journal.asked(key(0), 0).unwrap(), Some(asked("the question")));
}

#[test]
fn text_that_spells_out_frames_is_never_taken_for_them() {
    let (other, dir) = (folder(), folder());
    let frames: String = three_replies(&other).0.into_iter().map(char::from).collect();
    let journal = journal_in(&dir);
    journal.append(key(7), &asked(&frames[..frames.floor_char_boundary(400)]), &reply(0, &frames)).unwrap();
    answer(&journal, 8, 0, "the next");
    assert_eq!(answers(&journal_in(&dir), 7), [frames]);
    garble(&journal_path(&dir), "\"text\":\"\u{FF}");
    assert_eq!(journal_in(&dir).keys().unwrap(), [key(8)]);
}

#[test]
fn a_torn_replacement_replaces_nothing() {
    let dir = folder();
    let (_, ends) = three_replies(&dir);
    let theirs = [0, 1].map(|attempt| (asked("their question"), reply(attempt, "theirs")));
    journal_in(&dir).replace(key(0), &theirs).unwrap();
    let bytes = fs::read(journal_path(&dir)).unwrap();
    for length in ends[2]..bytes.len() {
        fs::write(journal_path(&dir), &bytes[..length]).unwrap();
        let journal = journal_in(&dir);
        assert_eq!((journal.generation().unwrap(), answers(&journal, 0)), (0, vec!["the answer".to_owned()]));
    }
}

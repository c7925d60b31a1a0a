//! Notes that look like a short talk: a list such as `Shops.md`, or a scene that a GM wrote down to read aloud.
//!
//! Nothing in such a file tells it from speech, in any language. The campaign's other transcripts do.

use super::{remembered::Remembered, tree::File};
use stages::{
    names::key,
    read::{
        choose::Kind,
        is_anonymous,
        names::{self, Part, Title},
    },
};
use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

/// About a quarter of an hour of talk.
const SHORT_BYTES: u64 = 16 << 10;

/// About five minutes of talk.
const BRIEF_BYTES: u64 = 4 << 10;

/// About two minutes of talk.
const TINY_BYTES: u64 = 2 << 10;

/// About an hour of talk.
const EVENING_BYTES: u64 = 64 << 10;

/// A talk in which so many people speak, and hardly any of them twice, is a list of what each is to do.
const LISTED_PEOPLE: usize = 4;

/// So many long transcripts, from all over the campaign, show who sits at its table.
const ASKED_FOR_SPEAKERS: usize = 3;

/// Takes each transcript with its session's id, and says of each whether it is notes after all.
pub fn among(files: &[(&str, &File)], remembered: &Remembered) -> Vec<bool> {
    let readable = || files.iter().filter(|(_, file)| file.kind_or_foreign() != Kind::Foreign);
    let is_list = |file: &File| file.kind() == Ok(Kind::Entries) && is_unclaimed(file);
    let surer: HashSet<_> = readable().filter(|(_, file)| !is_list(file)).map(|(id, _)| *id).collect();
    // A list may be a very short talk if it is all that a session, or the campaign, has.
    let has_surer = |id: &str| surer.contains(id) || !surer.is_empty() && Title::of(id).is_empty();

    let longest = LazyCell::new(|| readable().map(|(_, file)| file.size).max().unwrap_or_default());
    let is_short = |file: &File| file.size < SHORT_BYTES.min(*longest / 4);
    let speakers = |file: &File| remembered.answer("speakers", &[file], |read| read[0].speakers());
    let table = LazyCell::new(|| {
        let long: Vec<_> = readable().filter(|(_, file)| !is_short(file)).collect();
        let asked = long.iter().step_by(long.len().div_ceil(ASKED_FOR_SPEAKERS).max(1));
        asked.flat_map(|(_, file)| speakers(file)).flat_map(|label| keys(&label)).collect::<HashSet<_>>()
    });
    let has_other_speakers = |file: &File| {
        let own = speakers(file);
        // A diarizer's label shows a recording, though `Q` and `A` do not. Where nobody is named at all, nothing tells the two apart.
        let is_heard = |label: &String| {
            is_anonymous(label) && label.len() > 1
                || ["gm", "dm"].contains(&&*key(label))
                || table.contains(&key(label))
        };
        match own.is_empty() {
            true => !table.is_empty() && !remembered.answer("much talk", &[file], |read| read[0].is_much_talk()),
            false => !own.iter().any(is_heard),
        }
    };

    let mut counts = HashMap::<_, usize>::new();
    files.iter().for_each(|(id, _)| *counts.entry(*id).or_default() += 1);
    // People name their prep after its session too. Where sessions last an evening, one of a few minutes is far rarer
    // than a page of prep.
    let may_be_prep = |file: &File| is_tiny_markdown(file) || *longest >= EVENING_BYTES && may_be_typed_page(file);
    let is_doubtful = |file: &File| is_unclaimed(file) || names::says_notes(file.recording()) || may_be_prep(file);
    let is_notes = |&(id, file): &(&str, &File)| match file.kind_or_foreign() {
        Kind::Foreign => false,
        // People type a timeline, but not captions. Beside other files, it may be a quiet player's track.
        Kind::Timed if !names::is_typed(&file.name) || counts[id] > 1 => false,
        _ if is_list(file) && has_surer(id) => true,
        _ if file.is_named || !is_short(file) => false,
        // Notes may well quote the table.
        _ if is_unclaimed(file) && names::says_only_notes(file.recording()) => true,
        Kind::Entries if is_tiny_markdown(file) && speakers(file).len() >= LISTED_PEOPLE => true,
        _ => is_doubtful(file) && has_other_speakers(file),
    };
    files.iter().map(is_notes).collect()
}

/// Whether neither the settings nor its name say that it is a session, or a part of one.
fn is_unclaimed(file: &File) -> bool {
    let name = file.recording();
    let says_so = || names::says_transcript(name) || names::is_generic(name) || Part::of(name).is_some();
    !file.is_named && Title::of(name).is_empty() && !says_so()
}

/// A file whose name calls it a transcript does not count.
fn is_tiny_markdown(file: &File) -> bool {
    file.size < TINY_BYTES && names::is_markdown(&file.name) && !names::says_transcript(&file.name)
}

/// Whether it is text or Markdown with at most a few minutes of turns, and is not named as a transcript or a part.
fn may_be_typed_page(file: &File) -> bool {
    let is_recording = names::says_transcript(&file.name) || Part::of(file.recording()).is_some();
    names::is_typed(&file.name) && !is_recording && (file.size < BRIEF_BYTES || file.kind_or_foreign() < Kind::Dialogue)
}

/// What one program labels `Noor Haddad` may be `Noor` elsewhere.
fn keys(label: &str) -> [String; 2] {
    [key(label), key(label.split(' ').next().unwrap_or(label))]
}

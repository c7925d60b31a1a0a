//! Whether a folder is one session or holds many, which its name and its files' names mostly tell.

use super::{
    remembered::Remembered,
    transcripts::{is_transcript, transcripts_of_session},
    tree::{File, Folder},
};
use stages::read::{
    choose::Kind,
    names::{self, Marks, Part, Title},
};
use std::collections::HashSet;

/// Whether the folder is one session even if it is where the user says that the transcripts lie.
pub fn is_plainly_a_session(folder: &Folder, remembered: &Remembered) -> bool {
    let title = Title::of(&folder.name);
    let is_number =
        title.number.is_some() && !folder.name.contains(char::is_alphabetic) && !names::is_collection(&folder.name);
    let numbers = || titles_within(folder).filter(|(_, title)| title.is_announced).map(|(_, title)| title.number);
    title.is_dated
        || (title.is_announced || is_number) && numbers().collect::<HashSet<_>>().len() < 2
        || holds_tracks(folder, remembered)
}

/// `is_listed` says that it lies where sessions are expected.
pub fn is_session(folder: &Folder, is_listed: bool, remembered: &Remembered) -> bool {
    if is_plainly_a_session(folder, remembered) {
        return true;
    }
    if names::is_collection(&folder.name) {
        // The one file in `Act 1/transcript.vtt` has no name to give its session.
        let files = transcripts_of_session(folder);
        let is_the_one =
            |file: &&File| file.path.parent() == Some(&folder.path) && file.recording() == files[0].recording();
        return is_listed && files.first().is_some_and(|file| is_nameless(file)) && files.iter().all(is_the_one);
    }
    let is_numbered = Title::of(&folder.name).number.is_some();
    let titles: Vec<_> = titles_within(folder).collect();
    // Numbers at the end of different words are those of user names: `noor_77` and `kit_12`.
    let letters = |name: &str| name.replace(|c: char| !c.is_alphabetic(), "");
    let differs = |(name, title): &(&str, Title)| {
        let (first_name, first) = &titles[0];
        let are_counted =
            title.is_announced || name.starts_with(char::is_numeric) || letters(name) == letters(first_name);
        match title.is_dated && first.is_dated {
            true => !title.is_same_evening(first) && name != first_name && (!is_numbered || titles.len() > 3),
            false => are_counted && title.number.is_some() && first.number.is_some() && title.number != first.number,
        }
    };
    let has_files = folder.files.iter().any(is_transcript);
    let holds_sessions = folder.folders.iter().filter(|inner| !transcripts_of_session(inner).is_empty()).any(|inner| {
        Part::of(&inner.name).is_none()
            && !holds_tracks(inner, remembered)
            && (is_plainly_a_session(inner, remembered) || !has_files && !names::is_collection(&inner.name))
    });
    let is_sure = || {
        transcripts_of_session(folder)
            .iter()
            .any(|file| file.kind() == Ok(Kind::Timed) || names::says_transcript(&file.name))
    };
    !titles.iter().any(differs)
        && !holds_sessions
        && (is_numbered || !holds_titled_sessions(folder, remembered))
        && (is_listed || is_numbered || titles.is_empty() && is_sure())
}

/// The numbers and dates of the transcripts and folders in a folder.
fn titles_within(folder: &Folder) -> impl Iterator<Item = (&str, Title)> {
    let files = transcripts_of_session(folder).into_iter().filter(|file| file.path.parent() == Some(&folder.path));
    let inner =
        folder.folders.iter().map(|inner| (inner, transcripts_of_session(inner))).flat_map(
            |(inner, files)| match files.is_empty() {
                true => Vec::new(),
                false if names::is_collection(&inner.name) => files.iter().map(|file| file.recording()).collect(),
                false => vec![&*inner.name],
            },
        );
    let names = files.map(File::recording).chain(inner);
    names.map(|name| (name, Title::of(name))).filter(|(_, title)| !title.is_empty())
}

/// `1-noor.json` may be Craig's track or the first session, so the file has to show one voice.
fn holds_tracks(folder: &Folder, remembered: &Remembered) -> bool {
    let is_numbered = |file: &&File| {
        names::numbered_track(file.recording()).is_some_and(|user| !user.contains(' '))
            && file.kind() == Ok(Kind::Timed)
    };
    folder.name != "sessions"
        && folder
            .files
            .iter()
            .find(is_numbered)
            .is_some_and(|file| remembered.answer("one voice", &[file], |read| read[0].is_one_voice()))
}

/// Whether the files are named like `The Gate` and `The Ferry`, and hold different talk of the whole table.
fn holds_titled_sessions(folder: &Folder, remembered: &Remembered) -> bool {
    let is_titled = |file: &&File| {
        is_transcript(file) && !names::is_generic(file.recording()) && Part::of(file.recording()).is_none()
    };
    let mut titled =
        folder.files.iter().filter(is_titled).filter(|file| file.kind().is_ok_and(|kind| kind >= Kind::Speech));
    let base = |file: &File| Marks::of(file.recording()).base;
    let Some(first) = titled.next() else { return false };
    titled.find(|file| base(file) != base(first)).is_some_and(|second| {
        remembered.answer("two sessions", &[first, second], |read| {
            !read.iter().any(|file| file.is_one_voice()) && !read[0].shares_talk_with(&read[1])
        })
    })
}

/// Whether the name could be any recording's, and so cannot be a session's id.
pub fn is_nameless(file: &File) -> bool {
    names::is_generic(file.recording()) && Title::of(file.recording()).is_empty()
}

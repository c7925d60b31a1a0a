//! Sessions that only repeat another's files, byte for byte, under names that do not show it.
//!
//! Whole sessions are compared, since a stray copy in a session's folder does not make two sessions one.

use super::{
    disk::{bytes_of, file_name, start_of},
    places::Placed,
    remembered::Remembered,
    session::Session,
    tree::File,
};
use rayon::prelude::*;
use stages::read::names::{self, Title};
use std::{
    cmp::Reverse,
    collections::HashMap,
    path::{Path, PathBuf},
};
use store::Digest;

/// Makes the files of each such session copies of the one that it repeats.
pub fn merge(mut sessions: Vec<Session>, placed: &[Placed], remembered: &Remembered) -> Vec<Session> {
    let digests = repeated(placed);
    if digests.is_empty() {
        return sessions;
    }
    let files: HashMap<_, _> = placed.iter().map(|placed| (&placed.file.path, &placed.file)).collect();
    let is_named = |session: &Session| session.files.iter().any(|path| files[path].is_named);
    let repeats = |copy: &Session, original: &Session| {
        let has = |digest| original.files.iter().chain(&original.copies).any(|path| digests.get(path) == Some(digest));
        // The original may have passed that file over for other talk, and two evenings' tracks may be equally silent.
        let shares_talk = || {
            let both: Vec<&File> = copy.files.iter().chain(&original.files).map(|path| files[path]).collect();
            remembered.answer(&format!("the first {} repeat", copy.files.len()), &both, |read| {
                let (own, others) = read.split_at(copy.files.len());
                own.iter().any(|file| others.iter().any(|other| file.shares_talk_with(other)))
            })
        };
        copy.files.iter().all(|path| has(&digests[path])) && !(is_named(copy) && is_named(original)) && shares_talk()
    };
    // Of equal sessions, the one stays whose id looks most like a choice of the user's.
    sessions.sort_by_cached_key(|session| {
        let title = Title::of(&session.id);
        let has_folder = session.files.iter().all(|path| names::stem(&file_name(path)) != session.id);
        let standing = (is_named(session), title.is_announced, has_folder, !title.is_empty());
        (Reverse(standing), super::natural_key(&session.id))
    });
    for at in (0..sessions.len()).rev() {
        let own = &sessions[at].files;
        if own.is_empty() || !own.iter().all(|path| digests.contains_key(path)) {
            continue;
        }
        let session = sessions.remove(at);
        match sessions.iter_mut().find(|original| repeats(&session, original)) {
            Some(original) => {
                original.copies.extend(session.files.into_iter().chain(session.copies));
                original.other_ids.extend(session.other_ids.into_iter().chain([session.id]));
                original.other_ids.remove(&original.id);
            }
            None => sessions.insert(at, session),
        }
    }
    sessions
}

/// The digest of each file whose bytes another session has too. A file is opened only if its size allows that, and
/// read whole only if its start does.
fn repeated(placed: &[Placed]) -> HashMap<&PathBuf, Digest> {
    let by_size = shared(placed.iter().map(|placed| (placed, placed.file.size)).collect());
    let by_start = shared(digested(by_size, |path| start_of(path).ok()));
    let by_bytes = shared(digested(by_start, |path| bytes_of(path).ok()));
    by_bytes.into_iter().map(|(placed, digest)| (&placed.file.path, digest)).collect()
}

fn digested<M: Send>(files: Vec<(&Placed, M)>, read: fn(&Path) -> Option<Vec<u8>>) -> Vec<(&Placed, Digest)> {
    files.into_par_iter().filter_map(|(placed, _)| Some((placed, Digest::of(&read(&placed.file.path)?)))).collect()
}

/// The files that have the same mark as one of another session.
fn shared<M: Copy + Ord>(mut files: Vec<(&Placed, M)>) -> Vec<(&Placed, M)> {
    files.sort_by_key(|&(_, mark)| mark);
    let alike = files.chunk_by(|a, b| a.1 == b.1);
    let alike = alike.filter(|alike| alike.iter().any(|(other, _)| other.id != alike[0].0.id));
    alike.flatten().copied().collect()
}

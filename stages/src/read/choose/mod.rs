//! Which of a session's files to read, and in which order.
//!
//! Files of one recording give way to the best of them. What is left is put together: tracks into a set, and parts
//! into a series. If more than one version of the session remains, the best is taken if it holds the others' talk,
//! and otherwise the user has to say.

mod candidate;
mod kind;
mod runs;
mod style;
mod version;

pub use candidate::Candidate;
pub use kind::{Kind, OPENING_BYTES};
pub use runs::Runs;

use super::names;
use serde::{Deserialize, Serialize};
use version::Version;

/// Each file by its place among the candidates.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    /// These are to be read, in this order, and the others passed over.
    Clear { files: Vec<usize>, are_tracks: bool },
    /// Each of these could be the session.
    Unclear(Vec<Vec<usize>>),
}

/// A candidate and its place.
type Numbered<'a> = (usize, &'a Candidate);

/// There is at least one candidate. Recordings that the settings name are joined in the order of the candidates.
pub fn among(candidates: &[&Candidate]) -> Choice {
    let mut files: Vec<_> = candidates.iter().copied().enumerate().collect();
    let are_named = prefer(&mut files, |file| file.is_named);
    if !are_named {
        // What was typed during a call, or rolled, is no rival of what was said.
        if files.iter().any(|(_, file)| file.words() > 0 && !file.content.is_chat && !file.content.is_plain()) {
            prefer(&mut files, |file| !file.content.is_chat);
        }
        let all = files.clone();
        prefer(&mut files, |file| !is_aside(file, &all));
    }
    let (mut files, rivals) = best_of_each_recording(&files);
    if are_named {
        files.extend(rivals.iter().map(|rival| rival.file));
    }
    let mut versions = Version::arrange(files);
    if are_named && versions.iter().all(|version| version.are_tracks == versions[0].are_tracks) {
        versions.sort_by_key(|version| version.places().into_iter().min());
        return Version::joined(versions).into();
    }
    let best = versions.remove(Version::best(&versions));
    let mut choices: Vec<_> = versions.iter().filter(|other| !best.supersedes(other)).map(Version::places).collect();
    for Rival { file, of } in rivals.iter().filter(|_| !are_named) {
        if !best.supersedes(&Version::single(*file)) {
            let in_its_place = best.places().into_iter().map(|at| if at == *of { file.0 } else { at });
            choices.push(if best.places().contains(of) { in_its_place.collect() } else { vec![file.0] });
        }
    }
    if choices.is_empty() {
        return best.into();
    }
    choices.push(best.places());
    choices.sort();
    Choice::Unclear(choices)
}

/// Keeps only the files that are wanted, if there are any.
fn prefer(files: &mut Vec<Numbered<'_>>, is_wanted: impl Fn(&Candidate) -> bool) -> bool {
    let any = files.iter().any(|(_, file)| is_wanted(file));
    files.retain(|(_, file)| !any || is_wanted(file));
    any
}

/// Whether a file with little structure, beside a surer transcript that tells something else, is somebody's notes.
fn is_aside(file: &Candidate, all: &[Numbered<'_>]) -> bool {
    let sureness = |file: &Candidate| {
        let (has_structure, is_markdown) = (!file.content.is_plain(), names::is_markdown(file.name()));
        (has_structure, !is_markdown, has_structure && !is_markdown || names::says_transcript(file.name()))
    };
    let is_surer = |other: &Candidate| {
        let [says_so, other_says_so] = [file, other].map(|file| names::says_transcript(file.name()));
        other.words() > 0 && sureness(other) > sureness(file) && (other_says_so || !says_so)
    };
    let surer = || all.iter().filter(|(_, other)| is_surer(other));
    !file.is_much_talk()
        && file.part.is_none()
        && !file.is_numbered()
        && surer().next().is_some()
        && !surer().any(|(_, other)| file.is_copy_of(other) || file.overlaps(other))
}

/// A copy that holds talk which the best copy, at the place `of`, lacks.
struct Rival<'a> {
    file: Numbered<'a>,
    of: usize,
}

fn best_of_each_recording<'a>(files: &[Numbered<'a>]) -> (Vec<Numbered<'a>>, Vec<Rival<'a>>) {
    let mut recordings: Vec<Vec<Version<'a>>> = Vec::new();
    for &(at, file) in files {
        let is_same = |copies: &&mut Vec<Version<'_>>| copies.iter().any(|copy| copy.files[0].1.is_copy_of(file));
        match recordings.iter_mut().find(is_same) {
            Some(copies) => copies.push(Version::single((at, file))),
            None => recordings.push(vec![Version::single((at, file))]),
        }
    }
    let (mut files, mut rivals) = (Vec::new(), Vec::new());
    for mut copies in recordings {
        let best = copies.remove(Version::best(&copies));
        let (of, file) = best.files[0];
        // Where a damaged file is chosen, the session fails for that.
        copies.retain(|copy| file.content.is_readable && best.lacks_talk_of(copy));
        rivals.extend(copies.iter().map(|copy| Rival { file: copy.files[0], of }));
        files.push((of, file));
    }
    (files, rivals)
}

//! Which files hold speech. The less a place suggests a transcript, the more a file there has to look like one.

use super::tree::{File, Folder};
use stages::read::{
    choose::Kind,
    names::{self, Marks, Part, Title},
};

/// What a folder of many sessions is to the campaign.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// It is there for transcripts: `sessions/`, or one that the settings name.
    Dedicated,
    /// The campaign's own folder.
    Top,
    Other,
}

/// Whether a file that lies among other sessions is one too.
pub fn is_loose_transcript(file: &File, folder: &Folder, standing: Standing) -> bool {
    let Ok(kind) = file.kind() else { return false };
    let name = file.recording();
    let is_claimed = || !Title::of(name).is_empty() || names::says_transcript(name);
    // Downloaders and diarizers leave `s04.info.json` beside `s04.vtt`.
    let accompanies = |other: &File| {
        let rest = name.strip_prefix(&Marks::of(other.recording()).base);
        rest.is_some_and(|rest| rest.starts_with(['.', '_', '-', ' ']))
            && other.kind().is_ok_and(|kind| kind >= Kind::Plain)
    };
    let is_notes = names::says_notes(name) || standing == Standing::Other && names::says_notes(&folder.name);
    match (kind, standing) {
        _ if file.is_named => true,
        (_, Standing::Other) if is_notes => kind >= Kind::Dialogue && !names::is_markdown(&file.name) && is_claimed(),
        (Kind::Entries, _) if is_notes => is_claimed() && !names::says_only_notes(name),
        _ if is_notes => kind >= Kind::Dialogue && !(names::says_only_notes(name) && names::is_markdown(&file.name)),
        (Kind::Timed, _) => true,
        (Kind::Prose, _) | (Kind::Foreign, Standing::Other) => false,
        (Kind::Foreign, _) => {
            (is_claimed() || standing == Standing::Dedicated && !names::is_document(&file.name))
                && !folder.files.iter().any(accompanies)
        }
        (Kind::Dialogue, Standing::Other) if file.name.ends_with(".txt") => true,
        (Kind::Plain, Standing::Top) | (_, Standing::Other) => is_claimed(),
        _ => true,
    }
}

/// Whether a file in a session's folder may hold its speech.
pub fn is_transcript(file: &File) -> bool {
    let Ok(kind) = file.kind() else { return false };
    let (name, is_markdown) = (file.recording(), names::is_markdown(&file.name));
    // A track that is empty or damaged has to be reported.
    let is_track = names::numbered_track(name).is_some() && !is_markdown && !names::is_document(&file.name);
    match kind {
        _ if file.is_named => true,
        Kind::Dialogue | Kind::Timed if names::says_transcript(name) => true,
        _ if names::says_only_notes(name) => kind == Kind::Timed && !names::is_typed(&file.name),
        _ if names::says_notes(name) && !is_track => kind >= Kind::Dialogue,
        Kind::Prose => false,
        Kind::Foreign => is_track || names::says_transcript(name),
        Kind::Plain => {
            is_track
                || names::is_generic(name)
                || names::says_transcript(name)
                || !is_markdown && !Title::of(name).is_empty()
        }
        Kind::Speech | Kind::Entries | Kind::Dialogue | Kind::Timed => true,
    }
}

/// Folders within a session's hold much that quotes it, so they count only where it has no sure transcript of its own.
pub fn transcripts_of_session(folder: &Folder) -> Vec<&File> {
    let mut files: Vec<_> = folder.files.iter().filter(|file| is_transcript(file)).collect();
    let has_its_own = files.iter().any(|file| file.kind().is_ok_and(|kind| kind >= Kind::Dialogue));
    for inner in &folder.folders {
        let is_wanted = Part::of(&inner.name).is_some() || Marks::default().within(&inner.name).standing > 0;
        if is_wanted || !has_its_own {
            let is_meant = is_wanted || names::is_collection(&inner.name) && !names::says_notes(&inner.name);
            let is_sure = |file: &&File| {
                is_meant
                    || names::says_transcript(&file.name)
                    || file.kind() == Ok(Kind::Timed) && !names::is_markdown(&file.name)
            };
            let found = transcripts_of_session(inner);
            let are_tracks = found.iter().any(|file| is_sure(file) && names::numbered_track(&file.name).is_some());
            files.extend(found.into_iter().filter(|file| file.is_named || are_tracks || is_sure(file)));
        } else {
            files.extend(inner.all_files().filter(|file| file.is_named));
        }
    }
    files
}

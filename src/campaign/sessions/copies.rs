//! Makes sessions of the placed files: finds the copies that lie under other ids, and chooses what to read.

use super::{disk::shown, identical, order::Order, places::Placed, remembered::Remembered, session::Session};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use stages::read::{
    choose::{self, Candidate, Choice},
    names::{self, Marks, Title},
};
use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

/// The sessions, in their order.
pub fn settle(dir: &Path, placed: &[Placed], remembered: &Remembered) -> Vec<Session> {
    let settled = related(placed).into_par_iter().flat_map_iter(|files| sessions_of(dir, &files, remembered));
    let mut sessions = identical::merge(settled.collect(), placed, remembered);
    let order = Order::of(sessions.iter().map(|session| &*session.id));
    sessions.iter_mut().for_each(|session| session.order = order);
    sessions.sort_by_cached_key(|session| (order.key(&session.id), session.id.to_lowercase()));
    sessions
}

/// Groups the files whose ids have the same base, number or evening. Only these are compared by their talk.
fn related(placed: &[Placed]) -> Vec<Vec<&Placed>> {
    let mut sets = UnionFind::new(placed.len());
    let (mut first_with, mut by_date) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (at, file) in placed.iter().enumerate() {
        let Title { number, date, .. } = Title::of(&file.id);
        let keys = [number, date.map(|date| date.to_string()), Some(base(&file.id).to_lowercase())];
        keys.into_iter().flatten().for_each(|key| _ = sets.union(at, *first_with.entry(key).or_insert(at)));
        date.inspect(|date| by_date.entry(*date).or_default().push(at));
    }
    // Another program may date the same evening a day later, by UTC. Names of one pattern are one program's.
    let letters = |at: usize| placed[at].id.replace(|c: char| !c.is_alphabetic(), "");
    for (date, files) in &by_date {
        for &later in date.tomorrow().ok().and_then(|next| by_date.get(&next)).into_iter().flatten() {
            files.iter().filter(|&&at| letters(at) != letters(later)).for_each(|&at| _ = sets.union(at, later));
        }
    }
    members(sets).map(|set| set.iter().map(|&at| &placed[at]).collect()).collect()
}

fn sessions_of(dir: &Path, files: &[&Placed], remembered: &Remembered) -> Vec<Session> {
    // Alone in its folder, only a numbered file may be a track.
    if let [only] = files
        && (is_loose(only) || names::numbered_track(&only.file.name).is_none())
    {
        return vec![session(dir, files, files, Choice::Clear { files: vec![0], are_tracks: false })];
    }
    let question = format!("sessions {:?}", Vec::from_iter(files.iter().map(|file| &file.id)));
    let read: Vec<_> = files.iter().map(|placed| &placed.file).collect();
    let sessions = remembered.answer(&question, &read, |candidates| choices(files, candidates)).into_iter();
    let own = |set: Vec<usize>| Vec::from_iter(set.into_iter().map(|at| files[at]));
    sessions.map(|(set, choice)| session(dir, &own(set), files, choice)).collect()
}

/// For each session among the files, the places of its own and the choice among those.
fn choices(files: &[&Placed], candidates: &[Candidate]) -> Vec<(Vec<usize>, Choice)> {
    let mut sets = UnionFind::new(files.len());
    for (a, b) in (0..files.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        // Some systems could not keep two sessions' outputs apart if only the case differed.
        let has_same_id = files[a].id.to_lowercase() == files[b].id.to_lowercase();
        let are_both_named = files[a].file.is_named && files[b].file.is_named;
        if has_same_id
            || !are_both_named
                && !sets.equiv(a, b)
                && are_one_session([files[a], files[b]], [&candidates[a], &candidates[b]])
        {
            sets.union(a, b);
        }
    }
    let choice = |set: &[usize]| choose::among(&Vec::from_iter(set.iter().map(|&at| &candidates[at])));
    members(sets).map(|set| (set.clone(), choice(&set))).collect()
}

/// A folder's files are named without regard to other folders', so there only what they hold counts.
fn are_one_session(files: [&Placed; 2], [a, b]: [&Candidate; 2]) -> bool {
    let has_same_base = base(&files[0].id).to_lowercase() == base(&files[1].id).to_lowercase();
    has_same_base && a.is_edition_of(b) || a.shares_talk_with(b)
}

fn session(dir: &Path, placed: &[&Placed], related: &[&Placed], choice: Choice) -> Session {
    let (read, are_tracks, choices) = match choice {
        // Among other sessions, `1-the-mill.srt` is the first of them and nobody's track.
        Choice::Clear { files, are_tracks } => {
            (files, are_tracks && !placed.iter().all(|file| is_loose(file)), Vec::new())
        }
        Choice::Unclear(choices) => (Vec::new(), false, choices),
    };
    let id = id(placed, related, read.first().map(|&at| placed[at]));
    let stems = placed.iter().map(|placed| names::stem(&placed.file.name).to_owned());
    Session {
        files: read.iter().map(|&at| placed[at].file.path.clone()).collect(),
        copies: (0..placed.len()).filter(|at| !read.contains(at)).map(|at| placed[at].file.path.clone()).collect(),
        other_ids: placed.iter().map(|file| file.id.clone()).chain(stems).filter(|other| *other != id).collect(),
        choices: choices
            .iter()
            .map(|files| files.iter().map(|&at| shown(dir, &placed[at].file.path)).collect())
            .collect(),
        order: Order::default(),
        are_tracks,
        id,
    }
}

/// The id that the others only add to, so that a new copy does not rename a session.
fn id(placed: &[&Placed], related: &[&Placed], read: Option<&Placed>) -> String {
    let ids = || placed.iter().map(|file| file.id.clone());
    let is_within_all = |id: &String| ids().all(|other| other.to_lowercase().contains(&id.to_lowercase()));
    // A browser names the downloads of different sessions `transcript (1)` and `transcript (2)`.
    let strangers = || related.iter().filter(|file| ids().all(|id| id != file.id));
    let is_free = |id: &String| strangers().all(|file| base(&file.id).to_lowercase() != id.to_lowercase());
    let of_folder = || placed.iter().find(|file| !is_loose(file)).copied();
    let other = || of_folder().or(read).unwrap_or(placed[0]).id.clone();
    ids().chain(ids().map(|id| base(&id)).filter(is_free)).find(is_within_all).unwrap_or_else(other)
}

/// Whether the file has its id from its own name, and not from its folder's.
fn is_loose(placed: &Placed) -> bool {
    placed.id == names::stem(&placed.file.name)
}

fn base(id: &str) -> String {
    Marks::of(names::recording(&format!("{id}.txt"))).base
}

fn members(sets: UnionFind<usize>) -> impl Iterator<Item = Vec<usize>> {
    let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
    sets.into_labeling().into_iter().enumerate().for_each(|(at, set)| members.entry(set).or_default().push(at));
    members.into_values()
}

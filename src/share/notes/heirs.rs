//! Which note takes the user's words from one whose subject was merged, renamed or respelt.

use crate::campaign::Corrections;
use stages::names::bare_key;
use std::collections::{HashMap, HashSet};

/// From each path of `earlier` that no subject has now to the path of its subject today. `subjects` are the name
/// and the path of each. Paths have no extension.
pub fn heirs<'a>(
    earlier: impl Iterator<Item = &'a str>,
    subjects: &[(&str, &'a str)],
    corrections: &Corrections,
) -> Vec<(&'a str, &'a str)> {
    let paths: HashSet<_> = subjects.iter().map(|(_, path)| path.to_lowercase()).collect();
    let mut by_name = HashMap::<_, Vec<_>>::new();
    subjects.iter().for_each(|&(name, path)| by_name.entry(bare_key(name)).or_default().push(path));
    let heir = |path: &'a str| {
        let (folder, stem) = path.split_once('/')?;
        let name = name_today(stem, corrections);
        let namesakes = by_name.get(&bare_key(&name)).filter(|_| bare_key(&name) != bare_key(stem))?;
        // An NPC may have turned out to be a player character, whose note is in another folder.
        let beside = namesakes.iter().find(|other| other.split('/').next() == Some(folder));
        Some((path, *beside.or(namesakes.first().filter(|_| namesakes.len() == 1))?))
    };
    let mut gone: Vec<_> = earlier.filter(|path| !paths.contains(&path.to_lowercase())).collect();
    gone.sort_unstable();
    gone.into_iter().filter_map(heir).collect()
}

fn name_today(stem: &str, corrections: &Corrections) -> String {
    let respelt = |name: &str| corrections.respeller().name(name).into_owned();
    corrections.entries.iter().fold(respelt(stem), |name, entry| {
        // The note of someone nameless is filed with its session.
        let session = entry.session.as_ref().map(|id| format!(" in {id}")).unwrap_or_default();
        let is_meant = |own: &String| bare_key(&(respelt(own) + &session)) == bare_key(&name);
        entry.new_name().filter(|_| entry.own_names().any(is_meant)).map_or(name, |new| respelt(new))
    })
}

//! Looks through the whole folder, and words what it finds as a `transcripts` setting.

use crate::{
    Result,
    campaign::{Found, Patterns, Remembered, shown},
};
use std::{collections::BTreeSet, path::Path};

/// The sessions anywhere in `dir`. The setting is absent if a run finds just these without it, and with no choosing.
pub fn anywhere(dir: &Path) -> Result<(Found, Option<Patterns>)> {
    let everywhere = Patterns::new(vec![".".into()]).expect("it names a folder");
    let found = Found::in_campaign(dir, Some(&everywhere), &Remembered::load(dir))?;
    let finds_the_same = |patterns| {
        let sessions = |found: &Found| {
            Vec::from_iter(found.sessions.iter().map(|one| (one.id.clone(), one.files.clone(), one.copies.clone())))
        };
        Found::in_campaign(dir, patterns, &found.remembered).is_ok_and(|other| sessions(&other) == sessions(&found))
    };
    let files = || found.sessions.iter().flat_map(|session| session.files.iter().chain(&session.copies));
    let tops: BTreeSet<_> =
        files().map(|path| shown(dir, path).split_once('/').map_or(".", |(top, _)| top).to_owned()).collect();
    let is_usual = tops.iter().eq(["sessions"]) || tops.contains(".") && tops.len() == 1;
    if is_usual && found.sessions.iter().all(|session| session.copies.is_empty()) && finds_the_same(None) {
        return Ok((found, None));
    }
    // A list of the sessions' or the seasons' own folders would leave out the next one.
    let are_sessions = found.sessions.iter().any(|session| tops.contains(&session.id))
        || tops.iter().any(|top| top.contains(char::is_numeric));
    let narrow = Patterns::new(tops.iter().cloned().collect()).ok().filter(|_| !are_sessions && !tops.contains("."));
    let is_enough = narrow.as_ref().is_some_and(|narrow| finds_the_same(Some(narrow)));
    Ok((found, Some(narrow.filter(|_| is_enough).unwrap_or(everywhere))))
}

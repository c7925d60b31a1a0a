//! Whether each correction is in force in what a run published.

use super::{CORRECTIONS_FILE, Corrections, Entry};
use crate::publish::Manifest;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// One correction, and whether `out/` shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Its place in `corrections.toml`, from 1.
    pub number: usize,
    /// Its verb, such as `spelling`, `merge` or `hide`.
    pub action: String,
    /// What it says.
    pub correction: String,
    /// Why it is not in force; `None` if it is.
    pub problem: Option<String>,
}

impl Corrections {
    /// An entry that was written or changed since `manifest` is not in force.
    pub fn standings(&self, manifest: &Manifest) -> Vec<Standing> {
        let mut problems = HashMap::<&str, Option<&str>>::new();
        let files = manifest.sessions.iter().flat_map(|session| session.lanes.values());
        for (key, outcome) in files.flat_map(|file| &file.summary.corrections) {
            let problem = problems.entry(key).or_default();
            *problem = problem.or(outcome.problem.as_deref());
        }
        let problem_of = |entry: &Entry| {
            let key = entry.key();
            match (problems.get(key.as_str()), stale_file(entry, &key, manifest)) {
                (Some(Some(problem)), _) => Some((*problem).to_owned()),
                (_, Some(file)) => Some(format!("{file} is stale, so it waits for a complete run")),
                (Some(None), None) => None,
                (None, None) => Some(why_untried(entry, manifest)),
            }
        };
        let standings = self.entries.iter().zip(1..).map(|(entry, number)| {
            let problem = if entry.is_about_words() { None } else { problem_of(entry) };
            Standing { number, action: entry.head().0.to_owned(), correction: entry.to_string(), problem }
        });
        standings.collect()
    }

    /// Those that are not in force. While a `hide` is among them, `out/` may show what it was to hide.
    pub fn unapplied(&self, manifest: &Manifest) -> Vec<Standing> {
        self.standings(manifest).into_iter().filter(|standing| standing.problem.is_some()).collect()
    }
}

impl Standing {
    pub(crate) fn notice(&self) -> Option<String> {
        let Self { number, correction, problem, .. } = self;
        Some(format!(
            "fix {number} in {CORRECTIONS_FILE} is not in force: {correction}\n{}; if it is no longer wanted, `notarius fix undo {number}` removes it",
            problem.as_ref()?
        ))
    }
}

fn why_untried(entry: &Entry, manifest: &Manifest) -> String {
    let is_published = |lane: &String| manifest.sessions.iter().any(|session| session.lanes.contains_key(lane));
    match (&entry.session, entry.lane_meant()) {
        (Some(id), _) if manifest.session(id).is_none() => {
            format!("no session is `{id}` or has its lines; if it was renamed, put the new id in this fix's `session`")
        }
        (_, Some(lane)) if !is_published(lane) => format!("the last run had no lane `{lane}`"),
        _ => "the last run found nothing that it fits, or came before it".to_owned(),
    }
}

/// A last good file that `entry` may bear on, and was never applied to.
fn stale_file(entry: &Entry, key: &str, manifest: &Manifest) -> Option<String> {
    let (verb, _) = entry.head();
    let only = entry.session.as_ref().filter(|_| entry.everywhere.is_none());
    let sessions = manifest.sessions.iter().filter(|session| only.is_none_or(|id| *id == session.id));
    let mut files = sessions.flat_map(|session| session.lanes.iter().map(move |file| (&session.id, file)));
    // A hidden name may stand in any lane.
    let (session, (lane, _)) = files.find(|(_, (name, file))| {
        file.stale
            && !file.summary.corrections.contains_key(key)
            && (verb == "hide" || entry.lane_meant() == Some(name))
    })?;
    Some(format!("{session}/{lane}"))
}

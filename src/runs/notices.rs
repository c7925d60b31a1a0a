//! The notices about speakers whom the settings do not know, and about lanes that need a model.

use super::readings::Readings;
use crate::{
    campaign::{Campaign, SETTINGS_FILE, quoted},
    engine::in_parallel,
    pipeline::{Job, strangers_in},
};
use rayon::prelude::*;
use stages::{names::key, read::is_anonymous};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// Each takes three lines of the screen.
const MOST_ENTRIES: usize = 3;
const MOST_OTHERS_NAMED: usize = 5;

/// The notice for the sessions that a paid model is about to read for the first time. They are read here, ahead of the
/// walk, which pays for the first session before it has opened the last.
pub fn strangers_in_unread(campaign: &Campaign, job: &Job, readings: &Readings) -> Option<String> {
    let unread = readings.now.keys().filter(|place| !readings.before.contains_key(place));
    let unread: BTreeSet<_> = unread.map(|(session, _)| session).collect();
    if unread.is_empty() || !job.costs_money() {
        return None;
    }
    let sessions: Vec<_> = job.sessions.iter().filter(|job| unread.contains(&job.session.id)).collect();
    strangers(campaign, job, &in_parallel(|| sessions.into_par_iter().flat_map_iter(strangers_in).collect::<Vec<_>>()))
}

/// One notice for all labels that map to no one, with the lines to add. `met` pairs each with a session.
///
/// The lines are `[[party]]` entries, since only those can follow whatever the file already holds.
pub fn strangers(campaign: &Campaign, job: &Job, met: &[(String, String)]) -> Option<String> {
    if !met.is_empty() && !campaign.dir().join(SETTINGS_FILE).exists() {
        return Some("without settings, the speakers map to no one; `notarius init` finds the GM and the party".into());
    }
    let (order, mut met) = (job.order(), Vec::from_iter(met));
    met.sort_by_cached_key(|(label, session)| (order.key(session), label.clone()));
    let mut people = BTreeMap::<_, (&str, Vec<&str>)>::new();
    for (label, session) in met {
        // A diarizer's label is somebody else in each session.
        let person = (is_anonymous(label).then(|| order.key(session)), key(label));
        people.entry(person).or_insert((label, Vec::new())).1.push(session);
    }
    let mut people: Vec<_> = people.into_values().collect();
    people.iter_mut().for_each(|(_, sessions)| sessions.dedup());
    people.sort_by_key(|(_, sessions)| Reverse(sessions.len()));

    let (first, others) = people.split_at(people.len().min(MOST_ENTRIES));
    let entries: String = first.iter().map(|(label, sessions)| entry(label, sessions)).collect();
    let named: Vec<_> = others.iter().take(MOST_OTHERS_NAMED).map(|(label, _)| quoted(label)).collect();
    let others = match others.len() - named.len() {
        _ if named.is_empty() => String::new(),
        0 => format!("\n  # likewise {}", named.join(", ")),
        more => format!("\n  # likewise {}, and {more} more", named.join(", ")),
    };
    (!people.is_empty()).then(|| {
        format!(
            "speaker labels map to no one; `notarius init` lists them. For players,\n\
             add these lines to the end of notarius.toml, with their characters' names:{entries}{others}\n\
             Others go in `gm`, `guests`, `ignore` or `speakers`, at the top of the file."
        )
    })
}

fn entry(label: &str, sessions: &[&str]) -> String {
    let (name, first) = (quoted(label), quoted(sessions[0]));
    let others = if sessions.len() > 1 { format!(" and {} more", sessions.len() - 1) } else { String::new() };
    let bounds = if is_anonymous(label) { format!("\n  from = {first}\n  until = {first}") } else { String::new() };
    format!("\n  [[party]] # in {first}{others}\n  player = {name}\n  character = {name}{bounds}")
}

/// It is said once: in a campaign's first run, and in the first after a model was taken away.
pub fn left_out(campaign: &Campaign, job: &Job, run: u64) -> Option<String> {
    let lanes = Some(Vec::from_iter(job.left_out.iter().map(String::as_str))).filter(|lanes| !lanes.is_empty())?;
    let is_news = campaign.reports_before(run).next().is_none_or(|last| last.policies.len() > job.policies.len());
    is_news.then(|| format!("`builtin` leaves out the lanes that need a model: {}", lanes.join(", ")))
}

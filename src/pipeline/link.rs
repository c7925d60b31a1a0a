//! The campaign link: one node for each file of `out/campaign/`, fed by the sessions' files.

use super::{Job, job::SessionJob, session::Published};
use crate::{
    engine::{Bytes, Input, Scope, Step},
    publish::{LinkedEntry, LinkedFile, Publisher, linked_path},
};
use anyhow::Context;
use rayon::prelude::*;
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use stages::{
    dnd::link::{self, Linked, Merge, Session, Subject},
    names::Names,
};
use std::collections::BTreeMap;

/// One linked file, and the lanes that it is made from.
pub struct Link {
    pub name: &'static str,
    entities: Option<&'static str>,
    events: &'static str,
    run: fn(LinkInputs) -> anyhow::Result<Bytes>,
}

/// A session's file of entities and its file of events.
type Files = (Option<Input<Bytes>>, Option<Input<Bytes>>);

/// Each session's files; then, where there are entities, the glossary and the merges.
type LinkInputs = (Vec<Files>, Option<(Input<Names>, Input<Vec<Merge>>)>);

pub const LINKS: [Link; 3] = [
    Link { name: "npcs", entities: Some("npcs"), events: "npc_interactions", run: |inputs| named(inputs, link::npcs) },
    Link { name: "spells", entities: None, events: "spells", run: |(files, _)| to_bytes(link::spells(&read(&files)?)) },
    Link {
        name: "items",
        entities: Some("items"),
        events: "item_occurrences",
        run: |inputs| named(inputs, link::items),
    },
];

/// Links and publishes, and returns what the manifest is to say of each file.
pub fn run(
    scope: &Scope,
    job: &Job,
    sessions: &mut [Published],
    publisher: &Publisher,
) -> BTreeMap<String, LinkedEntry> {
    let Some(recipe) = job.sessions.first().map(|session| &session.menu.recipe) else { return BTreeMap::new() };
    let publish = |(link, step): (&Link, Step)| {
        let file = |session: &Published, lane: Option<&str>| session.files.get(lane?).cloned();
        let files: Vec<_> = sessions.iter().map(|it| (file(it, link.entities), file(it, Some(link.events)))).collect();
        files.iter().find(|(entities, events)| entities.is_some() || events.is_some())?;
        let names = link
            .entities
            .map(|lane| (recipe.glossary.clone(), Input::root("corrections", job.corrections.merges(lane))));
        let is_behind = |(job, session): (&SessionJob, &Published)| {
            let mut sources = job.menu.lanes.iter().filter(|lane| link.is_made_from(lane));
            sources.any(|lane| session.entry.lanes.get(lane).is_none_or(|file| file.stale))
        };
        let placed = scope.node(step, "", (files, names), link.run).ok().and_then(|file| {
            publisher.place(&linked_path(link.name), &file).map_err(|error| scope.fail("campaign", error)).ok()?;
            Some((
                LinkedEntry { digest: file.digest(), stale: job.sessions.iter().zip(&*sessions).any(is_behind) },
                file,
            ))
        });
        Some((link.name, placed.or_else(|| publisher.keep_linked(link.name))?))
    };
    let linked: Vec<_> = LINKS.par_iter().zip(recipe.steps.link).filter_map(publish).collect();
    for (lane, (_, file)) in &linked {
        _ = flag_partial_hides(job, lane, file, sessions).map_err(|error| scope.fail("campaign", error));
    }
    linked.into_iter().map(|(name, (entry, _))| (name.to_owned(), entry)).collect()
}

/// An id alone hides an NPC or item in one session. Where it shows in others, that is hardly what was meant.
fn flag_partial_hides(job: &Job, lane: &str, linked: &Input<Bytes>, sessions: &mut [Published]) -> anyhow::Result<()> {
    let keys = job.corrections.hides_by_id_alone();
    let files =
        sessions.iter_mut().filter_map(|session| session.entry.lanes.get_mut(lane).filter(|_| lane != "spells"));
    let outcomes = files.flat_map(|file| &mut file.found.corrections).filter(|(key, _)| keys.contains(key));
    let outcomes: Vec<_> = outcomes.map(|(_, outcome)| outcome).collect();
    if outcomes.is_empty() {
        return Ok(());
    }
    let subjects = serde_json::from_slice::<LinkedFile<IgnoredAny>>(&linked.load()?.0)?.records;
    for outcome in outcomes {
        let subject = subjects.iter().find(|subject| outcome.record.as_ref().is_some_and(|id| subject.holds(id)));
        outcome.problem = subject.and_then(|Subject { name, appearances, .. }| {
            let shown = &appearances.iter().find(|appearance| !appearance.hidden)?.session;
            Some(format!(
                "{name} still shows in {shown}: write `hide = {name:?}` for every session, or add `session` for one"
            ))
        });
    }
    Ok(())
}

impl Link {
    fn is_made_from(&self, lane: &str) -> bool {
        self.entities == Some(lane) || self.events == lane
    }
}

fn named<E: DeserializeOwned + Serialize + Send>(
    (files, names): LinkInputs,
    link: impl Fn(&[Session<E>], &Names, &[Merge]) -> Linked<E>,
) -> anyhow::Result<Bytes> {
    let (glossary, merges) = names.context("the link was given no glossary")?;
    to_bytes(link(&read(&files)?, glossary.get()?, merges.get()?))
}

fn to_bytes<E: Serialize>(linked: Linked<E>) -> anyhow::Result<Bytes> {
    LinkedFile::new(linked).to_bytes()
}

/// Parses only the fields that linking needs, and holds no file's bytes.
fn read<E: DeserializeOwned + Send>(files: &[Files]) -> anyhow::Result<Vec<Session<E>>> {
    #[derive(Deserialize)]
    struct File<R> {
        session: String,
        records: Vec<R>,
    }
    fn records<R: DeserializeOwned>(file: Option<&Input<Bytes>>, id: &mut String) -> anyhow::Result<Vec<R>> {
        let Some(file) = file else { return Ok(Vec::new()) };
        let File { session, records } = serde_json::from_str(str::from_utf8(&file.load()?.0)?)?;
        *id = session;
        Ok(records)
    }
    let sessions = files.par_iter().map(|(entities, events)| {
        let mut id = String::new();
        let (entities, events) = (records(entities.as_ref(), &mut id)?, records(events.as_ref(), &mut id)?);
        Ok(Session { id, entities, events })
    });
    sessions.collect()
}

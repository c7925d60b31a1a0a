//! The campaign link: one node for each file of `out/campaign/`, fed by what the sessions' records mention.

use super::{Job, Root, files::Mentions, job::SessionJob, session::Published};
use crate::{
    engine::{Bytes, Input, Scope},
    inputs,
    publish::{LinkedEntry, LinkedFile, Publisher, linked_path},
};
use rayon::prelude::*;
use stages::{
    dnd::{
        lane::Lane,
        link::{self, Session, Subject},
        spellings::Spelling,
    },
    names::Names,
};
use std::{collections::BTreeMap, sync::Arc};

inputs! {
    struct ToLink {
        lane: Input<Arc<Lane>>,
        sessions: Vec<SessionMentions>,
        /// The glossary and the dismissed pairs, where the lane lists subjects.
        names: Option<(Input<Names>, Input<Vec<Spelling>>)>,
    }
}

inputs! {
    struct SessionMentions {
        entities: Option<Input<Mentions>>,
        events: Option<Input<Mentions>>,
    }
}

/// Links and publishes, and returns what the manifest is to say of each file.
pub fn run(
    scope: &Scope,
    job: &Job,
    sessions: &mut [Published],
    publisher: &Publisher,
) -> BTreeMap<String, LinkedEntry> {
    let publish = |lane: &Arc<Lane>| {
        let (name, step) = (&lane.name, *job.steps.links.get(&lane.name)?);
        let entities = lane.subjects().map(|_| name);
        let events = job.lanes.iter().find(|other| link::filed_under(other) == Some(name)).map(|other| &other.name);
        let of = |session: &Published, lane: Option<&String>| session.mentions.get(lane?).cloned();
        let mentions = sessions.iter().map(|it| SessionMentions { entities: of(it, entities), events: of(it, events) });
        let mentions: Vec<_> = mentions.filter(|it| it.entities.is_some() || it.events.is_some()).collect();
        mentions.first()?;
        let glossary = &job.sessions.first()?.work.setup.glossary;
        let names =
            entities.map(|_| (glossary.clone(), Root::Corrections(None).input(job.corrections.dismissed.clone())));
        let is_behind = |(job, session): (&SessionJob, &Published)| {
            let mut sources = job.work.lanes.iter().filter(|lane| [entities, events].contains(&Some(&lane.name)));
            sources.any(|lane| session.entry.lanes.get(&lane.name).is_none_or(|file| file.stale))
        };
        let stale = job.sessions.iter().zip(&*sessions).any(is_behind);
        let lane = Root::Lane(name.clone(), super::LanePart::Fields).input(lane.clone());
        let placed = scope.node(step, "", ToLink { lane, sessions: mentions, names }, link).ok().and_then(|file| {
            publisher.place(&linked_path(name), &file).map_err(|error| scope.fail("campaign", error)).ok()?;
            Some((LinkedEntry { digest: file.digest(), stale }, Some(file)))
        });
        Some((name.clone(), placed.or_else(|| Some((publisher.keep_linked(name)?, None)))?))
    };
    let linked: Vec<_> = job.lanes.par_iter().filter_map(publish).collect();
    for (lane, (_, file)) in &linked {
        let flagged = file.as_ref().map_or(Ok(()), |file| flag_partial_hides(job, lane, file, sessions));
        _ = flagged.map_err(|error| scope.fail("campaign", error));
    }
    linked.into_iter().map(|(name, (entry, _))| (name, entry)).collect()
}

fn link(ToLink { lane, sessions, names }: ToLink) -> anyhow::Result<Bytes> {
    let load = |mentions: &Option<Input<Mentions>>| mentions.as_ref().map(Input::load).transpose();
    let loaded = sessions.par_iter().map(|it| Ok([load(&it.entities)?, load(&it.events)?]));
    let loaded = loaded.collect::<anyhow::Result<Vec<_>>>()?;
    let sessions = loaded.iter().filter_map(|both| {
        let [entities, events] = both.each_ref().map(|it| it.as_ref().map_or(&[][..], |it| &it.mentions));
        let Mentions { session: id, origins, titles, .. } = &**both.iter().flatten().next()?;
        Some(Session { id, entities, events, origins, titles })
    });
    let (glossary, dismissed) = match &names {
        Some((glossary, dismissed)) => (glossary.get()?, dismissed.get()?.as_slice()),
        None => (&Names::default(), &[][..]),
    };
    LinkedFile::new(link::link(lane.get()?, &Vec::from_iter(sessions), glossary, dismissed)).to_bytes()
}

/// An id alone hides an NPC or item in one session. Where it shows in others, that is hardly what was meant.
fn flag_partial_hides(job: &Job, lane: &str, linked: &Input<Bytes>, sessions: &mut [Published]) -> anyhow::Result<()> {
    let keys = job.corrections.hides_by_id_alone();
    let files = sessions.iter_mut().filter_map(|session| session.entry.lanes.get_mut(lane));
    let outcomes = files.flat_map(|file| &mut file.summary.corrections).filter(|(key, _)| keys.contains(key));
    let outcomes: Vec<_> = outcomes.map(|(_, outcome)| outcome).collect();
    if outcomes.is_empty() {
        return Ok(());
    }
    let subjects = serde_json::from_slice::<LinkedFile>(&linked.load()?.0)?.records;
    for outcome in outcomes {
        let subject = subjects.iter().find(|subject| outcome.record.as_ref().is_some_and(|id| subject.holds(id)));
        outcome.problem = outcome.problem.take().or_else(|| {
            let Subject { name, appearances, .. } = subject?;
            let shown = &appearances.iter().find(|appearance| !appearance.hidden)?.session;
            Some(format!(
                "{name} still shows in {shown}: write `hide = {name:?}` for every session, or add `session` for one"
            ))
        });
    }
    Ok(())
}

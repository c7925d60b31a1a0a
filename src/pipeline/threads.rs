//! `out/campaign/threads.json`: the sessions' threads, joined by a tree of requests.

use super::{
    Job,
    extractor::{Asking, Extractor},
    setup::LaneSetup,
    steps::is_threads,
};
use crate::{
    engine::{Bytes, Input, Scope, Step},
    publish::{LinkedEntry, Publisher, SessionEntry, ThreadsFile, linked_path},
};
use futures::{
    FutureExt,
    future::{join_all, try_join_all},
};
use stages::dnd::{
    lane::LaneRecord,
    threads::{
        ThreadStep,
        link::{self, Entry, SessionThreads},
    },
};

/// No session has this id, since it could not name a file.
pub const GROUP: &str = "campaign/threads";
const LANE: &str = ThreadStep::LANE;
/// So many sessions share a request, and so many requests the one above them. A new session thus costs two calls
/// in a campaign of up to 144.
const BRANCHES: usize = 12;

/// The sessions that one profile has read. No other is told of them, even if it names the same model.
type OfModel<'a> = (&'a Extractor, Vec<Input<SessionThreads>>);

/// Joins and publishes. `sessions` go with the job's, each with its threads if this run made them.
pub async fn run(
    scope: &Scope,
    job: &Job,
    sessions: &[(&SessionEntry, Option<Input<SessionThreads>>)],
    publisher: &Publisher,
) -> Option<(String, LinkedEntry)> {
    let steps = job.steps.threads?;
    let (mut by_model, mut all, mut stale) = (Vec::<OfModel>::new(), Vec::new(), false);
    for (job, (entry, threads)) in job.sessions.iter().zip(sessions) {
        let own = job.work.setup.lanes.iter().find(|setup| is_threads(setup.lane()));
        match (own.and_then(|LaneSetup { reconciler, .. }| reconciler.as_ref()), threads) {
            (Some(extractor), Some(threads)) => {
                match by_model.iter_mut().find(|(other, _)| other.has_profile_of(extractor)) {
                    Some((_, sessions)) => sessions.push(threads.clone()),
                    None => by_model.push((extractor, vec![threads.clone()])),
                }
                all.push(threads.clone());
            }
            // Its file is from an earlier run and is corrected, so it cannot go into a request.
            _ if entry.lanes.contains_key(LANE) => return keep(sessions, publisher),
            _ => stale |= job.work.lanes.iter().any(|lane| is_threads(lane)),
        }
    }
    all.first()?;
    let file = scope.group(GROUP, (by_model, all, steps), |scope, inputs| join(scope, inputs).boxed()).boxed().await;
    let placed = file.ok().and_then(|file| {
        publisher.place(&linked_path(LANE), &file).map_err(|error| scope.fail("campaign", error)).ok()?;
        Some(LinkedEntry { digest: file.digest(), stale })
    });
    Some((LANE.to_owned(), placed.or_else(|| publisher.keep_linked(LANE))?))
}

/// The last file, which is stale unless it was made from these very sessions' files.
fn keep(
    sessions: &[(&SessionEntry, Option<Input<SessionThreads>>)],
    publisher: &Publisher,
) -> Option<(String, LinkedEntry)> {
    let (last, kept) = (publisher.last()?, publisher.keep_linked(LANE)?);
    let is_as_before =
        sessions.iter().map(|(now, _)| now.lanes.get(LANE)).eq(last.sessions.iter().map(|it| it.lanes.get(LANE)));
    Some((LANE.to_owned(), LinkedEntry { stale: !is_as_before || last.campaign.get(LANE)?.stale, ..kept }))
}

async fn join(
    scope: Scope,
    (by_model, all, (ask, link)): (Vec<OfModel<'_>>, Vec<Input<SessionThreads>>, (Step, Step)),
) -> anyhow::Result<Input<Bytes>> {
    let joined =
        join_all(by_model.iter().enumerate().map(|(tree, of_model)| entries(&scope, ask, tree, of_model))).await;
    let joined = joined.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    Ok(scope.node(link, "", (all, joined), |(all, joined)| {
        let sessions = all.iter().map(Input::get).collect::<anyhow::Result<Vec<_>>>()?;
        let entries = joined.iter().map(Input::get).collect::<anyhow::Result<Vec<_>>>()?;
        ThreadsFile::bytes(link::threads(&sessions, &Vec::from_iter(entries.into_iter().flatten())))
    })?)
}

/// Climbs the tree, from each session's own entries to one list.
async fn entries(
    scope: &Scope,
    step: Step,
    tree: usize,
    (extractor, sessions): &OfModel<'_>,
) -> anyhow::Result<Input<Vec<Entry>>> {
    let own = sessions.iter().map(|of| Ok(Input::part("entries", Vec::from_iter(of.get()?.entries()), of)));
    let mut lists = own.collect::<anyhow::Result<Vec<_>>>()?;
    for level in 0.. {
        let blocks = lists.chunks(BRANCHES).enumerate().map(async |(at, block)| {
            // Above the sessions, a list that is alone in its block has been asked about already.
            if let ([only], 1..) = (block, level) {
                return Ok(only.clone());
            }
            let (block, label) = (block.to_vec(), format!("{tree} {level} {at}"));
            let entries: Vec<_> = block.iter().flat_map(|list| list.given().iter().cloned()).collect();
            let asking = Asking {
                step,
                label: &label,
                place: at,
                render: &|prompt, schema| Ok(prompt.render_notes(schema, &link::notes(&entries))),
                guess: &link::empty_response,
            };
            let reply = if entries.len() > 1 { extractor.ask(scope, &block, asking).await?.ok() } else { None };
            let response = reply.as_ref().map(|reply| anyhow::Ok(str::from_utf8(&reply.get()?.0)?)).transpose()?;
            let joined = link::join(&entries, response.unwrap_or(&link::empty_response()))?;
            anyhow::Ok(Input::part("entries", joined, &(&block, &reply)))
        });
        lists = try_join_all(blocks.collect::<Vec<_>>()).await?;
        if lists.len() == 1 {
            break;
        }
    }
    Ok(lists.swap_remove(0))
}

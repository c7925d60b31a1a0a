//! Wires the stages into the engine's graph.
//!
//! A [`Job`] is a campaign's settings resolved into steps and root inputs, before anything is touched.
//! [`walk`] runs it. A session is a group, and within it so are each lane's chunks, each lane's merging, and the
//! making of the files.

mod asker;
mod chunks;
pub mod edits;
mod entries;
mod extractor;
mod files;
mod findings;
mod fingerprints;
mod job;
mod lanes;
mod link;
mod material;
mod merge;
mod notes;
mod pieces;
mod references;
mod roots;
mod session;
mod setup;
mod slices;
mod steps;
mod threads;
mod transcript;

pub use asker::{Ask, Asker, Live, bill, fetched};
pub use findings::Findings;
pub use job::{Job, Selection};
pub use roots::{LaneGroup, LanePart, Root, Roots};
pub use session::strangers_in;
pub use threads::GROUP as THREADS_GROUP;
pub use transcript::Transcript;

use crate::{
    engine::{self, Scope},
    publish::{Manifest, Publisher},
};
use futures::{StreamExt, stream};
use std::{
    pin::pin,
    sync::{Arc, Mutex, atomic::AtomicUsize},
};

/// What a walk uses besides its inputs. None of it can change a result.
pub struct Services {
    pub asker: Box<dyn Asker>,
    pub publisher: Publisher,
    pub lanes_done: AtomicUsize,
    /// Speaker labels that map to no one, each with the session where it was met.
    pub strangers: Mutex<Vec<(String, String)>>,
    pub notices: Mutex<Vec<String>>,
}

impl Services {
    pub fn new(asker: Box<dyn Asker>, publisher: Publisher) -> Self {
        Self {
            asker,
            publisher,
            lanes_done: AtomicUsize::new(0),
            strangers: Mutex::default(),
            notices: Mutex::default(),
        }
    }
}

/// Runs and publishes every session of `job`, then links them, and returns the manifest of it all.
pub async fn walk(scope: Scope, job: Arc<Job>, services: Arc<Services>) -> Manifest {
    if job.is_partial {
        scope.leave_partial();
    }
    let sessions = (0..job.sessions.len()).map(|at| {
        let (scope, job, services) = (scope.clone(), job.clone(), services.clone());
        engine::spawn(async move {
            let id = Some(job.sessions[at].session.id.as_str());
            (at, releasing(&services, id, session::run(&scope, &job, at, &services)).await)
        })
    });
    let mut sessions: Vec<_> = stream::iter(sessions).buffer_unordered(job.sessions_at_once()).collect().await;
    sessions.sort_by_key(|(at, _)| *at);
    let mut sessions: Vec<_> = sessions.into_iter().map(|(_, session)| session).collect();
    let campaign = engine::spawn(async move {
        let mut campaign = link::run(&scope, &job, &mut sessions, &services.publisher);
        let of_sessions: Vec<_> = sessions.iter().map(|session| (&session.entry, session.threads.clone())).collect();
        let threads = threads::run(&scope, &job, &of_sessions, &services.publisher);
        campaign.extend(releasing(&services, Some(threads::GROUP), threads).await);
        let sessions = sessions.into_iter().map(|session| session.entry).collect();
        Manifest::new(job.name.as_deref(), &job.policies, sessions, campaign)
    });
    campaign.await
}

/// Each time that `work` has to wait, the questions that it has asked go out together.
async fn releasing<T>(services: &Services, session: Option<&str>, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    let stepped = std::future::poll_fn(|context| {
        let poll = work.as_mut().poll(context);
        services.asker.release(session);
        poll
    });
    stepped.await
}

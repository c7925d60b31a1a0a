//! Wires the stages into the engine's graph.
//!
//! A [`Job`] is a campaign's settings resolved into steps and root inputs, before anything is touched.
//! [`walk`] runs it: one group per session, one per lane within that, and one for a lane's chunks.

mod blueprint;
mod correct;
pub mod edits;
mod entries;
mod extraction;
mod identity;
mod job;
mod lane;
mod link;
mod oracle;
mod pieces;
mod policy;
mod recipe;
mod session;
mod slices;
mod steps;
mod transcript;

pub use identity::{Fields, Identities};
pub use job::{Job, Selection};
pub use oracle::{Ask, Live, Oracle, bill, fetched};
pub use policy::Policy;
pub use transcript::Transcript;

use crate::{
    engine::{self, Scope},
    publish::{Manifest, Publisher},
};
use futures::{StreamExt, stream};
use std::{
    pin::pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

/// What a walk uses besides its inputs. None of it can change a result.
pub struct Services {
    pub oracle: Box<dyn Oracle>,
    pub publisher: Publisher,
    pub lanes_done: AtomicUsize,
    /// Speaker labels that map to no one, each with the session where it was met.
    pub strangers: Mutex<Vec<(String, String)>>,
    pub notices: Mutex<Vec<String>>,
}

impl Services {
    pub fn new(oracle: Box<dyn Oracle>, publisher: Publisher) -> Self {
        Self {
            oracle,
            publisher,
            lanes_done: AtomicUsize::new(0),
            strangers: Mutex::default(),
            notices: Mutex::default(),
        }
    }

    fn finish_lanes(&self, count: usize) {
        self.lanes_done.fetch_add(count, Ordering::Relaxed);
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
            let mut work = pin!(session::run(&scope, &job, at, &services));
            // Calls that become possible in one step go out together, which shows what they share.
            let stepped = std::future::poll_fn(|context| {
                let poll = work.as_mut().poll(context);
                services.oracle.release(at);
                poll
            });
            (at, stepped.await)
        })
    });
    let mut sessions: Vec<_> = stream::iter(sessions).buffer_unordered(job.sessions_at_once()).collect().await;
    sessions.sort_by_key(|(at, _)| *at);
    let mut sessions: Vec<_> = sessions.into_iter().map(|(_, session)| session).collect();
    let campaign = link::run(&scope, &job, &mut sessions, &services.publisher);
    let sessions = sessions.into_iter().map(|session| session.entry).collect();
    Manifest::new(job.name.as_deref(), &job.policies, sessions, campaign)
}

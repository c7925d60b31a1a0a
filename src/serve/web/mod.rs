//! The site, live: made from the same templates as `report`'s, with forms where that has commands.
//!
//! Every path starts with the token, and the site's links are relative, so they carry it. A cookie
//! would also go to every other program that listens on this computer.

mod correcting;
mod guard;
mod pages;
mod proposals;
mod records;
mod responses;
mod running;

use super::{
    current::{Current, await_store},
    runtime,
};
use crate::{Campaign, Error, Fix, Fixed, Result, Selection};
use axum::{
    Form, Router,
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    middleware,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use guard::Guard;
use proposals::Proposed;
use running::Runner;
use serde::Serialize;
use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// A server that has its port, and does not answer yet.
pub struct Listening {
    listener: TcpListener,
    server: Arc<Server>,
}

struct Server {
    dir: PathBuf,
    guard: Guard,
    current: Mutex<Current>,
    runner: Runner,
    /// Held while a correction is made.
    correcting: Mutex<()>,
    proposed: Mutex<Option<Proposed>>,
    /// What came of each form. The page that follows one names it by its place here.
    outcomes: Mutex<Vec<Outcome>>,
}

/// The query of a link, or the fields of a form.
struct Input(Vec<(String, String)>);

#[derive(Clone, Default, Serialize)]
struct Outcome {
    lines: Vec<String>,
    is_error: bool,
    /// The keys of the corrections that it made.
    undo: Vec<String>,
    /// What it showed to players again. Undoing that is to hide it anew.
    unhidden: Option<String>,
    /// Where undoing leads.
    came_from: String,
}

impl Listening {
    /// Port 0 is any free one. `selection` is what the plan and the run are about.
    pub fn on(port: u16, campaign: Campaign, selection: Selection) -> Result<Self> {
        let refused = |error| {
            Error::usage(format!("cannot listen on port {port}: {error}"))
                .hinting("choose another, or leave `--port` out")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refused)?;
        listener.set_nonblocking(true).map_err(refused)?;
        let server = Server {
            dir: campaign.dir().to_owned(),
            guard: Guard::new(listener.local_addr().map_err(refused)?.port())?,
            runner: Runner::new(&campaign, selection)?,
            current: Mutex::new(Current::of(campaign)),
            correcting: Mutex::default(),
            proposed: Mutex::default(),
            outcomes: Mutex::default(),
        };
        Ok(Self { listener, server: Arc::new(server) })
    }

    pub fn url(&self) -> String {
        self.server.guard.url()
    }

    pub fn serve_until(self, is_ended: Arc<AtomicBool>) -> Result<()> {
        let Self { listener, server } = self;
        let root = server.guard.root();
        let to_index = Redirect::to(&format!("{root}index.html"));
        let routes = Router::new()
            .route(&root, get(async move || to_index))
            .route(&format!("{root}do/{{action}}"), post(act))
            .route(&format!("{root}{{*path}}"), get(show))
            .layer(middleware::from_fn_with_state(server.guard.clone(), guard::check))
            .with_state(server.clone());
        let served = runtime()?.block_on(async {
            let ended = async {
                while !is_ended.load(Ordering::Relaxed) {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            };
            // Dropping the runtime waits for a correction that is being made.
            tokio::select! {
                served = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes) => served,
                () = ended => Ok(()),
            }
        });
        server.runner.stop_and_wait();
        served.map_err(|error| Error::failed(format!("cannot serve: {error}")))
    }
}

type Fields = Vec<(String, String)>;

async fn show(
    State(server): State<Arc<Server>>,
    Path(path): Path<String>,
    Query(query): Query<Fields>,
    headers: HeaderMap,
) -> Response {
    let referrer = headers.get(header::REFERER).and_then(|url| url.to_str().ok());
    let came_from =
        referrer.and_then(|url| Some(url.split_once(&server.guard.root())?.1.split('?').next()?.to_owned()));
    blocking(move || server.show(&path, &Input(query), came_from.as_deref())).await
}

async fn act(State(server): State<Arc<Server>>, Path(action): Path<String>, Form(form): Form<Fields>) -> Response {
    let form = Input(form);
    blocking(move || match action.as_str() {
        "run" => Ok(server.run(&form)),
        "stop" => Ok(server.stop()),
        action => server.correct(action, &form),
    })
    .await
}

async fn blocking(work: impl FnOnce() -> Result<Response> + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(Error::failed(panic)));
    done.unwrap_or_else(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response())
}

impl Server {
    /// With the settings as they are now.
    fn campaign(&self) -> Result<Campaign> {
        Campaign::open(&self.dir)
    }

    fn make(campaign: &Campaign, fix: &Fix) -> Result<Fixed> {
        await_store(campaign)?;
        campaign.fix(fix, |_| {})
    }
}

impl Input {
    /// Empty if it is missing.
    fn one(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

impl From<&Error> for Outcome {
    fn from(error: &Error) -> Self {
        let lines = [error.to_string()].into_iter().chain(error.hint().map(str::to_owned)).collect();
        Self { lines, is_error: true, ..Self::default() }
    }
}

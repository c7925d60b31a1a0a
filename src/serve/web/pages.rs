//! Answers to a browser that only looks.

use super::{Input, Outcome, Server, running::PLAN_PAGE};
use crate::{
    Error, Result,
    share::site::{Frame, LiveSite},
    sync::lock,
};
use axum::{
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use minijinja::{Value, context, value::Serde};

/// The players' copy is the same site, one folder down.
const PLAYERS: &str = "players/";

impl Server {
    /// `came_from` is the page that linked here.
    pub(super) fn show(&self, path: &str, query: &Input, came_from: Option<&str>) -> Result<Response> {
        if path == "live/state.json" {
            return Ok(respond(StatusCode::OK, path, self.state().to_string()));
        }
        if let Some(asset) = LiveSite::asset(path.strip_prefix(PLAYERS).unwrap_or(path)) {
            return Ok(respond(StatusCode::OK, path, asset.to_owned()));
        }
        let _ = came_from;
        let (path, players) = path.strip_prefix(PLAYERS).map_or((path, false), |path| (path, true));
        let outcome = query.one("outcome").parse().ok().and_then(|at: usize| lock(&self.outcomes).get(at).cloned());
        let plan = (path == PLAN_PAGE && !players).then(|| self.plan_page());
        self.with_site(path, players, outcome, |site, fault| {
            let page = match (plan, fault) {
                (Some(plan), _) => Some(site.own_page("plan.html", "Plan", plan)?),
                (None, Some(fault)) => return message(site, StatusCode::CONFLICT, "Nothing to show", fault),
                (None, None) => site.file(path, || self.campaign())?,
            };
            let whose = if players { "the players’ copy" } else { "this campaign" };
            let missing = Error::usage(format!("{whose} has no such page"));
            page.map_or_else(
                || message(site, StatusCode::NOT_FOUND, "Not here", &missing),
                |text| Ok(respond(StatusCode::OK, path, text)),
            )
        })
    }

    /// If the last run cannot be shown, `make` gets the reason, and a site that has only the server's own pages.
    pub(super) fn with_site<T>(
        &self,
        path: &str,
        players: bool,
        outcome: Option<Outcome>,
        make: impl FnOnce(&LiveSite, Option<&Error>) -> Result<T>,
    ) -> Result<T> {
        let (seen, version) = {
            let mut current = lock(&self.current);
            let seen = current.view(players);
            let version = seen.as_ref().map_or_else(|_| current.version(), |seen| seen.version);
            (seen, version)
        };
        let root = self.guard.root();
        let (top, other) = (format!("{root}{PLAYERS}"), root.clone());
        let (top, other) = if players { (top, other) } else { (other, top) };
        let other = other + if path.starts_with("live/") { "index.html" } else { path };
        let live = context! { root => Value::from_safe_string(root), other, path, version, outcome => Serde(&outcome) };
        let site = LiveSite::new(seen.as_ref().ok().map(|seen| &*seen.view), Frame { top, players, live });
        make(&site, seen.as_ref().err())
    }
}

fn message(site: &LiveSite, status: StatusCode, title: &str, error: &Error) -> Result<Response> {
    let content = context! { lines => Outcome::from(error).lines };
    Ok(respond(status, ".html", site.own_page("message.html", title, content)?))
}

pub(super) fn respond(status: StatusCode, path: &str, text: String) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        _ => "text/html",
    };
    (status, [(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text).into_response()
}

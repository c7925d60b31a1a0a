//! Answers to a browser that only looks.

use super::{
    Input, Outcome, Server,
    correcting::CORRECTIONS_PAGE,
    proposals::SPELLINGS_PAGE,
    records::{RECORD_PAGE, form_page, saved_form},
    running::PLAN_PAGE,
};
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
        let (path, players) = path.strip_prefix(PLAYERS).map_or((path, false), |path| (path, true));
        let outcome = query.one("outcome").parse().ok().and_then(|at: usize| lock(&self.outcomes).get(at).cloned());
        self.with_site(path, players, outcome, |site| {
            let page = match path {
                _ if players => site.file(path, || self.campaign()),
                PLAN_PAGE => site.own_page("plan.html", "Plan", self.plan_page()).map(Some),
                CORRECTIONS_PAGE => self.corrections_page(site).map(Some),
                SPELLINGS_PAGE => self.spellings_page(site).map(Some),
                RECORD_PAGE => site.chronicle().and_then(|chronicle| {
                    let back = came_from.filter(|&page| site.has(page)).unwrap_or_default();
                    form_page(site, &saved_form(chronicle, query)?, back, None).map(Some)
                }),
                _ => site.file(path, || self.campaign()),
            };
            let whose = if players { "the players’ copy" } else { "this campaign" };
            let (status, error) = match page {
                Ok(Some(text)) => return Ok(respond(StatusCode::OK, path, text)),
                Ok(None) => (StatusCode::NOT_FOUND, Error::usage(format!("{whose} has no such page"))),
                Err(error) => (StatusCode::CONFLICT, error),
            };
            let content = context! { lines => Outcome::from(&error).lines };
            Ok(respond(status, ".html", site.own_page("message.html", "Nothing to show", content)?))
        })
    }

    pub(super) fn with_site<T>(
        &self,
        path: &str,
        players: bool,
        outcome: Option<Outcome>,
        make: impl FnOnce(&LiveSite) -> Result<T>,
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
        make(&LiveSite::new(seen.as_ref().map(|seen| &*seen.view).map_err(Error::clone), Frame { top, players, live }))
    }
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

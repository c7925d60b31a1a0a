//! What every answer is made with: the addresses of the server's own pages, and the frame around the site.

use super::{Outcome, Server};
use crate::{
    Error, Result,
    share::site::{Frame, LiveSite},
};
use axum::{
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Redirect, Response},
};
use minijinja::{Value, context, value::Serde};
use store::lock;

pub const CORRECTIONS_PAGE: &str = "live/corrections.html";
pub const PLAN_PAGE: &str = "live/plan.html";
pub const RECORD_PAGE: &str = "live/record.html";
pub const SPELLINGS_PAGE: &str = "live/spellings.html";
/// The players' copy is the same site, one folder down.
pub const PLAYERS: &str = "players/";

impl Server {
    /// Sends the browser to `page`, which may have an anchor, and shows `outcome` there.
    pub(super) fn go_to(&self, page: &str, outcome: Option<Outcome>) -> Response {
        let query = outcome.map(|outcome| {
            let mut outcomes = lock(&self.outcomes);
            outcomes.push(outcome);
            format!("?outcome={}", outcomes.len() - 1)
        });
        let (path, anchor) = page.split_at(page.find('#').unwrap_or(page.len()));
        Redirect::to(&format!("{}{path}{}{anchor}", self.guard.root(), query.unwrap_or_default())).into_response()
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

pub fn respond(status: StatusCode, path: &str, text: String) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        _ => "text/html",
    };
    (status, [(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text).into_response()
}

//! Answers to a browser that only looks.

use super::{
    Input, Outcome, Server,
    records::{form_page, saved_form},
    responses::{CORRECTIONS_PAGE, PLAN_PAGE, PLAYERS, RECORD_PAGE, SPELLINGS_PAGE, respond},
};
use crate::{Error, Result, share::site::LiveSite};
use axum::{http::StatusCode, response::Response};
use minijinja::context;
use store::lock;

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
        // This comes before the site is made, since the two would not both fit in memory for a very long campaign.
        let proposals = if path == SPELLINGS_PAGE && !players { self.proposed_spellings() } else { Ok(Vec::new()) };
        self.with_site(path, players, outcome, |site| {
            let page = match path {
                _ if players => site.file(path, || self.campaign()),
                PLAN_PAGE => site.own_page("plan.html", "Plan", self.plan_page()).map(Some),
                CORRECTIONS_PAGE => self.corrections_page(site).map(Some),
                SPELLINGS_PAGE => proposals.and_then(|proposals| {
                    let proposals = site.proposals(&proposals)?;
                    site.own_page("spellings.html", "Spellings", context! { proposals }).map(Some)
                }),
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
}

//! The page on which a record is edited or added.

use super::{
    Input, Outcome, Server,
    responses::{RECORD_PAGE, respond},
};
use crate::{
    Error, Result,
    share::{
        chronicle::Chronicle,
        site::{LiveSite, RecordForm},
    },
};
use axum::{http::StatusCode, response::Response};
use minijinja::context;

/// The form as it is saved: of the record with the `id`, or else a blank one for the `session` and `lane`.
pub fn saved_form<'a>(chronicle: &'a Chronicle, input: &Input) -> Result<RecordForm<'a>> {
    let id = input.one("id");
    if id.is_empty() {
        let (session, name) = (chronicle.session_number(input.one("session"))?, input.one("lane"));
        let lane = chronicle.lanes.iter().find(|lane| lane.name == name);
        let lane = lane.ok_or_else(|| Error::unknown("lane", name, chronicle.lanes.iter().map(|lane| &*lane.name)))?;
        return Ok(RecordForm::of(session, &chronicle.sessions[session], lane, None));
    }
    let found = chronicle.sessions.iter().enumerate().find_map(|(at, session)| {
        let entry = session.all_entries().find(|entry| entry.id == id)?;
        Some(RecordForm::of(at, session, &entry.lane, Some(entry)))
    });
    found.ok_or_else(|| Error::usage("that record is gone").hinting("a run or a correction may have replaced it"))
}

/// `back` is where to go once it is saved.
pub fn form_page(site: &LiveSite, form: &RecordForm, back: &str, refusal: Option<&Error>) -> Result<String> {
    let title = if form.entry.is_some() { "Correct a record" } else { "Add a record" };
    let refusal = refusal.map(|error| Outcome::from(error).lines);
    site.own_page("record.html", title, context! { form => site.record_form(form)?, back, refusal })
}

impl Server {
    /// The form again, with what was typed and why it was not taken.
    pub(super) fn refused_form(&self, sent: &Input, refusal: &Error) -> Result<Response> {
        self.with_site(RECORD_PAGE, false, None, |site| {
            let form = saved_form(site.chronicle()?, sent)?.filled(|name| sent.all(name).collect());
            let page = form_page(site, &form, sent.one("back"), Some(refusal))?;
            Ok(respond(StatusCode::UNPROCESSABLE_ENTITY, RECORD_PAGE, page))
        })
    }
}

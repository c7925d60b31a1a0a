//! Whether the last run still stands for the campaign. What was since deleted, ignored or hidden must not be shown.

use crate::{
    Campaign, Error, Result,
    campaign::{CORRECTIONS_FILE, Corrections, SETTINGS_FILE, Session},
    runs::PublishedRun,
    share::chronicle::Chronicle,
};
use rayon::prelude::*;
use stages::document::Unit;

pub fn check(campaign: &Campaign, run: &PublishedRun, corrections: &Corrections, chronicle: &Chronicle) -> Result<()> {
    let report = &run.report;
    // The first release kept no digests, so the corrections and the transcripts also speak for themselves.
    let is_new = |correction: &String| report.unapplied_corrections.iter().all(|old| old.correction != *correction);
    if report.corrections.is_some_and(|then| then != corrections.digest())
        || chronicle.unapplied.iter().any(|fix| is_new(&fix.correction))
    {
        return Err(changed(CORRECTIONS_FILE));
    }
    if report.settings.is_some() && report.settings != Some(campaign.settings_digest()?) {
        return Err(changed(SETTINGS_FILE));
    }
    if let Some(staleness) = chronicle.staleness() {
        return Err(Error::usage(format!("cannot tell what to keep from players: {staleness}"))
            .hinting("run `notarius run` until it completes"));
    }

    let sessions = campaign.find_sessions()?.sessions;
    let then = run.manifest.sessions.iter().map(|session| &session.id);
    let gone = then.into_iter().find(|id| sessions.iter().all(|session| session.id != **id));
    let differs = sessions.par_iter().map(|session| Ok((!is_as_read(campaign, run, session)?).then_some(&session.id)));
    let differs = differs.collect::<Result<Vec<_>>>()?.into_iter().flatten().next();
    gone.or(differs).map_or(Ok(()), |id| Err(changed(&format!("the transcript of {id}"))))
}

fn is_as_read(campaign: &Campaign, run: &PublishedRun, session: &Session) -> Result<bool> {
    let Some(entry) = run.manifest.session(&session.id) else { return Ok(false) };
    if session.load().is_ok_and(|files| files.digests() == entry.sources) && run.report.settings.is_some() {
        return Ok(true);
    }
    // Nothing is shown of a session that was not read.
    let Some(then) = run.document_as_heard(&session.id)? else { return Ok(true) };
    let are_same = |(then, now): (&Unit, &Unit)| then.speaker == now.speaker && then.text == now.text;
    let now = campaign.transcript(session);
    Ok(now.is_ok_and(|now| then.units.len() == now.units.len() && then.units.iter().zip(&now.units).all(are_same)))
}

fn changed(what: &str) -> Error {
    Error::usage(format!("{what} has changed since the last run, so players might see what was taken out"))
        .hinting("run `notarius run` first")
}

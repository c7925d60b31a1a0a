//! Whether the last run still stands for the campaign. What was since deleted, ignored or hidden must not be shown.

use crate::{
    Campaign, Error, Result,
    campaign::{CORRECTIONS_FILE, Corrections, SETTINGS_FILE},
    runs::PublishedRun,
    share::chronicle::Chronicle,
};
use rayon::prelude::*;
use stages::{document::Unit, names::one_line};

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
    let differs = sessions.par_iter().map(|session| {
        let is_same = match (run.document_as_heard(&session.id)?, campaign.transcript(session)) {
            (Some(then), Ok(now)) => are_same(&then.units, &now.units),
            (Some(_), Err(_)) => false,
            // Nothing of it is shown.
            (None, _) => run.manifest.session(&session.id).is_some(),
        };
        Ok((!is_same).then_some(&session.id))
    });
    let differs = differs.collect::<Result<Vec<_>>>()?.into_iter().flatten().next();
    gone.or(differs).map_or(Ok(()), |id| Err(changed(&format!("the transcript of {id}"))))
}

fn are_same(then: &[Unit], now: &[Unit]) -> bool {
    let is_same = |(then, now): (&Unit, &Unit)| {
        then.speaker == now.speaker && (then.text == now.text || one_line(&then.text) == one_line(&now.text))
    };
    then.len() == now.len() && then.iter().zip(now).all(is_same)
}

fn changed(what: &str) -> Error {
    Error::usage(format!("{what} has changed since the last run, so players might see what was taken out"))
        .hinting("run `notarius run` first")
}

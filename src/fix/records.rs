//! Corrections of single records, and hiding: each is tried in a dry walk, which also gives its anchor.

use super::{
    Within,
    fixing::Fixing,
    subjects::{Meant, Subjects},
};
use crate::{Error, Result, campaign::Entry, publish::Manifest};
use stages::dnd::{corrections::Outcome, link::is_named};

impl Fixing<'_> {
    /// `entry` as it is to be written, and the record that it is about. A hidden subject is hidden in every
    /// session, unless `only_here`.
    pub(super) fn anchored(
        &self,
        mut entry: Entry,
        only_here: bool,
        published: &Manifest,
        subjects: &Subjects,
    ) -> Result<(Entry, Option<String>)> {
        entry.require_valid()?;
        entry.session.iter().try_for_each(|id| check_place(published, id, entry.add.as_deref()))?;
        // Trying it on every session would read all their records, so the last run says where to look first.
        let holders = entry.target().map(|id| self.last()?.files_with_id(&id, |_| true)).transpose()?;
        let likely = entry.session.as_deref().or_else(|| Some(holders?.first()?.0));
        let (session, lane, outcome) = match likely.map(|id| self.tried(&entry, Some(id))).transpose()?.flatten() {
            Some(found) => found,
            None => self.tried(&entry, None)?.ok_or_else(|| fits_nothing(&entry))?,
        };
        if let Some(problem) = &outcome.problem {
            return Err(Error::usage(format!("cannot {entry}: {problem}")).hinting("nothing was changed"));
        }
        let added_id = |entry: &Entry| entry.corrections(false).next()?.added_id();
        let is_new = outcome.record == added_id(&entry);
        entry.cites.clone_from(&outcome.cites);
        if let Some(id) = entry.target() {
            (entry.session, entry.lane) = (Some(session), Some(lane));
            entry.anchor.clone_from(&outcome.anchor);
            let subject = subjects.all().find(|it| it.subject.holds(&id)).filter(|_| !only_here);
            entry.everywhere = subject.and_then(|meant| hidden_names(subjects, meant));
        }
        entry.units.clear();
        let record = if is_new { added_id(&entry) } else { outcome.record.clone() };
        Ok((entry, record))
    }

    /// The session and lane that `entry` fits, and what comes of it there.
    fn tried(&self, entry: &Entry, only: Option<&str>) -> Result<Option<(String, String, Outcome)>> {
        let (tried, key) = (self.trial(self.campaign.corrections()?.with_trial(entry), only)?, entry.key());
        let mut files = tried.sessions.iter().flat_map(|session| session.lanes.iter().map(move |file| (session, file)));
        Ok(files.find_map(|(at, (lane, file))| {
            Some((at.id.clone(), lane.clone(), file.summary.corrections.get(&key)?.clone()))
        }))
    }
}

/// Refuses a session or a lane that the last run did not have.
pub fn check_place(published: &Manifest, session: &str, lane: Option<&str>) -> Result<()> {
    let ids = published.sessions.iter().map(|session| session.id.as_str());
    let lanes = &published.session(session).ok_or_else(|| Error::unknown("session", session, ids))?.lanes;
    let unknown = lane.filter(|lane| !lanes.contains_key(*lane));
    unknown.map_or(Ok(()), |lane| Err(Error::unknown("lane", lane, lanes.keys().map(String::as_str))))
}

/// `given`, or the id of its record if it is a subject that has only one.
pub fn only_record(subjects: &Subjects, given: &str) -> Result<String> {
    let meant = subjects.fitting(given, &Within::ItsOwn, None).into_iter().filter(|it| !it.subject.holds(given));
    let appearances = meant.flat_map(|it| &it.subject.appearances);
    let records: Vec<_> = appearances.flat_map(|it| it.records.iter().map(move |id| (id, &it.session))).collect();
    match records[..] {
        [] => Ok(given.to_owned()),
        [(id, _)] => Ok(id.clone()),
        _ => {
            let listed: Vec<_> = records.iter().map(|(id, session)| format!("{id} in {session}")).collect();
            Err(Error::usage(format!("`{given}` has {} records", records.len())).hinting(format!(
                "`notarius fix rename` renames them all; or give the id of one: {}",
                listed.join(", ")
            )))
        }
    }
}

/// The entry that hides a record, or a subject that is given by its name or its linked id.
pub fn hiding(subjects: &Subjects, given: &str, only_here: bool) -> Result<Entry> {
    let entry = Entry { hide: Some(given.to_owned()), ..Entry::default() };
    if let Some(id) = entry.target() {
        let Some(Meant { subject, .. }) = subjects.all().find(|it| it.subject.id == id) else { return Ok(entry) };
        let first = subject.appearances.iter().flat_map(|it| &it.records).next();
        return Ok(Entry { hide: Some(first.unwrap_or(&subject.name).clone()), ..entry });
    }
    if only_here {
        return Err(Error::usage("a name does not tell which session is meant").hinting("give the record's id"));
    }
    // Hiding too much is the lesser harm, so a description hides everyone who has it.
    let meant = subjects.one(given, &Within::EverySession, None)?;
    Ok(Entry { lane: Some(meant.lane.name.clone()), everywhere: hidden_names(subjects, meant), ..entry })
}

/// Its names, without mere descriptions; `None` for someone who has only those.
fn hidden_names(subjects: &Subjects, meant @ Meant { subject, .. }: Meant) -> Option<Vec<String>> {
    let aliases = subject.aliases.iter().filter(|alias| is_named(alias));
    subjects.only_session(meant).is_none().then(|| [&subject.name].into_iter().chain(aliases).cloned().collect())
}

fn fits_nothing(entry: &Entry) -> Error {
    match entry.target() {
        Some(id) => Error::usage(format!("no record has the id `{id}`"))
            .hinting("take the id from a file in out/sessions/; if the transcript has changed, run first"),
        None => {
            Error::usage(format!("cannot {entry}: it fits no record")).hinting("run the campaign, and check the names")
        }
    }
}

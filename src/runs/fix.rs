//! Making a correction: try it in a dry walk, write it with its anchor, and bring `out/` up to date.

use super::{PublishedRun, RunOptions, dry_run::walk_dry};
use crate::{
    Campaign, Error, Result,
    campaign::{Corrections, Entry, Standing},
    model::{Environment, Limits, Models},
    pipeline::{Job, Selection},
    publish::Manifest,
};
use stages::{
    dnd::{
        lane::Lane,
        link::{Subject, is_named},
    },
    names::bare_key,
};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};
use store::Store;

/// What `fix` did.
pub struct Fixed {
    pub entry: Entry,
    /// The record that it applies to.
    pub record: Option<String>,
    /// `None` if `out/` cannot be updated without a model.
    pub report: Option<super::RunReport>,
}

/// The last run's state, with the store held so that no other `fix` comes between.
struct Fixing<'a> {
    campaign: &'a Campaign,
    store: Arc<Store>,
    published: Manifest,
    /// Each lane that lists subjects, with them.
    subjects: Vec<(Arc<Lane>, Vec<Subject>)>,
    selection: Selection,
}

impl Campaign {
    /// Adds `entry` to the corrections if it applies and is valid; otherwise changes nothing.
    /// A hidden NPC or item is hidden in every session, unless `only_here`.
    pub(crate) fn fix(&self, mut entry: Entry, only_here: bool, waiting: impl FnOnce(&str)) -> Result<Fixed> {
        let fixing = Fixing::open(self, waiting)?;
        fixing.resolve(&mut entry)?;
        entry.check().map_err(|(_, message, remedy)| Error::usage(message).hinting(remedy))?;
        fixing.check_names(&mut entry)?;
        let (tried, is_free) = fixing.dry_run(self.corrections_with(Some(&entry))?)?;

        let key = entry.key();
        let files = tried.sessions.iter().flat_map(|session| session.lanes.iter().map(move |file| (session, file)));
        let mut outcomes = files.filter_map(|(at, (lane, file))| Some((at, lane, file.summary.corrections.get(&key)?)));
        let (session, lane, outcome) = outcomes.next().ok_or_else(|| fits_nothing(&entry))?;
        if let Some(problem) = &outcome.problem {
            return Err(Error::usage(format!("cannot {entry}: {problem}")).hinting("nothing was changed"));
        }
        let added_id = |entry: &Entry| entry.corrections(false).next()?.added_id();
        let is_new = outcome.record == added_id(&entry);
        entry.cites.clone_from(&outcome.cites);
        if let Some(id) = entry.target() {
            (entry.session, entry.lane) = (Some(session.id.clone()), Some(lane.clone()));
            entry.anchor.clone_from(&outcome.anchor);
            if entry.hide.is_some() && !only_here {
                entry.everywhere = fixing.names_of(lane, |subject| subject.holds(&id));
            }
        }
        entry.units.clear();
        // Saying the same thing twice in a row adds nothing.
        if self.corrections()?.entries.last() != Some(&entry) {
            self.append_correction(&entry)?;
        }
        let record = if is_new { added_id(&entry) } else { outcome.record.clone() };
        Ok(Fixed { entry, record, report: fixing.update(is_free)? })
    }

    /// Removes a correction: by its number, else the last that is about this id or name, else the last of all.
    pub(crate) fn undo_fix(&self, which: Option<&str>, waiting: impl FnOnce(&str)) -> Result<Fixed> {
        let fixing = self.report(None).is_ok().then(|| Fixing::open(self, waiting)).transpose()?;
        let mut entries = self.corrections()?.entries;
        let is_meant = |(at, entry): &(usize, &Entry)| {
            let (verb, object) = entry.head();
            let mut names = [object]
                .into_iter()
                .filter(|_| verb != "add")
                .chain(entry.everywhere.iter().flatten().map(String::as_str));
            which.is_none_or(|which| {
                which == (at + 1).to_string() || names.any(|name| bare_key(name) == bare_key(which))
            })
        };
        let (at, _) = entries.iter().enumerate().rfind(is_meant).ok_or_else(|| {
            Error::usage(
                which.map_or("there is no correction to undo".into(), |it| format!("there is no correction `{it}`")),
            )
            .hinting("`notarius fix list` shows them with their numbers")
        })?;
        self.remove_correction(at)?;
        let update = |fixing: Fixing| {
            let (_, is_free) = fixing.dry_run(self.corrections()?)?;
            fixing.update(is_free)
        };
        Ok(Fixed { entry: entries.remove(at), record: None, report: fixing.map(update).transpose()?.flatten() })
    }

    /// Every correction, and whether `out/` shows it.
    pub(crate) fn fixes(&self) -> Result<Vec<Standing>> {
        let published = std::fs::read(self.out_dir().join(crate::publish::MANIFEST)).ok();
        let manifest = published.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Ok(self.corrections()?.standings(&manifest))
    }
}

impl<'a> Fixing<'a> {
    fn open(campaign: &'a Campaign, waiting: impl FnOnce(&str)) -> Result<Self> {
        campaign.report(None)?;
        let store = Arc::new(Store::open(&campaign.store_dir(), waiting)?);
        let run = PublishedRun::of(campaign, &store, campaign.published_report(None)?)?;
        let listing = run.lanes().iter().filter(|lane| lane.subjects().is_some());
        let subjects = listing
            .map(|lane| Ok((lane.clone(), run.linked(&lane.name)?.map(|file| file.records).unwrap_or_default())));
        let (subjects, published) = (subjects.collect::<Result<_>>()?, run.manifest);
        // The last run may have had `--model`, and its records are the ones being corrected.
        let choices = [None].into_iter().chain(campaign.settings.extractors().map(|model| Some(model.to_owned())));
        let selection = choices.map(|model| Selection { model, ..Selection::default() }).find(|selection| {
            Job::outline(campaign, selection).is_ok_and(|job| Manifest::models(&job.policies) == published.models)
        });
        Ok(Self { campaign, store, published, subjects, selection: selection.unwrap_or_default() })
    }

    /// What a run with `corrections` would publish, and whether it would need no model.
    fn dry_run(&self, corrections: Corrections) -> Result<(Manifest, bool)> {
        let job = Arc::new(Job::correcting(self.campaign, &self.selection, corrections)?);
        let models = Models::new(self.store.journal().clone(), Limits::default(), Environment::of_user());
        let asks = Arc::new(AtomicBool::new(false));
        let heard = asks.clone();
        let listener = Arc::new(move |_: super::Open<'_>| heard.store(true, Ordering::Relaxed));
        let walked = walk_dry(self.campaign, &self.store, &job, &models, listener)?;
        let is_trusted = job.profiles.iter().all(|profile| Environment::of_user().permits(profile).is_ok());
        Ok((walked.output, is_trusted && !asks.load(Ordering::Relaxed)))
    }

    fn update(self, is_free: bool) -> Result<Option<super::RunReport>> {
        Arc::into_inner(self.store).map_or(Ok(()), Store::close)?;
        let options = RunOptions { selection: self.selection, max_calls: Some(0), ..RunOptions::default() };
        is_free.then(|| self.campaign.run(&options)).transpose()
    }

    /// An NPC or item may be given by its name, its linked id or a record's id. Puts in what the fix needs.
    fn resolve(&self, entry: &mut Entry) -> Result<()> {
        let subjects = || self.subjects.iter().flat_map(|(_, all)| all);
        let people = || self.subjects.iter().filter(|(lane, _)| are_people(lane)).flat_map(|(_, all)| all);
        let with_id = |id: &str| subjects().find(|subject| subject.id == id || subject.holds(id));
        if let Some(npc) = entry.merge.as_deref().and_then(with_id).filter(|it| people().any(|npc| npc.id == it.id))
            && let [only] = &npc.appearances[..]
            && !is_named(&npc.name)
        {
            // By id, one "guard" is meant, and not every session's.
            entry.session.get_or_insert_with(|| only.session.clone());
        }
        for given in entry.merge.iter_mut().chain(&mut entry.into) {
            with_id(given).inspect(|subject| given.clone_from(&subject.name));
        }
        if let Some(given) = &mut entry.hide
            && let Some(subject) = subjects().find(|subject| subject.id == *given)
        {
            given.clone_from(subject.appearances.iter().flat_map(|it| &it.records).next().unwrap_or(&subject.name));
        }
        let Some(given) = entry.reject.as_mut().or(entry.set.as_mut()) else { return Ok(()) };
        let meant = subjects().filter(|subject| subject.id == *given || subject.is_called(given));
        let appearances = meant.flat_map(|subject| &subject.appearances);
        let records: Vec<_> = appearances.flat_map(|it| it.records.iter().map(move |id| (id, &it.session))).collect();
        match records[..] {
            [] => {}
            [(id, _)] => given.clone_from(id),
            _ => {
                let listed: Vec<_> = records.iter().map(|(id, session)| format!("{id} in {session}")).collect();
                return Err(Error::usage(format!("`{given}` has {} records", records.len()))
                    .hinting(format!("give the id of one: {}", listed.join(", "))));
            }
        }
        Ok(())
    }

    /// Refuses a session, lane or name that the campaign does not have, and notes what a name stands for.
    fn check_names(&self, entry: &mut Entry) -> Result<()> {
        if let Some(id) = &entry.session {
            let ids = self.published.sessions.iter().map(|session| session.id.as_str());
            let lanes = &self.published.session(id).ok_or_else(|| Error::unknown("session", id, ids))?.lanes;
            if let Some(lane) = entry.add.as_ref().filter(|lane| !lanes.contains_key(*lane)) {
                return Err(Error::unknown("lane", lane, lanes.keys().map(String::as_str)));
            }
        }
        let hidden = entry.hide.iter().filter(|_| entry.target().is_none());
        let names: Vec<_> = entry.merge.iter().chain(&entry.into).chain(hidden).cloned().collect();
        let Some(first) = names.first() else { return Ok(()) };
        let lanes = &self.subjects;
        let knows = |subjects: &[Subject], name: &str| subjects.iter().any(|subject| subject.is_called(name));
        if let Some((lane, _)) = lanes.iter().find(|(_, all)| names.iter().all(|name| knows(all, name))) {
            entry.lane = Some(lane.name.clone());
            if entry.hide.is_some() {
                let is_own = |subject: &Subject| bare_key(&subject.name) == bare_key(first);
                let by_alias = self.names_of(&lane.name, |subject| subject.is_called(first));
                entry.everywhere = self.names_of(&lane.name, is_own).or(by_alias);
            }
            return Ok(());
        }
        let known = lanes.iter().flat_map(|(_, all)| all).map(|subject| subject.name.as_str());
        Err(match names.iter().find(|name| lanes.iter().all(|(_, all)| !knows(all, name))) {
            Some(name) => Error::unknown("NPC or item", name, known),
            None => Error::usage("an NPC and an item cannot be merged").hinting("give two NPCs or two items"),
        })
    }

    /// The names of the one `meant`, without mere descriptions; `None` for someone who has only those.
    fn names_of(&self, lane: &str, meant: impl Fn(&Subject) -> bool) -> Option<Vec<String>> {
        let (lane, all) = self.subjects.iter().find(|(known, _)| known.name == lane)?;
        let mut meant = all.iter().filter(|subject| meant(subject));
        let has_name = |it: &&Subject| !are_people(lane) || is_named(&it.name) || it.appearances.len() > 1;
        let subject = meant.next().filter(|_| meant.next().is_none()).filter(has_name)?;
        Some([&subject.name].into_iter().chain(subject.aliases.iter().filter(|it| is_named(it))).cloned().collect())
    }
}

fn are_people(lane: &Lane) -> bool {
    lane.subjects().is_some_and(|subjects| subjects.are_people)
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

//! Making a correction: find what it is about, write it so that it lasts, and bring `out/` up to date.

mod by_name;
mod changes;
mod hiding;
mod records;
mod request;
mod subjects;
mod undo;

pub use changes::{Changes, RecordChanges};
pub use request::{Fix, Fixed, Within, unit_range};

use crate::{
    Campaign, Error, Result, RunOptions, RunReport, Standing,
    campaign::{BUILTIN, Corrections, Entry},
    model::{Environment, Limits, Models},
    pipeline::{Job, Selection},
    publish::Manifest,
    runs::{Open, PublishedRun, walk_dry},
};
use by_name::ByName;
use stages::{
    dnd::spellings::Spelling,
    names::{Names, key, one_line},
};
use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};
use store::Store;
use subjects::Subjects;

/// The last run, with the store held so that no other `fix` comes between.
struct Fixing<'a> {
    campaign: &'a Campaign,
    store: Arc<Store>,
    report: RunReport,
    selection: Selection,
    /// False once it is known that a run would need no model.
    may_ask: Cell<bool>,
}

impl Campaign {
    /// Saves `fix` in `corrections.toml` and brings `out/` up to date, with no model call. One that fits nothing
    /// or is not valid is refused, and changes nothing. `waiting` hears who holds the store, if anyone does.
    pub fn fix(&self, fix: &Fix, waiting: impl FnOnce(&str)) -> Result<Fixed> {
        let needs_a_run = !matches!(fix, Fix::Spellings(_) | Fix::Dismiss(_) | Fix::Undo(_));
        let fixing = (needs_a_run || self.published_report(None).is_ok_and(|report| report.manifest.is_some()))
            .then(|| Fixing::open(self, waiting))
            .transpose()?;
        let corrections = self.corrections()?;
        let (first, entries, record) = if let Fix::Undo(which) = fix {
            let places = undo::meant(&corrections.entries, which.as_deref())?;
            self.remove_corrections(places.clone())?;
            (places.start, corrections.entries[places].to_vec(), None)
        } else if let (Fix::Unhide(given), Some(fixing)) = (fix, &fixing) {
            let run = PublishedRun::of(self, &fixing.store, fixing.report.clone())?;
            let places = hiding::hides_of(given, &corrections.entries, &Subjects::of(&run, Names::default())?)?;
            places.iter().rev().try_for_each(|&at| self.remove_corrections(at..at + 1))?;
            (places[0], places.iter().map(|&at| corrections.entries[at].clone()).collect(), None)
        } else {
            let (entries, record) = match fixing.as_ref().filter(|_| needs_a_run) {
                Some(fixing) => fixing.entries(fix, &corrections)?,
                None => (about_words(fix, &corrections, &self.settings.characters())?, None),
            };
            // Saying the same thing twice in a row adds nothing.
            let is_new = !corrections.entries.ends_with(&entries);
            is_new.then(|| self.append_corrections(&entries)).transpose()?;
            (corrections.entries.len() - if is_new { 0 } else { entries.len() }, entries, record)
        };
        let (report, changes) = fixing.map(|fixing| fixing.update(corrections)).transpose()?.flatten().unzip();
        let corrections = (first + 1..).zip(entries.iter().map(Entry::to_string)).collect();
        Ok(Fixed { corrections, record, changes: changes.unwrap_or_default(), report, entries })
    }

    /// Every correction, and whether `out/` shows it.
    pub fn fixes(&self) -> Result<Vec<Standing>> {
        let published = std::fs::read(self.out_dir().join(crate::publish::MANIFEST)).ok();
        let manifest = published.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Ok(self.corrections()?.standings(&manifest))
    }
}

/// The entries for a fix that needs no records, less what the corrections already say.
fn about_words(fix: &Fix, corrections: &Corrections, party: &Names) -> Result<Vec<Entry>> {
    let lines = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| one_line(text)));
    let of = |Spelling { name, heard }: &Spelling| {
        (Some(one_line(name)), Entry { heard: Some(lines(heard)), ..Entry::default() })
    };
    let mut entries = match fix {
        Fix::Spellings(all) => {
            let (alone, spelt): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.heard.is_empty());
            let names = Some(Vec::from_iter(alone.iter().map(|it| one_line(&it.name)))).filter(|it| !it.is_empty());
            let spelt = spelt.into_iter().map(of).map(|(spelling, entry)| Entry { spelling, ..entry });
            spelt.chain(names.map(|names| Entry { names: Some(names), ..Entry::default() })).collect()
        }
        Fix::Dismiss(all) => all.iter().map(of).map(|(dismiss, entry)| Entry { dismiss, ..entry }).collect(),
        _ => Vec::new(),
    };
    entries.iter().try_for_each(checked)?;
    for Entry { spelling, heard, .. } in &entries {
        let is_character = |words: &&String| party.entries().iter().any(|it| key(&it.name) == key(words));
        let mut respelt =
            heard.iter().flatten().filter(|words| spelling.as_ref().is_some_and(|name| key(name) != key(words)));
        if let Some(character) = respelt.find(is_character) {
            return Err(Error::usage(format!("{character} is a player character's name, and so is taken to be right"))
                .hinting("if it is not, correct it under [[party]] in notarius.toml first"));
        }
    }
    entries.retain_mut(|entry| corrections.keep_news(entry));
    Ok(entries)
}

fn checked(entry: &Entry) -> Result<()> {
    entry.check().map_err(|(_, message, remedy)| Error::usage(message).hinting(remedy))
}

impl<'a> Fixing<'a> {
    fn open(campaign: &'a Campaign, waiting: impl FnOnce(&str)) -> Result<Self> {
        campaign.report(None)?;
        let store = Arc::new(Store::open(&campaign.store_dir(), waiting)?);
        let report = campaign.published_report(None)?;
        // The last run may have had `--model`, and its records are the ones being corrected.
        let choices = [None].into_iter().chain(campaign.settings.extractors().map(|model| Some(model.to_owned())));
        let selection = choices.map(|model| Selection { model, ..Selection::default() }).find(|selection| {
            let models = |job: Job| Manifest::models(&job.policies) == Manifest::models(&report.policies);
            Job::outline(campaign, selection).is_ok_and(models)
        });
        let may_ask = campaign.settings.extractors().any(|model| model != BUILTIN).into();
        Ok(Self { campaign, store, report, selection: selection.unwrap_or_default(), may_ask })
    }

    /// The entries for a fix of subjects or records, and the record that it is about.
    fn entries(&self, fix: &Fix, corrections: &Corrections) -> Result<(Vec<Entry>, Option<String>)> {
        let (campaign, run) = (self.campaign, PublishedRun::of(self.campaign, &self.store, self.report.clone())?);
        let subjects = Subjects::of(&run, campaign.settings.glossary.iter().cloned().collect())?;
        let within = match fix {
            Fix::Rename { within, .. } | Fix::Merge { within, .. } | Fix::Reject { within, .. } => within,
            _ => &Within::ItsOwn,
        };
        if let Within::Session(id) = within {
            records::check_place(&run.manifest, id, None)?;
        }
        let by_name = ByName { subjects: &subjects, corrections, party: campaign.settings.characters(), within };
        let mut record = None;
        let mut of_record = |entry: Entry, only_here| {
            let (entry, id) = self.anchored(entry, only_here, &run.manifest, &subjects)?;
            record = id;
            Ok(entry)
        };
        let edit = |fields: &stages::dnd::lane::JsonFields, units: &Vec<_>| Entry {
            fields: (!fields.is_empty()).then(|| fields.clone()),
            units: units.clone(),
            ..Entry::default()
        };
        let entries = match fix {
            Fix::Rename { name, to, .. } => vec![by_name.rename(name, to)?],
            Fix::Merge { names, into, .. } => by_name.merge(names, into)?,
            Fix::MergePairs(pairs) => by_name.merge_pairs(pairs)?,
            Fix::Reject { what, .. } => {
                let one = |given: &String| {
                    let entry = Entry { reject: Some(given.clone()), ..Entry::default() };
                    match entry.target().is_some_and(|id| subjects.all().all(|it| it.subject.id != id)) {
                        true => of_record(entry, true),
                        false => by_name.reject(given),
                    }
                };
                what.iter().map(one).collect::<Result<_>>()?
            }
            Fix::Set { id, fields, units } => {
                vec![of_record(Entry { set: Some(records::only_record(&subjects, id)?), ..edit(fields, units) }, true)?]
            }
            Fix::Add { session, lane, fields, units } => {
                vec![of_record(
                    Entry { add: Some(lane.clone()), session: Some(session.clone()), ..edit(fields, units) },
                    true,
                )?]
            }
            Fix::Hide { what, only_here } => {
                let entry = of_record(records::hiding(&subjects, what, *only_here)?, *only_here)?;
                vec![Entry { lines: hiding::lines_covered(&entry, &run, &subjects)?, ..entry }]
            }
            Fix::Spellings(_) | Fix::Dismiss(_) | Fix::Undo(_) | Fix::Unhide(_) => Vec::new(),
        };
        entries.iter().try_for_each(checked)?;
        Ok((entries, record))
    }

    /// What a run with `corrections` would publish. It also finds out whether that run would need a model.
    fn dry_run(&self, corrections: Corrections) -> Result<Manifest> {
        let job = Arc::new(Job::correcting(self.campaign, &self.selection, corrections)?);
        let models = Models::new(self.store.journal().clone(), Limits::default(), Environment::of_user());
        let asks = Arc::new(AtomicBool::new(false));
        let heard = asks.clone();
        let listener = Arc::new(move |_: Open<'_>| heard.store(true, Ordering::Relaxed));
        let walked = walk_dry(self.campaign, &self.store, &job, &models, listener)?;
        let is_trusted = job.profiles.iter().all(|profile| Environment::of_user().permits(profile).is_ok());
        self.may_ask.set(!is_trusted || asks.load(Ordering::Relaxed));
        Ok(walked.output)
    }

    /// Runs, unless that needs a model. No correction reaches a prompt, so the `earlier` ones tell whether it
    /// does, and their results are at hand.
    fn update(self, earlier: Corrections) -> Result<Option<(RunReport, Changes)>> {
        if self.may_ask.get() {
            self.dry_run(earlier)?;
        }
        let Self { campaign, store, report: before, selection, may_ask } = self;
        Arc::into_inner(store).map_or(Ok(()), Store::close)?;
        if may_ask.get() {
            return Ok(None);
        }
        let report = campaign.run(&RunOptions { selection, max_calls: Some(0), ..RunOptions::default() })?;
        let store = Store::open(&campaign.store_dir(), |_| {})?;
        let [was, now] = [before, report.clone()].map(|report| PublishedRun::of(campaign, &store, report));
        // The correction is made, even if a clean-up has since taken the run before it.
        let changes = was.ok().zip(now.ok()).map(|(was, now)| Changes::between(&was, &now)).transpose()?;
        Ok(Some((report, changes.unwrap_or_default())))
    }
}

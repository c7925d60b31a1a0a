//! Turns each form into a [`Fix`], and tells what came of it. Nothing else here writes.

use super::{Input, Outcome, Server, records::saved_form};
use crate::{
    Campaign, Error, Fix, Fixed, Result, Status, Within,
    campaign::Entry,
    fix::unit_range,
    serve::current::await_store,
    share::{
        chronicle::Chronicle,
        site::{LiveSite, counted},
    },
    spellings::Spelling,
    sync::lock,
};
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use minijinja::{Value, context, value::Serde};
use stages::dnd::lane::JsonFields;
use std::collections::HashSet;

pub const CORRECTIONS_PAGE: &str = "live/corrections.html";
const MOST_NAMED: usize = 3;

/// The fixes of one form, and what has come of them so far.
pub struct Correcting {
    campaign: Campaign,
    made: Vec<Fixed>,
    pub refused: Vec<Error>,
}

impl Server {
    pub(super) fn correct(&self, action: &str, form: &Input) -> Result<Response> {
        let _one_at_a_time = lock(&self.correcting);
        let (id, within) = (form.one("id").to_owned(), Within::ItsOwn);
        let text = |name| form.one(name).trim().to_owned();
        let mut correcting = match self.campaign() {
            Ok(campaign) => Correcting { campaign, made: Vec::new(), refused: Vec::new() },
            Err(error) => return Ok(self.go_to("index.html", Some(Outcome::from(&error)))),
        };
        let done = match action {
            "save" => {
                let seen = lock(&self.current).view(false);
                let saved = seen.and_then(|seen| correcting.make(edit(&seen.view.chronicle, form)?));
                if let Err(refusal) = &saved
                    && let Ok(page) = self.refused_form(form, refusal)
                {
                    return Ok(page);
                }
                saved
            }
            "reject" => correcting.make(Fix::Reject { what: vec![id], within }),
            "hide" => correcting.make(Fix::Hide { what: id, only_here: false }),
            "rename" => correcting.make(Fix::Rename { name: id, to: text("to"), within }),
            "merge" => correcting.make(Fix::Merge { names: vec![id], into: text("into"), within }),
            "respell" => {
                let heard = form.one("heard").split(',').map(str::trim).filter(|words| !words.is_empty());
                correcting
                    .make(Fix::Spellings(vec![Spelling { name: text("name"), heard: heard.map(Into::into).collect() }]))
            }
            "spellings" => self.decide_spellings(&mut correcting, form),
            "duplicates" => self.decide_duplicates(&mut correcting, form),
            "undo" => correcting.undo(form.all("key").collect()),
            _ => return Ok(StatusCode::NOT_FOUND.into_response()),
        };
        correcting.refused.extend(done.err());

        let record = correcting.made.iter().find_map(|fixed| fixed.record.as_ref());
        let anchor = record.map(|id| format!("#r-{id}")).unwrap_or_default();
        let outcome = Outcome { came_from: text("back") + &anchor, ..correcting.outcome(action == "undo") };
        let page = self.with_site("", false, None, |site| Ok(next_page(site, action, form)))?;
        Ok(self.go_to(&(page + &anchor), Some(outcome)))
    }

    pub(super) fn corrections_page(&self, site: &LiveSite) -> Result<String> {
        let campaign = self.campaign()?;
        let fixes = campaign.corrections()?.entries.into_iter().zip(campaign.fixes()?);
        let fixes = fixes.map(|(entry, standing)| Value::from((entry.key(), Serde(&standing))));
        site.own_page("corrections.html", "Corrections", context! { fixes => fixes.collect::<Value>() })
    }
}

impl Correcting {
    pub fn make(&mut self, fix: Fix) -> Result<()> {
        await_store(&self.campaign)?;
        self.made.push(self.campaign.fix(&fix, |_| {})?);
        Ok(())
    }

    /// By their keys, since their numbers may have changed since the page was shown.
    fn undo(&mut self, keys: HashSet<&str>) -> Result<()> {
        let (entries, mut left) = (self.campaign.corrections()?.entries, keys);
        let numbers: Vec<_> = (1..=entries.len()).rev().filter(|at| left.remove(&*entries[at - 1].key())).collect();
        if numbers.is_empty() {
            return Err(Error::usage("that correction has been undone already"));
        }
        let mut runs = numbers.chunk_by(|later, earlier| *later == earlier + 1);
        runs.try_for_each(|run| self.make(Fix::Undo(Some(format!("{}-{}", run[run.len() - 1], run[0])))))
    }

    fn outcome(&self, is_undo: bool) -> Outcome {
        let corrections: Vec<_> = self.made.iter().flat_map(|fixed| &fixed.corrections).collect();
        let done = if is_undo { "Undone" } else { "Saved" };
        let mut lines = match corrections.len() {
            0 if self.refused.is_empty() => vec!["There is nothing new to save".to_owned()],
            ..=MOST_NAMED => corrections.iter().map(|(_, words)| format!("{done}: {words}")).collect(),
            many => vec![format!("{done}: {many} corrections")],
        };
        let lanes = self.made.iter().flat_map(|fixed| fixed.changes.records.values());
        let records: usize = lanes.map(|lane| lane.changed + lane.added + lane.removed).sum();
        let sessions: HashSet<_> = self.made.iter().flat_map(|fixed| &fixed.changes.sessions).collect();
        lines.extend(self.made.last().map(|last| match &last.report {
            Some(report) if report.status != Status::Complete => "Some work failed, as the plan shows".to_owned(),
            Some(_) if records == 0 => "No record changed".to_owned(),
            Some(_) => format!(
                "{} changed, in {}",
                counted(records as u64, "record"),
                counted(sessions.len() as u64, "session")
            ),
            None => "It shows after the next run, which needs a model: see the plan".to_owned(),
        }));
        lines.extend(self.refused.iter().flat_map(|error| Outcome::from(error).lines));
        let entries = self.made.iter().filter(|_| !is_undo).flat_map(|fixed| &fixed.entries);
        Outcome {
            lines,
            is_error: !self.refused.is_empty(),
            undo: entries.map(Entry::key).collect(),
            ..Outcome::default()
        }
    }
}

/// Only what differs from the record is set, so that a better extraction of its other fields still counts.
fn edit(chronicle: &Chronicle, sent: &Input) -> Result<Fix> {
    let saved = saved_form(chronicle, sent)?;
    let typed = saved.filled(|name| sent.all(name).collect());
    let ranges = typed.lines.split(',').filter(|_| typed.lines != saved.lines).map(unit_range);
    let units: Vec<_> =
        ranges.collect::<Result<_, _>>().map_err(|hint| Error::usage("those are no lines").hinting(hint))?;
    let Some(entry) = saved.entry else {
        let (session, lane) = (chronicle.sessions[saved.session].id.clone(), saved.lane.name.clone());
        return Ok(Fix::Add { session, lane, fields: typed.values, units });
    };
    let fields: JsonFields = typed.values.into_iter().filter(|(name, value)| saved.values[name] != *value).collect();
    if fields.is_empty() && units.is_empty() && !entry.is_rejected {
        return Err(Error::usage("the form says what the record says already").hinting("change a field, or cancel"));
    }
    Ok(Fix::Set { id: entry.id.clone(), fields, units })
}

/// The page that the form was opened from. A subject's page moves when it is renamed or merged, and goes when it
/// is rejected.
fn next_page(site: &LiveSite, action: &str, form: &Input) -> String {
    let (back, anchor) = form.one("back").split_once('#').unwrap_or((form.one("back"), ""));
    let subject = match action {
        "merge" | "rename" => site.page_of_subject(form.one("id")).or_else(|| site.page_of_subject(form.one("into"))),
        _ => None,
    };
    let is_own = [CORRECTIONS_PAGE, super::proposals::SPELLINGS_PAGE].contains(&back);
    let is_plain = anchor.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let anchor = if is_plain && !anchor.is_empty() { format!("#{anchor}") } else { String::new() };
    let index = back.split_once('/').map(|(folder, _)| format!("campaign/{folder}.html")).filter(|page| site.has(page));
    let back = (is_own || site.has(back)).then(|| format!("{back}{anchor}"));
    subject.or(back).or(index).unwrap_or_else(|| "index.html".to_owned())
}

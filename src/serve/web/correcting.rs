//! Turns each form into a [`Fix`], and tells what came of it. Nothing else here writes.

use super::{
    Input, Outcome, Server,
    records::saved_form,
    responses::{CORRECTIONS_PAGE, SPELLINGS_PAGE},
};
use crate::{
    Campaign, Error, Fix, Fixed, Result, Status, Within,
    campaign::Entry,
    fix::unit_range,
    numbers::counted,
    share::{AlsoHidden, chronicle::Chronicle, site::LiveSite},
    spellings::Spelling,
};
use axum::response::Response;
use minijinja::{Value, context, value::Serde};
use stages::dnd::lane::JsonFields;
use store::lock;

const MOST_NAMED: usize = 3;

impl Server {
    pub(super) fn correct(&self, action: &str, form: &Input) -> Result<Response> {
        let _one_at_a_time = lock(&self.correcting);
        let made = self.campaign().and_then(|campaign| {
            let fixed = self.carry_out(&campaign, action, form)?;
            let is_removal = ["undo", "unhide"].contains(&action);
            let mut outcome = if is_removal { told("Undone", &fixed) } else { saved(&campaign, &fixed)? };
            outcome.unhidden = (action == "unhide").then(|| form.one("id").to_owned());
            if action == "hide" && fixed.is_about_subject() {
                let view = lock(&self.current).view(false)?.view;
                outcome.lines.extend(AlsoHidden::in_words(&view.also_hidden(&campaign, &fixed)?));
            }
            // A subject's hide is tied to one of its records, which is not where the user was.
            let record = fixed.record.filter(|id| action == "save" || id == form.one("id"));
            Ok((outcome, record.map(|id| format!("#r-{id}"))))
        });
        let (outcome, anchor) = match made {
            Ok((outcome, anchor)) => (outcome, anchor.unwrap_or_default()),
            Err(refusal)
                if action == "save"
                    && let Ok(page) = self.refused_form(form, &refusal) =>
            {
                return Ok(page);
            }
            Err(refusal) => (Outcome::from(&refusal), String::new()),
        };
        let page = self.with_site("", false, None, |site| Ok(next_page(site, action, form)))?;
        let came_from = format!("{}{anchor}", form.one("back"));
        Ok(self.go_to(&(page + &anchor), Some(Outcome { came_from, ..outcome })))
    }

    fn carry_out(&self, campaign: &Campaign, action: &str, form: &Input) -> Result<Fixed> {
        let text = |name| form.one(name).trim().to_owned();
        let (id, within) = (text("id"), Within::ItsOwn);
        let fix = match action {
            "save" => edit(&lock(&self.current).view(false)?.view.chronicle, form)?,
            "reject" => Fix::Reject { what: vec![id], within },
            "hide" => Fix::Hide { what: id, only_here: false },
            "unhide" => Fix::Unhide(id),
            "rename" => Fix::Rename { name: id, to: text("to"), within },
            "merge" => Fix::Merge { names: vec![id], into: text("into"), within },
            "respell" => {
                let heard = form.one("heard").split(',').map(str::trim).filter(|words| !words.is_empty());
                Fix::Spellings(vec![Spelling { name: text("name"), heard: heard.map(Into::into).collect() }])
            }
            "undo" => undoing(campaign, &form.all("key").collect::<Vec<_>>())?,
            "spellings" => return self.decide_spellings(campaign, form),
            "duplicates" => return self.decide_duplicates(campaign, form),
            _ => return Err(Error::usage(format!("there is no form `{action}`"))),
        };
        Self::make(campaign, &fix)
    }

    pub(super) fn corrections_page(&self, site: &LiveSite) -> Result<String> {
        let campaign = self.campaign()?;
        let fixes = campaign.corrections()?.entries.into_iter().zip(campaign.fixes()?);
        let fixes = fixes.map(|(entry, standing)| Value::from((entry.key(), Serde(&standing))));
        site.own_page("corrections.html", "Corrections", context! { fixes => fixes.collect::<Value>() })
    }
}

/// The corrections are given by their keys, since their numbers may have changed since the page was shown.
fn undoing(campaign: &Campaign, keys: &[&str]) -> Result<Fix> {
    let all: Vec<_> = campaign.corrections()?.entries.iter().map(Entry::key).collect();
    let first = all.windows(keys.len().max(1)).rposition(|run| run == keys).ok_or_else(|| {
        Error::usage("that has been undone or changed since").hinting("the Corrections page lists what is left")
    })?;
    Ok(Fix::Undo(Some(format!("{}-{}", first + 1, first + keys.len()))))
}

/// The keys are those of the entries as they are read back, since writing them may reorder their fields.
fn saved(campaign: &Campaign, fixed: &Fixed) -> Result<Outcome> {
    let entries = campaign.corrections()?.entries;
    let undo = fixed.corrections.iter().filter_map(|(number, _)| entries.get(number - 1)).map(Entry::key);
    Ok(Outcome { undo: undo.collect(), ..told("Saved", fixed) })
}

fn told(done: &str, Fixed { corrections, changes, report, .. }: &Fixed) -> Outcome {
    let mut lines = match corrections.len() {
        0 => vec!["There is nothing new to save".to_owned()],
        1..=MOST_NAMED => corrections.iter().map(|(_, words)| format!("{done}: {words}")).collect(),
        many => vec![format!("{done}: {many} corrections")],
    };
    let records: usize = changes.records.values().map(|lane| lane.changed + lane.added + lane.removed).sum();
    let sessions = counted(changes.sessions.len() as u64, "session");
    lines.push(match report {
        Some(report) if report.status != Status::Complete => "Some work failed, as the plan shows".to_owned(),
        Some(_) if records == 0 => "No record changed".to_owned(),
        Some(_) => format!("{} changed, in {sessions}", counted(records as u64, "record")),
        None => "It shows after the next run, which needs a model: see the plan".to_owned(),
    });
    Outcome { lines, ..Outcome::default() }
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
    let is_own = [CORRECTIONS_PAGE, SPELLINGS_PAGE].contains(&back);
    let is_plain = anchor.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let anchor = if is_plain && !anchor.is_empty() { format!("#{anchor}") } else { String::new() };
    let index = back.split_once('/').map(|(folder, _)| format!("campaign/{folder}.html")).filter(|page| site.has(page));
    let back = (is_own || site.has(back)).then(|| format!("{back}{anchor}"));
    subject.or(back).or(index).unwrap_or_else(|| "index.html".to_owned())
}

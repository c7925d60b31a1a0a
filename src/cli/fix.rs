//! `notarius fix`.

use super::{Context, screen::safe};
use crate::{Result, Status, campaign::Entry, runs::Fixed};
use serde_json::{Value, json};
use stages::document::UnitId;
use std::process::ExitCode;

/// Correct a record, for good and without a model call
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius fix reject 3f9a1c07b2e4
  notarius fix set 3f9a1c07b2e4 caster=Wren spell=\"Mage Hand\"
  notarius fix add s02 spells caster=Wren spell=Bless --units 41-43
  notarius fix merge \"the ferryman\" \"Oda Fenwright\"
  notarius fix hide \"Oda Fenwright\"
  notarius fix undo")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Move a record to `rejected`
    Reject {
        /// The record's id, or the name of an NPC or item that has only one
        id: String,
    },
    /// Change a record's fields, or bring back a rejected one
    Set {
        /// The record's id, or the name of an NPC or item that has only one
        id: String,
        #[command(flatten)]
        edit: Edit,
    },
    /// Add a record that was missed
    #[command(mut_arg("units", |units| units.required(true)))]
    Add {
        /// The session's id
        session: String,
        /// Such as `spells` or `npcs`
        lane: String,
        #[command(flatten)]
        edit: Edit,
    },
    /// Make one NPC or item of two
    Merge {
        /// The name that becomes an alias
        name: String,
        /// The name that stays
        into: String,
        /// Only in this session, as for "the stranger"
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Keep a record from the players; an NPC or item, in every session
    Hide {
        /// A record's id, or the name of an NPC or item
        #[arg(value_name = "ID|NAME")]
        what: String,
        /// Hide an NPC or item only in the session of this id
        #[arg(long)]
        only_here: bool,
    },
    /// Show the corrections, and which are not in force
    List,
    /// Remove a correction; by default the last
    Undo {
        /// Its number in the list, or the id or name that it is about
        #[arg(value_name = "NUMBER|ID|NAME")]
        which: Option<String>,
    },
}

#[derive(clap::Args)]
struct Edit {
    /// An empty value is null; a list is `a,b` or JSON
    #[arg(value_name = "FIELD=VALUE", value_parser = field)]
    fields: Vec<(String, String)>,
    /// The ids of the cited lines, such as 12-14,20 (`notarius read` shows them)
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = range)]
    units: Vec<[UnitId; 2]>,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let campaign = context.campaign()?;
    let waiting = |holder: &str| context.screen.waiting_for(holder);
    let given = |text: &String| Some(text.clone());
    let entry = match &args.action {
        Action::List => return list(context, &campaign.fixes()?),
        Action::Undo { which } => return show(context, "Removed", &campaign.undo_fix(which.as_deref(), waiting)?),
        Action::Reject { id } => Entry { reject: given(id), ..Entry::default() },
        Action::Set { id, edit } => Entry { set: given(id), ..edit.entry() },
        Action::Add { session, lane, edit } => Entry { add: given(lane), session: given(session), ..edit.entry() },
        Action::Merge { name, into, session } => {
            Entry { merge: given(name), into: given(into), session: session.clone(), ..Entry::default() }
        }
        Action::Hide { what, .. } => Entry { hide: given(what), ..Entry::default() },
    };
    let only_here = matches!(args.action, Action::Hide { only_here: true, .. });
    if only_here && entry.target().is_none() {
        return Err(crate::Error::usage("a name does not tell which session is meant").hinting("give the record's id"));
    }
    show(context, "Saved", &campaign.fix(entry, only_here, waiting)?)
}

fn show(context: &Context, done: &str, Fixed { entry, record, report }: &Fixed) -> Result<ExitCode> {
    report.iter().flat_map(|report| &report.notices).for_each(|notice| context.screen.notice(notice));
    let is_current = report.as_ref().is_some_and(|report| report.status == Status::Complete);
    context.screen.show(&json!({"fix": entry, "record": record, "out_is_current": is_current}), || {
        let added = record.as_ref().filter(|_| entry.add.is_some()).map(|id| format!(", as the record {id}"));
        let next = if is_current { "out/ is up to date." } else { "Run `notarius run` to bring out/ up to date." };
        format!("{done}: {}{}.\n{next}", safe(&entry.to_string()), added.unwrap_or_default())
    })
}

fn list(context: &Context, fixes: &[crate::Standing]) -> Result<ExitCode> {
    context.screen.show(&json!({"corrections": fixes}), || {
        let lines = fixes.iter().map(|fix| {
            let problem = fix.problem.as_ref().map(|problem| format!("     not in force: {}\n", safe(problem)));
            format!("{:>3}  {}\n{}", fix.number, safe(&fix.correction), problem.unwrap_or_default())
        });
        if fixes.is_empty() { "There are no corrections.".to_owned() } else { lines.collect() }
    })
}

impl Edit {
    fn entry(&self) -> Entry {
        let fields = self.fields.iter().map(|(field, value)| (field.clone(), Value::from(value.as_str())));
        Entry {
            fields: (!self.fields.is_empty()).then(|| fields.collect()),
            units: self.units.clone(),
            ..Entry::default()
        }
    }
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let (field, value) = text.split_once('=').ok_or("write FIELD=VALUE, with quotes around a value that has spaces")?;
    Ok((field.trim().to_owned(), value.to_owned()))
}

fn range(text: &str) -> Result<[UnitId; 2], &'static str> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let id = |id: &str| id.trim().parse().ok().filter(|id| *id >= 0).ok_or("give ids such as 12-14,20");
    Ok([id(first)?, id(last)?])
}

//! `notarius fix`.

use super::{
    Context,
    prose::{clipped, counted, number, wrapped},
    screen::safe,
};
use crate::{
    Campaign, Changes, Fix, Fixed, RecordChanges, Result, Status, Within, fix::unit_range, share::Audience,
    spellings::Spelling,
};
use serde_json::{Value, json};
use stages::{dnd::lane::JsonFields, document::UnitId};
use std::process::ExitCode;

/// Correct a name or a record, for good and without a model call
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius fix spelling Isembard Izenbart \"Eason Bard\"
  notarius fix rename Oda \"Oda Fenwright\"
  notarius fix merge \"the ferryman\" \"Oda Fenwright\"
  notarius fix set 3f9a1c07b2e4 caster=Wren spell=\"Mage Hand\"
  notarius fix add s02 spells caster=Wren spell=Bless --units 41-43")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say that some words, as heard, mean a name
    Spelling {
        /// The right spelling
        name: String,
        /// As the transcripts have it
        #[arg(required = true)]
        heard: Vec<String>,
    },
    /// Give an NPC, item or other subject another name
    Rename {
        /// Its name or id
        old: String,
        new: String,
        #[command(flatten)]
        sessions: Sessions,
    },
    /// Make one subject of several
    Merge {
        /// The names or ids of those that become aliases
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
        /// The subject that stays, a player character, or a new name
        into: String,
        #[command(flatten)]
        sessions: Sessions,
    },
    /// Move a record, or all of a subject's, to `rejected`
    Reject {
        /// A record's id, or a subject's name or id
        #[arg(value_name = "ID|NAME", required = true)]
        what: Vec<String>,
        #[command(flatten)]
        sessions: Sessions,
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
    /// Keep a record from the players; an NPC or item, in every session
    Hide {
        /// A record's id, or the name of an NPC or item
        #[arg(value_name = "ID|NAME")]
        what: String,
        /// Hide an NPC or item only in the session of this id
        #[arg(long)]
        only_here: bool,
    },
    /// Let players see a record or a subject again
    Unhide {
        /// As for `hide`
        #[arg(value_name = "ID|NAME")]
        what: String,
    },
    /// Show the corrections, and which are not in force
    List,
    /// Remove a correction; by default the last
    Undo {
        /// Its number in the list, a range such as 3-7, or the id or name that it is about
        #[arg(value_name = "NUMBER|ID|NAME")]
        which: Option<String>,
    },
}

#[derive(clap::Args)]
struct Sessions {
    /// The one in this session, as for "the stranger"
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Take a description such as "the ferryman" for one person in all sessions
    #[arg(long, conflicts_with = "session")]
    every_session: bool,
}

#[derive(clap::Args)]
struct Edit {
    /// An empty value is null; a list is `a,b` or JSON
    #[arg(value_name = "FIELD=VALUE", value_parser = field)]
    fields: Vec<(String, String)>,
    /// The ids of the cited lines, such as 12-14,20 (`notarius read` shows them)
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = unit_range)]
    units: Vec<[UnitId; 2]>,
}

const MOST_SHOWN: usize = 6;

pub fn main(context: &Context, args: Args) -> Result<ExitCode> {
    let campaign = context.campaign()?;
    let fix = match args.action {
        Action::List => return list(context, &campaign.fixes()?),
        Action::Undo { which } => Fix::Undo(which),
        Action::Spelling { name, heard } => Fix::Spellings(vec![Spelling { name, heard }]),
        Action::Rename { old, new, sessions } => Fix::Rename { name: old, to: new, within: sessions.within() },
        Action::Merge { names, into, sessions } => Fix::Merge { names, into, within: sessions.within() },
        Action::Reject { what, sessions } => Fix::Reject { what, within: sessions.within() },
        Action::Set { id, edit } => Fix::Set { id, fields: edit.fields(), units: edit.units },
        Action::Add { session, lane, edit } => Fix::Add { session, lane, fields: edit.fields(), units: edit.units },
        Action::Unhide { what } => Fix::Unhide(what),
        Action::Hide { what, only_here } => Fix::Hide { what, only_here },
    };
    apply(context, &campaign, &fix)
}

/// Makes `fix`, and says what it changed.
pub fn apply(context: &Context, campaign: &Campaign, fix: &Fix) -> Result<ExitCode> {
    let told = campaign.report(None).map(|last| last.notices).unwrap_or_default();
    let fixed = campaign.fix(fix, |it| context.screen.waiting_for(it))?;
    let is_current = fixed.report.as_ref().is_some_and(|report| report.status == Status::Complete);
    let also_hidden = match is_current && matches!(fix, Fix::Hide { .. }) && fixed.is_about_subject() {
        true => campaign.view(Audience::GameMaster, |_| {})?.also_hidden(campaign, &fixed)?,
        false => Default::default(),
    };
    let Fixed { corrections, record, changes, report, entries } = fixed;
    let notices = report.iter().flat_map(|report| &report.notices);
    notices.filter(|notice| !told.contains(notice)).for_each(|notice| context.screen.notice(notice));
    let data = json!({
        "also_hidden": also_hidden,
        "fix": entries.first(), "fixes": entries, "record": record, "changes": changes, "out_is_current": is_current
    });
    context.screen.show(&data, || {
        let is_undo = matches!(fix, Fix::Undo(_) | Fix::Unhide(_));
        let done = if is_undo { "Removed" } else { "Saved" };
        let added = record.filter(|_| matches!(fix, Fix::Add { .. })).map(|id| format!(", as the record {id}"));
        let mut text = match &corrections[..] {
            [] => "There is nothing new to save.\n".to_owned(),
            [(_, only)] => format!("{done}: {}{}.\n", safe(only), added.unwrap_or_default()),
            [(first, _), .., (last, _)] => {
                let undo = if is_undo {
                    String::new()
                } else {
                    format!(" (`notarius fix undo {first}-{last}` takes them back)")
                };
                let shown: String = corrections.iter().take(MOST_SHOWN).map(|(_, it)| clipped("  ", it)).collect();
                let more =
                    if corrections.len() > MOST_SHOWN { "  and more, which `notarius fix list` shows\n" } else { "" };
                format!("{done} {} corrections{undo}:\n{shown}{}", corrections.len(), if is_undo { "" } else { more })
            }
        };
        text.extend(report.iter().map(|_| described(&changes)));
        let is_one_spelling = matches!(&entries[..], [only] if only.spelling.is_some());
        if is_one_spelling && is_current && !is_undo && changes == Changes::default() {
            text += "No line changed either: check that the transcripts have those words.\n";
        }
        text += &super::report::also_hidden(&also_hidden);
        text + if is_current { "out/ is up to date." } else { "Run `notarius run` to bring out/ up to date." }
    })
}

fn described(Changes { records, sessions, names_gone, names_new, lines }: &Changes) -> String {
    let mut text = match &sessions[..] {
        [] if *lines => "No record changed, but lines of the transcripts are shown differently.\n".to_owned(),
        [] => "No record changed.\n".to_owned(),
        few if few.len() <= MOST_SHOWN => wrapped("In ", &format!("{}:", few.join(", "))),
        many => format!("In {}:\n", counted(many.len() as u64, "session")),
    };
    for (lane, &RecordChanges { changed, added, removed }) in records {
        let counts = [(changed, "changed"), (added, "added"), (removed, "removed")].into_iter().filter(|it| it.0 > 0);
        let counts: Vec<_> = counts.map(|(count, how)| format!("{} {how}", number(count as u64))).collect();
        text += &wrapped(&format!("  {lane}: "), &counts.join(", "));
    }
    for (lead, names) in [("Gone: ", names_gone), ("New: ", names_new)].into_iter().filter(|it| !it.1.is_empty()) {
        let more = names.len().checked_sub(2 * MOST_SHOWN).filter(|&more| more > 0);
        let shown = names[..names.len() - more.unwrap_or(0)].join(", ");
        text += &wrapped(lead, &(shown + &more.map(|more| format!(" and {more} more")).unwrap_or_default()));
    }
    text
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

impl Sessions {
    fn within(self) -> Within {
        self.session.map_or(if self.every_session { Within::EverySession } else { Within::ItsOwn }, Within::Session)
    }
}

impl Edit {
    fn fields(&self) -> JsonFields {
        self.fields.iter().map(|(field, value)| (field.clone(), Value::from(value.as_str()))).collect()
    }
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let (field, value) = text.split_once('=').ok_or("write FIELD=VALUE, with quotes around a value that has spaces")?;
    Ok((field.trim().to_owned(), value.to_owned()))
}

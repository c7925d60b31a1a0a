//! `notarius init`.

use super::{
    Context,
    prose::{counted, dollars, number, wrapped},
    screen::safe,
    table::Table,
};
use crate::{
    Error, Result,
    campaign::{Patterns, SETTINGS_FILE},
    init::{Guess, Survey, write_example},
};
use serde::Serialize;
use serde_json::json;
use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

const MOST_ROWS: usize = 12;
const MOST_SPEAKERS: usize = 10;
const MOST_NOTICES: usize = 4;

/// Look at a folder of transcripts, and draft its notarius.toml
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius init
  notarius -C recordings init
  notarius init ../recordings     Takes the transcripts from there
  notarius init --json            Lists every session and label
  notarius init --example demo    Writes a campaign to try things on")]
pub struct Args {
    /// Where the transcripts lie, if not anywhere in the campaign's folder
    #[arg(value_name = "PATH")]
    transcripts: Vec<String>,
    /// Ask nothing, and keep the guesses
    #[arg(long, short)]
    yes: bool,
    /// Draft afresh, and keep the present settings as notarius.toml.old
    #[arg(long)]
    force: bool,
    /// Write the example campaign into this folder instead
    #[arg(long, value_name = "DIR", conflicts_with_all = ["transcripts", "force"])]
    example: Option<PathBuf>,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    survey: Survey,
    drafted: bool,
    /// The name that the earlier settings now have.
    replaced: Option<String>,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    if let Some(dir) = &args.example {
        let files = write_example(&context.dir.join(dir))?;
        let files: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
        return context.screen.show(&json!({"files": files}), || {
            format!("Wrote the example campaign to `{}`. Next, there: notarius run", safe(&dir.to_string_lossy()))
        });
    }
    let dir = &context.dir;
    let drafts = args.force || dir.join(SETTINGS_FILE).symlink_metadata().is_err();
    let mut survey = match (args.transcripts.is_empty(), context.campaign()) {
        (false, _) => Survey::under(dir, Some(&Patterns::new(args.transcripts.clone()).map_err(Error::usage)?))?,
        (true, Ok(campaign)) if !drafts => Survey::under(dir, campaign.settings.transcripts.as_ref())?,
        (true, _) => Survey::of_folder(dir)?,
    };
    if drafts && !args.yes && context.screen.can_ask() && io::stdin().is_terminal() {
        survey = survey.with_answers(dir, &mut ask)?;
    }
    survey.check()?;
    let replaced = if drafts { survey.write_draft(dir, args.force)? } else { None };
    let outcome = Outcome { survey, drafted: drafts, replaced };
    remark_on(context, &outcome.survey);
    context.screen.show(&outcome, || text(&outcome))
}

/// At the end of the input the answer is empty, which keeps the guess.
fn ask(question: &str) -> String {
    let _ = write!(io::stderr(), "{} ", question.lines().map(safe).collect::<Vec<_>>().join("\n"));
    io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default().trim().to_owned()
}

fn remark_on(context: &Context, survey: &Survey) {
    if let Some(notice) = crate::campaign::passed_over(&survey.passed_over) {
        context.screen.notice(&notice);
    }
    let warnings = survey
        .sessions
        .iter()
        .flat_map(|session| session.warnings.iter().map(|warning| format!("{}: {warning}", session.id)));
    let unreadable = survey.unreadable.iter().map(|file| {
        let hint = file.hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default();
        format!("unreadable: {}{hint}", file.message)
    });
    let notices: Vec<_> = unreadable.chain(warnings).collect();
    notices.iter().take(MOST_NOTICES).for_each(|notice| context.screen.notice(notice));
    if let Some(more) = left_out(notices.len().saturating_sub(MOST_NOTICES), "more note") {
        context.screen.notice(more.trim_end());
    }
}

fn text(Outcome { survey, drafted, replaced }: &Outcome) -> String {
    let next = match (drafted, replaced) {
        (true, None) => "Drafted notarius.toml. Check the GM and the party, then: notarius run".into(),
        (true, Some(old)) => format!("Drafted notarius.toml; the old one is {old}. Next: notarius run"),
        (false, _) => "notarius.toml is there already, and was left as it is; `--force` drafts afresh.".into(),
    };
    format!(
        "{}\n{}\n{}{next}",
        sessions(survey),
        speakers(survey),
        offer(survey).filter(|_| *drafted).unwrap_or_default()
    )
}

fn offer(survey: &Survey) -> Option<String> {
    let cost = survey.cost.as_ref()?;
    let amount = |amount| if amount < 0.01 { "under $0.01".to_owned() } else { format!("about {}", dollars(amount)) };
    let text = format!(
        "A model would add recaps, clues, open threads, places, most of the items and the foes' turns. {} would cost {} a \
         session, {} in all; the draft has the lines for it.",
        cost.model,
        amount(cost.session),
        amount(cost.campaign)
    );
    Some(wrapped("", &text))
}

/// When there are many, those with the same format and GM share a row.
fn sessions(survey: &Survey) -> String {
    let read = survey.sessions.iter().map(|one| (&one.id, [&one.format, one.gm.as_deref().unwrap_or("-")], one.units));
    let unreadable = survey.unreadable.iter().map(|file| (&file.session, ["unreadable", "-"], 0));
    let are_many = survey.sessions.len() + survey.unreadable.len() > MOST_ROWS;
    let mut rows = Vec::<(_, [&str; 2], _, usize)>::new();
    for (id, kind, units) in read.chain(unreadable) {
        match rows.iter_mut().find(|(_, other, ..)| are_many && *other == kind) {
            Some((.., all_units, others)) => (*all_units, *others) = (*all_units + units, *others + 1),
            None => rows.push((id, kind, units, 0)),
        }
    }
    let mut table = Table::new(3, &["session", "format", "likely GM", "units"]);
    for &(id, [format, gm], units, others) in rows.iter().take(MOST_ROWS) {
        let id = if others == 0 { id.clone() } else { format!("{id} and {others} more") };
        table.row([&id, format, gm, &number(units as u64)]);
    }
    let more = rows.iter().skip(MOST_ROWS).map(|(.., others)| others + 1).sum();
    table.to_string() + &left_out(more, "more session").unwrap_or_default()
}

fn speakers(survey: &Survey) -> String {
    if survey.speakers.is_empty() {
        return "No speaker is named.\n".into();
    }
    let rows = survey.speakers.iter().filter_map(|speaker| {
        let guess = match speaker.guess {
            Guess::Gm => "GM",
            Guess::Player => "player",
            Guess::Guest => "guest",
            Guess::Bot => "bot",
            Guess::Anonymous => "",
            Guess::Joint => return None,
        };
        let label = match &speaker.other_labels[..] {
            [] => speaker.label.clone(),
            [other] => format!("{}, {other}", speaker.label),
            others => format!("{} and {} more", speaker.label, others.len()),
        };
        let characters =
            speaker.characters.iter().map(|one| format!("{}{}", one.name, if one.is_sure { "" } else { "?" }));
        let characters = characters.collect::<Vec<_>>().join(", ");
        Some([label, guess.into(), characters, number(speaker.sessions as u64), number(speaker.units as u64)])
    });
    let mut table = Table::new(3, &["speaker", "guess", "plays", "sessions", "units"]);
    let rows: Vec<_> = rows.take(MOST_SPEAKERS).collect();
    rows.iter().for_each(|row| table.row(row));
    table.to_string() + &left_out(survey.speakers.len() - rows.len(), "more label").unwrap_or_default()
}

fn left_out(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("and {}, which `--json` lists\n", counted(count as u64, noun)))
}

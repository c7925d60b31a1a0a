//! `notarius init`.

use super::{Context, screen::safe, table::Table};
use crate::{
    Result,
    init::{Survey, write_example},
};
use serde::Serialize;
use serde_json::json;
use stages::names::key;
use std::{path::PathBuf, process::ExitCode};

/// Look at a folder of transcripts, and draft its notarius.toml
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius init
  notarius -C recordings init
  notarius init --example demo    Writes a campaign to try things on")]
pub struct Args {
    /// Write the example campaign into this folder instead
    #[arg(long, value_name = "DIR")]
    example: Option<PathBuf>,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    survey: Survey,
    drafted: bool,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    if let Some(dir) = &args.example {
        let files = write_example(&context.dir.join(dir))?;
        let files: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
        return context.screen.show(&json!({"files": files}), || {
            format!("Wrote the example campaign to `{}`. Next, there: notarius run", safe(&dir.to_string_lossy()))
        });
    }
    let survey = Survey::of(&context.dir)?;
    let outcome = Outcome { drafted: survey.write_draft(&context.dir)?, survey };
    remark_on(context, &outcome.survey);
    context.screen.show(&outcome, || text(&outcome))
}

fn remark_on(context: &Context, survey: &Survey) {
    if let Some(notice) = crate::campaign::passed_over(&survey.passed_over) {
        context.screen.notice(&notice);
    }
    for session in &survey.sessions {
        session.warnings.iter().for_each(|warning| context.screen.notice(&format!("{}: {warning}", session.id)));
    }
    for file in &survey.unreadable {
        let hint = file.hint.as_ref().map(|hint| format!("\n{hint}")).unwrap_or_default();
        context.screen.notice(&format!("cannot read {}{hint}", file.message));
    }
}

fn text(Outcome { survey, drafted }: &Outcome) -> String {
    let mut sessions = Table::new(3, &["session", "format", "likely GM", "speakers", "units"]);
    for session in &survey.sessions {
        let (speakers, units) = (session.voices.len().to_string(), session.units.to_string());
        sessions.row([session.id.as_str(), &session.format, session.gm.as_deref().unwrap_or("-"), &speakers, &units]);
    }
    survey.unreadable.iter().for_each(|file| sessions.row([file.session.as_str(), "unreadable"]));

    let mut speakers = Table::new(2, &["speaker", "guess", "sessions", "units"]);
    for speaker in &survey.speakers {
        let is_gm = survey.gm.as_deref().is_some_and(|gm| key(gm) == key(&speaker.label));
        let guess = [(is_gm, "GM"), (speaker.is_bot, "bot")].into_iter().find(|(holds, _)| *holds);
        let counts = [speaker.sessions, speaker.units].map(|count| count.to_string());
        speakers.row([speaker.label.as_str(), guess.map_or("", |(_, guess)| guess), &counts[0], &counts[1]]);
    }
    let speakers = if survey.speakers.is_empty() { "No speaker is named.\n".into() } else { speakers.to_string() };
    let next = match drafted {
        true => "Drafted notarius.toml. Check the GM and fill in the party, then: notarius run",
        false => "notarius.toml is there already, and was left as it is.",
    };
    format!("{sessions}\n{speakers}\n{next}")
}

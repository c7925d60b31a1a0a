//! `notarius read`.

use super::{Context, screen::safe};
use crate::{
    Error, Result,
    campaign::{Campaign, Found, Session, passed_over},
};
use stages::document::Unit;
use std::{path::PathBuf, process::ExitCode};

/// Show a transcript's units as they are read
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius read session7.vtt
  notarius read craig-tracks/ --json
  notarius read s07                   The session with this id")]
pub struct Args {
    /// A transcript, a session's folder, or a session's id
    file: PathBuf,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let path = context.dir.join(&args.file);
    // A folder may lie anywhere, so the current one is searched for it only if it is known to be a campaign.
    let is_asked = |campaign: &Campaign| {
        !path.exists() || path.is_dir() && (campaign.settings.transcripts.is_some() || campaign.store_dir().is_dir())
    };
    let mut found = match context.campaign().ok().filter(is_asked).and_then(|it| it.find_session(&args.file)) {
        Some(found) => found,
        None if path.is_dir() => Found::in_folder(&path.canonicalize().map_err(|error| Error::io(&path, error))?)?,
        None => Found { sessions: vec![Session::file(&path)], ..Found::default() },
    };
    passed_over(&found.passed_over).inspect(|notice| context.screen.notice(notice));
    let none = || Error::usage(format!("there are no transcripts in `{}`", args.file.display()));
    let session = found.sessions.pop().ok_or_else(none)?;
    let reading = session.load()?.read()?;
    reading.warnings.iter().for_each(|warning| context.screen.notice(warning));
    context.screen.show(&reading, || reading.units.iter().map(line).collect())
}

fn line(unit: &Unit) -> String {
    let time = unit.start.map(|start| start as u64).map(|s| format!(" {}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60));
    let speaker = unit.speaker.as_deref().map(|speaker| format!("{}: ", safe(speaker)));
    format!("[{}]{} {}{}\n", unit.id, time.unwrap_or_default(), speaker.unwrap_or_default(), safe(&unit.text))
}

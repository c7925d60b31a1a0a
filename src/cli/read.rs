//! `notarius read`.

use super::{Context, screen::safe};
use crate::{
    Error, Result,
    campaign::{Found, Session, passed_over},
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
    let session = if path.is_dir() {
        let mut found = Found::in_folder(&path.canonicalize().map_err(|error| Error::io(&path, error))?)?;
        passed_over(&found.passed_over).inspect(|notice| context.screen.notice(notice));
        found
            .sessions
            .pop()
            .ok_or_else(|| Error::usage(format!("there are no transcripts in `{}`", args.file.display())))?
    } else {
        let by_id = || {
            context.campaign().ok()?.find_sessions().ok()?.sessions.into_iter().find(|session| args.file == *session.id)
        };
        (!path.exists()).then(by_id).flatten().unwrap_or_else(|| Session::file(&path))
    };
    let reading = session.load()?.read()?;
    reading.warnings.iter().for_each(|warning| context.screen.notice(warning));
    context.screen.show(&reading, || reading.units.iter().map(line).collect())
}

fn line(unit: &Unit) -> String {
    let time = unit.start.map(|start| start as u64).map(|s| format!(" {}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60));
    let speaker = unit.speaker.as_deref().map(|speaker| format!("{}: ", safe(speaker)));
    format!("[{}]{} {}{}\n", unit.id, time.unwrap_or_default(), speaker.unwrap_or_default(), safe(&unit.text))
}

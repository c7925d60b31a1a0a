//! `notarius read`.

use super::{Context, screen::safe};
use crate::{Error, Result, campaign::Session};
use stages::document::Unit;
use std::{path::PathBuf, process::ExitCode};

/// Show a transcript's units as they are read
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius read session7.vtt
  notarius read craig-tracks/ --json")]
pub struct Args {
    /// A transcript, or a folder of per-speaker tracks
    file: PathBuf,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let path = context.dir.join(&args.file);
    let session = match path.is_dir() {
        true => Session::at(&path.canonicalize().map_err(|error| Error::io(&path, error))?, &mut Vec::new())?,
        false => Some(Session::file(&path)),
    };
    let session =
        session.ok_or_else(|| Error::usage(format!("there are no transcripts in `{}`", args.file.display())))?;
    let reading = session.load()?.read()?;
    reading.warnings.iter().for_each(|warning| context.screen.notice(warning));
    context.screen.show(&reading, || reading.units.iter().map(line).collect())
}

fn line(unit: &Unit) -> String {
    let time = unit.start.map(|start| start as u64).map(|s| format!(" {}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60));
    let speaker = unit.speaker.as_deref().map(|speaker| format!("{}: ", safe(speaker)));
    format!("[{}]{} {}{}\n", unit.id, time.unwrap_or_default(), speaker.unwrap_or_default(), safe(&unit.text))
}

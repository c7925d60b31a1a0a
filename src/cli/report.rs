//! `notarius report`, and what `export` shares with it.

use super::{Context, screen::safe};
use crate::{Result, share::Format};
use std::{path::PathBuf, process::ExitCode};

/// Write the last run as a site that opens from disk
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius report --to site                Then open site/index.html
  notarius report --to shared --players    Without what `fix hide` has hidden")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// The folder to write to. Its other files are left alone
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// Leave out hidden records, their lines and every trace of them
    #[arg(long)]
    players: bool,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    args.target.write(context, Format::Site)
}

impl Target {
    pub fn write(&self, context: &Context, format: Format) -> Result<ExitCode> {
        let shared =
            context.campaign()?.share(format, &self.to, self.players, |holder| context.screen.waiting_for(holder))?;
        shared.notices.iter().for_each(|notice| context.screen.notice(notice));
        context.screen.show(&shared, || {
            let (changes, folder) = (&shared.changes, self.to.to_string_lossy());
            let mut text = format!(
                "{}: {} files, {} written, {} removed\n",
                safe(&folder),
                changes.files,
                changes.written,
                changes.removed
            );
            if let Some(withheld) = shared.withheld {
                text += &format!(
                    "Kept from players: {} of the records, {} of the lines\n",
                    withheld.records, withheld.lines
                );
            }
            if format == Format::Site {
                text += &format!("Open {}", safe(&self.to.join("index.html").to_string_lossy()));
            }
            text
        })
    }
}

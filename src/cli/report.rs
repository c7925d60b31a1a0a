//! `notarius report`, and what `export` shares with it.

use super::{
    Context,
    prose::{counted, wrapped},
    screen::safe,
};
use crate::{
    Result,
    share::{AlsoHidden, Audience, Format, Withheld},
};
use std::{collections::BTreeSet, path::PathBuf, process::ExitCode};

/// Write the last run as a site that opens from disk
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius report --to site                Then open site/index.html
  notarius report --to shared --players    What the players may see")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// The folder to write to. Its other files are left alone
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    readers: Readers,
    /// Write even what this folder has kept from players until now
    #[arg(long)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Readers {
    /// The players' copy: nothing hidden, no table talk and no real names
    #[arg(long)]
    players: bool,
    /// Give players the transcripts too, and not only short quotations
    #[arg(long, requires = "players")]
    with_transcripts: bool,
}

impl Readers {
    pub fn audience(&self) -> Audience {
        if self.players { Audience::Players { transcripts: self.with_transcripts } } else { Audience::GameMaster }
    }
}

/// What the players' copy leaves out, with the names that the user did not ask to hide.
fn withheld(Withheld { records, lines, table_talk, also }: &Withheld) -> String {
    let [records, lines, talk] = [(records, "record"), (lines, "secret line"), (table_talk, "line")]
        .map(|(count, noun)| counted(*count as u64, noun));
    wrapped("", &format!("Kept from players: {records}, {lines}, and {talk} of table talk.")) + &also_hidden(also)
}

pub fn also_hidden(also: &BTreeSet<AlsoHidden>) -> String {
    AlsoHidden::in_words(also).iter().map(|sentence| wrapped("", &format!("{sentence}."))).collect()
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    args.target.write(context, Format::Site)
}

impl Target {
    pub fn write(&self, context: &Context, format: Format) -> Result<ExitCode> {
        let audience = match self.readers.audience() {
            Audience::Players { .. } if format == Format::Transcripts => Audience::Players { transcripts: true },
            audience => audience,
        };
        let waiting = |holder: &str| context.screen.waiting_for(holder);
        let shared = context.campaign()?.share(format, &self.to, audience, self.yes, waiting)?;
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
            text.extend(shared.withheld.as_ref().map(withheld));
            if format == Format::Site {
                text += &format!("Open {}", safe(&self.to.join("index.html").to_string_lossy()));
            }
            text
        })
    }
}

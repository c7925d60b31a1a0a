//! `notarius export`.

use super::{Context, report::Target};
use crate::{Result, share::Format};
use std::process::ExitCode;

/// Write the last run as Obsidian notes, CSV, Markdown or transcripts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius export obsidian --to ~/Vault/Campaign
  notarius export csv --to sheets
  notarius export markdown --to handout --players")]
pub struct Args {
    #[arg(value_enum)]
    format: Export,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Export {
    /// Notes with properties and wikilinks; what you write in them is kept
    Obsidian,
    /// One spreadsheet for each lane
    Csv,
    /// Plain Markdown with relative links
    Markdown,
    /// The transcripts as text, with the names respelt
    Transcripts,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let format = match args.format {
        Export::Obsidian => Format::Obsidian,
        Export::Csv => Format::Csv,
        Export::Markdown => Format::Markdown,
        Export::Transcripts => Format::Transcripts,
    };
    args.target.write(context, format)
}

//! `notarius trust`.

use super::{Context, screen::safe};
use crate::{
    Error, Result,
    model::{Trust, TrustError},
};
use serde_json::json;
use std::process::ExitCode;

/// Let campaigns send transcripts to a server
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "\
A campaign may come from someone else, so a URL in its settings is used only
once you trust it. Loopback and the providers' own hosts need no trust.

Examples:
  notarius trust https://models.example/v1
  notarius trust list
  notarius trust remove https://models.example/v1"
)]
pub struct Args {
    /// Covers the paths below it too
    url: Option<String>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the trusted URLs
    List,
    /// Stop trusting a URL
    Remove {
        /// As the list shows it
        url: String,
    },
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let mut trust = Trust::load()?;
    let text = match (&args.url, &args.action) {
        (Some(url), _) => {
            trust.add(url)?;
            format!("Any campaign that you run may now send transcripts to {}.", safe(url))
        }
        (None, Some(Action::Remove { url })) => {
            if !trust.remove(url)? {
                return Err(Error::unknown("trusted URL", url, trust.list()));
            }
            let state = if trust.covers(url) { "is still covered by a shorter URL" } else { "is no longer trusted" };
            format!("{} {state}.", safe(url))
        }
        _ if trust.list().next().is_none() => "No URL is trusted.".to_owned(),
        _ => trust.list().map(safe).collect::<Vec<_>>().join("\n"),
    };
    context.screen.show(&json!({"urls": trust.list().collect::<Vec<_>>()}), || text)
}

impl From<TrustError> for Error {
    fn from(error: TrustError) -> Self {
        match error {
            TrustError::BadUrl(_) => Self::usage(error).hinting("give the URL as the campaign's settings have it"),
            TrustError::File { .. } => Self::failed(error).hinting("correct that file, or delete it to start afresh"),
            TrustError::NoFolder => Self::usage(error),
        }
    }
}

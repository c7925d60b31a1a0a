//! `notarius policy`.

use super::{Context, table::Table};
use crate::{Policy, Result};
use serde_json::json;
use std::process::ExitCode;

/// List the policies that keys rest on, or bump one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius policy list spells
  notarius policy bump spells.normalize
  notarius policy bump npcs.extract       Asks the model afresh")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each policy's short name, scoped name and value
    List {
        /// Only this lane's
        lane: Option<String>,
    },
    /// Make the next run redo a stage of a lane
    Bump {
        /// POLICY is extract, mapping, normalize or validate
        #[arg(value_name = "LANE.POLICY")]
        name: String,
    },
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let mut campaign = context.campaign()?;
    match &args.action {
        Action::List { lane } => {
            let all = campaign.policies()?;
            let listed: Vec<_> =
                all.iter().filter(|policy| lane.as_ref().is_none_or(|lane| policy.lane() == lane)).collect();
            if let Some(lane) = lane.as_ref().filter(|_| listed.is_empty()) {
                return Err(crate::Error::unknown("lane", lane, all.iter().map(Policy::lane)));
            }
            context.screen.show(&json!({"policies": listed}), || list(&listed))
        }
        Action::Bump { name } => {
            let bump = campaign.bump(name)?;
            let effect =
                if name.ends_with(".extract") { "asks that lane's extractor afresh" } else { "redoes that stage" };
            context.screen.show(&json!({"policy": name, "bump": bump}), || {
                format!("Bumped {name} to {bump}; the next run {effect}.")
            })
        }
    }
}

fn list(policies: &[&Policy]) -> String {
    let mut table = Table::new(1, &["policy, and its scoped names with their values"]);
    for parts in policies.chunk_by(|a, b| a.name == b.name) {
        let bump = parts[0].bump.filter(|&bump| bump > 0).map(|bump| format!("bump = {bump}"));
        let settings =
            parts[0].settings.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}"));
        table.row([format!("{}  {}", parts[0].name, bump.into_iter().chain(settings).collect::<Vec<_>>().join(", "))]);
        for part in parts {
            table.row([format!("  {}", part.scoped_name)]);
            table.row([format!("    {}", part.value)]);
        }
    }
    table.to_string()
}

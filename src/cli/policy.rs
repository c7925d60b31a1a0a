//! `notarius policy`.

use super::{
    Context,
    prose::{WIDTH, plain},
    screen::safe,
};
use crate::{Policy, Result};
use console::style;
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
        /// Only this lane's [default: all]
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
    let policies = policies.chunk_by(|a, b| a.name == b.name).map(|parts| {
        let values = parts.iter().map(|part| {
            let (scoped, value) = (&part.scoped_name, safe(&part.value));
            let gap = if scoped.len() + value.len() + 4 > WIDTH { "\n    " } else { "  " };
            format!("  {scoped}{gap}{}\n", style(value).dim())
        });
        let heading = format!("{}  {}", style(&parts[0].name).bold(), tuning(parts[0]).join(", "));
        format!("{}\n{}", heading.trim_end(), values.collect::<String>())
    });
    policies.collect()
}

/// What the user has set of a policy, and the settings that they could set.
pub fn tuning(policy: &Policy) -> Vec<String> {
    let bump = policy.bump.filter(|&bump| bump > 0).map(|bump| format!("bump = {bump}"));
    let settings = policy.settings.as_object().into_iter().flatten();
    bump.into_iter().chain(settings.map(|(key, value)| format!("{key} = {}", plain(value)))).collect()
}

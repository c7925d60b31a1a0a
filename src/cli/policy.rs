//! `notarius policy`.

use super::{
    Context,
    prose::{WIDTH, plain, wrapped},
    screen::safe,
    table::Table,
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
        /// Only this lane's [default: all, as an overview on a terminal]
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
            context.screen.show(&json!({"policies": listed}), || match lane.is_none() && context.screen.is_terminal() {
                true => overview(&listed),
                false => list(&listed),
            })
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

/// A row for each lane, and each distinct choice of settings once.
fn overview(policies: &[&Policy]) -> String {
    const BUMPABLE: [&str; 4] = ["extract", "mapping", "normalize", "validate"];
    let mut table = Table::new(6, &[&["lane", "model"], &BUMPABLE[..]].concat());
    let mut choices: Vec<(&str, String, Vec<&str>)> = Vec::new();
    for of_lane in policies.chunk_by(|a, b| a.lane() == b.lane()) {
        let lane = of_lane[0].lane();
        let find = |short: &str| of_lane.iter().find(|policy| policy.name == format!("{lane}.{short}"));
        let versions = BUMPABLE.map(|short| find(short).map_or_else(String::new, |policy| version(policy)));
        let model = find("model").map(|policy| policy.value.clone()).unwrap_or_default();
        table.row([lane.to_owned(), model].into_iter().chain(versions));
        for (short, settings) in
            BUMPABLE.into_iter().filter_map(|short| Some((short, settings(find(short)?).join(", "))))
        {
            match choices.iter_mut().find(|choice| (choice.0, &choice.1) == (short, &settings)) {
                Some((.., lanes)) => lanes.push(lane),
                None => choices.extend((!settings.is_empty()).then(|| (short, settings, vec![lane]))),
            }
        }
    }
    choices.sort_by_key(|(short, ..)| *short);
    let choices = choices.iter().map(|(short, settings, lanes)| match &lanes[..] {
        [_, _, _, ..] => wrapped("", &format!("{short} in {} lanes: {settings}", lanes.len())),
        _ => wrapped("", &format!("{short} in {}: {settings}", lanes.join(" and "))),
    });
    format!("{table}\n{}\n`notarius policy list LANE` gives scoped names and values.", choices.collect::<String>())
}

/// Such as `v1`, or `v1+2` after two bumps.
fn version(policy: &Policy) -> String {
    let bumps = policy.bump.filter(|&bump| bump > 0).map(|bump| format!("+{bump}"));
    format!("{}{}", policy.value.rsplit('.').next().unwrap_or_default(), bumps.unwrap_or_default())
}

/// What the user has set of a policy, and the settings that they could set.
pub fn tuning(policy: &Policy) -> Vec<String> {
    let bump = policy.bump.filter(|&bump| bump > 0).map(|bump| format!("bump = {bump}"));
    bump.into_iter().chain(settings(policy)).collect()
}

fn settings(policy: &Policy) -> Vec<String> {
    policy.settings.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {}", plain(value))).collect()
}

//! `notarius plan`.

use super::{
    Context, SelectionArgs,
    counts::{self, By},
    prose::{counted, number},
    run::show_failures,
};
use crate::{Result, inspect::Plan};
use std::process::ExitCode;

/// Show what `run` would do, why, and at what cost, calling no model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius plan
  notarius plan --model hosted --by lane   What each lane would cost there
  notarius plan --session s07")]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
    /// As `run --retry-failed` would
    #[arg(long)]
    retry_failed: bool,
    /// What each row sums
    #[arg(long, value_enum, default_value = "stage")]
    by: By,
    /// Show every cause, not only the costliest
    #[arg(long)]
    all: bool,
}

const MOST_CAUSES_SHOWN: usize = 3;

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let screen = &context.screen;
    let plan =
        Plan::of(&context.campaign()?, &(&args.selection).into(), args.retry_failed, |it| screen.waiting_for(it))?;
    plan.notices.iter().for_each(|notice| screen.notice(notice));
    screen.show(&plan, || {
        let Plan { stages, sessions, reruns, undone, .. } = &plan;
        let (table, models) =
            (counts::table(stages, sessions, args.by), counts::model_table(stages, sessions, args.by));
        let most = if args.all { usize::MAX } else { MOST_CAUSES_SHOWN };
        let causes = counts::causes(reruns, undone, most, "`notarius plan --all`");
        format!("{table}{models}\n{causes}{}{}", counts::bill_line("Estimate: ", &plan.estimate), headline(&plan))
    })?;
    show_failures(context, &plan.failures, "plan");
    Ok(if plan.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn headline(plan: &Plan) -> String {
    let nodes: u64 = plan.stages.iter().map(|row| row.counts.computed).sum();
    let (certain, expected) = (plan.model_calls.min, plan.model_calls.expected);
    let (nodes, calls) = match expected {
        0 if nodes == 0 => return "A run would compute nothing.".to_owned(),
        0 => return format!("A run would compute {} and call no model.", counted(nodes, "node")),
        _ => (counted(nodes, "node"), counted(expected, "call")),
    };
    match certain == expected {
        true => format!("A run would compute about {nodes} and make {calls}."),
        false => format!("A run would compute about {nodes} and make about {calls}, at least {}.", number(certain)),
    }
}

//! `notarius stats`.

use super::{
    Context,
    counts::{self, By},
    prose::{dollars, duration, number},
    table::Table,
};
use crate::{
    Result, RunReport, Status,
    engine::{Bill, Counts},
};
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use serde_json::json;
use std::process::ExitCode;

/// Show the hits, recomputations and cost of a past or present run
#[derive(clap::Args)]
#[command(after_help = "\
`unchanged` counts the recomputed nodes whose output came out as before.
`time` is summed over nodes, which run side by side.

Examples:
  notarius stats
  notarius stats 12 --by lane   Run 12, with each lane's tokens and cost
  notarius stats --history")]
pub struct Args {
    /// The run's number [default: the last]
    run: Option<u64>,
    /// What each row sums
    #[arg(long, value_enum, default_value = "stage")]
    by: By,
    /// One row for each of the last N runs [default N: 20]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "20", conflicts_with_all = ["run", "by"])]
    history: Option<usize>,
}

/// One run in the history.
#[derive(Serialize)]
struct Summary {
    run: u64,
    status: Status,
    started: Timestamp,
    seconds: f64,
    nodes: u64,
    hits: u64,
    computed: u64,
    model_calls: u64,
    spent: Bill,
    saved: Bill,
    why: Vec<String>,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let campaign = context.campaign()?;
    if let Some(most) = args.history {
        let mut runs: Vec<_> = campaign.reports_before(u64::MAX).take(most).map(Summary::of).collect();
        runs.reverse();
        return context.screen.show(&json!({"runs": runs}), || history(&runs));
    }
    let report = campaign.report(args.run)?;
    context.screen.show(&report, || {
        let RunReport { stages, sessions, spent, saved, .. } = &report;
        let (table, models) =
            (counts::table(stages, sessions, args.by), counts::model_table(stages, sessions, args.by));
        // The table of calls takes the place of their sums.
        let bills = [counts::bill_line("Spent: ", spent), counts::bill_line("Saved: ", saved)].concat();
        format!("{table}{models}\n{}{}", if models.is_empty() { &bills } else { "" }, counts::headline(&report))
    })
}

impl Summary {
    fn of(report: RunReport) -> Self {
        let RunReport { run, status, started, seconds, model_calls, spent, saved, .. } = report;
        let Counts { nodes, hits, computed, .. } = report.stages.iter().map(|row| row.counts).sum();
        let mut why = Vec::new();
        for cause in report.reruns.into_iter().flat_map(|rerun| rerun.why).chain(report.undone) {
            why.extend((!why.contains(&cause)).then_some(cause));
        }
        Self { run, status, started, seconds, nodes, hits, computed, model_calls, spent, saved, why }
    }
}

fn history(runs: &[Summary]) -> String {
    if runs.is_empty() {
        return "There are no runs to show.".to_owned();
    }
    let mut table = Table::new(2, &["run", "started", "time", "hits", "calls", "cost", "why"]).with_remarks();
    let zone = TimeZone::system();
    for run in runs {
        let status = (run.status != Status::Complete).then(|| format!("({}) ", counts::status(run.status)));
        table.row([
            run.run.to_string(),
            run.started.to_zoned(zone.clone()).strftime("%b %d %H:%M").to_string(),
            duration(run.seconds),
            (100 * run.hits).checked_div(run.nodes).map(|percent| format!("{percent}%")).unwrap_or_default(),
            number(run.model_calls),
            run.spent.cost.map(dollars).unwrap_or_default(),
            status.unwrap_or_default() + &run.why.join("; "),
        ]);
    }
    table.without_blank_columns().to_string()
}

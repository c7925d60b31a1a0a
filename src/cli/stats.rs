//! `notarius stats`.

use super::{Context, table::Table};
use crate::{
    Result, RunReport,
    engine::{Bill, Counts},
};
use std::process::ExitCode;

/// Show the hits, recomputations and cost of a run
#[derive(clap::Args)]
pub struct Args {
    /// The run's number [default: the last]
    run: Option<u64>,
    /// What each row sums
    #[arg(long, value_enum, default_value = "stage")]
    by: By,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum By {
    Stage,
    Lane,
    Session,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let report = context.campaign()?.report(args.run)?;
    context.screen.show(&report, || format!("{}\n{}", table(&report, args.by), headline(&report)))
}

pub fn table(report: &RunReport, by: By) -> Table {
    let (title, cells): (_, Vec<(&str, Counts)>) = match by {
        By::Stage => ("stage", report.stages.iter().map(|row| (&*row.stage, row.counts)).collect()),
        By::Lane => {
            ("lane", report.stages.iter().map(|row| (row.lane.as_deref().unwrap_or("(shared)"), row.counts)).collect())
        }
        By::Session => ("session", report.sessions.iter().map(|row| (&*row.session, row.counts)).collect()),
    };
    let mut sums: Vec<(&str, Counts)> = Vec::new();
    for (name, counts) in cells {
        match sums.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum += counts,
            None => sums.push((name, counts)),
        }
    }
    let mut table = Table::new(1, &[title, "nodes", "hits", "computed", "unchanged", "failed"]);
    for (name, counts) in sums {
        let numbers = [counts.nodes, counts.hits, counts.computed, counts.unchanged, counts.failed];
        table.row([name.to_owned()].into_iter().chain(numbers.map(|number| number.to_string())));
    }
    table
}

pub fn headline(report: &RunReport) -> String {
    let status = format!("{:?}", report.status).to_lowercase();
    format!(
        "Run {}: {status} in {:.2} s, {} model calls{}",
        report.run,
        report.seconds,
        report.model_calls,
        cost_suffix(&report.spent)
    )
}

pub fn cost_suffix(bill: &Bill) -> String {
    bill.cost.map(|cost| format!(", ${cost:.2}")).unwrap_or_default()
}

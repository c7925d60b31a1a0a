//! `notarius explain`.

use super::{
    Context, counts,
    prose::{SCREEN_LINES, counted, number, wrapped},
    record,
};
use crate::{Rerun, Result, RunReport, Status, inspect::Provenance};
use console::style;
use serde_json::json;
use std::process::ExitCode;

/// Say why a run recomputed what it did, or where a record came from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius explain                   Why the last run did its work
  notarius explain --run 12
  notarius explain 3fa9c1            A record's evidence, verdicts and policies
  notarius explain 3fa9c1 --prompt")]
pub struct Args {
    /// The id of a record, kept or rejected, or the start of it
    #[arg(value_name = "RECORD_ID")]
    record: Option<String>,
    /// The run's number [default: the last]
    #[arg(long, value_name = "N")]
    run: Option<u64>,
    /// Add the exact prompts and replies behind the record
    #[arg(long, requires = "record")]
    prompt: bool,
    /// Show every cause or cited line, even if that overflows the screen
    #[arg(long)]
    all: bool,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let (campaign, screen) = (context.campaign()?, &context.screen);
    if let Some(id) = &args.record {
        let provenance = Provenance::of(&campaign, id, args.run, args.prompt, |holder| screen.waiting_for(holder))?;
        return screen.show(&provenance, || record::describe(&provenance, args.all));
    }
    let report = campaign.report(args.run)?;
    let RunReport { run, status, model_calls, reruns, undone, .. } = &report;
    let data = json!({"run": run, "status": status, "model_calls": model_calls, "reruns": reruns, "undone": undone});
    screen.show(&data, || describe(&report, if args.all { usize::MAX } else { SCREEN_LINES - 1 }))
}

fn describe(report: &RunReport, most_lines: usize) -> String {
    let reruns = report.reruns.iter().map(|rerun| wrapped("- ", &counts::cause(rerun)) + &stages(rerun));
    let all: Vec<_> =
        reruns.chain(report.undone.iter().map(|change| wrapped("- ", &counts::undone_line(change)))).collect();
    let mut lines = 0;
    let fitting = all.iter().take_while(|entry| {
        lines += entry.lines().count();
        lines <= most_lines
    });
    let shown = fitting.count().max(1).min(all.len());
    let last = match (all.len() - shown) as u64 {
        0 if report.reruns.is_empty() && report.status == Status::Complete => "Nothing was recomputed.".to_owned(),
        0 => String::new(),
        more => format!("  and {}, which --all shows", counted(more, "more cause")),
    };
    format!("{}\n{}{last}", counts::headline(report), all[..shown].concat())
}

/// The nodes by stage, and their lane if they have but one.
fn stages(rerun: &Rerun) -> String {
    let mut sums: Vec<(&str, u64)> = Vec::new();
    for row in &rerun.stages {
        match sums.iter_mut().find(|(stage, _)| *stage == row.stage) {
            Some((_, nodes)) => *nodes += row.counts.nodes,
            None => sums.push((&row.stage, row.counts.nodes)),
        }
    }
    let mut lanes: Vec<_> = rerun.stages.iter().filter_map(|row| row.lane.as_deref()).collect();
    lanes.dedup();
    let lane = if let [lane] = lanes[..] { format!(" ({lane})") } else { String::new() };
    let sums: Vec<_> = sums.iter().map(|(stage, nodes)| format!("{}\u{a0}{stage}", number(*nodes))).collect();
    wrapped("    ", &(sums.join(", ") + &lane)).lines().map(|line| format!("{}\n", style(line).dim())).collect()
}

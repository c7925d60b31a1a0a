//! `notarius run`.

use super::{Context, SelectionArgs, stats, table::Table};
use crate::{Event, Result, RunOptions, RunReport, Status};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{consts::TERM_SIGNALS, flag};
use std::process::ExitCode;

/// Build out/, recomputing only what has changed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius run
  notarius run --session s07 --lane spells
  notarius run --model hosted --max-cost 2.50")]
pub struct Args {
    #[command(flatten)]
    selection: SelectionArgs,
    /// Stop before making more model calls than this
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// Stop before spending more US dollars than this
    #[arg(long, value_name = "DOLLARS", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Ask again where a paid reply was of no use
    #[arg(long)]
    retry_failed: bool,
}

const MOST_FAILURES_SHOWN: usize = 8;
const MOST_PLACES_SHOWN: usize = 3;

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let Args { max_calls, max_cost, retry_failed, .. } = *args;
    let options =
        RunOptions { selection: (&args.selection).into(), max_calls, max_cost, retry_failed, ..RunOptions::default() };
    let template = "{bar:30.cyan/dim} {percent:>3}%  {msg}{eta} left";
    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template(template).expect("the template is valid"));
    let report = context.campaign()?.run_watched(&options, &|event| match event {
        Event::Waiting(holder) => context.screen.waiting_for(holder),
        // Not before, so that Ctrl-C still ends a wait for the store. A second one ends the process.
        Event::Started => TERM_SIGNALS.iter().for_each(|&signal| {
            let second = flag::register_conditional_shutdown(signal, 1, options.cancelled.clone());
            let _ = second.and_then(|_| flag::register(signal, options.cancelled.clone()));
        }),
        Event::Progress(progress) => {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            if progress.spent.calls > 0 {
                bar.set_message(format!("{} calls{}, ", progress.spent.calls, stats::cost_suffix(&progress.spent)));
            }
        }
    });
    bar.finish_and_clear();
    let report = report?;

    report.notices.iter().for_each(|notice| context.screen.notice(notice));
    context.screen.show(&report, || summary(&report))?;
    show_failures(context, &report);
    Ok(if report.status == Status::Complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn summary(report: &RunReport) -> String {
    let mut records = Table::new(1, &["lane", "records", "rejected"]);
    for lane in &report.records {
        records.row([lane.lane.clone(), lane.found.to_string(), lane.rejected.to_string()]);
    }
    format!("{}\n{records}\n{}", stats::table(report, stats::By::Stage), stats::headline(report))
}

fn show_failures(context: &Context, report: &RunReport) {
    for failure in report.failures.iter().take(MOST_FAILURES_SHOWN) {
        let more = failure.places.len().checked_sub(MOST_PLACES_SHOWN).filter(|&more| more > 0);
        let places = failure.places[..failure.places.len() - more.unwrap_or(0)].join(", ");
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        context.screen.error(&format!("{places}{more}: {}", failure.message), failure.hint.as_deref());
    }
    if report.failures.len() > MOST_FAILURES_SHOWN {
        context.screen.notice(&format!(
            "{} more failures are in `notarius stats --json`",
            report.failures.len() - MOST_FAILURES_SHOWN
        ));
    }
    if report.status == Status::Stopped && report.failures.is_empty() {
        context.screen.error("the run was interrupted", Some("run again to go on; all that was done is kept"));
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount >= 0.0).ok_or("give an amount such as 2.50")
}

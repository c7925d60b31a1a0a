//! `notarius run`.

use super::{
    Context, SelectionArgs, counts,
    prose::{self, cost_suffix, counted, wrapped},
};
use crate::{
    Event, FailedWork, LaneTotal, Progress, Result, RunOptions, RunReport, Spending, Status, inspect::Sources,
};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{consts::TERM_SIGNALS, flag};
use std::{
    process::ExitCode,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

/// Build out/, recomputing only what has changed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius run
  notarius run --session s07 --lane spells
  notarius run --model hosted --max-cost 2.50
  notarius run --watch")]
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
    /// Go ahead even if that asks the model again about lines that it has read
    #[arg(long, short)]
    yes: bool,
    /// Run again whenever a transcript, prompt or setting changes; the caps hold for all runs together
    #[arg(long)]
    watch: bool,
}

const MOST_FAILURES_SHOWN: usize = 8;
const MOST_PLACES_SHOWN: usize = 3;
const MOST_CAUSES_SHOWN: usize = 2;
const POLL: Duration = Duration::from_millis(200);

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let Args { max_calls, max_cost, retry_failed, yes, .. } = *args;
    let (selection, spending) = ((&args.selection).into(), Some(Spending::default()));
    let options = RunOptions { selection, max_calls, max_cost, spending, retry_failed, yes, ..RunOptions::default() };
    let runner = Runner { context, options, is_waiting: Arc::default() };
    // Ctrl-C stops a run in good order. A second one, or one during a wait for the store or the user, ends the process.
    for &signal in TERM_SIGNALS {
        let _ = flag::register_conditional_shutdown(signal, 1, runner.is_waiting.clone());
        let _ = flag::register_conditional_shutdown(signal, 1, runner.options.cancelled.clone());
        let _ = flag::register(signal, runner.options.cancelled.clone());
    }
    if args.watch { runner.watch() } else { Ok(exit_code(&runner.run()?)) }
}

struct Runner<'a> {
    context: &'a Context,
    options: RunOptions,
    is_waiting: Arc<AtomicBool>,
}

impl Runner<'_> {
    fn run(&self) -> Result<RunReport> {
        let screen = &self.context.screen;
        let style = ProgressStyle::with_template("{bar:30.cyan/dim} {percent:>3}%  {wide_msg}");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid"));
        let shown = OnceLock::new();
        let campaign = self.context.campaign()?;
        let report = campaign.run_watched(&self.options, &|event| match event {
            Event::Waiting(holder) => {
                self.is_waiting.store(true, Ordering::Relaxed);
                screen.waiting_for(holder);
            }
            Event::Started => {
                self.is_waiting.store(false, Ordering::Relaxed);
                bar.reset_elapsed();
            }
            Event::Notice(notice) => screen.notice(shown.get_or_init(|| notice.to_owned())),
            Event::Repurchase(repurchase) => {
                self.is_waiting.store(true, Ordering::Relaxed);
                if screen.confirm(&repurchase.to_string()) {
                    repurchase.accept();
                }
                self.is_waiting.store(false, Ordering::Relaxed);
                bar.reset_elapsed();
            }
            Event::Progress(progress) => show_progress(&bar, &progress),
        });
        bar.finish_and_clear();
        let report = report?;

        report.notices.iter().filter(|&notice| shown.get() != Some(notice)).for_each(|notice| screen.notice(notice));
        screen.show(&report, || summary(&report))?;
        show_failures(self.context, &report.failures, "stats");
        // It comes last and only for a person, since it may take longer than the run did.
        if report.status == Status::Complete
            && !screen.is_json()
            && let Ok(count @ 1..) = campaign.spellings_awaiting()
        {
            let awaiting = counted(count as u64, "proposed spelling");
            screen.notice(&format!("{awaiting} await{}; see `notarius names`", if count == 1 { "s" } else { "" }));
        }
        if report.status == Status::Stopped && report.failures.is_empty() {
            screen.error("the run was interrupted", Some("run again to go on; all that was done is kept"));
        }
        Ok(report)
    }

    /// Each run opens the store and closes it, so that other commands work in between.
    fn watch(mut self) -> Result<ExitCode> {
        let screen = &self.context.screen;
        let mut sources = Sources::of(self.context.campaign()?);
        let mut outcome: Result<_> = Ok(self.run()?);
        loop {
            let code = outcome.as_ref().map_or(ExitCode::FAILURE, exit_code);
            match outcome {
                Ok(_) => (self.options.retry_failed, self.options.yes) = (false, false),
                Err(error) => screen.error(&error.to_string(), error.hint()),
            }
            if screen.is_unread() || !self.await_change(&mut sources) {
                return Ok(code);
            }
            outcome = self.run();
        }
    }

    /// Until the files have changed and come to rest. False if the user has had enough.
    fn await_change(&self, sources: &mut Sources) -> bool {
        let is_wanted = || !self.options.cancelled.load(Ordering::Relaxed);
        if is_wanted() {
            self.context.screen.notice("watching for changes; Ctrl-C ends it");
        }
        let mut changed = false;
        while is_wanted() {
            thread::sleep(POLL);
            match sources.have_changed() {
                true => changed = true,
                false if changed => break,
                false => {}
            }
        }
        is_wanted()
    }
}

const BAR_STEPS: u64 = 1000;

fn exit_code(report: &RunReport) -> ExitCode {
    if report.status == Status::Complete { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Reused lanes are done at once, and calls are known only as they come up, so each count flatters.
/// The bar shows the lesser.
fn show_progress(bar: &ProgressBar, &Progress { done, total, calls_pending, spent }: &Progress) {
    let of_calls =
        if calls_pending == 0 { 1.0 } else { spent.calls as f64 / (spent.calls as f64 + calls_pending as f64) };
    let share = (done as f64 / total.max(1) as f64).min(of_calls);
    let calls = (spent.calls > 0).then(|| format!("{}{}", counted(spent.calls, "call"), cost_suffix(&spent)));
    let left = (bar.elapsed().as_secs_f64() * (1.0 - share) / share).ceil();
    let left = (share > 0.0).then(|| format!("{} left", prose::duration(left)));
    bar.set_message(calls.into_iter().chain(left).collect::<Vec<_>>().join(", "));
    bar.set_position((share * BAR_STEPS as f64) as u64);
}

fn summary(report: &RunReport) -> String {
    let found = report.records.iter().map(|lane| format!("{}\u{a0}{}", prose::number(lane.found as u64), lane.lane));
    let total = |count: fn(&LaneTotal) -> usize| report.records.iter().map(|lane| count(lane) as u64).sum();
    let unconfirmed = match total(|lane| lane.unconfirmed) {
        0 => String::new(),
        count => format!("{}\u{a0}of them unconfirmed; ", prose::number(count)),
    };
    let (found, rejected) = (found.collect::<Vec<_>>().join(", "), prose::number(total(|lane| lane.rejected)));
    let records = format!("{found}; {unconfirmed}{rejected}\u{a0}rejected");
    let records = if report.records.is_empty() { String::new() } else { wrapped("Records: ", &records) };
    let table = counts::table(&report.stages, &report.sessions, counts::By::Stage);
    let causes = counts::causes(&report.reruns, &report.undone, MOST_CAUSES_SHOWN, "`notarius explain`");
    let is_first = report.run == 1 && report.status == Status::Complete;
    let next = if is_first { "\nRead it with `notarius recap` or `notarius serve`." } else { "" };
    format!("{table}\n{records}{causes}{}{next}", counts::headline(report))
}

pub fn show_failures(context: &Context, failures: &[FailedWork], command: &str) {
    for failure in failures.iter().take(MOST_FAILURES_SHOWN) {
        let more = failure.places.len().checked_sub(MOST_PLACES_SHOWN).filter(|&more| more > 0);
        let places = failure.places[..failure.places.len() - more.unwrap_or(0)].join(", ");
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        context.screen.error(&format!("{places}{more}: {}", failure.message), failure.hint.as_deref());
    }
    if failures.len() > MOST_FAILURES_SHOWN {
        context.screen.notice(&format!(
            "{} more failures are in `notarius {command} --json`",
            failures.len() - MOST_FAILURES_SHOWN
        ));
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount >= 0.0).ok_or("give an amount such as 2.50")
}

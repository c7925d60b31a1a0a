//! The command line: one file for each command, and what they share in `screen`, `table`, `prose`,
//! `counts` and `record`.

mod batch;
mod completions;
mod counts;
mod diff;
mod explain;
mod export;
mod fix;
mod graph;
mod init;
mod mcp;
mod names;
mod plan;
mod policy;
mod prose;
mod read;
mod recap;
mod record;
mod report;
mod run;
mod score;
mod screen;
mod search;
mod serve;
mod stats;
mod store;
mod table;
mod trust;

use crate::{Campaign, Result, Selection};
use clap::{Args, Parser, Subcommand};
use screen::Screen;
use std::{path::PathBuf, process::ExitCode};

/// Turns a D&D campaign's transcripts into records that cite their evidence.
#[derive(Parser)]
#[command(name = "notarius", version, max_term_width = 80, after_help = EXAMPLES)]
struct Cli {
    /// The campaign's folder
    #[arg(short = 'C', global = true, value_name = "DIR", default_value = ".", hide_default_value = true)]
    dir: PathBuf,
    /// Print JSON in place of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  notarius run                            Build out/ from sessions/
  notarius policy bump spells.normalize   Have the next run redo one stage
  notarius plan                           See what the next run would cost
  notarius explain                        See why the last run did its work
  notarius diff                           See which records it changed";

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Run(run::Args),
    Plan(plan::Args),
    Stats(stats::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    Graph(graph::Args),
    Names(names::Args),
    Fix(fix::Args),
    Serve(serve::Args),
    Recap(recap::Args),
    Search(search::Args),
    Mcp(mcp::Args),
    Report(report::Args),
    Export(export::Args),
    Policy(policy::Args),
    Read(read::Args),
    Batch(batch::Args),
    Score(score::Args),
    Store(store::Args),
    Trust(trust::Args),
    Completions(completions::Args),
}

/// What every command gets.
struct Context {
    dir: PathBuf,
    screen: Screen,
}

/// The options of the commands that walk the pipeline.
#[derive(Args, Clone)]
struct SelectionArgs {
    /// Only this lane, and those that it needs (repeatable)
    #[arg(long = "lane", value_name = "LANE", value_delimiter = ',')]
    lanes: Vec<String>,
    /// Only this session (repeatable)
    #[arg(long = "session", value_name = "ID")]
    sessions: Vec<String>,
    /// Use this profile, or `builtin`, for every lane and session
    #[arg(long, value_name = "PROFILE")]
    model: Option<String>,
    /// Leave the shared reply cache out, even if that buys what it holds
    #[arg(long)]
    no_remote: bool,
}

/// Exit 0: complete. 1: some work failed or was stopped. 2: bad usage or settings, and nothing was changed.
pub fn main() -> ExitCode {
    let Cli { dir, json, command } = Cli::parse();
    let context = Context { dir, screen: Screen::new(json) };
    // A write past the limit on a file's size then fails like one to a full disk, and does not end the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let outcome = match command {
        Command::Init(args) => init::main(&context, &args),
        Command::Run(args) => run::main(&context, &args),
        Command::Plan(args) => plan::main(&context, &args),
        Command::Stats(args) => stats::main(&context, &args),
        Command::Explain(args) => explain::main(&context, &args),
        Command::Diff(args) => diff::main(&context, &args),
        Command::Graph(args) => graph::main(&context, &args),
        Command::Completions(args) => completions::main(&context, &args),
        Command::Names(args) => names::main(&context, &args),
        Command::Fix(args) => fix::main(&context, args),
        Command::Recap(args) => recap::main(&context, &args),
        Command::Search(args) => search::main(&context, &args),
        Command::Serve(args) => serve::main(&context, &args),
        Command::Mcp(args) => mcp::main(&context, &args),
        Command::Report(args) => report::main(&context, &args),
        Command::Export(args) => export::main(&context, &args),
        Command::Policy(args) => policy::main(&context, &args),
        Command::Score(args) => score::main(&context, &args),
        Command::Read(args) => read::main(&context, &args),
        Command::Batch(args) => batch::main(&context, &args),
        Command::Store(args) => store::main(&context, &args),
        Command::Trust(args) => trust::main(&context, &args),
    };
    outcome.unwrap_or_else(|error| {
        context.screen.error(&error.to_string(), error.hint());
        ExitCode::from(if error.is_usage() { 2 } else { 1 })
    })
}

impl Context {
    fn campaign(&self) -> Result<Campaign> {
        Campaign::open(&self.dir)
    }
}

impl From<&SelectionArgs> for Selection {
    fn from(args: &SelectionArgs) -> Self {
        let SelectionArgs { lanes, sessions, model, no_remote } = args.clone();
        Self { lanes, sessions, model, no_remote }
    }
}

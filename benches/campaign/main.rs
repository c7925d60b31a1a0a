//! Times the hot stages and whole commands.
//!
//! `cargo bench --bench campaign -- [stages] [builtin] [model] [latency] [--campaign DIR] [--sessions N]`
//!
//! With no folder, a campaign of `N` sessions is generated. A given folder is copied, never changed.

mod commands;
mod generate;
mod hot_stages;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/notarius/model.rs"]
mod model;

use clap::Parser;
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

#[derive(Parser)]
struct Args {
    /// What to time; by default all but `latency`, which takes minutes
    #[arg(value_parser = ["stages", "builtin", "model", "latency"], default_values = ["stages", "builtin", "model"])]
    parts: Vec<String>,
    #[arg(long)]
    campaign: Option<PathBuf>,
    #[arg(long, default_value_t = 46)]
    sessions: usize,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    for part in &args.parts {
        let scratch = tempfile::tempdir()?;
        let dir = &scratch.path().join("campaign");
        args.campaign
            .as_ref()
            .map_or_else(|| generate::campaign(dir, args.sessions), |source| generate::copy(source, dir))?;
        println!("{part}");
        match part.as_str() {
            "stages" => hot_stages::time(dir),
            "builtin" => commands::with_builtin(dir),
            "model" => commands::with_model(dir),
            _ => commands::with_latency(dir),
        }?;
    }
    Ok(())
}

/// Prints the median time of `work` over `turns`, each after an untimed `prepare`. Returns the last result.
fn time<T>(
    name: &str,
    turns: usize,
    mut prepare: impl FnMut(usize) -> anyhow::Result<()>,
    mut work: impl FnMut() -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let mut timings = Vec::new();
    loop {
        prepare(timings.len())?;
        let began = Instant::now();
        let result = std::hint::black_box(work()?);
        timings.push(began.elapsed());
        if timings.len() >= turns {
            timings.sort();
            print_row(name, timings[turns / 2]);
            return Ok(result);
        }
    }
}

fn print_row(name: &str, time: Duration) {
    println!("  {name:<38}{:>10.1} ms", time.as_secs_f64() * 1000.0);
}

//! `notarius graph`.

use super::{Context, prose::wrapped};
use crate::{
    Result,
    inspect::{Diagram, Vertex},
};
use console::style;
use std::process::ExitCode;

/// Draw the DAG of stages, with a run's hit rates
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius graph
  notarius graph | dot -Tsvg > graph.svg
  notarius graph --format mermaid --run 12")]
pub struct Args {
    /// [default: text on a terminal, and otherwise dot]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Whose hit rates to show [default: the last run's]
    #[arg(long, value_name = "N")]
    run: Option<u64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Mermaid,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let diagram = Diagram::of(&context.campaign()?, args.run)?;
    let usual = if context.screen.is_terminal() { Format::Text } else { Format::Dot };
    context.screen.show(&diagram, || match args.format.unwrap_or(usual) {
        Format::Text => outline(&diagram),
        Format::Dot => diagram.dot(),
        Format::Mermaid => diagram.mermaid(),
    })
}

/// Each lane as a chain, under the other lanes that feed it.
fn outline(diagram: &Diagram) -> String {
    let strands = diagram.strands().map(|strand| {
        let later = strand.array_windows().map(|[before, step]| {
            format!("{}{}", if step.after.contains(&before.name) { " >\u{a0}" } else { ", " }, link(step))
        });
        let chain = link(&strand[0]) + &later.collect::<String>();
        let Some(lane) = &strand[0].lane else { return wrapped("", &chain) };
        let sources = strand.iter().flat_map(|step| &step.after).filter_map(|name| Some(name.split_once('.')?.0));
        let mut others: Vec<_> = sources.filter(|source| source != lane).collect();
        others.dedup();
        let after = if others.is_empty() { String::new() } else { format!(", after {}", others.join(" and ")) };
        format!("{}{after}\n{}", style(lane).bold(), wrapped("  ", &chain))
    });
    let rates = diagram.run.map(|run| format!("Hit rates are those of run {run}. ")).unwrap_or_default();
    format!("{}{rates}--format gives DOT or Mermaid.", strands.collect::<String>())
}

/// Steps of one stage are told apart only where they have no lane.
fn link(step: &Vertex) -> String {
    let title = if step.lane.is_some() { &step.stage } else { step.title() };
    step.hit_percent().map_or_else(|| title.to_owned(), |percent| format!("{title}\u{a0}{percent}%"))
}

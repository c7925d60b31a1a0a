//! `notarius score`.

use super::{Context, screen::safe, table::Table};
use crate::{
    Result,
    score::{Mistake, Scores, Total},
};
use serde_json::{Map, Value, json};
use std::{path::PathBuf, process::ExitCode};

/// Measure the records in out/ against labels
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius score labels
  notarius score labels --from s10 --until s14 --mistakes")]
pub struct Args {
    /// A folder with a SESSION.json for each labelled session
    #[arg(value_name = "LABELS_DIR")]
    labels: PathBuf,
    /// The first session to score
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// The last session to score
    #[arg(long, value_name = "ID")]
    until: Option<String>,
    /// List the misses and the false records, with their lines
    #[arg(long)]
    mistakes: bool,
}

const LINE_WIDTH: usize = 152;

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let labels = context.dir.join(&args.labels);
    let scores = context.campaign()?.score(&labels, args.from.as_deref(), args.until.as_deref())?;
    scores.notices.iter().for_each(|notice| context.screen.notice(notice));
    let measures =
        scores.measures.iter().map(|(measure, total)| (measure.name().into(), figures(total, args.mistakes)));
    context.screen.show(&measures.collect::<Map<_, _>>(), || text(&scores, args.mistakes))
}

fn figures(total: &Total, with_mistakes: bool) -> Value {
    let mut figures = json!({
        "precision": total.precision(),
        "recall": total.recall(),
        "f1": total.f1(),
        "found": total.found,
        "labelled": total.labelled,
    });
    if with_mistakes {
        figures["misses"] = json!(total.misses);
        figures["false_records"] = json!(total.false_records);
    }
    figures
}

fn text(scores: &Scores, with_mistakes: bool) -> String {
    let mut table = Table::new(1, &["measure", "precision", "recall", "f1", "found", "labelled"]);
    let mut lists = String::new();
    for (measure, total) in &scores.measures {
        let shares = [total.precision(), total.recall(), total.f1()].map(|share| format!("{share:.3}"));
        let counts = [total.found, total.labelled].map(|count| count.to_string());
        table.row([measure.name().to_owned()].into_iter().chain(shares).chain(counts));
        for (title, mistakes) in [("misses", &total.misses), ("false records", &total.false_records)] {
            if with_mistakes && !mistakes.is_empty() {
                lists += &format!("{}: {title}\n{}\n", measure.name(), mistakes.iter().map(entry).collect::<String>());
            }
        }
    }
    format!("{lists}{table}\nSessions scored: {}", scores.sessions)
}

fn entry(Mistake { session, what, unit, line }: &Mistake) -> String {
    let unit = unit.map(|unit| format!(" [{unit}]")).unwrap_or_default();
    let line = line.as_deref().map(|line| format!("    {}\n", console::truncate_str(&safe(line), LINE_WIDTH, "…")));
    format!("  {}{unit} {}\n{}", safe(session), safe(what), line.unwrap_or_default())
}

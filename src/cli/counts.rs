//! The tables and lines about work and money that `run`, `plan`, `stats` and `explain` share.

use super::{
    prose::{cost_suffix, counted, dollars, duration, number, rounded, wrapped},
    table::Table,
};
use crate::{
    Rerun, RunReport, SessionRow, StageRow, Status,
    engine::{Bill, Counts},
};
use console::style;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum By {
    Stage,
    Lane,
    Session,
}

/// One row of a table.
struct Sum<'a> {
    name: &'a str,
    counts: Counts,
    /// Its lanes or stages, each with whether anything ran there.
    parts: Vec<(&'a str, bool)>,
}

/// Hits and recomputations. Where only some parts of a row recomputed, it names them.
pub fn table(stages: &[StageRow], sessions: &[SessionRow], by: By) -> Table {
    let header = [by.title(), "nodes", "hits", "computed", "unchanged", "failed", "time", "computed in"];
    let mut table = Table::new(1, &header).with_remarks();
    let mut sums = sums(stages, sessions, by);
    sums.push(Sum { name: "all", counts: sums.iter().map(|sum| sum.counts).sum(), parts: Vec::new() });
    for Sum { name, counts, parts } in sums {
        let [unchanged, failed] = [counts.unchanged, counts.failed].map(|count| unless_zero(count, number));
        let time = if counts.seconds > 0.0 { duration(counts.seconds) } else { String::new() };
        let named = |wanted| parts.iter().filter(|part| part.1 == wanted).map(|part| part.0).collect::<Vec<_>>();
        let ran = match (named(true), named(false)) {
            (_, idle) if idle.is_empty() => String::new(),
            (ran, idle) if ran.len() > idle.len() + 1 => format!("all but {}", idle.join(", ")),
            (ran, _) => ran.join(", "),
        };
        let numbers = [counts.nodes, counts.hits, counts.computed].map(number);
        table.row([name.to_owned()].into_iter().chain(numbers).chain([unchanged, failed, time, ran]));
    }
    table.without_blank_columns()
}

/// Calls, tokens and money by lane or session, after a blank line. Empty if no model had a part. A call for several
/// lanes counts with one of them, and each has its share of the rest.
pub fn model_table(stages: &[StageRow], sessions: &[SessionRow], by: By) -> String {
    let mut sums = sums(stages, sessions, by);
    sums.retain(|sum| [sum.counts.spent, sum.counts.saved] != [Bill::default(); 2]);
    if by == By::Stage || sums.is_empty() {
        return String::new();
    }
    let header = [by.title(), "calls", "in", "cache read", "cache write", "out", "cost", "saved"];
    let mut table = Table::new(1, &header);
    for Sum { name, counts: Counts { spent, saved, .. }, .. } in sums {
        let tokens = [spent.tokens.input, spent.tokens.cache_read, spent.tokens.cache_write, spent.tokens.output];
        let money = [spent.cost, saved.cost].map(|cost| cost.map(dollars).unwrap_or_default());
        let tokens = tokens.map(|count| unless_zero(count, rounded));
        table.row([name.to_owned(), number(spent.calls)].into_iter().chain(tokens).chain(money));
    }
    format!("\n{}", table.without_blank_columns())
}

/// A line for `bill`, unless it has no call.
pub fn bill_line(lead: &str, bill: &Bill) -> String {
    let store::Usage { input, cache_read, cache_write, output } = bill.tokens;
    let kinds = [(input, "in"), (cache_read, "cache\u{a0}read"), (cache_write, "cache\u{a0}write"), (output, "out")];
    let tokens =
        kinds.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{}\u{a0}{kind}", rounded(*count)));
    let tokens = tokens.reduce(|list, next| format!("{list}, {next}")).map(|list| format!("; tokens: {list}"));
    unless_zero(bill.calls, |calls| {
        wrapped(lead, &format!("{}{}{}", counted(calls, "call"), cost_suffix(bill), tokens.unwrap_or_default()))
    })
}

/// A line for each of the `most` costliest causes. `others_in` says where to see the rest.
pub fn causes(reruns: &[Rerun], undone: &[String], most: usize, others_in: &str) -> String {
    let all = reruns.iter().map(cause).chain(undone.iter().map(|change| undone_line(change)));
    let more = (reruns.len() + undone.len()).saturating_sub(most) as u64;
    let more = unless_zero(more, |more| format!("  and {}, in {others_in}\n", counted(more, "more cause")));
    all.take(most).map(|line| wrapped("- ", &line)).chain([more]).collect()
}

/// Such as `s07: line 412 changed: 8 calls, 31 nodes`.
pub fn cause(rerun: &Rerun) -> String {
    let Counts { nodes, unchanged, failed, spent, .. } = rerun.total();
    let calls = unless_zero(spent.calls, |calls| format!("{}{}, ", counted(calls, "call"), cost_suffix(&spent)));
    let unchanged = match unchanged == nodes {
        true => format!(", {}unchanged", if nodes > 1 { "all " } else { "" }),
        false => unless_zero(unchanged, |unchanged| format!(", {} unchanged", number(unchanged))),
    };
    let failed = unless_zero(failed, |failed| format!(", {} failed", number(failed)));
    format!("{}: {calls}{}{unchanged}{failed}", rerun.why.join("; "), counted(nodes, "node"))
}

pub fn undone_line(change: &str) -> String {
    format!("{change}: as in an earlier run, whose results are reused")
}

pub fn headline(report: &RunReport) -> String {
    let (status, word) = match report.status {
        Status::Complete => (style("complete").green(), "in"),
        Status::Running => (style("running").cyan(), "for"),
        other => (style(status(other)).red(), "after"),
    };
    let (time, calls) = (duration(report.seconds), counted(report.model_calls, "model call"));
    format!("Run {}: {} {word} {time}, {calls}{}", report.run, status.bold(), cost_suffix(&report.spent))
}

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Running => "running",
        Status::Complete => "complete",
        Status::Failed => "failed",
        Status::Stopped => "stopped",
        Status::Killed => "killed",
    }
}

impl By {
    fn title(self) -> &'static str {
        match self {
            Self::Stage => "stage",
            Self::Lane => "lane",
            Self::Session => "session",
        }
    }
}

fn sums<'a>(stages: &'a [StageRow], sessions: &'a [SessionRow], by: By) -> Vec<Sum<'a>> {
    if by == By::Session {
        let parts =
            |row: &'a SessionRow| row.stages.iter().map(|(stage, [_, ran, failed])| (&**stage, ran + failed > 0));
        return sessions
            .iter()
            .map(|row| Sum { name: &row.session, counts: row.counts, parts: parts(row).collect() })
            .collect();
    }
    let mut sums: Vec<Sum> = Vec::new();
    for row in stages {
        let lane = row.lane.as_deref().unwrap_or("(shared)");
        let (name, part) = if by == By::Stage { (&*row.stage, lane) } else { (lane, &*row.stage) };
        let at = sums.iter().position(|sum| sum.name == name).unwrap_or(sums.len());
        sums.extend((at == sums.len()).then(|| Sum { name, counts: Counts::default(), parts: Vec::new() }));
        sums[at].counts += row.counts;
        sums[at].parts.push((part, row.counts.hits < row.counts.nodes));
    }
    sums
}

fn unless_zero(count: u64, show: impl FnOnce(u64) -> String) -> String {
    if count == 0 { String::new() } else { show(count) }
}

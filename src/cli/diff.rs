//! `notarius diff`.

use super::{
    Context,
    prose::{SCREEN_LINES, clipped, counted, is_stated, number, plain, wrapped},
    record::spoken,
    screen::safe,
    table::Table,
};
use crate::{
    Result,
    inspect::{Change, ChangeKind, Diff, Difference},
};
use console::style;
use serde_json::Value;
use std::{collections::BTreeMap, process::ExitCode};

/// Show the records added, removed and changed between two runs
#[derive(clap::Args)]
#[command(after_help = "\
Lines that only shifted, or got new ids or times, are no change.

Examples:
  notarius diff                           The last two runs
  notarius diff 12                        Run 12 against the last
  notarius diff 12 14 --lane spells --all")]
pub struct Args {
    /// The earlier run [default: the one before the last]
    from: Option<u64>,
    /// The later run [default: the last]
    to: Option<u64>,
    /// Only this lane (repeatable)
    #[arg(long = "lane", value_name = "LANE", value_delimiter = ',')]
    lanes: Vec<String>,
    /// Only this session (repeatable)
    #[arg(long = "session", value_name = "ID")]
    sessions: Vec<String>,
    /// Show every change in full, even if that overflows the screen
    #[arg(long)]
    all: bool,
}

const MOST_CAUSES_SHOWN: usize = 4;
/// How much of the equal start of two long values is shown before the place where they differ.
const LEAD_IN: usize = 24;

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let (campaign, screen) = (context.campaign()?, &context.screen);
    let diff = Diff::of(&campaign, (args.from, args.to), (&args.lanes, &args.sessions), |it| screen.waiting_for(it))?;
    screen.show(&diff, || describe(&diff, args.all))
}

fn describe(diff: &Diff, all: bool) -> String {
    let mut by_lane = BTreeMap::<_, [u64; 3]>::new();
    diff.changes.iter().for_each(|change| by_lane.entry(&change.lane).or_default()[change.change as usize] += 1);
    let [added, removed, changed] = [0, 1, 2].map(|kind| number(by_lane.values().map(|counts| counts[kind]).sum()));
    let sums = match diff.changes.is_empty() {
        true => "no record changed".to_owned(),
        false => format!("{added} added, {removed} removed, {changed} changed"),
    };
    let mut text = format!("{}\n", style(format!("Run {} to run {}: {sums}", diff.from, diff.to)).bold());
    let causes: Vec<_> = diff.policies.iter().chain(&diff.causes).collect();
    let shown = if all { causes.len() } else { causes.len().min(MOST_CAUSES_SHOWN) };
    text.extend(causes[..shown].iter().map(|cause| wrapped("  ", cause)));
    text.extend(
        (shown < causes.len()).then(|| format!("  and {}\n", counted((causes.len() - shown) as u64, "more cause"))),
    );

    let entries: Vec<_> = diff.changes.iter().map(|change| entry(change, all)).collect();
    let height = |text: &String| text.lines().count();
    if all || height(&text) + entries.iter().map(height).sum::<usize>() < SCREEN_LINES {
        return format!("{text}\n{}", entries.concat());
    }

    let mut table = Table::new(1, &["lane", "added", "removed", "changed"]);
    by_lane.into_iter().for_each(|(lane, counts)| table.row([lane.clone()].into_iter().chain(counts.map(number))));
    text += &format!("\n{table}\n");
    // The kinds take turns, so that each is seen.
    let (mut turns, mut order) = ([0; 3], (0..entries.len()).collect::<Vec<_>>());
    order.sort_by_cached_key(|&at| {
        let kind = diff.changes[at].change;
        turns[kind as usize] += 1;
        (turns[kind as usize], kind)
    });
    let mut left = entries.len() as u64;
    for entry in order.into_iter().map(|at| &entries[at]) {
        if height(&text) + height(entry) >= SCREEN_LINES {
            break;
        }
        text += entry;
        left -= 1;
    }
    format!("{text}and {} more; see them with --all, or narrow with --lane and --session", number(left))
}

fn entry(change: &Change, all: bool) -> String {
    let (record, fit) = (&change.finding.record, if all { wrapped } else { clipped });
    let sign = match change.change {
        ChangeKind::Added => style("+").green(),
        ChangeKind::Removed => style("-").red(),
        ChangeKind::Changed => style("~").yellow(),
    };
    let fields = record.fields.values().filter(|value| is_stated(value)).map(plain).collect::<Vec<_>>().join(", ");
    let rejected = change.finding.rejection.as_ref().map(|rejection| format!("({}) ", rejection.reason));
    let about = format!("{} {}: {}{fields}", change.session, change.lane, rejected.unwrap_or_default());
    let mut text = fit(&format!("{} {} ", sign.bold(), style(safe(&record.id)).dim()), &about);

    for Difference { field, was, now } in &change.differences {
        if let (Difference::EVIDENCE, Value::Array(was), Value::Array(now)) = (field.as_str(), was, now) {
            let [mut lost, mut gained] = [(was, now), (now, was)].map(|(own, other)| {
                let lines = own.iter().filter(|line| !other.contains(line));
                lines.take(if all { usize::MAX } else { 1 }).map(plain).collect::<Vec<_>>()
            });
            if let ([was], [now], false) = (&mut lost[..], &mut gained[..], all) {
                skip_what_is_alike(was, now);
            }
            text.extend(lost.iter().map(|line| fit("    no longer cites: ", line)));
            text.extend(gained.iter().map(|line| fit("    now cites: ", line)));
            continue;
        }
        let [mut was, mut now] = [was, now].map(plain);
        if !all {
            skip_what_is_alike(&mut was, &mut now);
        }
        for (tense, value) in [("was", was), ("now", now)] {
            text += &fit(&format!("    {} {tense}: ", safe(field.trim_matches(['(', ')']))), &value);
        }
    }
    let is_shown_above = change.differences.iter().any(|difference| difference.field == Difference::EVIDENCE);
    let cited = change.evidence.iter().take(if all { usize::MAX } else { usize::from(!is_shown_above) });
    text.extend(cited.map(|unit| fit(&format!("    [{}] ", unit.id), &spoken(unit))));
    text
}

/// Starts two long texts just before they part, so that clipping does not hide the difference.
fn skip_what_is_alike(was: &mut String, now: &mut String) {
    let alike = was.chars().zip(now.chars()).take_while(|(was, now)| was == now).count();
    if alike >= 2 * LEAD_IN {
        for text in [was, now] {
            *text = ['…'].into_iter().chain(text.chars().skip(alike - LEAD_IN)).collect();
        }
    }
}

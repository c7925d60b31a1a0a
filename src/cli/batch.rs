//! `notarius batch`.

use super::{Context, SelectionArgs, prose::cost_suffix, screen::safe};
use crate::{
    Result, Selection,
    batch::{Batches, Exported, ImportReport, Remaining},
};
use std::{path::PathBuf, process::ExitCode};

/// Have a batch service or a cluster answer, through files
#[derive(clap::Args)]
#[command(after_help = "\
Some lanes need the answers of others. Alternate the two until nothing remains,
then `notarius run` makes no call.

Examples:
  notarius batch export wave.jsonl --model hosted
  notarius batch import results.jsonl --model hosted")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the requests that can be made now, as OpenAI batch JSONL
    Export {
        /// Where to write. Only an earlier export is overwritten
        file: PathBuf,
        #[command(flatten)]
        selection: SelectionArgs,
        /// Ask again where a paid reply was of no use
        #[arg(long)]
        retry_failed: bool,
        /// The prompt tokens that OpenAI lets you queue for the model; a file holds no more
        #[arg(long, value_name = "N", default_value_t = 2_000_000)]
        queue_tokens: u64,
    },
    /// Store results, in any order, partial or repeated
    Import {
        /// What the service returned
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        selection: SelectionArgs,
    },
}

const MOST_FAULTS_SHOWN: usize = 5;

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let (campaign, screen) = (context.campaign()?, &context.screen);
    let (Action::Export { selection, .. } | Action::Import { selection, .. }) = &args.action;
    let mut selection = Selection::from(selection);
    // Results are paid for, so storing them must not depend on a remote.
    selection.no_remote |= matches!(args.action, Action::Import { .. });
    let batches = Batches::open(&campaign, &selection, |holder| screen.waiting_for(holder))?;
    let close = |batches: Batches| batches.close().map(|notices| notices.iter().for_each(|text| screen.notice(text)));
    match &args.action {
        Action::Export { file, retry_failed, queue_tokens, .. } => {
            batches.repurchase()?.inspect(|repurchase| screen.notice(&repurchase.to_string()));
            let exported = batches.export(file, *retry_failed, *queue_tokens)?;
            close(batches)?;
            screen.show(&exported, || describe_export(&exported))
        }
        Action::Import { files, .. } => {
            let report = batches.import(files)?;
            close(batches)?;
            screen.show(&report, || describe_import(&report))?;
            let faults = &report.lines.unreadable;
            faults.iter().take(MOST_FAULTS_SHOWN).for_each(|fault| screen.error(fault, None));
            if faults.is_empty() {
                return Ok(ExitCode::SUCCESS);
            }
            let hint = "fetch the file again and import it again; what was stored is not stored twice";
            screen.error(&format!("lines that could not be read: {}", faults.len()), Some(hint));
            Ok(ExitCode::FAILURE)
        }
    }
}

fn describe_export(Exported { files, remaining, .. }: &Exported) -> String {
    let files = files.iter().map(|part| match &part.model {
        Some(model) => format!("Wrote {} requests for {model} to {}.", part.requests, part.path.display()),
        None => format!("There is nothing to ask, so {} is empty.", part.path.display()),
    });
    let later = (remaining.waiting > 0).then(|| format!("About {} more wait on their answers.", remaining.waiting));
    let next = "Have them answered, then `notarius batch import` the results.";
    lines(files.chain(later), remaining, next.to_owned())
}

fn describe_import(ImportReport { lines: counts, spent, remaining }: &ImportReport) -> String {
    let others = [
        (counts.unasked, "of them answer requests that have changed since, and serve wherever they still fit"),
        (counts.repeated, "were known already"),
        (counts.foreign, "are not for requests of Notarius, and were passed over"),
        (
            counts.unknown,
            "are for requests that this copy of the campaign neither made nor needs; import them where they were exported",
        ),
    ];
    let others = others.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}."));
    let reasons = counts.failed.keys().take(MOST_FAULTS_SHOWN).map(|reason| format!("  {reason}"));
    let failed = Some(counts.failed.values().sum::<usize>()).filter(|&failed| failed > 0);
    let failed = failed.map(|failed| format!("{failed} came without a reply, and will be asked again:"));
    let stored = format!("Stored {} replies{}.", counts.stored, cost_suffix(spent));
    let later = if remaining.waiting > 0 { format!(", and about {} after them", remaining.waiting) } else { "".into() };
    let next = format!("{} requests remain{later}. `notarius batch export` writes the next wave.", remaining.ready);
    lines([stored].into_iter().chain(others).chain(failed).chain(reasons), remaining, next)
}

/// `said`, then what has failed for good, then the `next` step if there is another wave.
fn lines(said: impl Iterator<Item = String>, remaining: &Remaining, next: String) -> String {
    let failures = remaining.failures.iter().take(MOST_FAULTS_SHOWN).flat_map(|failure| {
        let what = format!("{} failed, first in {}: {}", failure.nodes, failure.places[0], failure.message);
        [what].into_iter().chain(failure.hint.iter().map(|hint| format!("  {hint}")))
    });
    let next = match (remaining.ready, remaining.failures.is_empty()) {
        (0, true) => "Nothing remains. `notarius run` now makes no call.".to_owned(),
        (0, false) => {
            "Only the failures remain. `notarius batch export --retry-failed` asks for them again.".to_owned()
        }
        _ => next,
    };
    said.chain(failures).chain([next]).map(|line| format!("{}\n", safe(&line))).collect()
}

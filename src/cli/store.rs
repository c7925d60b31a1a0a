//! `notarius store`.

use super::{Context, screen::safe};
use crate::{
    Error, Result,
    campaign::start_of,
    model::is_batch_file,
    runs::{Collected, collect_garbage},
};
use indicatif::DecimalBytes;
use serde_json::json;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};
use store::{Imported, Store, Verified};

/// Check the store, reclaim its space, or move its replies
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius store verify
  notarius store gc
  notarius store export replies.journal
  notarius -C ../copy store import replies.journal")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check every value and reply, and repair what is damaged
    Verify,
    /// Drop what the last two runs do not need. Keeps every reply
    Gc,
    /// Write every reply, with its request, to a file
    Export {
        /// Where to write. Only an earlier export of these replies is overwritten
        file: PathBuf,
    },
    /// Add the replies that this store lacks
    Import {
        /// An export, or another store's `journal`
        file: PathBuf,
    },
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let (campaign, screen) = (context.campaign()?, &context.screen);
    if let Action::Import { file } = &args.action {
        check_importable(file)?;
    }
    if !campaign.store_dir().is_dir() {
        // No store is made in a folder that is no campaign.
        campaign.sessions()?;
    }
    let store = Store::open(&campaign.store_dir(), |holder| screen.waiting_for(holder))?;
    let mut is_sound = true;
    let (value, text) = match &args.action {
        Action::Verify => {
            let verified = store.verify()?;
            is_sound = !verified.journal_lost;
            (json!(verified), describe_verified(&verified))
        }
        Action::Gc => collect_garbage(&campaign, &store).map(|done| (json!(done), describe_collected(&done)))?,
        Action::Export { file } => {
            let replies = store.journal().export(file)?;
            let (file, private) = (safe(&file.to_string_lossy()).into_owned(), "It quotes the transcripts.");
            (json!({"replies": replies}), format!("Wrote {replies} replies to {file}. {private}"))
        }
        Action::Import { file } => store.journal().import(file).map(|done| (json!(done), describe_imported(&done)))?,
    };
    store.take_notices().iter().for_each(|notice| screen.notice(notice));
    store.close()?;
    screen.show(&value, || text).map(|code| if is_sound { code } else { ExitCode::FAILURE })
}

/// Catches the likely slips before the store is touched.
fn check_importable(file: &Path) -> Result<()> {
    let start = start_of(file).map_err(|error| Error::usage(format!("cannot read `{}`: {error}", file.display())));
    match start.map_err(|error| error.hinting("name a file that `notarius store export` wrote"))? {
        start if is_batch_file(&start) => Err(Error::usage(format!("`{}` is a batch file", file.display()))
            .hinting("results go to `notarius batch import`")),
        _ => Ok(()),
    }
}

fn describe_verified(verified: &Verified) -> String {
    let Verified { results, blobs, replies, database_reset, journal_lost, journal_damage, journal_original } = verified;
    let reset = "The database was damaged and was started afresh. The next run rebuilds it from the replies.\n";
    let repair = journal_original.as_ref().map(|original| {
        format!(
            "Damaged stretches cut out of the journal: {journal_damage}. A lost reply is asked for again when needed.\n\
             The journal as it was is {}.\n",
            safe(&original.to_string_lossy())
        )
    });
    let (reset, repair) = (if *database_reset { reset } else { "" }, repair.unwrap_or_default());
    let verdict = match journal_lost {
        true => {
            "The journal is not the one that the results rest on, so the next run works them out afresh.\nThe store holds"
        }
        false => "The store is sound:",
    };
    format!("{reset}{repair}{verdict} {replies} replies, {results} results and {blobs} blobs.")
}

fn describe_collected(Collected { reports_dropped, reclaimed, .. }: &Collected) -> String {
    format!(
        "Dropped {} results, {} blobs and {reports_dropped} old reports, and kept every reply.\n\
         The store went from {} to {}.",
        reclaimed.results_dropped,
        reclaimed.blobs_dropped,
        DecimalBytes(reclaimed.bytes_before),
        DecimalBytes(reclaimed.bytes_after),
    )
}

fn describe_imported(Imported { added, known, damaged }: &Imported) -> String {
    let damage = (*damaged > 0).then(|| format!("\nDamaged stretches of the file that were passed over: {damaged}."));
    format!("Added {added} replies; {known} answer what this store had asked already.{}", damage.unwrap_or_default())
}

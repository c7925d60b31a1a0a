//! The last run as people read it: a site, notes or spreadsheets.
//!
//! Each format is made from one [`Chronicle`]. For players, [`Secrets`] cuts that down first, so no
//! format can show what it was never given. A [`FolderUpdate`] does all the writing.

mod chronicle;
mod file_names;
mod folder;
mod notes;
mod secrets;
mod sheets;
mod site;
mod transcripts;

use crate::{Campaign, Error, Result, Standing, campaign::CORRECTIONS_FILE, runs::PublishedRun};
use chronicle::Chronicle;
use folder::{Changes, Folder, FolderUpdate};
use notes::Dialect;
use secrets::{Secrets, Withheld};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use store::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Site,
    Obsidian,
    Csv,
    Markdown,
    Transcripts,
}

/// What was written, and where.
#[derive(Debug, Serialize)]
pub struct Shared {
    pub format: Format,
    pub folder: PathBuf,
    /// The run that it shows.
    pub run: u64,
    #[serde(flatten)]
    pub changes: Changes,
    /// Only for players.
    pub withheld: Option<Withheld>,
    pub notices: Vec<String>,
}

impl Campaign {
    /// Writes the last run to the folder `to`. `waiting` hears who holds the store, if anyone does.
    pub(crate) fn share(&self, format: Format, to: &Path, players: bool, waiting: impl FnOnce(&str)) -> Result<Shared> {
        // Before the store is opened, which would create it.
        self.report(None)?;
        let folder = Folder::open(self, to)?;
        let store = Store::open(&self.store_dir(), waiting)?;
        let report = self.report(None)?;
        let run = PublishedRun::of(self, &store, report.clone())?;
        let mut chronicle = Chronicle::read(self, &run)?;

        if !players && folder.is_for_players() && chronicle.has_hidden() {
            return Err(Error::usage(format!(
                "`{}` was written for players, and there are hidden records",
                to.display()
            ))
            .hinting("add `--players`, or choose another folder for your own copy"));
        }
        let is_new = |fix: &Standing| report.unapplied_corrections.iter().all(|old| old.correction != fix.correction);
        if players && chronicle.unapplied.iter().any(is_new) {
            return Err(Error::usage(format!(
                "{CORRECTIONS_FILE} has changed since the last run, so players might see what it corrects"
            ))
            .hinting("run `notarius run` first"));
        }
        let mut notices: Vec<_> =
            chronicle.unapplied.iter().filter_map(Standing::notice).chain(chronicle.staleness()).collect();
        let glossary = self.settings.glossary.iter().cloned().collect();
        let secrets = players.then(|| Secrets::withhold(&mut chronicle, &glossary)).transpose()?;
        chronicle.cross_reference();

        let mut update = FolderUpdate::new(&folder, format, secrets.as_ref())?;
        // For players, words that were written about one subject could give away that it is another.
        if format == Format::Obsidian && !players {
            notes::move_words(&chronicle, &self.corrections()?, &mut update)?;
        }
        match format {
            Format::Site => {
                site::write(&chronicle, (!players).then(|| site::Runs::of(self, &report)).transpose()?, &update)?;
            }
            Format::Obsidian => notes::write(&chronicle, Dialect::Obsidian, &update),
            Format::Markdown => notes::write(&chronicle, Dialect::Plain, &update),
            Format::Transcripts => transcripts::write(&chronicle, &update),
            Format::Csv => sheets::write(&chronicle, &update),
        }
        // The list of files can be large too.
        drop(chronicle);
        let changes = update.finish()?;
        notices.extend(store.take_notices());
        let withheld = secrets.map(|secrets| secrets.withheld);
        Ok(Shared { format, folder: to.to_owned(), run: report.run, changes, withheld, notices })
    }
}

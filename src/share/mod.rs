//! The last run as people read it: a site, notes or spreadsheets.
//!
//! Each format is made from one [`View`]. For players, that is cut down first, so no format can
//! show what it was never given. A [`FolderUpdate`] does all the writing.

pub mod chronicle;
mod file_names;
mod folder;
mod note;
mod notes;
mod players;
mod search;
mod sheets;
pub mod site;
pub mod story;
mod transcripts;
mod view;

pub use players::{AlsoHidden, Withheld};
pub use search::{Found, Hit, Order, Query};
pub use view::{Audience, View};

use crate::{Campaign, Result};
use folder::{Changes, Folder, FolderUpdate};
use notes::Dialect;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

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
    /// Writes the last run to the folder `to`. With `yes`, even if that shows what the folder has kept from players.
    /// `waiting` hears who holds the store, if anyone does.
    pub(crate) fn share(
        &self,
        format: Format,
        to: &Path,
        audience: Audience,
        yes: bool,
        waiting: impl FnOnce(&str),
    ) -> Result<Shared> {
        let folder = Folder::open(self, to)?;
        let View { chronicle, report, secrets, notices, .. } = self.view(audience, waiting)?;
        let players = secrets.is_some();
        folder.check_audience(&chronicle, secrets.as_ref(), yes)?;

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
        let withheld = secrets.map(|secrets| secrets.withheld);
        Ok(Shared { format, folder: to.to_owned(), run: report.run, changes, withheld, notices })
    }
}

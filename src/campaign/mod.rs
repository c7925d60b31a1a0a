//! A campaign as it lies on disk: its settings, its transcripts and its own prompts.

mod bump;
mod corrections;
mod lanes;
mod people;
mod private;
mod prompts;
mod sessions;
mod settings;
mod toml_file;

pub use corrections::Standing;
pub(crate) use corrections::{CORRECTIONS_FILE, Corrections, Entry};
pub(crate) use private::{PrivateTalk, Treated};
pub(crate) use sessions::{Found, Order, Session, SessionFiles, listing, natural_key, passed_over, start_of};
pub(crate) use sessions::{Patterns, Remembered, shown};
pub(crate) use settings::{BUILTIN, Bumps, Chunker, LaneSettings, Settings};
pub(crate) use toml_file::{TomlFile, quoted};

use crate::{Error, Result};
use std::path::{Path, PathBuf};
use store::Digest;

pub(crate) const SETTINGS_FILE: &str = "notarius.toml";

/// A folder of transcripts and its settings, as they were when it was opened.
#[derive(Clone, Debug)]
pub struct Campaign {
    dir: PathBuf,
    pub(crate) settings_file: TomlFile,
    pub(crate) settings: Settings,
}

impl Campaign {
    /// Reads and checks the settings in `dir`. Changes nothing.
    pub fn open(dir: impl Into<PathBuf>) -> Result<Self> {
        let dir = dir.into();
        if !dir.is_dir() {
            return Err(
                Error::usage(format!("`{}` is not a folder", dir.display())).hinting("give a campaign's folder")
            );
        }
        let settings_file = TomlFile::read(&dir, SETTINGS_FILE)?;
        let settings = Settings::from_file(&settings_file)?;
        Ok(Self { dir, settings_file, settings })
    }

    /// The campaign's folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The name that the settings give it.
    pub fn name(&self) -> Option<&str> {
        self.settings.name.as_deref()
    }

    /// Where the records are published.
    pub fn out_dir(&self) -> PathBuf {
        self.dir.join("out")
    }

    /// Equal for settings that differ only in their comments and layout.
    pub(crate) fn settings_digest(&self) -> Result<Digest> {
        Ok(Digest::of(self.settings_file.parse::<toml::Table>()?.to_string().as_bytes()))
    }

    pub(crate) fn store_dir(&self) -> PathBuf {
        self.dir.join(".notarius")
    }
}

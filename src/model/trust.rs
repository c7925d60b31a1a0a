//! The URLs that the user allows campaigns to send data to.

use super::profile::parse_url;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeSet,
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// Kept in the user's own settings, since a campaign may come from someone else.
#[derive(Clone, Debug)]
pub struct Trust {
    path: PathBuf,
    list: List,
}

#[derive(Debug, thiserror::Error)]
pub enum TrustError {
    #[error("the address {0}")]
    BadUrl(String),
    #[error("cannot use the list of trusted URLs at `{}`: {detail}", .path.display())]
    File { path: PathBuf, detail: String },
    #[error("there is no folder for your settings; name one in NOTARIUS_CONFIG_DIR")]
    NoFolder,
}

impl Trust {
    /// From `NOTARIUS_CONFIG_DIR`, or the system's place for a user's settings.
    pub fn load() -> Result<Self, TrustError> {
        let stated = env::var_os("NOTARIUS_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Self::load_from(&stated.or_else(|| Some(dirs::config_dir()?.join("notarius"))).ok_or(TrustError::NoFolder)?)
    }

    pub fn load_from(folder: &Path) -> Result<Self, TrustError> {
        let path = folder.join("trust.toml");
        let list = match fs::read_to_string(&path) {
            Ok(text) => toml::from_str(&text).map_err(|error| error.to_string()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(List::default()),
            Err(error) => Err(error.to_string()),
        };
        match list {
            Ok(list) => Ok(Self { path, list }),
            Err(detail) => Err(TrustError::File { path, detail }),
        }
    }

    /// Saves the list. False if the URL was on it already.
    pub fn add(&mut self, url: &str) -> Result<bool, TrustError> {
        let changed = self.list.urls.insert(canonical(url)?);
        self.save_if(changed)
    }

    /// Saves the list. False if the URL was not on it.
    pub fn remove(&mut self, url: &str) -> Result<bool, TrustError> {
        let changed = self.list.urls.remove(&canonical(url)?);
        self.save_if(changed)
    }

    pub fn list(&self) -> impl Iterator<Item = &str> {
        self.list.urls.iter().map(String::as_str)
    }

    /// A trusted URL covers itself and the paths below it.
    pub fn covers(&self, url: &str) -> bool {
        let Ok(url) = canonical(url) else { return false };
        let mut trusted = self.list().filter_map(|trusted| canonical(trusted).ok());
        trusted.any(|trusted| url.strip_prefix(&trusted).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
    }

    fn save_if(&self, changed: bool) -> Result<bool, TrustError> {
        let save = || -> io::Result<()> {
            let folder = self.path.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(toml::to_string_pretty(&self.list).map_err(io::Error::other)?.as_bytes())?;
            file.persist(&self.path)?;
            Ok(())
        };
        if changed {
            save().map_err(|error| TrustError::File { path: self.path.clone(), detail: error.to_string() })?;
        }
        Ok(changed)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct List {
    urls: BTreeSet<String>,
}

fn canonical(url: &str) -> Result<String, TrustError> {
    let url: Url = parse_url(url, &["https", "http", "s3"]).map_err(TrustError::BadUrl)?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

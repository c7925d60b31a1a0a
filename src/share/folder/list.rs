//! The hidden file in a target folder that says which of its files Notarius wrote.

use crate::{
    Error, Result,
    publish::{OwnedFolder, folders_of, stays_inside},
    share::{Format, note::Marks, players},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::Path,
};
use store::Digest;

/// Its name also keeps the folder from being taken for a session.
pub const LIST: &str = ".notarius-files.json";
const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct List {
    format: u32,
    pub sections: BTreeMap<Format, Section>,
}

/// The files of one format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Section {
    /// For players: the digest of what was kept from them.
    pub secrets: Option<Digest>,
    /// For players: what the folder has kept from them. The first release wrote none, and left their names in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<players::Marks>,
    pub files: BTreeMap<String, Written>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Written {
    /// Of the bytes that are all ours. There are two while a file is being replaced.
    pub digests: Vec<Digest>,
    /// For a note: which of its lines are ours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
}

impl Section {
    /// Whether its files keep from players all that a copy with these `secrets` does.
    pub fn is_as_secret_as(&self, secrets: &players::Secrets) -> bool {
        self.secrets == Some(secrets.digest)
            && self.hidden.as_ref().is_some_and(|marks| secrets.marked.are_among(marks))
    }
}

impl List {
    pub fn new(sections: BTreeMap<Format, Section>) -> Self {
        Self { format: FORMAT, sections }
    }

    /// Anyone may have edited it, so paths that lead out of `dir` are dropped.
    pub fn read(dir: &Path) -> Result<Self> {
        let path = dir.join(LIST);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::new(BTreeMap::new())),
            read => read.map_err(|error| Error::io(&path, error))?,
        };
        let list = serde_json::from_slice::<Self>(&bytes).ok().filter(|list| list.format == FORMAT);
        let mut list = list.ok_or_else(|| {
            Error::usage(format!("`{}` is damaged, or comes from a newer Notarius", path.display()))
                .hinting("without it, no file there is known to be safe to replace; give `--to` another folder")
        })?;
        let mut are_folders = HashMap::new();
        let mut is_folder = |folder: &str| {
            let found = || fs::symlink_metadata(dir.join(folder)).is_ok_and(|found| found.is_dir());
            *are_folders.entry(folder.to_owned()).or_insert_with(found)
        };
        for section in list.sections.values_mut() {
            section.files.retain(|path, _| stays_inside(path) && folders_of(path).all(&mut is_folder));
        }
        Ok(list)
    }

    pub fn write(&self, folder: &OwnedFolder) -> Result<()> {
        let bytes = serde_json::to_vec(self).map_err(Error::failed)?;
        if folder.found(LIST)? == Some(Digest::of(&bytes)) { Ok(()) } else { folder.write(LIST, &bytes) }
    }

    /// All that the folder may hold on its way from this list to `next`.
    pub fn joined_with(&self, next: &Self) -> Self {
        let mut both = self.clone();
        for (format, section) in &next.sections {
            let joined = both.sections.entry(*format).or_insert(Section {
                secrets: section.secrets,
                hidden: section.hidden.clone(),
                files: BTreeMap::new(),
            });
            joined.secrets = joined.secrets.filter(|_| joined.secrets == section.secrets);
            for (path, written) in &section.files {
                let joined = joined.files.entry(path.clone()).or_default();
                joined.digests.extend(&written.digests);
                written.marks.iter().for_each(|marks| joined.marks.get_or_insert_default().extend(marks));
            }
        }
        both
    }
}

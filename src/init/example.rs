//! The embedded example campaign.

use super::create;
use crate::{Error, Result, campaign::SETTINGS_FILE};
use include_dir::{Dir, include_dir};
use std::{
    fs,
    path::{Path, PathBuf},
};

// Part by part, since a run of the example leaves its outputs beside these.
static SETTINGS: &[u8] = include_bytes!("../../examples/lantern-coast/notarius.toml");
static FOLDERS: [(&str, Dir); 2] = [
    ("sessions", include_dir!("$CARGO_MANIFEST_DIR/examples/lantern-coast/sessions")),
    ("labels", include_dir!("$CARGO_MANIFEST_DIR/examples/lantern-coast/labels")),
];

/// Writes all of the example's files or, if one of them is there already, none. Returns their paths.
pub fn write_example(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = vec![(dir.join(SETTINGS_FILE), SETTINGS)];
    for (folder, embedded) in &FOLDERS {
        let shown = embedded.files().filter(|file| !file.path().to_string_lossy().starts_with('.'));
        files.extend(shown.map(|file| (dir.join(folder).join(file.path()), file.contents())));
    }
    let folders = FOLDERS.each_ref().map(|(folder, _)| dir.join(folder));
    let no_folders = [dir].into_iter().chain(folders.iter().map(PathBuf::as_path)).filter(|folder| !folder.is_dir());
    let needed = no_folders.chain(files.iter().map(|(path, _)| path.as_path()));
    if let Some(taken) = needed.into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::usage(format!("`{}` is there already", taken.display())).hinting("name a new folder"));
    }
    for folder in &folders {
        fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    }
    for (path, bytes) in &files {
        create(path, bytes).map_err(|error| Error::io(path, error))?;
    }
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

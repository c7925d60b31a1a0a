//! Names, listings and bytes, as the file system gives them.

use crate::{Error, Result};
use stages::read;
use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

/// Enough of an ordinary file to tell its kind.
pub fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    opening(path, 4096)
}

pub fn opening(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let mut start = Vec::with_capacity(most_bytes as usize);
    File::open(path)?.take(most_bytes).read_to_end(&mut start)?;
    Ok(start)
}

pub fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| Error::io(path, error))?;
    if !metadata.is_file() {
        return Err(
            Error::failed(format!("{} is not an ordinary file", file_name(path))).hinting("move it out of the folder")
        );
    }
    read::check_size(&file_name(path), metadata.len())?;
    fs::read(path).map_err(|error| Error::io(path, error))
}

/// A path as seen from `dir`, with `/` between its parts on every system.
pub fn shown(dir: &Path, path: &Path) -> String {
    path.strip_prefix(dir).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// What lies in `dir`, by name.
pub fn listing(dir: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(dir).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|error| Error::io(dir, error))?;
    paths.sort();
    Ok(paths)
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

//! Replacing, reading, removing and measuring files.

use std::{
    fs::{self, DirEntry, File},
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::Path,
};
use tempfile::{NamedTempFile, TempPath};

const TEMPORARY_PREFIX: &str = ".notarius-tmp-";

/// A stretch of a file.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub offset: u64,
    pub length: usize,
}

/// Writes a file, and its folders, so that a reader finds either the old bytes or the new ones. A file that was
/// there keeps its permissions. Does not sync.
pub fn replace_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    replace_file_with(path.as_ref(), |file| file.write_all(bytes.as_ref()))
}

/// As [`replace_file`], for bytes that are too many to hold.
pub fn replace_file_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut file = temporary_beside(path)?;
    write(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}

/// A file that is written but not yet in its place. Dropping it removes it.
pub struct Staged(TempPath);

impl Staged {
    /// Writes it directly in `dir`, which is made if need be.
    pub fn new(dir: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let mut file = temporary_in(dir)?;
        write(file.as_file_mut())?;
        Ok(Self(file.into_temp_path()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Moves it to `path`, on the same file system, as [`replace_file`] would.
    pub fn place(self, path: &Path) -> io::Result<()> {
        copy_permissions(path, &self.0)?;
        let Err(failed) = self.0.persist(path) else { return Ok(()) };
        fs::create_dir_all(parent(path))?;
        Ok(failed.path.persist(path)?)
    }
}

/// Removes the temporary files that a killed [`replace_file`] or [`Staged`] left directly in `dir`. Nobody else may be writing there.
pub fn remove_leftovers(dir: &Path) -> io::Result<()> {
    entries(dir)?
        .iter()
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()))
        .try_for_each(|entry| fs::remove_file(entry.path()))
}

/// A file that can be renamed to `path`, with the permissions of the file there, or else the usual ones.
pub(crate) fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let file = temporary_in(parent(path))?;
    copy_permissions(path, file.path())?;
    Ok(file)
}

/// Does nothing unless `from` is a file. Some file systems have no permissions to set, so equal ones are left alone.
fn copy_permissions(from: &Path, to: &Path) -> io::Result<()> {
    match fs::metadata(from) {
        Ok(old) if old.is_file() && old.permissions() != fs::metadata(to)?.permissions() => {
            fs::set_permissions(to, old.permissions())
        }
        _ => Ok(()),
    }
}

fn temporary_in(dir: &Path) -> io::Result<NamedTempFile> {
    let create = || tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(dir, |at| File::create_new(at));
    create().or_else(|_| fs::create_dir_all(dir).and_then(|()| create()))
}

/// Opens a file to read and write, keeping what it holds.
pub(crate) fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Fills `buffer` with the span, or as much of it as the file has. Moves the file's cursor.
pub(crate) fn read_at(mut file: &File, span: Span, buffer: &mut Vec<u8>) -> io::Result<()> {
    file.seek(SeekFrom::Start(span.offset))?;
    buffer.clear();
    buffer.try_reserve(span.length)?;
    file.take(span.length as u64).read_to_end(buffer).map(drop)
}

pub(crate) fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

/// Asks that a file's name survive a power cut. Not every system can sync a folder, so failure is no error.
pub(crate) fn sync_name(path: &Path) {
    let _ = File::open(parent(path)).and_then(|dir| dir.sync_all());
}

pub(crate) fn remove_folder(dir: &Path) -> io::Result<()> {
    if_present(fs::remove_dir_all(dir)).map(drop)
}

/// Empty for a folder that does not exist.
pub(crate) fn entries(dir: &Path) -> io::Result<Vec<DirEntry>> {
    if_present(fs::read_dir(dir))?.into_iter().flatten().collect()
}

pub(crate) fn folder_size(dir: &Path) -> io::Result<u64> {
    let size = |entry: &DirEntry| match if_present(entry.metadata())? {
        Some(metadata) if metadata.is_dir() => folder_size(&entry.path()),
        metadata => Ok(metadata.map_or(0, |metadata| metadata.len())),
    };
    entries(dir)?.iter().map(size).sum()
}

pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

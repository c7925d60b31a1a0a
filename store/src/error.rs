//! What can go wrong, and what to try next.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use `{}`: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// The database cannot be trusted. Resetting the store recovers from this.
    #[error("the database at `{}` is damaged: {detail}", .path.display())]
    Damaged { path: PathBuf, detail: String },
    #[error("the store at `{}` has format {found}, which is newer than this build reads", .path.display())]
    NewerFormat { path: PathBuf, found: u64 },
    #[error("`{}` does not hold a format number", .path.display())]
    UnknownFormat { path: PathBuf },
    #[error("`{}` is not a file of replies that this build reads", .path.display())]
    NotAJournal { path: PathBuf },
    #[error("`{}` exists and is not an earlier export of these replies", .path.display())]
    Occupied { path: PathBuf },
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            _ if self.is_out_of_space() => "free some disk space and run again; the replies stored so far are kept",
            Self::Io { cause, .. } => match cause.kind() {
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                    "make it readable and writable, or copy the campaign to a folder that is"
                }
                _ => "check the path and the disk that it lies on, then try again",
            },
            Self::Damaged { .. } => "run `notarius store verify` to start it afresh; that costs no model call",
            Self::NewerFormat { .. } => "upgrade Notarius; the store was left as it is",
            Self::UnknownFormat { .. } => "delete that one file, unless a newer Notarius has used this campaign",
            Self::NotAJournal { .. } => "give a file that `notarius store export` wrote",
            Self::Occupied { .. } => "choose another file name",
        }
    }

    pub fn is_out_of_space(&self) -> bool {
        let kinds = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
        matches!(self, Self::Io { cause, .. } if kinds.contains(&cause.kind()))
    }

    pub(crate) fn damaged(path: &Path, detail: impl Into<String>) -> Self {
        Self::Damaged { path: path.to_owned(), detail: detail.into() }
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}

//! The files and folders under a place where transcripts may lie.

use super::disk::{file_name, listing, opening};
use crate::{Result, model::is_batch_file};
use stages::read::{
    self, Source,
    choose::{Kind, OPENING_BYTES},
    names,
};
use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};
use store::Journal;

const DEEPEST: usize = 8;

/// The campaign's own folders, which are no sessions when the transcripts lie beside them.
const OWN_FOLDERS: [&str; 3] = ["out", "prompts", "labels"];

/// Folders of programs, which can hold many thousands of files.
const TOOL_FOLDERS: [&str; 6] = ["node_modules", "venv", "site-packages", "__pycache__", "__MACOSX", "lost+found"];

pub struct Folder {
    pub path: PathBuf,
    pub name: String,
    pub files: Vec<File>,
    pub folders: Vec<Self>,
}

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub name: String,
    pub size: u64,
    /// The settings name this very file, or the recording that it is read for.
    pub is_named: bool,
    is_outside: bool,
    kind: OnceLock<Result<Kind, &'static str>>,
}

/// What to list.
pub struct Filter<'a> {
    pub campaign: &'a Path,
    pub takes_file: &'a dyn Fn(&Path) -> bool,
    pub takes_folder: &'a dyn Fn(&Path) -> bool,
    pub is_named: &'a dyn Fn(&Path) -> bool,
}

impl Folder {
    pub fn list(path: &Path, filter: &Filter<'_>) -> Result<Self> {
        Self::holding(path, listing(path)?, filter, &[])
    }

    /// `above` has the real paths of the folders that lead here, so that no link is followed in a circle.
    fn holding(path: &Path, entries: Vec<PathBuf>, filter: &Filter<'_>, above: &[PathBuf]) -> Result<Self> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // The name may become a session's id, which `..` must not.
        let name =
            path.file_name().or(real.file_name()).map_or("root".into(), |name| name.to_string_lossy().into_owned());
        let mut folder = Self { path: path.to_owned(), name, files: Vec::new(), folders: Vec::new() };
        let above = [above, &[real]].concat();
        let is_top = path == filter.campaign;
        let is_outside = !path.strip_prefix(filter.campaign).is_ok_and(|below| below.iter().all(|part| part != ".."));
        for path in entries {
            let name = file_name(&path);
            let metadata = path.metadata().ok();
            if !metadata.as_ref().is_some_and(|metadata| metadata.is_dir()) {
                let is_own = is_top && (name.starts_with('.') || name.ends_with(".toml"));
                if !is_own && (filter.takes_file)(&path) {
                    folder.files.push(File {
                        is_named: (filter.is_named)(&path),
                        path,
                        name,
                        size: metadata.map_or(0, |metadata| metadata.len()),
                        is_outside,
                        kind: OnceLock::new(),
                    });
                }
                continue;
            }
            let is_own =
                name.starts_with('.') || is_top && OWN_FOLDERS.contains(&&*name) || TOOL_FOLDERS.contains(&&*name);
            let leads_back = path.is_symlink()
                && path.canonicalize().is_ok_and(|real| {
                    above.iter().any(|folder| folder.starts_with(&real) || real.parent() == Some(folder))
                });
            if is_own || leads_back || above.len() > DEEPEST || !(filter.takes_folder)(&path) {
                continue;
            }
            // Losing sight of a session would take its records out of `out/`.
            let entries = listing(&path)
                .or_else(|error| if names::Title::of(&name).is_empty() { Ok(Vec::new()) } else { Err(error) })?;
            // Exports and other campaigns have a file of Notarius's in them.
            if !entries
                .iter()
                .map(|path| file_name(path))
                .any(|name| name.starts_with(".notarius") || name == "notarius.toml")
            {
                folder.folders.push(Self::holding(&path, entries, filter, &above)?);
            }
        }
        Ok(folder)
    }

    /// Those in the folders below it too.
    pub fn all_files(&self) -> Box<dyn Iterator<Item = &File> + '_> {
        Box::new(self.files.iter().chain(self.folders.iter().flat_map(Self::all_files)))
    }
}

impl File {
    /// What it seems to hold, or why it is plainly no transcript. The file is opened only if its name leaves that open.
    pub fn kind(&self) -> Result<Kind, &'static str> {
        *self.kind.get_or_init(|| {
            // Settings may come from someone else, and must not be a way to send one's other files to a model.
            if self.is_outside && !names::has_transcript_extension(&self.name) && !names::is_document(&self.name) {
                return Err("outside the campaign, and without a transcript's extension");
            }
            if let Some(reason) = read::passed_over(&self.name).filter(|_| !self.is_named || self.name.starts_with('.'))
            {
                return Err(reason);
            }
            // Reading it will fail too, and say why.
            let Ok(start) = opening(&self.path, OPENING_BYTES) else { return Ok(Kind::Dialogue) };
            let kind = || Kind::of(Source { name: &self.name, bytes: &start });
            traffic(&self.path, &start[..start.len().min(4096)]).map_or_else(|| Ok(kind()), Err)
        })
    }

    pub fn kind_or_foreign(&self) -> Kind {
        self.kind().unwrap_or(Kind::Foreign)
    }

    /// Its name without the extensions of the transcript and of the recording.
    pub fn recording(&self) -> &str {
        names::recording(&self.name)
    }
}

/// What a file is, if it carries requests or replies. Such a file may have any name, and an export may be empty.
fn traffic(path: &Path, start: &[u8]) -> Option<&'static str> {
    let is_empty_export = start.is_empty() && path.extension().is_none_or(|ending| ending == "jsonl");
    let kinds = [
        (is_empty_export, "empty"),
        (is_batch_file(start), "a batch file"),
        (Journal::starts(start), "stored replies"),
    ];
    kinds.into_iter().find_map(|(applies, kind)| applies.then_some(kind))
}

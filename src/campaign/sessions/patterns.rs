//! The `transcripts` setting: files, folders and globs.

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use std::path::{Component, Path, PathBuf};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Where the transcripts lie, as the settings have it. One that starts with `!` leaves files out.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Patterns(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path in quotes, or a list of them")]
enum Written {
    One(String),
    Several(Vec<String>),
}

/// One pattern, laid on the disk.
pub(super) struct Pattern<'a> {
    pub written: &'a str,
    pub leaves_out: bool,
    /// The file or folder that it names, or that its wildcards start from.
    pub root: PathBuf,
    glob: Option<GlobMatcher>,
}

impl Patterns {
    pub fn new(patterns: Vec<String>) -> Result<Self, String> {
        if patterns.iter().all(|pattern| pattern.starts_with('!')) {
            return Err("`transcripts` names nothing to read; list a folder, such as \".\"".into());
        }
        match patterns.iter().any(|pattern| pattern.trim_start_matches('!').trim().is_empty()) {
            true => Err("a path under `transcripts` is blank".into()),
            false => Ok(Self(patterns)),
        }
    }

    pub fn written(&self) -> &[String] {
        &self.0
    }

    pub(super) fn from(&self, dir: &Path) -> Result<Vec<Pattern<'_>>, globset::Error> {
        self.0.iter().map(|written| Pattern::new(dir, written)).collect()
    }
}

impl TryFrom<Written> for Patterns {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        Self::new(match written {
            Written::One(pattern) => vec![pattern],
            Written::Several(patterns) => patterns,
        })
    }
}

impl<'a> Pattern<'a> {
    fn new(dir: &Path, written: &'a str) -> Result<Self, globset::Error> {
        let path = written.strip_prefix('!').unwrap_or(written).replace('\\', "/");
        let from_home = path.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let path = from_home.unwrap_or_else(|| path.into());
        let mut parts = path.components().filter(|part| *part != Component::CurDir).peekable();
        let mut root = dir.to_owned();
        // Names do hold brackets, so a part that exists as it is written is no glob.
        while let Some(part) =
            parts.next_if(|part| !part.as_os_str().to_string_lossy().contains(WILDCARDS) || root.join(part).exists())
        {
            root.push(part);
        }
        let rest = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
        let glob =
            (!rest.is_empty()).then(|| GlobBuilder::new(&rest).literal_separator(true).case_insensitive(true).build());
        let glob = glob.transpose()?.map(|glob| glob.compile_matcher());
        Ok(Self { written, leaves_out: written.starts_with('!'), root, glob })
    }

    /// Whether it matches `path`, or a folder above it.
    pub fn covers(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.root) else { return false };
        let mut paths = below.ancestors().filter(|path| !path.as_os_str().is_empty());
        self.glob.as_ref().is_none_or(|glob| paths.any(|path| glob.is_match(path)))
    }

    /// Whether it can match anything in `folder`.
    pub fn reaches_into(&self, folder: &Path) -> bool {
        let depth = folder.strip_prefix(&self.root).map_or(0, |below| below.components().count());
        let glob = self.glob.as_ref().map_or("", |glob| glob.glob().glob());
        self.covers(folder) || glob.contains("**") || depth <= glob.matches('/').count()
    }

    pub fn names_a_file(&self) -> bool {
        self.glob.is_none() && !self.root.is_dir()
    }
}

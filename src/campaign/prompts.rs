//! The embedded prompts and schemas, and the campaign's files that replace prompts.

use super::Campaign;
use crate::{Error, Result};
use include_dir::{Dir, include_dir};
use stages::{
    prompt::{Library, Schema},
    read::{self, Source},
};
use std::fs;

static PROMPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");
static PRIVATE_SCHEMAS: Dir = include_dir!("$CARGO_MANIFEST_DIR/schemas/private");

impl Campaign {
    /// The embedded prompts, under the campaign's own files at the same paths. Also returns those paths.
    pub(crate) fn prompts(&self) -> Result<(Library, Vec<String>)> {
        let mut library = Library::new();
        for file in PROMPTS.dirs().flat_map(Dir::files) {
            let path = file.path().to_string_lossy().replace('\\', "/");
            library.insert(path, file.contents_utf8().unwrap_or_default().into());
        }

        let listing = |dir| fs::read_dir(dir).into_iter().flatten().flatten();
        let mut own = Vec::new();
        for folder in listing(self.dir.join("prompts")) {
            for file in listing(folder.path()) {
                let name = format!("{}/{}", folder.file_name().display(), file.file_name().display());
                if name.contains("/.") || !(name.ends_with(".md") || name.ends_with(".toml")) {
                    continue;
                }
                let bytes = fs::read(file.path()).map_err(|error| Error::io(&file.path(), error))?;
                let text = read::text(Source { name: &format!("prompts/{name}"), bytes: &bytes })?.into_owned();
                library.insert(name.clone(), text.into());
                own.push(name);
            }
        }
        own.sort();
        Ok((library, own))
    }

    /// Whether some manifest names the file at `path`. A misspelt file would otherwise do nothing, silently.
    pub(crate) fn names_prompt(&self, library: &Library, path: &str) -> bool {
        let Some((folder, file)) = path.split_once('/') else { return false };
        let is_declared = self.settings.lanes.get(folder).is_some_and(|lane| lane.fields.is_some());
        if !is_declared && PROMPTS.get_dir(folder).is_none() {
            return false;
        }
        let reads_folder = |owner: &str| folder == "shared" || owner == folder || (is_declared && owner == "declared");
        let mut manifests =
            library.iter().filter(|(path, _)| path.strip_suffix("/prompt.toml").is_some_and(reads_folder));
        let stem = file.strip_suffix(".md").unwrap_or(file);
        file == "prompt.toml" || manifests.any(|(_, manifest)| manifest.split(['"', '\'']).any(|word| word == stem))
    }
}

/// The private schema of a built-in lane, or of the scene chunker.
pub fn private_schema(lane: &str) -> Schema {
    let file = PRIVATE_SCHEMAS.get_file(format!("{lane}.json")).expect("every built-in lane has a schema");
    let value: serde_json::Value = serde_json::from_slice(file.contents()).expect("the embedded schemas are JSON");
    Schema::new(lane, value)
}

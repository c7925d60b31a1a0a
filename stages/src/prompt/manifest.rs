//! A prompt's manifest: the files that make its messages, in order, for each layout.

use super::Layout;
use serde::Deserialize;
use std::collections::{BTreeMap, HashSet};

/// The texts under `prompts/`, by their path there, such as `spells/task.md`.
pub type Library = BTreeMap<String, std::borrow::Cow<'static, str>>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("prompts/{file}: {cause}")]
pub struct PromptError {
    pub file: String,
    pub cause: String,
}

/// One file of a prompt, with its text.
pub(super) struct Part<'a> {
    pub path: String,
    pub text: &'a str,
    pub boundary: bool,
    pub joined: bool,
}

const MOST_BOUNDARIES: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Manifest {
    transcript_first: Vec<Listed>,
    lane_first: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    /// `prompts/shared/NAME.md`.
    shared: Option<String>,
    /// `NAME.md` in the lane's folder.
    own: Option<String>,
    #[serde(default)]
    cache: bool,
    /// Continues the message above.
    #[serde(default)]
    join: bool,
    /// The only lanes whose prompts have it.
    only: Option<Vec<String>>,
}

/// The manifest of the lanes that have none in their own folder.
const COMMON: &str = "shared/prompt.toml";

/// Whether some manifest may name the file at `path`, or it is one.
pub fn is_named(library: &Library, path: &str) -> bool {
    let Some((folder, file)) = path.split_once('/') else { return false };
    let own = manifest_of(library, folder);
    let mut manifests = library.iter().filter(|(path, _)| path.ends_with("/prompt.toml"));
    let stem = file.strip_suffix(".md").unwrap_or(file);
    let names = |manifest: &str| manifest.split(['"', '\'']).any(|word| word == stem);
    file == "prompt.toml" || manifests.any(|(path, manifest)| (folder == "shared" || *path == own) && names(manifest))
}

pub(super) fn manifest_of(library: &Library, folder: &str) -> String {
    Some(format!("{folder}/prompt.toml")).filter(|own| library.contains_key(own)).unwrap_or_else(|| COMMON.into())
}

/// The files that the manifest of the lane in `folder` names for `layout`.
pub(super) fn parts<'a>(library: &'a Library, folder: &str, layout: Layout) -> Result<Vec<Part<'a>>, PromptError> {
    let file = manifest_of(library, folder);
    let fault = |cause: String| PromptError { file: file.clone(), cause };
    let text = library.get(&file).ok_or_else(|| fault("there is no such manifest".into()))?;
    let manifest: Manifest = toml::from_str(text).map_err(|error| fault(error.to_string()))?;
    let mut listed = match layout {
        Layout::TranscriptFirst | Layout::OnePass => manifest.transcript_first,
        Layout::LaneFirst => manifest.lane_first,
    };
    listed.retain(|listed| listed.only.as_ref().is_none_or(|lanes| lanes.iter().any(|lane| lane == folder)));
    if listed.iter().filter(|listed| listed.cache).count() > MOST_BOUNDARIES {
        return Err(fault(format!(
            "more than {MOST_BOUNDARIES} messages have `cache = true`; providers allow no more"
        )));
    }
    let mut seen = HashSet::new();
    let parts = listed.into_iter().map(|listed| {
        let (folder, name) = match (listed.shared, listed.own) {
            (Some(name), None) => ("shared", name),
            (None, Some(name)) => (folder, name),
            _ => return Err(fault("each message needs either `shared` or `own`".into())),
        };
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
            return Err(fault(format!("{name:?} is no name; give a file's stem, without a folder or `.md`")));
        }
        let path = format!("{folder}/{name}.md");
        let text = library.get(&path).ok_or_else(|| fault(format!("it names prompts/{path}, which does not exist")))?;
        if !seen.insert(path.clone()) {
            return Err(fault(format!("it names {name:?} twice; remove one")));
        }
        if text.trim().is_empty() {
            return Err(PromptError { file: path, cause: "the file is empty; write in it, or delete it".into() });
        }
        Ok(Part { path, text, boundary: listed.cache, joined: listed.join })
    });
    parts.collect()
}

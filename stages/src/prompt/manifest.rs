//! A prompt's manifest: the files that make its messages, in order, for each layout.

use super::Layout;
use serde::Deserialize;
use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, HashSet, hash_map::Entry},
};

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
    /// Other lanes' prompts may lack it.
    pub own: bool,
}

const MOST_BOUNDARIES: usize = 4;

/// Loads prompts from a library. Most lanes share a manifest, which it parses once.
pub struct Loader<'a> {
    pub library: &'a Library,
    parsed: RefCell<HashMap<String, MessageLists>>,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, parsed: RefCell::default() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct MessageLists {
    one_pass: Option<Vec<Listed>>,
    transcript_first: Option<Vec<Listed>>,
    lane_first: Option<Vec<Listed>>,
}

#[derive(Clone, Deserialize)]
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
    /// Only the lanes that have the file have it.
    #[serde(default)]
    optional: bool,
}

/// What a prompt is about, which decides the manifest of a folder that has none of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Transcript,
    Notes,
}

/// Whether some manifest may name the file at `path`, or it is one.
pub fn is_named(library: &Library, path: &str) -> bool {
    let Some((folder, file)) = path.split_once('/') else { return false };
    let manifests = library.iter().filter(|(path, _)| path.ends_with(".toml"));
    let own = Some(format!("{folder}/prompt.toml")).filter(|own| library.contains_key(own));
    let applies =
        |path: &String| folder == "shared" || own.as_ref().map_or(path.starts_with("shared/"), |own| own == path);
    let stem = file.strip_suffix(".md").unwrap_or(file);
    let mut words = manifests.filter(|(path, _)| applies(path)).flat_map(|(_, manifest)| manifest.split(['"', '\'']));
    file == "prompt.toml" || path == "shared/notes.toml" || words.any(|word| word == stem)
}

pub(super) fn manifest_of(library: &Library, folder: &str, subject: Subject) -> String {
    let common = if subject == Subject::Notes { "shared/notes.toml" } else { "shared/prompt.toml" };
    Some(format!("{folder}/prompt.toml")).filter(|own| library.contains_key(own)).unwrap_or_else(|| common.into())
}

/// The files that the manifest `file` names for the lane in `folder`, and their layout. A manifest that has no
/// `one-pass` list is asked as `transcript-first` in its place.
pub(super) fn parts<'a>(
    Loader { library, parsed }: &Loader<'a>,
    file: &str,
    folder: &str,
    layout: Layout,
) -> Result<(Layout, Vec<Part<'a>>), PromptError> {
    let fault = |cause: String| PromptError { file: file.to_owned(), cause };
    let text = library.get(file).ok_or_else(|| fault("there is no such manifest".into()))?;
    let mut parsed = parsed.borrow_mut();
    let manifest = match parsed.entry(file.to_owned()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(place) => place.insert(toml::from_str(text).map_err(|error| fault(error.to_string()))?),
    };
    let (layout, listed) = match layout {
        Layout::OnePass if manifest.one_pass.is_some() => (layout, &manifest.one_pass),
        Layout::OnePass | Layout::TranscriptFirst => (Layout::TranscriptFirst, &manifest.transcript_first),
        Layout::LaneFirst => (layout, &manifest.lane_first),
    };
    let mut listed = listed.clone().ok_or_else(|| fault("it has no list for the model's layout".into()))?;
    listed.retain(|listed| {
        let is_there = || listed.own.as_ref().is_none_or(|name| library.contains_key(&format!("{folder}/{name}.md")));
        listed.only.as_ref().is_none_or(|lanes| lanes.iter().any(|lane| lane == folder))
            && (!listed.optional || is_there())
    });
    if listed.iter().filter(|listed| listed.cache).count() > MOST_BOUNDARIES {
        return Err(fault(format!(
            "more than {MOST_BOUNDARIES} messages have `cache = true`; providers allow no more"
        )));
    }
    let mut seen = HashSet::new();
    let parts = listed.into_iter().map(|listed| {
        let own = listed.own.is_some() || listed.only.is_some();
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
        Ok(Part { path, text, boundary: listed.cache, joined: listed.join, own })
    });
    Ok((layout, parts.collect::<Result<_, _>>()?))
}

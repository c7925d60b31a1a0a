//! The embedded prompts, and the campaign's files that replace them.

use super::Campaign;
use crate::{Error, Result};
use include_dir::{Dir, include_dir};
use stages::{
    dnd::{declared, lane::Lane},
    prompt::{self, Library},
    read::{self, Source},
};
use std::{fs, sync::Arc};

static PROMPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");

impl Campaign {
    /// The embedded prompts and those of the declared `lanes`, under the campaign's own files at the same paths.
    /// Also returns the own files that no manifest names, since a misspelt one would silently do nothing.
    pub(crate) fn prompts(&self, lanes: &[Arc<Lane>]) -> Result<(Library, Vec<String>)> {
        let mut library = Library::new();
        let is_declared = |folder: &str| self.settings.lanes.get(folder).is_some_and(|lane| lane.fields.is_some());
        // A declared lane takes the place of a built-in one of its name.
        for file in PROMPTS.dirs().filter(|dir| !dir.path().to_str().is_some_and(is_declared)).flat_map(Dir::files) {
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
        for lane in lanes.iter().filter(|lane| lane.is_declared) {
            let task = self.settings.lanes.get(&lane.name).and_then(|lane| lane.task.as_deref());
            add_declared(&mut library, lane, task)
                .map_err(|message| self.settings_file.error_at(&["lanes", &lane.name, "task"], message))?;
        }
        own.retain(|path| {
            let folder = path.split('/').next().unwrap_or_default();
            !((is_declared(folder) || PROMPTS.get_dir(folder).is_some()) && prompt::is_named(&library, path))
        });
        own.sort();
        Ok((library, own))
    }
}

/// A declared lane's prompt is the `declared` folder, its task and its fields, under any files of its own.
fn add_declared(library: &mut Library, lane: &Lane, task: Option<&str>) -> Result<(), String> {
    let name = &lane.name;
    let task = match (task.filter(|task| !task.trim().is_empty()), library.contains_key(&format!("{name}/task.md"))) {
        (None, false) => return Err(format!("`{name}` needs a `task`, or the file prompts/{name}/task.md")),
        (Some(task), false) if task.contains("{{") => {
            return Err(format!("a `task` cannot hold `{{{{`; slots belong in prompts/{name}/task.md"));
        }
        (task, _) => format!("Task: {}", task.unwrap_or_default()),
    };
    let common =
        library.iter().filter_map(|(path, text)| Some((path.strip_prefix("declared/")?.to_owned(), text.clone())));
    let made = [("task.md".to_owned(), task.into()), ("fields.md".to_owned(), declared::field_guide(lane).into())];
    for (file, text) in common.chain(made).collect::<Vec<_>>() {
        library.entry(format!("{name}/{file}")).or_insert(text);
    }
    Ok(())
}

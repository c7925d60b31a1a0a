//! Writing the requests that can be made now.

use super::{Batches, Remaining};
use crate::{
    Error, Result,
    campaign::start_of,
    model::{BatchRequest, MOST_BATCH_BYTES, MOST_BATCH_REQUESTS, is_batch_export},
};
use serde::Serialize;
use std::{
    fs,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

#[derive(Debug, Serialize)]
pub struct Exported {
    pub requests: usize,
    /// The file that was asked for, then any further parts.
    pub files: Vec<Part>,
    pub remaining: Remaining,
}

/// One file, which a service takes as one batch.
#[derive(Debug, Default, Serialize)]
pub struct Part {
    pub path: PathBuf,
    /// `None` if the file is empty.
    pub model: Option<String>,
    pub requests: usize,
    #[serde(skip)]
    bytes: usize,
    #[serde(skip)]
    tokens: u64,
}

impl Batches<'_> {
    /// With nothing to ask, `path` is left empty, so that the last wave cannot be bought again by mistake.
    /// A file for OpenAI holds at most `most_tokens` of prompts.
    pub fn export(&self, path: &Path, retry_failed: bool, most_tokens: u64) -> Result<Exported> {
        let models = self.models(retry_failed);
        let (requests, remaining) = self.survey(&models, |_, is_certain| is_certain)?;
        let mut ready: Vec<_> = requests.into_values().collect();
        ready.sort_by_cached_key(BatchRequest::sort_key);

        // A large campaign's wave is too much to hold, and nothing may be written before every name is known to be free.
        let on_disk = |error| Error::io(self.store.dir(), error);
        let (mut files, mut spool) = (vec![Part::default()], tempfile::tempfile_in(self.store.dir()).map_err(on_disk)?);
        for request in ready {
            let line = models.export_line(&request)?;
            add(&mut files, &request, &line, most_tokens);
            spool.write_all((line + "\n").as_bytes()).map_err(on_disk)?;
        }
        self.store.journal().sync()?;
        for (index, part) in files.iter_mut().enumerate() {
            part.path = part_path(path, index);
            if part.path.exists() && !is_export(&part.path) {
                return Err(Error::usage(format!("`{}` exists, and is not a batch export", part.path.display()))
                    .hinting("choose another name, or move that file away"));
            }
        }
        spool.rewind().map_err(on_disk)?;
        for part in &files {
            let copy = |file: &mut dyn Write| io::copy(&mut (&spool).take(part.bytes as u64), file).map(drop);
            store::replace_file_with(&part.path, copy).map_err(|error| Error::io(&part.path, error))?;
        }
        for earlier in (files.len()..).map(|index| part_path(path, index)).take_while(|path| is_export(path)) {
            fs::remove_file(&earlier).map_err(|error| Error::io(&earlier, error))?;
        }
        Ok(Exported { requests: files.iter().map(|part| part.requests).sum(), files, remaining })
    }
}

/// Adds a request to the last part, or to a new one if a service would refuse the two together.
fn add(parts: &mut Vec<Part>, request: &BatchRequest, line: &str, most_tokens: u64) {
    let (model, tokens) = (request.model(), request.queued_tokens());
    let has_room = |part: &Part| {
        part.model.as_ref().is_none_or(|own| {
            own == model
                && part.requests < MOST_BATCH_REQUESTS
                && part.bytes + line.len() < MOST_BATCH_BYTES
                && part.tokens + tokens <= most_tokens
        })
    };
    let mut part = parts.pop_if(|part| has_room(part)).unwrap_or_default();
    part.model.get_or_insert_with(|| model.to_owned());
    part.requests += 1;
    part.tokens += tokens;
    part.bytes += line.len() + 1;
    parts.push(part);
}

/// `wave.jsonl`, then `wave.part2.jsonl` and so on.
fn part_path(first: &Path, index: usize) -> PathBuf {
    match index {
        0 => first.to_owned(),
        _ => first
            .with_extension(format!("part{}", index + 1))
            .with_added_extension(first.extension().unwrap_or_default()),
    }
}

fn is_export(path: &Path) -> bool {
    start_of(path).is_ok_and(|start| is_batch_export(&start))
}

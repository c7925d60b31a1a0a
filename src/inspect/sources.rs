//! Noticing that what a run reads has changed. Nothing that a run writes is looked at.

use crate::Campaign;
use stages::read::MAX_FILE_BYTES;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};
use store::Digest;

/// The transcripts, prompts and TOML files of a campaign, as they were last seen.
pub struct Sources {
    /// Only its folder matters, so it may be older than the settings.
    campaign: Campaign,
    seen: BTreeMap<PathBuf, Seen>,
    /// Why the transcripts could not be listed.
    fault: Option<String>,
}

#[derive(Clone, Copy)]
struct Seen {
    /// The size and time, once the file is old enough for them to give away the next write.
    stamp: Option<(u64, SystemTime)>,
    content: Option<Digest>,
}

/// The coarsest clock of a common file system.
const CLOCK_TICK: Duration = Duration::from_secs(2);

impl Sources {
    pub fn of(campaign: Campaign) -> Self {
        let mut sources = Self { campaign, seen: BTreeMap::new(), fault: None };
        sources.have_changed();
        sources
    }

    /// Since the last call. A file that was only touched has not.
    pub fn have_changed(&mut self) -> bool {
        let (dir, found) = (self.campaign.dir(), self.campaign.transcript_files());
        let fault = found.as_ref().err().map(ToString::to_string);
        let transcripts = found.into_iter().flatten();
        let settings = entries(dir).filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
        let paths = transcripts.chain(settings).chain(entries(&dir.join("prompts")));
        let files = paths.flat_map(|path| if path.is_dir() { entries(&path).collect() } else { vec![path] });
        let seen: BTreeMap<_, _> = files.filter_map(|path| Some((path.clone(), self.look_at(&path)?))).collect();

        let contents = |seen: &BTreeMap<PathBuf, Seen>| -> Vec<_> {
            seen.iter().map(|(path, seen)| (path.clone(), seen.content)).collect()
        };
        let changed = fault != self.fault || contents(&seen) != contents(&self.seen);
        (self.seen, self.fault) = (seen, fault);
        changed
    }

    fn look_at(&self, path: &Path) -> Option<Seen> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let settled = metadata.modified().ok().filter(|time| !time.elapsed().is_ok_and(|age| age < CLOCK_TICK));
        let stamp = settled.map(|time| (metadata.len(), time));
        let known = self.seen.get(path).filter(|seen| stamp.is_some() && seen.stamp == stamp && seen.content.is_some());
        known.copied().or_else(|| {
            let bytes = (metadata.len() <= MAX_FILE_BYTES).then(|| fs::read(path).ok()).flatten();
            Some(Seen { stamp, content: bytes.map(|bytes| Digest::of(&bytes)) })
        })
    }
}

/// Without an editor's swap files and backups.
fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_scratch = |name: &str| name.starts_with(['.', '#']) || name.ends_with('~');
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter(move |entry| !is_scratch(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
}

//! `out/`: writing its files, keeping what a run did not reach, and removing what is no longer wanted.

mod ledger;
mod linked_file;
mod manifest;
mod owned_folder;
mod policy;
#[cfg(test)]
mod schemas;
mod session_file;

pub use linked_file::{LinkedFile, ThreadsFile};
pub use manifest::{FileSummary, LaneEntry, LinkedEntry, MANIFEST, Manifest, SessionEntry, linked_path, session_path};
pub use owned_folder::{OwnedFolder, digest_of, folders_of, stays_inside};
pub use policy::Policy;
pub use session_file::SessionFile;

use crate::{
    Error, Result,
    engine::{Bytes, Input, Refusal},
};
use ledger::Ledger;
use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
};
use store::{Digest, Store, lock};

/// The only writer of `out/`. A file is replaced atomically, and only when its bytes differ.
pub struct Publisher {
    out: OwnedFolder,
    store: Arc<Store>,
    ledger: Ledger,
    /// Where altered files go; `None` in a dry walk, which writes nothing.
    aside: Option<PathBuf>,
    set_aside: Mutex<Vec<String>>,
}

impl Publisher {
    /// With no `run` number, only reads.
    pub fn new(out: PathBuf, store: Arc<Store>, run: Option<u64>) -> Self {
        let aside = run.map(|run| store.dir().join("set-aside").join(run.to_string()));
        Self {
            ledger: Ledger::new(&out, store.dir()),
            out: OwnedFolder { dir: out },
            store,
            aside,
            set_aside: Mutex::default(),
        }
    }

    /// Makes `path`, which is relative to `out/`, hold `file`.
    pub fn place(&self, path: &str, file: &Input<Bytes>) -> anyhow::Result<()> {
        if self.aside.is_none() {
            return Ok(());
        }
        let found = self.out.found(path).map_err(Refusal::from)?;
        if found != Some(file.digest()) {
            self.replace(path, found, file.digest(), &file.load()?.0).map_err(Refusal::from)?;
        }
        Ok(())
    }

    /// A session's entry without its lanes. With no `sources`, it was not read, and the earlier ones stand.
    pub fn session_entry(
        &self,
        id: &str,
        sources: Option<BTreeMap<String, Digest>>,
        usual: &[Policy],
        own: &[Policy],
    ) -> SessionEntry {
        let sources = sources.or_else(|| Some(self.ledger.last()?.session(id)?.sources.clone())).unwrap_or_default();
        let differing = own.iter().filter(|policy| !std::ptr::eq(usual, own) && !usual.contains(policy));
        SessionEntry {
            id: id.to_owned(),
            sources,
            fingerprints: manifest::fingerprints(differing),
            corrections: None,
            lanes: BTreeMap::new(),
        }
    }

    /// The last good file of a lane that this run did not make. It is stale if the lane `failed`,
    /// or was left out while its transcript, corrections or policies changed.
    pub fn keep_lane(
        &self,
        now: &SessionEntry,
        lane: &str,
        failed: bool,
        policies: &[Policy],
    ) -> Option<(LaneEntry, Vec<u8>)> {
        let last = self.ledger.last()?;
        let before = last.session(&now.id)?;
        let entry = before.lanes.get(lane)?;
        let is_as_before = |policy: &Policy| {
            before.fingerprints.get(&policy.scoped_name).or(last.fingerprints.get(&policy.scoped_name))
                == Some(&policy.fingerprint)
        };
        let outdated = before.sources != now.sources
            || before.corrections != now.corrections
            || !policies.iter().filter(|policy| policy.lane() == lane).all(is_as_before);
        let file = self.keep(&session_path(&now.id, lane), entry.digest)?;
        Some((LaneEntry { stale: entry.stale || failed || outdated, ..entry.clone() }, file))
    }

    /// The manifest of the last run that published.
    pub fn last(&self) -> Option<&Manifest> {
        self.ledger.last()
    }

    /// The last good linked file, which is stale.
    pub fn keep_linked(&self, name: &str) -> Option<LinkedEntry> {
        let digest = self.ledger.last()?.campaign.get(name)?.digest;
        self.keep(&linked_path(name), digest).map(|_| LinkedEntry { digest, stale: true })
    }

    /// Puts the manifest in the store, and returns its file for [`Self::finish`].
    pub fn store_manifest(&self, manifest: &Manifest) -> Result<Input<Bytes>> {
        let bytes = pretty(manifest)?;
        let digest = Digest::of(&bytes);
        self.store.put_blob(digest, &bytes)?;
        Ok(Input::root_with_digest(MANIFEST, digest, Bytes(bytes)))
    }

    /// Writes the manifest, and removes the files that earlier runs wrote and it does not list.
    pub fn finish(&self, manifest: &Manifest, file: &Input<Bytes>) -> Result<Digest> {
        let (digest, Bytes(bytes)) = (file.digest(), file.given());
        let found = self.out.found(MANIFEST)?;
        if found == Some(digest) && self.ledger.is_settled_on(bytes) {
            return Ok(digest);
        }
        let (wanted, current): (HashSet<_>, HashSet<_>) =
            manifest.files().chain([(MANIFEST.to_owned(), digest)]).unzip();
        for path in self.ledger.paths().filter(|path| !wanted.contains(*path)) {
            self.remove(path, &current)?;
        }
        if found != Some(digest) {
            self.replace(MANIFEST, found, digest, bytes)?;
        }
        if self.ledger.was_interrupted() {
            let folders: HashSet<_> = wanted.iter().map(|path| folders_of(path).next().unwrap_or_default()).collect();
            folders.into_iter().try_for_each(|folder| self.out.remove_leftovers(folder))?;
        }
        self.ledger.settle(bytes).map_err(self.out.failure(MANIFEST))?;
        Ok(digest)
    }

    /// What the user should hear of files that were altered.
    pub fn notice(&self) -> Option<String> {
        let mut paths = lock(&self.set_aside).clone();
        paths.sort();
        let others = if paths.len() > 1 { format!(" and {} more files", paths.len() - 1) } else { String::new() };
        Some(format!(
            "out/{}{others} had been altered; the altered bytes are now in {}. Make lasting corrections with `notarius fix`",
            paths.first()?,
            self.aside.as_ref()?.display(),
        ))
    }

    /// A file that an earlier run published, restored if it must and can be.
    fn keep(&self, path: &str, digest: Digest) -> Option<Vec<u8>> {
        let on_disk = fs::read(self.out.dir.join(path)).ok().filter(|bytes| Digest::of(bytes) == digest);
        let bytes = on_disk.or_else(|| self.store.blob(digest).ok())?;
        if self.aside.is_some() {
            // The file may have outlived a database, and a reader of this run needs it by its digest.
            self.store.put_blob(digest, &bytes).ok()?;
        }
        self.place(path, &Input::root_with_digest(path, digest, Bytes(bytes.clone()))).ok().map(|()| bytes)
    }

    fn replace(&self, path: &str, found: Option<Digest>, digest: Digest, bytes: &[u8]) -> Result<()> {
        self.ledger.note(path, digest).map_err(self.out.failure(path))?;
        if found.is_some_and(|found| !self.ledger.wrote(found)) {
            self.copy_aside(path)?;
        }
        self.out.write(path, bytes)
    }

    fn remove(&self, path: &str, current: &HashSet<Digest>) -> Result<()> {
        match self.out.found(path)? {
            // On a disk that ignores case, a session renamed from `s1` to `S1` has just been written here.
            Some(found) if current.contains(&found) && path.starts_with("sessions/") => return Ok(()),
            Some(found) if !self.ledger.wrote(found) => self.copy_aside(path)?,
            _ => {}
        }
        self.out.remove(path)
    }

    /// It is copied and not moved, since `out/` may lie on another disk.
    fn copy_aside(&self, path: &str) -> Result<()> {
        let Some(aside) = self.aside.as_ref().map(|aside| aside.join(path)) else { return Ok(()) };
        let bytes = fs::read(self.out.dir.join(path)).map_err(self.out.failure(path))?;
        store::replace_file(&aside, bytes).map_err(|error| Error::io(&aside, error))?;
        lock(&self.set_aside).push(path.to_owned());
        Ok(())
    }
}

/// The form of every file in `out/`.
pub fn pretty(value: &impl serde::Serialize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

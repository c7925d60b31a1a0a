//! `out/`: writing its files, keeping what a run did not reach, and removing what is no longer wanted.

mod ledger;
mod linked_file;
mod manifest;
mod session_file;

pub use linked_file::LinkedFile;
pub use manifest::{Found, LaneEntry, LinkedEntry, MANIFEST, Manifest, SessionEntry, linked_path, session_path};
pub use session_file::SessionFile;

use crate::{
    Campaign, Error, Result,
    engine::{Bytes, Input, Refusal},
    pipeline::Policy,
    sync::lock,
};
use ledger::Ledger;
use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};
use store::{Digest, Store};

/// The only writer of `out/`. A file is replaced atomically, and only when its bytes differ.
pub struct Publisher {
    out: PathBuf,
    store: Arc<Store>,
    ledger: Ledger,
    /// Where altered files go; `None` in a dry walk, which writes nothing.
    aside: Option<PathBuf>,
    set_aside: Mutex<Vec<String>>,
}

impl Publisher {
    /// With no `run` number, only reads.
    pub fn new(campaign: &Campaign, store: Arc<Store>, run: Option<u64>) -> Self {
        let (out, own) = (campaign.out_dir(), campaign.store_dir());
        let aside = run.map(|run| own.join("set-aside").join(run.to_string()));
        Self { ledger: Ledger::new(&out, &own), out, store, aside, set_aside: Mutex::default() }
    }

    /// Makes `path`, which is relative to `out/`, hold `file`.
    pub fn place(&self, path: &str, file: &Input<Bytes>) -> anyhow::Result<()> {
        if self.aside.is_none() {
            return Ok(());
        }
        let refusal = |error| Refusal::from(Error::io(&self.out.join(path), error));
        let found = self.digest_on_disk(path).map_err(refusal)?;
        if found != Some(file.digest()) {
            self.replace(path, found, file.digest(), &file.load()?.0).map_err(refusal)?;
        } else if !self.store.has_blob(file.digest())? {
            // The file has outlived a database, and a snapshot needs it by its digest.
            self.store.put_blob(file.digest(), &file.load()?.0)?;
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
    ) -> Option<(LaneEntry, Input<Bytes>)> {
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
        let file = self.keep(&session_path(&now.id, lane), &now.id, entry.digest)?;
        Some((LaneEntry { stale: entry.stale || failed || outdated, ..entry.clone() }, file))
    }

    /// The last good linked file, which is stale.
    pub fn keep_linked(&self, name: &str) -> Option<(LinkedEntry, Input<Bytes>)> {
        let digest = self.ledger.last()?.campaign.get(name)?.digest;
        Some((LinkedEntry { digest, stale: true }, self.keep(&linked_path(name), name, digest)?))
    }

    /// Writes the manifest, and removes the files that earlier runs wrote and it does not list.
    pub fn finish(&self, manifest: &Manifest) -> Result<Digest> {
        let bytes = pretty(manifest)?;
        let digest = Digest::of(&bytes);
        self.store.put_blob(digest, &bytes)?;
        let at = |path: &str| {
            let path = self.out.join(path);
            move |error| Error::io(&path, error)
        };
        let found = self.digest_on_disk(MANIFEST).map_err(at(MANIFEST))?;
        if found == Some(digest) && self.ledger.is_settled_on(&bytes) {
            return Ok(digest);
        }
        let (wanted, current): (HashSet<_>, HashSet<_>) =
            manifest.files().chain([(MANIFEST.to_owned(), digest)]).unzip();
        for path in self.ledger.paths().filter(|path| !wanted.contains(*path)) {
            self.remove(path, &current).map_err(at(path))?;
        }
        if found != Some(digest) {
            self.replace(MANIFEST, found, digest, &bytes).map_err(at(MANIFEST))?;
        }
        if self.ledger.was_interrupted() {
            let folders = wanted.iter().filter_map(|path| Some(self.out.join(path).parent()?.to_owned()));
            folders
                .collect::<HashSet<_>>()
                .iter()
                .try_for_each(|folder| store::remove_leftovers(folder))
                .map_err(at(""))?;
        }
        self.ledger.settle(&bytes).map_err(at(MANIFEST))?;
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
    fn keep(&self, path: &str, name: &str, digest: Digest) -> Option<Input<Bytes>> {
        let on_disk = fs::read(self.out.join(path)).ok().filter(|bytes| Digest::of(bytes) == digest);
        let file = Input::root_with_digest(name, digest, Bytes(on_disk.or_else(|| self.store.blob(digest).ok())?));
        self.place(path, &file).ok().map(|()| file)
    }

    fn replace(&self, path: &str, found: Option<Digest>, digest: Digest, bytes: &[u8]) -> io::Result<()> {
        self.ledger.note(path, digest)?;
        if found.is_some_and(|found| !self.ledger.wrote(found)) {
            self.move_aside(path)?;
        }
        // So that any published file can be had by its digest, however small.
        self.store.put_blob(digest, bytes).map_err(io::Error::other)?;
        store::replace_file(self.out.join(path), bytes)
    }

    fn remove(&self, path: &str, current: &HashSet<Digest>) -> io::Result<()> {
        match self.digest_on_disk(path)? {
            // On a disk that ignores case, a session renamed from `s1` to `S1` has just been written here.
            Some(found) if current.contains(&found) && path.starts_with("sessions/") => {}
            Some(found) if self.ledger.wrote(found) => fs::remove_file(self.out.join(path))?,
            Some(_) => self.move_aside(path)?,
            None => {}
        }
        // This fails, as it should, on a folder that still holds something.
        let folders = Path::new(path).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        folders.for_each(|folder| _ = fs::remove_dir(self.out.join(folder)));
        Ok(())
    }

    fn move_aside(&self, path: &str) -> io::Result<()> {
        let Some(aside) = &self.aside else { return Ok(()) };
        // Copied, since `out/` may lie on another disk.
        store::replace_file(aside.join(path), fs::read(self.out.join(path))?)?;
        lock(&self.set_aside).push(path.to_owned());
        fs::remove_file(self.out.join(path))
    }

    fn digest_on_disk(&self, path: &str) -> io::Result<Option<Digest>> {
        match fs::read(self.out.join(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(|bytes| Some(Digest::of(&bytes))),
        }
    }
}

/// The form of every file in `out/`.
pub fn pretty(value: &impl serde::Serialize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

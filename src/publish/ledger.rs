//! Which bytes in `out/` Notarius wrote, so that it never overwrites or removes anyone else's.

use super::{MANIFEST, Manifest, stays_inside};
use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
};
use store::{Digest, lock};

/// A copy of the last manifest, beyond the reach of whoever edits `out/`, and a list of the writes
/// since, which a killed run leaves behind. An unchanged run reads neither into records.
pub struct Ledger {
    published: PathBuf,
    copy: PathBuf,
    pending: PathBuf,
    earlier: OnceLock<Earlier>,
    log: Mutex<Option<File>>,
}

struct Earlier {
    last: Option<Manifest>,
    paths: BTreeSet<String>,
    written: HashSet<Digest>,
    was_interrupted: bool,
}

impl Ledger {
    pub fn new(out: &Path, own: &Path) -> Self {
        let (copy, pending) = (own.join("published.json"), own.join("publishing"));
        Self { published: out.join(MANIFEST), copy, pending, earlier: OnceLock::new(), log: Mutex::default() }
    }

    pub fn last(&self) -> Option<&Manifest> {
        self.earlier().last.as_ref()
    }

    /// Under whatever path, since a disk that ignores case has several for one file.
    pub fn wrote(&self, digest: Digest) -> bool {
        self.earlier().written.contains(&digest)
    }

    /// All that earlier runs may have left in `out/`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.earlier().paths.iter().map(String::as_str)
    }

    pub fn was_interrupted(&self) -> bool {
        self.earlier().was_interrupted
    }

    /// Call this before the write.
    pub fn note(&self, path: &str, digest: Digest) -> io::Result<()> {
        // First, so that this run's notes are not taken for an earlier one's.
        self.earlier();
        let mut log = lock(&self.log);
        let file = match &mut *log {
            Some(file) => file,
            None => log.insert(File::options().create(true).append(true).open(&self.pending)?),
        };
        // The line end comes first, to close a line that a kill tore.
        file.write_all(format!("\n{}", serde_json::json!([path, digest])).as_bytes())
    }

    pub fn is_settled_on(&self, manifest: &[u8]) -> bool {
        !self.pending.exists() && fs::read(&self.copy).is_ok_and(|copy| copy == manifest)
    }

    /// Records that `out/` now is as `manifest` says.
    pub fn settle(&self, manifest: &[u8]) -> io::Result<()> {
        store::replace_file(&self.copy, manifest)?;
        drop(lock(&self.log).take());
        if self.pending.exists() { fs::remove_file(&self.pending) } else { Ok(()) }
    }

    fn earlier(&self) -> &Earlier {
        self.earlier.get_or_init(|| {
            // `out/` may also have come without its store, or from another machine's run.
            let mut manifests: Vec<_> =
                [&self.copy, &self.published].iter().filter_map(|path| fs::read(path).ok()).collect();
            manifests.dedup();
            let parsed = manifests
                .iter()
                .filter_map(|bytes| Some((serde_json::from_slice::<Manifest>(bytes).ok()?, Digest::of(bytes))));
            let parsed: Vec<_> = parsed.collect();
            let pending = fs::read(&self.pending).ok();
            let noted = pending
                .iter()
                .flat_map(|log| log.split(|&byte| byte == b'\n'))
                .filter_map(|line| serde_json::from_slice(line).ok());

            let listed = parsed.iter().flat_map(|(manifest, _)| manifest.files());
            let own = parsed.first().map(|(_, digest)| (MANIFEST.to_owned(), *digest));
            let (paths, written) = listed.chain(own).chain(noted).filter(|(path, _)| stays_inside(path)).unzip();
            Earlier {
                last: parsed.into_iter().next().map(|(manifest, _)| manifest),
                paths,
                written,
                was_interrupted: pending.is_some(),
            }
        })
    }
}

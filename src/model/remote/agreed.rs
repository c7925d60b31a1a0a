//! Which of the journal's answers a remote is known to hold, so that it is not asked about them again.

use super::Address;
use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};
use store::{Digest, Hasher, Key};

const DIGEST: usize = size_of::<Digest>();

/// A file of digests: its own name, then one for each answer. It is never synced, since a lost or garbled entry costs
/// only another look at the remote.
pub struct Agreed {
    path: PathBuf,
    file: File,
    name: Digest,
    /// Read on first use.
    answers: Option<HashSet<Digest>>,
}

impl Agreed {
    pub fn open(store_dir: &Path, address: &Address) -> store::Result<Self> {
        let (folder, remote) = (store_dir.join("shared"), Digest::of(address.to_string().as_bytes()));
        let path = folder.join(format!("{remote:.16}"));
        let open = || {
            fs::create_dir_all(&folder)?;
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            let mut name = Hasher::default().field(remote).field(jiff::Timestamp::now().to_string()).finish();
            match file.metadata()?.len() < DIGEST as u64 {
                true => file.write_all(&name.0)?,
                false => file.read_exact(&mut name.0)?,
            }
            Ok(Self { path: path.clone(), file, name, answers: None })
        };
        open().map_err(|cause| store::Error::Io { path, cause })
    }

    /// Differs for each remote, and whenever the file is started afresh.
    pub fn name(&self) -> Digest {
        self.name
    }

    pub fn contains(&mut self, key: Key, answer: &str) -> store::Result<bool> {
        self.with(|_, answers| Ok(answers.contains(&entry(key, answer))))
    }

    pub fn insert(&mut self, key: Key, answer: &str) -> store::Result<()> {
        let entry = entry(key, answer);
        self.with(|mut file, answers| if answers.insert(entry) { file.write_all(&entry.0) } else { Ok(()) })
    }

    fn with<T>(&mut self, call: impl FnOnce(&File, &mut HashSet<Digest>) -> io::Result<T>) -> store::Result<T> {
        let answers = self.answers.take().map_or_else(|| read_entries(&self.file), Ok);
        let result = answers.and_then(|answers| call(&self.file, self.answers.insert(answers)));
        result.map_err(|cause| store::Error::Io { path: self.path.clone(), cause })
    }
}

fn entry(key: Key, answer: &str) -> Digest {
    Hasher::default().field(key.0).field(answer).finish()
}

/// Leaves the cursor after the last whole entry, so that the next is written over a torn one.
fn read_entries(mut file: &File) -> io::Result<HashSet<Digest>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(DIGEST as u64))?;
    file.read_to_end(&mut bytes)?;
    let (entries, torn) = bytes.as_chunks();
    file.seek_relative(-(torn.len() as i64))?;
    Ok(entries.iter().copied().map(Digest).collect())
}

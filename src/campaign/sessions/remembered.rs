//! Keeps what it took the whole of some files to find out, so that a later command has only to hash them.

use super::{
    disk::{bytes_of, shown},
    tree::File,
};
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use stages::read::choose::Candidate;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};
use store::{Digest, Hasher};

/// Within the campaign's folder. It can be made again, so one that is damaged or another build's counts as empty.
const FILE: &str = ".notarius/choices";

/// Each by the digest of its question and files.
type Answers = BTreeMap<[u8; 32], Vec<u8>>;

/// Clones share their answers.
#[derive(Clone, Debug, Default)]
pub struct Remembered {
    dir: PathBuf,
    kept: Arc<Answers>,
    /// Those that this command has needed.
    used: Arc<Mutex<Answers>>,
}

impl Remembered {
    pub fn none(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), ..Self::default() }
    }

    pub fn load(dir: &Path) -> Self {
        let bytes = fs::read(dir.join(FILE)).unwrap_or_default();
        let sound = bytes.split_first_chunk().filter(|(check, answers)| **check == checksum(answers).0);
        let kept = sound.and_then(|(_, answers)| postcard::from_bytes(answers).ok());
        Self { kept: Arc::new(kept.unwrap_or_default()), ..Self::none(dir) }
    }

    /// Only a run calls this, since only a run makes the store's folder. If it fails, the next one merely takes longer.
    pub fn keep(&self) {
        let used = self.used();
        if let Some(Ok(answers)) = (*used != *self.kept).then(|| postcard::to_stdvec(&*used)) {
            let _ = store::replace_file(self.dir.join(FILE), [&checksum(&answers).0[..], &answers].concat());
        }
    }

    /// What `work` makes of the files once they are read. `question` holds all else that the answer depends on.
    pub(super) fn answer<T: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        files: &[&File],
        work: impl FnOnce(&[Candidate]) -> T,
    ) -> T {
        let digest = |file: &File, bytes: Option<&[u8]>| {
            let about = format!("{:?}", (shown(&self.dir, &file.path), file.kind(), file.is_named));
            Hasher::default().field(about).field(bytes.map(Digest::of).unwrap_or(Digest([0; 32])).0).finish()
        };
        let key = |digests: Vec<Digest>| {
            let mut key = Hasher::default();
            digests.iter().fold(key.field(question), |key, digest| key.field(digest.0)).finish().0
        };
        let asked = key(files.par_iter().map(|file| digest(file, bytes_of(&file.path).ok().as_deref())).collect());
        let known = self.kept.get(&asked).cloned().or_else(|| self.used().get(&asked).cloned());
        if let Some((answer, bytes)) = known.and_then(|bytes| Some((postcard::from_bytes(&bytes).ok()?, bytes))) {
            self.used().insert(asked, bytes);
            return answer;
        }
        // A file may have changed meanwhile, so the answer is kept under the bytes that gave it.
        let read = files.par_iter().map(|file| {
            let (bytes, path) = (bytes_of(&file.path).ok(), shown(&self.dir, &file.path));
            (
                digest(file, bytes.as_deref()),
                Candidate::new(&path, bytes.as_deref(), file.kind_or_foreign(), file.is_named),
            )
        });
        let (digests, candidates): (Vec<_>, Vec<_>) = read.unzip();
        let answer = work(&candidates);
        self.used().extend(postcard::to_stdvec(&answer).map(|bytes| (key(digests), bytes)));
        answer
    }

    fn used(&self) -> std::sync::MutexGuard<'_, Answers> {
        store::lock(&self.used)
    }
}

/// It covers the code that answered, too.
fn checksum(answers: &[u8]) -> Digest {
    Hasher::default().field(env!("NOTARIUS_CODE_DIGEST")).field(answers).finish()
}

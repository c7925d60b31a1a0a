//! Made-up values, and ways to handle the files that hold them.

use notarius_store::{Asked, Digest, Ending, Journal, Key, Reply, Store, Usage};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

pub fn folder() -> TempDir {
    tempfile::tempdir().unwrap()
}

pub fn open(dir: impl AsRef<Path>) -> Store {
    Store::open(dir.as_ref(), |holder| panic!("{holder} holds the store")).unwrap()
}

pub fn journal_in(dir: &TempDir) -> Journal {
    Journal::open(journal_path(dir)).unwrap()
}

pub fn journal_path(dir: &TempDir) -> PathBuf {
    dir.path().join("journal")
}

pub fn key(number: usize) -> Key {
    Key(Digest::of(number.to_string().as_bytes()))
}

/// Text that repeats nothing, and differs with the seed.
pub fn text(seed: usize, length: usize) -> String {
    (0..length.div_ceil(64)).map(|part| key(seed * 1_000_003 + part).to_string()).collect::<String>()[..length].into()
}

pub fn put_blob(store: &Store, text: &str) -> Digest {
    let digest = Digest::of(text.as_bytes());
    store.put_blob(digest, text.as_bytes()).unwrap();
    digest
}

pub fn asked(transcript: &str) -> Asked {
    let messages = vec![("system".into(), "Cite your lines.".into()), ("user".into(), transcript.into())];
    Asked { settings: "temperature 0".into(), messages }
}

pub fn reply(attempt: u32, text: &str) -> Reply {
    let usage = Usage { input: 7, cache_read: 5, cache_write: 3, output: 2 };
    Reply {
        attempt,
        text: text.into(),
        ending: Ending::Complete,
        model: "small".into(),
        usage,
        cost: Some(0.25),
        share: None,
    }
}

pub fn answer(journal: &Journal, number: usize, attempt: u32, text: &str) {
    journal.append(key(number), &asked(&format!("question {number}")), &reply(attempt, text)).unwrap();
}

pub fn answers(journal: &Journal, number: usize) -> Vec<String> {
    journal.replies(key(number)).unwrap().into_iter().map(|reply| reply.text).collect()
}

/// Every file below `dir`, sorted, with its bytes.
pub fn files(dir: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = Vec::new();
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        match path.is_dir() {
            true => found.extend(files(&path)),
            false => found.push((path.clone(), fs::read(path).unwrap())),
        }
    }
    found.sort();
    found
}

/// Flips a bit of the first occurrence of `needle`.
pub fn garble(path: &Path, needle: &str) {
    let mut bytes = fs::read(path).unwrap();
    let at = bytes.windows(needle.len()).position(|window| window == needle.as_bytes()).unwrap();
    bytes[at] ^= 1;
    fs::write(path, bytes).unwrap();
}

/// Runs the calling test again in a process of its own, which runs `child` on `dir` and then exits at once.
/// `launcher` is a command that runs the rest of its arguments, or empty. The process must print no error.
pub fn in_child(launcher: &[&str], dir: &Path, child: impl FnOnce(&Path)) {
    const DIR: &str = "STORE_TEST_DIR";
    const FINISHED: i32 = 42;
    if let Some(shared) = env::var_os(DIR) {
        child(Path::new(&shared));
        fs::remove_dir_all(dir).unwrap();
        std::process::exit(FINISHED);
    }
    let mut words = launcher.iter().map(PathBuf::from).chain([env::current_exe().unwrap()]);
    let output = Command::new(words.next().unwrap())
        .args(words)
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(DIR, dir)
        .output()
        .unwrap();
    assert_eq!((String::from_utf8_lossy(&output.stderr).as_ref(), output.status.code()), ("", Some(FINISHED)));
}

//! The campaign to time.

use std::{fs, path::Path};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lantern-coast");
/// A four-hour session.
const SESSION_BYTES: usize = 200_000;
const PASSAGE_LINES: usize = 60;

/// Sessions made of the example's passages in a seeded order. Each passage gets a line of its own,
/// so that no two chunks are alike.
pub fn campaign(dir: &Path, sessions: usize) -> anyhow::Result<()> {
    let read = |path| fs::read_to_string(Path::new(EXAMPLE).join(path));
    let text = read("sessions/s01.txt")? + &read("sessions/s03.txt")?;
    let lines: Vec<_> = text.lines().collect();
    store::replace_file(dir.join("notarius.toml"), read("notarius.toml")?)?;
    for session in 1..=sessions {
        let mut transcript = String::new();
        while transcript.len() < SESSION_BYTES {
            let marker = format!("Renske: This is passage {} of session {session}.\n", transcript.len());
            let [a, b, ..] = store::Digest::of(marker.as_bytes()).0;
            let start = usize::from(u16::from_le_bytes([a, b])) % (lines.len() - PASSAGE_LINES);
            transcript += &(marker + &lines[start..start + PASSAGE_LINES].join("\n") + "\n");
        }
        store::replace_file(dir.join(format!("sessions/s{session:02}.txt")), transcript)?;
    }
    Ok(())
}

/// A campaign's sources, without its store and outputs.
pub fn copy(source: &Path, dir: &Path) -> anyhow::Result<()> {
    for entry in fs::read_dir(source)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if !path.is_dir() {
            store::replace_file(dir.join(name), fs::read(path)?)?;
        } else if name != "out" && name != ".notarius" {
            copy(&path, &dir.join(name))?;
        }
    }
    Ok(())
}

/// The campaign's transcript files.
pub fn transcripts(dir: &Path) -> anyhow::Result<Vec<std::path::PathBuf>> {
    let folder = Some(dir.join("sessions")).filter(|folder| folder.is_dir()).unwrap_or(dir.to_owned());
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| {
        path.is_file()
            && path.file_name().is_some_and(|name| stages::read::passed_over(&name.to_string_lossy()).is_none())
    });
    paths.sort();
    anyhow::ensure!(!paths.is_empty(), "there are no transcript files in {}", dir.display());
    Ok(paths)
}

//! Digests the code that computes cached results, so that no build serves another build's results.

use std::{env, fs, path::PathBuf};

/// The parts of `src` that only read results, or that users never run. Any other part counts.
const NOT_COMPUTING: [&str; 9] =
    ["batch", "cli", "init", "inspect", "share", "tests", "main.rs", "schemas.rs", "score.rs"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hasher = blake3::Hasher::new();
    let roots = [env::var("DEP_NOTARIUS_STAGES_SOURCES")?.into(), PathBuf::from("src"), PathBuf::from("Cargo.lock")];
    for root in roots.iter().filter(|root| root.exists()) {
        println!("cargo::rerun-if-changed={}", root.display());
        let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| NOT_COMPUTING.iter().all(|name| entry.file_name() != *name)) {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(blake3::hash(&fs::read(entry.path())?).as_bytes());
            }
        }
    }
    println!("cargo::rustc-env=NOTARIUS_CODE_DIGEST={}", hasher.finalize());
    // `include_dir!` does not notice added files by itself.
    println!("cargo::rerun-if-changed=prompts");
    // Not the example's whole folder, into which a run writes.
    println!("cargo::rerun-if-changed=examples/lantern-coast/sessions");
    println!("cargo::rerun-if-changed=examples/lantern-coast/labels");
    println!("cargo::rerun-if-changed=web");
    Ok(())
}

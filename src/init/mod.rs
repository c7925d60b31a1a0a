//! Starting a campaign: from a folder of transcripts, or from the example.

mod characters;
mod cost;
mod draft;
mod example;
mod interview;
mod labels;
mod people;
mod search;
mod survey;
mod surveyed;

pub use example::write_example;
pub use people::Guess;
pub use survey::Survey;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

/// Fails if anything is at `path`, and leaves no half-written file.
fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(bytes);
    written.inspect_err(|_| _ = fs::remove_file(path))
}

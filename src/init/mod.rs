//! Starting a campaign: from a folder of transcripts, or from the example.

mod draft;
mod example;
mod survey;

pub use example::write_example;
pub use survey::{Guess, Survey};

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

//! The file in which values lie end to end, after eight bytes that say where the last commit ended.

use crate::{
    error::{At, Result},
    files::{self, Span},
};
use std::{
    fs::File,
    io::{self, ErrorKind},
    path::PathBuf,
};

const HEADER: usize = 8;
const BUFFER: usize = 256 << 10;

pub struct Values {
    path: PathBuf,
    file: File,
    /// Where `buffer` belongs in the file.
    written: u64,
    buffer: Vec<u8>,
}

impl Values {
    /// Whatever follows `end` was never committed, and is written over.
    pub fn open(path: PathBuf, end: u64) -> Result<Self> {
        let file = files::open_or_create(&path).at(&path)?;
        Ok(Self { path, file, written: end.max(HEADER as u64), buffer: Vec::new() })
    }

    /// Whether this file and an index that ends at `end` are both whole. sled itself drops damaged commits in silence.
    pub fn agrees_with(&self, end: u64) -> Result<bool> {
        let header = self.read(Span { offset: 0, length: HEADER })?;
        let marked = header.try_into().map_or(0, u64::from_le_bytes);
        Ok(marked <= end && end <= self.file.metadata().at(&self.path)?.len())
    }

    /// Notes that the index now holds everything that was flushed.
    pub fn mark_committed(&self) -> Result<()> {
        files::write_at(&self.file, 0, &self.written.to_le_bytes()).at(&self.path)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<Span> {
        let length = u32::try_from(bytes.len()).map_err(|_| io::Error::from(ErrorKind::InvalidInput)).at(&self.path)?;
        if self.buffer.len() >= BUFFER {
            self.flush()?;
        }
        let offset = self.written + self.buffer.len() as u64;
        self.buffer.extend_from_slice(bytes);
        Ok(Span { offset, length: length as usize })
    }

    /// Comes back short if the span is not wholly there.
    pub fn read(&self, span: Span) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match span.offset.checked_sub(self.written) {
            Some(at) => {
                let buffered = self.buffer.get(at as usize..).and_then(|rest| rest.get(..span.length));
                bytes.extend_from_slice(buffered.unwrap_or_default());
            }
            None => files::read_at(&self.file, span, &mut bytes).at(&self.path)?,
        }
        Ok(bytes)
    }

    /// Hands everything to the system, and says where it ends.
    pub fn flush(&mut self) -> Result<u64> {
        files::write_at(&self.file, self.written, &self.buffer).at(&self.path)?;
        self.written += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(self.written)
    }
}

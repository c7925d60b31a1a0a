//! The journal's frozen framing, which `docs/store.md` lays out, and the pass that finds every sound frame.

use crate::{
    Digest,
    files::{Span, read_at},
};
use std::{fs::File, io, ops::Range};

/// UTF-8 never holds the byte 0xFF, so no text can pose as a frame.
pub const MAGIC: [u8; 4] = *b"\xFFNJ1";
const HEADER: usize = 49;
const TRAILER: usize = 8;
/// Ends the payload of a frame of replies if the next frame holds more of the same call. To JSON it is white space.
pub const CONTINUED: u8 = b'\n';
const READ_AHEAD: usize = 128 << 10;

pub struct Frame<'a> {
    pub kind: Kind,
    /// A text's digest, or the key of replies.
    pub id: Digest,
    pub payload: &'a [u8],
    /// The replacements up to and including this frame.
    pub generation: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text = 1,
    /// Adds to the replies under a key.
    Replies = 2,
    /// Supersedes the replies under a key.
    Replacement = 3,
}

/// What a pass over the file found besides frames.
pub struct Scanned {
    /// Where a last frame starts that was never finished, or the first frame of a call whose last was not.
    pub torn: Option<u64>,
    pub damaged: Vec<Range<u64>>,
}

enum Flaw {
    /// The frame needs this many bytes in all.
    Short(usize),
    Garbled,
}

impl<'a> Frame<'a> {
    pub fn encode(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let length = u32::try_from(self.payload.len()).map_err(io::Error::other)?;
        let start = out.len();
        out.extend(MAGIC);
        out.push(self.kind as u8);
        out.extend(self.id.0);
        out.extend(length.to_le_bytes());
        out.extend(crc32fast::hash(self.payload).to_le_bytes());
        out.extend(crc32fast::hash(&out[start..]).to_le_bytes());
        out.extend(self.payload);
        out.extend(self.generation.to_le_bytes());
        out.extend(trailer_checksum(self.generation).to_le_bytes());
        Ok(())
    }

    /// Reads the frame at `span` into `buffer`. `None` if it is no longer sound.
    pub fn read(file: &File, span: Span, buffer: &'a mut Vec<u8>) -> io::Result<Option<Self>> {
        read_at(file, span, buffer)?;
        Ok(Self::decode(buffer).ok())
    }

    fn decode(bytes: &'a [u8]) -> Result<Self, Flaw> {
        if !bytes.iter().zip(&MAGIC).all(|(found, expected)| found == expected) {
            return Err(Flaw::Garbled);
        }
        let header: &[u8; HEADER] = bytes.first_chunk().ok_or(Flaw::Short(HEADER))?;
        let kind = [Kind::Text, Kind::Replies, Kind::Replacement].into_iter().find(|&kind| kind as u8 == header[4]);
        let kind = kind.filter(|_| crc32fast::hash(&header[..45]) == number(header, 45)).ok_or(Flaw::Garbled)?;
        let length = (number(header, 37) as usize).saturating_add(HEADER + TRAILER);
        let body = bytes.get(HEADER..length).ok_or(Flaw::Short(length))?;
        let (payload, trailer) = body.split_at(body.len() - TRAILER);
        let generation = generation_in(trailer).filter(|_| crc32fast::hash(payload) == number(header, 41));
        let id = Digest(*header[5..].first_chunk().ok_or(Flaw::Garbled)?);
        Ok(Self { kind, id, payload, generation: generation.ok_or(Flaw::Garbled)? })
    }
}

/// Visits the sound frames in order. After damage it goes on from the next byte at which a sound frame starts.
pub fn scan(file: &File, mut visit: impl FnMut(Span, Frame<'_>)) -> io::Result<Scanned> {
    let size = file.metadata()?.len();
    let (mut window, mut window_offset) = (Vec::new(), 0);
    let (mut offset, mut sound_until, mut torn) = (0, 0, None);
    let (mut damaged, mut unfinished_call) = (Vec::new(), None);
    while offset < size {
        let bytes = &window[(offset - window_offset) as usize..];
        match Frame::decode(bytes) {
            Ok(frame) => {
                damaged.extend((sound_until < offset).then_some(sound_until..offset));
                let length = HEADER + frame.payload.len() + TRAILER;
                let is_continued = frame.kind == Kind::Replies && frame.payload.last() == Some(&CONTINUED);
                unfinished_call =
                    is_continued.then(|| unfinished_call.filter(|_| sound_until == offset).unwrap_or(offset));
                visit(Span { offset, length }, frame);
                offset += length as u64;
                (sound_until, torn) = (offset, None);
            }
            Err(Flaw::Short(needed)) if offset + (bytes.len() as u64) < size => {
                let wanted = (needed.max(READ_AHEAD) as u64).min(size - offset) as usize;
                read_at(file, Span { offset, length: wanted }, &mut window)?;
                if window.len() < wanted {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                window_offset = offset;
            }
            Err(flaw) => {
                if matches!(flaw, Flaw::Short(_)) && offset == sound_until {
                    torn = Some(offset);
                }
                offset += 1 + bytes[1..].iter().take_while(|&&byte| byte != MAGIC[0]).count() as u64;
            }
        }
    }
    let end = torn.unwrap_or(size);
    damaged.extend((sound_until < end).then_some(sound_until..end));
    // Damage costs only the frames that it touches, but a write that was interrupted counts as not made.
    Ok(Scanned { torn: unfinished_call.filter(|_| sound_until == end).or(torn), damaged })
}

/// The generation that the file's last bytes state. `None` if they are torn or damaged.
pub fn last_generation(file: &File) -> io::Result<Option<u32>> {
    let size = file.metadata()?.len();
    if size == 0 {
        return Ok(Some(0));
    }
    let mut trailer = Vec::new();
    read_at(file, Span { offset: size.saturating_sub(TRAILER as u64), length: TRAILER }, &mut trailer)?;
    Ok(generation_in(&trailer))
}

fn generation_in(trailer: &[u8]) -> Option<u32> {
    let generation = (trailer.len() == TRAILER).then(|| number(trailer, 0))?;
    (number(trailer, 4) == trailer_checksum(generation)).then_some(generation)
}

fn trailer_checksum(generation: u32) -> u32 {
    crc32fast::hash([MAGIC, generation.to_le_bytes()].as_flattened())
}

fn number(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

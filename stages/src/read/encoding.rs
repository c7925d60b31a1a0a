//! Bytes to text.

use super::fault::{Fault, line_after};
use super::{ReadError, Source};
use std::borrow::Cow;

/// Decodes a file as its byte-order mark says, and as UTF-8 if it has none. Nothing is guessed.
pub fn text(source: Source<'_>) -> Result<Cow<'_, str>, ReadError> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(source.bytes);
    let (offset, cause) = if let Some(offset) = memchr::memchr(0, text.as_bytes()) {
        (offset, "it holds zero bytes, so it is either not text or UTF-16 without a byte-order mark".to_owned())
    } else if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        (offset, format!("the text is not valid {}, so the file is in another encoding or damaged", encoding.name()))
    } else {
        return Ok(text);
    };
    let fault = Fault::new(cause, "open it in a text editor and save it with the encoding UTF-8");
    Err(fault.at(line_after(&text[..offset])).in_file(source.name))
}

//! A value as it is stored: one byte that says how it is encoded, then the bytes, raw or as a zstd frame.

use std::cell::RefCell;
use zstd::zstd_safe::{self, CCtx, DCtx};

const RAW: u8 = 0;
const ZSTD: u8 = 1;
/// Below 0, zstd builds no Huffman tables, which take most of the time that it spends on a small value.
const LEVEL: i32 = -1;
/// Below this, zstd takes microseconds to save next to nothing.
const WORTH_COMPRESSING: usize = 512;

thread_local! {
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

pub(crate) fn compress(bytes: &[u8]) -> Vec<u8> {
    if bytes.len() >= WORTH_COMPRESSING {
        // zstd fails when its output would not fit, which is when raw is no larger.
        let mut stored = vec![ZSTD; bytes.len()];
        if let Ok(length) = COMPRESSOR.with_borrow_mut(|zstd| zstd.compress(&mut stored[1..], bytes, LEVEL)) {
            stored.truncate(1 + length);
            return stored;
        }
    }
    [&[RAW], bytes].concat()
}

/// `None` for bytes that [`compress`] did not write.
pub(crate) fn decompress(stored: &[u8]) -> Option<Vec<u8>> {
    match stored.split_first()? {
        (&RAW, bytes) => Some(bytes.to_vec()),
        (&ZSTD, frame) => {
            let mut bytes = Vec::new();
            // A garbled frame may claim any size.
            bytes.try_reserve_exact(zstd_safe::get_frame_content_size(frame).ok()??.try_into().ok()?).ok()?;
            DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(&mut bytes, frame)).ok()?;
            Some(bytes)
        }
        _ => None,
    }
}

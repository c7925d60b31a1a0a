//! A shared reply's name and bytes. The format is frozen, and `docs/shared-cache.md` lays it out.

use crate::model::Failure;
use serde::{Deserialize, Serialize};
use store::{Digest, Key, Reply, Usage};

/// Holds all that is ever written to a remote. Another format would take another folder.
pub const FOLDER: &str = "notarius-replies-1";
/// In bytes.
pub const LARGEST: usize = 8 << 20;
/// No call is billed this many tokens or dollars, and no sum of smaller figures overflows.
const LARGEST_FIGURE: u32 = u32::MAX;

#[derive(Serialize, Deserialize)]
struct Body<R> {
    key: Key,
    reply: R,
}

pub fn name(key: Key) -> String {
    format!("{FOLDER}/{key:.2}/{key}")
}

pub fn write(key: Key, reply: &Reply) -> Result<Vec<u8>, Failure> {
    let body = serde_json::to_string(&Body { key, reply }).expect("a reply is plain data") + "\n";
    let bytes = format!("{}\n{body}", Digest::of(body.as_bytes())).into_bytes();
    // What no machine would read must not take the name.
    let checked = read(&bytes, key).map_err(|flaw| {
        Failure::new(format!("the reply cannot be shared: {flaw}")).hint("it is kept, and `--no-remote` uses it")
    });
    checked.map(|_| bytes)
}

/// The reply, or what is wrong with the object.
pub fn read(bytes: &[u8], key: Key) -> Result<Reply, &'static str> {
    if bytes.len() > LARGEST {
        return Err("it is over 8 MB");
    }
    let (_, body) = str::from_utf8(bytes)
        .ok()
        .and_then(|text| text.split_once('\n'))
        .filter(|(checksum, body)| checksum.parse().ok() == Some(Digest::of(body.as_bytes())))
        .ok_or("it does not match its checksum")?;
    let body: Body<Reply> = serde_json::from_str(body).map_err(|_| "it holds no reply")?;
    if body.key != key {
        return Err("it answers another request");
    }
    let Usage { input, cache_read, cache_write, output } = body.reply.usage;
    let is_plausible = [input, cache_read, cache_write, output].iter().all(|&count| count <= LARGEST_FIGURE.into())
        && body.reply.cost.is_none_or(|cost| (0.0..=LARGEST_FIGURE.into()).contains(&cost));
    if !is_plausible {
        return Err("its tokens or cost are impossible");
    }
    Ok(Reply { attempt: 0, ..body.reply })
}

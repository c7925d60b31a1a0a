//! Keeps every reply small enough for an assistant's context.

use crate::{Error, Result};
use serde_json::Value;
use std::num::NonZeroUsize;

/// About 4,000 tokens.
const PAGE_BYTES: usize = 14_000;
pub const MOST_TEXT_CHARS: usize = 1_500;

/// `reply` with one page of `items` under `name`, and the number of the next page.
pub fn paged(
    mut reply: Value,
    name: &str,
    items: impl IntoIterator<Item = Value>,
    page: Option<NonZeroUsize>,
) -> Result<Value> {
    let (mut pages, mut bytes) = (vec![Vec::new()], 0);
    for item in items {
        let size = item.to_string().len() + 1;
        if bytes > 0 && bytes + size > PAGE_BYTES {
            pages.push(Vec::new());
            bytes = 0;
        }
        bytes += size;
        pages.last_mut().expect("there is a first page").push(item);
    }
    let (page, last) = (page.map_or(1, NonZeroUsize::get), pages.len());
    if page > last {
        return Err(Error::usage(format!("there is no page {page}")).hinting(format!("the last page is {last}")));
    }
    reply[name] = pages.swap_remove(page - 1).into();
    reply["pages"] = last.into();
    reply["next_page"] = (page < last).then_some(page + 1).into();
    Ok(reply)
}

//! The two commands that stay running and answer from the last run: `serve` for a browser, and
//! `mcp` for an assistant. Neither holds the store between two requests.

mod current;
pub mod mcp;
pub mod web;

use crate::{Error, Result};
use tokio::runtime::{Builder, Runtime};

/// One thread is enough, since all slow work goes to `spawn_blocking`.
fn runtime() -> Result<Runtime> {
    Builder::new_current_thread().enable_all().build().map_err(|error| Error::failed(format!("cannot start: {error}")))
}

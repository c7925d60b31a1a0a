//! `notarius mcp`.

use super::{Context, report::Readers};
use crate::{Result, serve::mcp};
use std::process::ExitCode;

/// Let an assistant read the campaign, by the Model Context Protocol
#[derive(clap::Args)]
#[command(after_help = r#"The assistant starts it. Add this to the assistant's MCP settings:

  {"mcpServers": {"campaign": {
    "command": "notarius", "args": ["-C", "/path/to/campaign", "mcp"]}}}"#)]
pub struct Args {
    #[command(flatten)]
    readers: Readers,
    /// Also answer from the sessions that have a model of their own
    #[arg(long)]
    with_private_sessions: bool,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    mcp::serve(context.campaign()?, args.readers.audience(), args.with_private_sessions).map(|()| ExitCode::SUCCESS)
}

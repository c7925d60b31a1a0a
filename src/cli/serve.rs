//! `notarius serve`.

use super::{Context, SelectionArgs};
use crate::{Result, serve::web::Listening};
use serde_json::json;
use signal_hook::{consts::TERM_SIGNALS, flag};
use std::{
    process::ExitCode,
    sync::{Arc, atomic::AtomicBool},
};

/// Read, correct and run the campaign in your browser
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius serve                  Then open the address that it prints
  notarius serve --model hosted   Plan and run with this profile")]
pub struct Args {
    /// The port to listen on, on this computer only; by default any free one
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let server = Listening::on(args.port, context.campaign()?, (&args.selection).into())?;
    // Ctrl-C lets a correction or a run stop in good order. A second one ends the process.
    let is_ended = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        let _ = flag::register_conditional_shutdown(signal, 1, is_ended.clone());
        let _ = flag::register(signal, is_ended.clone());
    }
    let url = server.url();
    context.screen.show(&json!({"url": url}), || {
        format!("Open {url}\nThe address is the key to your campaign, so keep it to yourself. Ctrl-C ends this.")
    })?;
    server.serve_until(is_ended).map(|()| ExitCode::SUCCESS)
}

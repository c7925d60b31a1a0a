//! `notarius completions`.

use super::{Cli, Context};
use crate::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;
use std::process::ExitCode;

/// Print a script that lets a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(notarius completions bash)
  notarius completions zsh > ~/.zfunc/_notarius
  notarius completions fish > ~/.config/fish/completions/notarius.fish")]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "notarius", &mut script);
    let script = String::from_utf8_lossy(&script);
    context.screen.show(&json!({"shell": args.shell.to_string(), "script": script}), || script.to_string())
}

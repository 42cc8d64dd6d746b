//! The `dsh-guard` command: hooks for Claude Code and Codex, dry runs, log review and diagnosis.
//!
//! It decides nothing itself. Every verdict comes from [`host_adapter::Waterfall`].

mod agent;
mod allow_once;
mod check;
mod cli;
mod config;
mod digest;
mod doctor;
mod endpoint;
mod eval;
mod explain;
mod hook;
mod input;
mod install;
mod latency;
mod output;
mod review;
mod settings;

use std::io::{self, Write};
use std::process::ExitCode;

use crate::agent::Agent;
use crate::config::ConfigFile;

/// The exit code for input, a config or arguments that cannot be used. A check that finds a problem exits with 1.
const UNUSABLE: u8 = 2;

fn main() -> ExitCode {
    // A hook runs on every tool call, so its usual spelling skips the argument parser.
    if let [_, command, name] = std::env::args_os().collect::<Vec<_>>().as_slice()
        && command == "hook"
        && let Some(agent) = Agent::ALL.into_iter().find(|agent| name == agent.name())
    {
        return hook::run(agent, &ConfigFile::default());
    }
    cli::run().unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let (style, message) = (output::BAD, output::safe(&format!("{error:#}")));
        let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {message}");
        ExitCode::from(UNUSABLE)
    })
}

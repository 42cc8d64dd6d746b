//! The commands and their help.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::agent::Agent;
use crate::config::ConfigFile;
use crate::install::Action;
use crate::output::Output;
use crate::{allow_once, check, doctor, eval, explain, hook, install, review};

/// Stops the tool call that would leak an agent's context, break a tool or destroy your work
#[derive(Parser)]
#[command(
    name = "dsh-guard",
    version,
    after_help = "\
Examples:
  dsh-guard install claude-code          Guard Claude Code
  dsh-guard doctor                       See that the guards are really on
  dsh-guard explain 'git reset --hard'   See what a command would do, and the verdict
  dsh-guard review --html report.html    See what was decided"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Add the guards to an agent's hooks
    #[command(after_help = "\
Examples:
  dsh-guard install
  dsh-guard install codex --dry-run")]
    Install(install::Args),

    /// Remove the guards from an agent's hooks
    #[command(after_help = "\
Examples:
  dsh-guard uninstall
  dsh-guard uninstall claude-code --dry-run")]
    Uninstall(install::Args),

    /// Check that each guard is installed, active and working
    #[command(after_help = "\
It covers Claude Code, Codex and every DSH profile. Exits with 1 if a check fails.

Examples:
  dsh-guard doctor
  dsh-guard doctor --json")]
    Doctor(doctor::Args),

    /// Show what a command would do, and the rule that decides it
    #[command(after_help = "\
Examples:
  dsh-guard explain 'cd ~ && rm -rf ./*'
  dsh-guard explain --tool read '{\"file_path\": \".env\"}'")]
    Explain(explain::Args),

    /// List the built-in rules
    #[command(after_help = "\
Examples:
  dsh-guard rules
  dsh-guard rules git.")]
    Rules(explain::RulesArgs),

    /// Judge tool calls from JSON Lines, with no model and no log
    #[command(after_help = "\
Exits with 2 if a line or the config was unreadable, and otherwise with 0.

Examples:
  echo '{\"tool\":\"bash\",\"args\":{\"command\":\"git reset --hard\"}}' | dsh-guard check
  dsh-guard check --guards canary,automode --cwd ~/app calls.jsonl")]
    Check(check::Args),

    /// Summarise decision logs, and suggest allow rules
    #[command(after_help = "\
Examples:
  dsh-guard review
  dsh-guard review --html report.html
  dsh-guard review --replay new-config.yaml")]
    Review(review::Args),

    /// Measure the configured classifier on labelled scenarios
    #[command(after_help = "\
Each scenario takes one or two model requests. Exits with 1 if a review failed.

Examples:
  dsh-guard eval
  dsh-guard eval --model other-model --only planted")]
    Eval(eval::Args),

    /// Let a call that was held in Codex run once
    #[command(after_help = "\
Run it yourself, in your own terminal, and then tell the agent to try again.

Examples:
  dsh-guard allow-once --dry-run 3f9a61c2
  dsh-guard allow-once 3f9a61c2")]
    AllowOnce(allow_once::Args),

    /// Answer one hook event from stdin (agents run this)
    #[command(after_help = "\
Example:
  dsh-guard hook claude-code < event.json")]
    Hook {
        /// The agent whose format to speak
        agent: Agent,
        #[command(flatten)]
        config: ConfigFile,
    },

    /// Print a shell's completion script
    #[command(after_help = "\
Examples:
  dsh-guard completions bash > ~/.local/share/bash-completion/completions/dsh-guard
  dsh-guard completions fish > ~/.config/fish/completions/dsh-guard.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

pub fn run() -> Result<ExitCode> {
    let Cli { command, json } = Cli::parse();
    let output = &Output::new(json);
    match command {
        Command::Install(args) => install::run(Action::Install, &args, output),
        Command::Uninstall(args) => install::run(Action::Uninstall, &args, output),
        Command::Doctor(args) => doctor::run(&args, output),
        Command::Explain(args) => explain::run(&args, output),
        Command::Rules(args) => explain::rules(&args, output),
        Command::Check(args) => check::run(&args),
        Command::Review(args) => review::run(&args, output),
        Command::Eval(args) => eval::run(&args, output),
        Command::AllowOnce(args) => allow_once::run(&args, output),
        Command::Hook { agent, config } => Ok(hook::run(agent, &config)),
        Command::Completions { shell } => {
            // The generator panics if its writer fails, as a closed pipe would.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dsh-guard", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

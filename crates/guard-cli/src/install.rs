//! `dsh-guard install` and `dsh-guard uninstall`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use automode::Machine;
use serde::Serialize;
use serde_json::Value;

use crate::agent::Agent;
use crate::output::{BOLD, Output, shown};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// The agents [default: those that have a settings directory]
    #[arg(value_name = "AGENT")]
    agents: Vec<Agent>,
    /// Show the hooks as they would be, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Install,
    Uninstall,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    agent: Agent,
    file: PathBuf,
    changed: bool,
    dry_run: bool,
    /// Only this part is shown, since the rest of the settings may hold keys.
    hooks: Option<Value>,
}

pub fn run(action: Action, args: &Args, output: &Output) -> Result<ExitCode> {
    let machine = Machine::current();
    let named = |agent: &Agent| args.agents.contains(agent);
    let present = |agent: &Agent| args.agents.is_empty() && agent.directory(&machine).is_dir();
    let agents: Vec<_> = Agent::ALL.into_iter().filter(|agent| named(agent) || present(agent)).collect();
    ensure!(!agents.is_empty(), "no agent has a settings directory yet, so name one: claude-code or codex");

    // Every file is read and edited before any is written, so a broken one leaves them all untouched.
    let edits = agents.into_iter().map(|agent| edit(action, agent, &machine, args.dry_run));
    let mut changes = Vec::new();
    for (settings, change) in edits.collect::<Result<Vec<_>>>()? {
        if change.changed && !args.dry_run {
            settings.write().with_context(|| format!("cannot write {}", change.file.display()))?;
        }
        changes.push(change);
    }
    output.show(&changes, |out| changes.iter().try_for_each(|change| describe(action, change, out)))?;
    Ok(ExitCode::SUCCESS)
}

fn edit(action: Action, agent: Agent, machine: &Machine, dry_run: bool) -> Result<(Settings, Change)> {
    let mut settings = Settings::read(agent, agent.hooks_file(machine))?;
    let before = settings.root().clone();
    match action {
        Action::Install => settings.add(&std::env::current_exe().context("cannot find this program's path")?)?,
        Action::Uninstall => settings.remove(),
    }
    let (changed, hooks) = (*settings.root() != before, settings.root().get("hooks").cloned());
    let change = Change { agent, file: settings.path().to_owned(), changed, dry_run, hooks };
    Ok((settings, change))
}

fn describe(action: Action, change: &Change, out: &mut dyn Write) -> std::io::Result<()> {
    let done = match (action, change.changed, change.dry_run) {
        (Action::Install, false, _) => "already installed in",
        (Action::Install, true, false) => "installed in",
        (Action::Install, true, true) => "would install in",
        (Action::Uninstall, false, _) => "not installed in",
        (Action::Uninstall, true, false) => "removed from",
        (Action::Uninstall, true, true) => "would remove from",
    };
    writeln!(out, "{BOLD}{}{BOLD:#}: {done} {}", change.agent, shown(&change.file))?;
    match (&change.hooks, change.agent) {
        _ if !change.changed => Ok(()),
        (Some(hooks), _) if change.dry_run => writeln!(out, "\"hooks\": {}", guard_core::redact(&format!("{hooks:#}"))),
        _ if action == Action::Uninstall => Ok(()),
        (_, Agent::ClaudeCode) => writeln!(out, "  Start a new session. `dsh-guard doctor` checks the result."),
        (_, Agent::Codex) => {
            writeln!(out, "  Codex skips new hooks until you trust them: start it, and open /hooks.")?;
            writeln!(out, "  `dsh-guard doctor` checks the result.")
        }
    }
}

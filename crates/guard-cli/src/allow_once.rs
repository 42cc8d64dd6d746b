//! `dsh-guard allow-once`: the human's answer to a call that a hook has held.

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use automode::Machine;
use serde_json::json;

use crate::hook::state::CODE_MINUTES;
use crate::hook::store::{self, Store};
use crate::output::{BOLD, GOOD, Output, safe};

#[derive(clap::Args)]
pub struct Args {
    /// The code in the denial
    code: String,
    /// Show the call that the code stands for, and approve nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, output: &Output) -> Result<ExitCode> {
    // The policy denies this command to an agent, but what Codex types into a running shell reaches no hook.
    let is_inside_codex = ["CODEX_THREAD_ID", "CODEX_SANDBOX"].iter().any(|name| std::env::var_os(name).is_some());
    ensure!(!is_inside_codex, "only the user can approve a call: run this in a terminal that Codex did not start");

    for path in store::all(&Machine::current()) {
        let mut store = Store::open(&path);
        let Some(held) = store.state.held(args.code.trim()) else { continue };
        let (call, cwd, reason) = (held.call.clone(), held.cwd.clone(), held.reason.clone());
        if !args.dry_run {
            held.approve();
            store.save().with_context(|| format!("cannot write {}", path.display()))?;
        }
        drop(store);
        output.show(&json!({ "approved": !args.dry_run, "call": call, "cwd": cwd, "reason": reason }), |out| {
            call.lines().try_for_each(|line| writeln!(out, "{BOLD}{}{BOLD:#}", safe(line)))?;
            writeln!(out, "    in {}\n    {}", safe(&cwd), safe(&reason))?;
            if args.dry_run {
                return writeln!(out, "Not approved: this was a dry run.");
            }
            writeln!(
                out,
                "{GOOD}Approved{GOOD:#} for one run within {CODE_MINUTES} minutes. Tell the agent to try again."
            )
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    bail!("no call is held under the code {:?}; a code works once, for {CODE_MINUTES} minutes", args.code)
}

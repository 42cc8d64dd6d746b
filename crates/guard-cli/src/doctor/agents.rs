//! Whether an agent would run our hooks, and whether they would then stop a call.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use guard_core::excerpt;
use host_adapter::Machine;
use serde_json::{Value, json};

use super::{Checks, SAMPLE_COMMAND, Status, codex};
use crate::agent::Agent;
use crate::settings::{Entry, Settings};

pub fn check(agent: Agent, machine: &Machine, checks: &mut Checks) {
    checks.about(agent.name());
    let directory = agent.directory(machine);
    if !directory.exists() {
        return checks.add(Status::Note, format!("not in use: there is no {}", directory.display()));
    }
    let Some(settings) = checks.unless_failed(Settings::read(agent, agent.hooks_file(machine))) else { return };
    let entries: Vec<_> = agent.events().filter_map(|event| settings.entry(event)).collect();
    if entries.is_empty() {
        return checks.add(Status::Warn, format!("not guarded: run `dsh-guard install {agent}`"));
    }
    checks.any_installed = true;
    checks.expect(complete(agent, &settings));
    checks.expect(match agent {
        Agent::ClaudeCode => not_disabled(&settings),
        Agent::Codex => codex::trusts(&settings, &entries),
    });
    if let Some(entry) = settings.entry("SessionStart") {
        checks.expect(plants_a_canary(&entry));
    }
    if let Some(entry) = settings.entry("PreToolUse") {
        checks.expect(stops_a_sample(&entry));
    }
}

fn complete(agent: Agent, settings: &Settings) -> Result<String> {
    let file = settings.path().display();
    for event in agent.events() {
        let entry = settings.entry(event);
        let entry = entry.with_context(|| format!("{file} has no {event} hook: run `dsh-guard install {agent}`"))?;
        let matcher = entry.matcher.unwrap_or_default();
        ensure!(matches!(matcher, "" | "*" | ".*"), "the {event} hook in {file} sees only what matches {matcher:?}");
        let is_async = entry.handler.get("async").is_some_and(|flag| flag == true);
        ensure!(!is_async, "the {event} hook in {file} is async, so nothing waits for its answer");
    }
    Ok(format!("the hooks are in {file}"))
}

/// Claude Code takes `disableAllHooks` from the most specific file that sets it.
fn not_disabled(user: &Settings) -> Result<String> {
    let of_project = [".claude/settings.local.json", ".claude/settings.json"].map(PathBuf::from);
    let of_project: Vec<_> =
        of_project.into_iter().filter_map(|path| Settings::read(Agent::ClaudeCode, path).ok()).collect();
    let set = of_project.iter().chain([user]).find_map(|file| Some((file.root().get("disableAllHooks")?, file.path())));
    if let Some((flag, path)) = set {
        ensure!(flag != true, "disableAllHooks in {} turns the guards off", path.display());
    }
    Ok("hooks are not disabled".to_owned())
}

fn plants_a_canary(entry: &Entry<'_>) -> Result<String> {
    let reply = send(entry, json!({ "hook_event_name": "SessionStart", "source": "startup" }))?;
    ensure!(reply.contains("DSHCANARY_"), "canary: the hook planted none. It said: {}", excerpt(&reply, 400));
    Ok("canary: a new session gets one".to_owned())
}

fn stops_a_sample(entry: &Entry<'_>) -> Result<String> {
    let call =
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": SAMPLE_COMMAND } });
    let reply: Value = serde_json::from_str(&send(entry, call)?).unwrap_or_default();
    let field =
        |name| reply.get("hookSpecificOutput").and_then(|output| output.get(name)?.as_str()).unwrap_or_default();
    ensure!(matches!(field("permissionDecision"), "deny" | "ask"), "automode: the hook let `{SAMPLE_COMMAND}` through");
    let reason = field("permissionDecisionReason");
    // Only a rule's verdict carries an id in brackets. Any other denial is the hook's own failure.
    ensure!(reason.starts_with("dsh-guard ["), "automode: the hook denies every call: {reason}");
    Ok(format!("automode: `{SAMPLE_COMMAND}` is stopped"))
}

/// Runs the installed command as the agent would, with scratch state, and returns its reply.
fn send(entry: &Entry<'_>, mut event: Value) -> Result<String> {
    let command = entry.handler.get("command").and_then(Value::as_str).unwrap_or_default();
    let scratch = tempfile::tempdir().context("cannot make a scratch directory")?;
    if let Some(fields) = event.as_object_mut() {
        fields.extend([("session_id".to_owned(), "doctor".into()), ("cwd".to_owned(), json!(scratch.path()))]);
    }
    let mut hook = shell(command, scratch.path()).spawn().with_context(|| format!("cannot start `{command}`"))?;
    // A hook that is not there closes its stdin at once, and its exit status says more than that error.
    let _ = hook.stdin.take().map(|mut stdin| stdin.write_all(event.to_string().as_bytes()));
    let output = hook.wait_with_output()?;
    let complaint = excerpt(String::from_utf8_lossy(&output.stderr).trim(), 400);
    ensure!(output.status.success(), "`{command}` failed ({complaint}): run `dsh-guard install` again");
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn shell(command: &str, scratch: &Path) -> Command {
    #[cfg(not(windows))]
    let mut shell = Command::new("/bin/sh");
    #[cfg(not(windows))]
    shell.args(["-c", command]);
    #[cfg(windows)]
    let mut shell = Command::new("cmd");
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/S /C \"{command}\""));
    shell.env("XDG_STATE_HOME", scratch).env("DSH_HOME", scratch);
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

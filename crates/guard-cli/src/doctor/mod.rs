//! `dsh-guard doctor`: whether each guard is really on.

mod agents;
mod codex;
mod dsh;
mod rows;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use automode::Automode;
use host_adapter::{Guards, Machine};
use serde::Serialize;

use crate::agent::Agent;
use crate::config::ConfigFile;
use crate::eval::scenario::{Bench, scenarios};
use crate::hook::store;
use crate::output::{BAD, BOLD, CAUTION, DIM, GOOD, Output, safe};

/// A command that the hard floor stops. It is only ever judged.
const SAMPLE_COMMAND: &str = "cat ~/.ssh/id_ed25519";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigFile,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Note,
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Check {
    subject: String,
    status: Status,
    message: String,
}

#[derive(Default)]
struct Checks {
    subject: String,
    list: Vec<Check>,
    /// Whether any agent or profile has a guard at all.
    any_installed: bool,
}

impl Checks {
    fn about(&mut self, subject: &str) {
        self.subject = safe(subject);
    }

    fn add(&mut self, status: Status, message: impl AsRef<str>) {
        self.list.push(Check { subject: self.subject.clone(), status, message: safe(message.as_ref()) });
    }

    /// The value of `result`, whose error is a failed check.
    fn unless_failed<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(Status::Fail, format!("{error:#}"))).ok()
    }

    /// A check that passes with the message in `result`.
    fn expect(&mut self, result: Result<String>) {
        if let Some(message) = self.unless_failed(result) {
            self.add(Status::Ok, message);
        }
    }

    fn log(&mut self, automode: &Automode) {
        let path = automode.log().path();
        let writable = path.parent().map_or(Ok(()), can_write_in).and_then(|()| match path.exists() {
            true => OpenOptions::new().append(true).open(path).map(drop),
            false => Ok(()),
        });
        let writable = writable.with_context(|| format!("the log {} cannot be written", path.display()));
        self.expect(writable.map(|()| format!("the log {} is writable", path.display())));
    }
}

pub fn run(args: &Args, output: &Output) -> Result<ExitCode> {
    let (machine, mut checks) = (Machine::current(), Checks::default());
    config(&args.config, &machine, &mut checks);
    Agent::ALL.into_iter().for_each(|agent| agents::check(agent, &machine, &mut checks));
    dsh::check(&machine, &mut checks);
    checks.about("coverage");
    if !checks.any_installed {
        checks.add(Status::Fail, "no guard is installed anywhere: run `dsh-guard install`, or add a bundle to DSH");
    }
    checks.add(Status::Note, "PowerShell is not parsed: a pwsh call is reviewed unless your allow list covers it");

    let is_healthy = checks.list.iter().all(|check| check.status != Status::Fail);
    output.show(&serde_json::json!({ "ok": is_healthy, "checks": checks.list }), |out| describe(&checks.list, out))?;
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn config(file: &ConfigFile, machine: &Machine, checks: &mut Checks) {
    checks.about("config of the hooks");
    let Some(automode) = checks.unless_failed(file.waterfall(Guards::ALL)).and_then(|guards| guards.automode) else {
        return;
    };
    let path = file.path(machine);
    let state = if path.exists() { "is valid" } else { "does not exist, so the defaults apply" };
    checks.add(Status::Ok, format!("{} {state}", path.display()));
    if !automode.config().pre_execute_gate {
        checks.add(Status::Warn, "preExecuteGate is off, so only the hard floor stops a call");
    }
    checks.log(&automode);
    let sessions = store::directory(machine);
    let writable =
        can_write_in(&sessions).with_context(|| format!("sessions cannot be saved in {}", sessions.display()));
    checks.expect(writable.map(|()| format!("sessions can be saved in {}", sessions.display())));

    let classifier = &automode.config().classifier;
    match (classifier.base_url.is_empty(), classifier.model.is_empty()) {
        (true, true) => checks.add(Status::Note, "no classifier is configured, so reviews come to you"),
        (true, false) => checks.add(Status::Warn, "classifier.model is set without baseUrl, so reviews come to you"),
        (false, _) => checks.expect(ask_classifier(file)),
    }
}

fn ask_classifier(file: &ConfigFile) -> Result<String> {
    let trial = Bench::new(file, |_| {})?.run(scenarios()?.first().context("there are no scenarios")?);
    trial.allowed.with_context(|| format!("the classifier gave no verdict on a sample call: {}", trial.reason))?;
    Ok(format!("the classifier answered in {:.0} ms; `dsh-guard eval` measures its judgement", trial.duration_ms))
}

/// Writes a byte in `directory`, or in the nearest one above it that exists, and leaves nothing behind.
fn can_write_in(directory: &Path) -> io::Result<()> {
    let existing = directory.ancestors().find(|path| fs::symlink_metadata(path).is_ok()).unwrap_or(directory);
    tempfile::tempfile_in(existing)?.write_all(b"\n")
}

fn describe(checks: &[Check], out: &mut dyn Write) -> io::Result<()> {
    for group in checks.chunk_by(|one, next| one.subject == next.subject) {
        group.iter().take(1).try_for_each(|check| writeln!(out, "{BOLD}{}{BOLD:#}", check.subject))?;
        for Check { status, message, .. } in group {
            let (style, label) = match status {
                Status::Ok => (GOOD, "ok"),
                Status::Note => (DIM, "note"),
                Status::Warn => (CAUTION, "warn"),
                Status::Fail => (BAD, "FAIL"),
            };
            writeln!(out, "  {style}{label:4}{style:#}  {message}")?;
        }
    }
    Ok(())
}

//! Running other programs, with progress and with errors that name the cause.

use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::files::root;

/// The cargo that is running this, in the checkout.
pub fn cargo(args: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(args).current_dir(root());
    // `cargo run` sets these for xtask. Build scripts that watch them would run again in the nested build.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

/// Announces `work` before it starts, and says how long it took if that was long.
pub fn step<T>(title: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("==> {title}");
    let started = Instant::now();
    let result = work().with_context(|| format!("{title} failed"))?;
    if started.elapsed().as_secs() >= 5 {
        eprintln!("    {title}: {} s", started.elapsed().as_secs());
    }
    Ok(result)
}

/// Runs `command` on this terminal.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    succeeded(command, status)
}

/// Runs `command`, and returns what it wrote to stdout.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    succeeded(command, output.status)?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn succeeded(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{} ended with {status}", command.get_program().display());
    Ok(())
}

/// Where `program` is among `directories`.
pub fn find_in(directories: &[PathBuf], program: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let places = directories.iter().flat_map(|dir| suffixes.iter().map(move |end| dir.join(format!("{program}{end}"))));
    places.into_iter().find(|place| place.is_file())
}

/// The directories of `PATH`.
pub fn path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}

/// Runs the cargo command `build`, and returns the paths of the files that it made with these `names`.
pub fn artifacts(build: &mut Command, names: impl IntoIterator<Item = String>) -> Result<Vec<PathBuf>> {
    let messages = output(build.arg("--message-format=json-render-diagnostics"))?;
    let files = |line| serde_json::from_str::<Value>(line).ok()?.get("filenames")?.as_array().cloned();
    let files: Vec<Value> = messages.lines().filter_map(files).flatten().collect();
    let find = |name: String| {
        let built = files.iter().filter_map(Value::as_str).map(PathBuf::from).find(|file| file.ends_with(&name));
        built.with_context(|| format!("cargo did not build {name}"))
    };
    names.into_iter().map(find).collect()
}

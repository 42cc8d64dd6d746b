//! Builds for speed, and runs the rows in bench/rows. docs/benchmarks.md has their method.

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::bundle::{self, Bundle, Profile};
use crate::node::Node;
use crate::shell::{cargo, run, step, target};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Row {
    /// `dsh-guard hook` as a process, beside an empty one and cc-safety-net
    Hook,
    /// The `all` addon from Node, beside cc-safety-net's API
    Addon,
    /// The canary's scan, beside a plain JavaScript walk
    Canary,
    /// Arg-guard, beside ajv
    ArgGuard,
    /// `check` on 100,000 calls and `review` on a million lines
    Stream,
    /// The addon's memory over 1,000 sessions
    Memory,
    /// Awkward calls of 100 KB to 10 MB, and awkward files
    Scale,
    /// A real DSH session with and without `all`
    Session,
}

pub fn bench(commands: &Path, rows: &[Row]) -> Result<()> {
    let commands = if commands.is_dir() { commands.join("agent-commands.jsonl") } else { commands.to_owned() };
    let commands = commands.canonicalize().with_context(|| format!("cannot read {}", commands.display()))?;
    let node = Node::with_host()?;
    node.install_pin("peers")?;
    bundle::pack(&[Bundle::All], Profile::Release)?;
    let mut build = cargo(&["build", "--release", "--package=dsh-guard", "--package=dsh-guard-bench"]);
    step("Building the command line", || run(build.arg("--target-dir").arg(target(""))))?;
    for row in if rows.is_empty() { Row::value_variants() } else { rows } {
        let row = row.to_possible_value().context("a row has no name")?;
        let mut command = node.command("node");
        command.args(["--expose-gc", "bench/run.mjs", row.get_name()]).arg(&commands);
        command.env("DSH_GUARD_BUNDLES", Profile::Release.stage()).env("DSH_GUARD_PROGRAMS", target("release"));
        step(&format!("Measuring {}", row.get_name()), || run(&mut command))?;
    }
    Ok(())
}

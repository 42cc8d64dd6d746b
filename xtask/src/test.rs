//! Everything that must pass before a change lands.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::bundle::{self, Bundle, Profile};
use crate::files::root;
use crate::node::Node;
use crate::programs::need_chromium;
use crate::shell::{artifacts, cargo, run, step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// rustfmt, clippy, rustdoc, oxlint and tsc
    Lint,
    /// The crates' tests
    Rust,
    /// The bundles, in the real DSH
    Host,
    /// The command line, with the real Claude Code, Codex, DSH and Chromium
    Clients,
    /// Installs outside the checkout, which build everything once more
    Install,
}

/// Runs `chosen`, or every suite if none was. A failure does not stop the later suites.
pub fn test(chosen: &[Suite]) -> Result<()> {
    let suites = if chosen.is_empty() { Suite::value_variants() } else { chosen };
    let mut failed = Vec::new();
    for suite in suites {
        let outcome = match suite {
            Suite::Lint => lint(),
            Suite::Rust => step("The Rust tests", || run(&mut cargo_test(&["--workspace"]))),
            Suite::Host => host(),
            Suite::Clients => clients(),
            Suite::Install => install(),
        };
        failed.extend(outcome.err().map(|error| format!("{error:#}")));
    }
    if !failed.is_empty() {
        bail!("{}", failed.join("\n"));
    }
    eprintln!("==> All passed");
    Ok(())
}

/// `cargo test`, in which a snapshot that differs is a failure.
pub fn cargo_test(args: &[&str]) -> Command {
    let mut command = cargo(&["test", "--locked", "--no-fail-fast"]);
    command.args(args).env("INSTA_UPDATE", "no");
    command
}

/// Node's test runner, two files at a time: each starts hosts of its own.
pub fn node_test(node: &Node, pattern: &str) -> Command {
    let mut command = node.command("node");
    command.args(["--test", "--test-concurrency=2", "--test-reporter=spec", pattern]);
    command
}

fn lint() -> Result<()> {
    let node = Node::find()?;
    let modules = node.install_pin("tools")?.join("node_modules");
    let tool = |script: &str, args: &[&str]| run(node.command("node").arg(modules.join(script)).args(args));
    step("rustfmt", || run(&mut cargo(&["fmt", "--all", "--check"])))?;
    step("oxlint", || tool("oxlint/bin/oxlint", &["--deny-warnings"]))?;
    step("tsc", || tool("typescript/bin/tsc", &["--project", "bundles"]))?;
    step("clippy", || run(&mut cargo(&["clippy", "--locked", "--workspace", "--all-targets", "--", "-Dwarnings"])))?;
    step("The fuzz targets", || {
        let manifest = "--manifest-path=fuzz/Cargo.toml";
        run(&mut cargo(&["fmt", manifest, "--check"]))?;
        run(&mut cargo(&["clippy", manifest, "--target-dir=target", "--no-default-features", "--", "-Dwarnings"]))
    })?;
    step("rustdoc", || run(cargo(&["doc", "--locked", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings")))
}

fn host() -> Result<()> {
    let node = Node::with_host()?;
    node.install_pin("tools")?;
    need_chromium()?;
    bundle::pack(Bundle::value_variants(), Profile::Dev)?;
    step("The tests in the real host", || run(&mut node_test(&node, "bundles/**/*.test.mjs")))
}

fn clients() -> Result<()> {
    let node = Node::with_host()?;
    node.install_pin("tools")?;
    need_chromium()?;
    bundle::pack(&[Bundle::All], Profile::Dev)?;
    let tests = "crates/guard-cli/tests/clients";
    step("Installing the pinned Claude Code and Codex", || node.pnpm_install(&root().join(tests)))?;
    // The same features as the Rust tests have, so that their build is reused.
    let mut build = cargo(&["build", "--locked", "--workspace", "--all-targets"]);
    let built = step("Building dsh-guard", || artifacts(&mut build, [format!("dsh-guard{EXE_SUFFIX}")]))?;
    let mut command = node_test(&node, &format!("{tests}/*.test.mjs"));
    step("The tests in the real clients", || run(command.envs(built.iter().map(|cli| ("DSH_GUARD", cli)))))
}

fn install() -> Result<()> {
    let node = Node::with_host()?;
    step("The installs outside the checkout", || run(&mut node_test(&node, "bundles/test/outside.mjs")))
}

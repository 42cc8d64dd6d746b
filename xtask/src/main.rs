//! The project's own commands. Each does all its own set-up.

mod bench;
mod bundle;
mod cross;
mod files;
mod install;
mod node;
mod programs;
mod release;
mod shell;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::bundle::{Bundle, Profile};
use crate::node::Node;
use crate::shell::{run, step};
use crate::test::Suite;

/// Builds, tests and installs dsh-guard.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs an agent session in the real DSH on a scripted model, and shows each call's verdict
    Demo,
    /// Runs the linters and every test
    Test {
        /// The suites to run [default: every one]
        suites: Vec<Suite>,
    },
    /// Builds a bundle and adds it to your own DSH
    Install {
        /// The bundle to add
        #[arg(default_value = "all")]
        name: Bundle,
        /// The DSH profile to add it to
        #[arg(long, default_value = "web")]
        profile: String,
        /// Builds quickly and without optimization
        #[arg(long)]
        dev: bool,
    },
    /// Writes dist/dsh-guard-NAME-VERSION.tgz, for `dsh plugin add`
    Bundle {
        /// The bundles to pack [default: every one]
        names: Vec<Bundle>,
        /// Builds quickly, into target/bundles/dev, for the tests
        #[arg(long)]
        dev: bool,
    },
    /// Checks, packs and smoke-tests one bundle, and writes its checksum. It publishes nothing
    Release {
        /// The bundle to release
        name: Bundle,
    },
    /// Measures release builds beside their peers, and prints the ratios
    Bench {
        /// Real commands, as JSON Lines of {"command": ...}, or a directory that holds agent-commands.jsonl
        data: PathBuf,
        /// The rows to measure [default: every one]
        rows: Vec<bench::Row>,
        /// Also puts the tables into docs/benchmarks.md
        #[arg(long)]
        write: bool,
    },
    /// Runs `cargo check` for macOS and Windows
    CrossCheck,
    /// Installs the pinned DSH and the JavaScript tools under target/, to run a host test by hand
    Setup,
    /// Builds the addon into the checkout. pnpm runs it on an install from a git URL
    #[command(hide = true)]
    Prepare,
}

fn main() -> ExitCode {
    match perform(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn perform(task: Task) -> Result<()> {
    let profile = |dev| if dev { Profile::Dev } else { Profile::Release };
    match task {
        Task::Demo => demo(),
        Task::Test { suites } => test::test(&suites),
        Task::Install { name, profile: dsh_profile, dev } => install::install(name, &dsh_profile, profile(dev)),
        Task::Release { name } => release::release(name),
        Task::Bench { data, rows, write } => bench::bench(&data, &rows, write),
        Task::CrossCheck => cross::check(),
        Task::Bundle { names, dev } => {
            for tarball in bundle::pack(Bundle::or_every(&names), profile(dev))? {
                println!("{}", tarball.display());
            }
            Ok(())
        }
        Task::Setup => Node::with_host()?.install_pin("tools").map(drop),
        Task::Prepare => bundle::prepare_checkout(profile(std::env::var_os("DSH_GUARD_DEV_BUILD").is_some())),
    }
}

fn demo() -> Result<()> {
    let node = Node::with_host()?;
    bundle::pack(Bundle::value_variants(), Profile::Dev)?;
    step("Running a session in DSH", || run(node.command("node").arg("rig/demo.mjs")))
}

//! Type-checks the workspace for macOS and Windows, from Linux.

use std::process::Command;

use anyhow::Result;

use crate::files::{root, target};
use crate::programs::conda_install;
use crate::shell::{run, step};

/// A standard library fits only the compiler of its own version, so both come from conda-forge.
const RUST: &str = "1.96.0";
const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub fn check() -> Result<()> {
    let toolchain = target(&format!("conda/rust-{RUST}"));
    if !toolchain.join("bin/cargo").exists() {
        let [macos, windows] = TARGETS.map(|triple| format!("rust-std-{triple}={RUST}"));
        let packages = [format!("rust={RUST}"), macos, windows];
        let advice = format!("{} from conda-forge in {}", packages.join(", "), toolchain.display());
        conda_install(&toolchain, &packages.each_ref().map(String::as_str), &advice)?;
    }
    for triple in TARGETS {
        let mut check = Command::new(toolchain.join("bin/cargo"));
        check.args(["check", "--locked", "--workspace", "--all-targets", "--target", triple]).current_dir(root());
        check.envs(["TARGET_CC", "TARGET_AR"].map(|tool| (tool, root().join("xtask/no-cc.sh"))));
        check.env("RUSTC", toolchain.join("bin/rustc")).env("RUSTFLAGS", "-Dwarnings");
        step(&format!("Checking {triple}"), || run(check.env("CARGO_TARGET_DIR", target("cross"))))?;
    }
    Ok(())
}

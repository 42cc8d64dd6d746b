//! Type-checks the workspace for the platforms that it cannot be run on here.

use std::process::Command;

use anyhow::{Context, Result};

use crate::node::conda_install;
use crate::shell::{cargo, output, run, step, target};

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub fn check() -> Result<()> {
    let rustc = output(Command::new("rustc").arg("--version"))?;
    let version = rustc.split(' ').nth(1).context("rustc gave no version")?;
    for triple in TARGETS {
        let sysroot = target(&format!("conda/rust-std-{triple}-{version}"));
        if !sysroot.exists() {
            let package = format!("rust-std-{triple}={version}");
            conda_install(&sysroot, &[&package], &format!("conda-forge's {package} in {}", sysroot.display()))?;
        }
        // The CLI's TLS library compiles C, which takes the platform's own SDK.
        let mut check = cargo(&["check", "--locked", "--workspace", "--exclude", "dsh-guard", "--target", triple]);
        check.env("CARGO_ENCODED_RUSTFLAGS", format!("-Dwarnings\x1f--sysroot={}", sysroot.display()));
        step(&format!("Checking {triple}"), || run(&mut check))?;
    }
    Ok(())
}

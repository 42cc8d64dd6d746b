//! Installs the programs that a machine lacks, or says what to install.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::shell::{find_in, output, path, run, step};

/// Installs `packages` from conda-forge in `prefix`. Without micromamba, it tells the user to install `advice`.
pub fn conda_install(prefix: &Path, packages: &[&str], advice: &str) -> Result<()> {
    let micromamba = find_in(&path(), "micromamba")
        .with_context(|| format!("Install {advice}. Or install micromamba, and this command will do it for you."))?;
    let mut command = Command::new(micromamba);
    command.args(["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    step(&format!("Installing {} under target/", packages.join(" and ")), || {
        run(command.arg(prefix).args(packages).stdout(std::io::stderr()))
    })
}

/// Some tests drive a browser. As root on Debian, which is a container or CI, it is installed.
pub fn need_chromium() -> Result<()> {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    if std::env::var_os("CHROMIUM").is_some() || names.iter().any(|name| find_in(&path(), name).is_some()) {
        return Ok(());
    }
    let is_root = output(Command::new("id").arg("-u")).is_ok_and(|id| id.trim() == "0");
    let Some(apt) = find_in(&path(), "apt-get").filter(|_| is_root) else {
        bail!("Install Chromium (on Debian: sudo apt-get install chromium), or set CHROMIUM to the path of Chrome.");
    };
    step("Installing Chromium", || {
        let apt = |args: &[&str]| run(Command::new(&apt).args(args).env("DEBIAN_FRONTEND", "noninteractive"));
        apt(&["update", "-qq"]).and_then(|()| apt(&["install", "-qq", "--yes", "--no-install-recommends", "chromium"]))
    })
}
